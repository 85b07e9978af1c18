"""Checking again after an edit gives what a fresh check gives, and judges only what the edit touched."""

from random import Random

import pytest

import symcausal as sc
from symcausal.api.report import Report
from symcausal.base.source import Source
from symcausal.editor import analysis as analysis_module
from symcausal.editor.analysis import Analysis, Superseded
from tests.common import EXAMPLES
from tests.editor.papers import analysed, marked, paper

WORKSHEET = """graph: Z -> X -> Y; Z -> Y
P(y|do(x)) = sum_<z> P(y|do(x),z) P(z|do(x))
  = sum_<z> P(y|x,z) P(z)  by rule 2, rule 3

P(y|x) = P(y)

graph: A -> B
let P(A=1) = 0.3; P(B=1|A=1) = 0.5
P(A=1,B=1) = 0.15

P(A=1) = 0.4
"""
NOTES = r"""# Notes

Suppose $A \perp B$, and $P(A=1) = 0.2$.

$$P(a \mid b) = P(a)$$

```mermaid
graph LR
X --> Y
```

1. P(y|do(x)) = P(y|x) = P(y)
2. $P(A=0) = 0.9$
"""
TYPED = ["\n", "\n\n", " ", "$", "%", "a", "1", "-", " + P(a)", " = 1", "\\[", "}", "\n% symcausal skip\n"]


@pytest.fixture
def previews(monkeypatch):
    monkeypatch.setattr(analysis_module, "SHORT_TEXT", 0)


def edited(text, random):
    at, lines = random.randrange(len(text)), text.splitlines(keepends=True)
    line = random.randrange(len(lines))
    return random.choice(
        [
            text[:at] + random.choice(TYPED) + text[at:],
            text[:at] + text[at + random.randint(1, 4) :],
            "".join([*lines[:line], random.choice(lines), *lines[line:]]),
            "".join(lines[:line] + lines[line + 1 :]),
        ]
    )


@pytest.mark.parametrize(("name", "start"), [("a.tex", paper(2)), ("a.md", NOTES), ("a.causal", WORKSHEET)])
def test_random_edits_give_the_report_of_a_fresh_check(tmp_path, name, start):
    path, random, analysis, verdicts = tmp_path / name, Random(0), None, set()
    for count in range(15):
        text = edited(analysis.source.text if count % 3 else start, random)
        path.write_text(text)
        analysis = analysed(text, analysis, str(path))
        fresh = sc.check_files([path])
        assert Report([analysis.file]).to_dict() == fresh.to_dict(), text
        assert str(Report([analysis.file])) == str(fresh), text
        verdicts |= {step["verdict"] for step in fresh.steps}
    assert {"proved", "refuted"} <= verdicts


def test_only_the_edited_chain_is_judged_again():
    text = paper(3).replace("So $P", "% So $P")
    first = analysed(text)
    moved = analysed(text.replace("\\section{Part 0}", "Words.\n\n\\section{Part 0}"), first)
    changed = analysed(moved.source.text.replace("P(h_1) + P(g_1)", "P(h_1)"), moved)
    assert (first.memory.judged, moved.memory.judged, changed.memory.judged) == (9, 0, 1)
    assert [need.stated.line for need in moved.findings[1].step.decision.needs] == [8]


def test_a_changed_premise_reaches_the_steps_that_used_it():
    first = analysed(paper(1))
    later = analysed(paper(1).replace(r"A_0 \perp B_0", r"A_0 \perp D_0"), first)
    assert (marked(first)[1][1], marked(later)[1][1]) == ("conditional", "unstated-need")


def test_previews_of_edits_to_formulas_agree_with_a_fresh_check(previews):
    changes = [
        (r"\pr{a_@ \mid c_@} \pr", r"\pr{a_@} \pr"),
        ("P(h_@) + P(g_@) \\]", "P(h_@) P(g_@)\n = P(g_@) P(h_@) \\]"),
        ("So $P(F_@=0) = 1 - 0.3 = 0.7$.", "So\n\n$P(F_@=0) = 1 - 0.3 = 0.6$."),
        ("Then $P(d_@", "We see\nthat $P(u,v) = P(v,u)$. Then $P(d_@"),
    ]
    edits = [(old.replace("@", n), new.replace("@", n)) for old, new in changes for n in "01"]
    Random(0).shuffle(edits)
    analysis = analysed(paper(2))
    for old, new in edits:
        assert old in analysis.source.text
        analysis = analysis.preview(Source(analysis.source.text.replace(old, new), "paper.tex"))
        assert marked(analysis) == marked(analysed(analysis.source.text))


def test_a_preview_of_markdown_uses_the_drawing_in_force(previews):
    text = NOTES.replace(" = P(y)\n", "\n")
    preview = analysed(text, path="a.md").preview(Source(NOTES, "a.md"))
    assert marked(preview) == marked(analysed(NOTES, path="a.md"))
    assert preview.findings[2].step.decision.verdict == "refuted"


@pytest.mark.parametrize(
    "new", [r"\renewcommand{\pr}[1]{1} Then", r"\[ Then", r"\section{New} Then", r"\input{other} Then"]
)
def test_an_edit_that_reaches_past_its_paragraph_has_no_preview(previews, new):
    assert analysed(paper(1)).preview(Source(paper(1).replace("Then", new), "paper.tex")) is None


def test_a_paragraph_that_reads_otherwise_alone_has_no_preview(previews):
    text = paper(1).replace("Then", "% symcausal off\n\nThen")
    assert analysed(text).preview(Source(text.replace("P(d_0)", "P(e_0)"), "paper.tex")) is None


def test_a_check_can_be_given_up():
    def poll():
        raise Superseded

    with pytest.raises(Superseded):
        Analysis(Source(paper(1), "paper.tex"), poll=poll)


@pytest.mark.parametrize(
    "side",
    [r"\pr{a \mid b} \pr{b}", r"\frac{\pr{a,b}}{\pr{b}} \q", r"\left( P(a,b) \right)", r"\mathbf{P}(a,b)"],
)
def test_a_mark_covers_all_that_was_typed(side):
    text = rf"\newcommand{{\pr}}[1]{{\Pr(#1)}}\def\q{{P(b)}} $P(a,b) = {side}$"
    assert marked(analysed(text)) == [(side, "proved")]


def test_a_problem_file_is_marked_only_where_grade_would_refuse_it():
    text = (EXAMPLES / "assignment" / "assignment.causal").read_text()
    assert Analysis(Source(text, "set.causal")).findings == []
    text = text.replace("P(E=1|C=1)", "P(E=1|C=)")
    (finding,) = Analysis(Source(text, "set.causal")).findings
    assert finding.start > text.rindex("query:")
