"""Tables, their views, and what happens to both when the file changes."""

import gc
import os
import pickle
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import grundy
from grundy import Game

LAST = 200_000
FILE = Path("k.grundy")


@pytest.fixture
def table() -> grundy.Table:
    Game("kayles").write_table(FILE, LAST)
    return grundy.open(FILE)


def test_a_view_is_read_only_and_no_copy(table: grundy.Table) -> None:
    view = table.values(copy=False)
    assert np.array_equal(view, Game("kayles").values(LAST))
    assert np.shares_memory(view, table.values(100, min_heap=50, copy=False))
    assert table.values(6, min_heap=4).tolist() == [1, 4, 3]
    with pytest.raises(ValueError, match="WRITEABLE"):
        view.flags.writeable = True
    with FILE.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"\xff")
    assert view[-1] == 255


def test_a_view_is_not_limited_by_the_memory() -> None:
    Game("nim").write_table(FILE, 10**6)
    assert np.array_equal(grundy.open(FILE).values(memory="4M", copy=False), np.arange(10**6 + 1))
    with pytest.raises(grundy.Error, match="copy=False"):
        grundy.open(FILE).values(memory="4M")


def test_a_view_outlasts_its_table_and_all_that_grundy_does() -> None:
    Game("nim").write_table(FILE, 100)
    view = grundy.open(FILE).values(copy=False)
    gc.collect()
    Game("nim").write_table(FILE, 200)
    Game("nim").write_table(FILE, 70_000)
    Game("kayles").write_table(FILE, 5, force=True)
    FILE.unlink()
    assert view.tolist() == list(range(101))


def test_a_table_keeps_the_file_that_it_opened(table: grundy.Table) -> None:
    Game("nim").write_table(FILE, 5, force=True)
    assert np.array_equal(table.values(), Game("kayles").values(LAST))
    assert table.stats() == Game("kayles").stats(LAST)


@pytest.mark.parametrize("change", ["flip", "empty", "cut", "overwrite"])
def test_a_changed_file_is_an_error_at_the_next_call(table: grundy.Table, change: str) -> None:
    copy = table.values()
    whole = FILE.read_bytes()
    if change == "overwrite":
        Game("0.137").write_table("other.grundy", LAST)
        shutil.copyfile("other.grundy", FILE)
    else:
        FILE.write_bytes({"flip": whole[:-1] + b"\xff", "empty": b"", "cut": whole[:-9000]}[change])
    questions: list[Callable[[], object]] = [
        table.values,
        table.stats,
        lambda: table.values(copy=False),
    ]
    for ask in questions:
        with pytest.raises(OSError):
            ask()
    assert np.array_equal(copy, Game("kayles").values(LAST))


def test_a_table_answers_beyond_its_heaps(table: grundy.Table) -> None:
    assert np.array_equal(table.values(LAST + 1), Game("kayles").values(LAST + 1))
    assert grundy.solve([(table, 10**18)]).values == [table.value(10**18)] == [1]
    table.write_table(FILE, 2 * LAST)
    assert (table.last_heap, grundy.open(FILE).last_heap) == (LAST, 2 * LAST)


@pytest.mark.parametrize("name", ["k.txt", "k.csv", "k.json", "k.npy"])
def test_other_formats_are_read_back(name: str) -> None:
    Game("kayles").write_table(name, 300)
    file = grundy.open(name)
    assert (file.game, file.first_heap, file.last_heap) == (None, 0, 300)
    assert np.array_equal(file.values(), Game("kayles").values(300))


def test_a_file_of_values_has_only_its_heaps() -> None:
    Path("nim").write_text("3, 1, 4, 3")
    file = grundy.open("nim", offset=3)
    assert (file.first_heap, file.value(5)) == (3, 4)
    assert file.compare("kayles")
    beyond: list[Callable[[], object]] = [
        lambda: file.value(2),
        lambda: file.values(7),
        lambda: grundy.solve([(file, 3)]),
    ]
    for ask in beyond:
        with pytest.raises(grundy.Error):
            ask()
    with pytest.raises(grundy.Error, match="column"):
        grundy.open("nim", offset=3, column="value")


def test_trouble_with_a_file_is_an_os_error(table: grundy.Table) -> None:
    with pytest.raises(FileNotFoundError):
        grundy.open("kayles")
    with pytest.raises(FileNotFoundError) as missing:
        Game("sub:@missing.txt")
    assert missing.value.filename == "missing.txt"
    with pytest.raises(OSError):
        grundy.open(".")
    with pytest.raises(OSError):
        table.write_table("no/such/folder.grundy")
    with pytest.raises(OSError, match="another game"):
        Game("nim").write_table(FILE, 5)
    assert grundy.open(FILE).game == "0.77"


def test_a_checkpoint_is_a_table() -> None:
    game, last = Game("0.106"), 3_000_000
    stats, expected = game.stats(last, checkpoint="c.state"), game.values(last)
    saved = Path("c.state").read_bytes()
    table = pickle.loads(pickle.dumps(grundy.open("c.state")))
    assert (table.game, table.first_heap, table.last_heap) == ("0.106", 0, last)
    assert [table.value(heap) for heap in (last, 5, 10**6)] == expected[[last, 5, 10**6]].tolist()
    assert np.array_equal(table.values(copy=False), expected) and table.stats() == stats
    assert np.array_equal(table.list(value=0), np.flatnonzero(expected == 0))
    assert table.compare(expected) and table.value(last + 99) == game.value(last + 99)
    assert Path("c.state").read_bytes() == saved


def test_any_array_is_a_sequence() -> None:
    values = Game("kayles").values(300)
    forms: list[Any] = [values.tolist(), values.astype(">i2"), values.astype(float)]
    for form in [*forms, values.astype(object), np.repeat(values, 2)[::2]]:
        table = pickle.loads(pickle.dumps(grundy.open(form)))
        assert table.last_heap == 300 and np.array_equal(table.values(), values)
    assert Game("kayles").compare([0, 1, 2, 3, 4]).values == [1, 4]
    assert grundy.open([1, 2**64 - 1], offset=7).value(8) == 2**64 - 1


def test_a_view_takes_another_type_as_a_copy(table: grundy.Table) -> None:
    values = table.values(copy=False, dtype="int64")
    assert values.dtype == np.int64 and np.array_equal(values, table.values())
