import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from statsmodels.api import WLS, add_constant
from support import DIRECT, by_solver, measure

import lsqbench
from lsqbench.solvers.auto import factoring

MPG = [46.26430785, -0.3979283591, -8.313012223e-05, -0.04525708015, -0.005186917348, -0.02910471399]
MPG_COLUMNS = "cylinders,displacement,horsepower,weight,acceleration"
REAL = [
    ("mpg.csv", {"target": "mpg", "columns": MPG_COLUMNS}, 392, MPG, 0.70769263),
    ("auto-mpg.data", {"target": "1", "columns": "2,3,4,5,6"}, 392, MPG, 0.70769263),
    ("Advertising.csv", {"target": "Sales"}, 200, [2.938889369, 0.04576464546, 0.1885300169, -0.001037493042], None),
    ("winequality-red.csv", {"target": "quality"}, 1599,
     {"intercept": 21.96520845, "density": -17.88116383, "alcohol": 0.2761976992}, 0.36055170),
    ("diabetes.data", {"target": "Y"}, 442, {"intercept": -334.5671385, "BMI": 5.602962092}, 0.51774842),
    ("prostate.data", {"target": "lpsa", "columns": "lcavol,lweight,svi"}, 97,
     [-0.7771566436, 0.5258518832, 0.6617699113, 0.6656665628], None),
    ("airquality.csv", {"target": "Ozone", "columns": "Solar.R,Wind,Temp"}, 111,
     [-64.34207893, 0.05982058997, -3.333591306, 1.652092911], None),
    ("AirQualityUCI.csv", {"target": "C6H6(GT)", "columns": "PT08.S2(NMHC),T,RH", "na_values": "-200"}, 8991,
     [-15.49509975, 0.02767792836, -0.03065439884, 0.002963534659], None),
]  # fmt: skip


def beta(model):
    return np.array(list(model.coefficients.values()))


def sample(features=3):
    random = np.random.default_rng(0)
    X = random.standard_normal((80, features)) * 3 + 2
    return (
        X,
        X @ random.uniform(1, 5, (features, 2)) + random.normal(7, 4, (80, 2)),
        random.uniform(0.2, 3, 80),
    )


@pytest.mark.parametrize(("name", "options", "rows", "expected", "r2"), REAL, ids=[each[0] for each in REAL])
def test_real_files_through_fit_and_run(cli, data, name, options, rows, expected, r2):
    file = data / "real" / name
    found = json.loads(cli("fit", file, "--json", *(f"--{k.replace('_', '-')}={v}" for k, v in options.items())).out)
    expected = expected if isinstance(expected, dict) else dict(zip(found["coefficients"], expected, strict=True))
    assert found["rows"] == rows and next(iter(found["coefficients"])) == "intercept"
    assert {key: found["coefficients"][key] for key in expected} == pytest.approx(expected, rel=1e-9)
    for row in by_solver(
        measure(data=file, solvers="qr,svd,cholesky", samples=None, features=None, **options)
    ).values():
        assert (row["status"], row["samples"], row["problem"]) == ("ok", rows, name)
        assert row["r2"] == pytest.approx(found["r2"]) == pytest.approx(r2 or found["r2"], abs=1e-8)


def test_a_real_file_under_a_long_comment(data):
    model = lsqbench.fit(data / "real/co2_mm_mlo.txt", 4, columns=3)
    assert [*beta(model), model.r2] == pytest.approx([-2878.974522, 1.626072727, 0.97644387], rel=1e-8)


def test_predictions_match_columns_by_name(cli, data, write):
    write(
        "new.csv",
        "Weight;note;acceleration;horsepower;displacement;cylinders\n4615;a;14,0;215;360;8\n1;b;;1;1;1\n",
    )
    done = cli(
        "fit",
        data / "real/mpg.csv",
        "--target=mpg",
        f"--columns={MPG_COLUMNS}",
        "--predict=new.csv",
        "--json",
    )
    assert json.loads(done.out)["predictions"] == [pytest.approx(8.975592349), None]


@pytest.mark.parametrize("solver", DIRECT)
def test_weights_ridge_and_several_targets_agree_with_peers(solver):
    X, Y, weights = sample(1 if solver == "closed-form" else 3)
    model, peer = (
        lsqbench.fit(X, Y[:, 0], weights=weights, solver=solver),
        WLS(Y[:, 0], add_constant(X), weights).fit(),
    )
    assert_allclose([*beta(model), model.r2], [*peer.params, peer.rsquared], rtol=1e-9)
    for ridge, peer in ((0, LinearRegression()), (30, Ridge(30))):
        peer.fit(X, Y, sample_weight=weights)
        model = lsqbench.fit(X, Y, weights=weights, ridge=ridge, solver=solver)
        assert_allclose(beta(model), [peer.intercept_, *peer.coef_.T], rtol=1e-9)


def test_a_run_scores_weights_ridge_and_several_targets():
    X, Y, weights = sample()
    pd.DataFrame(np.column_stack([X, Y, weights]), columns=list("abcuvw")).to_csv("t.csv")
    row = by_solver(measure(data="t.csv", target="u,v", weights="w", ridge=30, samples=None, solvers="qr"))["qr"]
    assert (row["targets"], row["weighted"], row["ridge"], row["samples"]) == (2, True, 30, 80) and row["digits"] > 13
    assert row["r2"] == pytest.approx(Ridge(30).fit(X, Y, weights).score(X, Y, weights))


def test_zero_weights_drop_rows():
    x = np.arange(1, 9)
    with pytest.warns(lsqbench.DataWarning, match="3 rows dropped for a zero weight"):
        model = lsqbench.fit(x, np.where(x > 5, 1e6, 1 + 2 * x), weights=x <= 5)
    assert (list(beta(model)), model.rows, model.r2) == ([1, 2], 5, 1)


def test_a_singular_fit_names_the_dependent_columns():
    group = np.arange(30) // 10
    frame = pd.get_dummies(pd.Series(list("abc"))[group]).assign(other=np.arange(30) % 2, y=10 + 10 * group)
    with pytest.warns(lsqbench.DataWarning, match="depend on each other"):
        model = lsqbench.fit(frame, "y")
    assert (model.rank, model.dependent) == (4, ("intercept", "a", "b", "c"))
    assert_allclose(beta(model), [15, -5, 5, 15, 0], atol=1e-13)


@pytest.mark.parametrize(("scale", "scaler"), [("std", StandardScaler), ("range", MinMaxScaler)])
def test_scaled_fits_come_back_in_the_original_units(scale, scaler):
    X, Y, _ = sample()
    assert_allclose(beta(lsqbench.fit(X, Y, scale=scale)), beta(lsqbench.fit(X, Y)), rtol=1e-11)
    assert_allclose(beta(lsqbench.fit(X, Y, scale=scale, no_intercept=True)), np.linalg.lstsq(X, Y)[0], rtol=1e-11)
    model, peer = lsqbench.fit(X, Y, scale=scale, ridge=5), make_pipeline(scaler(), Ridge(5)).fit(X, Y)
    assert_allclose(add_constant(X) @ beta(model), peer.predict(X), rtol=1e-9)
    assert_allclose(model.predict(X), peer.predict(X), rtol=1e-9)


def test_cross_validation_agrees_with_scikit_learn():
    X, Y, _ = sample(30)
    model = lsqbench.fit(X, Y[:, 0], ridge="auto", seed=3)
    folds, curve = PredefinedSplit(np.random.default_rng(3).permutation(80) % 5), model.ridge_curve
    peer = [
        -cross_val_score(Ridge(r), X, Y[:, 0], cv=folds, scoring="neg_mean_squared_error").mean() for r in curve.ridges
    ]
    assert_allclose(curve.mse, peer, rtol=1e-9)
    assert model.ridge == curve.ridges[np.argmin(peer)] and curve.ridges[0] < model.ridge < curve.ridges[-1]


def test_local_predictions_are_weighted_fits():
    X, Y, _ = sample(2)
    model = lsqbench.fit(X, Y[:, 0], local=1.5)
    for row, predicted in zip(X[:4] + 0.1, model.predict(X[:4] + 0.1), strict=True):
        by_hand = WLS(Y[:, 0], add_constant(X), np.exp(-((X - row) ** 2).sum(axis=1) / (2 * 1.5**2))).fit()
        assert predicted == pytest.approx(by_hand.params @ [1, *row], rel=1e-9)
    with pytest.raises(lsqbench.InputError, match="new row 1: too few"):
        model.predict([1e4, 1e4])


def test_a_wrong_answer_is_an_error_not_a_result(cli, write):
    write("zeros.py", "def solve(X, y):\n    print('noise')\n    return 0 * X[0]\n")
    done = cli("fit", write("t.csv", "x,y\n1,2\n2,5\n3,7\n"), "--target=y", "--solver=zeros.py:solve", "--json")
    assert (done.code, done.out) == (2, "") and "wrong answer" in done.err


def test_plots_and_one_column_predictions(cli, write):
    file = write("t.csv", "$x^,y\n" + "".join(f"{i},{2 * i + i % 2}\n" for i in range(20)))
    done = cli("fit", file, "--target=y", "--plot", "--ridge=auto", "--predict", write("new.csv", "$x^\n1,5\n2,5\n"))
    assert done.code == 0 and len(done.out.partition("Predictions")[2].partition("Plot")[0].split()) == 2 + 4
    assert {each.name for each in Path("reports/fit-t").iterdir()} == {"fit.png", "ridge.png"}


@pytest.mark.parametrize(
    ("rows", "columns", "size", "intercept"),
    [(60, 4, 1, True), (60, 4, 1e6, True), (60, 4, 1, False), (12, 20, 1, True)],
)
def test_each_point_of_the_ridge_curve_is_that_of_separate_fits(rows, columns, size, intercept):
    random = np.random.default_rng(0)
    X, weights = (
        (random.standard_normal((rows, columns)) + 5) * np.geomspace(1, size, columns),
        random.uniform(1, 3, rows),
    )
    Y, options = random.standard_normal((rows, 2)) + X[:, :2] / X[:, :2].std(axis=0), {"no_intercept": not intercept}
    curve = lsqbench.fit(X, Y, weights=weights, ridge="auto", folds=3, **options).ridge_curve
    folds = [np.random.default_rng(0).permutation(rows) % 3 == fold for fold in range(3)]
    for ridge, found in list(zip(curve.ridges, curve.mse, strict=True))[::8]:
        models = [lsqbench.fit(X[~out], Y[~out], weights=weights[~out], ridge=ridge, **options) for out in folds]
        errors = [
            np.average((model.predict(X[out]) - Y[out]) ** 2, axis=0, weights=weights[out])
            for model, out in zip(models, folds, strict=True)
        ]
        assert found == pytest.approx(np.mean(errors), rel=1e-6)


def test_a_large_fit_reads_its_data_once_to_solve_and_claims_no_more_digits_than_it_has(monkeypatch):
    random = np.random.default_rng(0)
    half, noise = 1.0 * random.integers(-20, 21, (20_000, 30)), random.integers(-9, 10, 20_000)
    fitted, reads = 7 + half @ np.arange(30), []
    monkeypatch.setattr(factoring, "gram", lambda *each, real=factoring.gram: reads.append(1) or real(*each))
    model = lsqbench.fit(np.vstack([half, half]), np.r_[fitted + noise, fitted - noise])
    assert len(reads) == 1 and model.digits >= 14 and (model.rank, model.condition) == (31, pytest.approx(1, abs=0.1))
    assert np.abs(np.array(list(model.coefficients.values())) - [7, *range(30)]).max() < 1e3 * 10**-model.digits
    assert model.mse == pytest.approx(np.mean(noise**2))
