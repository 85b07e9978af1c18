"""The shapes by which a document's sides are told apart: numbers, single terms and events."""

from collections.abc import Sequence

from symcausal.base.errors import Place
from symcausal.elaborate.chains.elaboration import Elaboration
from symcausal.elaborate.chains.sides import ReadSide
from symcausal.elaborate.laws import LAW
from symcausal.elaborate.survey.atoms import applied, is_greek, stem
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import (
    INTERPRETED,
    Call,
    Expectation,
    Expr,
    Negation,
    Number,
    Prob,
    Quantity,
    Quotient,
    variables_in,
    walk,
)
from symcausal.read.documents.outline import Division, TableNumbers
from symcausal.syntax.derivations import Side, WrittenChain
from symcausal.syntax.heads import HEADS, has_term
from symcausal.syntax.notation import Atom, Notation, atoms_in, numeral_of
from symcausal.syntax.spelling import compact

_NO_NUMBER = HEADS | {"⟨"}
_TRUTH_VALUES = ("0", "1", "true", "false", "True", "False", "T", "F")


def is_numeric(side: Side) -> bool:
    if any(lexeme.text in _NO_NUMBER for lexeme in side.lexemes):
        return False
    atoms = atoms_in(side.tree) if side.tree else []
    return (
        bool(atoms)
        and all(atom.kind == "NUMBER" or atom.text in ("x", "X") for atom in atoms)
        and atoms[0].kind == "NUMBER"
    )


def is_plain_number(expr: Expr) -> bool:
    if isinstance(expr, Quotient):
        return all(
            isinstance(part, Number) and not part.places for part in (expr.numerator, expr.denominator)
        )
    return isinstance(expr.body if isinstance(expr, Negation) else expr, Number)


def has_probability(expr: Expr) -> bool:
    return any(
        isinstance(node, Expectation) or (isinstance(node, Prob) and not node.is_indicator)
        for node in walk(expr)
    )


def is_one_term(side: Side) -> bool:
    found = applied(side.tree) if side.tree else None
    return bool(found and found[1]) and has_term(side.lexemes)


def defines_a_law(found: Elaboration) -> bool:
    """Whether a term is set equal to a product over parents, or a second law's term to the first's."""
    exprs = [side.expr for side in found.sides if isinstance(side, ReadSide)]
    has_law = [LAW in variables_in(expr) for expr in exprs]
    has_parents = bool(found.usage.of("pa") or found.usage.of("parents")) and any(
        head.text == "∏" for head, _ in found.usage.heads
    )
    return len(exprs) == 2 and isinstance(exprs[0], Prob) and (has_parents or has_law == [True, False])


def at_outcomes(value: Expr, term: Expr) -> Expr:
    """A named distribution, as in `P(x|z) = Bernoulli(z)`, is a function of the outcome too."""
    if (
        not (isinstance(term, Prob) and isinstance(value, Call) and value.arguments)
        or value.name in INTERPRETED
    ):
        return value
    unnamed = (symbol for symbol in free_symbols(Prob(term.outcomes)) if symbol not in free_symbols(value))
    return Call(value.name, (*value.arguments, *map(Quantity, unnamed)), value.is_fixed)


def span(sides: Sequence[Side]) -> Place:
    first, last = (
        sides[0],
        next((side for side in reversed(sides) if side.source is sides[0].source and side.lexemes), sides[0]),
    )
    start = first.lexemes[0].start if first.lexemes else first.at
    return first.source.place(start, max(last.lexemes[-1].end if last.lexemes else 0, start + 1))


def event_names(section: Division) -> frozenset[str]:
    """The bare names that are events: those with a complement somewhere, or whose probability is a number."""
    usage, names = section.usage, set(section.usage.negated)
    numbered: list[Notation] = []
    for item in section.items:
        if isinstance(item, TableNumbers):
            numbered += (term.tree for term, _ in item.entries)
        elif isinstance(item, WrittenChain) and any(_is_value(side, item) for side in item.sides[1:]):
            numbered += (side.tree for side in item.sides if side.tree)
    uses = Usage(numbered).uses
    outcomes = {use.atom.text for use in uses if not use.is_condition}
    varied = {
        (stem(use.atom), use.atom.text)
        for use in (usage.uses if uses else ())
        if use.role in ("bound", "mean") or (use.value and compact(use.value) not in _TRUTH_VALUES)
    }
    for use in uses:
        if len(use.atom.text) == 1 and use.atom.text.islower() and use.atom.text not in outcomes:
            continue  # the z of P(X=1|z) = 0.5 is any value
        spellings = (use.atom.text, use.atom.text.upper())  # the x of p(x) = 1/6 is a value of X
        is_varied = any((stem(use.atom), spelling) in varied for spelling in spellings)
        if use.role == "event" and not (use.value or use.argument or is_varied or is_greek(use.atom)):
            names.add(use.atom.text)
    return frozenset(names)


def _is_value(side: Side, derivation: WrittenChain) -> bool:
    """Whether a side is a probability's value: a number other than 0 and 1, or a parameter."""
    if side.tree is None or side.sign not in ("=", "≈"):
        return False
    first = derivation.sides[0]
    if isinstance(side.tree, Atom) and side.tree.text in "pq" and is_one_term(first):
        return True
    if not is_numeric(side):
        return False
    atoms = atoms_in(first.tree)[1:] if first.tree and is_one_term(first) else []
    is_of_events = any(len(atom.text) > 1 or not atom.text.islower() for atom in atoms)  # unlike p(z) = 0
    return numeral_of(side.tree) not in ("0", "1") or is_of_events
