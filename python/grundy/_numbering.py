"""Numbers for positions of any hashable type, which is how the native half knows them."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from ._arguments import WrongType

P = TypeVar("P", bound=Hashable)


class Numbering(Generic[P]):
    """Positions in order of first appearance."""

    def __init__(self) -> None:
        self.positions: list[P] = []
        self._numbers: dict[P, int] = {}

    def find(self, position: P) -> int | None:
        try:
            return self._numbers.get(position)
        except TypeError:
            raise WrongType.of(
                position, "a position", "hashable, like a number, a string or a tuple"
            ) from None

    def add(self, position: P) -> int:
        number = self.find(position)
        if number is None:
            # In this order, an interruption between the two steps gives no number to two positions.
            self.positions.append(position)
            number = self._numbers[position] = len(self.positions) - 1
        return number
