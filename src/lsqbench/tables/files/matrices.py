"""The text formats of sparse matrices: Matrix Market through scipy, and LIBSVM through scikit-learn."""

from dataclasses import replace

from lsqbench.records.arrays import is_sparse
from lsqbench.tables.arrays import table_of_arrays
from lsqbench.tables.files.source import Source, library, reading
from lsqbench.tables.options import TableOptions
from lsqbench.tables.sparse import require_room_for, table_of_sparse
from lsqbench.tables.table import Table, numeric_column, require_room


def read_matrix_market(source: Source, options: TableOptions, memory: float) -> Table:
    from scipy.io import mminfo, mmread

    with reading(source.name, "Matrix Market"):
        rows, columns, entries, *_ = mminfo(source.for_a_library())
        require_room_for(source.name, (rows, columns), entries, memory)
        matrix = mmread(source.for_a_library())
    return (
        table_of_sparse(source.name, matrix)
        if is_sparse(matrix)
        else table_of_arrays(source.name, {"": matrix}, options)
    )


def read_libsvm(source: Source, memory: float) -> Table:
    require_room(source.name, 5 * source.nbytes, memory)
    datasets = library("sklearn.datasets", f"{source.name}, a LIBSVM file,")
    with reading(source.name, "LIBSVM"), source.open() as file:
        matrix, labels = datasets.load_svmlight_file(file, zero_based=True)
    require_room_for(source.name, matrix.shape, matrix.nnz, memory)
    # The features keep the file's numbers, so that another file which lacks feature 0 still matches.
    first = int(matrix.indices.min(initial=1) > 0)
    shifted = type(matrix)((matrix.data, matrix.indices - first, matrix.indptr), (len(labels), matrix.shape[1] - first))
    table = table_of_sparse(source.name, shifted, first)
    label = numeric_column(0, "label", labels, [], has_header=False)
    return replace(table, columns=[label, *table.columns], default_target=label.name)
