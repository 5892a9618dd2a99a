from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack


@cache
def routine(name: str, dtype: np.dtype) -> Any:
    """scipy's wrapper of a BLAS or LAPACK routine. scipy's own look-up takes as long as a small solve."""
    full_name = f"{'s' if dtype == np.float32 else 'd'}{name}"
    return getattr(blas, full_name, None) or getattr(lapack, full_name)
