"""Grundy values from the definition, which share no code with the module."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable

WYTHOFF = (
    "rule(a, b): (a-k, b) for k in 1..a; (a, b-k) for k in 1..b; (a-k, b-k) for k in 1..min(a, b)"
)


def nim_sum(values: Iterable[int]) -> int:
    return functools.reduce(operator.xor, values, 0)


def mex(values: Iterable[int]) -> int:
    seen = set(values)
    return next(value for value in itertools.count() if value not in seen)


def values_of(options: Callable[[int], list[list[int]]], max_heap: int) -> list[int]:
    values: list[int] = []
    for heap in range(max_heap + 1):
        values.append(mex(nim_sum(values[part] for part in parts) for parts in options(heap)))
    return values


def kayles(heap: int) -> list[list[int]]:
    return [[left, heap - taken - left] for taken in (1, 2) for left in range(heap - taken + 1)]


def squares(heap: int) -> list[list[int]]:
    return [[heap - root**2] for root in range(1, heap + 1) if root**2 <= heap]


def halving(heap: int) -> list[list[int]]:
    return [[heap - 1], [heap // 2]] if heap else []


def queen(position: tuple[int, int]) -> list[list[tuple[int, int]]]:
    a, b = position
    moves = [
        (a - k * x, b - k * y) for x, y in [(1, 0), (0, 1), (1, 1)] for k in range(1, a + b + 1)
    ]
    return [[move] for move in moves if min(move) >= 0]


@functools.cache
def wythoff(a: int, b: int) -> int:
    return mex(wythoff(*move) for [move] in queen((a, b)))


def misere_values(options: Callable[[int], list[list[int]]]) -> Callable[[Iterable[int]], int]:
    """The misère value of any sum of heaps, by its whole game tree."""

    @functools.cache
    def value(heaps: tuple[int, ...]) -> int:
        moves = [
            of_sum([*heaps[:place], *parts, *heaps[place + 1 :]])
            for place, heap in enumerate(heaps)
            for parts in options(heap)
        ]
        return mex(moves) if moves else 1

    def of_sum(heaps: Iterable[int]) -> int:
        return value(tuple(sorted(filter(None, heaps))))

    return of_sum
