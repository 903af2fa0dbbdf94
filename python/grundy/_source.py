"""The questions that games, tables and files of values all answer."""

import json
import os
from datetime import timedelta
from typing import Any, Literal, SupportsIndex, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import (
    MAX_COUNT,
    CheckedLimits,
    Limits,
    Path,
    Position,
    WrongType,
    absolute_path,
    checked,
    coordinates,
    duration,
    flag,
    heap_range,
    integer,
    optional_integer,
    text,
)
from ._native import Error
from ._results import Comparison, Count, Period, RareHeaps, Stats, from_keys, heap_or_tuple, long_integer

Values: TypeAlias = NDArray[np.unsignedinteger[Any]]

FORMAT_BY_EXTENSION = {".txt": "text", ".csv": "csv", ".json": "json", ".npy": "npy", ".tex": "latex"}


class Source:
    """What `Game` and `Table` share. Heaps run from `min_heap` to `max_heap`, both included.

    Those of a table default to its own. Of a rule with coordinates, they bound every coordinate.
    """

    def __init__(self, native: _native.Source) -> None:
        self._native = native
        self._dimensions = max(len(native.coordinates()), 1)

    def values(
        self, max_heap: SupportsIndex | None = None, *, min_heap: SupportsIndex | None = None, **limits: Unpack[Limits]
    ) -> Values:
        """The Grundy values, as an array of the narrowest unsigned type, with an axis for each coordinate.

        The array may take a quarter of `memory`. A larger one is refused before it is made.
        """
        first, last = heap_range(min_heap, max_heap)
        values = self._native.values((first, last), checked(limits))
        if self._dimensions == 1 or last is None:
            return values
        return values.reshape((last + 1 - (first or 0),) * self._dimensions)

    def value(self, position: Position, *, time: float | None = None, **limits: Unpack[Limits]) -> int:
        """The Grundy value of a heap, or of a tuple of coordinates. What was computed is kept for the next call.

        A heap that would take over `time` seconds, by default 60, is an error unless a period is proved.
        """
        numbers = coordinates(position)
        if self._native.game() is None and len(numbers) == 1:
            return int(self._native.values((numbers[0], numbers[0]), checked(limits))[0])
        return self._native.value(numbers, duration(time), checked(limits))

    def period(
        self,
        max_heap: SupportsIndex | None = None,
        *,
        time: float | None = None,
        checkpoint: Path | None = None,
        outcomes: bool = False,
        exceptions: bool = False,
        **limits: Unpack[Limits],
    ) -> Period | None:
        """The period that is proved or observed up to `max_heap` and within `time` seconds, or None.

        With neither limit a game is searched for 10 seconds, or without end if it has a `checkpoint`. The search goes
        on from that file, and saves its work there. With `outcomes` it is for the period of wins and losses.
        """
        found = self._native.period(
            heap_range(None, max_heap),
            job(time, checkpoint),
            flag(outcomes, "outcomes"),
            flag(exceptions, "exceptions"),
            checked(limits),
        )
        keys = json.loads(found)
        return None if keys["status"] == "none" else from_keys(Period, keys)

    def stats(
        self,
        max_heap: SupportsIndex | None = None,
        *,
        time: float | None = None,
        checkpoint: Path | None = None,
        **limits: Unpack[Limits],
    ) -> Stats:
        """A summary of the values, which are not stored. `checkpoint` is as for `period`.

        If `time` seconds are up first, the result's `last_heap` is less than `max_heap`.
        """
        keys = json.loads(self._native.stats(heap_range(None, max_heap), job(time, checkpoint), checked(limits)))
        return from_keys(
            Stats,
            keys,
            max_heap=heap_or_tuple(keys["max_heap"]),
            last_zero=heap_or_tuple(keys["last_zero"]),
            rare=keys["rare"] and from_keys(RareHeaps, keys["rare"]),
        )

    def list(
        self,
        max_heap: SupportsIndex | None = None,
        *,
        min_heap: SupportsIndex | None = None,
        value: SupportsIndex | None = None,
        rare: bool = False,
        records: bool = False,
        first: SupportsIndex | None = None,
        **limits: Unpack[Limits],
    ) -> NDArray[np.int64]:
        """The heaps that have this `value`, or the `rare` ones, or the `records`, which have a new largest value.

        The list ends after the `first` so many, and then values and records need no `max_heap`.
        With coordinates the array has a row for each position.
        """
        if [value is not None, flag(rare, "rare"), flag(records, "records")].count(True) != 1:
            raise Error("give one of value=, rare=True and records=True")
        wanted = optional_integer(value, "value", most=MAX_COUNT)
        most = optional_integer(first, "first", most=MAX_COUNT)
        found = self._native.list(heap_range(min_heap, max_heap), wanted, bool(rare), most, checked(limits))
        # No heap needs the sign bit, and differences of unsigned numbers would wrap around.
        heaps = found.view(np.int64)
        return heaps if self._dimensions == 1 else heaps.reshape(-1, self._dimensions)

    def count(
        self,
        max_heap: SupportsIndex | None = None,
        *,
        min_heap: SupportsIndex | None = None,
        heaps: SupportsIndex,
        ordered: bool = False,
        modulus: SupportsIndex | None = None,
        **limits: Unpack[Limits],
    ) -> Count:
        """How many sums of this many `heaps` are lost and won: multisets, or tuples if `ordered`."""
        counted = self._native.count(
            heap_range(min_heap, max_heap),
            integer(heaps, "heaps"),
            flag(ordered, "ordered"),
            optional_integer(modulus, "modulus", 1, MAX_COUNT),
            checked(limits),
        )
        keys = json.loads(counted)
        return from_keys(Count, keys, losing=long_integer(keys["losing"]), winning=long_integer(keys["winning"]))

    def compare(
        self,
        other: "Source | str",
        max_heap: SupportsIndex | None = None,
        *,
        min_heap: SupportsIndex | None = None,
        shift: SupportsIndex = 0,
        **limits: Unpack[Limits],
    ) -> Comparison:
        """Compares heap n + `shift` of this with heap n of `other`, on the heaps of `other` that both have."""
        compared = self._native.compare(
            native_of(other), heap_range(min_heap, max_heap), integer(shift, "shift"), checked(limits)
        )
        return from_keys(Comparison, json.loads(compared))

    def write_table(
        self,
        path: Path,
        max_heap: SupportsIndex | None = None,
        *,
        min_heap: SupportsIndex | None = None,
        format: Literal["grundy", "text", "csv", "json", "npy", "grid", "outcomes", "latex"] | None = None,
        force: bool = False,
        **limits: Unpack[Limits],
    ) -> None:
        """Writes the values to a file: a native table, unless its name ends in .txt, .csv, .json, .npy or .tex.

        A native table of the same game is resumed, extended or repaired. It replaces no other file without `force`.
        """
        file = absolute_path(path)
        usual = FORMAT_BY_EXTENSION.get(os.path.splitext(file)[1].lower(), "grundy")
        chosen = usual if format is None else text(format, "format")
        self._native.save(file, heap_range(min_heap, max_heap), chosen, flag(force, "force"), checked(limits))


def job(time: float | None, checkpoint: Path | None) -> tuple[timedelta | None, str | None]:
    file = None if checkpoint is None else absolute_path(checkpoint, "checkpoint")
    return duration(time), file


def native_of(game: Source | str) -> _native.Source:
    if isinstance(game, Source):
        return game._native
    if not isinstance(game, str):
        raise WrongType.of(game, "a game", "a Game, a Table or a notation")
    return _native.Source.parse(text(game, "a game"), CheckedLimits())
