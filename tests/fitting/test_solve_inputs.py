import numpy as np
import pandas as pd
import pytest

import lsqbench

X = pd.DataFrame({"one": 1.0, "x": [1.0, 2, 4]}, index=[7, 8, 9])
Y = 1 + 2 * X["x"]


@pytest.mark.parametrize("y", [Y[::-1], Y.reset_index(drop=True), Y[::-1].to_frame()])
def test_differing_indexes_are_refused(y):
    with pytest.raises(lsqbench.InputError, match="different indexes"):
        lsqbench.solve(X, y)


@pytest.mark.parametrize(("design", "y"), [(X, Y), (X, list(Y)), (X.to_numpy().tolist(), Y)])
def test_equal_or_absent_indexes_pair_by_position(design, y):
    assert lsqbench.solve(design, y) == pytest.approx([1, 2])


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (np.ma.masked_equal(X, 4), "masked"),
        (list(np.ma.masked_equal(X, 4)), "masked"),
        (np.array([[1, np.complex128(2j)]] * 3, object), "complex"),
        (np.array([[1, np.datetime64(5, "ns")]] * 3, object), "datetime"),
    ],
)
def test_what_a_conversion_would_lose_is_refused(design, message):
    with pytest.raises(lsqbench.InputError, match=message):
        lsqbench.solve(design, Y)
