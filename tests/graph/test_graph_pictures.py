"""The geometry of pictures, and that names stay text in them."""

import json
import random
import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest

from symcausal import Graph, InputError
from symcausal.graph.mixed import MixedGraph
from symcausal.write.pictures.layout import RADIUS, Oval
from symcausal.write.pictures.marks import NO_MARKS
from symcausal.write.pictures.picture import picture
from symcausal.write.pictures.routes import points_on
from tests.graph.small_graphs import random_graph

CASES = Path(__file__).with_name("graph_cases.jsonl").read_text("utf-8").splitlines()
SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = Graph('"<script>alert(1)</script>" -> "a&b" -> "\\input{x} 50% $_^~#" <-> "âge"')


def assert_clear(graph):
    corner, size, shapes, strokes = picture(graph, NO_MARKS)
    assert len(strokes) == len(graph.directed) + len(graph.bidirected)
    for a, b in combinations([shape.node for shape in shapes], 2):
        assert Oval(a.centre, a.stretch + b.stretch).distance(b.centre) > RADIUS
    for stroke in strokes:
        for point in points_on(stroke.curve):
            assert 0 < (point - corner).real < size.real and 0 < (point - corner).imag < size.imag
            assert all(shape.node.distance(point) > -0.1 for shape in shapes)
        tip = stroke.heads[-1][0]
        assert any(shape.name == stroke.edge[1] and 0 < shape.node.distance(tip) < 2 for shape in shapes)
    return {shape.name: shape.node.centre for shape in shapes}


def test_nothing_overlaps_in_published_graphs():
    for text in sorted({json.loads(case)["graph"] for case in CASES}):
        graph = Graph(text).diagram
        centres = assert_clear(graph)
        assert all(centres[parent].real < centres[child].real for parent, child in graph.directed)


def test_nothing_overlaps_in_random_graphs():
    rng = random.Random(11)
    for _ in range(40):
        graph = random_graph(rng, rng.randint(1, 9), rng.random() * 0.6, 0.2)
        labels = {name: "w" * rng.randint(1, 12) for name in graph.names}
        positions = {name: (rng.randint(0, 4), rng.randint(0, 4)) for name in graph.names}
        notes = graph.notes._replace(labels=labels, positions=rng.choice([positions, {}]))
        assert_clear(MixedGraph(graph.names, graph.directed, graph.bidirected, (), notes))


def test_nothing_overlaps_once_curves_are_no_longer_tried():
    assert_clear(Graph("X -> Y; " + "; ".join(f"W{number} <-> Y" for number in range(50))).diagram)


def test_stated_positions_are_followed():
    graph = Graph('dag { X [pos="2,1"] Z [pos="1,0"] Y [pos="0,1"] X <- Z -> Y X -> Y }')
    x, y, z = map(assert_clear(graph.diagram).get, "XYZ")
    assert y.real < z.real < x.real
    assert z.imag < x.imag == y.imag


def test_marks():
    graph = Graph("X -> Z -> Y; X <-> Y; Z -> W")

    def marked(mark, **marks):
        groups = ElementTree.fromstring(graph.to_svg(**marks)).iter(f"{SVG}g")
        return {group[0].text for group in groups if mark in group.get("class")}

    assert marked("given", given="z, w") == {"Z", "W"}
    assert marked("highlighted", path=graph.separated("Y", "X", "Z").path) == {"X", "Y", "X <-> Y"}
    assert marked("highlighted", hedge=["Z, W", "W"]) == {"Z", "W", "Z -> W"}
    assert marked("cut", cut_into="X", cut_out_of="Z") == {"X <-> Y", "Z -> Y", "Z -> W"}
    assert graph.to_svg().count("stroke-dasharray") == graph.to_tikz().count(r"\draw[bidirected]") == 1


def test_names_stay_text():
    texts = [text.text for text in ElementTree.fromstring(HOSTILE.to_svg()).iter(f"{SVG}text")]
    assert texts == list(HOSTILE.variables)
    answer = HOSTILE.separated(HOSTILE.variables[0], HOSTILE.variables[2])
    assert "<script" not in answer.html() + HOSTILE.to_mermaid()
    assert r"\input" not in HOSTILE.to_tikz() + answer.latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    answer = HOSTILE.separated(HOSTILE.variables[0], HOSTILE.variables[2])
    body = HOSTILE.to_tikz(given="âge", path=answer.path, cut_into="âge") + answer.paths().latex()
    preamble = r"\documentclass{article}\usepackage{amsmath,tikz}\begin{document}"
    (tmp_path / "graph.tex").write_text(preamble + body + r"\end{document}", "utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "graph.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert run.returncode == 0, run.stdout


def test_large_graphs_are_not_drawn():
    graph = Graph(" -> ".join(f"V{number}" for number in range(201)))
    assert graph._repr_svg_() is None
    with pytest.raises(InputError, match="at most 200 variables"):
        graph.to_svg()
