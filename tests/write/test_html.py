import ast
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import symcausal as sc
from tests.common import BACK_DOOR, BOW, EXAMPLES, NAPKIN, ROOT, run

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "</math><script>a</script><img src=b> & $ \\ {"
CHILDREN = dict.fromkeys(["mfrac", "msub", "msup", "munder", "mover"], 2)
TOKENS = {"mi", "mo", "mn", "mtext"}
COMMANDS = [
    ["check", EXAMPLES / "grading" / "submissions", "--problem", EXAMPLES / "grading" / "problem.causal"],
    ["check", EXAMPLES / "counterfactuals", EXAMPLES / "without_z1.causal", "missing.causal"],
    ["identify", "P(y|do(x))", "-g", NAPKIN, "--steps"],
    ["identify", "P(y|do(x))", "-g", BOW, "--witness"],
    ["equal", "P(y|do(x))", "P(y|x)", "-g", BACK_DOOR],
    ["equal", "P(y) / 0", "1"],
    ["eval", "P(B=1|A=1)", "-m", EXAMPLES / "models" / "alarm.causal", "--steps"],
    ["eval", "P(b|a)", "-m", EXAMPLES / "models" / "alarm.causal"],
    ["simplify", "P(α1'|x*) - sum_z P(z|âge) P(y|z) + 0.5"],
    ["latex", "X not _||_ Y | Z"],
]


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data.replace("\xa0", " ")


def page_of(*command):
    return run(*command, "--format", "html").stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_a_page_is_self_contained_and_its_mathml_is_well_formed(command):
    page = page_of(*command)
    assert page.startswith("<!DOCTYPE html>") and "<math" in page
    assert all(value.startswith("#") for name, value in Parsed(page).attributes if name in ("href", "src"))
    for formula in re.findall("<math.*?</math>", page):
        for node in ElementTree.fromstring(formula).iter():
            assert len(node) == CHILDREN.get(node.tag, len(node))
            assert "\\" not in (node.text or "") and (node.tag in TOKENS or not node.text)


@pytest.mark.parametrize(
    ("expression", "shown"),
    [("sum_z1 P(y|do(x),z1) / P(x')", "∑z1P(y|do(x),z1)P(x′)"), ("E[Y_{A=1}] - 0.25", "E[YA=1]−0.25")],
)
def test_nothing_is_lost_in_typesetting(expression, shown):
    assert Parsed(re.search("<math.*</math>", page_of("latex", expression))[0]).text == shown


def test_steps_are_marked_and_drawn():
    page = page_of("check", EXAMPLES / "grading" / "submissions" / "2.causal", "-g", BACK_DOOR)
    _, _, proved, miscited, refuted = page.split('<div class="step ')
    assert proved.startswith("proved") and miscited.startswith("wrong") and "edge cut" in miscited
    assert refuted.startswith("refuted") and "edge highlighted" in refuted and "<mtable>" in refuted
    assert page_of("identify", "P(y|do(x))", "-g", BOW).count("node highlighted") == 2


def test_users_text_stays_text(tmp_path):
    path = tmp_path / "a&b'.causal"
    path.write_text(f'graph: "{MARKUP}" -> Y\nP(y|do("{MARKUP}")) = P(y) by {MARKUP}\n\nP(y) = {MARKUP}')
    for page in map(
        Parsed,
        [
            page_of("check", path, path.parent / f"{MARKUP}.causal"),
            page_of("latex", f"P(y) = P(y) by {MARKUP}"),
            page_of("identify", f'P(y|do("{MARKUP}"))', "-g", f'"{MARKUP}" -> Y', "--steps"),
        ],
    ):
        assert not {"script", "img"} & set(page.tags) and MARKUP in page.text


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_chromium_typesets_a_report(tmp_path):
    (tmp_path / "a.causal").write_text(
        f"graph: {BACK_DOOR}\nP(y|x) = P(x,y) / P(x) by {MARKUP}\n\nP(y|x) = P(y|do(x)) by rule 2"
    )
    # The page's own policy forbids scripts, so it is measured from a frame around it.
    (tmp_path / "report.html").write_text(page_of("check", tmp_path / "a.causal"))
    (tmp_path / "frame.html").write_text("""<iframe src="report.html" width="1000" onload="
        const page = this.contentDocument, box = node => node.getBoundingClientRect();
        const [top, bottom] = [...page.querySelector('mfrac').children].map(box);
        document.body.textContent = JSON.stringify({
            stacked: top.height > 0 && top.bottom <= bottom.top,
            fits: page.documentElement.scrollWidth <= 1000,
            pictures: [...page.querySelectorAll('svg')].filter(own => box(own).height > 30).length,
            foreign: page.querySelectorAll('script, img').length,
        })"></iframe>""")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [CHROMIUM, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.check_output([*command, (tmp_path / "frame.html").as_uri()], text=True, timeout=120)
    assert json.loads(Parsed(dom).text) == {"stacked": True, "fits": True, "pictures": 2, "foreign": 0}


def test_the_tutorial_runs_and_each_result_displays_itself(monkeypatch):
    monkeypatch.chdir(ROOT / "docs")
    cells = json.loads((ROOT / "docs" / "tutorial.ipynb").read_text(encoding="utf-8"))["cells"]
    scope, results = {}, []
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        *statements, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(statements, []), cell["id"], "exec"), scope)
        results.append(eval(compile(ast.Expression(last.value), cell["id"], "eval"), scope))
    graph, *others = results
    assert graph._repr_svg_().startswith("<svg")
    assert all("<math" in own._repr_html_() and own._repr_latex_() for own in others)
    assert [own.exit_status for own in others] == [0, 0, 1, 1, 1, 0, 1]


@pytest.mark.parametrize(
    "command",
    [
        ["latex", "E[Y_{a}]"],
        ["latex", "E[Y_{a}] = E[Y|a]"],
        ["simplify", "E[Y_{a}|a']"],
        ["equal", "E[Y_{a}|a]", "E[Y|a]", "--steps"],
        ["identify", "E[Y_{a}]", "-g", "A -> Y", "--steps"],
    ],
)
def test_notation(command):
    for notation, spelling in [("pearl", "Y_{a}"), ("parentheses", "Y(a)"), ("superscript", "Y^{a}")]:
        assert spelling in run(*command, "--notation", notation).stdout


def test_styling_a_report_leaves_the_original():
    report = sc.check("E[Y_{a}|a] = E[Y|a]")
    assert (report.styled("parentheses").steps[0]["left"], report.steps[0]["left"]) == (
        "E[Y(a)|a]",
        "E[Y_{a}|a]",
    )


def test_the_brackets_of_a_nested_mean_are_only_a_little_larger():
    assert set(re.findall('minsize="(.*?)"', sc.equal("E[E[Y|X]]", "E[Y]").html())) == {"1.2em"}


def test_a_report_says_where_it_stops_drawing():
    graphs = (f"graph: X -> Y; Z{number} -> X\nP(y|x) = P(y|x)\n" for number in range(1500))
    page = sc.check("".join(graphs)).html()
    assert page.count("later ones are left out") == 1
    assert 500 < page.count("<svg") < 1500
