from lsqbench.cli.exits import Exit


def solvers() -> Exit:
    """List the backends, when to choose each, and their parameters."""
    from lsqbench.reports.document import Heading, Table, Text
    from lsqbench.reports.formats.terminal import show
    from lsqbench.solvers.registry import BACKENDS, facts_of, plugins

    facts = {name: facts_of(name) for name in BACKENDS}
    rows = [[name, each.method, each.missing or each.choose_when] for name, each in facts.items()]
    rows += [[name, address, "(an installed plug-in)"] for name, address in plugins().items()]
    parameters = [
        [name, key, parameter.meaning]
        for name, each in facts.items()
        for key, parameter in (each.parameters or {}).items()
    ]
    show(
        [
            Table(["solver", "method", "choose it when"], rows),
            Text("Your own: --solvers path/to/file.py:function, where function(X, y) returns the coefficients."),
            Heading("Parameters"),
            Table(["solver", "parameter", "meaning"], parameters),
            Text("One solver: sgd[batch=64,epochs=8]. Several: sgd[batch=[32,256]]. A curve: cg[iterations=1..1024]."),
        ]
    )
    return Exit.DONE
