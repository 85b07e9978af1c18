"""Lexemes to a notation tree, by the one grammar of formulas."""

import pkgutil
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, cast

from lark import Lark, Tree, UnexpectedToken
from lark.lexer import Lexer

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import InputError
from symcausal.base.parsing import Unparsable
from symcausal.base.source import Source
from symcausal.syntax.lexemes import Lexeme
from symcausal.syntax.mending import as_mathematics, mended, without_cuts
from symcausal.syntax.notation import (
    CLOSERS,
    Atom,
    Bracket,
    Decorated,
    Infix,
    Not,
    Notation,
    Ratio,
    Run,
    Signed,
    branches,
    numeral_of,
    ungrouped,
)

_EXAMPLE = "write expressions like sum_<z> P(y|do(x),z) P(z)"
_ATOMS = frozenset({"NAME", "NUMBER"})
_SEPARATORS = frozenset({"COMMA", "BAR", "RELATION", "COLON", "PERP", "OR", "AND"})
_PARSED = {"CLOSE": "BRACKET", "END": "GROUP"}
_LONGEST_KEPT = 60  # lexemes in a shape
_PRECEDENCE = {kind: rank for rank, kind in enumerate("COLON BAR PERP COMMA OR AND RELATION NOT".split())}
_OUT_OF_SCOPE = {
    "CALCULUS": ("calculus is not checked", "calculus"),
    "PICTURE": ("a picture in a formula is not read", "picture"),
    "ARRAY": ("cases and matrices are not read", "matrix"),
}
_Plan = list[tuple[Callable[[list[Any]], Notation], list[int]]]


class _Mismatch(Exception):
    """The lexemes don't fit the grammar, or a bracket is closed by one of another kind."""


class _Given(Lexer):
    """Hands Lark a lexeme of each kind in a shape, which starts at its position."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, shape: Any, *_: Any) -> Any:
        return (Lexeme(kind, "", at, at) for at, kind in enumerate(shape))


def _atom(lexeme: Lexeme) -> Atom:
    atom = Atom(lexeme.text, lexeme.type, lexeme.font)
    atom.is_spaced, atom.start, atom.end = lexeme.space > 0, lexeme.start, lexeme.end
    return atom


def _signs_and_parts(children: list[Any]) -> tuple[tuple[str, ...], tuple[Notation, ...]]:
    signs, parts, sign = [], [], ""
    for child in children:
        if type(child) is Lexeme:
            sign = child.text
        else:
            signs.append(sign)
            parts.append(child)
            sign = ""
    return tuple(signs), tuple(parts)


def _by_precedence(children: list[Any]) -> Notation:
    """Cut a phrase at its loosest separators. A negation reaches over a relation, and no further."""
    if len(children) == 1:
        return cast(Notation, children[0])
    kinds = {child.type for child in children if type(child) is Lexeme}
    kind = min(kinds, key=_PRECEDENCE.__getitem__)
    start, end = children[0].start, children[-1].end
    if kind == "NOT" or (kind == "RELATION" and type(children[0]) is Lexeme):
        count = next(at for at, child in enumerate(children) if type(child) is not Lexeme)
        body = _by_precedence(children[count:])
        return Not(body if count % 2 else Not(body, start=start, end=end), start=start, end=end)
    if len(kinds) == 1:
        return Infix(
            kind, tuple([sign.text for sign in children[1::2]]), tuple(children[::2]), start=start, end=end
        )
    groups: list[list[Any]] = [[]]
    signs = []
    for child in children:
        if type(child) is Lexeme and child.type == kind:
            signs.append(child.text)
            groups.append([])
        else:
            groups[-1].append(child)
    parts = tuple([group[0] if len(group) == 1 else _by_precedence(group) for group in groups])
    return Infix(kind, tuple(signs), parts, start=start, end=end)


class _Builder:
    """What each rule of the grammar makes of its children."""

    def atom(self, children: list[Lexeme]) -> Notation:
        return _atom(children[0])

    def names(self, children: list[list[Any]]) -> Notation:
        (parts,) = children
        parts[::2] = map(_atom, parts[::2])
        return _by_precedence(parts)

    def bracket(self, children: list[Any]) -> Notation:
        opener, closer = children[0], children[-1]
        if CLOSERS[opener.text] != closer.text:
            raise _Mismatch
        body = children[1] if len(children) == 3 else None
        if isinstance(body, Bracket) and body.opener == opener.text:
            body = body.body
        return Bracket(opener.text, body, start=opener.start, end=closer.end)

    def phrase(self, children: list[Any]) -> Notation:
        return _by_precedence(children)

    def addition(self, children: list[Any]) -> Notation:
        return Signed(*_signs_and_parts(children), start=children[0].start, end=children[-1].end)

    def product(self, children: list[Any]) -> Notation:
        if Lexeme not in map(type, children):
            return Run(("",) * len(children), tuple(children), start=children[0].start, end=children[-1].end)
        for at in range(len(children) - 4, 0, -1):
            # Spaces show that 1/3 / 1/2 divides by a half.
            sign = children[at]
            if type(sign) is Lexeme and (sign.text == "÷" or (sign.text == "/" and sign.space)):
                top, slash, bottom = children[at + 1 : at + 4]
                is_tight = type(slash) is Lexeme and slash.text == "/" and not slash.space
                if is_tight and numeral_of(top) and numeral_of(bottom):
                    children[at + 1 : at + 4] = [Ratio(top, bottom, start=top.start, end=bottom.end)]
        signs, parts = _signs_and_parts(children)
        signs = tuple(["/" if sign == "÷" else sign for sign in signs]) if "÷" in signs else signs
        return Run(signs, parts, start=children[0].start, end=children[-1].end)

    def script(self, children: list[Any]) -> Notation:
        base, sign, script = children
        script = _atom(script) if type(script) is Lexeme else script
        if not isinstance(base, Atom):
            return Decorated(
                base, "_" if sign.type == "SUB" else "^", script, start=base.start, end=script.end
            )
        if sign.type == "SUB":
            base.subs += (script,)
        else:
            base.sups += (script,)
        base.end = script.end
        return base

    def mark(self, children: list[Any]) -> Notation:
        base, sign = children
        if not isinstance(base, Atom) or sign.type == "POSTFIX":
            return Decorated(base, sign.text, start=base.start, end=sign.end)
        if scripts := base.subs + base.sups:
            base.has_late_marks = isinstance(max(scripts, key=lambda script: script.end), Atom)
        base.marks, base.end = base.marks + sign.text, sign.end
        return base

    def accent(self, children: list[Any]) -> Notation:
        sign, group = children
        base = ungrouped(group)
        if isinstance(base, Atom) and base.kind == "NAME":
            base.accents, base.start, base.end = (*base.accents, sign.text), sign.start, group.end
            return base
        return Decorated(base, sign.text, start=sign.start, end=group.end)

    def fraction(self, children: list[Any]) -> Notation:
        sign, top, bottom = children
        return Ratio(top, bottom, sign.text, start=min(sign.start, ungrouped(top).start), end=bottom.end)


@cache
def _parser() -> Lark:
    grammar = (pkgutil.get_data("symcausal_grammar", "formula.lark") or b"").decode()
    return Lark(grammar, parser="lalr", lexer=_Given, maybe_placeholders=False)


def _plan(shape: tuple[str, ...]) -> _Plan | None:
    """The rules that build the tree for these kinds of lexeme, each with the positions of its children.

    What a rule builds takes the next position. None if the grammar has no such formula.
    """
    try:
        root, builder, positions, plan = _parser().parse(cast(str, shape)), _Builder(), {}, _Plan()
    except UnexpectedToken:
        return None
    for node in root.iter_subtrees() if isinstance(root, Tree) else ():
        positions[id(node)] = len(shape) + len(plan)
        children: list[Any] = node.children
        places = [positions[id(child)] if isinstance(child, Tree) else child.start for child in children]
        plan.append((getattr(builder, node.data), places))
    return plan


# Few shapes fill most brackets, and following a plan takes a third as long as parsing.
_kept_plan = lru_cache(maxsize=2048)(_plan)


def _built(shape: list[str], parts: list[Any]) -> Notation:
    if (plan := (_plan if len(shape) > _LONGEST_KEPT else _kept_plan)(tuple(shape))) is None:
        raise _Mismatch
    for rule, places in plan:
        parts.append(rule([parts[places[0]]] if len(places) == 1 else list(map(parts.__getitem__, places))))
    return cast(Notation, parts[-1])


def _from_inside_out(lexemes: Sequence[Lexeme]) -> Notation:
    shape: list[str] = []
    parts: list[Any] = []
    opened: list[int] = []
    for lexeme in lexemes:
        shape.append(kind := lexeme.type)
        parts.append(lexeme)
        if kind in ("OPEN", "BEGIN"):
            opened.append(len(shape) - 1)
        elif kind in _PARSED and opened:
            start = opened.pop()
            kinds, inside = shape[start:], parts[start:]
            if len(kinds) % 2 and _ATOMS.issuperset(kinds[1::2]) and _SEPARATORS.issuperset(kinds[2:-1:2]):
                kinds[1:-1], inside[1:-1] = ["NAMES"], [inside[1:-1]]
            shape[start:], parts[start:] = [_PARSED[kind]], [_built(kinds, inside)]
    return _built(shape, parts)


def _first_misfit(lexemes: Sequence[Lexeme]) -> Lexeme | None:
    try:
        _parser().parse(cast(str, [lexeme.type for lexeme in lexemes]))
    except UnexpectedToken as error:
        return lexemes[error.token.start] if isinstance(error.token, Lexeme) else None
    return None


def parse(lexemes: Sequence[Lexeme], source: Source, is_document: bool = False) -> Notation:
    """The tree of one side of a relation, or of a whole statement such as an independence."""
    charge(limits.LEXEME_WORK * len(lexemes))
    kinds = {lexeme.type for lexeme in lexemes}
    if "TEXT" in kinds:
        lexemes = [part for lexeme in lexemes for part in as_mathematics(lexeme, is_document)]
        kinds = {lexeme.type for lexeme in lexemes}
    if "PERP" in kinds:
        statement, cuts = without_cuts(lexemes)
        if len(statement) < len(lexemes):
            if len(cuts) > limits.NESTING:
                raise InputError(
                    f"nested more than {limits.NESTING} deep", source.place(lexemes[0].start, lexemes[-1].end)
                )
            tree = parse(statement, source)
            for sign, names in cuts:
                tree = Decorated(tree, sign, parse(names, source), start=tree.start, end=lexemes[-1].end)
            return tree
    lexemes = mended(lexemes, is_document)
    try:
        tree = _from_inside_out(lexemes)
    except _Mismatch:
        raise _diagnosis(lexemes, source) from None
    if len(lexemes) > limits.NESTING and _is_too_deep(tree):
        raise InputError(f"nested more than {limits.NESTING} deep", source.place(tree.start, tree.end))
    return tree


def _is_too_deep(tree: Notation) -> bool:
    level = [tree]
    for _ in range(2 * limits.NESTING):
        if any(type(node) is Atom and len(node.subs + node.sups) > limits.NESTING for node in level):
            return True  # each script is one of the name before it
        level = [
            part for node in level for part in branches(node) if type(part) is not Atom or not part.is_bare
        ]
        if not level:
            return False
    return True


def _diagnosis(lexemes: Sequence[Lexeme], source: Source) -> InputError:
    def error(message: str, lexeme: Lexeme, advice: str | None = None, code: str = "syntax") -> InputError:
        return Unparsable(message, source.place(lexeme.start, lexeme.end), advice, code)

    for lexeme in lexemes:
        if lexeme.type in _OUT_OF_SCOPE:
            message, code = _OUT_OF_SCOPE[lexeme.type]
            return error(message, lexeme, code=code)
        if lexeme.font == "unknown":
            return error(f"unknown LaTeX command {lexeme.text}", lexeme, code="unknown-command")
    opened: list[Lexeme] = []
    for lexeme in lexemes:
        if lexeme.type == "OPEN":
            opened.append(lexeme)
        elif lexeme.type == "CLOSE":
            if not opened:
                return error(
                    f"unbalanced brackets: this '{lexeme.text}' closes nothing", lexeme, code="brackets"
                )
            if CLOSERS[(opener := opened.pop()).text] != lexeme.text:
                message = f"unbalanced brackets: '{opener.text}' is closed by '{lexeme.text}'"
                return error(message, lexeme, code="brackets")
    charge(limits.ATTEMPT_WORK)  # Lark is slow to fail
    culprit = _first_misfit(lexemes)
    if opened:
        first = next(
            (each for each in reversed(opened) if culprit is None or each.start < culprit.start), opened[0]
        )
        return error(f"unbalanced brackets: this '{first.text}' is never closed", first, code="brackets")
    if not lexemes:
        return Unparsable("the expression is empty", source.place(0, 1), _EXAMPLE, "syntax")
    if culprit is None:
        end = lexemes[-1].end
        return Unparsable("the expression ends too soon", source.place(end, end + 1), _EXAMPLE, "syntax")
    written = source.text[culprit.start : culprit.end][:40]
    return error(f"unexpected '{written}' in the expression", culprit, _EXAMPLE)
