"""The results of misère play: the genus, and quotients."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from . import _native, _wording
from ._arguments import CheckedLimits, Path, absolute_path, flag
from ._native import Error
from ._results import Result, from_keys, worded


@dataclass(frozen=True, repr=False, kw_only=True)
class Genus(Result):
    """Conway's genus of a heap. It prints as in the books, like 3^1431."""

    value: int
    """The value in normal play."""
    digits: list[int]
    """The misère values beside 0, 1, 2 and more Nim heaps of 2. The last two repeat for ever."""

    def __str__(self) -> str:
        digits = (str(digit) if digit < 10 else f"({digit})" for digit in self.digits)
        return f"{self.value}^{''.join(digits)}"


@dataclass(frozen=True, repr=False, kw_only=True)
class Presentation(Result):
    """A quotient in words such as "ab^2". The empty sum is "1"."""

    generators: dict[str, int]
    """The first heap that each generator is the element of."""
    relations: list[tuple[str, str]]
    """Pairs of equal words, from which all others follow."""
    losing: list[str]
    heaps: list[str]
    """The element of each heap to the end of the first period, and of 100,000 at most."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Quotient(Result):
    """The monoid in which sums of heaps are equal if no other sum tells them apart."""

    game: str
    status: Literal["proved", "partial"]
    """A partial quotient holds only for the heaps up to `last_heap`."""
    last_heap: int
    order: int
    losing: int
    """The number of losing elements."""
    preperiod: int | None
    period: int | None
    """Of the heaps' elements, if it is proved."""
    changes: list[list[int]]
    """Each heap at which the order grew, with the order and the number of losing elements."""
    stopped_by: Literal["time", "memory"] | None

    def presentation(self) -> Presentation | None:
        """The generators and relations. None if there are more than 10,000 elements."""
        keys = json.loads(self._monoid().presentation())
        if keys is None:
            return None
        relations = list(map(tuple, keys["relations"]))
        found = from_keys(
            Presentation, keys, generators=dict(keys["generators"]), relations=relations
        )
        return worded(found, _wording.presentation(keys))

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes the certificate that `grundy-check` confirms."""
        self._monoid().save(absolute_path(path), flag(force, "force"))

    def _monoid(self) -> _native.Quotient:
        """A pickle leaves it out, so a copy finds it again."""
        if "_found" not in vars(self):
            game = _native.Source.parse(self.game, CheckedLimits())
            found = game.quotient((None, self.last_heap), None, CheckedLimits())
            if json.loads(found.summary())["stopped_by"]:
                raise Error("there is too little memory to find this quotient again")
            vars(self)["_found"] = found
        monoid: _native.Quotient = vars(self)["_found"]
        return monoid

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_found"}


def quotient_from(found: _native.Quotient, name: str) -> Quotient:
    keys = json.loads(found.summary())
    quotient = worded(from_keys(Quotient, keys), _wording.quotient(name, keys))
    vars(quotient)["_found"] = found
    return quotient
