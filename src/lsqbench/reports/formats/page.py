"""A document as files: one self-contained HTML page, its Markdown twin, and the figures."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader

from lsqbench.records.text import one_line
from lsqbench.reports.document import Block, Controls, Picture, leaves
from lsqbench.reports.formats.markdown import markdown
from lsqbench.reports.formats.sorting import places
from lsqbench.reports.palette import COLOURS, css_colour

PAGE = "report.html"


def write_page(folder: Path, title: str, blocks: list[Block]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for block in leaves(blocks):
        if isinstance(block, Picture):
            (folder / block.file).write_bytes(block.png)
    (folder / "report.md").write_text(markdown(title, blocks), encoding="utf-8", errors="replace")
    (folder / PAGE).write_text(_html(title, blocks), encoding="utf-8", errors="replace")
    return folder / PAGE


def _html(title: str, blocks: list[Block]) -> str:
    """The script is the same on every page, and the only one that may run. No text of a run enters it."""
    script = (files(__package__) / "page.js").read_text(encoding="utf-8")
    templates = Environment(
        loader=PackageLoader("lsqbench.reports", "formats"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"kind": lambda block: type(block).__name__, "one_line": one_line, "css": css_colour}
    return templates.get_template("page.html.j2").render(
        title=title,
        blocks=blocks,
        families=next((each.families for each in blocks if isinstance(each, Controls)), {}),
        places=places,
        colours=COLOURS,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
