from typing import Any

from numpy.typing import NDArray

Matrix = NDArray[Any]
Vector = NDArray[Any]
