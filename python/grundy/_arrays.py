"""Arrays that callers bring, and the types that they ask for."""

import io
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arguments import MAX_COUNT, CheckedLimits, WrongType, integer
from ._native import Error

Numbers: TypeAlias = Sequence[SupportsIndex] | NDArray[Any]


def is_array(given: object) -> bool:
    return isinstance(given, list | tuple | range) or hasattr(given, "__array__")


def npy_of(values: Numbers) -> bytes:
    """The library reads this as it does a file, and refuses what is no whole number."""
    if np.ma.is_masked(values):
        raise Error("the array has masked items, and a sequence has no gaps")
    labels: Any = getattr(values, "index", None)
    if np.ndim(labels) == 1 and not np.array_equal(np.asarray(labels), np.arange(len(values))):
        raise Error("the series has an index of its own; pass its to_numpy(), with offset=")
    if isinstance(values, list | tuple):
        # NumPy would round a mixture of large and small integers to floats.
        array = np.array([integer(one, "a value", most=MAX_COUNT) for one in values], np.uint64)
    else:
        array = np.asarray(values)
    if array.dtype == object and array.ndim == 1:
        return npy_of(array.tolist())
    if array.ndim != 1 or not array.size or array.dtype == object:
        raise Error(f"a sequence has one axis and some values, and not the shape {array.shape}")
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def number_type(dtype: DTypeLike | None) -> np.dtype[Any] | None:
    try:
        if dtype is None or np.dtype(dtype).kind in "iufO":
            return None if dtype is None else np.dtype(dtype)
    except (TypeError, ValueError):
        pass
    raise WrongType.of(dtype, "dtype", "a type of integers or floats, like 'int64'")


def converted(
    values: NDArray[Any], dtype: np.dtype[Any] | None, limits: CheckedLimits
) -> NDArray[Any]:
    """NumPy's own conversion would wrap or round a value that does not fit."""
    if dtype is None or dtype == values.dtype:
        return values
    if values.size * dtype.itemsize > (limits.memory or _native.usual_memory()) // 4:
        raise Error(f"the array is too large as {dtype}; raise memory=, or ask for less")
    largest = int(values.max())
    if dtype.kind != "O":
        most = 2 ** (np.finfo(dtype).nmant + 1) if dtype.kind == "f" else np.iinfo(dtype).max
        if largest > most:
            raise Error(f"the value {largest} does not fit in {dtype}; choose a wider dtype")
    return values.astype(dtype)
