from pathlib import Path

import pytest

from lsqbench.records.privacy import without_paths


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("no file /srv/team a/x.npy here", "no file …/x.npy here"),
        (r"at C:\Users\Some One\a.py:3", "at …/a.py:3"),
        ("/proj/sub/a.py and /project/b.py", "./sub/a.py and …/b.py"),
        ("PATH=/a/b:/c/d", "PATH=…/b:…/d"),
        (
            "see https://example.org/a/b, 3/4/5, and/or a / b / c",
            "see https://example.org/a/b, 3/4/5, and/or a / b / c",
        ),
    ],
)
def test_notes_lose_their_folders_and_nothing_else(text, shown):
    assert without_paths(text, Path("/proj")) == shown
