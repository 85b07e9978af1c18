"""GitHub reads a page as CommonMark first, and typesets what is left between the dollars."""

import re

import pytest
from markdown_it import MarkdownIt

import symcausal as sc
from tests.common import BOW, EXAMPLES, FRONT_DOOR, NAPKIN

ODD = r'"5% &$_{}^#~\<|>`*α"'
BIF = "variable A { type discrete [ 2 ] { <5, 5+ }; }\nprobability ( A ) { table 0.5, 0.5; }\n"
FORMULA = re.compile(r"(?<!\\)\$\$\n.*?\n\$\$|(?<![\\`])\$[^$`\n]+\$", re.DOTALL)
PAGES = {
    "formula": lambda: sc.identify("P(y|do(x))", FRONT_DOOR).markdown(),
    "proof": lambda: sc.identify("P(y|do(x))", NAPKIN).markdown(steps=True),
    "witness": lambda: sc.identify("P(y|do(x))", BOW).markdown(witness=True),
    "stars": lambda: sc.equal("P(y*|x*) P(x*)", "P(y*) P(x*)").markdown(),
    "report": lambda: sc.check_file(EXAMPLES / "homework.causal").markdown(),
    "worlds": lambda: sc.check_file(EXAMPLES / "counterfactuals" / "mediation.causal").markdown(),
    "values": lambda: sc.Model(BIF).query("P(A)").markdown(),
}


def as_github_reads(page):
    """The text of the paragraphs once escapes and emphasis are gone."""
    inlines = (block.children for block in MarkdownIt().parse(page) if block.type == "inline")
    return "\n".join(
        "".join(piece.content or "\n" * ("break" in piece.type) for piece in line) for line in inlines
    )


def squeezed(text):
    # GitHub is known to keep a row break that ends a line.
    return " ".join(re.sub(r"\\+$", "", text, flags=re.MULTILINE).split())


@pytest.mark.parametrize("name", PAGES)
def test_every_formula_survives_commonmark(name):
    page = PAGES[name]()
    formulas, read = FORMULA.findall(page), squeezed(as_github_reads(page))
    assert formulas and "```" not in page
    assert [formula for formula in formulas if squeezed(formula) not in read] == []


def test_a_value_with_a_sign_in_it_needs_no_command_that_mathjax_lacks():
    page = PAGES["values"]()
    assert r"\lt \text{5}" in page and "textless" not in page


def test_a_formula_that_needs_an_escape_stands_where_markdown_is_off():
    page = sc.equal(f"P(y|{ODD})", "P(y)").markdown()
    blocks = MarkdownIt().parse(page)
    assert any(block.info == "math" and r"\%" in block.content for block in blocks)
    spans = [piece for block in blocks for piece in block.children or ()]
    assert any(span.type == "code_inline" and r"\%" in span.content for span in spans)
    assert not any(span.type in ("em_open", "html_inline", "link_open") for span in spans)
