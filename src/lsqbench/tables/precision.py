import pandas as pd

# From 3.1 pandas always reads the nearest double, and deprecates asking for it.
_PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
NEAREST_DOUBLE = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
