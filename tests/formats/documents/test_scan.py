"""Which parts a document has, and what its formulas expand to."""

import json
import random
import time

import pytest

from symcausal import InputError
from symcausal.base.source import Source
from symcausal.formats.documents.parts import Drawing, Formula, Heading, Prose, TextTable
from symcausal.formats.documents.scan import scan
from symcausal.read.documents.drawings import Drawings
from tests import cases


def spelled(tokens):
    return "".join("".join(text for text, _ in tokens).split()) if isinstance(tokens, list) else "refused"


def formulas(regions):
    return [spelled(part.tokens) for part in regions.parts if isinstance(part, Formula)]


def outline(text, kind):
    def described(part):
        if isinstance(part, TextTable):
            return [[spelled(cell.tokens) for cell in row] for row in part.rows]
        words = " ".join(part.text.text.split())
        return {Heading: (getattr(part, "level", 0), words), Prose: words, Formula: f"<{words}>"}[type(part)]

    return [described(part) for part in scan(Source(text), kind).parts]


def test_the_outline_of_latex():
    text = r"""\documentclass{article}\newtheorem{hw}{Exercise}\def\T{T}\title{Notes}\begin{document}
    \section*{Rain} Let $a$ be % not this
    small.

    Then \[b\] follows. \begin{hw}\begin{enumerate}\item One \begin{enumerate}\item two\end{enumerate}
    \end{enumerate}\end{hw}\begin{proof}Plain.\end{proof}\begin{frame}
    \begin{tabular}{c|c}\hline $\T$ & \multicolumn{2}{c}{p} \\ \cline{1-2} 1 & {a&b} & .5 \\[2pt]\end{tabular}
    \end{frame}\end{document} $c$"""
    assert outline(text, "latex") == [
        *[(2, "Rain"), "Let $a$ be small.", "<a>", "Then", "<b>", "follows.", (8, r"\begin{hw}")],
        *[(9, r"\item"), "One", "two", "Plain.", (7, r"\begin{frame}")],
        *[[["$T$", "p", ""], ["1", "{a&b}", ".5"]], r"<\T>"],
    ]


def test_the_outline_of_markdown():
    text = (
        "---\ntitle: x\n---\n# One\nA $a$ <!-- no --> b\n\n1. first\n   - inner\n\nTwo\n---\n"
        "| $P(a|b)$ | P(c|d) |\n|--|--|\n| 1 | |\n\n```{exercise}\nShow\n$$\nx\n=\ny\n$$\n```\n"
        "<h3>Three</h3>\n<table><tr><th>a</th><td>1</td></tr></table>"
    )
    assert outline(text, "markdown") == [
        *[(1, "One"), "A $a$ b", "<a>", (9, "1."), "first", "inner", (2, "Two")],
        *[[["$P(a|b)$", "P(c|d)"], ["1", ""]], "<P(a|b)>", (8, "```{exercise}"), "Show", "<x = y>"],
        *[(3, "Three"), [["a", "1"]]],
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\def\W{b}{\def\W{c}$\W$}$\W$", "c b"),
        (r"\def\W{b}\begin{proof}\def\W{c}\end{proof}$\W$ $\def\W{d}\W$ $\W$", "b d b"),
        (r"{\gdef\A{a}{\global\let\B\A}\xdef\C{\B}}$\A\B\C$", "aaa"),
        (r"\def\A{b}\edef\W{\A\noexpand\A}\def\A{c}$\W$", "bc"),
        (r"\let\old\sum\renewcommand\sum{\old\limits}$\sum$", r"\sum\limits"),
        (r"\def\make#1{\expandafter\def\csname v#1\endcsname##1{#1_##1}}\make{x}$\vx2$", "x_2"),
        (r"\AtBeginDocument{\def\W{c}}$\W$", "c"),
        (r"\def\p(#1|#2){P(#1\mid#2)}$\p(a|b)$", r"P(a\midb)"),
        (r"\newcommand{\ignore}[1]{}\ignore{$a$}$b$", "b"),
        (r"\newcommand{\answer}[1]{\par{\bf A:} #1}\answer{$a$ \[b\]}", "a b"),
        (r"\newif\ifs\ifs$a$\else$b$\fi\strue\ifs$c$\iffalse$d$\fi\else$e$\fi", "b c"),
        (r"\iffalse$a\iff b$\ifx a b\else\fi$c$\fi$d$ $e\iffalse f\fi$", "d e"),
        (r"\ifpdf\def\s#1{#1}$a$\else\def\s#1{}$b$\fi\s{$c$}", "a b c"),
        (r"\newtoggle{t}\toggletrue{t}\iftoggle{t}{$a$}{$b$}", "a"),
        (r"\def\v{2}\ifnum\v>1 $a$\else$b$\fi\ifdefined\v$c$\fi\ifx\w\undefined$d$\fi", "a c d"),
        (r"\excludecomment{draft}\begin{draft}$a$\end{draft}$b$\endinput$c$", "b"),
        (r"\newcommand\E[2][]{E\ifx\\#1\\\else_{#1}\fi[#2]}$\E{y}\E[p]{y}$", "E[y]E_{p}[y]"),
        (r"\newcommand\p[2][]{P(#2\ifthenelse{\equal{#1}{}}{}{|#1})}$\p{a}\p[b]{a}$", "P(a)P(a|b)"),
        (r"\def\p#1{\if\relax\detokenize{#1}\relax P\else P(#1)\fi}$\p{}\p{a}$", "PP(a)"),
        (
            r"\NewDocumentCommand\p{s m o}{\IfBooleanT{#1}{Q}(#2\IfValueT{#3}{|#3})}$\p*{a}[b]\p c$",
            "Q(a|b)(c)",
        ),
        (r"\NewDocumentCommand\E{e{_} d()}{E\IfNoValueF{#1}{_#1}[#2]}$\E_p(f(x))\E(y)$", "E_p[f(x)]E[y]"),
        (
            r"\NewDocumentCommand\p{>{\SplitArgument{1}{;}}m}{\q#1}"
            r"\NewDocumentCommand\q{mm}{P(#1\IfValueT{#2}{|#2})}$\p{a;b}\p{a}$",
            "P(a|b)P(a)",
        ),
        (
            r"\providecommand\given{}\DeclarePairedDelimiterXPP\p[1]{P}(){}{\renewcommand\given{\delimsize|}#1}"
            r"$\p*{a\given b}\p[\big]{c}\given$",
            "P(a|b)P(c)",
        ),
        (r"\makeatletter\def\p{\@ifstar\p@a\p@b}\def\p@a{A}\def\p@b{B}\def\q{\@inner}$\p*\p\q$", r"AB\q"),
        (
            r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be\begin{array}{c}a\end{array}b\ee",
            r"\begin{equation}\begin{array}{c}a\end{array}b",
        ),
        (r"\newcommand\X{\ensuremath{X_1}}Take \X.", "X_1"),
        (r"\begin{empheq}[box=\fbox]{align}a\end{empheq}", "a"),
        (
            r"\begin{frame}\only<1>{$a$}\only<2->{$b$}$c\alt<2>{d}{e}\uncover<+->{f}\alert<1>{g}$\end{frame}",
            r"b cdf\alert{g}",
        ),
        (r"$a\ifodd\x b\fi$", r"a\ifodd\xb\fi"),
    ],
)
def test_macros_expand_as_in_tex(text, expected):
    assert formulas(scan(Source(text), "latex")) == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "```{proof}\n$a$\n```\n```{r}\n$b$\n```\n````{prf:theorem} T\n:label: t\n```{math}\nc\n```\n````",
            "a c",
        ),
        ("::: {.theorem}\n$a$\n:::\n\n:::{math}\n:label: x\nb\n:::\n{math}`c` `$d$`", "a b c"),
        ("!!! note\n\n    $a$ and\n\n    ```\n    $b$\n    ```\n\n```admonish\n$c$\n```", "a c"),
        ("$$\\newcommand{W}{b}$$ {$\\def\\V{c}$} $\\W\\V$", "bc"),
        (
            '<script>MathJax = {tex: {macros: {R: "{\\\\bf R}", p: ["P(#1)", 1]}}}</script>$\\p\\R$',
            r"P({\bfR})",
        ),
        ('<img src="https://latex.codecogs.com/svg.latex?P(a)%3D&space;1"> ![](a.png)', "P(a)=1"),
        ("So P(a|b) = P(a,b) / P(b), as P(b) is positive.", "P(a|b)=P(a,b)/P(b)"),
        ("**E[Y<sub>1</sub>] = &Sigma;<sub>y</sub> y \\* P(y)**\n= 0.5 here", "E[Y_{1}]=Σ_{y}y*P(y) =0.5"),
        ("P(a) = P(a,b)\n  + P(a,c) (by summing)\n\n- P(b) is not", "P(a)=P(a,b)+P(a,c)"),
        ("So 1 minus P(a) = P(b), with a P(c) = 0.", "refused P(c)=0"),
        ("- P(a,b) = P(a) times P(b)", "refused"),
        ("> E[X] = Σ_(x) x P(x)\n> + P(a)\n\nif P(a) > 0", "E[X]=Σ_(x)xP(x)+P(a) P(a)>0"),
        ("P(a,b) = P(a) x P(b|a) = 0.5 x 0.2", "P(a,b)=P(a)*P(b|a)=0.5*0.2"),
        ("P(a,b) = P(a|b)\nP(b)\n\nP(c)\n\nP(c) =\n1", "P(a,b)=P(a|b)P(b) P(c)=1"),
        ("Posterior = P(rain today) / evidence", r"\text{Posterior}=P(raintoday)/\text{evidence}"),
        ("If $x$ then P(a) = 1 and P(b) = $\\frac12$.", r"x P(a)=1 P(b)=\frac12"),
        ("P(a) is small, n = 3, `P(a) = 1`, step(a) = 2 and $P(b) = 1$", "P(b)=1"),
    ],
)
def test_where_markdown_keeps_formulas(text, expected):
    assert list(filter(None, formulas(scan(Source(text), "markdown")))) == expected.split()


def test_a_raw_cell_counts_only_for_the_format_that_it_names():
    cells = [
        {"cell_type": "raw", "source": r"\newcommand{\W}{w} $a$"},
        {"cell_type": "raw", "metadata": {"raw_mimetype": "text/latex"}, "source": r"$\W$"},
    ]
    assert formulas(scan(Source(json.dumps({"cells": cells})), "notebook")) == ["w"]


def test_what_a_macro_stands_for_is_placed_at_its_use():
    text = "\\def\\eq#1{\\[ #1 \\]}\nSo\n\\eq{a\n+b} holds"
    (formula,) = (part for part in scan(Source(text), "latex").parts if isinstance(part, Formula))
    assert [text[at] for token, at in formula.tokens if token in "a+b"] == ["a", "+", "b"]
    assert formula.before.endswith("So\n") and formula.after.text == " holds"


def scanned(folder, monkeypatch, files, **options):
    """The last file is the document."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.chdir(folder / "work")
    name = name.removeprefix("work/")
    return scan(Source.read(name), "latex" if name.endswith(".tex") else "markdown", **options)


BOOK = (
    r"\documentclass{own}\def\A{a}\begin{document}$m$\input{defs}\include{ch/one}\def\A{late}\end{document}"
)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"a.tex": r"\documentclass{book}\def\A{other}", "b.tex": BOOK, "own.cls": r"\def\B{b}"}
            | {"defs.tex": r"\def\C{c}$d$", "ch/part.tex": "$p$", "ch/one.tex": r"$\A\B\C$\input{ch/part}"},
            "abc p",
        ),
        ({"b.tex": "\\documentclass{book}\\def\\A{a}\n%\\input{one}", "one.tex": r"$\A$"}, "a"),
        (
            {"b.tex": r"\documentclass{book}\def\answer#1{}\def\todo#1{}\input{one}"}
            | {"one.tex": r"\answer{$a$}\todo{$b$}"},
            "a",
        ),
        ({"b.tex": r"\documentclass{book}\def\A{a}", "one.tex": r"$\A$"}, r"\A"),
        ({"../b.tex": r"\documentclass{book}\def\A{a}\input{work/one}", "one.tex": r"$\A$"}, r"\A"),
        ({"defs.tex": r"\def\A{a}$d$", "hw/one.tex": r"\documentclass{book}\input{../defs}$\A$"}, "a"),
        ({"../defs.tex": r"\def\A{a}$d$", "one.tex": r"\input{../defs}$\A$"}, r"\A"),
        ({"p/x.tex": r"$x$\input y $z$", "p/y.tex": "$y$", "one.tex": r"\import{p/}{x}"}, "x y z"),
        (
            {"hw.sty": r"\newif\ifs\DeclareOption{show}{\strue}\DeclareOption{hide}{\sfalse}"}
            | {"one.tex": r"\usepackage[show]{hw}\ifs$a$\fi"},
            "a",
        ),
        (
            {"_quarto.yml": "format:\n  html:\n    include-in-header:\n      - file: m.html"}
            | {"m.html": r"<div>\(\def\A{a}\)</div>", "posts/one.qmd": r"$\A$"},
            "a",
        ),
        (
            {
                "_bookdown.yml": "",
                "_output.yml": "pdf:\n  includes:\n    in_header: p.tex",
                "p.tex": r"\def\A{a}",
            }
            | {"index.Rmd": r"\newcommand{\B}{b} $i$", "one.Rmd": r"$\A\B$"},
            "ab",
        ),
        (
            {"_config.yml": 'tex:\n  macros:\n    "N": "\\\\mathbb N"\n    p: [\'P(#1)\', 1]'}
            | {"one.md": r"$\p\N$"},
            r"P(\mathbbN)",
        ),
        ({"p.tex": r"\def\A{a}", "one.Rmd": "---\noutput:\n  in_header: p.tex\n---\n$\\A$"}, "a"),
        (
            {"k.Rmd": "$k$", "q.md": "$q$", "one.Rmd": "```{r, child=c('k.Rmd')}\n```\n{{< include q.md >}}"},
            "k q",
        ),
    ],
)
def test_macros_and_text_come_from_the_project(files, expected, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    regions = scanned(tmp_path, monkeypatch, {f"work/{name}": text for name, text in files.items()})
    assert formulas(regions) == expected.split()


def test_a_submission_reads_no_other(tmp_path, monkeypatch):
    files = {
        "work/alice.tex": r"\documentclass{article}\def\A{a}$b$\input{bob}",
        "work/class.sty": r"\def\C{c}",
        "work/bob.tex": r"\usepackage{class}\input{alice}$\A\C$",
    }
    regions = scanned(tmp_path, monkeypatch, files, submission="bob.tex")
    assert formulas(regions) == [r"\Ac"] and "was not read" in regions.notes[0]


def test_a_picture_in_a_formula_is_a_drawing():
    parts = scan(Source(r"\def\g{\xymatrix@C=1em{A \ar[r] & B}}\[a = \g\]"), "latex").parts
    assert [type(part) for part in parts] == [Drawing, Formula]
    assert spelled(parts[1].tokens) == r"a=\includegraphics"


LATEX_UNITS = [
    *(r"\begin{tabular}{c}", r"\begin{frame}", r"\section{", r"\def\a{", r"\ifx", r"\item ", "$a$ {", r"\["),
    *(
        r"\tikz ",
        r"\begin{problem}[",
        r"\input ",
        r"{\gdef\a{}",
        r"\begin{a}\end{b}",
        r"\tikzset{a}",
        r"\only<",
    ),
]
MARKDOWN_UNITS = [
    *(
        "P(a) = 1, ",
        "P(",
        "`",
        "![",
        "<img ",
        "<table>",
        "|a|\n",
        "<!--",
        ":::{math}\n",
        "\n",
        "P(a) x ",
        "= P(a)\n",
    ),
    *("<h1", "```{note}\n", "{math}`", "$1 ", "<script>macros:", "|", "---\na\n"),
]


@pytest.mark.parametrize(
    ("unit", "kind"),
    [*((unit, "latex") for unit in LATEX_UNITS), *((unit, "markdown") for unit in MARKDOWN_UNITS)],
)
def test_repetition_takes_little_time(unit, kind):
    start = time.process_time()
    try:
        scan(Source(unit * (30_000 // len(unit))), kind)
    except InputError as error:
        assert "more than" in error.message
    assert time.process_time() - start < 3


def test_mutated_documents_give_parts_or_an_error():
    chance = random.Random(3)
    rows = cases.rows("drawings", lambda row: row["suffix"] != ".ipynb")
    pieces = [
        *"{}[]()$&;,=-.|%#\\\n",
        "",
        r"\def",
        r"\fi",
        r"\else",
        r"\foreach",
        r"\node",
        "P(",
        "edge",
        ":::",
    ]
    for _ in range(600):
        row = chance.choice(rows)
        text = row["text"]
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice([0, 1, 9]) :]
        parts = scan(Source(text), "latex" if row["suffix"] == ".tex" else "markdown").parts
        assert all(0 < part.text.place().line <= text.count("\n") + 1 for part in parts)
        assert all(note.startswith("the ") for note in Drawings(parts).notes)
