"""Games, tables, and sums of their positions."""

import hashlib
import json
import os
from collections.abc import Iterable
from typing import SupportsIndex, Unpack

import numpy as np

from . import _native
from ._arguments import (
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
    is_row,
    items,
    optional_integer,
    text,
)
from ._results import Solution, heap_or_tuple, solution_from
from ._source import Source, Values, native_of


class Game(Source):
    """An impartial game, from a notation ("0.137", "sub:1,3,4"), a name ("kayles") or a rule ("rule: n-1; n/2").

    `str` gives its canonical notation, and two games are equal when those are.
    """

    def __init__(self, notation: "str | Game") -> None:
        given = str(notation) if isinstance(notation, Game) else text(notation, "a game")
        super().__init__(_native.Source.parse(given, CheckedLimits()))
        self._notation = str(self._native.game())

    @property
    def coordinates(self) -> tuple[str, ...]:
        """The names that a rule gives to its heap or its coordinates. A game that is no rule has none."""
        return tuple(self._native.coordinates())

    def __str__(self) -> str:
        return self._notation

    def __repr__(self) -> str:
        return f"Game({self._notation!r})"

    def __eq__(self, other: object) -> bool:
        return self._notation == other._notation if isinstance(other, Game) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._notation)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._notation,)


class Table(Source):
    """A native table or a file of values, as it was when `grundy.open` opened it.

    A native table also computes the heaps after its last. A pickled table opens its path again, and refuses a
    file that no longer has its values.
    """

    def __init__(
        self, path: Path, offset: SupportsIndex | None = None, column: str | None = None, **limits: Unpack[Limits]
    ) -> None:
        self._path = absolute_path(path)
        self._offset = optional_integer(offset, "offset")
        self._column = None if column is None else text(column, "column")
        # Otherwise some names of missing files would be reported as misspelt games.
        os.stat(self._path)
        super().__init__(_native.Source.open(self._path, self._offset, self._column, checked(limits)))
        self._heaps = self._native.heaps() or (0, 0)
        self._whole: Values | None = None

    @property
    def game(self) -> str | None:
        """The game's canonical notation. A file of values has none."""
        return self._native.game()

    @property
    def first_heap(self) -> int:
        """It is 0, unless a file of values starts later."""
        return self._heaps[0]

    @property
    def last_heap(self) -> int:
        """The last heap that the file held when it was opened."""
        return self._heaps[1]

    def values(
        self,
        max_heap: SupportsIndex | None = None,
        *,
        min_heap: SupportsIndex | None = None,
        copy: bool = True,
        **limits: Unpack[Limits],
    ) -> Values:
        """The stored values, checked against their checksums, as an array of their own.

        With `copy=False` they are a read-only view of the mapped file, which takes no private memory. The view outlasts
        this object, and whatever grundy does to the file. But if another program overwrites the file in place, the view
        changes, and if it cuts the file short, reading the view kills the process with SIGBUS. Beyond the last heap,
        and for a file of values, there is no view, and the result is a copy.
        """
        first, last = heap_range(min_heap, max_heap)
        mapping = None if flag(copy, "copy") else self._native.map((first, last), checked(limits))
        if mapping is None:
            return super().values(last, min_heap=first, **limits)
        if self._whole is None:
            self._whole = np.asarray(mapping)
        return self._whole[first : None if last is None else last + 1]

    def __repr__(self) -> str:
        of_game = "" if self.game is None else f" of {self.game}"
        return f"<Table {self._path!r}: heaps {self.first_heap} to {self.last_heap}{of_game}>"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._path, self._offset, self._column), (self._identity(), self.last_heap)

    def __setstate__(self, state: tuple[str, int]) -> None:
        identity, last_heap = state
        if self._identity() != identity or self.last_heap < last_heap:
            raise OSError(f"{self._path} no longer holds the values that it had when this table was pickled")

    def _identity(self) -> str:
        """What decides the values: the game, or for a file of values those themselves."""
        return self.game or f"{self._heaps} {hashlib.sha256(self.values().data).hexdigest()}"


def open(
    path: Path, *, offset: SupportsIndex | None = None, column: str | None = None, **limits: Unpack[Limits]
) -> Table:
    """Opens a native table, at the same cost for any size, or reads a file of values such as an OEIS b-file.

    `offset` is the first heap of a file that lists values only. `column` names the values in a file with a header.
    """
    return Table(path, offset, column, **limits)


def solve(
    positions: Iterable[tuple[Game | Table | str, Position]],
    *,
    misere: bool = False,
    guess: bool = False,
    moves: SupportsIndex = 10,
    time: float | None = None,
    **limits: Unpack[Limits],
) -> Solution[int | tuple[int, ...]]:
    """Who wins a sum of (game, position) pairs, with up to this many winning `moves`.

    In `misere` play the last move loses. A heap that would take over `time` seconds, by default 60, is an error
    unless a period is proved. With `guess` an observed pattern may answer it, and then the result is not `proved`.
    """
    games: list[_native.Source] = []
    places: dict[Game | Table | str, int] = {}
    terms = []
    for pair in items(positions, "positions"):
        if not is_row(pair) or len(pair) != 2 or not isinstance(pair[0], Game | Table | str):
            raise WrongType.of(pair, "each of the positions", "a pair like ('nim', 5)")
        game, position = pair
        if game not in places:
            places[game] = len(games)
            games.append(native_of(game))
        terms.append((places[game], coordinates(position)))
    most_moves = integer(moves, "moves")
    play = (flag(misere, "misere"), flag(guess, "guess"))
    solved = _native.solve(games, terms, play, most_moves, duration(time), checked(limits))
    return solution_from(json.loads(solved), heap_or_tuple)
