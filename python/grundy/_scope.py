"""The positions that a question is about, and the kind of play."""

from typing import NamedTuple

from ._arguments import Position, coordinates, flag, integer, is_row, text
from ._native import Error


class Scope(NamedTuple):
    heaps: tuple[int | None, int | None]
    corners: tuple[list[int], list[int]] | None = None
    """The first and the last of each coordinate. The heaps are then left open."""
    condition: str | None = None
    misere: bool = False


def scope_of(
    dimensions: int,
    min_heap: Position | None,
    max_heap: Position | None,
    where: str | None = None,
    misere: bool = False,
) -> Scope:
    first = None if min_heap is None else corner(min_heap, "min_heap", dimensions)
    last = None if max_heap is None else corner(max_heap, "max_heap", dimensions)
    condition = None if where is None else text(where, "where")
    play = flag(misere, "misere")
    if dimensions > 1 and last is not None and (is_row(min_heap) or is_row(max_heap)):
        return Scope((None, None), (first or [0] * dimensions, last), condition, play)
    return Scope((first[0] if first else None, last[0] if last else None), None, condition, play)


def corner(bound: Position, name: str, dimensions: int) -> list[int]:
    if not is_row(bound):
        return [integer(bound, name)] * dimensions  # type: ignore[arg-type]
    sides = coordinates(bound)
    if len(sides) != dimensions:
        each = f", or one for each of the {dimensions} coordinates" if dimensions > 1 else ""
        raise Error(f"{name} must be one number{each}")
    return sides
