"""Mutates the kernel and the separation code, and lists the mutants that the kernel's tests don't notice.

python -m tests.mutation [FILE...], on a system with fork. The tests are run once, to record each
equation that they decide. A mutant of the kernel decides them again, and survives if no answer changes.
"""

import ast
import copy
import os
import signal
import sys
from dataclasses import replace
from functools import partial
from importlib import import_module
from timeit import timeit
from unittest.mock import patch

import pytest

from symcausal.errors import LimitReached
from symcausal.kernel.prove import prove
from tests.common import ROOT

FILES = [*(f"kernel/{name}" for name in ("forms", "summation", "terms", "values", "normal", "ground"))]
FILES += ["kernel/graphoid", "kernel/potential", "kernel/prove", "graph/separation"]
TESTS = ["test_kernel_corners.py", "test_kernel.py", "test_potential_outcomes.py"]
SWAPS = {
    **{
        ast.And: ast.Or,
        ast.Or: ast.And,
        ast.Add: ast.Sub,
        ast.Sub: ast.Add,
        ast.BitAnd: ast.BitOr,
        ast.BitOr: ast.BitAnd,
    },
    **{
        ast.Eq: ast.NotEq,
        ast.NotEq: ast.Eq,
        ast.Lt: ast.GtE,
        ast.Gt: ast.LtE,
        ast.GtE: ast.Lt,
        ast.LtE: ast.Gt,
    },
    **{ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Is: ast.IsNot, ast.IsNot: ast.Is},
}


def _variants(node):
    if isinstance(node, ast.BoolOp):
        for position in range(len(node.values)):
            yield ast.BoolOp(node.op, [*node.values[:position], *node.values[position + 1 :]] * 2)
    elif isinstance(node, ast.BinOp) and type(node.op) in SWAPS:
        yield from (node.left, ast.BinOp(node.left, SWAPS[type(node.op)](), node.right))
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        yield ast.Compare(node.left, [SWAPS[type(node.ops[0])](), *node.ops[1:]], node.comparators)
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.If):
        yield ast.If(ast.Constant(False), node.body, node.orelse)


def mutants(tree):
    """Each mutant's line, the change in words, and the module's code."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    inside = {
        id(node) for function in functions for statement in function.body for node in ast.walk(statement)
    }
    for number, node in enumerate(ast.walk(tree)):
        for variant in _variants(node) if id(node) in inside else ():
            mutant = copy.deepcopy(tree)
            target = list(ast.walk(mutant))[number]
            target.__class__, target.__dict__ = type(variant), dict(variant.__dict__)
            words = [ast.unparse(own).split("\n")[0][:70] for own in (node, variant)]
            yield node.lineno, "  ->  ".join(words), compile(ast.unparse(mutant), "mutant", "exec")


def _answer(left, right, setting, *work):
    try:
        return prove(left, right, replace(setting), *work)
    except LimitReached:
        return None


def record():
    calls = []
    with patch("symcausal.checker.decide.prove", lambda *own: calls.append(own) or prove(*own)):
        if pytest.main(["-q", *(str(ROOT / "tests" / name) for name in TESTS)]):
            sys.exit("the tests must pass first")
    timed = [(timeit(partial(_answer, *call), number=1), call) for call in calls]
    # Leaving out the slow few can only let more mutants survive.
    return [(call, _answer(*call)) for seconds, call in timed if seconds < 0.008]


def _is_noticed(module, answers):
    if module.__name__.endswith("separation"):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return bool(pytest.main(["-qx", str(ROOT / "tests" / "graph" / "test_graph_separation.py")]))
    return any(_answer(*call) != answer for call, answer in answers)


def survives(module, code, answers):
    if not os.fork():
        signal.alarm(30)
        try:
            fresh = {**vars(module)}
            exec(code, fresh)
            # Swapping code in place reaches every module that has imported these functions and classes.
            pairs = [
                (own, fresh[name])
                for name, own in vars(module).items()
                if getattr(own, "__module__", "") == module.__name__
            ]
            pairs += [
                (own, vars(new)[name])
                for old, new in pairs
                if isinstance(old, type)
                for name, own in vars(old).items()
            ]
            for old, new in pairs:
                if getattr(old, "__code__", None) and old.__code__.co_freevars == new.__code__.co_freevars:
                    old.__code__ = new.__code__
            os._exit(_is_noticed(module, answers))
        except BaseException:
            os._exit(1)
    return not os.wait()[1]


if __name__ == "__main__":
    answers = record()
    for name in sys.argv[1:] or FILES:
        module = import_module(f"symcausal.{name.replace('/', '.')}")
        tree = ast.parse((ROOT / "symcausal" / f"{name}.py").read_text(encoding="utf-8"))
        outcomes = [(line, words, survives(module, code, answers)) for line, words, code in mutants(tree)]
        survivors = [f"{name}.py:{line}: {words}" for line, words, survived in sorted(outcomes) if survived]
        print(f"{name}: {len(survivors)} of {len(outcomes)} survive", *survivors, sep="\n  ", flush=True)
