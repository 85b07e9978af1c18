"""The report on a document."""

import csv
import io
import json
import re
import shutil

import pytest

import symcausal as sc
from tests.common import run
from tests.write.test_latex import compiled

NOTES = r"""# Sensors

Assume $U \perp V \mid W$. Then
$$P(u,v \mid w) = P(u \mid v,w) P(v \mid w) = P(u \mid w) P(v \mid w)$$

# A chain

$$\begin{aligned} P(a,b,c,d)
&= P(a) P(b \mid a) P(c \mid a,b) P(d \mid a,b,c) \\
&= P(a) P(b \mid a) P(c \mid b) P(d \mid a,b,c) \\
&= P(a) P(b \mid a) P(c \mid b) P(d \mid c) \end{aligned}$$

$$P(c \mid a) = \sum_b P(c \mid b,a) P(b \mid a) = \sum_b P(c \mid b) P(b \mid a)$$
"""
FAULTS = r"""
# Faults

$$P(e \mid F=1) = \frac{P(e,F=1)}{P(F=1)} = P(e,F=1)$$

$$P(y) = \sum_x P(x,y) = 1 + \sum_x P(x,y)$$

$$P(g \mid h) = P(g \mid h) \oplus P(h)$$
"""
PARTS = [
    "Refuted (1)",
    "Likely slips (1)",
    "never stated (2)",
    "Premises taken from the text (1)",
    "The rest",
]


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes.md").write_text(NOTES + FAULTS)
    return tmp_path / "notes.md"


@pytest.mark.parametrize("style", ["text", "html"])
def test_the_parts_come_in_the_order_that_a_reader_wants(notes, style):
    report = run("check", notes, "--format", style).stdout
    assert re.findall("|".join(map(re.escape, PARTS)), report) == PARTS


def test_each_need_is_listed_once_with_its_steps_and_the_proved_steps_are_only_counted(notes):
    text = str(sc.check_file(notes))
    (entry,) = re.findall(r"^A _\|\|_ C \| B\n((?:  .*\n)+)", text, re.MULTILINE)
    assert re.findall(r"line (\d+):", entry) == ["10", "13"]
    assert "line 3: U _||_ V | W  (used on line 4)" in text
    assert "5 steps proved\n1 step proved from what the text states\n1 unreadable\n  line 21: " in text
    assert ": proved" not in text
    assert run("check", notes, "--steps").stdout.count(": proved") == 5


@pytest.mark.parametrize("suffix", [".md", ".tex"])
@pytest.mark.parametrize("keyword", ["assume", "graph"])
def test_the_comments_on_offer_declare_the_needs(tmp_path, suffix, keyword):
    path, chain = tmp_path / f"notes{suffix}", NOTES.split("# A chain")[1]
    path.write_text(chain)
    report = sc.check_file(path)
    comments = re.findall(rf"(?:%|<!--) symcausal {keyword}.*", str(report))
    assert report.exit_status == 3 and all(line.startswith("%") == (suffix == ".tex") for line in comments)
    path.write_text("\n\n".join([*comments, chain]))
    assert sc.check_file(path).exit_status == 0


def test_a_need_with_a_function_in_it_is_offered_with_that_function():
    step = r"So $$P(v) = \sum_u P(u,v) = \sum_u g(u) P(v \mid u)$$"
    comments = re.findall("<!--.*-->", str(sc.check(step)))
    assert comments[0] == "<!-- symcausal function g -->"
    assert sc.check("\n\n".join([*comments, step])).exit_status == 0


def test_needs_that_amount_to_a_graph_are_drawn(notes):
    report = sc.check_file(notes)
    assert "\n  A -> B; B -> C; C -> D\n" in str(report)
    (picture,) = re.findall("<svg.*?</svg>", report.html(), re.DOTALL)
    assert sorted(re.findall(r">(\w)</text>", picture)) == ["A", "B", "C", "D"]


def test_needs_that_hold_together_only_trivially_are_flagged():
    chain = r"$$\sum_z P(y|z) P(z) = \sum_z P(y|z,x) P(z) = \sum_z P(y|z,x) P(z|x) = P(y|x)$$"
    assert "except trivially" not in str(sc.check(NOTES))
    assert "can't hold together, except trivially" in str(sc.check(chain))


def test_the_numbers_of_one_step_are_listed_together():
    text = str(sc.check(r"So $$P(A=1,B=1) = P(A=1 \mid B=1) P(B=1) = 0.3 \cdot 0.5 = 0.15$$"))
    assert "P(A=1|B=1) = 0.3;  P(B=1) = 0.5\n" in text and text.count("  line 1:") == 1


def test_a_conditional_step_passes_only_if_its_needs_are_stated(tmp_path):
    (tmp_path / "stated.md").write_text(NOTES.split("# A chain")[0])
    (tmp_path / "unstated.md").write_text(NOTES)
    rows = csv.DictReader(io.StringIO(run("check", tmp_path, "--format", "csv").stdout))
    assert [(row["status"], row["conditional"], row["unstated_needs"]) for row in rows] == [
        ("0", "1", "0"),
        ("3", "4", "2"),
    ]
    assert run("check", "--lenient", tmp_path).exit_code == 0
    assert next(sc.batch([{"text": NOTES}]))["verdict"] == "conditional"


def test_json_has_needs_spans_codes_and_premises(notes):
    (file,) = json.loads(run("check", notes, "--format", "json").stdout)["files"]
    steps = [step for chain in file["derivations"] for step in chain["steps"]]
    place = {"path": str(notes), "cell": None, "line": 3}
    assert steps[1]["needs"] == [{"claim": "U _||_ V | W", "stated": place, "likely_slip": False}]
    assert file["premises"] == [{**place, "claim": "U _||_ V | W"}]
    written = NOTES.splitlines()[3][steps[1]["column"] - 1 : steps[1]["end_column"] - 1]
    assert (written, steps[1]["end_line"]) == (r"P(u \mid w) P(v \mid w)", 4)
    codes = [step["problem"]["code"] for step in steps if step["problem"]]
    assert codes == [*["unstated-need"] * 3, "likely-slip", "false-relation", steps[-1]["error"]["code"]]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_report_compiles(notes, tmp_path):
    report = run("check", notes, "--standalone").stdout
    assert "never stated" in report and compiled(tmp_path, report) is True


def test_a_need_that_another_section_states_says_where():
    setup, steps = "Assume $A \\perp B$.\n\n", "$$P(a,b) = P(b \\mid a) P(a) = P(b) P(a)$$\n"
    said = "line 3 says A _||_ B, but a premise reaches only from its line to the end of its section"
    assert said in sc.check(f"# Setup\n\n{setup}# Result\n\n{steps}").text()
    assert "reaches only" not in sc.check(f"# Result\n\n{steps}").text()


def test_steps_with_no_graph_are_told_from_those_with_one():
    bayes = "$$P(a,b) = P(b \\mid a) P(a)$$\n"
    drawn = "# One\n\n```dot\ndigraph { X -> Y }\n```\n\n$$P(y \\mid do(x)) = P(y \\mid x)$$\n\n# Two\n\n"
    assert "X -> Y\nusing no graph for the other steps\n" in sc.check(drawn + bayes).text()
    assert "using no graph\n" in sc.check(bayes).text()
