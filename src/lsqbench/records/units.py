"""Numbers as people read them."""

from math import floor, isfinite

MISSING = "–"
TIMES = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"), (1e-12, "ps"))
SIZES = ((1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB"))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figures(value: float) -> str:
    """Three significant figures, without an exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float | None) -> str:
    return _scaled(seconds, TIMES)


def wait(seconds: float) -> str:
    """A rough length of time, for estimates."""
    if seconds < 200:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def size(nbytes: float | None) -> str:
    if nbytes is not None and nbytes < 1000:
        return f"{nbytes:.0f} B"
    return _scaled(nbytes, SIZES)


def digits(value: float | None) -> str:
    """Rounded down, so that 5.96 never reads as the 6.0 that it falls short of."""
    return f"{floor(value * 10 + 1e-9) / 10:.1f}" if value is not None else MISSING


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 1.2 else f"{ratio:.2f}×"


def _scaled(value: float | None, units: tuple[tuple[float, str], ...]) -> str:
    if value is None or not isfinite(value):
        return MISSING
    unit, name = next((each for each in units if value >= each[0] * 0.9995), units[-1])
    return f"{figures(value / unit)} {name}"
