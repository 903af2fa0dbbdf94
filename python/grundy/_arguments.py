"""Checks of what callers pass, so that the native half gets only plain values in range."""

import json
import math
import operator
import os
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple, SupportsIndex, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._native import Error
from ._results import Progress, from_keys

T = TypeVar("T")
Path: TypeAlias = str | os.PathLike[str]
Position: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | NDArray[np.integer[Any]]

MAX_HEAP = 2**63 - 1
MAX_COUNT = 2**64 - 1
MOST_THREADS = 1024
LEAST_MEMORY = 4 << 20
# A century, which stands for any longer time.
MOST_SECONDS = 100 * 365 * 86400


class WrongType(Error, TypeError):
    """Bad input, which Python's own functions would call a TypeError."""

    @classmethod
    def of(cls, given: object, name: str, wanted: str) -> "WrongType":
        return cls(f"{name} must be {wanted}, and not {shown(given)}")


class Limits(TypedDict, total=False):
    """The keyword arguments that every long call takes. No value or period depends on them."""

    threads: SupportsIndex | None
    """The threads to use. The default is all cores."""
    memory: SupportsIndex | str | None
    """The call's cap, in bytes or like "256M". The default is half of what the system allows."""
    progress: Callable[[Progress], object] | None
    """Is called about ten times a second, on the caller's thread. An exception stops the work."""


class CheckedLimits(NamedTuple):
    threads: int | None = None
    memory: int | None = None
    progress: Callable[[str], object] | None = None


def shown(given: object) -> str:
    """A short form for a message."""
    try:
        return reprlib.repr(given)
    except ValueError:
        # Python refuses to print an int of thousands of digits.
        return "a huge number"


def integer(given: SupportsIndex, name: str, least: int = 0, most: int = MAX_HEAP) -> int:
    try:
        number = operator.index(given)
    except TypeError:
        raise WrongType.of(given, name, "an integer") from None
    if not least <= number <= most:
        limit = {MAX_HEAP: "2**63 - 1", MAX_COUNT: "2**64 - 1"}.get(most, most)
        raise Error(f"{name} must be from {least} to {limit}, and not {shown(number)}")
    return number


def optional_integer(
    given: SupportsIndex | None, name: str, least: int = 0, most: int = MAX_HEAP
) -> int | None:
    return None if given is None else integer(given, name, least, most)


def heap_range(
    min_heap: SupportsIndex | None, max_heap: SupportsIndex | None
) -> tuple[int | None, int | None]:
    return optional_integer(min_heap, "min_heap"), optional_integer(max_heap, "max_heap")


def coordinates(position: Any) -> list[int]:  # noqa: ANN401
    """The coordinates of a position. A heap has one."""
    if is_row(position):
        return [integer(coordinate, "a coordinate") for coordinate in position]
    return [integer(position, "a heap")]


def is_row(given: object) -> bool:
    """Whether this has items in a meaningful order, as a set has not, and is no text."""
    return isinstance(given, tuple | list) or isinstance(given, np.ndarray) and given.ndim > 0


def flag(given: object, name: str) -> bool:
    if not isinstance(given, bool | np.bool_):
        raise WrongType.of(given, name, "True or False")
    return bool(given)


def text(given: object, name: str) -> str:
    if not isinstance(given, str):
        raise WrongType.of(given, name, "a string")
    try:
        given.encode()
    except UnicodeEncodeError:
        raise Error(f"{name} is not valid Unicode: {shown(given)}") from None
    return given


def texts(given: str | Iterable[str], name: str) -> list[str]:
    return [
        text(item, f"each of {name}")
        for item in ([given] if isinstance(given, str) else items(given, name))
    ]


def items(given: Iterable[T], name: str) -> Iterator[T]:
    """Text is refused, since its letters would pass for items."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise WrongType.of(given, name, "a list or another iterable")
    return iter(given)


def absolute_path(given: Path, name: str = "path") -> str:
    """It is never taken for a game or for standard input, and outlasts a change of folder."""
    if not isinstance(given, str | bytes | os.PathLike):
        raise WrongType.of(given, name, "a string or a path")
    path = os.fsdecode(given)
    if not path or "\0" in path:
        raise Error(f"{name} names no file: {shown(path)}")
    return path if os.path.isabs(path) else os.path.join(os.getcwd(), path)


def duration(seconds: float | None) -> timedelta | None:
    if seconds is None:
        return None
    try:
        is_valid = not math.isnan(min(seconds, MOST_SECONDS)) and seconds >= 0
    except (TypeError, ValueError):
        raise WrongType.of(seconds, "time", "a number of seconds") from None
    if not is_valid:
        raise Error(f"time must be 0 seconds or more, and not {shown(seconds)}")
    return timedelta(seconds=float(min(seconds, MOST_SECONDS)))


def memory_size(given: SupportsIndex | str | None) -> int | None:
    if isinstance(given, str):
        size = re.fullmatch(r"([0-9]{1,20}(?:\.[0-9]+)?) ?([kmgt]?)(?:i?b)?", given.strip().lower())
        if size is None:
            raise Error(
                f"memory must be a number of bytes, or like '256M' or '4G', and not {shown(given)}"
            )
        given = int(float(size[1]) * 1024 ** ["", "k", "m", "g", "t"].index(size[2]))
    return optional_integer(given, "memory", LEAST_MEMORY, MAX_COUNT)


def checked(limits: Limits) -> CheckedLimits:
    for name in limits:
        if name not in CheckedLimits._fields:
            raise WrongType(f"there is no keyword argument {name!r}")
    callback = limits.get("progress")
    if callback is not None and not callable(callback):
        raise WrongType.of(callback, "progress", "a function")
    return CheckedLimits(
        threads=optional_integer(limits.get("threads"), "threads", 1, MOST_THREADS),
        memory=memory_size(limits.get("memory")),
        progress=None
        if callback is None
        else lambda report: callback(from_keys(Progress, json.loads(report))),
    )
