"""The README and the manual say what the product does. `...` in expected output stands for any text."""

import doctest
import re
import shlex
import shutil

import pytest

import symcausal as sc
from tests.common import EXAMPLES, ROOT, run
from tests.rules_page import page

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def blocks(path, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", path.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture
def beside_the_examples(tmp_path, monkeypatch):
    """A folder in which an example is found by its path in the project, or by its name alone."""
    shutil.copytree(EXAMPLES, tmp_path / "docs" / "examples")
    for folder in (EXAMPLES, *(own for own in sorted(EXAMPLES.iterdir()) if own.is_dir())):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.svg"))
    monkeypatch.chdir(tmp_path)


@each_page
@pytest.mark.usefixtures("beside_the_examples")
def test_examples_run_as_shown(path):
    for block in blocks(path, "console"):
        for command, shown in re.findall(r"^\$ symcausal (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            result = run(*shlex.split(command, comments=True))
            assert doctest.OutputChecker().check_output(
                shown.rstrip(), result.output.rstrip(), doctest.ELLIPSIS
            ), result.output
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(path, "pycon")), {}, path.name, None, 0)
    assert doctest.DocTestRunner().run(session).failed == 0
    exec("\n".join(["import symcausal as sc", *blocks(path, "python")]), {})


@each_page
def test_worksheets_hold_but_for_the_lines_marked_refuted(path):
    for block in blocks(path, "causal"):
        lines = block.splitlines()
        for step in sc.check(block).steps:
            line = lines[step["line"] - 1]
            assert step["verdict"] == ("refuted" if line.endswith("# refuted") else "proved"), line


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(path):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(path))):
        name, _, anchor = link.partition("#")
        target = path.parent / (name or path.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_each_page_is_in_the_readme():
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in prose(PAGES[0])] == []


def test_the_python_page_has_each_public_name():
    written = prose(ROOT / "docs" / "python.md")
    assert [name for name in sc.__all__ if not re.search(rf"`(sc\.)?{name}[`(]", written)] == []


def test_the_rules_page_is_current():
    assert (ROOT / "docs" / "rules.md").read_text(encoding="utf-8") == page()
