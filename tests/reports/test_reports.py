import re
import shlex
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support import CASE, DIRECT, PROJECT, TINY_OPTIONS, grid, saved, simulated, timed

import lsqbench
from lsqbench.analysis.ranking import rankings
from lsqbench.records.case import Case
from lsqbench.records.measurement import Measurement, Status
from lsqbench.reports.plots.accuracy import pareto_front
from lsqbench.reports.plots.style import Looks
from lsqbench.study.findings import study_findings
from lsqbench.study.published import PUBLISHED

HOSTILE = "=<img src=x>$\\frac$|[red]*a*_b_`c`[/]&amp;\x1b[2J"
SHOWN = HOSTILE.replace("\x1b", " ")


def headings(folder):
    return re.findall("^## (.*)", Path(folder, "report.md").read_text(encoding="utf-8"), re.MULTILINE)


def test_the_answer_comes_first(cli):
    done = cli(
        "report",
        saved("a", timed("qr", [1] * 4), timed("numpy", [4] * 4), timed("sgd", [0.1] * 4, digits=3.0)),
    )
    assert "Fastest with at least 6 digits: qr; 1.00 s; 4.0× as fast as numpy." in done.out.splitlines()[:3]
    assert headings("reports/a") == ["Accuracy", "Time and digits", "Environment"]


def test_ties_and_cases_with_no_winner(cli):
    assert "undecided: qr, svd" in cli("report", saved("a", timed("qr", [1, 2, 3]), timed("svd", [2, 3, 4]))).out
    assert "tie: qr, svd" in cli("report", saved("c", timed("qr", [1, 2, 3] * 2), timed("svd", [1.01, 2, 3] * 2))).out
    rough = saved("b", timed("qr", [1], digits=2.0), timed("svd", [2], digits=5.96))
    assert "none; the most accurate is svd, with 5.9 digits" in cli("report", rough).out


def test_every_section_appears_when_there_is_data_and_the_csv_alone_is_enough(cli):
    hard = [replace(CASE, problem="conditioned", cond=cond, residual=0.0) for cond in (10.0, 1e8)]
    folder = saved(
        "a",
        grid("qr", lambda n, p: 1e-9 * n * p * p),
        grid("cg", lambda n, p: 3e-7 * n * p),
        timed("qr", [1, 2], replace(CASE, threads=2)),
        *(timed("qr", [1, 2], case, condition=case.cond, rank=10) for case in hard),
        [Measurement("svd", CASE, machine="cpu", status=Status.TIMEOUT, limit_seconds=9, note="too slow")],
    )
    assert cli("report", (folder / "measurements.csv").rename("alone.csv"), "--out=page").code == 0
    expected = [
        "Scaling",
        "Crossovers",
        "Accuracy",
        "Memory",
        "Threads",
        "Time and digits",
        "Growth",
        "Not ok",
    ]
    assert headings("page")[:-1] == expected
    assert (
        len(list(Path("page").glob("*.png"))) == Path("page/report.html").read_text(encoding="utf-8").count("<img") == 7
    )


def test_runs_and_machines_are_never_pooled(cli):
    first = saved("a", timed("qr", [1] * 3), timed("qr", [100] * 3, machine="old cpu"))
    out = cli("report", first, saved("b", timed("qr", [7] * 3))).out
    assert re.findall(r"^(.*): Fastest.*qr; (\S+) s", out, re.MULTILINE) == [
        ("a, cpu", "1.00"),
        ("a, old cpu", "100"),
        ("b", "7.00"),
    ]


def test_users_text_stays_text_everywhere(cli):
    kind = replace(CASE, problem=HOSTILE)
    folder = saved(
        "a",
        grid(HOSTILE, lambda n, p: n * p, samples=[10, 20], features=[1, 2], kind=kind),
        [Measurement("b", kind, machine="cpu", status=Status.FAILED, note=HOSTILE)],
    )
    done = cli("report", folder, "--out=page")
    assert done.code == 0 and f"{SHOWN} wins" in done.out and "\x1b" not in done.out
    assert "<img src=x" not in Path("page/report.html").read_text(encoding="utf-8")
    rendered = MarkdownIt().enable("table").render(Path("page/report.md").read_text(encoding="utf-8"))
    assert "<td>=&lt;img src=x&gt;$\\frac$|[red]*a*_b_`c`[/]&amp;amp; [2J</td>" in rendered
    assert not re.search("<img src=x|<em>|<code>", rendered)
    assert cli("compare", folder, folder, "--out=verdict").code == 0
    assert SHOWN in {test.get("classname") for test in ElementTree.parse("verdict/junit.xml").iter("testcase")}


def test_the_command_in_a_report_repeats_the_run(cli, write):
    write("my $data.csv", 'x,"a, b",y\n' + "".join(f"{i},{i * i % 7},{i % 3}\n" for i in range(60)))
    options = [
        "--data=my $data.csv",
        "--target=y",
        '--columns="a, b"',
        "--features=1",
        "--na-values=-200",
        "--no-intercept",
    ]
    assert cli("run", *TINY_OPTIONS, *options, "--solvers=numpy", "--out=a").code == 0
    command = re.search("^lsqbench (.*)", Path("a/report.md").read_text(encoding="utf-8"), re.MULTILINE)[1]
    assert cli(*shlex.split(command), "--out=b").code == 0
    assert lsqbench.load("a").description.sweep == lsqbench.load("b").description.sweep


def test_every_solver_has_its_own_colour_and_marker():
    names = [*DIRECT, "sgd", "mine", "yours"]
    looks = Looks(simulated(*(timed(name, [1]) for name in names)).results)
    for key in ("color", "marker"):
        assert len({looks.point(name)[key] for name in names}) == len(names)


def test_the_pareto_front():
    points = {"a": (1, 3.0), "b": (2, 2.0), "c": (3, 15.0), "d": (4, 15.0)}
    run = simulated(
        *(timed(name, [s], digits=d) for name, (s, d) in points.items()),
        timed("e", [0.1], status=Status.WRONG),
    )
    assert [row.solver for row in pareto_front(run.results)] == ["a", "c"]


@pytest.mark.parametrize(
    ("sgd_seconds", "power", "phrases"),
    [
        (0.01, 1, ["growth matches", "2 digits at 20,000 × 10,000, the advice to move to SGD holds:"]),
        (30, 1, ["holds only against the lesson's own line", "does not hold: sgd reaches 3.0 digits"]),
        (9999, 2, ["growth does not match", "loses to inverse", "right in every cell"]),
    ],
)
def test_the_studys_findings_follow_its_measurements(sgd_seconds, power, phrases):
    cases = {Case("regression", *shape): seconds for shape, seconds in PUBLISHED.items()}
    run = simulated(
        *(timed("inverse", [seconds**power] * 4, case) for case, seconds in cases.items()),
        *(timed("auto", [5] * 4, case) + timed("sgd", [sgd_seconds] * 4, case, digits=3.0) for case in cases),
    )
    text = " ".join(study_findings(run, rankings(run.results))[-1].items)
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_the_published_study_opens_and_flags_the_singular_cell(cli):
    done = cli("report", PROJECT / "results" / "study", "--out=page")
    assert "inverse is wrong at 10,000 × 10,000" in done.out
    assert len(lsqbench.load(PROJECT / "results" / "study").summary.groupby(["samples", "features"])) == 6
