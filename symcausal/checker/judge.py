"""The verdict on one step, in the closed world of a worksheet or the open world of a document."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.checker.causes import path_against, why_false
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, Need, as_comparison, decide_independence, decide_relation
from symcausal.checker.needs.denied import (
    holds_by_what_is_mentioned,
    is_about_the_graph,
    is_beyond_the_graph,
    may_hold_in_context,
)
from symcausal.checker.needs.parts import idle_sum
from symcausal.checker.needs.prose import looks_like_a_law, unrelated_names
from symcausal.checker.needs.residue import unknown_calls
from symcausal.checker.needs.search import NeedSearch
from symcausal.checker.needs.trials import Facts, needs_of, proof_of, with_cuts
from symcausal.checker.reasons import misuse
from symcausal.checker.rounded import ALONE, may_have_rounded_factors
from symcausal.checker.scope import StepScope, assuming, is_given_number, is_the_step
from symcausal.expr.assumptions import Assumption, Relation, UnitRelation, Values
from symcausal.expr.binding import free_symbols
from symcausal.expr.names import quoted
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
from symcausal.expr.printer import Printer
from symcausal.kernel.normal import work_budget
from symcausal.kernel.setting import Setting
from symcausal.model.counterexample import (
    Counterexample,
    find_counterexample,
    find_independent_counterexample,
)
from symcausal.numeric.calculation import exact_value
from symcausal.prover.prove import proves
from symcausal.prover.relevance import about, names_in
from symcausal.rules.blocks import key
from symcausal.rules.means import means_in
from symcausal.rules.obstacles import Obstacle

if TYPE_CHECKING:
    from symcausal.checker.numeric import NumericFinding
    from symcausal.numeric.knowledge import SideValues

_NEGATIONS: dict[str, Literal["<=", ">="]] = {"<": ">=", ">": "<="}
_LAST_EFFORT = 10  # in the one search that stands between a step and "undecided"
_NO_NEEDS = "no ordinary assumption was found that proves it, and no model that rules them all out"
_TOO_MANY = "the search for what the step needs reached its limit"
_NO_INDUCTION = "it was not proved for every length, and no small length refutes it"
_SOME_INDICES = "the sides differ in a model that may meet the assumptions only at the indices of this step"
_MAY_BE_RANDOM = "the sides are equal unless a name that was read as a constant is random"
_ROUNDED_FACTORS = "the result is right only if the small numbers in the vectors were rounded"
_APPROXIMATE = "the sides are not equal, and ≈ doesn't say how near is near enough"


@dataclass(frozen=True)
class Judgement:
    link: Link  # as it was read for this verdict
    decision: Decision
    obstacle: Obstacle | None = None
    sides: "SideValues | None" = None  # their values, where numbers fix both
    is_numeric: bool = False  # whether the verdict rests on the numbers
    is_rounded: bool = False
    reading: str | None = None  # which other reading of the step this is

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """Lower where the step stands better."""
        verdict, needs = self.decision.verdict, self.decision.needs
        place = ["proved", "conditional", "undecided", "refuted"].index(verdict)
        needs = needs if verdict == "conditional" else ()
        return place, any(need.is_special for need in needs), any(not need.stated for need in needs)


def judge(link: Link, scope: StepScope, allows_rounding: bool = True) -> Judgement:
    """The verdict, unless its proof or its counterexample covers only some values of the indices."""
    found = _by_best_reading(link, scope, allows_rounding)
    verdict = (found.decision if link.affirmed else found.decision.denied()).verdict
    if (
        verdict == "refuted"
        and scope.setting.is_partial
        and not found.sides
        and names_in(link.left, link.right)
    ):
        return Judgement(link, Decision("undecided", limit=_SOME_INDICES))
    for where, sides in link.corners if verdict == "proved" else ():
        if not (sides and proof_of(replace(link, left=sides[0], right=sides[1]), scope.setting)):
            return Judgement(link, Decision("undecided", limit=f"it was not proved {where}"))
    return _with_slips_marked(found)


def _with_slips_marked(found: Judgement) -> Judgement:
    """Most special needs only stand in for the prose. Few are worth a reader's first look."""
    needs, link = found.decision.needs, found.link
    if not any(need.is_special for need in needs):
        return found
    is_own = any(need.is_special and is_the_step(need, link) for need in needs)
    has_sign = found.obstacle and found.obstacle.code in ("near-miss", "numbers-disagree")
    if not (has_sign or looks_like_a_law(link.left, link.right, is_own)):
        return found
    marked = tuple(replace(need, is_likely_slip=need.is_special) for need in needs)
    return replace(found, decision=replace(found.decision, needs=marked))


def _by_best_reading(link: Link, scope: StepScope, allows_rounding: bool) -> Judgement:
    """The verdict under the reading that suits the step best, so it is refuted only if every reading is."""
    others = [
        (replace(link, left=left, right=right, shown=None), description)
        for left, right, description in link.alternatives
    ]
    if others and proof_of(link, scope.setting):
        others = []
    others = [(other, description) for other, description in others if not _is_degenerate(other, scope)]
    for other, description in others:
        if link.affirmed and proof_of(other, scope.setting):
            return replace(_judge_reading(other, scope, allows_rounding), reading=description)
    best = _judge_reading(link, scope, allows_rounding)
    for other, description in others:
        if best.rank <= (1, False, True):  # it holds under ordinary assumptions
            break
        found = _judge_reading(other, scope, allows_rounding)
        best = replace(found, reading=description) if found.rank < best.rank else best
    return best


def _is_degenerate(link: Link, scope: StepScope) -> bool:
    """Whether a reading holds only in that its sides become the same, or one of them vanishes."""
    sides = link.left, link.right
    return key(link.left) == key(link.right) or any(proves(side, ZERO, scope.setting) for side in sides)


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
            return _from_numbers(link, finding)
    if not link.affirmed:
        found = _decided(link, scope, allows_rounding)
        if link.abstraction and not scope.is_open and found.decision.verdict == "refuted":
            found = _by_cases(replace(found, link=replace(link, affirmed=True)), scope)
            found = replace(found, link=replace(found.link, affirmed=False))
        is_in_doubt = scope.is_open and (link.abstraction or unknown_calls(link.left, link.right))
        if is_in_doubt and found.decision.verdict == "proved" and means_in(link.left, link.right):
            return Judgement(link, Decision("undecided", limit=link.abstraction or _MAY_BE_RANDOM))
        return replace(found, decision=found.decision.denied())
    found = _in_open_world(link, scope) if scope.is_open else _in_closed_world(link, scope, allows_rounding)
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
        return _false_as_read(link, scope)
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
        return _false_as_read(link, scope)
    if not (is_holding and all(case.decision.verdict in holding for case in cases)):
        return Judgement(link, Decision("undecided", limit=link.abstraction or _NO_INDUCTION))
    # The second case's needs are instances of the step's.
    needs = (*found.decision.needs, *cases[0].decision.needs) or cases[1].decision.needs
    return _needing(found, needs)


def _false_as_read(link: Link, scope: StepScope) -> Judgement:
    """A counterexample to a doubtful reading refutes nothing. In a document it shows a likely slip."""
    doubt, search = link.abstraction or _NO_INDUCTION, NeedSearch(link, scope)
    # Sides that share a term belong together, however they are laid out.
    is_stray = link.is_fragment and set(terms_of(link.left)).isdisjoint(terms_of(link.right))
    if not scope.is_open or link.is_approximate or is_stray or not (facts := search.restated(True)):
        return Judgement(link, Decision("undecided", limit=doubt))
    obstacle = Obstacle("", [f"it is false as it was read, but {doubt}"], code="doubtful-reading")
    return Judgement(link, search.conditional(facts), obstacle)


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


def _decided(link: Link, scope: StepScope, allows_rounding: bool) -> Judgement:
    """Whether the relation holds in every model of the declarations, be it affirmed or denied."""
    claim, setting, knowledge = link.independence, scope.setting, scope.knowledge
    if claim and (not knowledge or claim.cut_into or claim.cut_out_of):
        decision, left, right = decide_independence(claim, with_cuts(claim, setting))
        return Judgement(replace(link, left=left, right=right), decision)
    if not knowledge and variables_in(link.left, link.right):
        return Judgement(link, decide_relation(link.left, link.relation, link.right, setting, link.varying))
    from symcausal.checker import numeric  # most derivations have no numbers

    if claim and knowledge:
        found = numeric.judge_independence(link, claim, knowledge)
    else:
        found = numeric.judge(link, setting, knowledge, allows_rounding, scope.context)
    return _from_numbers(link, found)


def _from_numbers(link: Link, found: "NumericFinding") -> Judgement:
    return Judgement(
        link, found.decision, found.obstacle, found.sides, not found.is_general, found.is_rounded
    )


def _in_closed_world(link: Link, scope: StepScope, allows_rounding: bool) -> Judgement:
    found = _decided(link, scope, allows_rounding)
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


def _in_open_world(link: Link, scope: StepScope) -> Judgement:
    is_arithmetic = scope.numbers and None not in map(exact_value, (link.left, link.right))
    if scope.knowledge or (not is_arithmetic and proof_of(link, scope.setting)):
        found = _decided(link, scope, True)
        if found.decision.verdict == "proved" or (found.sides and found.sides.differs):
            return found
    search = NeedSearch(link, _with_citations(link, scope))
    if facts := search.among_stated():
        return _conditional(search, facts)
    if is_beyond_the_graph(search):
        graphless = NeedSearch(link, replace(search.scope, setting=replace(scope.setting, graph=None)))
        if facts := graphless.among_stated():
            return Judgement(link, graphless.conditional(facts))
    numbers = scope.numbers
    finding = numbers and numbers.judge(link, scope.setting, scope.premises, scope.context, scope.names)
    if not finding:
        return _with_needs(link, scope, search)
    found = _from_numbers(link, finding)
    is_doubtful = found.decision.verdict == "undecided" or found.rank[1]
    if is_doubtful and variables_in(link.left, link.right):
        other = _with_needs(link, scope, search)
        # To assume the step itself doesn't explain numbers that disagree.
        is_circular = found.rank[1] and any(
            isinstance(n.assumption, Relation) and not n.stated for n in other.decision.needs
        )
        if other.decision.verdict == "conditional" and other.rank < found.rank and not is_circular:
            return other
    return found


def _conditional(search: NeedSearch, facts: Facts) -> Judgement:
    """What makes a part zero would prove the step with either sign, so it doesn't bear that sign out."""
    guesses = [fact.assumption for fact in facts if not fact.is_stated]
    is_checked = not any(search.scope.setting.graph or isinstance(each, Relation) for each in guesses)
    if is_checked and search.hides_a_wrong_sign(facts) and (restated := search.restated(True)):
        note = "it holds only where a part is zero, and would need less with one sign changed"
        return Judgement(search.link, search.conditional(restated), Obstacle("", [note], code="near-miss"))
    return Judgement(search.link, search.conditional(facts))


def _with_needs(link: Link, scope: StepScope, search: NeedSearch) -> Judgement:
    facts = search.among_known() or [scope.fact(link.independence)] if link.independence else search.run()
    if not facts:
        return _with_no_needs(link, scope, search)
    conditional = _conditional(search, facts)
    unstated = (need.assumption for need in conditional.decision.needs if not need.stated)
    contradicted = [each for each in unstated if is_about_the_graph(each)]
    obstacle = conditional.obstacle or path_against(contradicted, replace(scope.setting, graph=search.graph))
    if not (scope.setting.graph and contradicted):
        return replace(conditional, obstacle=obstacle)
    if (
        link.is_approximate
        or holds_by_what_is_mentioned(link, search)
        or may_hold_in_context(search, contradicted)
    ):
        return replace(conditional, obstacle=obstacle)
    if not link.independence and (
        search.residue.has_own_function or is_beyond_the_graph(search) or search.is_ratio_of_no_effect(facts)
    ):
        restated = search.restated(False)
        return Judgement(link, search.conditional(restated)) if restated else conditional
    numbers = (f for f in scope.facts if is_given_number(f.assumption) and f.is_stated and not f.is_tentative)
    setting = search.setting_with([*search.stated, *numbers, *search.values])
    found = _decided(link, replace(scope, setting=setting, knowledge=None), False)
    if found.decision.verdict != "refuted":
        return conditional
    if not link.independence and (special := search.with_a_constant_effect()):
        return Judgement(link, search.conditional(special))
    obstacle = (not link.independence and misuse(link, None, scope.setting)) or obstacle
    return replace(found, decision=replace(found.decision, needs=needs_of(facts)), obstacle=obstacle)


def _with_citations(link: Link, scope: StepScope) -> StepScope:
    """A step's reason states the independencies in it, unless there is a graph to say otherwise."""
    claims = link.reason.independencies if link.reason and not scope.setting.graph else ()
    return replace(scope, facts=(*scope.facts, *(scope.fact(claim, link.place) for claim in claims)))


def _with_no_needs(link: Link, scope: StepScope, search: NeedSearch) -> Judgement:
    """A model with all variables independent meets every independence and graph that the prose may state."""
    if link.is_approximate:
        return Judgement(link, Decision("undecided", limit=_APPROXIMATE))
    comparison = as_comparison(link.left, link.relation, link.right, link.varying)
    if not comparison or proof_of(link, scope.setting):  # there is some other reason for doubt
        return _decided(link, scope, True)
    left, sign, right = comparison

    def among_all(setting: Setting, effort: int = 1) -> Counterexample | None:
        if search.candidates.has_worlds and scope.work < limits.NEED_STATED_WORK:
            return None  # such models are too slow to build for each step of a long document
        with suppress(LimitReached):
            return find_counterexample(left, right, setting, effort * limits.NEED_COUNTEREXAMPLE_CELLS, sign)
        return None

    facts = search.stated + search.numbers + search.values
    setting = search.setting_with(facts)
    if search.candidates.auxiliaries:
        setting = replace(search.independent(facts), assumptions=setting.assumptions)

    def among_independent(setting: Setting) -> Counterexample | None:
        if search.candidates.auxiliaries:
            return among_all(setting)
        return find_independent_counterexample(left, right, setting, sign)

    unrelated = replace(setting, relations=())
    found = among_independent(unrelated)
    if (
        found
        and search.is_cut_short
        and scope.work < limits.NEED_STATED_WORK
        and not search.candidates.has_worlds
    ):
        # Few steps come this far, so even a long document can afford to finish the search for them.
        patient = replace(search.scope, work=limits.NEED_STATED_WORK)
        return _with_needs(link, patient, NeedSearch(link, patient))
    is_false = bool(found or among_all(unrelated, 1 if link.abstraction else _LAST_EFFORT))
    if found and setting.relations and not search.is_cut_short:  # they may force a dependence
        found = among_independent(setting) or among_all(setting)
    if found and not search.is_cut_short:
        is_settled = scope.setting.graph or link.abstraction or link.relation not in ("=", "propto")
        if is_settled or not (names := unrelated_names(left, right)):
            return Judgement(link, Decision("refuted", found))
        doubt = f"the text may relate {quoted(names[0])} to the rest of the step"
        return _false_as_read(replace(link, abstraction=doubt), scope)
    # It is no law, and no model was found that rules out all that the text may mean.
    if is_false and link.abstraction:
        return _false_as_read(link, scope)
    if is_false and (restated := search.restated(False)):
        return Judgement(link, search.conditional(restated))
    is_whole_equation = link.relation == "=" and not link.is_fragment
    if is_whole_equation and (change := search.near_miss()) and (restated := search.restated(True)):
        obstacle = Obstacle("", [f"it would hold {change}"], code="near-miss")
        return Judgement(link, search.conditional(restated), obstacle)
    if is_whole_equation and (idle := idle_sum(*search.sides)) and (restated := search.restated(True)):
        note = f"it sums over {Printer(scope.names).value(idle)}, which none of the summed terms has"
        return Judgement(link, search.conditional(restated), Obstacle("", [note], code="near-miss"))
    return Judgement(link, Decision("undecided", limit=_TOO_MANY if search.is_cut_short else _NO_NEEDS))
