"""Games given as Python functions."""

import functools
import itertools
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, SupportsIndex, TypeVar

from . import _native
from ._arguments import MAX_HEAP, WrongType, integer, items, memory_size, shown
from ._native import Error
from ._numbering import Numbering
from ._results import Move, Solution

P = TypeVar("P", bound=Hashable)

# About what a small position with a few moves takes while it waits for their values.
BYTES_A_POSITION = 512


class Solver(Generic[P]):
    """The Grundy values of any finite impartial game, each computed once and without recursion.

    `options(position)` returns or yields a list for each move: the parts that the move leaves, which are then played
    as a sum. Most moves leave one. Positions are any hashable objects.

    >>> Solver(lambda n: [[n - k] for k in (1, 2) if k <= n]).value(100)
    1

    `memory` limits the number of positions, which stops a game whose play never ends.
    """

    def __init__(self, options: Callable[[P], Iterable[list[P]]], *, memory: SupportsIndex | str | None = None) -> None:
        if not callable(options):
            raise WrongType.of(options, "options", "a function")
        self._options = options
        self._memory = memory_size(memory)
        self._most_positions = (self._memory or _native.usual_memory()) // BYTES_A_POSITION
        self._numbering: Numbering[P] = Numbering()
        self._native = _native.Solver()

    def value(self, position: P) -> int:
        """The Grundy value of `position`. It is an error if play from it can return to a position."""
        return self._value_of(self._numbering.add(position))

    def solve(self, positions: Iterable[P], *, moves: SupportsIndex = 10) -> Solution[P]:
        """Who wins the sum of `positions`, with up to this many winning `moves`."""
        most_moves = min(integer(moves, "moves"), MAX_HEAP - 1)
        numbers = [self._numbering.add(position) for position in items(positions, "positions")]
        values = [self._value_of(number) for number in numbers]
        total = nim_sum(values)
        winning = list(itertools.islice(self._winning_moves(numbers, total), most_moves + 1)) if total else []
        return Solution(
            winner="first" if total else "second",
            value=total,
            values=values,
            proved=True,
            period_from=None,
            moves=winning[:most_moves],
            more_moves=len(winning) > most_moves,
            game=None,
        )

    def _value_of(self, number: int) -> int:
        return self._native.value(number, self._numbered_options)

    def _winning_moves(self, numbers: list[int], total: int) -> Iterator[Move[P]]:
        positions = self._numbering.positions
        for index, number in enumerate(numbers):
            wanted = self._value_of(number) ^ total
            for parts in dict.fromkeys(map(tuple, self._numbered_options(number))):
                if nim_sum(map(self._value_of, parts)) == wanted:
                    yield Move(index=index, from_=positions[number], to=[positions[part] for part in parts])

    def _numbered_options(self, number: int) -> list[list[int]]:
        positions = self._numbering.positions
        options = []
        for parts in items(self._options(positions[number]), "the result of options"):
            # A tuple might be one position, or the parts of a sum.
            if not isinstance(parts, list):
                wanted = "a list of the parts that it leaves, like [n - 1]"
                raise WrongType.of(parts, f"a move from {shown(positions[number])}", wanted)
            options.append(list(map(self._numbering.add, parts)))
            if len(positions) > self._most_positions:
                reached = f"play has reached {len(positions)} positions, such as {shown(positions[-1])}"
                raise Error(f"{reached}; check that it ends, or raise memory=")
        return options

    def __repr__(self) -> str:
        return f"Solver({self._options!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return functools.partial(type(self), memory=self._memory), (self._options,)


def nim_sum(values: Iterable[int]) -> int:
    return functools.reduce(operator.xor, values, 0)
