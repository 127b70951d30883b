"""Lists, tables and JSON, as people and programs save them."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solitaire_gym import Game, InputError
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals, start_table

MARIA = find_variant("maria")
POSITION = Game.deal("maria", 7).to_dict()
LINE = json.dumps(POSITION)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "1\r\n\r\n 2 \r\n30",
        "1\r2\r30\r",
        "# à moi\n1, 2 # two\n30;\n",
        'My deals for week 12\n\nDeal\n"1"\n"2"\n"30"\n',
        "Hard deals, from May\n1\n2\n30\n",
        "3 hard deals\n1\n2\n30\n",
        "Deal number\n1 2\n30\n",
        "deal,,\n1,,\n2.0,,\n,,\n30,,\n",
        '"x"\n1\n2\n30\n',
        "1.000000000000000000e+00\n2.000000000000000000e+00\n3.000000000000000000e+01\n",
        "[1, 2,\n 30]",
        '[1.0, "2", {"deal": 30, "score": 5}]',
        "\n" * 10_001 + "1\n2\n30",
    ],
    ids=lambda text: text.lstrip()[:20],
)
def test_lists(saved, text, encoding):
    assert read_deals(MARIA, str(saved(text, encoding))) == [1, 2, 30]


@pytest.mark.parametrize(
    ("text", "deals"),
    [
        ("100,200,300\n", [100, 200, 300]),
        ("617 618\n619 620\n", [617, 618, 619, 620]),
        ("1,2,3\n4,100\n", [1, 2, 3, 4, 100]),
        ("1, 2, 3\n4, 5, 6\n", [1, 2, 3, 4, 5, 6]),
        ("pysol:#617 # mine\n", ["pysol:617"]),
        ('deal\n"5","17"\n"30","41"\n', [5, 17, 30, 41]),
        ("1\n\ufeff2\n", [1, 2]),
        ("Test\n617\n618\n", [617, 618]),
        ("Endgame1-test\n617\n618\n", [617, 618]),
        ("Winnable,,\n617,,\n\nTest:\npysol:618\n", [617, "pysol:618"]),
        ("test:1\n617\n", [2_000_000, 617]),
        ("Hard ones: 617 618 619\n700\n", [617, 618, 619, 700]),
        ("Hard: 617\nWeek 12 = [700, 701]\nTotal: 3\n", [617, 700, 701]),
        ("Deal #617\nDeal #618\n", [617, 618]),
        ("2024-05-01\nHard ones\n- 617\n\nEasy ones\n1. 700\n", [617, 700]),
        ("9 3 7 1 5\n8 2 6 4 0\n", [9, 3, 7, 1, 5, 8, 2, 6, 4, 0]),
    ],
)
def test_lists_that_only_look_doubtful(saved, text, deals):
    assert read_deals(MARIA, saved(text)) == deals


TABLES = {
    "pandas": ",deal\n0,617\n1,2000000\n",
    "pandas, saved twice": ",Unnamed: 0,deal,won\n0,0,617.0,True\n1,1,2000000.0,False\n",
    "pandas series": ",0\n0,617\n1,2000000\n",
    "pandas to_string": "      deal\n0      617\n1  2000000\n",
    "pandas to_markdown": "|    | deal |\n|---:|-----:|\n|  0 |  617 |\n|  1 | 2e+06 |\n",
    "write.csv": '"","deal","note"\n"1",617,"hard, #1"\n"2",2e+06,NA\n',
    "write.csv2": '"";"rate";"deal"\n"1";0,5;617\n"2";0,25;2e+06\n',
    "write.csv of a vector": '"","x"\n"1",617\n"2",2e+06\n',
    "write.table": '"deal" "score"\n"4" 617 500\n"9" 2e+06 480\n',
    "write.table, one column": '"deal"\n"1" 617\n"2" 2e+06\n',
    "savetxt": "# deal score\n6.170000e+02 5\n2.000000e+06 4\n",
    "savetxt with commas": "# score,deal\n5,617\n4,2000000\n",
    "titles": "Deals;;\nWeek;3;\n;;\nNo; DEAL ;Note\n1;617;\n;;\n2;2000000;x\n",
    "Excel's sep line": "sep=;\ndeal;score\n617;500\n2000000;1\n",
    "a note of two lines": 'note\tDeal #\n"one\n\n# 5\t6"\t617\ntwo\t2000000\n',
    "a column named #": "#,deal\n1,617\n# a comment, too\n2,2000000\n",
    "joined": "deal,score\n617,500\ndeal,score\n2000000,3\n",
    "a total": "name,deal\na,617\nb,2000000\nTotal,2000617\n",
    "fenced": "```csv\nname,deal\na,617\nb,2000000\n```\n",
    "pandas, sorted": "      deal\n2      617\n0  2000000\n",
    "decimal commas": ";deal\n0;617,0\n1;2000000,0\n",
    "typed": "deal, score\n617, 500  # hard\n2000000\n",
    "other names": "game,deals,deal\n1,5,617\n2,5,2000000\n",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_in_a_table_the_column_named_deal_counts(saved, text):
    assert read_deals(MARIA, saved(text)) == [617, 2_000_000]


@given(
    deals=st.lists(st.integers(0, 2**63 - 1), min_size=1, max_size=70),
    others=st.lists(st.sampled_from(["", "score", "note, long", "seed"]), min_size=1, max_size=3),
    notes=st.lists(st.text('12 ,;"#\na', max_size=5).map("n{}".format), min_size=1),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    place=st.integers(0, 3),
)
def test_any_table_is_read_exactly(deals, others, notes, delimiter, quoting, place):
    file = io.StringIO(newline=None)
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
    writer.writerow([*others[:place], "deal", *others[place:]])
    for row, deal in enumerate(deals):
        cells = [notes[(row + column) % len(notes)] for column in range(len(others))]
        writer.writerow([*cells[:place], deal, *cells[place:]])
    file.seek(0)
    assert read_deals(MARIA, file) == deals


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{LINE}\r\n\r\n# again\r\n{LINE.lower()}",
        json.dumps([POSITION, POSITION], indent=2),
        f"{json.dumps(POSITION, indent=1)}\n{LINE}\n",
        f"My positions\n{LINE}\n{LINE}\n",
        f"{LINE}{LINE}",
        f"```json\n{LINE}\n{LINE}\n```",
        f"{LINE},\n{LINE},\n",
    ],
    ids=range(7),
)
def test_positions(saved, text, encoding):
    deals = read_deals(MARIA, saved(text, encoding))
    assert [Game(start_table(MARIA, deal)).to_dict() for deal in deals] == [POSITION] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n2x\n", "line 2: '2x' is not a deal"),
        ("1O\n2\n", "line 1"),
        ("1\nthree\n", "line 2"),
        ("NA\n2\n", "line 1: 'na' is not a deal"),
        ("deal\nNaN\n2\n", "line 2: 'nan' is not a deal"),
        ("Mine\nDeal number\nabout three\n2\n", "line 3: 'about' is not a deal"),
        ("deal 3\n17\n", "line 1: write 3 alone"),
        ("Deal number 3\n17\n", "line 1: write 3 alone"),
        ("617 hard\n618 easy\n619\n620\n", "line 1: write 617 alone"),
        ("Mine\n617 very hard\n619\n", "line 2: write 617 alone"),
        ("pysol:617 (hard)\n619\n", "line 1: write pysol:617 alone"),
        ("test\n617\n", "line 1: this could be a set of deals or a title"),
        ("Test: 617\n618\n", "line 1: this could be a set of deals or a title"),
        ("Winnable, 617, 618\n", "line 1: this could be a set of deals or a title"),
        ("test 200\n", "line 1: 'test 200' is ambiguous"),
        ("Seed: 42\n617\n", "line 1: write 42 alone if it is a deal"),
        ("Game #617\n618\n", "line 1: write 617 alone if it is a deal"),
        ("I lost 617 twice\n700\n", "line 1: write 617 alone"),
        ("Try 17 and 18 first\n700\n", "line 1: write 17 alone"),
        ("617,1200\n618,1150\n", "line 1: .*looks like a table"),
        ("617\t1200\t35\n618\t1150\t40\n", "line 1: .*looks like a table"),
        ("1\n#N/A\n2\n", "line 2: '#n/a' is not a deal"),
        ("deal\n#VALUE!\n2\n", "line 2: '#value!' is not a deal"),
        ("1\n9-3\n", "line 2: .*backwards"),
        ("12,345\n67,890\n", "line 1: '12,345' is ambiguous"),
        ("123,456\n234,567\n", "line 1: '123,456' is ambiguous"),
        ("deal\n1,234\n2,345\n", "line 2: '1,234' is ambiguous"),
        ("617\n12 345\n", "line 2: '12 345' is ambiguous"),
        ("617\n1.234\n", "line 2: '1.234' is ambiguous"),
        ("1\N{NO-BREAK SPACE}234\n", "line 1: .*ambiguous"),
        ("1,234; 5,678\n", "line 1: .*ambiguous"),
        ("0,617\n1,618\n", "line 1: .*looks like a table"),
        ("617,1\n618,0\n619,1\n", "line 1: .*looks like a table"),
        ("game,score\n1,500\n", "line 1: .*no column named 'deal'"),
        ("game score\n1 5000\n", "line 1: this could be a title or"),
        (",score\n0,500\n1,480\n", "line 2: .*looks like a table"),
        ("rank,deal\n1,617\n#2,618\n", "line 3: '#2' may start a comment or a row"),
        ("Deal list\n5 17\n30 41\n", "line 1: this could be a title or a table's header"),
        ("# deal, hard\n5, 17\n30, 41\n", "line 1: this could be a title or a table's header"),
        (" score deal won\n0 5 617 1\n1 4 618 \n", "line 1: this could be a title or"),
        ("deal,deal\n1,2\n", "line 1: more than one column"),
        ('deal,score\n"1,234",5\n', "line 2: '1,234' is ambiguous"),
        ("deal,score\n7,5\n1,234,5\n", "line 3: this row has 3 cells"),
        (",deal\n0,617\n1,\n", "line 3: this row has no deal"),
        ("note,deal\na,617\nb\n", "line 3: this row has no deal"),
        ('note,deal\n"a\nb",617\nc,#N/A\n', "line 4: '#n/a' is not a deal"),
        ("deal,score\n617,5\n#N/A,5\n", "line 3: '#n/a' is not a deal"),
        ("deal,score\n617,5\nMean,5\n", "line 3: 'mean' is not a deal"),
        ('deal,note\n617,"open\n618,b\n', "line 2: cannot read this row"),
        ("deal,score\n1.23457E+11,5\n", "line 2: .*may have lost digits"),
        (",deal\n0,4.611686018427388e+18\n", "line 2: .*may have lost digits"),
        (f"test:5\n{LINE}\n", "line 2"),
        ("[1] 617\n", "line 1: not valid JSON"),
        (f"{LINE}\n{LINE[:-30]}", "line 2: .*JSON"),
        (f"[\n{LINE},\n{{}}\n]", "line 3: the position has no 'variant'"),
        (f'{LINE[:-1]}, "stock": []}}', "line 1: duplicate key 'stock'"),
        (
            f"\n{json.dumps(Game.deal('streets', 1).to_dict())}",
            "line 2: .*of streets, not of maria",
        ),
        ("[" * 100_000, "nested"),
        ("# nothing\n", "no deals"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_is_refused_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_deals(MARIA, saved(text))
