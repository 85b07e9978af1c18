"""Whether a file's chains derive what was asked for."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby, pairwise
from typing import NamedTuple

from symcausal.base.errors import LimitReached, listing
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Chain, Link
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.nodes import Expr, Prob, is_causal, terms_of, variables_in
from symcausal.expr.printer import Printer
from symcausal.expr.sources import unprovided
from symcausal.graph.observed import available
from symcausal.kernel.theorem import Theorem, Unsound, symmetric
from symcausal.prover.chains import chain_theorem
from symcausal.prover.prove import proves, try_prove
from symcausal.rules.algebra import by_algebra, shapes
from symcausal.rules.blocks import key


class GoalStatus(NamedTuple):
    is_reached: bool
    cause: str | None = None  # why not, where no chain says so itself


class Reached(NamedTuple):
    """An expression that chains lead to from the query, by a step from an earlier line."""

    expr: Expr
    is_end: bool = False
    before: "Reached | None" = None
    step: CheckedStep | None = None
    is_backward: bool = False

    def way(self) -> list[tuple[CheckedStep, bool]]:
        line, steps = self, []
        while line.before and line.step:
            steps.append((line.step, line.is_backward))
            line = line.before
        return steps[::-1]


def goal_of(chains: Sequence[CheckedChain]) -> GoalStatus | None:
    """A problem file's query or else the end of each chain under `given:`. None if there is neither."""
    runs = groupby(chains, lambda checked: (checked.chain.query, checked.chain.setting.graph))
    if goals := [_derivation_of(query, list(run)) for (query, _), run in runs if query]:
        return min(goals, key=lambda goal: goal.is_reached)
    aimed = [checked for checked in chains if checked.missing is not None]
    if not aimed:
        return None
    if not all(_is_proved(checked) and not checked.missing for checked in aimed):
        return GoalStatus(False)
    if flaw := next(
        filter(None, (flaw_in([(step, False) for step in c.steps], c.chain) for c in aimed)), None
    ):
        return GoalStatus(False, flaw)
    is_derived = any(map(reaches_given, aimed))
    return GoalStatus(is_derived, None if is_derived else "no chain gets rid of any term that it starts with")


def reaches_given(checked: CheckedChain) -> bool:
    """Whether one chain by itself derives its first line from the given distributions."""
    links = [link for link, _ in _equations(checked)]
    return (
        bool(links)
        and _is_proved(checked)
        and not checked.missing
        and is_progress(links[0].left, links[-1].right)
        and not flaw_in([(step, False) for step in checked.steps], checked.chain)
    )


def _equations(checked: CheckedChain) -> list[tuple[Link, CheckedStep]]:
    return [
        (link, step)
        for step in checked.steps
        if isinstance(link := step.link, Link) and link.affirmed and link.relation == "="
        if not link.independence
    ]


def _is_proved(checked: CheckedChain) -> bool:
    links = [link for link, _ in _equations(checked)]
    return (
        all(key(before.right) == key(after.left) for before, after in pairwise(links))
        and len(links) == len(checked.steps)
        and all(step.decision.verdict == "proved" for step in checked.steps)
    )


def is_progress(start: Expr, end: Expr) -> bool:
    """Whether some term of the first line is gone from the last."""
    first, last = (set(map(key, terms_of(without_means(line)))) for line in (start, end))
    return not (first <= last or by_algebra(start, end))


def flaw_in(way: Sequence[tuple[CheckedStep, bool]], problem: Chain) -> str | None:
    """Why steps that are each proved don't make a theorem from the first line to the last."""
    lines = [
        (link.right, link.left) if is_backward else (link.left, link.right)
        for step, is_backward in way
        if isinstance(link := step.link, Link)
    ]
    first, last = lines[0][0], lines[-1][1]
    theorems: list[Theorem | None] = []
    reached = first
    for (step, is_backward), sides in zip(way, lines, strict=True):
        if reached != sides[0]:  # another chain, which may order its factors differently
            theorems.append(try_prove(reached, sides[0], problem.setting.bare))
        theorem, reached = step.decision.theorem, sides[1]
        theorem = symmetric(theorem) if theorem and is_backward else theorem
        theorems.append(theorem if theorem and (theorem.left, theorem.right) == sides else None)
    try:
        if all(theorems):
            chain_theorem(list(filter(None, theorems)), problem.setting)
            return None
    except Unsound as error:
        return f"the steps don't hold together: {error}"
    # A rounded step is no theorem, so the two ends are compared with each other.
    values = _values(first, last, problem)
    if (values and all(_is_near(*pair) for pair in values)) or proves(first, last, problem.setting):
        return None
    return "the last line could not be shown to equal the first"


def _derivation_of(query: Expr, chains: Sequence[CheckedChain]) -> GoalStatus:
    problem = chains[0].chain
    shown = Printer(problem.names)(query)
    wants_number = not (problem.given or free_symbols(query)) and bool(_values(query, query, problem))
    lines = lines_from(query, [checked for checked in chains if _is_proved(checked)])
    # A number may be rounded further, so it counts wherever it stands.
    ends = [line for line in lines if line.is_end or (line.before and not shapes(line.expr))]
    causes = []
    for line in sorted(ends, key=lambda line: len(unavailable(line.expr, problem))):
        cause = shortfall(query, line.expr, problem, wants_number) or flaw_in(line.way(), problem)
        if cause is None:
            return GoalStatus(True)
        causes.append(cause)
    claimed = [line.expr for line in lines_from(query, chains) if line.is_end]
    if not claimed:
        return GoalStatus(False, f"no readable chain starts from {shown}")
    proved = {key(line.expr) for line in ends}
    if not ends or any(key(end) not in proved and not unavailable(end, problem) for end in claimed):
        return GoalStatus(False, f"the derivation of {shown} has a step that is not proved")
    return GoalStatus(False, causes[0])


def shortfall(query: Expr, end: Expr, problem: Chain, wants_number: bool) -> str | None:
    """Why a line that equals the query is no answer to it."""
    printer = Printer(problem.names)
    if wants_number and shapes(end):
        return f"the derivation of {printer(query)} doesn't end in a number"
    if missing := unavailable(end, problem):
        terms = listing(list(map(printer, missing)))
        return f"the derivation ends with {terms}, which is not {'given' if problem.given else 'observed'}"
    if not (is_progress(query, end) if shapes(query) else key(query) != key(end)):
        return f"the derivation ends with the terms of {printer(query)} still in it"
    if not shapes(end) and not all(_is_near(*pair) for pair in _values(query, end, problem)):
        return f"{printer(end)} is not {printer(query)} to two significant digits"
    return None


def _values(query: Expr, end: Expr, problem: Chain) -> list[tuple[object, object]]:
    """The values that the problem's numbers give the query and a line, at each value of the free symbols."""
    with suppress(LimitReached):
        if problem.knowledge:
            return [(row.left, row.right) for row in problem.knowledge.compare(query, end) if not row.gap]
    return []


def _is_near(exact: object, written: object) -> bool:
    """Whether they differ by less than a unit of the second significant digit. Symbols are never rounded."""
    if not (isinstance(exact, Fraction) and isinstance(written, Fraction)) or exact == written:
        return True
    return bool(exact) and abs(exact - written) < second_digit(exact)


def second_digit(number: Fraction) -> Fraction:
    """A unit of the number's second significant digit."""
    size = abs(number)
    unit = Fraction(10) ** (len(str(size.numerator)) - len(str(size.denominator)))
    return unit / 10 if unit <= size else unit / 100


def lines_from(query: Expr, chains: Sequence[CheckedChain]) -> list[Reached]:
    """The lines of the chains, read either way, that go on from the query or from another such chain."""
    runs = list(_runs(chains))
    passing: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)
    for number, run in enumerate(runs):
        for position, (start, _) in enumerate(run):
            passing[key(start)].append((number, position))
    lines, entered = [Reached(query)], dict[int, int]()
    for line in lines:  # grows as chains are entered
        for number, position in passing.pop(key(line.expr), ()):
            before, stop = line, entered.get(number, len(runs[number]))
            for _, following in runs[number][position:stop]:
                lines.append(before := following._replace(before=before))
            entered[number] = min(position, stop)
    # Read backward, a chain that starts from the query ends there.
    return [line for line in lines if not (line.is_backward and key(line.expr) == key(query))]


def _runs(chains: Sequence[CheckedChain]) -> Iterator[list[tuple[Expr, Reached]]]:
    """Each chain forward and then each backward, as the lines that its steps lead from and to."""
    for is_backward in (False, True):
        for checked in chains:
            steps = _equations(checked)[:: -1 if is_backward else 1]
            run = []
            for link, step in steps:
                start, end = (link.right, link.left) if is_backward else (link.left, link.right)
                run.append((start, Reached(end, step is steps[-1][1], None, step, is_backward)))
            yield run


def unavailable(expr: Expr, problem: Chain) -> list[Prob]:
    graph = problem.setting.graph
    if sources := available(graph, problem.given):
        return unprovided(expr, sources)
    latent = set(graph.names_in(graph.latent) if graph else ())
    terms = dict.fromkeys(terms_of(without_means(expr)))
    return [term for term in terms if is_causal(term) or latent.intersection(variables_in(term))]
