from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text as Literal

from lsqbench.records.text import one_line
from lsqbench.reports.document import Banner, Block, Bullets, Code, Heading, Notes, Table, Text, leaves

_PIPED_WIDTH = 120
_TONES = {"good": "green", "bad": "red", "unsure": "yellow"}
_COLOURS = {
    **dict.fromkeys(["wrong", "failed", "timeout", "crashed", "regressed"], "red"),
    "inconclusive": "yellow", "slower": "yellow", "improved": "green", "skipped": "dim",
}  # fmt: skip


def terminal(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, _PIPED_WIDTH)
    return console


def show(blocks: Iterable[Block], console: Console | None = None) -> None:
    console = console or terminal()
    for block in leaves(blocks):
        match block:
            case Heading(text):
                console.print(Literal(f"\n{one_line(text)}", "bold"))
            case Text(text, strong):
                console.print(Literal(one_line(text), "bold" if strong else ""), soft_wrap=True)
            case Bullets(items):
                for item in items:
                    console.print(Literal(f"  {one_line(item)}"), soft_wrap=True)
            case Banner(headline, detail, tone):
                parts = (one_line(headline), f"bold {_TONES[tone]}"), f" {one_line(detail)}".rstrip()
                console.print(Literal.assemble(*parts), soft_wrap=True)
            case Notes(title, items):
                console.print(Literal(f"{one_line(title)}:", "bold"))
                show([Bullets(items)], console)
            case Code(text):
                console.print(Literal(text), soft_wrap=True)
            case Table():
                console.print(_table(block, console.width))


def _table(table: Table, room: int) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    fits = sum(max(map(len, column)) + 2 for column in zip(table.header, *table.rows, strict=True)) - 2 <= room
    for index, name in enumerate(table.header):
        widest = max((len(row[index]) for row in table.rows), default=0)
        numeric = index in table.numeric
        # Numbers and short names keep their line; prose gives way.
        width = max([widest, *map(len, name.split())]) if (numeric or widest <= 14) and not fits else None
        drawn.add_column(
            Literal(one_line(name)),
            justify="right" if numeric else "left",
            overflow="fold",
            width=width,
            no_wrap=False,
        )
    for row in table.rows:
        drawn.add_row(*(Literal(one_line(cell), _COLOURS.get(cell, "")) for cell in row))
    return drawn
