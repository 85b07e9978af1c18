"""Small changes to a module's functions, for `tests/mutation.py`."""

import ast
import copy
from functools import cached_property
from typing import NamedTuple

_PAIRS = [(ast.Add, ast.Sub), (ast.BitAnd, ast.BitOr), (ast.Eq, ast.NotEq), (ast.Lt, ast.GtE)]
_PAIRS += [(ast.Gt, ast.LtE), (ast.In, ast.NotIn), (ast.Is, ast.IsNot)]
SWAPS = dict(_PAIRS) | {second: first for first, second in _PAIRS}


class Mutant(NamedTuple):
    line: int
    lines: range  # of its statement
    change: str
    source: str


def _variants(node):
    match node:
        case ast.BoolOp(op, values):
            for position in range(len(values)):
                yield ast.BoolOp(op, [*values[:position], *values[position + 1 :]] * 2)
        case ast.BinOp(left, op, right) if type(op) in SWAPS:
            yield from (left, ast.BinOp(left, SWAPS[type(op)](), right))
        case ast.Compare(left, [op, *others], rights) if type(op) in SWAPS:
            yield ast.Compare(left, [SWAPS[type(op)](), *others], rights)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.If(_, body, otherwise):
            yield from (ast.If(ast.Constant(test), body, otherwise) for test in (False, True))
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise)
        case ast.comprehension(target, items, [_, *others]):
            yield ast.comprehension(target, items, others, 0)
        case ast.match_case(pattern, guard, body) if guard:
            yield ast.match_case(pattern, None, body)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Name("any" | "all" as name):
            yield ast.Name("any" if name == "all" else "all", ast.Load())


def _statements(tree):
    """For each node inside a function, the innermost statement that holds it."""
    found = {}
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        for statement in (own for top in function.body for own in ast.walk(top) if isinstance(own, ast.stmt)):
            found.update(dict.fromkeys(ast.walk(statement), statement))
        for node in ast.walk(function):
            annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
            for part in ast.walk(annotation) if annotation else ():
                found.pop(part, None)
    return found


def mutants(source):
    tree = ast.parse(source)
    statements = _statements(tree)
    nodes = [(number, node) for number, node in enumerate(ast.walk(tree)) if node in statements]
    for number, node in sorted(nodes, key=lambda own: statements[own[1]].lineno):
        statement = statements[node]
        end = statement.body[0].lineno if hasattr(statement, "body") else statement.end_lineno
        for variant in _variants(node):
            mutant = copy.deepcopy(tree)
            target = list(ast.walk(mutant))[number]
            target.__class__, target.__dict__ = type(variant), dict(variant.__dict__)
            change = "  ->  ".join(ast.unparse(own).strip().split("\n")[0][:70] for own in (node, variant))
            line = getattr(node, "lineno", statement.lineno)
            yield Mutant(line, range(statement.lineno, end + 1), change, ast.unparse(mutant))


def _function(member):
    if isinstance(member, cached_property | property):
        return member.fget if isinstance(member, property) else member.func
    member = getattr(member, "__wrapped__", member)  # under a cache
    return member if hasattr(member, "__code__") else None


def install(module, mutant):
    """Swapping code in place reaches every module that has imported these functions and classes."""
    fresh = {**vars(module)}
    exec(mutant.source, fresh)
    own = {n: old for n, old in vars(module).items() if getattr(old, "__module__", "") == module.__name__}
    pairs = [(old, fresh[name]) for name, old in own.items()]
    pairs += [(m, vars(new)[n]) for old, new in pairs if isinstance(old, type) for n, m in vars(old).items()]
    for old, _ in pairs:
        getattr(old, "cache_clear", dict)()  # or results from before the change would hide it
    for old, new in (map(_function, pair) for pair in pairs):
        if (
            old
            and new
            and new.__code__.co_filename == "<string>"
            and old.__code__.co_filename == module.__file__
        ):
            old.__code__ = new.__code__
