"""A document as files: one self-contained HTML page, its Markdown twin, and the figures."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader

from lsqbench.reports.document import Block, Picture
from lsqbench.reports.formats.markdown import markdown

PAGE = "report.html"


def write_page(folder: Path, title: str, blocks: list[Block]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for block in blocks:
        if isinstance(block, Picture):
            (folder / block.file).write_bytes(block.png)
    templates = Environment(loader=PackageLoader("lsqbench.reports", "formats"), autoescape=True, trim_blocks=True)
    html = templates.get_template("page.html.j2").render(
        title=title,
        blocks=blocks,
        kind=lambda block: type(block).__name__,
        base64=lambda png: b64encode(png).decode(),
    )
    (folder / "report.md").write_text(markdown(title, blocks), encoding="utf-8", errors="replace")
    (folder / PAGE).write_text(html, encoding="utf-8", errors="replace")
    return folder / PAGE
