"""Reading and writing each format."""

import random

import networkx as nx
import pytest

from symcausal import Graph, InputError
from symcausal.api.graph.graph import graph_from_argument
from symcausal.graph.mixed import MixedGraph
from tests.graph.small_graphs import random_graph

FRONT_DOOR = Graph("X -> Z -> Y; X <-> Y")
AWKWARD = [
    "blood pressure",
    'say "hi"',
    "a<b>&amp;",
    "end",
    "Edge",
    "1",
    "2",
    "âge",
    "x.1",
    "a\\N",
    "50%;#x",
    "o",
]
WRITERS = [str, Graph.to_dagitty, Graph.to_dot, Graph.to_mermaid, Graph.to_networkx]


@pytest.mark.parametrize(
    "text",
    [
        "dag { X -> Z -> Y  X <-> Y }",
        'dag{bb="0,0,1,1"\nY <- Z [pos="1,2"]; "Z" <- X; {X} <-> {Y}}',
        "dag { “X” → Z\u00a0→ Y; X↔Y }",
        "X [exposure] X -> Z -> Y X <-> Y",
        "g <- dagitty('dag {\n X -> Z -> Y; X <-> Y }')\nplot(g)",
        'dagitty::dagitty("\\"X\\" -> Z -> Y\\nX <-> Y")',
        "digraph G { X -> Z -> Y; X -> Y [dir=both, style=dashed] }",
        '/* a */ DiGraph "a b" { rankdir=LR; // b\n# c\n NODE [shape=box]; X:e -> Z:p:w; Y -> Z [dir=back];\n'
        ' subgraph hidden { edge [dir="both"] [style=dashed]; Y -> X } Z -> X [style=invis] }',
        'digraph { {edge [dir=both] X -> Y} "" + "X" -> <Z> [label=<<b>a]</b>>] Z -> Y [label="]" /* ] */] }',
        "strict digraph { X -> Z -> Y; X -> Y; X -> Y [dir=both] }",
        "graph { edge [dir=forward]; X -- Z -- Y; X -- Y [dir=both] }",
        "digraph { 0 [label=X]; 1 [label=Z]; 2 [label=Y]; 0 -> 1 -> 2; 0 -> 2 [dir=both] }",
        "dagify(Y ~ Z, Z ~ X, X ~~ Y)",
        "library(ggdag) # dagify(\ndag <- ggdag::dagify(\n Y ~ curved(Z, -0.5) + ~X, # )\n"
        " `Z` ~ X,\n) |> tidy()",
        "dagify(Y ~ (~X) + Z, Z ~ X, coords = time_ordered_coords(), latent = NULL)",
        "flowchart LR\n  X --> Z --> Y\n  X <-.-> Y",
        "graph TD;X-->Z;Z-->Y;X<-->Y;",
        "---\ntitle: a\n---\n%%{init: {}}%%\nflowchart\n %% note\n"
        " X((X)) -- causes --> Z[[Z]] ==>|a -> b| Y:::big\n"
        " subgraph one [One]\n direction TB\n X e1@<-. hidden .-> Y\n end\n e1@{ animate: true }\n Y ~~~ X\n"
        ' style X fill:#f9f,stroke:#333;\n classDef big font-size:9pt\n click X "a;b"',
        "# Notes\n\n```mermaid\ngraph LR\n  X -.-> Z ---> Y\n  X <==> Y\n```\n\n```r\n1\n```\n",
        "from,to,type\nX,Z,\nZ,Y,directed\nX,Y,<->\n",
        "My graph\n\nTarget; Source ; Edge type;weight\n;;;\nZ;X;->;1\nZ;Y;<-;2\nY;X;Bidirected;3",
        '"","v","w","e"\n"1","X","Z","->"\n"2","Z","Y","->"\n"3","X","Y","<->"',
        "name\tdirection\tto\nX\t->\tZ\nZ\t->\tY\nX\t<->\tY\nY\tNA\tNA",
    ],
)
def test_one_graph_in_many_spellings(text):
    assert Graph(text) == Graph("\ufeff" + text.replace("\n", "\r\n")) == FRONT_DOOR


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("dag { {A B} -> {C -> D} }", "{A, B} -> {C, D}; C -> D"),
        ("digraph { A, B -> C; subgraph s { D } E -> subgraph s { F } }", "{A, B} -> C; E -> {D, F}"),
        ("digraph { A; node [latent=true]; U -> {A B}; B [latent=false] }", "U -> {A, B}; latent U"),
        ('digraph { U [observed="no"]; A [target=_blank]; U -> A }', "U -> A; latent U"),
        ("dag { 1 [u] 1 -> edge a.b }", "1 -> edge; a.b; latent 1"),
        ("flowchart LR\nA & B --> C & x\nclass A,B latent", "{A, B} -> {C, x}; latent A, B"),
        ("dagify(y ~ x + ~z + w, a ~ f(x, z):w)", "y <-> {x, z, w}; {x, z, w} -> a"),
        ("from,to,relation\nX,Y,->\nX,Z,<->\n", "X -> Y; X <-> Z"),
        ("Node 1,Interaction,Node 2\nX,-->,Y\nX,<->,Z\n", "X -> Y; X <-> Z"),
        ("source,target,bidirected\nX,Y,False\nX,Z,True\n", "X -> Y; X <-> Z"),
        ('"from","to","strength","direction"\n"Z","X",0.9,0.8\n', "Z -> X"),
        ("digraph { U [style=dashed]; U -> X; U -> Y; X -> Y }", "U -> {X, Y}; X -> Y; latent U"),
        ("digraph { X -> Y [dir=both, arrowtail=tee] }", "X -> Y"),
        ("X->Y Z->X Z->Y", "X -> Y; Z -> {X, Y}"),
        ("X [e]; Y [o]; U [u]; U -> X -> Y", "U -> X -> Y; latent U"),
        ("X E @0,1\nY O\nU%201 U\n\nX Y\nU%201 X Y\n", 'X -> Y; "U 1" -> {X, Y}; latent "U 1"'),
        ('graph [directed 1 node [id 0 label "X"] node [id 1 label "Y"] edge [source 0 target 1]]', "X -> Y"),
        (r"$\mathbf{Z}_{1} \to \{\alpha, Y\}$.", "Z_1 -> {α, Y}"),
        ("A,B\nB,C\n", "A -> B -> C"),
        ("A, B\nC, D\n", "A; B; C; D"),
        ("Cause; Effect\nCause -> Effect", "Cause -> Effect"),
        ("graph -> dag; flowchart", '"graph" -> "dag"; "flowchart"'),
    ],
)
def test_each_format_means_what_its_own_tools_do(text, same):
    assert Graph(text) == Graph(same)


@pytest.mark.parametrize(
    "text",
    [
        'dag { X [exposure,pos="0,1"] Y [outcome,pos="2,-1"] U [latent,label="Mood"] X <- U -> Y }',
        'dagify(X ~ U, Y ~ U, exposure = "X", outcome = c("Y"), latent = \'U\', labels = c("U" = "Mood"),\n'
        "coords = list(x = c(X = 0, Y = 2), y = c(X = -1, Y = 1)))",
    ],
)
def test_roles_positions_and_labels_are_kept(text):
    for write in WRITERS[1:]:
        record = Graph(write(Graph(text))).to_dict()
        assert [record[key] for key in ("exposure", "outcome", "latent")] == [["X"], ["Y"], ["U"]]
        assert record["labels"] == {"U": "Mood"}
        assert record["positions"] == ({} if write is Graph.to_mermaid else {"X": [0, 1], "Y": [2, -1]})
    assert Graph(text).separated("X", "Y", given="mood")
    assert Graph(text).cut(into="X").project().exposure == ("X",)


@pytest.mark.parametrize("write", WRITERS)
def test_what_is_written_reads_back(write):
    rng = random.Random(10)
    for _ in range(15):
        graph = random_graph(rng, len(AWKWARD), hidden=0.2)
        new = dict(zip(graph.names, AWKWARD, strict=True))
        directed, bidirected = (
            [(new[a], new[b]) for a, b in edges] for edges in (graph.directed, graph.bidirected)
        )
        renamed = MixedGraph(AWKWARD, directed, bidirected, map(new.get, graph.names_in(graph.latent)))
        for original in (Graph(graph), Graph(renamed)):
            assert Graph(write(original)) == original


@pytest.mark.parametrize(
    ("start", "edge", "odd_one", "end"),
    [
        ("", "{} -> {}", "V30 <-> W", ""),
        ("dag {\n", "{} -> {}", "V29 -> V30\n<-> W", "}"),
        ("digraph {\n", "  {} -> {};", "V30 -> W\n [dir=both]", "}"),
        ("flowchart LR\n", "  {} --> {}", "V30 <--> W[W]", ""),
    ],
)
def test_long_runs_of_plain_edges(start, edge, odd_one, end):
    lines = [edge.format(f"V{number}", f"V{number + 1}") for number in range(30)]
    expected = Graph(" -> ".join(f"V{number}" for number in range(31)) + " <-> W")
    assert Graph(start + "\n".join([*lines[:15], odd_one, *lines[15:]]) + end) == expected
    with pytest.raises(InputError, match="cycle") as caught:
        Graph(start + "\n".join([*lines[:15], edge.format("V9", "V2"), *lines[15:]]) + end)
    assert caught.value.place.line == 16 + start.count("\n")


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("A -- B", "A -- B is an undirected edge", 1),
        ("pdag {\nA -- B }", "A -- B is an undirected edge", 2),
        ("graph {\nA -- B }", "A -- B is an undirected edge", 2),
        ("digraph { A -> B [dir=none] }", "A -- B is an undirected edge", 1),
        ("digraph { A -> B [arrowhead=none] }", "A -- B is an undirected edge", 1),
        ("digraph { A -> B [dir=both, arrowtail=odot] }", "A @-> B", 1),
        ("digraph { A -> B [dir=up] }", "dir=up", 1),
        ("flowchart LR\nA --- B", "A -- B is an undirected edge", 2),
        ("flowchart LR\nA -. no .- B", "A -- B is an undirected edge", 2),
        ("flowchart LR\nA --x B", "A --x B", 2),
        ("flowchart LR\nsubgraph S\nA\nend\nS --> B", "S is a subgraph", 5),
        ("dag { A @-> B }", "A @-> B", 1),
        ("mag { A -> B }", "a mag is not a causal diagram", 1),
        ("dag { A -> B, C -> D }", "comma", 1),
        ('dag { A [pos="left"] }', "not two numbers", 1),
        ("dag { A -> B\nB -> A }", "cycle: . -> . -> .", 2),
        ("digraph { A -> A }", "cycle: A -> A", 1),
        ("digraph { A -> B", "never closed", 1),
        ('digraph { "" -> B }', "no name", 1),
        ('digraph { "\x1b[0m" -> B }', "control character", 1),
        ("dag {" + "{" * 200 + "A" + "}" * 201, "nested", 1),
        ("dag { U -> A\nlatent U }", "latent would be a variable", 2),
        ("dag { A -B }", "unexpected '-'", 1),
        ("from,to\n,A\n,B", "both ends", 1),
        ("Age,Wealth\nParent,Child\nWealth,Child", "above the header", 1),
        ("dag { }", "empty", 1),
        ("dagify(a ~ b,\nb ~ a)", "cycle", 2),
        ("dagify(a ~ b\nb ~ c)", "comma is missing", 2),
        ("dagify(a ~ b - c)", "unexpected '-'", 1),
        ("dagify(a ~ b, latent = hidden)", "names in quotes", 1),
        ('dagify(a ~ b, latent = "u")', "in no formula", 1),
        ('dagify(a ~ b, latents = "b")', "no argument latents", 1),
        ("dagify(~ b)", "two sides", 1),
        ("dagify(a ~ b)\ndagify(b ~ a)", "second call", 2),
        ('g <- dagitty("dag{u -> x}")\ng <- setVariableStatus(g, "latent", "u")', "second call", 2),
        ("X->blood pressure->Y", "unexpected 'pressure'", 1),
        ("graph [directed 1 node [", "GML", 1),
        ("from,to,relation\nA,B,->\nB,C,o-o", "unknown type o-o", 3),
        ("from,to,type\nA,B,undirected", "A -- B is an undirected edge", 2),
        ("from,to,type\nA,B,maybe", "unknown type maybe", 2),
        ("from,to\nA,B\nB,A", "cycle", 3),
        ("from,to\nA,B,C", "more cells", 2),
        ("from,to\nA,B\nmade by me", "too few cells", 3),
        ('from,to\nA,"B\nB,C', "never closed", 2),
        ("from,to\nAge,B\nage,C", "one variable or two", 3),
    ],
)
def test_what_cannot_be_represented_is_refused_by_name(text, message, line):
    with pytest.raises(InputError, match=message) as caught:
        Graph(text)
    assert caught.value.place.line == line


def test_a_selected_variable_is_read():
    assert Graph("X -> Y -> S; selected s").to_dict()["selected"] == ["S"]
    assert Graph("selected -> Y") == Graph('"selected" -> Y')


def test_the_attributes_that_other_libraries_give_to_networkx():
    graph = nx.MultiDiGraph([("U", "X"), ("U", "Y"), ("X", "Y"), ("X", "Z", {"style": "invis"})])
    nx.set_node_attributes(graph, {"U": {"hidden": True}, "X": {"roles": {"exposures"}, "hidden": False}})
    assert Graph(graph) == Graph("U -> {X, Y}; X -> Y; Z; latent U")
    assert Graph(graph).exposure == ("X",)


def test_files(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("X,->,Z\nZ,->,Y\nX,<->,Y\n")
    assert Graph(path) == Graph.read(path) == graph_from_argument(str(path)) == FRONT_DOOR
    path.write_text("Ursache,Wirkung\nX,Y\n")
    with pytest.raises(InputError, match="no row names the columns"):
        Graph(path)
    with pytest.raises(InputError, match="No such file"):
        graph_from_argument(str(tmp_path / "absent.dot"))
    with pytest.raises(InputError, match="looks like a file"):
        Graph("edges.csv")


def test_networkx():
    edges = nx.MultiDiGraph([("X", "Z"), ("Z", "Y")])
    edges.add_edge("Y", "X", bidirected=True)
    assert Graph(edges) == FRONT_DOOR
    assert not nx.is_d_separator(FRONT_DOOR.to_networkx(), "X", "Y", "Z")
    assert Graph(nx.DiGraph([(1, 2)])).separated(1, [2]).path.variables == ("1", "2")
    for graph, message in [
        (nx.Graph([("A", "B")]), "A -- B is an undirected edge"),
        (nx.DiGraph([("A", "B"), ("B", "A")]), "cycle"),
        (nx.DiGraph([(1, "1")]), "both named 1"),
        (7, "not int"),
    ]:
        with pytest.raises(InputError, match=message):
            Graph(graph)
