"""Arrays in .npy files."""

from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from ..emulator.dtypes import dtype_named
from ..emulator.files import replacing


def load_array(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        if not file.peek().startswith(npy.MAGIC_PREFIX):
            raise ValueError(f"{path} is not a .npy file; write one array with numpy.save")
        try:
            array = npy.read_array(file, allow_pickle=False)
        except Exception as error:  # A damaged header reaches NumPy's parser, which raises errors of many kinds.
            raise ValueError(f"cannot read {path}: {error}") from None
    # The format has no name for bfloat16: numpy.save writes it as two raw bytes.
    return array.view(dtype_named("bfloat16")) if array.dtype == np.dtype("V2") else array


def save_array(path: Path, array: np.ndarray) -> None:
    with replacing(path) as file:
        np.save(file, array, allow_pickle=False)
