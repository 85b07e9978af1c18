"""After a quick fix the step checks."""

import pytest

import symcausal as sc
from symcausal.editor.fixes import fixes_for
from tests.editor.papers import analysed

DISPLAY = "Thus\n\\begin{align}\nP(a,b) &= P(a|b) P(b) \\\\\n &= P(a) P(b)\n\\end{align}\n"
TABLE = "Words.\n\n| Claim |\n|---|\n| $P(a,b) = P(a) P(b)$ |\n"
GRAPH = "graph: Z -> X -> Y; Z -> Y\n"


def fixed(name, text):
    analysis = analysed(text, path=name)
    finding = next(finding for finding in analysis.findings if finding.diagnostic)
    return {fix.title: text[: fix.start] + fix.text + text[fix.end :] for fix in fixes_for(analysis, finding)}


@pytest.mark.parametrize(
    ("name", "text", "title", "result"),
    [
        ("a.tex", DISPLAY, "Declare", DISPLAY.replace("\\begin", "% symcausal assume: A _||_ B\n\\begin")),
        ("a.md", TABLE, "Declare", TABLE.replace("| Claim", "<!-- symcausal assume: A _||_ B -->\n| Claim")),
        ("a.causal", "P(a|b)\n = P(a)", "Declare", "assume: A _||_ B\nP(a|b)\n = P(a)"),
        (
            "a.md",
            "```causal\nP(a|b) = P(a)\n```",
            "Declare",
            "```causal\nassume: A _||_ B\nP(a|b) = P(a)\n```",
        ),
        ("a.causal", "P(a,b) = P(a|b) P(a)", "Rewrite", "P(a,b) = P(b|a) P(a)"),
        ("a.tex", "$P(a,b) = P(a|b) P(a)$.", "Rewrite", "$P(a,b) = P(b \\mid a)\\, P(a)$."),
        ("a.causal", "graph: X -> Y\nP(y|do(x)) = P(y|x)  by rule 3", "Cite", "= P(y|x)  by rule 2"),
    ],
)
def test_a_fix(tmp_path, name, text, title, result):
    (new,) = [new for each, new in fixed(name, text).items() if each.startswith(title)]
    assert new.endswith(result)
    (tmp_path / name).write_text(new)
    assert sc.check_file(tmp_path / name).exit_status == 0


def test_next_steps_finish_a_chain():
    text = GRAPH + "given: P(x,y,z)\nP(y|do(x)) = sum_<z> P(y|do(x),z) P(z)\n"
    (new,) = fixed("a.causal", text).values()
    assert sc.check(new).exit_status == 0


def test_nothing_is_offered_that_would_not_mend_the_step():
    assert fixed("a.tex", "$P(a,b) = P(a) + P(b) + P(c)$") == {}
