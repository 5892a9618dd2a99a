import json

import numpy as np
import pandas as pd
import pytest

import lsqbench
from lsqbench.fitting import dependence

pytestmark = pytest.mark.filterwarnings("error::lsqbench.DataWarning")


def sums(digits):
    frame = pd.DataFrame(np.random.default_rng(0).normal(3, 1, (10_000, 4)), columns=["a", "b", "other", "y"])
    frame.assign(c=frame["a"] + frame["b"]).to_csv("t.csv", index=False, float_format=f"%.{digits}g")
    return pd.read_csv("t.csv")


@pytest.mark.parametrize("digits", [6, 9, 12])
def test_a_rounded_sum_of_two_columns_is_named(cli, digits):
    with pytest.warns(lsqbench.DataWarning, match="nearly depend.*: a, b, c"):
        model = lsqbench.fit(sums(digits), "y")
    assert (model.rank, model.dependent) == (5, ("a", "b", "c"))
    assert json.loads(cli("fit", "t.csv", "--target=y", "--json").out)["dependent"] == ["a", "b", "c"]
    assert cli("fit", "t.csv", "--target=y").out.count("nearly depend") == 1


def test_near_and_exact_dependencies_are_both_named():
    with pytest.warns(lsqbench.DataWarning):
        assert lsqbench.fit(sums(9).assign(five=5), "y").dependent == ("intercept", "a", "b", "c", "five")


def test_a_constant_column_beside_the_intercept_is_named():
    with pytest.warns(lsqbench.DataWarning, match="intercept, x1"):
        lsqbench.fit([[1, 1], [1, 2], [1, 4]], [3, 5, 9])


def test_a_large_offset_or_a_ridge_leaves_no_dependency():
    assert lsqbench.fit(4.2e9 + 200 * np.arange(50), 7 + 3 * np.arange(50)).dependent == ()
    assert lsqbench.fit(sums(12), "y", ridge=1).dependent == ()


def test_well_conditioned_data_cost_no_factorisation(monkeypatch):
    monkeypatch.delattr(dependence, "triangularise")
    assert lsqbench.fit(sums(12), "y", columns="a,b").dependent == ()
