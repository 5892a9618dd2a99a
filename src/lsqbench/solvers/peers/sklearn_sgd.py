from sklearn.linear_model import SGDRegressor

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import each_target
from lsqbench.solvers.facts import Cost, Facts, Parameter

FACTS = Facts(
    "scikit-learn's SGDRegressor, with no penalty",
    "you need a peer to compare SGD with",
    Cost(reads=100, gram_flops=0, cubic_flops=0, copies=0.1, squares=0),
    theory=(1, 1, 1, 0),
    parameters={
        "epochs": Parameter("return what it has after so many"),
        "rate": Parameter.real("its eta0; default 0.01", least=1e-12),
        "schedule": Parameter.one_of("invscaling", "constant", "adaptive"),
        "average": Parameter.whole("average the weights from this row on; default 0, never"),
    },
    in_default_sweep=False,
    requires="sklearn",
    extra="peers",
)


def solve(
    X: Matrix,
    y: Vector,
    *,
    epochs: int | None = None,
    rate: float = 0.01,
    schedule: str = "invscaling",
    average: int = 0,
) -> Vector:
    """A column of ones stands for its intercept, which spares it a copy of X. It does not scale the features."""
    stopping = {"max_iter": epochs, "tol": None} if epochs else {}
    options = {"eta0": rate, "learning_rate": schedule, "average": average or False, **stopping}
    return each_target(
        lambda target: SGDRegressor(penalty=None, fit_intercept=False, random_state=0, **options).fit(X, target).coef_,
        y,
    )
