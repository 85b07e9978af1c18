"""The verdict on one step, in the closed world of a worksheet or the open world of a document."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from symcausal.base import limits
from symcausal.checker.causes import path_against, why_false
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, Need
from symcausal.checker.judgement import Judgement, decided, from_numbers
from symcausal.checker.needs.residue import is_covariance, unknown_calls
from symcausal.checker.needs.search import NeedSearch
from symcausal.checker.needs.trials import needs_of, proof_of
from symcausal.checker.open_world import NO_INDUCTION, false_as_read, in_open_world, with_slips_marked
from symcausal.checker.rounded import ALONE, may_have_rounded_factors
from symcausal.checker.scope import StepScope, assuming
from symcausal.expr.assumptions import Assumption, UnitRelation, Values
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import (
    ZERO,
    Addition,
    Expr,
    Outcome,
    Prob,
    Quantity,
    Symbol,
    has_terms,
    terms_of,
    variables_in,
)
from symcausal.kernel.normal import work_budget
from symcausal.kernel.setting import Setting
from symcausal.numeric.calculation import exact_value
from symcausal.prover.prove import proves
from symcausal.prover.relevance import about, names_in
from symcausal.rules.blocks import key
from symcausal.rules.means import means_in

_NEGATIONS: dict[str, Literal["<=", ">="]] = {"<": ">=", ">": "<="}
_ORDINARY = (1, False, True)  # the rank of a step that holds under ordinary assumptions
_SOME_INDICES = "the sides differ in a model that may meet the assumptions only at the indices of this step"
_MAY_BE_RANDOM = "the sides are equal unless a name that was read as a constant is random"
_MAY_BE_MATRICES = "it holds for numbers, but the primed capitals may be transposed matrices"
_ROUNDED_FACTORS = "the result is right only if the small numbers in the vectors were rounded"


def judge(link: Link, scope: StepScope, allows_rounding: bool = True) -> Judgement:
    """The verdict, unless its proof or its counterexample covers only some values of the indices."""
    found = _by_best_reading(link, scope, allows_rounding)
    if found.link.guess and found.rank <= _ORDINARY:
        return Judgement(link, Decision("undecided", limit=f"it holds only if {found.link.guess}"))
    verdict = (found.decision if link.affirmed else found.decision.denied()).verdict
    if (
        verdict == "refuted"
        and scope.setting.is_partial
        and not found.sides
        and names_in(link.left, link.right)
    ):
        return Judgement(link, Decision("undecided", limit=_SOME_INDICES))
    is_confirmed = verdict in ("proved", "conditional") and all(need.stated for need in found.decision.needs)
    if link.has_matrices and is_confirmed:
        return Judgement(link, Decision("undecided", limit=_MAY_BE_MATRICES))
    for where, sides in link.corners if verdict == "proved" else ():
        if not (sides and proof_of(replace(link, left=sides[0], right=sides[1]), scope.setting)):
            return Judgement(link, Decision("undecided", limit=f"it was not proved {where}"))
    return with_slips_marked(found)


def _by_best_reading(link: Link, scope: StepScope, allows_rounding: bool) -> Judgement:
    """The verdict under the reading that suits the step best, so it is refuted only if every reading is."""
    others = [
        (replace(link, left=left, right=right, shown=None, guess=description * is_guess), description)
        for left, right, description, is_guess in link.alternatives
    ]
    if others and proof_of(link, scope.setting):
        others = []
    others = [(other, description) for other, description in others if not _is_degenerate(other, scope)]
    for other, description in others:
        if link.affirmed and not other.guess and proof_of(other, scope.setting):
            return replace(_judge_reading(other, scope, allows_rounding), reading=description)
    best = _judge_reading(link, scope, allows_rounding)
    for other, description in others:
        if best.rank <= _ORDINARY:
            break
        found = _judge_reading(other, scope, allows_rounding)
        best = replace(found, reading=description) if found.rank < best.rank else best
    return best


def _is_degenerate(link: Link, scope: StepScope) -> bool:
    """Whether a reading holds only in that its sides become the same, or one of them vanishes."""
    sides = link.left, link.right
    if link.guess or None not in map(exact_value, sides):  # as in 1.500 = 1500
        return False
    # Var(X) is read as its formula, so there the same sides are what the author claims.
    is_same = key(link.left) == key(link.right) and not is_covariance(link.left)
    return is_same or any(proves(side, ZERO, scope.setting) for side in sides)


def judge_again(judgement: Judgement, scope: StepScope) -> Judgement:
    """The verdict on a conditional step, with needs from among the scope's facts if those are enough."""
    search = NeedSearch(judgement.link, scope)
    link = judgement.link
    is_plain = not (judgement.is_numeric or link.is_inductive or link.entries or link.provisos)
    facts = search.among_others() if is_plain else None
    return replace(judgement, decision=search.conditional(facts)) if facts else judgement


def _judge_reading(link: Link, scope: StepScope, allows_rounding: bool) -> Judgement:
    if allows_rounding and _is_irrational_arithmetic(link):
        from symcausal.checker.irrational import judge_irrational  # most derivations have no numbers

        if finding := judge_irrational(link, scope.context, scope.is_open):
            return from_numbers(link, finding)
    if not link.affirmed:
        found = decided(link, scope, allows_rounding)
        if link.abstraction and not scope.is_open and found.decision.verdict == "refuted":
            found = _by_cases(replace(found, link=replace(link, affirmed=True)), scope)
            found = replace(found, link=replace(found.link, affirmed=False))
        is_in_doubt = scope.is_open and (link.abstraction or unknown_calls(link.left, link.right))
        may_differ = link.is_fragment or means_in(link.left, link.right)
        if is_in_doubt and found.decision.verdict == "proved" and may_differ:
            return Judgement(link, Decision("undecided", limit=link.abstraction or _MAY_BE_RANDOM))
        return replace(found, decision=found.decision.denied())
    found = in_open_world(link, scope) if scope.is_open else _in_closed_world(link, scope, allows_rounding)
    if link.entries:
        return _with_entries(found, scope)
    is_doubtful = link.abstraction and found.decision.verdict == "refuted"
    is_open_at_length = link.abstraction and link.cases and found.decision.verdict == "undecided"
    if link.is_inductive or is_open_at_length or (is_doubtful and not _is_never_true(link, scope)):
        found = _by_cases(found, scope)
    return _with_provisos(found, scope) if link.provisos else found


def _is_irrational_arithmetic(link: Link) -> bool:
    is_equation = link.affirmed and link.relation == "=" and not (link.entries or link.is_inductive)
    sides = link.left, link.right
    return is_equation and not variables_in(*sides) and None in map(exact_value, sides)


def _is_never_true(link: Link, scope: StepScope) -> bool:
    """Whether an inequality's negation is a theorem. A proof stands where a counterexample is in doubt."""
    negation = _NEGATIONS.get(link.relation)
    if negation is None or link.provisos or not (has_terms(link.left) and has_terms(link.right)):
        return False
    return proves(link.left, link.right, scope.setting, negation, work_budget(limits.NEED_STATED_WORK))


def _with_entries(found: Judgement, scope: StepScope) -> Judgement:
    """An equation of vectors is as good as its worst entry, and needs what all of them need."""
    link = found.link
    plain = replace(link, entries=(), shown=None)
    scope = replace(scope, context=ALONE)  # the chain's earlier numbers are those of the first entry
    every = [found, *(_judge_reading(replace(plain, left=a, right=b), scope, True) for a, b in link.entries)]
    worst = max(every, key=lambda entry: entry.rank)
    if worst.decision.verdict == "refuted" and link.abstraction:
        return false_as_read(link, scope)
    if scope.is_open and worst.decision.verdict == "refuted" and may_have_rounded_factors(worst.link):
        return Judgement(link, Decision("undecided", limit=_ROUNDED_FACTORS))
    if worst.decision.verdict not in ("proved", "conditional"):
        return worst
    return _needing(found, [need for entry in every for need in entry.decision.needs])


def _by_cases(found: Judgement, scope: StepScope) -> Judgement:
    """Only small cases can refute an abstraction. An induction holds if its first two cases do as well."""
    link, holding = found.link, ("proved", "conditional")
    is_holding = found.decision.verdict in holding
    plain = replace(link, abstraction="", is_inductive=False, provisos=(), shown=None, independence=None)
    cases = []
    for left, right in link.cases[:2] if is_holding else link.cases:
        case = replace(plain, left=left, right=right, varying=_varying_in_case(link, left, right))
        cases.append(_judge_reading(case, replace(scope, setting=about(scope.setting, left, right)), True))
        if cases[-1].decision.verdict == "refuted" and not _loses_declarations(link, case, scope):
            return replace(cases[-1], link=replace(cases[-1].link, independence=link.independence))
        if is_holding and any(need.is_special for need in cases[0].decision.needs):
            break  # as a flat prior is. The next case would need that and more, which no search finds
    is_borne_out = bool(cases) and all(case.rank[:2] <= (1, False) for case in cases)
    is_false = found.decision.verdict == "refuted" or any(case.rank[1] for case in cases)
    if is_false and not (is_holding or is_borne_out):
        return false_as_read(link, scope)
    if not (is_holding and all(case.decision.verdict in holding for case in cases)):
        return Judgement(link, Decision("undecided", limit=link.abstraction or NO_INDUCTION))
    # The second case's needs are instances of the step's.
    needs = (*found.decision.needs, *cases[0].decision.needs) or cases[1].decision.needs
    return _needing(found, needs)


def _varying_in_case(link: Link, left: Expr, right: Expr) -> tuple[Symbol, ...]:
    """A proportion in `x_t` is one in `x_3` there. They are the outcomes of terms in the same place."""
    terms, small = (terms_of(Addition(sides)) for sides in ((link.left, link.right), (left, right)))
    for term, other in zip(terms, small, strict=True) if link.varying and len(terms) == len(small) else ():
        if {event.value for event in term.outcomes} == set(link.varying):
            return tuple(free_symbols(Prob(other.outcomes)))
    return link.varying


def _loses_declarations(link: Link, case: Link, scope: StepScope) -> bool:
    """Whether values, numbers or equations are declared for `X_t`, which the case has only as `X_1`."""
    lost = set(variables_in(link.left, link.right)).difference(variables_in(case.left, case.right))
    sides = [side for relation in scope.setting.relations for side in (relation.left, relation.right)]
    sides += (fact.left for fact in (scope.knowledge.facts if scope.knowledge else ()))
    return not lost.isdisjoint([*scope.setting.domains.declared, *variables_in(*sides)])


def _needing(found: Judgement, needs: Sequence[Need]) -> Judgement:
    decision = replace(found.decision, verdict="conditional", needs=tuple(dict.fromkeys(needs)))
    return replace(found, decision=decision) if needs else found


def _with_provisos(found: Judgement, scope: StepScope) -> Judgement:
    """A step that holds as it was read needs whatever makes that reading right."""
    if found.decision.verdict not in ("proved", "conditional"):
        return found
    needs = list(found.decision.needs)
    for proviso in found.link.provisos:
        if not _is_implied(proviso, scope.setting):
            stated = (fact for fact in scope.facts if fact.is_stated and isinstance(fact.assumption, Values))
            sources = (f for f in stated if _is_implied(proviso, assuming(scope.setting, [f.assumption])))
            needs += next(sources, scope.fact(proviso)).needs
    return _needing(found, needs)


def _is_implied(proviso: Assumption, setting: Setting) -> bool:
    """Whether it is declared, or each of a variable's values is within its limit."""
    if proviso in setting.relations:
        return True
    match proviso:
        case UnitRelation(Quantity(Outcome(name, ())), sign, limit) if values := setting.domains.of(name):
            return all(proves(Quantity(value), limit, setting, sign) for value in values)
    return False


def _in_closed_world(link: Link, scope: StepScope, allows_rounding: bool) -> Judgement:
    found = decided(link, scope, allows_rounding)
    return explained(found, scope) if scope.explains else found


def explained(found: Judgement, scope: StepScope) -> Judgement:
    """A worksheet's refuted step with its needs and its likely cause, which take longer than the verdict."""
    link = found.link
    if found.decision.verdict != "refuted":
        return found
    if link.independence:
        needs = needs_of([scope.fact(link.independence)])
        obstacle = path_against([link.independence], scope.setting)
    elif found.is_numeric:
        has_law = has_terms(link.left) and has_terms(link.right)
        needs, obstacle = needs_of((has_law and NeedSearch(link, scope).run()) or ()), found.obstacle
    else:
        needs = needs_of(NeedSearch(link, scope).run() or ())
        obstacle = why_false(link, scope.setting, needs)
    return replace(found, decision=replace(found.decision, needs=needs), obstacle=obstacle)
