"""Which graph a picture shows, and which is in force."""

import pytest

import symcausal as sc
from symcausal.base.source import Source
from symcausal.formats.documents.parts import Formula
from symcausal.formats.documents.scan import scan
from symcausal.read.documents.drawings import Drawings
from tests import cases

NODES = r"\node (x) at (0,0) {$X$}; \node (y) at (3,0) {$Y$}; \node (z) at (1.5,2) {$Z$};"


def in_force(text, kind="latex"):
    """The graph at each display, and the notes."""
    regions = scan(Source(text), kind)
    drawings, graphs = Drawings(regions.parts), []
    for part in regions.parts:
        drawings.reach(part)
        if isinstance(part, Formula) and part.is_display:
            graph = drawings.in_force().graph
            graphs.append(graph and sc.Graph(graph))
    return graphs, " ".join(regions.notes + drawings.notes)


def tikz(code):
    return rf"\begin{{tikzpicture}}{code}\end{{tikzpicture}}"


@cases.each("drawings", lambda row: "graph" in row)
def test_a_picture_shows_its_graph(row):
    assert in_force(row["text"])[0] == [row["graph"] and sc.Graph(row["graph"])]


@cases.each("drawings", lambda row: "steps" in row)
def test_steps_are_found_and_judged_under_the_right_graph(row, tmp_path):
    for name, text in {**row.get("files", {}), "case" + row["suffix"]: row["text"]}.items():
        (tmp_path / name).write_text(text)
    (file,) = sc.check_file(tmp_path / name).to_dict()["files"]
    verdicts = [step["verdict"] for chain in file["derivations"] for step in chain["steps"]]
    assert [verdict == "proved" for verdict in verdicts] == row["steps"]
    assert set(verdicts) <= {"proved", "conditional", "refuted"}


@pytest.mark.parametrize(
    ("picture", "graph"),
    [
        (tikz(NODES + r"\draw[->] ($(x)+(0,2pt)$) -> (y.west);"), "X -> Y; Z"),
        (tikz(NODES + r"\def\s{S}\foreach \s/\t in {x/y, z/x} \draw[->] (\s) -- (\t);"), "Z -> X -> Y"),
        (
            tikz(
                r"\foreach \i in {1,...,3} {\node (v\i) {$V_{\i}$};} \foreach \i [count=\j] in {2,3}"
                r"{\path[->] (v\j) edge (v\i);}"
            ),
            "V1 -> V2 -> V3",
        ),
        (tikz(r"\node (a) {$X_{t-1}$}; \node (b) {$X_t$} edge[<-] (a);"), '"X_{t-1}" -> X_t'),
        (tikz(r"\node (a) {Smoking ($S$)}; \node (b) {$\beta_{i}$}; \draw[->] (a) -- (b);"), "S -> β_i"),
        (
            tikz(r"\node (a) [label=left:$A$, fill] {}; \node (b) {B = Blood}; \draw[->] (a) -- (b);"),
            "A -> B",
        ),
        (
            tikz(NODES + r"\draw[->] (x) -- ++(0,-1) -| node {$b$} (y); \draw (-1,-1) rectangle (4,3);"),
            "X -> Y; Z",
        ),
        (
            tikz(NODES + r"\draw[<->] (x) .. controls (z) and (1,1) .. (y); \node at (0,9) {(a)};"),
            "X <-> Y; Z",
        ),
        (tikz(NODES + r"\draw[->] (x) edge (y) edge (z); \draw[->, opacity=0] (z) -- (y);"), "X -> {Y, Z}"),
        (tikz("[every edge/.style={->}]" + NODES + r"\path (x) edge (y) (z) edge[draw] (y);"), "Z -> Y; X"),
        (
            tikz(
                "[e/.style={#1, draw}, e/.default=->]"
                + NODES
                + r"\path[e] (x) -- (y); \path[e=<-] (x) -- (z);"
            ),
            "Z -> X -> Y",
        ),
        (
            r"\definecolor{sky}{rgb}{0,0,1}\tikzset{->}{\tikzset{<-}}"
            + tikz(NODES + r"\draw[sky] (x) -- (y);"),
            "X -> Y; Z",
        ),
        (
            r"\begin{frame}"
            + tikz(NODES + r"\draw<1>[->] (x) -- (y); \only<2>{\draw[->] (z) -- (y);}")
            + r"\end{frame}",
            "Z -> Y; X",
        ),
        (
            tikz(r"\matrix (m) [matrix of math nodes] {A & B \\ & C \\}; \draw[->] (m-1-1) -- (m-2-2);"),
            "A -> C; B",
        ),
        (
            tikz(r"\node[obs] (x) {$x$}; \node[latent] (t) {$\theta$}; \edge {t} {x} \plate {p} {(x)} {$N$}"),
            "θ -> x; latent θ",
        ),
        (
            r'\begin{tikzcd}[row sep=1em] & U \dlar[dashed] \arrow[dr, dashed, "a"]'
            r" \\ X \arrow{rr} && Y \end{tikzcd}",
            "U -> {X, Y}; X -> Y; latent U",
        ),
        (
            r"\begin{tikzcd} X & {Y_1} \arrow[from=1-1, to=1-2] \ar[l, leftrightarrow] \end{tikzcd}",
            "X -> Y1; X <-> Y1",
        ),
        (
            r"$\xymatrix{& *+[F--]{H} \ar[dl] \\ X \ar[r]^a \ar@/^1pc/@{<-->}[r] & Y \ar@{}[u]}$",
            "H -> X -> Y; X <-> Y; latent H",
        ),
    ],
)
def test_ways_to_draw(picture, graph):
    assert in_force(picture + r"\[a\]") == ([sc.Graph(graph)], "")


@pytest.mark.parametrize(
    ("code", "why"),
    [
        (r"\draw[->] (y) -- (z) -- (x);", "undirected"),
        (r"\draw[->] (z) -- node {$\times$} (y);", "times"),
        (r"\draw[->] (z) -- (y); \node at (2,1) {$\times$};", "strike"),
        (r"\draw[->] (z) -- ($(x)!0.5!(y)$);", "doesn't end at a node"),
        (r"\draw[->] (z) -- (1.5,0);", "doesn't end at a node"),
        (r"\draw[->, xshift=2cm] (1.5,1.7) -- (0.2,0.2);", "doesn't end at a node"),
        (r"\draw[->, dashed] (z) -- (y);", "several things"),
        (r"\draw[->, gray!20] (z) -- (y);", "faint"),
        (r"\draw[->, confounded] (z) -- (y);", "confounded"),
        (r"\draw[->, >=Circle] (z) -- (y);", "no arrowhead"),
        (r"\draw[-|] (z) -- (y);", "no arrowhead"),
        (r"\path[postaction={draw, ->}] (z) -- (y);", "postaction"),
        (r"\node[join] (w) {W};", "join"),
        (r"\node {W} child {node {V}};", "unexpected"),
        (r"\graph {(z) -> (y)};", r"\graph"),
        (r"\node at (4,0) {$\cdots$};", "dots"),
        (r"\node[single arrow, draw] at (2,1) {};", "single arrow"),
        (r"\draw[->] ([xshift=4cm]z.east) -- (y);", "doesn't end at a node"),
        (r"\draw[-{Stealth Circle}] (z) -- (y);", "no arrowhead"),
        (r"\node (w) {$A, B$}; \draw[->] (w) -- (y);", "names no variable"),
        (r"\node at (2,1) {$\searrow$};", "stand for a line"),
        (r"\node (w) {$X$}; \draw[->] (w) -- (z);", "same label"),
        (r"\node (w) {$S=1$}; \draw[->] (y) -- (w);", "names no variable"),
        (r"\node (w) {\tikz\draw[->] (z) -- (y);};", "picture"),
        (r"\foreach \i [evaluate=\i as \j using \i+1] in {1} {}", "computes"),
        (r"\tikzset{a/.style={a,a}} \draw[a] (z) -- (y);", "without end"),
    ],
)
def test_a_picture_in_doubt_is_not_used_and_ends_the_graph_before(code, why):
    known = NODES + r"\draw[->] (x) -- (y);"
    graphs, notes = in_force(tikz(known) + r"\[a\]" + tikz(known + code) + r"\[b\]")
    assert graphs == [sc.Graph("X -> Y; Z"), None] and why in notes


FORWARD, BACK = (tikz(NODES + rf"\draw[{tip}] (x) -- (y);") for tip in ("->", "<-"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[a\]" + FORWARD, ["->"]),
        (r"\[a\]" + FORWARD + r"\[b\]" + BACK + r"\[c\]", [None, "->", "<-"]),
        (FORWARD + BACK + r"\[a\]", [None]),
        (FORWARD + r"\section{Next}" + BACK + r"\[a\]", ["<-"]),
        (FORWARD + r"\[a\] \includegraphics{b} \[b\]", ["->", None]),
        (FORWARD + r"\[a\] \input{lost} \[b\]", ["->", None]),
        (r"\includegraphics{b} \[a\]" + FORWARD, [None]),
        (FORWARD + r"\tikz\node[draw]{1}; \[a\]", ["->"]),
        (r"\begin{problem}" + FORWARD + r"\end{problem}\[a\]\begin{problem}\[b\]", ["->", None]),
        (FORWARD + r"\begin{problem}\[a\]\end{problem}\begin{problem}\[b\]", ["->", "->"]),
        (r"\begin{problem}\[a\]\end{problem}\begin{problem}" + FORWARD + r"\[b\]", [None, "->"]),
    ],
)
def test_the_graph_in_force(text, expected):
    assert in_force(text)[0] == [arrow and sc.Graph(f"X {arrow} Y; Z") for arrow in expected]


def test_a_graph_in_python_is_read_only_from_a_list_of_edges():
    text = "```python\ng = BayesianNetwork([('A', 'B')])\n```\n$$a$$\n"
    text += "```python\ng.add_edge('B', 'C')\n```\n$$b$$"
    assert in_force(text, "markdown")[0] == [sc.Graph("A -> B"), None]
