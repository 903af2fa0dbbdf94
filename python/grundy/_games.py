"""Games, tables, and sums of their positions."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _native, _wording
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
    integer,
    is_row,
    items,
    optional_integer,
    text,
)
from ._arrays import Numbers, converted, is_array, npy_of, number_type
from ._native import Error
from ._results import Solution, heap_or_tuple, solution_from, worded
from ._scope import scope_of
from ._source import Source, Values, source_of


class Game(Source):
    """An impartial game: a notation ("0.137"), a name ("kayles"), a rule ("rule: n-1; n/2"), or a
    list of the amounts that may be subtracted.

    `str` gives its canonical notation, and two games are equal when those are.

    >>> grundy.Game([1, 3, 4])
    Game('sub:1,3,4')
    """

    def __init__(self, notation: "str | Game | Iterable[SupportsIndex]") -> None:
        if isinstance(notation, Game):
            native = notation._native
        else:
            native = _native.Source.parse(notation_of(notation), CheckedLimits())
        self._adopt(native)

    def _adopt(self, native: _native.Source) -> "Game":
        super().__init__(native)
        self._notation = str(native.game())
        return self

    def along(self, position: str) -> "Game":
        """Of a rule with coordinates, the sequence of one `position` for each n. It has no moves.

        >>> grundy.Game("wythoff").along("3, n").values(4)
        array([3, 4, 5, 6, 2], dtype=uint8)
        """
        return Game.__new__(Game)._adopt(self._native.slice(text(position, "position")))

    def antidiagonals(self) -> "Game":
        """The sequence of (0, 0), (0, 1), (1, 0), (0, 2) and on, as the OEIS lists an array."""
        return Game.__new__(Game)._adopt(self._native.slice(None))

    @property
    def coordinates(self) -> tuple[str, ...]:
        """The names that a rule gives to its heap or its coordinates. Other games have none."""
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


def notation_of(given: str | Iterable[SupportsIndex]) -> str:
    if isinstance(given, str):
        return text(given, "a game")
    if isinstance(given, bytes | bytearray | Mapping) or not isinstance(given, Iterable):
        raise WrongType.of(given, "a game", "a string or a list of moves")
    moves = [str(integer(move, "a move", 1)) for move in given]
    if not moves:
        raise Error("a subtraction set needs a move")
    return f"sub:{','.join(moves)}"


class Table(Source):
    """A native table, a checkpoint, a file of values or an array, as `grundy.open` found it.

    The first two also compute the heaps after their last. A pickled table opens its path again,
    and refuses a file that no longer has its values.
    """

    def __init__(
        self,
        path: Path | Numbers,
        offset: SupportsIndex | None = None,
        column: str | None = None,
        **limits: Unpack[Limits],
    ) -> None:
        self._offset = optional_integer(offset, "offset")
        self._column = None if column is None else text(column, "column")
        given: Any = path
        self._path = (
            None if is_array(given) and not isinstance(given, str) else absolute_path(given)
        )
        if self._path is not None:
            # Otherwise some names of missing files would be reported as misspelt games.
            os.stat(self._path)
            native = _native.Source.open(self._path, self._offset, self._column, checked(limits))
        elif column is None:
            native = _native.Source.of_array(npy_of(given), self._offset, checked(limits))
        else:
            raise Error("column= has no effect on an array; leave it out")
        super().__init__(native, "the array" if self._path is None else os.fsdecode(given))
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
        max_heap: Position | None = None,
        *,
        min_heap: Position | None = None,
        misere: bool = False,
        dtype: DTypeLike | None = None,
        copy: bool = True,
        **limits: Unpack[Limits],
    ) -> Values:
        """The stored values, checked against their checksums, as an array of their own.

        With `copy=False` they are a read-only view of the mapped file, which takes no private
        memory. The view outlasts this object, and whatever grundy does to the file. But if another
        program overwrites the file in place, the view changes, and if it cuts the file short,
        reading the view kills the process with SIGBUS. Beyond the last heap, and for anything but a
        native table, there is no view, and the result is a copy.
        """
        first, last = scope_of(1, min_heap, max_heap).heaps
        is_view = not flag(copy, "copy") and not flag(misere, "misere")
        mapping = self._native.map((first, last), checked(limits)) if is_view else None
        if mapping is None:
            return super().values(last, min_heap=first, misere=misere, dtype=dtype, **limits)
        if self._whole is None:
            self._whole = np.asarray(mapping)
        view = self._whole[first : None if last is None else last + 1]
        return converted(view, number_type(dtype), checked(limits))

    def __repr__(self) -> str:
        of_game = "" if self.game is None else f" of {self.game}"
        origin = "of an array" if self._path is None else repr(self._path)
        return f"<Table {origin}: heaps {self.first_heap} to {self.last_heap}{of_game}>"

    def __reduce__(self) -> tuple[object, ...]:
        if self._path is None:
            return type(self), (self.values(), self._offset)
        return (
            type(self),
            (self._path, self._offset, self._column),
            (self._identity(), self.last_heap),
        )

    def __setstate__(self, state: tuple[str, int]) -> None:
        identity, last_heap = state
        if self._identity() != identity or self.last_heap < last_heap:
            raise OSError(
                f"{self._path} no longer holds the values that it had when this table was pickled"
            )

    def _identity(self) -> str:
        """What decides the values: the game, or for a file of values those themselves."""
        return self.game or f"{self._heaps} {hashlib.sha256(self.values().data).hexdigest()}"


def open(
    path: Path | Numbers,
    *,
    offset: SupportsIndex | None = None,
    column: str | None = None,
    **limits: Unpack[Limits],
) -> Table:
    """Opens a native table or a checkpoint, or reads an array or a file such as an OEIS b-file.

    `offset` is the first heap of a file that lists values only. `column` names the values in a file
    with a header.

    >>> grundy.open([3, 1, 4, 3], offset=3).compare("kayles").equal
    True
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

    In `misere` play the last move loses. A heap that would take over `time` seconds, by default 60,
    is an error unless a period is proved. With `guess` an observed pattern may answer it, and then
    the result is not `proved`.

    >>> grundy.solve([("kayles", 10**18), ("kayles", 25)], misere=True).winner
    'second'
    """
    games: list[Source] = []
    places: dict[Game | Table | str, int] = {}
    terms = []
    for pair in items(positions, "positions"):
        if not is_row(pair) or len(pair) != 2 or not isinstance(pair[0], Game | Table | str):
            raise WrongType.of(pair, "each of the positions", "a pair like ('nim', 5)")
        game, position = pair
        if game not in places:
            places[game] = len(games)
            games.append(source_of(game, CheckedLimits()))
        terms.append((places[game], coordinates(position)))
    most_moves = integer(moves, "moves")
    play = (flag(misere, "misere"), flag(guess, "guess"))
    natives = [game._native for game in games]
    keys = json.loads(
        _native.solve(natives, terms, play, most_moves, duration(time), checked(limits))
    )
    kinds = [(game._name, bool(game._native.coordinates())) for game in games]
    words = _wording.solution([(*kinds[place], position) for place, position in terms], keys)
    return worded(solution_from(keys, heap_or_tuple), words)
