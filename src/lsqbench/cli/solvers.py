from lsqbench.cli.exits import Exit


def solvers() -> Exit:
    """List the backends, and when to choose each."""
    from lsqbench.reports.document import Table, Text
    from lsqbench.reports.formats.terminal import show
    from lsqbench.solvers.registry import BACKENDS, plugins

    rows = [[name, each.method, each.missing or each.choose_when] for name, each in BACKENDS.items()]
    rows += [[name, f"{each.location}:{each.function}", "(an installed plug-in)"] for name, each in plugins().items()]
    own = Text("Your own: --solvers path/to/file.py:function, where function(X, y) returns the coefficients.")
    show([Table(["solver", "method", "choose it when"], rows), own])
    return Exit.DONE
