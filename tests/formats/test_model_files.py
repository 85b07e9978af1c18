"""CSV and BIF files, as people save them."""

from fractions import Fraction

import pytest

import symcausal as sc
from tests.common import EXAMPLES

BIF = (EXAMPLES / "models" / "sprinkler.bif").read_text(encoding="utf-8")
CELLS = "S,C,count\n1,1,20\n1,0,40\n0,1,10\n0,0,30\n"


def saved(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return sc.Model.read(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        CELLS,
        "\ufeff" + CELLS.replace(",", ";").replace("\n", "\r\n"),
        "Smoking, 2024\n\n" + CELLS.replace("\n", "\n,,\n") + "Source: a survey\n",
        "sep=;\nS;C;Probability\n1;1;0,2\n1;0;0,4\n0;1;0,1\n0;0;0,3\n",
        "S\tC\tpercent\n1\t1\t20\n1\t0\t40\n0\t1\t10\n0\t0\t30\n",
        CELLS.replace("count", "People"),
        CELLS + "Total,,100\n",
        '"","S","C","Freq"\n"1","1","1",20\n"2","1","0",40\n"3","0","1",10\n"4","0","0",30\n',
        "S,C\n" + "1,1\n" * 2 + "1,0\n" * 4 + "0,1\n" + "0,0\n" * 3,
        ",C,~C\nS,20,40\n~S,10,30\n",
        "Total,~C,C,\n60,40,20,S\n40,30,10,~S\n",
        CELLS.replace("\n1,1,", "\n１,1E+00,"),
        ",C,not C,Total\nS,20,40,60\nnot S,10,30,40\nTotal,30,70,\n",
        ",C=1,C=0\nS=1,0.2,0.4\nS=0,0.1,0.3\n",
        "S\\C,1,0,All\n1,20,40,60\n0,10,30,40\nAll,30,70,100\n",
        ",C,\nS,1,0\n1,20,40\n0,10,30\n",
        "C,0,1\nS,,\n0,30,10\n1,40,20\n",
        "G,S,C=1,C=0\na,1,15,30\n,0,5,10\nb,1,5,10\n,0,5,20\n",
        "| | c | c' |\n|---|---|---|\n| s | 20 | 40 |\n| s' | 10 | 30 |\n",
        'S,C,count\n1,1,"2,000"\n1,0,"4,000"\n0,1,"1,000"\n0,0,"3,000"\n',
    ],
)
def test_every_layout_gives_one_distribution(tmp_path, text):
    model = saved(tmp_path, text)
    assert [model.evaluate(query) for query in ("P(C=1|S=1)", "P(C=1)")] == [Fraction(1, 3), Fraction(3, 10)]


def test_words_are_values_in_any_case(tmp_path):
    model = saved(tmp_path, "Smoker,Cancer\nyes,Yes\nYES,no\nno,NO\n")
    assert model.evaluate("P(cancer=yes|smoker=yes)") == Fraction(1, 2)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (CELLS.replace("10", "-10"), 4, "negative"),
        (CELLS.replace("40", "many"), 3, "not a number"),
        (CELLS.replace("0,1,10", "0,,10"), 4, "missing"),
        (CELLS.replace("0,1,10", "0,#REF!,10"), 4, "missing"),
        (CELLS.replace("0,1,10", "0,1,10,5"), 4, "more cells"),
        (",C,~C,Total\nS,20,40,61\n~S,10,30,40\n", 2, "wrong margin"),
        (",C,~C\nS,20,40\n~S,10,30\nTotal,30,71\n", 4, "wrong margin"),
        ("S,C,p\n1,1,0.2\n1,0,0.4\n0,1,0.1\n", 4, "missing for S=0, C=0"),
        ("S;C;count\n1;1;1.200\n1;0;40\n", 2, "thousands"),
        ("S;C;count\n1;1;1.000\n1;0;40\n", 2, "thousands"),
        ("S,yes,no\n1,20,40\n0,10,30\n", 1, "no variable is named"),
        ("1,1,20\n1,0,40\n", 1, "name"),
    ],
)
def test_bad_tables_are_named_with_their_line(tmp_path, text, line, words):
    with pytest.raises(sc.InputError, match=words) as caught:
        saved(tmp_path, text)
    assert caught.value.place.line == line


def test_a_bif_table_lists_the_variable_slowest_and_may_have_comments():
    start, end = BIF.index("(dry) 0.9"), BIF.index("}", BIF.index("(dry) 0.9"))
    text = f'{BIF[:start]} property "a;b"; table 0.9 0.5 0.1 /* off */ 0.1 0.5 0.9; // done\n{BIF[end:]}'
    assert sc.Model(text).to_dict() == sc.Model(BIF).to_dict()


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("0.5, 0.5;\n  (wet)", "0.5, 0.4;\n  (wet)", 17, "sums to 0.9"),
        ("  (wet) 0.1, 0.9;\n", "", 15, "missing its row for Season=wet"),
        ("(wet)", "(damp)", 18, "no value damp"),
        ("0.9, 0.1", "1.1, -0.1", 16, "negative"),
        ("Grass | Season", "Grass | Weather", 20, "unknown variable"),
        ("[ 3 ]", "[ 4 ]", 4, "3 are listed"),
    ],
)
def test_bad_networks_are_named_with_their_line(old, new, line, words):
    with pytest.raises(sc.InputError, match=words) as caught:
        sc.Model(BIF.replace(old, new))
    assert caught.value.place.line == line


def test_a_long_file_counts_every_row_and_names_a_bad_one(tmp_path):
    rows = "S,C\n" + "1,1\n1,0\n1,0\n0,1\n" * 2_000 + "0,0\n"
    assert saved(tmp_path, rows).evaluate("P(C=1)") == Fraction(4_000, 8_001)
    with pytest.raises(sc.InputError, match="missing") as caught:
        saved(tmp_path, rows + "NA,1\n")
    assert caught.value.place.line == 8_003
