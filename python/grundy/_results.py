"""The results, whose attributes are named like the command's JSON keys, with `from_` for `from`."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from . import _wording

P = TypeVar("P")
R = TypeVar("R", bound="Result")

MOST_ITEMS_SHOWN = 10
# Python refuses to convert longer numbers to or from text, under its strictest setting.
MOST_DIGITS = 640


@dataclass(frozen=True, repr=False)
class Result:
    def __repr__(self) -> str:
        shown = (
            f"{field.name}={brief(getattr(self, field.name))}" for field in dataclasses.fields(self)
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    def __str__(self) -> str:
        return vars(self).get("_words") or repr(self)


@dataclass(frozen=True, repr=False, kw_only=True)
class Period(Result):
    """The least period and preperiod: G(n + period) = G(n) + saltus, from the preperiod on."""

    game: str | None
    status: Literal["proved", "observed"]
    """A pattern that is only observed may break at any later heap."""
    preperiod: int
    period: int
    saltus: int
    proof: str | None
    """The theorem, such as "guy-smith". None if the pattern is only observed."""
    last_heap: int
    """The last heap that the search saw."""
    period_from: str | None
    """The table or checkpoint that states the period, if this search did not prove it."""
    exceptions: list[int] | None
    """On request, the heaps before the preperiod that differ from the period carried backwards."""


@dataclass(frozen=True, repr=False, kw_only=True)
class RareHeaps(Result):
    """The sparse space with the fewest rare heaps, heap 0 included."""

    mask: int
    """A value is rare if it has an even number of these bits."""
    uses_parity: bool
    """Whether the heap's parity is counted with those bits."""
    count: int
    last: int | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Stats(Result):
    """A summary of the values up to `last_heap`."""

    game: str | None
    last_heap: int
    last_value: int
    max_value: int
    max_heap: int | tuple[int, ...]
    """The first position that has the largest value."""
    zeros: int
    """The number of losing positions."""
    last_zero: int | tuple[int, ...]
    histogram: list[int] | None
    """How many positions have each value. None if a value exceeds 2**20."""
    records: list[list[int]] | None
    """The heap and the value of each new maximum. None without a histogram, or with coordinates."""
    rare: RareHeaps | None
    """None unless the game is a code whose moves leave two heaps at most."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Count(Result):
    """The numbers of sums that the player to move loses and wins."""

    game: str | None
    losing: int
    winning: int


@dataclass(frozen=True, repr=False, kw_only=True)
class Comparison(Result):
    """How two sequences compare on heaps `from_` to `last_heap`. It is true if they are equal."""

    equal: bool
    from_: int
    last_heap: int
    heap: int | None
    """The first heap at which they differ."""
    values: list[int] | None
    """Their two values there."""

    def __bool__(self) -> bool:
        return self.equal


@dataclass(frozen=True, repr=False, kw_only=True)
class Move(Result, Generic[P]):
    """A move in one position of a sum."""

    index: int
    """The position's place in the sum, from 0."""
    from_: P
    to: list[P]
    """The parts that the move leaves of it."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Solution(Result, Generic[P]):
    """Who wins a sum, and how."""

    winner: Literal["first", "second"]
    value: int | None
    """The nim-sum. None in misère play."""
    values: list[int] | None
    """The value of each position. None in misère play."""
    proved: bool
    """False if `guess` was allowed, and a heap was answered from an observed pattern."""
    period_from: list[str] | None
    """Any tables whose stated periods gave some of the values. These were not proved again."""
    moves: list[Move[P]]
    """The first winning moves."""
    more_moves: bool | None
    """Whether there are more. None if the search was cut short, and may have passed some over."""
    game: str | None
    """The game, if every position is of the same one."""

    def __str__(self) -> str:
        # Positions of any type are put into words only on request, since that may be slow or fail.
        if (positions := vars(self).get("_positions")) is None:
            return super().__str__()
        return _wording.named_solution(positions, vars(self) | {"moves": [*map(vars, self.moves)]})


@dataclass(frozen=True, repr=False, kw_only=True)
class Option(Result):
    """The result of one move."""

    to: list[int | tuple[int, ...]]
    """The parts that it leaves."""
    values: list[int]
    value: int
    """Their xor."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Options(Result):
    """A position's options, each once."""

    game: str
    position: int | tuple[int, ...]
    value: int
    """The least number that no option has."""
    options: list[Option]
    more_options: bool
    """Whether there may be more than were listed."""


@dataclass(frozen=True, repr=False, kw_only=True)
class SweepRow(Result):
    """What a sweep found for one game."""

    game: str
    status: Literal["proved", "observed", "none"]
    preperiod: int | None
    period: int | None
    saltus: int | None
    proof: str | None
    last_heap: int
    """The last heap that the search covered."""
    max_value: int | None
    """The largest value, of a game that splits a heap in two."""
    rare_heaps: int | None
    """The number of its rare heaps, without heap 0."""
    last_rare: int | None
    index: int
    """The game's place in the family, from 0."""
    variables: dict[str, int]
    """The value of each of a template's loops, and a misère quotient's `order` and `losing`."""
    seconds: float | None
    """On request, the time that the game took."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Progress(Result):
    """How a long call stands."""

    seconds: float
    """The time since the call began."""
    done: int
    """The heap that the work has come to, or in a sweep the number of games done."""
    total: int | None
    per_second: float | None
    rare_heaps: int | None
    max_value: int | None
    seconds_left: float | None
    """A forecast, by the game's own growth. A proved period ends the work early."""


def from_keys(kind: type[R], keys: dict[str, Any], **converted: object) -> R:
    """A result from its JSON keys, with the `converted` attributes in place of theirs."""
    given = {
        field.name: keys.get(field.name.removesuffix("_")) for field in dataclasses.fields(kind)
    }
    return kind(**given | converted)


def worded(result: R, words: str) -> R:
    """Gives `result` its `str`. That is no field, so equality and data frames ignore it."""
    vars(result)["_words"] = words
    return result


def of_positions(solution: Solution[P], positions: list[P]) -> Solution[P]:
    """Gives `solution` the positions that its `str` names."""
    vars(solution)["_positions"] = positions
    return solution


def solution_from(keys: dict[str, Any], position: Callable[[Any], P]) -> Solution[P]:
    moves = [
        Move(
            index=move["index"],
            from_=position(move["from"]),
            to=[position(part) for part in move["to"]],
        )
        for move in keys["moves"]
    ]
    return from_keys(Solution, keys, moves=moves)


def heap_or_tuple(position: int | list[int]) -> int | tuple[int, ...]:
    return tuple(position) if isinstance(position, list) else position


def long_integer(digits: str) -> int:
    if len(digits) <= MOST_DIGITS:
        return int(digits)
    half = len(digits) // 2
    scale: int = 10**half
    return long_integer(digits[:-half]) * scale + long_integer(digits[-half:])


def brief(value: object) -> str:
    if isinstance(value, list) and len(value) > MOST_ITEMS_SHOWN:
        return f"[{', '.join(map(repr, value[:MOST_ITEMS_SHOWN]))}, ... ({len(value)} in all)]"
    if isinstance(value, int) and value >= 10**MOST_DIGITS:
        return f"<an int of {value.bit_length()} bits>"
    return repr(value)
