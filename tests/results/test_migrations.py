"""Runs that version 0.1.0 saved."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import PROJECT

import lsqbench

SAVED = PROJECT / "tests" / "fixtures" / "format-1"
STUDY = SAVED / "study"
FOLDERS = sorted(file.parent for file in SAVED.rglob("run.json"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_value_is_kept(folder):
    run = lsqbench.load(folder)
    for table, file in ((run.measurements, "measurements.csv"), (run.summary, "summary.csv")):
        then = pd.read_csv(folder / file, dtype={"note": str}).fillna({"note": ""})
        then = then.drop(columns=["seconds_low", "seconds_high"], errors="ignore")  # they were too narrow
        counts = dict.fromkeys(then.columns.intersection(["rank", "peak_bytes", "loops"]), float)
        pd.testing.assert_frame_equal(table[then.columns].astype(counts), then, check_dtype=False)
    added = run.summary[["environment", "layout", "batch"]].drop_duplicates()
    assert added.to_numpy().tolist() == [["", "C", 1]]


@pytest.mark.parametrize("folder", [STUDY, SAVED / "plain", SAVED / "shards", SAVED / "gate" / "base"], ids=str)
def test_they_report_and_compare_and_are_not_rewritten(folder, cli):
    copy = Path(shutil.copytree(folder, "then"))
    before = {file: file.read_bytes() for file in copy.rglob("*.*")}
    assert cli("report", copy, "--out", "page").code == 0
    assert "](times.png)" in Path("page/report.md").read_text(encoding="utf-8")
    compared = cli("compare", copy, copy)
    assert compared.code in (0, 3) and "unchanged" in compared.out and "regressed" not in compared.out
    assert before == {file: file.read_bytes() for file in copy.rglob("*.*")}


def test_shards_still_join():
    run = lsqbench.load(SAVED / "shards")
    assert len(run.summary) == 4 and not run.gaps


def test_the_studys_one_round_cells_are_no_ties():
    largest = lsqbench.load(STUDY).summary.query("features == 10000")
    assert "tied" not in set(largest["standing"]) and "behind" in set(largest["standing"])


def test_one_that_is_unfinished_is_not_mixed_with_new_rounds(cli):
    shutil.copytree(SAVED / "shards" / "1", "then")
    done = cli("run", "--solvers=numpy", "--samples=100", "--out=then", "--resume")
    assert done.code == 2 and "an older lsqbench" in done.err
