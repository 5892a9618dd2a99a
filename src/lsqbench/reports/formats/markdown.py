import re
from collections.abc import Iterable

from lsqbench.records.text import one_line
from lsqbench.reports.document import Banner, Block, Bullets, Code, Heading, Leaf, Notes, Picture, Table, Text, leaves

_SPECIAL = re.compile(r"[\\`*_\[\]<>|$&~#!@]|:(?=//|\w+:)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )")


def markdown(title: str, blocks: Iterable[Block]) -> str:
    return "\n\n".join([f"# {_escaped(title)}", *map(_block, leaves(blocks))]) + "\n"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", one_line(text))


def _block(block: Leaf) -> str:
    match block:
        case Heading(text):
            return f"## {_escaped(text)}"
        case Text(text, strong):
            return f"**{_escaped(text)}**" if strong else _escaped(text)
        case Bullets(items):
            return "\n".join(f"- {_escaped(item)}" for item in items)
        case Banner(headline, detail):
            return f"**{_escaped(headline)}** {_escaped(detail)}".rstrip()
        case Notes(title, items):
            return f"{_escaped(title)}:\n\n{_block(Bullets(items))}"
        case Table(header, rows, numeric):
            rule = ["---:" if index in numeric else "---" for index in range(len(header))]
            lines = [map(_escaped, header), rule, *(map(_escaped, row) for row in rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        case Picture(caption=caption):
            return f"![{_escaped(caption.partition('. ')[0])}]({block.file})\n\n{_escaped(caption)}"
        case Code(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}\n{text}\n{fence}"
