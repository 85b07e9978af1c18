"""A document's step, which may rest on its prose: its needs, or a counterexample that no prose could meet."""

from contextlib import suppress
from dataclasses import replace

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.checker.causes import path_against
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, as_comparison
from symcausal.checker.judgement import Judgement, decided, from_numbers
from symcausal.checker.needs.denied import (
    holds_by_what_is_mentioned,
    is_about_the_graph,
    is_beyond_the_graph,
    may_hold_in_context,
)
from symcausal.checker.needs.parts import idle_sum
from symcausal.checker.needs.prose import looks_like_a_law, unrelated_names
from symcausal.checker.needs.search import NeedSearch
from symcausal.checker.needs.trials import Facts, needs_of, proof_of
from symcausal.checker.reasons import misuse
from symcausal.checker.scope import StepScope, is_given_number, is_the_step
from symcausal.expr.assumptions import Relation
from symcausal.expr.names import quoted
from symcausal.expr.nodes import events_in, terms_of, variables_in
from symcausal.expr.printer import Printer
from symcausal.kernel.setting import Setting
from symcausal.model.counterexample import (
    Counterexample,
    find_counterexample,
    find_independent_counterexample,
)
from symcausal.numeric.calculation import exact_value
from symcausal.rules.obstacles import Obstacle

_LAST_EFFORT = 10  # in the one search that stands between a step and "undecided"
_NO_NEEDS = "no ordinary assumption was found that proves it, and no model that rules them all out"
_TOO_MANY = "the search for what the step needs reached its limit"
NO_INDUCTION = "it was not proved for every length, and no small length refutes it"
_APPROXIMATE = "the sides are not equal, and ≈ doesn't say how near is near enough"


def in_open_world(link: Link, scope: StepScope) -> Judgement:
    is_arithmetic = scope.numbers and None not in map(exact_value, (link.left, link.right))
    theorem = None if scope.knowledge or is_arithmetic else proof_of(link, scope.setting)
    if scope.knowledge or theorem:
        found = decided(link, scope, True, theorem)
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
    found = from_numbers(link, finding)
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
        return _near_miss(search, restated, note)
    return Judgement(search.link, search.conditional(facts))


def _near_miss(search: NeedSearch, restated: Facts, note: str) -> Judgement:
    return Judgement(search.link, search.conditional(restated), Obstacle("", [note], code="near-miss"))


def _with_needs(link: Link, scope: StepScope, search: NeedSearch) -> Judgement:
    if len(events_in(link.left, link.right)) > limits.NEED_EVENTS:
        return Judgement(link, Decision("undecided", limit=_TOO_MANY))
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
    found = decided(link, replace(scope, setting=setting, knowledge=None), False)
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
        return decided(link, scope, True)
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
        return false_as_read(replace(link, abstraction=doubt), scope)
    # It is no law, and no model was found that rules out all that the text may mean.
    if is_false and link.abstraction:
        return false_as_read(link, scope)
    if is_false and (restated := search.restated(False)):
        return Judgement(link, search.conditional(restated))
    is_whole_equation = link.relation == "=" and not link.is_fragment
    if is_whole_equation and (change := search.near_miss()) and (restated := search.restated(True)):
        return _near_miss(search, restated, f"it would hold {change}")
    if is_whole_equation and (idle := idle_sum(*search.sides)) and (restated := search.restated(True)):
        note = f"it sums over {Printer(scope.names).value(idle)}, which none of the summed terms has"
        return _near_miss(search, restated, note)
    return Judgement(link, Decision("undecided", limit=_TOO_MANY if search.is_cut_short else _NO_NEEDS))


def false_as_read(link: Link, scope: StepScope) -> Judgement:
    """A counterexample to a doubtful reading refutes nothing. In a document it shows a likely slip."""
    doubt, search = link.abstraction or NO_INDUCTION, NeedSearch(link, scope)
    # Sides that share a term belong together, however they are laid out.
    is_stray = link.is_fragment and set(terms_of(link.left)).isdisjoint(terms_of(link.right))
    if not scope.is_open or link.is_approximate or is_stray or not (facts := search.restated(True)):
        return Judgement(link, Decision("undecided", limit=doubt))
    obstacle = Obstacle("", [f"it is false as it was read, but {doubt}"], code="doubtful-reading")
    return Judgement(link, search.conditional(facts), obstacle)


def with_slips_marked(found: Judgement) -> Judgement:
    """Most special needs only stand in for the prose. Few are worth a reader's first look."""
    needs, link = found.decision.needs, found.link
    if not any(need.is_special for need in needs):
        return found
    is_own = any(need.is_special and is_the_step(need, link) for need in needs)
    has_sign = found.obstacle and found.obstacle.code in ("near-miss", "numbers-disagree")
    is_like = not link.is_approximate and looks_like_a_law(link.left, link.right, is_own)
    if not (has_sign or is_like):
        return found
    marked = tuple(replace(need, is_likely_slip=need.is_special) for need in needs)
    return replace(found, decision=replace(found.decision, needs=marked))
