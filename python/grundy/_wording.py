"""Results in the command's words, from their JSON keys. A test holds the two together."""

import heapq
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

Keys: TypeAlias = dict[str, Any]

MOST_FREQUENT_SHOWN = 8
PERIOD_KEYS = ("preperiod", "period", "saltus", "proof", "last_heap")
NOT_PROVED_AGAIN = "This run did not prove it again; `grundy-check` on the file does."


def joined(items: Iterable[object], separator: str = ", ") -> str:
    return separator.join(map(position, items))


def position(given: object) -> str:
    return f"({joined(given)})" if isinstance(given, list) else str(given)


def period(name: str, keys: Keys) -> str:
    saltus = f" with saltus {keys['saltus']}" if keys["saltus"] else ""
    found = f"period {keys['period']}{saltus} from heap {keys['preperiod']}"
    if keys["proof"] is None:
        text = f"NOT PROVED. Only observed up to heap {keys['last_heap']}: {found}."
        text += "\nIt may break at any later heap."
    elif keys.get("period_from"):
        text = f"{found}, as {keys['period_from']} states ({keys['proof']}).\n{NOT_PROVED_AGAIN}"
    elif keys["last_heap"] == 0:
        text = f"{found}, proved ({keys['proof']})."
    else:
        text = f"{found}, proved ({keys['proof']}, from heaps 0 to {keys['last_heap']})."
    if keys.get("exceptions") is not None:
        text += f"\nExceptions: {joined(keys['exceptions']) or 'none'}"
    return f"{name}: {text}"


def sweep_row(keys: Keys) -> str:
    name = keys["game"] + ("" if keys["sequence"] == "values" else f", {keys['sequence']}")
    if keys["period"] is None:
        return f"{name}: no period found up to heap {keys['last_heap']}."
    return period(name, {key: keys[key] for key in PERIOD_KEYS})


def stats(title: str, keys: Keys) -> str:
    has_tuples = isinstance(keys["max_heap"], list)
    first = ("" if has_tuples else "heap ") + position(keys["max_heap"])
    losing = "Losing:         {} positions" if has_tuples else "Losing heaps:   {}"
    lines = [
        title,
        f"Last value:     {keys['last_value']}",
        f"Largest value:  {keys['max_value']}, first at {first}",
        losing.format(keys["zeros"]) + the_last(keys["last_zero"] if keys["zeros"] else None),
    ]
    if rare := keys["rare"]:
        mask = f"mask {rare['mask']:#x}" + (" with the heap's parity" * rare["uses_parity"])
        lines.append(f"Rare heaps:     {rare['count']}{the_last(rare['last'])} ({mask})")
    if counts := keys["histogram"]:
        total = sum(counts)
        values = heapq.nlargest(MOST_FREQUENT_SHOWN, range(len(counts)), counts.__getitem__)
        shares = (f"{one} ({100 * counts[one] / total:.1f}%)" for one in values if counts[one])
        lines.append(f"Most frequent:  {joined(shares)}")
    return "\n".join(lines)


def the_last(last: object) -> str:
    return "" if last is None else f", the last is {position(last)}"


def comparison(own: str, other: str, keys: Keys) -> str:
    if keys["equal"]:
        return f"{own} and {other} are equal on heaps {keys['from']} to {keys['last_heap']}."
    a, b = keys["values"]
    return f"They first differ at heap {keys['heap']}: {own} has {a}, and {other} has {b}."


def options(name: str, keys: Keys) -> str:
    kind = "Position" if isinstance(keys["position"], list) else "Heap"
    subject = f"{kind} {position(keys['position'])} of {name}"
    if not keys["options"] and not keys["more_options"]:
        return f"{subject} has no move, so its value is 0."
    rows = [("Leaves", "Value")]
    for option in keys["options"]:
        terms = f"{joined(option['values'], ' xor ')} = " if len(option["to"]) > 1 else ""
        rows.append((joined(option["to"], " + ") or "nothing", f"{terms}{option['value']}"))
    width = max(len(left) for left, _ in rows)
    values = joined(sorted({option["value"] for option in keys["options"]}))
    if keys["more_options"]:
        end = f"There are more; moves=K lists the first K. The mex of all is {keys['value']}."
    else:
        end = f"Its value is the least number missing: mex{{{values}}} = {keys['value']}."
    lines = (f"  {left:{width}}  {value}" for left, value in rows)
    return "\n".join([f"{subject} has these options:", *lines, end])


def solution(terms: Sequence[tuple[str, bool, list[int]]], keys: Keys) -> str:
    """Each of the `terms` is a game's name, whether it is a rule, and a position."""

    def label(index: int) -> str:
        name, _, sides = terms[index]
        if len(sides) == 1:
            return f"Heap {index + 1} ({sides[0]} of {name})"
        return f"Position {index + 1}, {position(sides)},"

    def describe(move: Keys) -> str:
        return f"{label(move['index']).rstrip(',')}: {action(move, terms[move['index']][1])}"

    return explanation(keys, label, describe)


def named_solution(positions: Sequence[object], keys: Keys) -> str:
    """Of a graph or a solver, whose positions are any objects."""

    def describe(move: Keys) -> str:
        return f"{move['from_']} -> {' + '.join(map(str, move['to'])) or 'nothing'}"

    return explanation(keys, lambda index: f"Position {positions[index]}", describe)


def explanation(keys: Keys, label: Callable[[int], str], describe: Callable[[Keys], str]) -> str:
    values = keys["values"]
    lines = [f"{label(index)} has value {value}." for index, value in enumerate(values or [])]
    lines.append(verdict(keys))
    if keys["moves"]:
        aim = "" if values is None else ", each of which makes the nim-sum 0"
        lines.append(f"Winning moves{aim}:")
    lines += (f"  {describe(move)}" for move in keys["moves"])
    if keys["more_moves"] is None:
        lines.append("The search for moves was cut short, so there may be others.")
    elif keys["more_moves"] and keys["moves"]:
        lines.append("There are more; moves=K lists the first K.")
    for file in keys.get("period_from") or []:
        lines.append(f"The period is the one that {file} states. {NOT_PROVED_AGAIN}")
    if not keys["proved"]:
        lines.append(
            "NOT PROVED: a heap is out of reach, so this rests on a pattern that was only "
            "observed, and may break."
        )
    return "\n".join(lines)


def verdict(keys: Keys) -> str:
    is_first = keys["winner"] == "first"
    winner = f"the {keys['winner']} player wins" + ("" if is_first else ", whatever the first does")
    if keys["values"] is None:
        return f"In misère play, where the last move loses, {winner}."
    terms = f"{joined(keys['values'], ' xor ')} = " if len(keys["values"]) > 1 else ""
    return f"The nim-sum is {terms}{keys['value']}{', not 0' * is_first}, so {winner}."


def action(move: Keys, is_rule: bool) -> str:
    left = joined(move["to"], " and ")
    if is_rule:
        return f"leave {left or 'nothing'}"
    taken = move["from"] - sum(move["to"])
    if len(move["to"]) < 2:
        return f"take {taken}, leaving {left}" if left else "take it all"
    return f"take {taken}, and split the rest into {left}" if taken else f"split it into {left}"


def quotient(name: str, keys: Keys) -> str:
    size = f"{keys['order']} elements, {keys['losing']} of them losing"
    if keys["order"] == 1:
        size = "1 element, which is not losing"
    heaps = f"heaps 0 to {keys['last_heap']}"
    if keys["status"] == "proved":
        return (
            f"{name}: the misère quotient has {size}.\nThe heaps' elements have period "
            f"{keys['period']} from heap {keys['preperiod']}, proved (from {heaps})."
        )
    text = f"{name}: PARTIAL. The misère quotient of {heaps} has {size}."
    if keys["stopped_by"]:
        text += f"\nThe {keys['stopped_by']} ran out at heap {keys['last_heap'] + 1}."
    return text


def presentation(keys: Keys) -> str:
    paragraphs = {
        "Generators:": (f"{name} = heap {heap}" for name, heap in keys["generators"]),
        "Relations:": map(" = ".join, keys["relations"]),
        "Losing:": keys["losing"],
        "Heaps:": (f"{heap}: {word}" for heap, word in enumerate(keys["heaps"])),
    }
    lines = []
    for title, items in paragraphs.items():
        # No line breaks within an item.
        text = joined(item.replace(" ", "_") for item in items) or "none"
        lines += textwrap.wrap(text, 100, initial_indent=f"{title:12}", subsequent_indent=" " * 12)
    return "\n".join(lines).replace("_", " ")
