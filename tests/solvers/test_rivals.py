"""Run with `tox -e rivals`."""

import numpy as np
import pytest
from support import measure

import lsqbench
from lsqbench.solvers.registry import BACKENDS, facts_of

pytestmark = pytest.mark.rivals
RIVALS = [name for name in BACKENDS if facts_of(name).extra == "rivals"]


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_is_right_on_every_kind_of_case_and_names_its_library(name):
    if facts_of(name).missing:
        pytest.skip(f"{name} has no build for this platform")
    rows = measure(solvers=name, targets="1,2", dtype="float64,float32").summary
    assert list(rows["status"]) == ["ok"] * 4 and (rows["digits"] > rows["min_digits"]).all(), rows["note"]
    assert rows["software"].str.contains(facts_of(name).requires.replace("_", ".")).all()


def test_torch_takes_a_driver_for_dependent_columns():
    X = np.array([[1.0, 1], [2, 2], [3, 3]])
    assert np.allclose(lsqbench.solve(X, [2, 4, 6], "torch[driver=gelsd]"), [1, 1])
