import json
import random

import pytest

import symcausal as sc
from symcausal.base.source import Source
from symcausal.read.files import read_claims
from symcausal.read.problem import Options
from tests import cases
from tests.common import BACK_DOOR, EXAMPLES, run
from tests.read.reports import check, letters
from tests.read.test_documents import styles

TRUE = r"$$P(z \mid do(x)) = P(z)$$"


def read(path, **options):
    return read_claims(Source.read(path), Options(sc.Graph(BACK_DOOR).diagram, **options))


@pytest.mark.parametrize(("style", "suffix"), [("latex", ".tex"), ("markdown", ".md")])
@pytest.mark.parametrize(
    "row",
    cases.rows("identify", lambda row: row["identifiable"] and not row.get("given"))[::6],
    ids=lambda row: row["id"],
)
def test_our_own_proofs_pass(row, style, suffix, tmp_path):
    written = run("identify", row["query"], "--graph", row["graph"], "--steps", "--format", style).stdout
    report = check(tmp_path, written, suffix, row["graph"])
    proof = sc.identify(row["query"], row["graph"]).to_dict(steps=True)["steps"]
    assert [(step["verdict"], step["reason"]) for step in report.steps] == [("proved", "ok")] * len(proof)


@pytest.mark.parametrize(
    ("name", "verdicts", "origin"),
    [
        ("paper.tex", "pppp", "the TikZ graph on line 10"),
        ("notes.qmd", "ppr", "the ggdag graph on line 6"),
    ],
)
def test_the_examples(name, verdicts, origin):
    report = sc.check_file(EXAMPLES / "documents" / name)
    assert letters(report) == verdicts
    assert {checked.chain.graph_origin for checked in report.files[0].chains} == {origin}


def test_steps_have_true_lines_and_other_mathematics_is_counted(tmp_path):
    text = "$a$\r\n%$b$\r\n\\begin{align}\r\nP(z|do(x))\r\n&= P(z) \\\\\r\n&= P(z) \\foo\r\n\\end{align} $1$"
    (tmp_path / "a.tex").write_bytes(b"\xef\xbb\xbf" + text.encode())
    reading = read(tmp_path / "a.tex")
    good, bad = reading.chains[0].links
    assert (reading.chains[0].line, good.place.line, reading.passed_over) == (4, 5, 2)
    assert (bad.error.place.line, bad.error.place.column) == (6, 9) and r"\foo" in bad.error.message


def test_a_notebook_gives_cell_and_line(tmp_path):
    cells = [
        {"cell_type": "code", "source": ["# symcausal graph: Z -> X\n", "print('$P(x) = P(z)$')"]},
        {"cell_type": "markdown", "source": r"$\newcommand{\Do}{\mathrm{do}}$"},
        {"cell_type": "markdown", "source": ["Then\n", "\n", "$$P(z|\\Do(x)) = P(z|x)$$"]},
    ]
    report = check(tmp_path, json.dumps({"cells": cells}), ".ipynb")
    chain = report.files[0].chains[0].chain
    assert letters(report) == "r" and chain.links[0].place.where == "line 3 of cell 3"
    assert chain.graph_origin == "the graph on line 1 of cell 1"


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', '{"cells": [{"source": [1]}]}', "[" * 100_000])
def test_a_broken_notebook_is_bad_input(text, tmp_path):
    with pytest.raises(sc.InputError):
        check(tmp_path, text, ".ipynb")


def test_macros_come_from_other_files(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "mine.sty").write_text(r"\newcommand{\set}[1]{do(#1)}")
    (tmp_path / "parts/one.tex").write_text("\\def\\when{\\mid}\n$P(z \\when \\set x) = \\prob(z)$")
    (tmp_path / "a.tex").write_text(r"\usepackage{amsmath,mine} \input{parts/one}")
    (link,) = read(tmp_path / "a.tex", macros=(Source(r"\def\prob{P}"),)).chains[0].links
    assert (link.place.path, link.place.line) == (str(tmp_path / "parts/one.tex"), 2)
    assert link.left.do and link.right.outcomes == link.left.outcomes


@pytest.mark.parametrize("name", ["../other", "{tmp}/other.tex", "link", "a", "missing"])
def test_input_stays_in_the_folder(name, tmp_path):
    (tmp_path / "other.tex").write_text("$P(x) = P(y)$")
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "other.tex")
    (tmp_path / "paper/a.tex").write_text(rf"\input{{{name.format(tmp=tmp_path)}}} {TRUE}")
    reading = read(tmp_path / "paper/a.tex")
    assert len(reading.chains) == 1 and "was not read" in reading.notes[0]


def test_a_document_full_of_endless_macros_is_refused(tmp_path):
    with pytest.raises(sc.InputError, match="macros expand to more than"):
        check(tmp_path, r"\def\a{" + r"\a" * 2000 + "}" + r" $\a$" * 100, ".tex")


def test_a_document_cannot_change_the_problem(tmp_path):
    drawn = "```mermaid\ngraph TD\nX --> Y\n```\n"
    (tmp_path / "a.md").write_text(f"{drawn}<!-- symcausal graph: X -> Y -->\n$$Q = P(y|x)$$")
    problem = Source(f"graph: {BACK_DOOR}\nlet Q = P(y|do(x))", "task.causal")
    reading = read_claims(Source.read(tmp_path / "a.md"), Options(problem=problem))
    assert "Z" in reading.chains[0].setting.graph.declared and "is ignored" in reading.notes[0]


def test_text_with_no_suffix_is_a_document_only_if_it_plainly_is():
    assert letters(sc.check(f"We find that {TRUE}", BACK_DOOR)) == "p"
    assert not read_claims(Source(r"$P(x \mid y) = P(x)$"), Options()).is_document


def test_mutated_documents_never_crash():
    chance = random.Random(8)
    documents = [own.values[:2] for own in styles()]
    for _ in range(400):
        text, suffix = chance.choice(documents)
        for _ in range(chance.randint(1, 4)):
            at, piece = (
                chance.randrange(len(text) + 1),
                chance.choice([*"{}()[]$&=_^%|\\\n", "", r"\\", r"\text"]),
            )
            text = text[:at] + piece + text[at + chance.choice([0, 1, 9]) :]
        try:
            reading = read_claims(Source(text, f"a{suffix}"), Options(sc.Graph(BACK_DOOR).diagram))
        except sc.InputError as error:
            assert error.message
        else:
            assert all(
                0 < link.place.line <= text.count("\n") + 1 for own in reading.chains for link in own.links
            )


def test_an_unreadable_formula_is_not_also_passed_over():
    reading = read_claims(Source(r"\def\a{\a\a} $P(x) = \a$ $x^2$", "a.tex"), Options())
    assert reading.passed_over == 1 and "for ever" in reading.chains[0].links[0].error.message
