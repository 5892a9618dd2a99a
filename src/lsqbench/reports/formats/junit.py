"""A gate's verdicts as JUnit XML."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from lsqbench.analysis.verdicts import Comparison, Outcome, Verdict
from lsqbench.records.case import varying
from lsqbench.records.text import one_line
from lsqbench.reports.gate_report import headline, interval


def write_junit(path: Path, outcome: Outcome) -> None:
    suite = Element("testsuite", name="lsqbench")
    shown = ("problem", *varying([each.case for each in outcome.comparisons]))
    for each in outcome.worst_first:
        test = SubElement(suite, "testcase", classname=one_line(each.solver), name=one_line(each.label(shown)))
        if tag := _tag(each):
            ratio = f" {each.timing.ratio:.3f} ({interval(each.timing)})" if each.timing else ""
            _explain(test, tag, f"{each.verdict}{ratio}: {each.reason}")
    if not outcome.passed and suite.find("*/failure") is None and suite.find("*/error") is None:
        test = SubElement(suite, "testcase", classname="lsqbench", name="verdict")
        _explain(test, "error", headline(outcome))
    suite.set("tests", str(len(suite)))
    for tag, total in (("failure", "failures"), ("error", "errors"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"*/{tag}"))))
    root = Element("testsuites")
    root.append(suite)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _explain(test: Element, tag: str, reason: str) -> None:
    """Some viewers show the attribute, and others the text."""
    SubElement(test, tag, message=one_line(reason)).text = one_line(reason)


def _tag(comparison: Comparison) -> str | None:
    tags = {Verdict.REGRESSED: "failure", Verdict.INCONCLUSIVE: "error", Verdict.INCOMPARABLE: "skipped"}
    return "error" if comparison.blocks_pass else tags.get(comparison.verdict)
