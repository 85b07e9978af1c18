"""A class that numbers its answers, and uses the questions' names as ordinary words."""

import json

import pytest

import symcausal as sc
from tests.grading.marking import BACK_DOOR, QUESTIONS

KINDS = {"backdoor": "backdoor", "sep": "collider", "bow": "bow", "bayes": "bayes"}
PROBLEM = "\n".join(f"question {name}\n{QUESTIONS[kind]}" for name, kind in KINDS.items())
ALIGNED = r"""\begin{align*} P(y|do(x)) &= \sum_z P(y|do(x),z) P(z|do(x)) \\
&= \sum_z P(y|x,z) P(z) \end{align*}
"""
PLAIN = (BACK_DOOR, "no", "not identifiable", "0.93")
MENTIONS = (
    f"Use the back-door formula.\n{BACK_DOOR}",
    "No. Conditioning on B opens a path, though not a back-door path.",
    "no back-door set blocks the path. It is not identifiable.",
    "By Bayes' rule, P(E=1|C=1) = 0.42/0.45 = 0.933",
)
LATEX = (
    f"By the back-door criterion,\n{ALIGNED}",
    r"$\boxed{\text{No}}$",
    "There is an open back-door path, and the effect is not identifiable.",
    r"$\boxed{0.93}$",
)
STEPS = """1. P(y|do(x)) = sum_z P(y|do(x),z) P(z|do(x))
2. = sum_z P(y|x,z) P(z|do(x))
3. = sum_z P(y|x,z) P(z)
"""
REST = "2. no\n3. not identifiable\n4. 0.93\n"


def marks(folder, suffix, text):
    """The points for each question, with a question mark where a person must look."""
    if suffix == ".ipynb":
        cells = [
            {"cell_type": "code" if cell.startswith("print") else "markdown", "source": cell}
            for cell in text.split("\n\n")
        ]
        text = json.dumps({"cells": cells})
    elif suffix == ".tex":
        text = f"\\documentclass{{article}}\n\\begin{{document}}\n{text}\n\\end{{document}}"
    (path := folder / f"ann{suffix}").write_text(text, encoding="utf-8")
    (record,) = sc.grade(path, PROBLEM, feedback=False).submissions
    return " ".join(f"{each['points']:g}{'?' * each['review']}" for each in record["questions"])


def labelled(label, answers):
    counters = zip("1234", "abcd", ("I", "II", "III", "IV"), answers, strict=True)
    return "\n\n".join(
        label.replace("<1>", digit).replace("<a>", letter).replace("<I>", roman) + answer
        for digit, letter, roman, answer in counters
    )


@pytest.mark.parametrize("answers", [PLAIN, MENTIONS], ids=["plain", "mentions"])
@pytest.mark.parametrize(
    ("suffix", "label"),
    [
        *((".txt", label) for label in ("<1>. ", "<1>) ", "<1>: ", "[<1>] ", "<1> - ", "<a>) ", "<I>. ")),
        *((".txt", label) for label in ("Q<1>: ", "Problem <1>\n", "A<1>: ", "#<1>\n")),
        *((".md", label) for label in ("<1>. ", "1. ", "**<1>.** ", "**Exercise <1>**: ", "## <1>.\n")),
        (".ipynb", "### Q<1>\n"),
    ],
)
def test_labels(tmp_path, suffix, label, answers):
    assert marks(tmp_path, suffix, labelled(label, answers)) == "1 1 1 1"


@pytest.mark.parametrize(
    "label",
    [
        r"\textbf{Problem <1>.} ",
        r"\noindent\textbf{<1>.} ",
        r"\vspace{1em}\noindent{\bf Problem <1>.} ",
        r"\bigskip \textbf{\large Problem <1>:} ",
        r"\item ",
        r"\item[<1>.] ",
    ],
)
def test_labels_in_latex(tmp_path, label):
    text = labelled(label, LATEX)
    text = rf"\begin{{enumerate}}{text}\end{{enumerate}}" if "item" in label else text
    assert marks(tmp_path, ".tex", text) == "1 1 1 1"


@pytest.mark.parametrize(
    "text",
    [
        f"1.\n{STEPS}{REST}",
        f"1. In steps:\n  1. Condition on Z.\n  2. Apply rule 2.\n{BACK_DOOR}{REST}",
        f"1. backdoor\n{BACK_DOOR}{REST}",
        f"2. no\n4. 0.93\n3. not identifiable\n1. {BACK_DOOR}",
        f"1. bayes\n0.93\n2. sep: no\n3. backdoor\n{BACK_DOOR}4. bow\nnot identifiable",
        f"# Homework on back-door paths\n1. {BACK_DOOR}{REST}",
        f"1. I worked alone.\n2. I used the notes.\nbackdoor: {BACK_DOOR}sep: no\nbow: not identifiable\n"
        "bayes: 0.93",
    ],
)
def test_the_outline_of_a_file(tmp_path, text):
    assert marks(tmp_path, ".txt", text) == "1 1 1 1"


@pytest.mark.parametrize(
    "opening",
    [
        "Back-door: blocked by nothing.",
        "**Back-door.** The path is open.",
        "### Why back-door adjustment is of no use",
        "Problem 1 had a back-door set.",
    ],
)
def test_an_answer_may_open_with_another_question(tmp_path, opening):
    answers = (*PLAIN[:2], f"{opening}\n\nThe effect is not identifiable.", PLAIN[3])
    assert marks(tmp_path, ".md", labelled("## Problem <1>\n", answers)) == "1 1 1 1"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. P(y|do(x)) = sum_z P(y|x,z)P(z)  by back-door\n2. no", "0.25 1 0 0"),
        (f"backdoor\n{STEPS}", "1 0 0 0"),
        (STEPS, "1 0 0 0"),
        ("Problem 3\nBack-door: blocked by nothing.\nIt is not identifiable.", "0 0 1 0"),
        (f"1. {BACK_DOOR}2. Yes\n4. By Bayes, P(E=1|C=1) = 0.6", "1 0 0 0"),
    ],
)
def test_wrong_and_missing_answers_need_nobody(tmp_path, text, expected):
    assert marks(tmp_path, ".txt", text) == expected


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        (".txt", "2) no  3) not identifiable", "0 1 0? 0"),
        (".txt", "Question 1\nI leave this out.\n3. not identifiable", "0? 0 0? 0"),
        (".txt", "2. Two facts:\n1. B is a collider\n2. So no\n3. not identifiable", "0? 0? 0? 0?"),
        (".txt", labelled("Exercise 3.<1>\n", PLAIN), "0? 0? 0? 0?"),
        (".md", "## 3. Why back-door is of no use\nNot identifiable.", "0? 0 0? 0"),
        (".md", "| 2 | no |\n|---|---|\n| 4 | 0.93 |\n\n## Q3\nNot identifiable.", "0? 0? 1 0?"),
        (".tex", rf"\section{{Back-door}}{ALIGNED}\section{{Colliders}} No.", "1 0? 0? 0?"),
        (".tex", r"\section{Problem 1}\includegraphics{scan.png}\section{Problem 2} No.", "0? 1 0 0"),
        (".ipynb", "## Q2\nno\n\n## Q4\n\nprint(0.42 / 0.45)", "0 1 0 0?"),
    ],
)
def test_work_that_may_be_lost_goes_to_a_person(tmp_path, suffix, text, expected):
    assert marks(tmp_path, suffix, text) == expected
