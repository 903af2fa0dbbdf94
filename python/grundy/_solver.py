"""Games given as Python functions."""

import functools
import itertools
import operator
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sized
from typing import Any, Generic, SupportsIndex, TypeAlias, TypeVar

from . import _native
from ._arguments import MAX_HEAP, WrongType, flag, integer, items, memory_size, shown
from ._native import Error
from ._numbering import Numbering
from ._results import Move, Solution, of_positions

P = TypeVar("P", bound=Hashable)

Sum: TypeAlias = tuple[int, ...]
"""The numbers of its positions, ascending."""


class Solver(Generic[P]):
    """The Grundy values of any finite impartial game, each computed once and without recursion.

    `options(position)` returns or yields a list for each move: the parts that the move leaves,
    which are then played as a sum. Most moves leave one. Positions are any hashable objects.

    >>> Solver(lambda n: [[n - k] for k in (1, 2) if k <= n]).value(100)
    1

    `memory` limits the number of positions, which stops a game whose play never ends.
    """

    def __init__(
        self,
        options: Callable[[P], Iterable[list[P]]],
        *,
        memory: SupportsIndex | str | None = None,
    ) -> None:
        if not callable(options):
            raise WrongType.of(options, "options", "a function")
        self._options = options
        self._memory = memory_size(memory)
        self._bytes = self._memory or _native.usual_memory()
        self._in_use = threading.Lock()
        self._values: dict[P, int | None] = {}
        self._numbering: Numbering[P] = Numbering()
        self._numbered_moves: dict[int, list[Sum]] = {}
        self._misere_values: dict[Sum | None, int | None] = {None: 0}

    def value(self, position: P, *, misere: bool = False) -> int:
        """The Grundy value of `position`, or its `misere` value. A cycle is an error."""
        if misere is not False and flag(misere, "misere"):
            return self._misere_value([position])
        return self._evaluate(position, self._options, self._values)

    def solve(
        self, positions: Iterable[P], *, misere: bool = False, moves: SupportsIndex = 10
    ) -> Solution[P]:
        """Who wins the sum of `positions`, with up to this many winning `moves`.

        In `misere` play the last move loses, and every sum that play reaches is searched.
        """
        most_moves = min(integer(moves, "moves"), MAX_HEAP - 1)
        terms = list(items(positions, "positions"))
        values = None if flag(misere, "misere") else list(map(self.value, terms))
        total = self._misere_value(terms) if values is None else nim_sum(values)

        def wins(index: int, parts: list[P]) -> bool:
            if values is None:
                return self._misere_value(terms[:index] + parts + terms[index + 1 :]) == 0
            return nim_sum(map(self.value, parts)) == values[index] ^ total

        found = (
            Move(index=index, from_=term, to=parts)
            for index, term in enumerate(terms)
            for parts in self._moves(term)
            if wins(index, parts)
        )
        winning = list(itertools.islice(found, most_moves + 1)) if total else []
        solution = Solution(
            winner="first" if total else "second",
            value=None if values is None else total,
            values=values,
            proved=True,
            period_from=None,
            moves=winning[:most_moves],
            more_moves=len(winning) > most_moves,
            game=None,
        )
        return of_positions(solution, terms)

    def _evaluate(self, position: object, options: Callable[[Any], object], values: Sized) -> int:
        if self._in_use.locked():
            raise Error("this solver is in use, by another thread or by its own function")
        with self._in_use:
            return _native.evaluate(position, options, values, self._bytes, complaint)

    def _moves(self, position: P) -> Iterator[list[P]]:
        """Each once, of a position that has been valued."""
        return map(list, dict.fromkeys(map(tuple, self._options(position))))

    def _misere_value(self, positions: list[P]) -> int:
        for position in positions:
            # This finds the faults of the game, in its own terms.
            self.value(position)
        return self._evaluate(self._sum_of(positions), self._misere_options, self._misere_values)

    def _sum_of(self, positions: list[P]) -> Sum:
        """Only a position without a move is left out, and it has the value 0."""
        live = (
            one for one in positions if self._values[one] or any(True for _ in self._moves(one))
        )
        return tuple(sorted(map(self._numbering.add, live)))

    def _misere_options(self, numbers: Sum) -> Iterator[list[Sum | None]]:
        if not numbers:
            # One more move makes the end of play a win.
            yield [None]
        for number in set(numbers):
            if number not in self._numbered_moves:
                moves = self._moves(self._numbering.positions[number])
                self._numbered_moves[number] = list(set(map(self._sum_of, moves)))
            place = numbers.index(number)
            others = numbers[:place] + numbers[place + 1 :]
            for parts in self._numbered_moves[number]:
                yield [tuple(sorted(others + parts))]

    def __repr__(self) -> str:
        return f"Solver({self._options!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return functools.partial(type(self), memory=self._memory), (self._options,)


def complaint(kind: str, position: object, given: Sized) -> Error:
    match kind:
        case "cycle":
            return Error(f"the game has a cycle of moves through {shown(position)}")
        case "position":
            return WrongType.of(given, "a position", "hashable, like a number, a string or a tuple")
        case "options":
            return WrongType.of(given, "the result of options", "a list or another iterable")
        case "move":
            wanted = "a list of the parts that it leaves, like [n - 1]"
            return WrongType.of(given, f"a move from {shown(position)}", wanted)
    reached = f"play has reached {len(given)} positions, such as {shown(position)}"
    return Error(f"{reached}; check that it ends, or raise memory=")


def nim_sum(values: Iterable[int]) -> int:
    return functools.reduce(operator.xor, values, 0)
