import numpy as np
import pandas as pd
import pytest

import lsqbench

pytestmark = pytest.mark.filterwarnings("error")
FRAME = pd.DataFrame({"x": [1.0, 2, 4, 5, 9], "y": [3.0, 5, 9, 11, 19]})
LINE = pytest.approx({"intercept": 1, "x": 2})
DAYS = pd.date_range("2024-01-01", periods=5)


def test_clean_data_have_no_remarks():
    assert lsqbench.fit(FRAME, "y").remarks == ()


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (DAYS, "dates or times"),
        (DAYS.tz_localize("UTC"), "dates or times"),
        (DAYS.date, "dates or times"),
        (DAYS.to_period(), "dates or times"),
        (DAYS - DAYS[0], "dates or times"),
        (pd.Categorical([1, 2, 1, 2, 3]), "categories"),
        (list("abcde"), "text"),
        (pd.interval_range(0, 5), "text"),
    ],
)
def test_other_columns_are_left_out_aloud_with_the_way_to_use_them(values, kind):
    frame = FRAME.assign(other=values)
    with pytest.warns(lsqbench.DataWarning, match=f"other .{kind}") as caught:
        model = lsqbench.fit(frame, "y")
    assert model.coefficients == LINE and model.remarks[0].startswith(f"Left out: other ({kind}). Name text")
    assert [each.filename for each in caught] == [__file__]
    assert lsqbench.fit(frame, "y", columns="x").remarks == ()
    if kind == "dates or times":
        assert np.diff(lsqbench.fit(frame, "y", columns="other").dataset.X[:, 1]).tolist() == [1] * 4


@pytest.mark.parametrize("values", [np.arange(5) * 1j, np.array([1, 2, 3, 4, 1j], object)])
def test_complex_numbers_are_refused(values):
    with pytest.raises(lsqbench.InputError, match=r'"other".*complex'):
        lsqbench.fit(FRAME.assign(other=values), "y")


@pytest.mark.parametrize("dtype", [object, "boolean", "string"])
def test_true_and_false_with_gaps_agree_in_a_frame_and_its_file(dtype):
    frame = pd.DataFrame({"x": pd.Series([True, False, None, True], dtype=dtype), "y": [3, 1, 8, 3]})
    frame.to_csv("t.csv", index=False)
    for data in (frame, "t.csv"):
        with pytest.warns(lsqbench.DataWarning, match="1 row dropped for gaps in x"):
            assert lsqbench.fit(data, "y").coefficients == LINE


def test_python_says_what_the_command_says_once(cli, write):
    file = write("t.csv", "name,x,y,w\na,1,3,1\nb,,4,1\nc,2,5,1\nd,3,0,0\ne,4,9,2\n")
    with pytest.warns(lsqbench.DataWarning, match="gaps in x.*zero weight in w.*name"):
        model = lsqbench.fit(file, "y", weights="w")
    done = cli("fit", file, "--target=y", "--weights=w")
    assert [(done.out + done.err).count(each) for each in model.remarks] == [1, 1, 1]


def test_an_index_never_becomes_a_feature_in_silence():
    pd.concat([FRAME, FRAME]).to_csv("stacked.csv")
    with pytest.warns(lsqbench.DataWarning, match=r"column 1 \(row number"):
        assert lsqbench.fit("stacked.csv", "y").coefficients == LINE
    FRAME.set_axis(np.sqrt(range(5))).to_csv("unnamed.csv")
    for data in ("unnamed.csv", FRAME.reset_index()):
        with pytest.warns(lsqbench.DataWarning, match="is used as a feature"):
            lsqbench.fit(data, "y")
