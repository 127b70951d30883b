import io
import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solitaire_gym import InputError
from solitaire_gym.common import reading
from solitaire_gym.common.reading import json_values, read_lines

VALUES = st.recursive(
    st.none() | st.integers() | st.text('[]{}",#\n', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("]}a", max_size=2), inner),
    max_leaves=8,
)
OBJECTS = st.lists(st.dictionaries(st.text("]}a", max_size=2), VALUES), min_size=1, max_size=6)


def values_in(text):
    return list(json_values("the file", enumerate(io.StringIO(text), 1)))


@pytest.mark.slow
@given(OBJECTS, st.sampled_from([None, 1]), st.booleans())
def test_json_values_come_back_with_their_lines_unless_cut_off(objects, indent, as_list):
    texts = [json.dumps(each, indent=indent) for each in objects]
    lines = [2 + sum(text.count("\n") + 1 for text in texts[:index]) for index in range(len(texts))]
    text = "[\n" + ",\n".join(texts) + "\n]" if as_list else "A title\n" + "\n".join(texts)
    assert values_in(text) == list(zip(lines, objects, strict=True))
    with pytest.raises(InputError, match="the JSON is cut off"):
        values_in(text[:-1])


@pytest.mark.parametrize("note", ["]", "["])
def test_the_decoder_reads_each_character_a_bounded_number_of_times(monkeypatch, note):
    class Counting(json.JSONDecoder):
        read = 0

        def raw_decode(self, text, place):
            end = len(text)
            try:
                value, end = super().raw_decode(text, place)
            finally:
                self.read += end - place
            return value, end

    monkeypatch.setattr(reading, "_DECODER", decoder := Counting())
    text = json.dumps([{"note": note * 3, "cards": ["AS"] * 10}] * 200, indent=1)
    assert len(values_in(text)) == 200 and decoder.read < 5 * len(text)


def test_a_value_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_ITEM_CHARACTERS", 100)
    assert len(values_in("[\n" + "1,\n" * 30 + "1]\n" + "2\n" * 100)) == 131
    with pytest.raises(InputError, match="line 1: this value is too long"):
        values_in("[\n" + "1,\n" * 40 + "1]\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_however_it_is_saved(tmp_path, encoding):
    (tmp_path / "file").write_bytes("T♥\r\nà\r".encode(encoding))
    assert list(read_lines(tmp_path / "file")) == [(1, "T♥\n"), (2, "à\n")]


def test_what_is_not_a_text_file_is_refused(tmp_path):
    (tmp_path / "picture").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    for name, message in [("picture", "not text"), ("absent", "cannot read"), (".", "cannot read")]:
        with pytest.raises(InputError, match=message):
            list(read_lines(tmp_path / name))


def test_the_size_limit_holds_for_a_pipe(monkeypatch):
    out_of, into = os.pipe()
    os.write(into, b"1\n" * 100)
    os.close(into)
    with open(out_of) as pipe, pytest.raises(InputError, match="limit of 50 bytes"):  # noqa: PTH123
        monkeypatch.setattr(sys, "stdin", pipe)
        list(read_lines("-", max_bytes=50))
