"""What macros, styles and included files multiply is counted."""

import pytest

import symcausal as sc
from symcausal.formats.documents import collector
from symcausal.read.documents import drawings

TRUE = "\n\n$$P(a,b) = P(a|b) P(b)$$\n"
NODES = r"\node(x){$X$};\node(y){$Y$};"
LINE = r"\draw[s,->](x)--(y);"


def checked(folder, text):
    (folder / "main.tex").write_text(text + TRUE)
    (file,) = sc.check_files([folder / "main.tex"]).files
    return file


@pytest.mark.parametrize(
    "text",
    [
        r"\def\m{" + "x" * 20_000 + r"\a@b}" + r"$\m$ " * 2000,
        r"\def\m{" + "x" * 20_000 + r"\a@b}$$" + r"\m" * 9000 + "$$",
    ],
    ids=["inline", "display"],
)
def test_a_macro_that_is_searched_and_not_expanded(tmp_path, text):
    error = checked(tmp_path, text).error
    assert error.code == "limit" and "macros expand" in error.message


def test_a_long_name_counts_as_many_tokens(tmp_path):
    file = checked(tmp_path, "\\def\\a{\\" + "x" * 5000 + r" }$P(a) = P(a)" + r"\a" * 100 + "$")
    assert [step.decision.verdict for step in file.steps] == ["unreadable", "proved"]


@pytest.mark.parametrize(
    "text", [r"\def\p{$P(x)$ $P(y)$}" + r"\p " * 500, r"\input{part}" * 100], ids=["macro", "file"]
)
def test_formulas_that_are_multiplied(tmp_path, monkeypatch, text):
    monkeypatch.setattr(collector, "FORMULA_SCAN_WORK", 2000)
    (tmp_path / "part.tex").write_text("Text $P(x)$ and so.\n\n" * 50)
    error = checked(tmp_path, text).error
    assert error.code == "limit" and "included many times" in error.message


@pytest.mark.parametrize(
    "text",
    [
        r"\tikzset{s/.style={" + "thick," * 500 + r"}}\tikz{" + NODES + LINE * 50 + "}",
        r"\tikzset{s/.style={" + "thick," * 500 + "}}" + r"\tikzset{s}" * 50 + r"\tikz{" + NODES + LINE + "}",
        r"\tikzset{s/.style={}}\def\p{\tikz{" + NODES + LINE * 20 + "}}" + r"\p " * 40,
    ],
    ids=["styles", "settings", "macro"],
)
def test_costly_pictures_are_left_out_on_every_run(tmp_path, monkeypatch, text):
    monkeypatch.setattr(drawings, "DRAWING_SHARE", 0.02)
    first, second = checked(tmp_path, text), checked(tmp_path, text)
    assert "pictures take more work" in first.notes[-1] and first.notes == second.notes
    assert [step.decision.verdict for step in first.steps] == ["proved"]
