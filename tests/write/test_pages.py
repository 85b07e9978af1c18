"""Whole pages: what is printed fits one column and two, and reads back as proved."""

import re
import shutil
import subprocess
from functools import cache
from itertools import count, islice
from random import Random

import pytest

import symcausal as sc
from tests.common import BOW, EXAMPLES, run
from tests.estimands import STANDARD, THREE_PERIODS
from tests.oracle import problems

LAYOUTS = {"onecolumn": None, "twocolumn": 229}
WORDS = "blood_pressure Smoking socioeconomic_status_at_baseline BMI age Adherence1 cholesterol_level".split()
HUGE_NAME = "Number_of_cigarettes_smoked_each_day_in_the_year_before_the_first_visit_to_the_clinic"
QUERIES = ["P({y}|do({x}))"] * 4 + ["E[{Y}|do({X}=1)] - E[{Y}|do({X}=0)]", "E[{Y}_{{{X}=1}}]"]
needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def random_effect(seed):
    random = Random(seed)
    graph = problems.graph_text(*problems.all_ancestors(random, 4 + seed % 4 + 4 * (seed % 25 == 1)))
    names = {name: name for name in re.findall(r"\w+", graph)}
    if seed % 5 == 0:
        names = dict(zip(names, random.sample(WORDS, len(names)), strict=True))
    graph = re.sub(r"\w+", lambda name: names[name[0]], graph)
    x, y = names["X"], names["Y"]
    query = random.choice(QUERIES).format(x=x.lower(), y=y.lower(), X=x, Y=y)
    query = query.replace("Y_{X=1}", "Y(X=1)" if seed % 2 else "Y_{X=1}")
    form = random.choice(["sum"] * 6 + ["expectation", "weighting"])
    return sc.identify(query, graph, form=form), {"graph": graph}


@cache
def effects():
    """Identified effects, each with the options under which its page is read back."""
    identified = ((result, options) for result, options in map(random_effect, count()) if result)
    standard = [
        (sc.identify(query, **setting), {key: text for key, text in setting.items() if key != "given"})
        for query, setting, _ in STANDARD.values()
    ]
    return [*standard, *islice(identified, 200)]


@cache
def proofs(width):
    return [result.latex(width=width, steps=True) for result, _ in effects()]


@cache
def reports():
    odd = f'"年齢 ≥ {"中" * 12}" -> {HUGE_NAME} -> Y; "年齢 ≥ {"中" * 12}" -> Y'
    worksheets = [
        path
        for path in sorted(EXAMPLES.glob("**/*.causal"))
        if not {"assignment", "problem"} & {*path.parts, path.stem}
    ]
    return [
        *(
            sc.check_file(path, keep_going=True)
            for path in [*worksheets, *sorted(EXAMPLES.glob("documents/*"))]
        ),
        sc.identify(f"E[Y({HUGE_NAME}=1)]", odd),
        sc.identify("P(y|do(x))", BOW.replace("X <-> Y", f"X <-> Y; {' -> X; '.join(WORDS)} -> X")),
        sc.equal("P(y|do(x))", "P(y|x)", f"X -> Y; {'; '.join(f'{word} -> {{X, Y}}' for word in WORDS[:3])}"),
        sc.check(f"P(y) = P(y|x) by {'supercalifragilistic' * 8} ≥ {'中' * 40}"),
    ]


def examples(width):
    option = ["--width", width] * bool(width)
    typeset = [run("latex", path, *option) for path in sorted(EXAMPLES.glob("**/*.causal"))]
    graphs = [
        THREE_PERIODS["graph"],
        " -> ".join(WORDS),
        *(options["graph"] for _, options in effects()[30:40]),
    ]
    assert sum(not each.exit_code for each in typeset) > 25  # the others hold only declarations
    return [
        *(each.stdout for each in typeset if not each.exit_code),
        *(report.latex(width=width, steps=True, witness=True) for report in reports()),
        *(run("graph", "draw", "-g", graph, "--format", "tikz", *option).stdout for graph in graphs),
    ]


def page(layout, parts):
    preamble = rf"\documentclass[{layout}]{{article}}\usepackage{{amsmath,tikz}}\begin{{document}}"
    return "\n\n".join([preamble, *parts, r"\end{document}"])


@needs_pdflatex
@pytest.mark.parametrize("layout", LAYOUTS)
def test_nothing_overflows(layout, tmp_path):
    width = LAYOUTS[layout]
    formulas = [result.latex(width=width) for result, _ in effects()]
    (tmp_path / "all.tex").write_text(page(layout, [*proofs(width), *formulas, *examples(width)]), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-800:]
    assert re.findall(r"Overfull.*", (tmp_path / "all.log").read_text(errors="replace")) == []


def test_every_proof_reads_back_from_the_narrow_page_and_is_proved(tmp_path):
    for (result, options), latex in zip(effects(), proofs(229), strict=True):
        (tmp_path / "proof.tex").write_text(latex, "utf-8")
        steps = sc.check_file(tmp_path / "proof.tex", **options).steps
        assert [step["verdict"] for step in steps] == ["proved"] * len(result.proof), latex
        assert all(step["reason"] != "wrong" for step in steps), latex
        assert "U+" not in latex and not any("Treatment" in step["left"] for step in steps)
