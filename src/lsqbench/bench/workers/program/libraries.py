"""The versions of what this process runs."""

import dis
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

CORE = ("numpy", "scipy", "numba")


def versions(names: list[str]) -> dict[str, str]:
    """Of those that are installed. A loaded module has the last word."""
    found = {}
    for name in names:
        if isinstance(loaded := getattr(sys.modules.get(name), "__version__", None), str):
            found[name] = loaded
        else:
            found |= _installed(name)
    return found


def _installed(module: str) -> dict[str, str]:
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        return {module: metadata.version(module)}
    # It may be shipped under another name. That search is slow, so only for what was imported from a site folder.
    if "-packages" in (getattr(sys.modules.get(module), "__file__", None) or ""):
        return {
            f"{module} of {each}": metadata.version(each) for each in metadata.packages_distributions().get(module, [])
        }
    return {}


def own_libraries(function: Any) -> list[str]:
    """The packages that the function belongs to, or that it or its module imports, apart from the core ones."""
    names = {getattr(function, "__module__", None)}
    for value in getattr(function, "__globals__", {}).values():
        names.add(value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None))
    if code := getattr(function, "__code__", None):
        names |= {each.argval for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME"}
    packages = {name.partition(".")[0] for name in names if isinstance(name, str)}
    return sorted(packages - {"", "lsqbench", *CORE, *sys.stdlib_module_names})


def loaded_files() -> list[str]:
    """Of every module, and on Linux of every shared library, however it was loaded."""
    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    with suppress(OSError):
        mapped = Path("/proc/self/maps").read_text(errors="replace").splitlines()
        files += [line.split(maxsplit=5)[-1] for line in mapped if line.split()[1][2] == "x"]
    here = Path(__file__).parent
    return [f for f in dict.fromkeys(files) if isinstance(f, str) and Path(f).is_absolute() and Path(f).parent != here]
