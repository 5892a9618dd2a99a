import pytest

from lsqbench.records.errors import InputError
from lsqbench.records.names import SolverName, split_solvers


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("sgd[ batch = 64, epochs=8 ]", ["sgd[batch=64,epochs=8]"]),
        ("sgd[]", ["sgd"]),
        ("s[a=[1,2],b=[x,y]]", ["s[a=1,b=x]", "s[a=1,b=y]", "s[a=2,b=x]", "s[a=2,b=y]"]),
        ("cg[iterations=1..10]", [f"cg[iterations={each}]" for each in (1, 2, 4, 8, 10)]),
        ("cg[tolerance=0.4..0.1]", [f"cg[tolerance={each}]" for each in (0.4, 0.2, 0.1)]),
        ("old [2]/mine.py:solve", ["old [2]/mine.py:solve"]),
    ],
)
def test_lists_and_ranges_give_one_solver_for_each_value(text, names):
    assert list(map(str, SolverName.of(text).expanded())) == names


def test_values_are_literals():
    values = SolverName.of("s[a=1e-9,b=-2,c=true,d=None,e=gelsy,f='x, y]',g=(1,2)]").values()
    assert values == {"a": 1e-9, "b": -2, "c": True, "d": None, "e": "gelsy", "f": "x, y]", "g": (1, 2)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s[a=open('made','w')]", "is not a number"),
        ("s[a=2**8]", "is not a number"),
        ("s[a=1e999]", "is not a number"),
        ("s[a=1", "must end with"),
        ("s[64]", "name=value"),
        ("s[a=1,a=2]", "twice"),
        ("s[a=[]]", "0 solvers"),
        ("s[a=0..8]", "ends above 0"),
    ],
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        [each.values() for each in SolverName.of(text).expanded()]


def test_a_list_of_solvers_splits_outside_brackets():
    assert split_solvers('qr,sgd[batch=[1,2],seed=3],"a,b.py:f"') == ["qr", "sgd[batch=[1,2],seed=3]", "a,b.py:f"]
