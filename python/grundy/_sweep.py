"""The period of every game of a family."""

import json
from collections.abc import Iterable, Iterator
from typing import SupportsIndex, Unpack

from . import _native
from ._arguments import Limits, checked, duration, flag, items, optional_integer, text, texts
from ._games import Game
from ._results import SweepRow, from_keys


def sweep(
    families: str | Game | Iterable[str | Game],
    max_heap: SupportsIndex | None = None,
    *,
    time: float | None = None,
    outcomes: bool = False,
    size: SupportsIndex | None = None,
    unproved: bool = False,
    loops: str | Iterable[str] = (),
    conditions: str | Iterable[str] = (),
    shard: str = "0/1",
    **limits: Unpack[Limits],
) -> Iterator[SweepRow]:
    """Searches each game for a period, up to `max_heap` and for `time` seconds. Rows come in the families' order.

    With neither limit, `max_heap` is 10,000.

    A family is a game, a code like "0.??" or "0.xx", "subsets:1..15" (with a `size`, only those of so many moves), or
    "@FILE" (with `unproved`, only the games that a sweep's file leaves open). With `loops` like "a in 1..9" and
    `conditions` like "gcd(a, b) == 1", it is a template like "sub:{a},{b},{a+b}". The `shard` "I/K" takes every K-th
    game from game I.

    The work runs a little ahead of the iterator, and stops when that is dropped.
    """
    listed = [families] if isinstance(families, str | Game) else items(families, "families")
    settings: dict[str, object] = {
        "families": texts((str(family) if isinstance(family, Game) else family for family in listed), "families"),
        "max_heap": optional_integer(max_heap, "max_heap"),
        "time": duration(time),
        "outcomes": flag(outcomes, "outcomes"),
        "size": optional_integer(size, "size"),
        "unproved": flag(unproved, "unproved"),
        "loops": texts(loops, "loops"),
        "conditions": texts(conditions, "conditions"),
        "shard": text(shard, "shard"),
    }
    return rows_of(_native.Sweep.start(settings, checked(limits)))


def rows_of(running: _native.Sweep) -> Iterator[SweepRow]:
    while (rows := running.next_rows()) is not None:
        for keys, variables in json.loads(rows):
            yield from_keys(SweepRow, keys, variables=dict(variables))
