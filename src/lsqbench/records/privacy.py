"""Saved files get shared, so they hold no absolute path: its folders may name the user."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

_HOME = Path(os.path.expanduser("~"))  # noqa: PTH111  (Path.home raises for a user who has none)
_START = r"(?:(?<![\w.~…/\\)\]])|(?<=-[LI]))(?<!:(?=//))(?:[A-Za-z]:[\\/]+|/)"
_SETTING = re.compile("(OPENBLAS|MKL|BLIS|VECLIB|G?OMP|KMP|NUMBA|NPY|MALLOC|GLIBC|DYLD|LD|ATEN|XLA|JAX)_|PYTHON")
_SECRET = re.compile("TOKEN|SECRET|PASSW|CREDENTIAL|KEY|AUTH", re.IGNORECASE)
# A folder's name may hold spaces, but it neither starts nor ends with one.
_FOLDERS = re.compile(rf"""{_START}(?:[^\s/\\'",;:]+(?: [^\s/\\'",;:]+){{0,3}}[\\/]+)+""")


def without_secrets(text: str) -> str:
    """An address may hold a password before its host, or a token in its query."""
    return re.sub(r"""(://[^\s?]*)\?[^\s'"]+""", r"\1", re.sub(r"(?<=://)[^\s/]+@", "", text))


def may_be_secret(variable: str, value: str) -> bool:
    """Anything but a small number, or a setting of a numerical library."""
    is_setting = _SETTING.match(variable) or re.fullmatch(r"\d{1,3}(\.\d+)?", value)
    return not is_setting or bool(_SECRET.search(variable))


def without_paths(text: str, folder: Path) -> str:
    """Paths under `folder` become relative. Of any other, only the last name is left."""
    for path, stand_in in ((folder, "."), (_HOME, "~")):
        if len(path.parts) > 1:
            text = re.sub(rf"(?<![\w.]){re.escape(str(path))}(?![\w-])", stand_in, text)
    return _FOLDERS.sub("…/", without_secrets(text).replace("file://", ""))


def short_path(path: str) -> str:
    return short_paths([path])[path]


def short_paths(paths: Iterable[str]) -> dict[str, str]:
    """Each path as it is shown: relative to the current folder, or else by as few names as tell it apart."""
    shown, outside = {}, {}
    for path in paths:
        file = Path(path)
        if not file.is_absolute():
            shown[path] = path
        elif file.is_relative_to(Path.cwd()):
            shown[path] = file.relative_to(Path.cwd()).as_posix()
        else:
            outside[path] = file.parts[1:]
    depth = 1
    while outside:
        names = {path: "/".join(parts[-depth:]) for path, parts in outside.items()}
        uses = Counter([*shown.values(), *names.values()])
        shown |= {path: name for path, name in names.items() if uses[name] == 1 or depth >= len(outside[path])}
        outside, depth = {path: parts for path, parts in outside.items() if path not in shown}, depth + 1
    return shown
