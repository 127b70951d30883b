"""Deals given as text, as Python values and through pipes."""

import copy
import io
import os
import pickle
import re
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solitaire_gym import InputError
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals

MARIA = find_variant("maria")
needs_named_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")


@pytest.mark.parametrize(
    ("text", "deals"),
    [
        ("7", [7]),
        (" 1 - 3 ", [1, 2, 3]),
        ("1e3, 1_001; 5", [1000, 1001, 5]),
        ("7,617", [7, 617]),
        ("100,200,300", [100, 200, 300]),
        ("001 002", [1, 2]),
        ("PySol:1-2", ["pysol:1", "pysol:2"]),
        ("pysol:ms617-ms618, pysol:MS5-5", ["pysol:ms617", "pysol:ms618", "pysol:ms5"]),
        ("pysol:#00617 pysol:41414141414141414141", ["pysol:617", "pysol:41414141414141414141"]),
        ("Test:2", [2_000_000, 2_000_001]),
    ],
)
def test_deals_as_people_type_them(text, deals):
    assert read_deals(MARIA, text) == deals


def test_the_named_sets_are_whole_and_apart():
    validation, test, winnable = (
        set(read_deals(MARIA, name)) for name in ("validation", "test", "winnable")
    )
    assert (len(validation), len(test), len(validation | test | winnable)) == (2000, 10_000, 12_500)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9-3", "backwards"),
        ("0-1e12", "limit"),
        ("test:0", "from 1 to 10,000"),
        ("test:10001", "from 1 to 10,000"),
        ("daily:25/12/2026", "not a date"),
        ("1,000", "ambiguous"),
        ("1 000", "ambiguous"),
        ("0-1,000", "ambiguous"),
        ("test:1,500", "ambiguous"),
        ("1\N{NO-BREAK SPACE}234", "ambiguous"),
        ("1\N{NARROW NO-BREAK SPACE}234", "ambiguous"),
        ("1'234", "ambiguous"),
        ("1.000", "ambiguous"),
        ("test 200", "write test:200"),
        ("200 winnable", "ambiguous"),
        ("1.5", "not a whole number"),
        ("pysol:ms8589934592", "from 1 to 8,589,934,591"),
        ("tset", "neither"),
        ("-5", "neither"),
        ("", "neither"),
    ],
)
def test_wrong_deals_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_deals(MARIA, text)


def spellings(number):
    return st.sampled_from([f"{number}", f"{number:_}", f"{number}e0", f'"{number}"', f"0{number}"])


@given(
    spans=st.lists(st.tuples(st.integers(0, 2**63 - 4), st.integers(0, 3)), min_size=1, max_size=5),
    separator=st.sampled_from([", ", ";", " ; ", "\t", "\n"]),
    dash=st.sampled_from(["-", " - ", "\N{EN DASH}"]),
    data=st.data(),
)
def test_any_list_is_read_exactly_and_one_slip_refuses_it(spans, separator, dash, data):
    words = [
        f"{first}{dash}{first + more}" if more else data.draw(spellings(first))
        for first, more in spans
    ]
    expected = [first + step for first, more in spans for step in range(more + 1)]
    text = separator.join(words)
    assert read_deals(MARIA, text) == expected
    place, slip = data.draw(st.integers(0, len(text))), data.draw(st.sampled_from("xO?\0\u0663"))
    with pytest.raises(InputError):
        read_deals(MARIA, text[:place] + slip + text[place:])


@given(
    st.lists(st.sampled_from([*"0179-:,;_e.+# ", "test", "daily", "pysol:", "9" * 20]), max_size=6)
)
def test_odd_text_is_read_or_refused_and_a_plain_number_is_read(pieces):
    try:
        deals = read_deals(MARIA, "".join(pieces))
    except InputError:
        assert not re.fullmatch(" *[0-9]{1,18} *", "".join(pieces))
    else:
        assert read_deals(MARIA, [deals[0], deals[-1]]) == [deals[0], deals[-1]]


class Frame(dict):
    """Like a data frame, it iterates over the names of its columns."""

    columns = property(dict.keys)


def test_deals_as_python_values():
    for deals in (np.arange(3), range(3), [np.uint8(0), np.array(1), "2"], io.StringIO("0\n1-2")):
        found = read_deals(MARIA, deals)
        assert found == [0, 1, 2] and {type(deal) for deal in found} == {int}
    assert read_deals(MARIA, Frame({0: [5], "deal": [617]})) == [617]
    for deals in (Frame({0: [617]}), [1.0], [True], np.zeros((2, 2), int), [], None):
        with pytest.raises(InputError, match="deal"):
            read_deals(MARIA, deals)


def test_a_set_knows_its_files_and_is_not_read_again(saved, monkeypatch):
    path = saved("1\n2\n")
    monkeypatch.chdir(path.parent)
    deals = read_deals(MARIA, [7, path.name])
    path.unlink()
    for twin in (deals, copy.deepcopy(deals), pickle.loads(pickle.dumps(deals))):
        assert read_deals(MARIA, twin) == [7, 1, 2] and twin.files == [path]
    assert read_deals(MARIA, "test:1").files == []
    with pytest.raises(InputError, match="of maria, not of streets"):
        read_deals(find_variant("streets"), deals)


@needs_named_pipes
@pytest.mark.parametrize("form", ["{}\n", "{0},{0}\n", "[{}]\n"], ids=["list", "table", "json"])
def test_a_pipe_gives_every_deal(tmp_path, form):
    numbers, pipe = list(range(10_000, 11_400)), tmp_path / "pipe"
    text = "row,deal\n" * ("," in form) + "".join(map(form.format, numbers))
    os.mkfifo(pipe)
    writer = threading.Thread(target=pipe.write_text, args=[text], daemon=True)
    writer.start()
    assert read_deals(MARIA, str(pipe)) == numbers
    writer.join()


def test_a_dash_reads_standard_input(saved, monkeypatch):
    with saved("617\n618\n").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        deals = read_deals(MARIA, "-")
        assert deals == [617, 618] and deals.files == [Path("/dev/stdin").absolute()]
        assert not file.closed
    with saved("617\nsix\n").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        with pytest.raises(InputError, match="standard input, line 2"):
            read_deals(MARIA, "-")
