"""The questions that games, tables and files of values all answer."""

import functools
import json
import math
import os
from datetime import timedelta
from typing import Any, Literal, SupportsIndex, TypeAlias, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native, _wording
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
from ._arrays import Numbers, converted, is_array, npy_of, number_type
from ._misere import Genus, Quotient, quotient_from
from ._native import Error
from ._picture import Picture
from ._results import (
    Comparison,
    Count,
    Option,
    Options,
    Period,
    RareHeaps,
    Stats,
    from_keys,
    heap_or_tuple,
    long_integer,
    worded,
)
from ._scope import Scope, scope_of

Values: TypeAlias = NDArray[Any]
Genera: TypeAlias = list[Genus]

FORMAT_BY_EXTENSION = {
    ".txt": "text",
    ".csv": "csv",
    ".json": "json",
    ".npy": "npy",
    ".tex": "latex",
}


class Source:
    """What `Game` and `Table` share. Heaps run from `min_heap` to `max_heap`, both included.

    Those of a table default to its own. Of a rule with coordinates, they bound every coordinate,
    or are tuples with a bound for each. `where` keeps the positions that meet a condition such as
    "a <= b", in which a heap is called n. In `misere` play the last move loses.
    """

    def __init__(self, native: _native.Source, name: str = "") -> None:
        self._native = native
        self._name = native.name() or name
        self._dimensions = max(len(native.coordinates()), 1)

    def values(
        self,
        max_heap: Position | None = None,
        *,
        min_heap: Position | None = None,
        misere: bool = False,
        dtype: DTypeLike | None = None,
        **limits: Unpack[Limits],
    ) -> Values:
        """The values, as an array with an axis for each coordinate.

        It has the narrowest unsigned type, or this `dtype` if they fit. It may take a quarter of
        `memory`.

        >>> grundy.Game("kayles").values(6, threads=1)
        array([0, 1, 2, 3, 1, 4, 3], dtype=uint8)
        """
        scope = scope_of(self._dimensions, min_heap, max_heap, misere=misere)
        wanted = number_type(dtype)
        values = converted(self._native.values(scope, checked(limits)), wanted, checked(limits))
        return values.reshape([len(axis) for axis in self._axes(scope)])

    def outcomes(
        self,
        max_heap: Position | None = None,
        *,
        min_heap: Position | None = None,
        misere: bool = False,
        **limits: Unpack[Limits],
    ) -> NDArray[np.bool_]:
        """Whether the player to move wins, in an array shaped like that of `values`.

        In `misere` play a solved quotient gives these for heaps whose values are out of reach.

        >>> grundy.Game("sub:1,2").outcomes(4, misere=True)
        array([ True, False,  True,  True, False])
        """
        scope = scope_of(self._dimensions, min_heap, max_heap, misere=misere)
        axes = self._axes(scope)
        shape = [max(axis.stop - axis.start, 0) for axis in axes]
        if math.prod(shape) > (checked(limits).memory or _native.usual_memory()) // 4:
            raise Error("the array is too large; raise memory=, or ask for less")
        losing = self._native.list(scope, 0, False, None, checked(limits)).view(np.int64)
        wins = np.ones(shape, np.bool_)
        wins[tuple((losing.reshape(-1, len(axes)) - [axis.start for axis in axes]).T)] = False
        return wins

    def value(
        self, position: Position, *, time: float | None = None, **limits: Unpack[Limits]
    ) -> int:
        """The Grundy value of a heap, or of a tuple of coordinates. The work is kept for the next.

        A heap that would take over `time` seconds, by default 60, is an error unless a period is
        proved.

        >>> grundy.Game("kayles").value(10**18)
        1
        """
        numbers = coordinates(position)
        if not self._native.has_moves() and len(numbers) == 1:
            return int(self._native.values(Scope((numbers[0], numbers[0])), checked(limits))[0])
        return self._native.value(numbers, duration(time), checked(limits))

    def options(
        self,
        position: Position,
        *,
        moves: SupportsIndex = 1000,
        time: float | None = None,
        **limits: Unpack[Limits],
    ) -> Options:
        """Why a position has its value: up to this many `moves`, with the values that they leave.

        >>> [option.value for option in grundy.Game("sub:1,3,4").options(9).options]
        [1, 2, 3]
        """
        most = integer(moves, "moves")
        found = self._native.options(coordinates(position), most, duration(time), checked(limits))
        keys = json.loads(found)
        options = [
            from_keys(Option, one, to=list(map(heap_or_tuple, one["to"])))
            for one in keys["options"]
        ]
        result = from_keys(Options, keys, position=heap_or_tuple(keys["position"]), options=options)
        return worded(result, _wording.options(self._name, keys))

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
        """The period that is proved or observed up to `max_heap` and in `time` seconds, or None.

        With neither limit a game is searched for 10 seconds, or without end if it has a
        `checkpoint`. The search goes on from that file, and saves its work there. With `outcomes`
        it is for the period of wins and losses.

        >>> print(grundy.Game("kayles").period(1000))
        kayles: period 12 from heap 71, proved (guy-smith, from heaps 0 to ...).
        """
        found = self._native.period(
            heap_range(None, max_heap),
            job(time, checkpoint),
            flag(outcomes, "outcomes"),
            flag(exceptions, "exceptions"),
            checked(limits),
        )
        keys = json.loads(found)
        if keys["status"] == "none":
            return None
        name = f"{self._name}, outcomes" if outcomes else self._name
        return worded(from_keys(Period, keys), _wording.period(name, keys))

    def stats(
        self,
        max_heap: Position | None = None,
        *,
        where: str | None = None,
        time: float | None = None,
        checkpoint: Path | None = None,
        **limits: Unpack[Limits],
    ) -> Stats:
        """A summary of the values, which are not stored. `checkpoint` is as for `period`.

        If `time` seconds are up first, the result's `last_heap` is less than `max_heap`.

        >>> grundy.Game("officers").stats(30_000).rare.count
        1584
        """
        scope = scope_of(self._dimensions, None, max_heap, where)
        keys = json.loads(self._native.stats(scope, job(time, checkpoint), checked(limits)))
        stats = from_keys(
            Stats,
            keys,
            max_heap=heap_or_tuple(keys["max_heap"]),
            last_zero=heap_or_tuple(keys["last_zero"]),
            rare=keys["rare"] and from_keys(RareHeaps, keys["rare"]),
        )
        title = f"{self._name}, {self._extent(scope, keys['last_heap'])}"
        return worded(stats, _wording.stats(title, keys))

    def list(
        self,
        max_heap: Position | None = None,
        *,
        min_heap: Position | None = None,
        where: str | None = None,
        misere: bool = False,
        value: SupportsIndex | None = None,
        rare: bool = False,
        records: bool = False,
        first: SupportsIndex | None = None,
        **limits: Unpack[Limits],
    ) -> NDArray[np.int64]:
        """The heaps that have this `value`, or the `rare` ones, or the `records`: each new maximum.

        The list ends after the `first` so many, and then values and records need no `max_heap`.
        With coordinates the array has a row for each position.

        >>> grundy.Game("wythoff").list(7, value=0, where="a < b").tolist()
        [[1, 2], [3, 5], [4, 7]]
        """
        if [value is not None, flag(rare, "rare"), flag(records, "records")].count(True) != 1:
            raise Error("give one of value=, rare=True and records=True")
        wanted = optional_integer(value, "value", most=MAX_COUNT)
        most = optional_integer(first, "first", most=MAX_COUNT)
        scope = scope_of(self._dimensions, min_heap, max_heap, where, misere)
        found = self._native.list(scope, wanted, bool(rare), most, checked(limits))
        # No heap needs the sign bit, and differences of unsigned numbers would wrap around.
        heaps = found.view(np.int64)
        return heaps if self._dimensions == 1 else heaps.reshape(-1, self._dimensions)

    def count(
        self,
        max_heap: Position | None = None,
        *,
        min_heap: Position | None = None,
        where: str | None = None,
        heaps: SupportsIndex,
        ordered: bool = False,
        modulus: SupportsIndex | None = None,
        **limits: Unpack[Limits],
    ) -> Count:
        """How many sums of this many `heaps` are lost and won: multisets, or tuples if `ordered`.

        >>> grundy.Game("sub:squares").count(29, heaps=3).losing
        1160
        """
        scope = scope_of(self._dimensions, min_heap, max_heap, where)
        counted = self._native.count(
            scope,
            integer(heaps, "heaps"),
            flag(ordered, "ordered"),
            optional_integer(modulus, "modulus", 1, MAX_COUNT),
            checked(limits),
        )
        keys = json.loads(counted)
        losing, winning = keys["losing"], keys["winning"]
        title = f"{'Tuples' if ordered else 'Multisets'} of {heaps} {self._counted(scope)}"
        title += "" if modulus is None else f", modulo {modulus}"
        count = from_keys(Count, keys, losing=long_integer(losing), winning=long_integer(winning))
        return worded(count, f"{title}:\nlosing  {losing}\nwinning {winning}")

    def compare(
        self,
        other: "Source | str | Numbers",
        max_heap: SupportsIndex | None = None,
        *,
        min_heap: SupportsIndex | None = None,
        shift: SupportsIndex = 0,
        misere: bool = False,
        **limits: Unpack[Limits],
    ) -> Comparison:
        """Compares heap n + `shift` of this with heap n of `other`, on the heaps that both have.

        `other` may be an array of values from heap 0. With `misere`, an array or a file of values
        is taken as it is.

        >>> print(grundy.Game("kayles").compare([0, 1, 2, 3, 1]))
        kayles and the array are equal on heaps 0 to 4.
        """
        scope = Scope(heap_range(min_heap, max_heap), misere=flag(misere, "misere"))
        theirs, later = source_of(other, checked(limits)), integer(shift, "shift")
        keys = json.loads(self._native.compare(theirs._native, scope, later, checked(limits)))
        name = f"{self._name} shifted by {later}" if later else self._name
        return worded(from_keys(Comparison, keys), _wording.comparison(name, theirs._name, keys))

    def genus(self, max_heap: SupportsIndex, **limits: Unpack[Limits]) -> Genera:
        """The genus of each heap from 0. The work grows with the partitions of `max_heap`.

        >>> print(grundy.Game("kayles").genus(5)[5])
        4^146
        """
        pairs = json.loads(self._native.genus(integer(max_heap, "max_heap"), checked(limits)))
        return [Genus(value=value, digits=digits) for value, digits in pairs]

    def quotient(
        self,
        max_heap: SupportsIndex | None = None,
        *,
        time: float | None = None,
        **limits: Unpack[Limits],
    ) -> Quotient:
        """The misère quotient, heap by heap until it is proved for all.

        With neither limit the search takes 10 seconds at most. Many quotients are infinite: if the
        time or the memory runs out, the result is the last partial one that was verified.

        >>> grundy.Game("kayles").quotient().order
        40
        """
        found = self._native.quotient(heap_range(None, max_heap), duration(time), checked(limits))
        return quotient_from(found, self._name)

    def plot(
        self,
        max_heap: Position | None = None,
        *,
        min_heap: Position | None = None,
        title: str | None = None,
        **limits: Unpack[Limits],
    ) -> Picture:
        """Draws the values of heaps or of two coordinates. An empty `title` leaves it out.

        >>> grundy.Game("kayles").plot(200).save("kayles.svg")
        """
        scope = scope_of(self._dimensions, min_heap, max_heap)
        heading = None if title is None else text(title, "title")
        return Picture(functools.partial(self._draw, scope, heading, checked(limits)))

    def write_table(
        self,
        path: Path,
        max_heap: Position | None = None,
        *,
        min_heap: Position | None = None,
        where: str | None = None,
        misere: bool = False,
        format: Literal["grundy", "text", "csv", "json", "npy", "grid", "outcomes", "latex"]
        | None = None,
        force: bool = False,
        **limits: Unpack[Limits],
    ) -> None:
        """Writes a native table, unless the name ends in .txt, .csv, .json, .npy or .tex.

        A native table of the same game is resumed, extended or repaired. It replaces no other file
        without `force`.

        >>> grundy.Game("kayles").write_table("kayles.grundy", 10**6)
        """
        file = absolute_path(path)
        usual = FORMAT_BY_EXTENSION.get(os.path.splitext(file)[1].lower(), "grundy")
        chosen = usual if format is None else text(format, "format")
        scope = scope_of(self._dimensions, min_heap, max_heap, where, misere)
        self._native.save(file, scope, chosen, flag(force, "force"), checked(limits))

    def _draw(self, scope: Scope, title: str | None, limits: CheckedLimits, path: str) -> None:
        self._native.plot(path, scope, title, limits)

    def _axes(self, scope: Scope) -> tuple[range, ...]:
        if scope.corners:
            return tuple(range(first, last + 1) for first, last in zip(*scope.corners, strict=True))
        # The library refuses a game without a last heap.
        (first, last), stored = scope.heaps, self._native.heaps() or (0, -1)
        end = 1 + (stored[1] if last is None else last)
        return (range(stored[0] if first is None else first, end),) * self._dimensions

    def _counted(self, scope: Scope) -> str:
        axes = self._axes(scope)
        if len(axes) > 1:
            last = max(axis.stop for axis in axes) - 1
            return f"positions of {self._name}, each with {self._extent(scope, last)}"
        where = "" if scope.condition is None else f" where {scope.condition}"
        return f"heaps of {self._name}, each of {axes[0].start} to {axes[0].stop - 1} tokens{where}"

    def _extent(self, scope: Scope, last: int) -> str:
        axes = self._axes(scope)
        extent = f"{'heaps' if len(axes) == 1 else 'coordinates'} {axes[0].start} to {last}"
        if scope.corners:
            named = zip(self._native.coordinates(), axes, strict=True)
            extent = ", ".join(
                f"{name} = {axis[0]} to {min(axis[-1], last)}" for name, axis in named
            )
        return extent if scope.condition is None else f"{extent} where {scope.condition}"


def job(time: float | None, checkpoint: Path | None) -> tuple[timedelta | None, str | None]:
    file = None if checkpoint is None else absolute_path(checkpoint, "checkpoint")
    return duration(time), file


def source_of(given: Source | str | Numbers, limits: CheckedLimits) -> Source:
    if isinstance(given, Source):
        return given
    if isinstance(given, str):
        return Source(_native.Source.parse(text(given, "a game"), CheckedLimits()))
    if not is_array(given):
        raise WrongType.of(given, "other", "a Game, a Table, a notation or an array")
    return Source(_native.Source.of_array(npy_of(given), None, limits), "the array")
