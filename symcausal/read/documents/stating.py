"""The formulas of a document that have the shape of a premise."""

from collections.abc import Sequence
from contextlib import suppress

from symcausal.base.errors import InputError
from symcausal.checker.claims import Skipped
from symcausal.elaborate.chains.elaboration import Elaboration
from symcausal.elaborate.chains.sides import ReadSide, Written
from symcausal.elaborate.context import ChainFacts, Scope
from symcausal.elaborate.statements import StatementReader
from symcausal.elaborate.survey.atoms import is_capital
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.assumptions import Assumption, Relation, UnitRelation, Values
from symcausal.expr.binding import free_symbols, outcomes_in
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Call,
    Constant,
    Expr,
    Independence,
    Prob,
    Quantity,
    events_in,
    product,
    walk,
)
from symcausal.expr.worlds import potential
from symcausal.read.declarations import written_of
from symcausal.read.documents.established import Established
from symcausal.read.documents.outline import TableNumbers
from symcausal.read.documents.premises import network_of
from symcausal.read.documents.shapes import at_outcomes, has_probability, is_one_term, is_plain_number, span
from symcausal.read.independence import assumed, claim_of
from symcausal.read.links import varying_in
from symcausal.read.problem import Problem
from symcausal.read.relations import COMPARISONS
from symcausal.syntax.derivations import Side, WrittenChain
from symcausal.syntax.heads import has_independence, has_term
from symcausal.syntax.notation import Notation, atoms_in


def state_table(known: Established, table: TableNumbers) -> None:
    values: dict[str, dict[Constant, None]] = {}
    for term, number in table.entries:
        found, problem, _ = known.elaborated([term, number])
        with suppress(InputError):
            left, right = found.expressions
            place = number.source.place(number.tree.start, number.tree.end)
            known.state([Relation(left, "=", right)], place, problem)
            for name, value, _ in events_in(left):
                values.setdefault(name, {}).update({value: None} if isinstance(value, Constant) else {})
    listed = (Values(name, tuple(each)) for name, each in values.items() if len(each) > 1)
    if values:
        known.state(listed, place, problem)


def state_alone(known: Established, derivation: WrittenChain, side: Side, tree: Notation) -> None:
    """Take an independence, a dependence, arrows, or a variable's values or distribution."""
    written = Written(tree, side.source)
    for problem, _ in known.problems(is_premise=True):
        context = known.context(problem)
        reader = StatementReader(context, Usage([tree]), ChainFacts(), {})
        with suppress(InputError):
            if has_independence(side.lexemes):
                claim, is_affirmed = claim_of(written, context)
                if not is_affirmed:
                    known.drawings.compare_with_claims([claim], side.place.where, False)
                    known.premises.deny(claim)
                    return
                claim = assumed(written, context)
                narrow = _given_events(claim, known.section)
                known.state([claim], side.place, problem, derivation, derivation.is_hedged or narrow != claim)
                if narrow != claim and not derivation.is_hedged:
                    known.state([narrow], side.place, problem)
                if reader.chain.indices and not derivation.is_hedged:
                    known.premises.indexed.append((written, side.place))
            elif arrows := reader.arrows(tree, Scope()):
                known.drawings.compare_with(arrows, side.place.where)
                known.state([arrows], side.place, problem, derivation, derivation.is_hedged)
            else:
                stated = [*reader.value_sets(tree, Scope()), *reader.distribution(tree, Scope())]
                known.state(stated, side.place, problem, derivation)
            return


def _given_events(claim: Independence, usage: Usage) -> Independence:
    """Where `C^c` is written, `C` is an event, and to be independent given it says nothing of `C^c`."""
    events = {use.atom.text for use in usage.uses if use.is_negated and use.atom.sups}
    given = (potential(name, (), BINARY[1]) if name in events else name for name in claim.given)
    return claim._replace(given=tuple(given))


def state_unit_relation(known: Established, derivation: WrittenChain, sides: Sequence[Side]) -> bool:
    """Take `Y = b X + U` or `A(1) >= A(0)` as a premise. `X = 1` is only an event, and says nothing."""
    trees = [side.tree for side in sides if side.tree]
    is_small = not any(is_capital(atom) for tree in trees for atom in atoms_in(tree))
    found, problem, _ = known.elaborated(written_of(sides), Scope(in_mean=True, small_is_random=is_small))
    first, *others = found.sides
    if not isinstance(first, ReadSide) or not isinstance(first.expr, Quantity):
        return not any(has_term(side.lexemes) for side in sides)
    relations = [
        UnitRelation(first.expr, COMPARISONS[side.sign], read.expr)
        for side, read in zip(sides[1:], others, strict=True)
        if isinstance(read, ReadSide)
        and side.sign in ("=", "<=", ">=")
        and outcomes_in(read.expr)
        and read.expr != first.expr
    ]
    is_one = len(sides) == 2 or all(side.sign == "=" for side in sides[1:])
    known.state(relations[:1] if is_one else (), span(sides), problem, derivation)
    return bool(relations) or not any(has_term(side.lexemes) for side in sides)


def state_by_shape(
    known: Established, derivation: WrittenChain, sides: Sequence[Side], found: Elaboration, problem: Problem
) -> bool:
    """Take what has the shape of a given number, a bound, a stated law or a network, and say if
    this did.
    """
    place, signs = span(sides), [side.sign for side in sides[1:]]
    terms = [side for side in sides if known.has_term(side)]
    if not all(isinstance(side, ReadSide) for side in found.sides):
        error = next(side for side in found.sides if isinstance(side, InputError))
        is_stated = (
            len(terms) == 1 and (len(sides) == 2 or "=" not in signs) and all(side.lexemes for side in sides)
        )
        known.skipped += [Skipped(place, error.code)] * is_stated
        return is_stated
    exprs = found.expressions
    is_term = [has_probability(expr) for expr in exprs]
    stated: list[Assumption] = []
    if sum(is_term) == 1 and set(signs) <= {"<", "<=", ">", ">="}:
        stated += (
            Relation(exprs[at], COMPARISONS[sign], exprs[at + 1])
            for at, sign in enumerate(signs)
            if is_term[at] or is_term[at + 1]
        )
    elif signs == ["!="] and ZERO in exprs and any(is_term) and not problem.knowledge:
        # It speaks of the model at hand. To prove that some model has it would prove nothing.
        term = exprs[is_term.index(True)]
        if not isinstance(term, Prob):
            known.skipped.append(Skipped(place, "nonzero"))
            return True
        stated.append(Relation(term, ">", ZERO))
    elif signs == ["propto"] and (varying := varying_in(exprs[0])) and not (is_term[1] and is_term[0]):
        others = tuple(Quantity(symbol) for symbol in free_symbols(*exprs) if symbol not in varying)
        stated.append(Relation(exprs[0], "=", product([Call(f"Z{place.line}", others), exprs[1]])))
    elif found.entries and len(sides) == 2 and is_term[0] and not is_term[1]:
        stated += (Relation(term, "=", value) for term, value in zip(*found.entries.values(), strict=True))
    elif not set(signs) <= {"=", "≈"} or (problem.knowledge and is_plain_number(exprs[-1])):
        return False
    elif all(map(is_one_term, sides[:-1])) and not is_term[-1] and _is_given(exprs[-1], len(sides)):
        stated += (Relation(expr, "=", at_outcomes(exprs[-1], expr)) for expr in exprs[:-1])
    elif len(sides) == 2 and (network := network_of(*exprs)):
        stated.append(network)
    known.state(stated, place, problem, derivation)
    if stated and (
        two_valued := [name for name in found.domains.declared if not problem.setting.domains.of(name)]
    ):
        values = (Values(name, found.domains.declared[name]) for name in two_valued)
        known.premises.add(values, place, problem.names, is_listed=False)
    return bool(stated)


def _is_given(value: Expr, sides: int) -> bool:
    """A number or a formula in constants is given. Arithmetic on numerals is a calculation."""
    has_names = any(isinstance(node, Call | Quantity) for node in walk(value))
    return (is_plain_number(value) and (sides == 2 or value not in (ONE, ZERO))) or (has_names and sides == 2)
