"""Documents that are built to be slow get an answer or a refusal. `bench_documents` times them."""

import json
from random import Random

import pytest

import symcausal as sc
from symcausal.base.allowance import EXHAUSTED

TRUE = "\n\n$$P(a,b) = P(a|b) P(b)$$\n"


def notebook_of_pictures():
    picture = {"output_type": "display_data", "data": {"image/png": "iVBOR" * 420_000}}
    cells = [{"cell_type": "code", "source": "plot()", "outputs": [picture]}] * 10
    return json.dumps({"cells": [*cells, {"cell_type": "markdown", "source": TRUE}]})


def hard_steps(count):
    products = (" ".join(f"(P(a{step}_{n})+P(b{n}))" for n in range(2, 18)) for step in range(count))
    return "".join(f"{product} = 2\n" for product in products)


# Each with the verdicts on its steps, or words of its refusal.
EXTREMES = {
    "blank lines in mermaid.md": (
        lambda: "```mermaid\ngraph LR" + "\n" * 100_000 + "A-->B\n```" + TRUE,
        "proved",
    ),
    "60,000 backticks.md": (lambda: "Text " + "`" * 60_000 + TRUE, "proved"),
    "30,000 digits.tex": (lambda: f"$P(a) = P(a) + {'1' * 30_000}$" + TRUE, "proved unreadable"),
    "21 MB of pictures.ipynb": (notebook_of_pictures, "proved"),
    "loops with no values.tex": (lambda: "\\foreach\n" * 2_000 + TRUE, "proved"),
    "braces never closed.tex": (lambda: "\\section{" * 10_000 + TRUE, "a brace that is never closed"),
    "6,000 integrals.tex": (lambda: "$P(a) = " + r"\int s " * 6_000 + "P(s)$" + TRUE, "proved unreadable"),
    "brackets never closed.causal": (
        lambda: "P(a) = " + "P1(> " * 9_000 + "\n\nP(a) = P(a)",
        "proved unreadable",
    ),
    "nested variances.causal": (
        lambda: "Var_X[" * 25 + "X" + "]" * 25 + " = 0\n\nP(a) = P(a)",
        "proved unreadable",
    ),
    "nested variances.md": (
        lambda: "$$" + "Var_X[" * 25 + "X" + "]" * 25 + " = E[X]$$" + TRUE,
        "proved unreadable",
    ),
    "5,000 definitions.causal": (
        lambda: "".join(f"let Q{n} = P(y|x)\n" for n in range(5_000)) + "Q70 P(x) = Q4999 P(x) = P(x,y)",
        "proved",
    ),
    "names that double.causal": (
        lambda: (
            "let A0 = P(x)\n" + "".join(f"let A{n + 1} = A{n} A{n}\n" for n in range(15)) + "A15 = 1\n" * 99
        ),
        "more work to read than its size allows",
    ),
}


def outcome(path):
    (file,) = sc.check_files([path]).files
    return str(file.error or " ".join(sorted({step.decision.verdict for step in file.steps})))


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_document(tmp_path, name):
    text, expected = EXTREMES[name]
    (tmp_path / name).write_text(text())
    found = outcome(tmp_path / name)
    assert found == expected or (expected.count(" ") > 1 and expected in found)


def test_hard_steps_share_the_work_of_their_file_and_leave_some_for_easy_ones():
    steps = sc.check(hard_steps(10) + "P(a,b) = P(a|b) P(b)").steps
    assert [steps[at]["verdict"] for at in (0, 9, 10)] == ["refuted", "undecided", "proved"]
    assert steps[9]["limit"] == EXHAUSTED


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_runs_of_markup_never_crash_the_readers(tmp_path, suffix):
    marks = r"""` ``` $ $$ \[ \( { } [ ![ < <img <!-- <table> <td> | > - 1. # ::: \ % P( P(a)=
        \begin{align} \end{a} \begin{tabular}{c} \item \section \def \def\a{\a} \let \iffalse \fi
        \csname \foreach \tikz \input \only<"""
    random, path = Random(0), tmp_path / f"a{suffix}"
    for _ in range(40):
        runs = (random.choice([*marks.split(), "\n", " "]) * random.choice([1, 1, 2, 30]) for _ in range(8))
        path.write_text(TRUE + "".join(runs))
        assert "proved" in outcome(path)


def test_a_chapter_gets_what_an_earlier_one_defines_through_a_macro(tmp_path):
    main = r"\documentclass{book}\def\name#1{\gdef\joint{#1}}\begin{document}\input{a}\input{b}\input{c}"
    texts = {"main": main, "a": r"It is important that $x \in A$.", "b": r"\name{P(a,b)}"}
    for name, text in {**texts, "c": r"$\joint = P(a|b) P(b)$"}.items():
        (tmp_path / f"{name}.tex").write_text(text)
    assert outcome(tmp_path / "c.tex") == "proved"


def test_among_many_definitions_each_uses_the_latest_before_it():
    names = [f"let Q{n} = P(y{n})\n" for n in range(300)]
    text = "".join([*names, "let R = Q3 Q200\n", "let Q3 = P(z)\n", *names[100:], "let S = Q3\n"])
    steps = sc.check(text + "R = P(y3) P(y200)\n\nS = P(z)\n\nS = P(y3)").steps
    assert [step["verdict"] for step in steps] == ["proved", "proved", "refuted"]
