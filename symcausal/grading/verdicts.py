"""Marks for a short answer: an independence, an adjustment set, or that there is no formula."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from symcausal.checker.claims import Link
from symcausal.checker.goal import lines_from, unavailable
from symcausal.expr.nodes import Prob, variables_in, variables_of
from symcausal.grading.marks import MarkedAnswer, charge_steps
from symcausal.grading.plain import is_in_doubt, strays
from symcausal.grading.questions import AskedIndependence, AskedSet
from symcausal.grading.sets import SaidSet, braced_sets, sets_said
from symcausal.grading.statements import Said, identifiability_said, independence_said
from symcausal.grading.words import Clause
from symcausal.graph.mixed import MixedGraph, reach
from symcausal.identification.outcome import QueryOutcome
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves

_TWO_ANSWERS = "more than one answer is given, and not all are right"


def mark_independence(answer: MarkedAnswer, asked: AskedIndependence, clauses: Sequence[Clause]) -> bool:
    """False, with nothing marked, if nothing is said of the independence."""
    said = independence_said(clauses, asked.claim, answer.question.problem)
    if said[1:] and _restates_question(said[0], said[1], asked.is_affirmed):
        del said[0]
    values = {each.value == asked.is_affirmed if each.kind == "yes" else each.value for each in said}
    worked = {link.affirmed for link in _equations(answer) if _amounts_to(link, asked)}
    if values != worked and _is_unclear(answer, said, clauses):
        return True
    values = values or worked
    if not values:
        return False
    _mark_verdict(answer, values, asked.holds)
    holds = " holds" if values == {True} else " doesn't hold"
    if values == {asked.holds}:
        answer.praise = ["Right: ", asked.claim, holds, "."]
    elif len(values) == 1:
        answer.remark("wrong-answer", "the answer says that ", asked.claim, holds, ", which is wrong")
    return True


def _is_unclear(answer: MarkedAnswer, said: Sequence[Said | SaidSet], clauses: Sequence[Clause]) -> bool:
    """Leave the answer to a person, if it has a verdict in words and that isn't plain."""
    if not said:
        return False
    plain = [each for each in said if each.is_plain]
    if any(map(strays, clauses)):
        plain = [each for each in plain if isinstance(each, SaidSet) or each.kind != "yes"]
    if plain and not is_in_doubt(answer.lines, answer.question.problem.names):
        return False
    answer.remark(
        "unclear", "these words are not a plain answer", place=said[0].word.place, needs_person=True
    )
    return True


def _equations(answer: MarkedAnswer) -> Iterator[Link]:
    """Each step, and what a chain of equations says of its first line and each later one."""
    for checked in answer.chains:
        first = None
        for link in (step.link for step in checked.steps):
            if not isinstance(link, Link) or link.relation != "=":
                break
            yield link
            yield from [replace(link, left=first)] if first else []
            first = (first or link.left) if link.affirmed else None


def _restates_question(first: Said, second: Said, is_affirmed: bool) -> bool:
    """Whether the statement is only written out, in a title or after "Claim:" or before "No"."""
    opening = first.word.line.text.lower().strip("*_ ")
    is_labelled = first.word.origin.is_heading or opening.startswith(
        ("claim", "query", "question", "statement")
    )
    return first.kind == "exact" and first.value == is_affirmed and (is_labelled or second.kind == "yes")


def _amounts_to(link: Link, asked: AskedIndependence) -> bool:
    """Whether an equation between probabilities says what the independence does."""
    sides = link.left, link.right
    is_about_it = set(variables_in(*sides)) == set(asked.claim.members)
    return (
        is_about_it and proves(*sides, Setting(assumptions=(asked.claim,))) and not proves(*sides, Setting())
    )


def _mark_verdict(answer: MarkedAnswer, values: set[bool], truth: bool) -> None:
    if len(values) > 1:
        answer.remark("two-answers", _TWO_ANSWERS, needs_person=True)
    elif values == {truth}:
        answer.credit = Fraction(1)
        charge_steps(answer)
        # An argument by contradiction has false equations too.
        answer.remarks = [
            each._replace(needs_person=True) if each.code == "false-step" else each for each in answer.remarks
        ]


def mark_no_formula(answer: MarkedAnswer, outcome: QueryOutcome, clauses: Sequence[Clause]) -> bool:
    """False, with nothing marked, unless the answer says that the query is not identifiable."""
    said = identifiability_said(clauses, outcome.query, answer.question.problem)
    values, found, graph = {each.value for each in said}, outcome.found, outcome.setting.graph
    if False not in values:
        return False
    if _is_unclear(answer, [each for each in said if not each.value], clauses):
        return True
    if found.verdict != "not_identifiable":
        if found.formula:
            answer.remark(
                "wrong-answer", "the answer says that ", outcome.query, " has no formula, which is wrong"
            )
        else:
            answer.remark(
                "undecided",
                f"it couldn't be decided whether there is a formula: {found.cause}",
                needs_person=True,
            )
        return True
    _mark_verdict(answer, values, False)
    scheme = answer.question.written.scheme
    start = next(
        (at for at, clause in enumerate(clauses) if any(word.text == "hedge" for word in clause)),
        len(clauses),
    )
    sets = list({each.members: each for clause in clauses[start:] for each in braced_sets(clause)}.values())
    if graph and found.hedge and len(sets) > 1:
        masks = [graph.mask(each.members or ()) for each in sets[:3]]  # the third may be the roots
        if not any(
            _is_hedge(graph, found.hedge.term, larger, smaller) for larger in masks for smaller in masks
        ):
            cost = max(scheme.false_step, scheme.missing_hedge)
            answer.remark("wrong-hedge", "these sets are no hedge", place=sets[0].word.place, cost=cost)
    elif answer.credit and found.hedge and scheme.missing_hedge:
        words = "the verdict is right, but no hedge is given as two sets"
        answer.remark("missing-hedge", words, needs_person=len(clauses) > 1, cost=scheme.missing_hedge)
    elif answer.credit:
        answer.praise = [
            "Right: ",
            outcome.query,
            " is not identifiable. An argument in words is not checked.",
        ]
    return True


def _is_hedge(graph: MixedGraph, term: Prob, larger: int, smaller: int) -> bool:
    """Shpitser and Pearl 2006. The roots may be any of the smaller set's ancestors of the outcome."""
    exposures, outcomes = (
        graph.mask(variables_of(events)) for events in (term.do, term.outcomes + term.given)
    )
    roots = smaller & graph.ancestors(outcomes, exposures)
    is_nested = not smaller & (exposures | ~larger) and larger & exposures
    return bool(is_nested) and all(
        len(graph.districts(forest)) == 1 and reach(graph.parents, roots, forest) == forest
        for forest in (larger, smaller)
    )


def mark_set(answer: MarkedAnswer, asked: AskedSet, clauses: Sequence[Clause]) -> bool:
    """False, with nothing marked, if no set is put forward, be it by an adjustment formula."""
    graph, ends = asked.sets.graph, asked.sets.named(asked.sets.xs | asked.sets.ys)
    said = sets_said(clauses)
    said = [each for each in said if not ends & (each.members or frozenset())] or said
    if _is_unclear(answer, said, clauses):
        return True
    sets = dict.fromkeys(each.members for each in said) or dict.fromkeys(
        frozenset(variables_in(line.expr)) - ends
        for line in lines_from(asked.query, answer.chains)
        if line.is_end and not unavailable(line.expr, answer.chains[0].chain)
    )
    if not sets:
        return False
    faults = {members: _fault(asked, members) for members in sets}
    _mark_verdict(answer, {fault is None for fault in faults.values()}, True)
    for members, fault in faults.items():
        if fault:
            is_unclear = members is None and not _fault(asked, frozenset())  # "none" may be the empty set
            answer.remark("wrong-answer", fault, needs_person=is_unclear)
        elif (
            asked.is_minimal
            and members
            and answer.credit
            and asked.sets.judge(graph.mask(members))[1] is not None
        ):
            cost = answer.question.written.scheme.false_step
            answer.remark(
                "not-minimal", f"{asked.sets.named(graph.mask(members))} is valid, but not minimal", cost=cost
            )
    return True


def _fault(asked: AskedSet, members: frozenset[str] | None) -> str | None:
    sets = asked.sets
    if members is None:
        return (
            None
            if sets.search().first() is None
            else "the answer says that there is no such set, which is wrong"
        )
    mask = sets.graph.mask(members)
    fault = "it holds the exposure or the outcome" if mask & (sets.xs | sets.ys) else sets.judge(mask)[0]
    return f"{sets.named(mask)} is no adjustment set: {fault}" if fault else None
