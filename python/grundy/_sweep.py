"""The period of every game of a family."""

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from typing import SupportsIndex, Unpack

from . import _native, _wording
from ._arguments import (
    CheckedLimits,
    Limits,
    Path,
    WrongType,
    absolute_path,
    checked,
    duration,
    flag,
    items,
    optional_integer,
    text,
    texts,
)
from ._batches import Batches
from ._games import Game
from ._results import SweepRow, from_keys, worded


def sweep(
    families: str | Game | Iterable[str | Game],
    max_heap: SupportsIndex | None = None,
    *,
    time: float | None = None,
    outcomes: bool = False,
    misere: bool = False,
    seconds: bool = False,
    size: SupportsIndex | None = None,
    unproved: bool = False,
    loops: str | Iterable[str] = (),
    conditions: str | Iterable[str] = (),
    shard: str = "0/1",
    output: Path | None = None,
    executor: Executor | None = None,
    **limits: Unpack[Limits],
) -> Iterator[SweepRow]:
    """Searches each game for a period, up to `max_heap` and for `time` seconds. Rows come in order.

    With neither limit, `max_heap` is 10,000. With `misere` the search is for each game's quotient,
    for 10 seconds by default. With `seconds` each row says how long its game took.

    A family is a game, a code like "0.??" or "0.xx", "subsets:1..15" (with a `size`, only those of
    so many moves), or "@FILE" (with `unproved`, only the games that a sweep's file leaves open).
    With `loops` like "a in 1..9" and `conditions` like "gcd(a, b) == 1", it is a template like
    "sub:{a},{b},{a+b}". The `shard` "I/K" takes every K-th game from game I.

    The work runs a little ahead of the iterator, and stops when that is dropped. The rows are also
    written to `output`, as the command's CSV. The same call goes on from that file, and gives its
    rows first.

    With an `executor` the games go out to its workers in batches. `threads`, by default 1, and
    `memory` are then those of each batch.

    >>> [row.game for row in grundy.sweep("0.?", 1000) if row.status != "proved"]
    ['0.6']
    """
    listed = [families] if isinstance(families, str | Game) else items(families, "families")
    settings: dict[str, object] = {
        "families": texts(
            (str(family) if isinstance(family, Game) else family for family in listed), "families"
        ),
        "max_heap": optional_integer(max_heap, "max_heap"),
        "time": duration(time),
        "outcomes": flag(outcomes, "outcomes"),
        "misere": flag(misere, "misere"),
        "seconds": flag(seconds, "seconds"),
        "size": optional_integer(size, "size"),
        "unproved": flag(unproved, "unproved"),
        "loops": texts(loops, "loops"),
        "conditions": texts(conditions, "conditions"),
        "shard": text(shard, "shard"),
    }
    file = None if output is None else absolute_path(output, "output")
    allowed = checked(limits)
    if executor is None:
        return rows_of(_native.Sweep.start(settings, file, allowed), file is not None)
    if not isinstance(executor, Executor):
        wanted = "a concurrent.futures.Executor, such as Dask's client.get_executor()"
        raise WrongType.of(executor, "executor", wanted)
    ledger = _native.Ledger.open(settings, file, CheckedLimits(1, allowed.memory))
    return rows_from_afar(ledger, file, Batches(ledger, executor, settings, allowed))


def rows_of(running: _native.Sweep, holds_file: bool = False) -> Iterator[SweepRow]:
    try:
        while (rows := running.next_rows()) is not None:
            yield from parsed(rows)
    except GeneratorExit:
        # The next call may want the file at once.
        if holds_file:
            running.stop()
        raise


def rows_from_afar(
    ledger: _native.Ledger, file: str | None, batches: Batches
) -> Iterator[SweepRow]:
    with closing(ledger), closing(batches.rows()) as new_rows:
        if file is not None and ledger.next_due():
            yield from rows_of(_native.Sweep.read(file, CheckedLimits(1)))
        for rows in new_rows:
            yield from parsed(rows)


def parsed(rows: str) -> Iterator[SweepRow]:
    for keys, variables in json.loads(rows):
        # A loop may be called seconds too.
        timed = {"seconds": None} if "seconds" in dict(variables) else {}
        row = from_keys(SweepRow, keys, variables=dict(variables), **timed)
        yield worded(row, _wording.sweep_row(keys))
