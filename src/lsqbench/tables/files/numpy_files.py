""".npy and .npz files, scipy's sparse ones among them. Nothing is ever unpickled."""

import zipfile
import zlib
from pathlib import Path

import numpy as np
from scipy.sparse import load_npz

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.records.errors import InputError
from lsqbench.tables.arrays import table_of_arrays
from lsqbench.tables.files.source import Draw, Source
from lsqbench.tables.options import TableOptions
from lsqbench.tables.sparse import require_room_for, table_of_sparse
from lsqbench.tables.table import Table, require_room

_MAPPED_BYTES = 2**26


def read_numpy(source: Source, options: TableOptions, memory: float, draw: Draw | None) -> Table:
    name, is_on_disk = source.name, source.unpacked is None
    try:
        content = np.load(source.for_a_library(), mmap_mode="r" if is_on_disk else None, allow_pickle=False)
        if isinstance(content, np.ndarray):
            needed = content.nbytes + 8.0 * content.size
            if needed <= memory or not (draw and is_on_disk):
                require_room(name, needed, memory, can_draw=is_on_disk)
                return table_of_arrays(name, {"": content}, options)
            rows = draw.among(len(content))
            require_room(name, needed * len(rows) / len(content), memory)
            return table_of_arrays(name, {"": _rows_of(source.path, content, rows)}, options).drawn(rows, len(content))
        with content:
            require_room(name, 3.0 * sum(each.file_size for each in content.zip.infolist()), memory)
            if not {"format", "shape", "data"} <= set(content):
                return table_of_arrays(name, dict(content), options)
            require_room_for(name, content["shape"], 0, memory)
        matrix = load_npz(source.for_a_library())
        if hasattr(matrix, "check_format"):  # an index out of range would crash whatever reads it
            matrix.check_format()
        return table_of_sparse(name, matrix)
    except InputError:
        raise
    except (ValueError, KeyError, NotImplementedError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{name} is damaged, or holds Python objects, which are never unpickled. "
            "Save plain numeric arrays with numpy.save, numpy.savez or scipy.sparse.save_npz."
        ) from None


def _rows_of(path: Path, whole: Matrix, rows: Vector) -> Matrix:
    """The file is mapped anew for each stretch, or every page that was touched would stay in memory."""
    stretches = rows // max(1, _MAPPED_BYTES // whole[0].nbytes)
    parts = np.split(rows, np.flatnonzero(np.diff(stretches)) + 1)
    return np.concatenate([np.load(path, mmap_mode="r")[part] for part in parts])
