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


@each_page
def test_links_lead_somewhere(path):
    targets = re.findall(
        r"\]\((?!https?:)([^)#\s]+)[^)\s]*\)", re.sub(r"`[^`]*`", "", path.read_text(encoding="utf-8"))
    )
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_rules_page_is_current():
    assert (ROOT / "docs" / "rules.md").read_text(encoding="utf-8") == page()
