"""Requests and replies are lines of JSON on standard input and output.

Arguments: the folder that holds threadpoolctl, then the folders to import solvers from.
"""

import faulthandler
import importlib
import importlib.machinery
import importlib.util
import json
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

_HERE = Path(__file__).resolve().parent
_NAME = "lsqbench_worker"


class Borrowed:
    """Finds one package where the parent has it, without exposing the libraries installed beside it."""

    def __init__(self, name: str, folders: list[str]) -> None:
        self._name, self._folders = name, folders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        return importlib.machinery.PathFinder.find_spec(name, self._folders) if name == self._name else None


def new_session() -> Any:
    """This folder is loaded under a name of its own, since `lsqbench` may be another commit's."""
    spec = importlib.util.spec_from_file_location(_NAME, _HERE / "__init__.py")
    assert spec
    sys.modules[_NAME] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{_NAME}.session").Session()


def main(libraries: str, roots: list[str]) -> None:
    # The solver gets an empty standard input, and its printing goes to the log with standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    warnings.simplefilter("ignore")
    with suppress(OSError):  # if memory runs out, let the kernel take this process and not its parent
        Path("/proc/self/oom_score_adj").write_text("1000")
    trees = [root for root in roots if Path(root, "lsqbench", "__init__.py").exists()]
    sys.meta_path.insert(0, Borrowed("lsqbench", [*trees, str(_HERE.parents[3])]))
    sys.meta_path.append(Borrowed("threadpoolctl", [libraries]))  # another interpreter may lack it
    session = new_session()
    sys.path[:0] = roots
    for line in requests:
        request = json.loads(line)
        try:
            reply = getattr(session, request.pop("do"))(**request)
        except Exception as error:
            kinds = [kind.__name__ for kind in type(error).__mro__]
            reply = {
                "error": str(error)[:500],
                "kinds": kinds,
                "wanted": getattr(error, "wanted", ""),
                "candidates": getattr(error, "candidates", []),
                "module": error.name if isinstance(error, ModuleNotFoundError) else None,
            }
        reply["has_children"] = session.has_children()
        sys.stdout.flush()
        print(json.dumps(reply, default=str), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
