import ast

from tests.common import ROOT

LAYERS = [
    "limits errors fewest collector",
    "expr",
    "graph",
    "kernel",
    "model",
    "rules",
    "identification",
    "checker",
    "read",
    "write",
    "api",
    "cli",
]
HEIGHTS = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}


def nodes(pattern):
    for path in sorted((ROOT / "symcausal").glob(pattern)):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path, node


def test_imports_run_one_way():
    upward = [
        f"{path.parent.name}/{path.name} imports {node.module}"
        for path, node in nodes("*/*.py")
        if isinstance(node, ast.ImportFrom) and node.module.startswith("symcausal.")
        if HEIGHTS[node.module.split(".")[1]] > HEIGHTS[path.parent.name]
    ]
    assert upward == []


def test_nothing_rests_on_assert_or_runs_text():
    found = [
        path.name
        for path, node in nodes("**/*.py")
        if isinstance(node, ast.Assert)
        or (isinstance(node, ast.Name) and node.id in ("eval", "exec", "sympify", "parse_expr"))
        or (isinstance(node, ast.Attribute) and node.attr in ("sympify", "parse_expr"))
    ]
    assert found == []
