import json

import pytest

import symcausal as sc
from symcausal.grading.parts import TITLE_WORDS
from tests.grading.marking import BACK_DOOR, QUESTIONS

NO, NUMBER = "No, they are dependent.", "P(E=1|C=1) = 0.93"


def graded(folder, files, names=("backdoor", "separation", "bayes")):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    bodies = (QUESTIONS[kind] for kind in ("backdoor", "collider", "bayes"))
    problem = "\n".join(f"question {name}\n{body}" for name, body in zip(names, bodies, strict=True))
    (record,) = sc.grade(folder, problem, feedback=False).submissions
    return record


def points(record):
    return [question["points"] for question in record["questions"]]


@pytest.mark.parametrize(
    ("suffix", "title"),
    [
        (".causal", "question {name}\n"),
        (".causal", "Question {name}, 4 points\n"),
        (".causal", "# Question {number}: {Name}\n"),
        (".causal", "# ---- {name} ----\n"),
        (".txt", "QUESTION: {NAME}\n=========\n"),
        (".txt", "{Name}\n"),
        (".txt", "{name}: "),
        (".txt", "Question {name}: "),
        (".txt", "Q{number}. "),
        (".txt", "Problem {number} ({name})\n"),
        (".txt", "Answer to question {number}\n"),
        (".txt", "{number}) "),
        (".txt", "({letter}) "),
        (".md", "## {Name}\n"),
        (".md", "question {name}\n"),
        (".md", "### {number}. The {name} question [2 pts]\n"),
        (".md", "## My solution to the {name} exercise\n\n"),
        (".md", "**Question {name}.** "),
        (".md", "{Name}\n---\n"),
        (".md", "{number}. "),
    ],
)
def test_the_spellings_of_a_title(tmp_path, suffix, title):
    answers = {"backdoor": BACK_DOOR, "separation": NO, "bayes": NUMBER}
    parts = [
        title.format(name=name, Name=name.title(), NAME=name.upper(), number=number, letter="abc"[number - 1])
        + answer
        for number, (name, answer) in enumerate(answers.items(), 1)
    ]
    in_order = parts[:: -1 if "name" in title.lower() else 1]
    record = graded(tmp_path, {f"ann{suffix}": "Homework 2\nName: Ann\n\n" + "\n\n".join(in_order)})
    assert (points(record), record["review"]) == ([1, 1, 1], False), record


LATEX = [
    r"\begin{align} P(y|\doo(x)) &= \sum_z P(y|\doo(x),z) P(z|\doo(x)) \\ "
    r"&= \sum_z P(y|x,z) P(z) \end{align}",
    "Since $B$ is a collider, $A \\dep C\n\\mid B$.",
    r"It is about $93\%$.",
]
PREAMBLE = r"""\documentclass{article}
\newcommand{\doo}{\mathrm{do}} \newcommand{\dep}{\not\!\perp\!\!\!\perp} \newcommand{\q}[1]{\section*{#1}}
\begin{document}
"""


@pytest.mark.parametrize(
    "title",
    [
        r"\section*{Question NAME}",
        r"\q{NAME}",
        r"\noindent\textbf{Question NAME.}",
        r"\item",
        r"\item[NAME]",
        r"\paragraph{NAME:}",
    ],
)
def test_titles_in_latex(tmp_path, title):
    names = ("Back-door", "separation", "Bayes")
    body = "\n".join(
        f"{title.replace('NAME', name)} {answer}" for name, answer in zip(names, LATEX, strict=True)
    )
    record = graded(
        tmp_path,
        {"ann.tex": rf"{PREAMBLE}\begin{{enumerate}}" + f"\n{body}\n" + r"\end{enumerate}\end{document}"},
    )
    assert (points(record), record["review"]) == ([1, 1, 1], False), record


def test_a_notebook(tmp_path):
    texts = ["# Question bayes", "$P(E=1|C=1) = 14/15$", "## separation\n" + NO, "## backdoor", BACK_DOOR]
    cells = [{"cell_type": "markdown", "source": text} for text in texts]
    assert points(graded(tmp_path, {"ann.ipynb": json.dumps({"cells": cells})})) == [1, 1, 1]


@pytest.mark.parametrize(
    "names", [("1", "2", "12"), ("q1", "q2", "q3"), ("1a", "1b", "2"), ("a", "b", "c"), ("1.1", "1.2", "2")]
)
@pytest.mark.parametrize("title", ["question {}", "## {}", "Question {}."])
def test_short_names(tmp_path, names, title):
    answers = (f"Step 1: {BACK_DOOR}", "A and C are dependent given B.", "Answer: 0.93")
    text = "\n".join(f"{title.format(name)}\n{answer}" for name, answer in zip(names, answers, strict=True))
    assert points(graded(tmp_path, {"ann.txt": text}, names)) == [1, 1, 1]


def test_a_name_inside_another_answer_is_no_title(tmp_path):
    text = f"## Question backdoor\n### No need for Bayes\nBayes: not needed.\n{BACK_DOOR}\n"
    text += f"## Question bayes\n{NUMBER}"
    assert points(graded(tmp_path, {"ann.md": text})) == [1, 0, 1]


@pytest.mark.parametrize("mention", ["# no need for Bayes", "Answer: Bayes is not needed.", "Bayes: no."])
def test_a_mention_of_a_question_that_is_left_out_takes_no_lines(tmp_path, mention):
    text = "question\xa0backdoor\n" + BACK_DOOR.replace("rule 2\n", f"rule 2\n{mention}\n")
    assert points(graded(tmp_path, {"ann.causal": text})) == [1, 0, 0]


def test_answers_under_the_wrong_titles_earn_nothing(tmp_path):
    text = f"question bayes\n{BACK_DOOR}question backdoor\n{NO}\nquestion separation\n{NUMBER}"
    assert points(graded(tmp_path, {"ann.txt": text})) == [0, 0, 0]


def test_work_under_no_title_goes_to_a_person(tmp_path):
    record = graded(tmp_path, {"ann.txt": f"{BACK_DOOR}question seperation\n{NO}"})
    assert points(record) == [0, 1, 0] and record["questions"][0]["review"]


def test_a_question_that_is_left_out_needs_nobody(tmp_path):
    record = graded(tmp_path, {"ann.txt": f"question separation\n{NO}\nquestion bayes, 2 points\n"})
    assert (points(record), record["review"]) == ([0, 1, 0], False)


@pytest.mark.parametrize(("second", "earned"), [(NO, 1), ("Yes", 0)])
def test_a_question_that_is_answered_twice(tmp_path, second, earned):
    record = graded(
        tmp_path, {"ann.txt": f"question separation\n{NO}\nquestion bayes\n{NUMBER}\n## Separation\n{second}"}
    )
    assert (points(record), record["review"]) == ([0, earned, 1], not earned)


def test_a_folder_with_a_file_for_each_question(tmp_path):
    files = {"ann/backdoor.causal": BACK_DOOR, "ann/q2.txt": NO, "ann/rest.md": f"# bayes\n{NUMBER}"}
    assert points(graded(tmp_path, files)) == [1, 1, 1]


def test_an_included_file_is_read_once(tmp_path):
    main = PREAMBLE + r"\section{backdoor}\input{parts/a} \end{document}"
    (tmp_path / "ann").mkdir()
    record = graded(tmp_path, {"ann/main.tex": main, "ann/parts/a.tex": LATEX[0]})
    assert (points(record), record["review"]) == ([1, 0, 0], False)


PARTS = ("1", "2a", "2b")


@pytest.mark.parametrize(
    ("suffix", "first", "second", "third"),
    [
        (".txt", "1. ", "2a. ", "2b. "),
        (".txt", "1) ", "2 (a) ", "(b) "),
        (".txt", "1. ", "2.\na) ", "b) "),
        (".txt", "Question 1\n", "2a ", "2b: "),
        (".txt", "Problem 1\n", "Problem 2, part a\n", "Part b: "),
        (".md", "## Question 1\n", "## Question 2\na) ", "b) "),
        (".md", "## 1\n", "## 2\n### Part (a)\n", "### Part (b)\n"),
        (".md", "**Q1.**\n", "**Q2.** (a) ", "**(b)** "),
    ],
)
def test_lettered_parts(tmp_path, suffix, first, second, third):
    text = f"{first}{BACK_DOOR}\n{second}{NO}\n\n{third}{NUMBER}"
    record = graded(tmp_path, {f"ann{suffix}": text}, PARTS)
    assert (points(record), record["review"]) == ([1, 1, 1], False), record


@pytest.mark.parametrize("title", [r"\subsection*{(L)}", r"\item", r"\item[(L)]", r"\textbf{L)}"])
def test_lettered_parts_in_latex(tmp_path, title):
    parts = f"{title.replace('L', 'a')} {LATEX[1]}\n\n{title.replace('L', 'b')} {LATEX[2]}"
    parts = rf"\begin{{enumerate}}{parts}\end{{enumerate}}" if "item" in title else parts
    text = f"{PREAMBLE}\\section*{{Problem 1}}{LATEX[0]}\n\\section*{{Problem 2}}\n{parts}\n\\end{{document}}"
    record = graded(tmp_path, {"ann.tex": text}, PARTS)
    assert (points(record), record["review"]) == ([1, 1, 1], False), record


def test_a_letter_under_another_question_is_no_part(tmp_path):
    text = f"Question 2\n(a) {NO}\nQuestion 1\n(b) We use the do-calculus.\n{BACK_DOOR}"
    assert points(graded(tmp_path, {"ann.txt": text}, PARTS)) == [1, 1, 0]


@pytest.mark.parametrize("word", sorted(TITLE_WORDS))
def test_any_title_word_may_stand_above_lettered_parts(tmp_path, word):
    text = f"Question 1\n{BACK_DOOR}\n{word.capitalize()} 2\n(a) {NO}\n\n(b) {NUMBER}"
    record = graded(tmp_path, {"ann.txt": text}, PARTS)
    assert (points(record), record["review"]) == ([1, 1, 1], False), record


@pytest.mark.parametrize("result", ["Answer 2", "Solution 7"])
def test_a_result_does_not_end_the_lettered_parts(tmp_path, result):
    text = f"Question 1\n{BACK_DOOR}\nQuestion 2\n(a) {NO}\n{result}\n\n(b) {NUMBER}"
    assert points(graded(tmp_path, {"ann.txt": text}, PARTS))[2] == 1


@pytest.mark.parametrize("title", ["Question 2", "Question 7"])
def test_words_under_a_title_that_is_no_question_go_to_a_person(tmp_path, title):
    record = graded(tmp_path, {"ann.txt": f"Question 1\n{BACK_DOOR}{title}\nNo. About 0.93."}, PARTS)
    assert [question["review"] for question in record["questions"]] == [False, True, True]


def test_a_numbered_comment_is_not_the_title_above_some_parts(tmp_path):
    work = BACK_DOOR.replace("rule 2\n", "rule 2\n# 2. now drop the intervention\n")
    assert points(graded(tmp_path, {"ann.causal": f"question 1\n{work}2a. {NO}"}, PARTS)) == [1, 1, 0]


@pytest.mark.parametrize(
    ("names", "label"),
    [(("1", "2.1", "2.2"), "2.1"), (("backdoor", "separation", "bayes"), "2."), (("1", "2", "3"), "II.")],
)
def test_a_missing_answer_goes_to_a_person_if_a_line_has_its_number(tmp_path, names, label):
    record = graded(tmp_path, {"ann.txt": f"Problem 1\n{BACK_DOOR}{label} {NO}"}, names)
    assert [question["review"] for question in record["questions"]] == [False, True, False]
