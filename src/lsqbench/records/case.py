"""One point of a sweep."""

from dataclasses import dataclass, fields, replace

from lsqbench.records.units import count


@dataclass(frozen=True)
class Case:
    """One point of a sweep. `cond` and `residual` are what was asked for, in families that take them."""

    problem: str
    samples: int
    features: int
    cond: float | None = None
    residual: float | None = None
    targets: int = 1
    ridge: float = 0.0
    weighted: bool = False
    seed: int = 0
    dtype: str = "float64"
    threads: int = 1
    layout: str = "C"
    batch: int = 1
    density: float | None = None

    @property
    def kind(self) -> "Case":
        """Without its shape: cases of one kind lie on one scaling curve."""
        return replace(self, samples=0, features=0)

    def label(self, shown: tuple[str, ...] = ("problem",)) -> str:
        """The shape, with the `shown` fields and whatever else sets this case apart from a plain one."""
        details = {
            "cond": f"cond {self.cond:g}" if self.cond is not None else "",
            "residual": f"residual {self.residual:g}" if "residual" in shown and self.cond is not None else "",
            "targets": count(self.targets, "target") if self.targets > 1 else "",
            "ridge": f"ridge {self.ridge:g}" if self.ridge else "",
            "weighted": "weighted" if self.weighted else "",
            "seed": f"seed {self.seed}" if "seed" in shown else "",
            "dtype": self.dtype if "dtype" in shown or self.dtype != "float64" else "",
            "layout": {"F": "column-major", "csr": "sparse"}.get(self.layout, ""),
            "density": f"density {self.density:g}" if self.density and "density" in shown else "",
            "batch": f"batch of {self.batch:,}" if self.batch > 1 else "",
            "threads": count(self.threads, "thread") if "threads" in shown else "",
        }
        if not self.samples:  # a benchmark from another tool, whose shape is unknown
            return ", ".join(filter(None, [self.problem, details["threads"]]))
        name = f"{self.problem} " if "problem" in shown else ""
        return ", ".join([f"{name}{self.samples:,} × {self.features:,}", *filter(None, details.values())])


CASE_COLUMNS = [field.name for field in fields(Case)]


def varying(cases: list[Case]) -> tuple[str, ...]:
    """The fields that a label must show to tell these cases apart."""
    return tuple(name for name in CASE_COLUMNS if len({getattr(case, name) for case in cases} - {None}) > 1)


def default_min_digits(dtype: str) -> float:
    return 3.0 if dtype == "float32" else 6.0
