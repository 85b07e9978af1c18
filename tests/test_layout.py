import ast
import tomllib
from collections import Counter
from graphlib import TopologicalSorter

from tests.common import ROOT

LAYERS = [
    "base",
    "expr",
    "graph",
    "syntax",
    "elaborate",
    "formats",
    "kernel",
    "prover",
    "model",
    "rules",
    "identification",
    "numeric",
    "bounding",
    "checker",
    "read",
    "grading",
    "write",
    "editor",
    "api",
    "cli",
]
FILES = sorted((ROOT / "symcausal").glob("**/*.py"))


def module(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def nodes(pattern):
    for path in sorted((ROOT / "symcausal").glob(pattern)):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path, node


def imports():
    """Each module with those that it imports anywhere: at the top, inside a function, or for types."""
    found = {module(path): set() for path in FILES}
    for path, node in nodes("*/**/*.py"):
        if isinstance(node, ast.ImportFrom):
            named = {f"{node.module}.{alias.name}" for alias in node.names}
            found[module(path)] |= {name if name in found else node.module for name in named} & found.keys()
    return found


def test_imports_run_one_way():
    def height(name):
        return LAYERS.index(name.split(".")[1])

    upward = [
        f"{name} imports {other}"
        for name, others in imports().items()
        for other in sorted(others)
        if height(other) > height(name)
    ]
    assert upward == []


def test_no_files_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(imports()).static_order())) == len(FILES)


def test_no_folder_is_crowded():
    assert [folder for folder, count in Counter(path.parent for path in FILES).items() if count > 25] == []


def test_nothing_rests_on_assert_or_runs_text():
    found = [
        path.name
        for path, node in nodes("**/*.py")
        if isinstance(node, ast.Assert)
        or (isinstance(node, ast.Name) and node.id in ("eval", "exec", "sympify", "parse_expr"))
        or (isinstance(node, ast.Attribute) and node.attr in ("sympify", "parse_expr"))
    ]
    assert found == []


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    assert {".".join(path.parent.relative_to(ROOT).parts) for path in FILES} <= set(listed)
