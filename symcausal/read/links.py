"""The links of a chain, from its sides as they were written and as they were read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.checker.claims import Alternative, Link, Reason, Shown, Unreadable
from symcausal.elaborate.chains.coincidences import corners
from symcausal.elaborate.chains.elaboration import Elaboration
from symcausal.elaborate.chains.sides import ReadSide
from symcausal.elaborate.functions.applications import OTHER_BASES
from symcausal.elaborate.guesses import GUESSES
from symcausal.expr.assumptions import Values
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import (
    Addition,
    Call,
    Expr,
    Number,
    Prob,
    Product,
    Quotient,
    Sum,
    Symbol,
    children,
    each_term,
    events_in,
    map_children,
    terms_of,
    walk,
)
from symcausal.kernel.setting import Setting
from symcausal.read.problem import Problem
from symcausal.syntax.derivations import Side
from symcausal.syntax.heads import HEADS
from symcausal.syntax.notation import Notation, atoms_in
from symcausal.syntax.spelling import latex_of, readable_text_of

_RELATIONS: dict[str, Literal["<=", "<", ">=", ">", "propto"]] = {
    "<=": "<=",
    "<": "<",
    ">=": ">=",
    ">": ">",
    "propto": "propto",
}


def shown_of(tree: Notation) -> Shown:
    return Shown(readable_text_of(tree), latex_of(tree))


def link_between(left: Excerpt, right: Excerpt, problem: Problem, sign: str = "=") -> tuple[Link, Setting]:
    """The claim that two expressions stand in a relation, and its setting."""
    written = [problem.written(text) for text in (left, right)]
    found = problem.elaborate(written, is_proportion=sign == "propto")
    sides = [Side(sign, [], side.source, side.tree.start, tree=side.tree) for side in written]
    (link,) = links_of(sides, found, [None, None])
    if isinstance(link, Unreadable):
        raise next((side for side in found.sides if isinstance(side, InputError)), link.error)
    if link.alternatives:
        exact = tuple(each for each in link.alternatives if each.description not in OTHER_BASES)
        link = replace(link, alternatives=exact)
    return link, problem.setting_of(found)


def varying_in(expr: Expr) -> tuple[Symbol, ...]:
    """What a proportion that starts here is a function of: the values before the bar of its first term."""
    terms, free = terms_of(expr), free_symbols(expr)
    return tuple(
        symbol for symbol in (free_symbols(Prob(terms[0].outcomes)) if terms else free) if symbol in free
    )


def _varying(first: Expr, left: Expr, right: Expr) -> tuple[Symbol, ...]:
    """Where a chain doesn't start with one term, the factors that come or go show what is constant."""
    terms = terms_of(first)
    if len(terms) > 1 and isinstance(right, Prob) and left is first:
        return varying_in(right)
    fixed = free_symbols(*set(terms_of(left)).symmetric_difference(terms_of(right)))
    outcomes = (symbol for term in terms for symbol in varying_in(term) if symbol in free_symbols(first))
    kept = tuple(dict.fromkeys(symbol for symbol in outcomes if symbol not in fixed))
    return kept if kept and len(terms) > 1 else varying_in(first)


def _at_every_value(link: Link, first: Expr) -> Link:
    """`P(A=1|e) ∝ P(e|A=1) P(A=1)` means that the ratio is the same at each value of A."""
    outcomes = [event for term in terms_of(first)[:1] for event in term.outcomes]
    if len(outcomes) != 1 or not (terms_of(link.left) and terms_of(link.right)):
        return link
    (event,) = outcomes
    symbol = Symbol(event.variable)
    if {each for each in events_in(link.left, link.right) if each.variable == event.variable} != {event}:
        return link

    def generic(node: Prob) -> Expr:
        parts = (node.outcomes, node.given, node.do)
        return Prob(*(tuple(e._replace(value=symbol) if e == event else e for e in part) for part in parts))

    left, right = each_term(link.left, generic), each_term(link.right, generic)
    if event in events_in(left, right):
        return link
    doubt = link.abstraction or f"the proportion was read for every value of {event.variable}"
    return replace(link, left=left, right=right, varying=(symbol,), abstraction=doubt, alternatives=())


def _as_joints(expr: Expr, varying: Sequence[Symbol]) -> Expr:
    """A proportional quotient, with a joint for each posterior. Its needs are those of the likelihood."""
    if isinstance(expr, Prob) and {event.value for event in expr.given}.isdisjoint(varying):
        return Prob(expr.outcomes + expr.given, (), expr.do)
    return map_children(expr, lambda part: _as_joints(part, varying)) if isinstance(expr, Quotient) else expr


def _is_positive(expr: Expr) -> bool:
    if isinstance(expr, Product | Quotient | Sum | Addition):
        return all(map(_is_positive, children(expr)))
    return isinstance(expr, Prob) or (isinstance(expr, Call) and expr.name == "exp")


def _maximized(expr: Expr) -> tuple[tuple[Symbol, ...], Expr] | None:
    """What an `argmax` runs over, and a positive quantity that rises and falls with its body."""
    match expr:
        case Call("argmax", (Sum(symbols, Call(_, (_, body), True)),)):
            if _is_positive(body):
                return symbols, body
            return (symbols, Call("exp", (body,))) if any(map(_is_log, walk(body))) else None
    return None


def _by_what_is_maximized(link: Link) -> Link:
    """Proportional quantities have their maximum at the same place."""
    left, right = _maximized(link.left), _maximized(link.right)
    if not (left and right) or left[0] != right[0]:
        return link
    doubt = "quantities that aren't proportional can have the same maximum"
    return replace(
        link,
        left=left[1],
        right=right[1],
        relation="propto",
        varying=left[0],
        abstraction=doubt,
        cases=(),
        shown=None,
    )


def _disjointness(side: Side, left: ReadSide, right: ReadSide) -> tuple[Values, ...]:
    """Events that were taken for a partition, where just their being disjoint could prove the step."""
    partitions = tuple(dict.fromkeys([*left.notes.partitions, *right.notes.partitions]))
    if not partitions:
        return ()
    if side.sign in ("<=", "<", ">=", ">") or any(lexeme.type == "OR" for lexeme in side.lexemes):
        return partitions
    terms = [term.events for each in (left, right) for term in terms_of(each.expr)]
    return tuple(
        partition
        for partition in partitions
        if any(len({e.value for e in events if e.variable == partition.variable}) > 1 for events in terms)
    )


def _factor_names(side: Side) -> dict[tuple[str, str], None]:
    atoms = atoms_in(side.tree) if side.tree else ()
    return {(atom.text, atom.marks): None for atom in atoms if atom.kind == "NAME" and atom.text not in HEADS}


def _may_not_commute(sides: Sequence[Side], left: ReadSide, right: ReadSide) -> bool:
    """Whether a step with a transpose such as `X'` inverts a product, or puts its names in another order."""
    if not (left.notes.has_transpose or right.notes.has_transpose):
        return False
    first, second = map(_factor_names, sides)
    if list(filter(second.__contains__, first)) != list(filter(first.__contains__, second)):
        return True
    nodes = (node for each in (left, right) for node in walk(each.expr))
    divisors = (node.denominator for node in nodes if isinstance(node, Quotient))
    return any(isinstance(part, Product) for divisor in divisors for part in walk(divisor))


def _roughness(side: Side, expr: Expr) -> str:
    parts = (expr.numerator, expr.denominator) if isinstance(expr, Quotient) else (expr,)
    is_fraction = len(parts) == 2 and all(isinstance(part, Number) and not part.places for part in parts)
    return "a fraction doesn't show how near it is meant to be" if side.sign == "≈" and is_fraction else ""


def _is_log(expr: Expr | None) -> bool:
    return isinstance(expr, Call) and expr.name == "log"


def links_of(
    sides: Sequence[Side], found: Elaboration, reasons: Sequence[Reason | None]
) -> list[Link | Unreadable]:
    """One link for each side after the first. `reasons` has one entry for each side."""
    links: list[Link | Unreadable] = []
    first = next((read.expr for read in found.sides if isinstance(read, ReadSide)), None)
    for position in range(1, len(sides)):
        left, right, side = found.sides[position - 1], found.sides[position], sides[position]
        if isinstance(right, InputError) or isinstance(left, InputError):
            error = right if isinstance(right, InputError) else left
            links += [Unreadable(side.place, error)] if isinstance(error, InputError) else []
            continue
        varying = _varying(first or left.expr, left.expr, right.expr) if side.sign == "propto" else ()
        # A proportion goes by induction too, unless what varies grows with the index.
        is_fixed = (
            bool(varying) and all(symbol.variable.isalpha() for symbol in varying) and not _is_log(first)
        )
        claim = found.equation(position, left, right, side.sign == "=" or is_fixed)
        link = Link(
            claim.left,
            claim.right,
            side.place,
            side.sign != "!=",
            reasons[position] or (reasons[0] if position == 1 else None),
            uses_definition=left.notes.uses_definition or right.notes.uses_definition,
            is_approximate=side.sign == "≈",
            is_first=position == 1,
            relation="=" if found.entries else _RELATIONS.get(side.sign, "="),
            alternatives=tuple(Alternative(*each, each[2] in GUESSES) for each in claim.alternatives),
            guess=found.guess if position == len(sides) - 1 else "",
            has_matrices=_may_not_commute(sides[position - 1 : position + 1], left, right),
            abstraction=side.doubt
            or sides[position - 1].doubt
            or claim.abstraction
            or _roughness(side, right.expr),
            cases=claim.cases,
            is_inductive=claim.is_inductive,
            entries=claim.entries,
            provisos=(*claim.provisos, *_disjointness(side, left, right)),
            is_supposed=side.is_supposed,
            corners=corners(found, position, side.sign in ("<", ">")),
        )
        before, after = sides[position - 1].tree, side.tree
        if before and after and (left.notes.is_lowered or right.notes.is_lowered):
            link = replace(link, shown=(shown_of(before), shown_of(after)))
        if link.relation == "propto" and _is_log(first) and before and after:
            # Of logarithms, it means that they are equal up to an added constant.
            raised = (Call("exp", (side,)) for side in (link.left, link.right))
            link = replace(
                link, left=next(raised), right=next(raised), shown=(shown_of(before), shown_of(after))
            )
        if link.relation == "propto" and link.is_inductive:
            link = replace(link, left=_as_joints(link.left, varying))
        if link.relation == "propto":
            link = replace(link, varying=varying)
        if side.sign == "=" and not link.alternatives:
            link = _by_what_is_maximized(link)
        if link.relation == "propto" and not link.varying and found.context.is_document and not link.cases:
            link = _at_every_value(link, first or left.expr)
        if link.relation == "propto" and not link.varying:
            advice = "write the value as a symbol, as in P(x|e)"
            error = InputError(
                "any two numbers are proportional", side.place, advice, "proportion-of-numbers"
            )
            links.append(Unreadable(side.place, error))
        else:
            links.append(link)
    return links
