import numpy as np
import pandas as pd
import pytest

import lsqbench

pytestmark = pytest.mark.filterwarnings("error")
X = pd.Series(np.arange(10.0))
Y, W = X**2, X + 1
FRAME = pd.DataFrame({"x": X, "y": Y, "weights": W})
WEIGHTED = pytest.approx({"intercept": -21.6, "x": 10.6})


@pytest.mark.parametrize(
    ("x", "y", "weights"),
    [
        (X.to_numpy(), Y, W[::-1]),
        (list(X), list(Y), W),
        (X, Y[::-1], W.sample(frac=1, random_state=0)),
        (FRAME[["x"]][::-1], Y, W),
        (FRAME[["x"]], Y.to_numpy(), W[::-1]),
        (FRAME[["x"]], Y[::-1].to_frame(), W),
        (FRAME[["x", "y"]], "y", W[::-1]),
    ],
)
def test_rows_pair_by_their_labels(x, y, weights):
    assert lsqbench.fit(x, y, weights=weights).coefficients == WEIGHTED


@pytest.mark.parametrize(
    ("x", "y", "weights", "message"),
    [
        (X, Y.set_axis(range(1, 11)), None, "different indexes"),
        (X, Y[1:], None, "different indexes"),
        (X, Y.set_axis(pd.date_range("2024", periods=10)), None, "different indexes"),
        (X.to_numpy(), Y.set_axis([0, 1] * 5), W.set_axis([1, 0] * 5), "different indexes"),
        (X, Y[::-1], W.to_numpy(), "could follow either"),
        (np.ma.masked_equal(X, 3), Y, None, "masked"),
        (X, Y, np.ma.masked_equal(W, 3), "masked"),
        (None, Y, None, "must be a vector"),
    ],
)
def test_rows_that_cannot_be_paired_are_refused(x, y, weights, message):
    with pytest.raises(lsqbench.InputError, match=message):
        lsqbench.fit(x, y, weights=weights)


@pytest.mark.parametrize("index", [None, [5, 5, 1]])
def test_a_list_pairs_with_a_series_by_position(index):
    assert lsqbench.fit([1, 2, 3], pd.Series([3, 5, 7], index)).coefficients == {"intercept": 1, "x": 2}


@pytest.mark.parametrize("form", [lambda each: each, lambda each: each[::-1], pd.Series.to_numpy])
def test_a_target_or_weights_taken_from_the_frame_are_no_features(form):
    with pytest.warns(lsqbench.DataWarning, match=r"y \(same as the target\), weights \(same as the weights\)"):
        assert lsqbench.fit(FRAME, form(FRAME["y"]), weights=form(FRAME["weights"])).coefficients == WEIGHTED


def test_a_named_or_sole_feature_may_equal_the_weights():
    frame = FRAME[1:]
    sole = lsqbench.fit(frame[["x", "y"]], "y", weights=frame["x"])
    assert lsqbench.fit(frame, frame["y"], weights=frame["x"], columns="x").coefficients == sole.coefficients


def test_a_feature_that_the_target_was_made_from_is_pointed_out():
    with pytest.warns(lsqbench.DataWarning, match='"y" has the name of the target'):
        lsqbench.fit(FRAME[["x", "y"]], np.log1p(FRAME["y"]))


def test_a_missing_value_in_a_series_is_a_gap():
    with pytest.warns(lsqbench.DataWarning, match="1 row dropped"):
        assert lsqbench.fit(pd.Series([True, None, False], dtype="boolean"), [3, 4, 1]).rows == 2


@pytest.mark.parametrize(("label", "summary"), [("Summe", pd.DataFrame.sum), ("mean", pd.DataFrame.mean)])
def test_totals_are_refused_as_in_a_file(label, summary):
    frame = FRAME.copy()
    frame.loc[label] = summary(frame)
    with pytest.raises(lsqbench.InputError, match=r"row 11.*totals"):
        lsqbench.fit(frame[["x"]], frame["y"])


@pytest.mark.parametrize("form", ["frame", "pair", "values"])
def test_run_takes_data_in_memory_as_it_takes_a_file(form):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["a", "b", "y"])
    frame.to_csv("t.csv", index=False)
    X, y = frame[["a", "b"]].to_numpy(), frame["y"].to_numpy()
    given = {"frame": {"data": frame, "target": "y"}, "pair": {"data": (X, y)}, "values": {"data": X, "target": y}}
    in_memory, from_file = (
        lsqbench.run(**each, solvers="numpy", repeats=1).summary.iloc[0]
        for each in (given[form], {"data": "t.csv", "target": "y"})
    )
    assert (in_memory["samples"], in_memory["features"], in_memory["status"]) == (40, 2, "ok")
    assert in_memory["r2"] == pytest.approx(from_file["r2"])
