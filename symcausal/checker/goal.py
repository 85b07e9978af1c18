"""Whether a file's chains derive what was asked for."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from symcausal.base.errors import listing
from symcausal.checker.chains import CheckedChain
from symcausal.checker.claims import Chain, Link
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Expr, Prob, is_causal, terms_of, variables_in
from symcausal.expr.printer import Printer
from symcausal.expr.sources import unprovided
from symcausal.rules.blocks import key


class Goal(NamedTuple):
    is_reached: bool
    cause: str | None = None  # why not, where no chain says so itself


def goal_of(chains: Sequence[CheckedChain]) -> Goal | None:
    """A problem file's query or else the end of each chain under `given:`. None if there is neither."""
    runs = groupby(chains, lambda own: (own.chain.query, own.chain.setting.graph))
    if goals := [_derivation_of(query, list(run)) for (query, _), run in runs if query]:
        return min(goals, key=lambda goal: goal.is_reached)
    aimed = [checked for checked in chains if checked.missing is not None]
    return Goal(all(_is_proved(own) and not own.missing for own in aimed)) if aimed else None


def _equations(checked: CheckedChain) -> list[Link]:
    links = checked.chain.links
    return [link for link in links if isinstance(link, Link) and link.affirmed and not link.independence]


def _is_proved(checked: CheckedChain) -> bool:
    links = _equations(checked)
    is_unbroken = all(key(before.right) == key(after.left) for before, after in pairwise(links))
    return (
        is_unbroken
        and len(links) == len(checked.steps)
        and all(step.decision.verdict == "proved" for step in checked.steps)
    )


def _derivation_of(query: Expr, chains: Sequence[CheckedChain]) -> Goal:
    problem = chains[0].chain
    printer = Printer(problem.names)
    ends = _ends(query, [checked for checked in chains if _is_proved(checked)])
    if any(not _unavailable(end, problem) for end in ends):
        return Goal(True)
    claimed = _ends(query, chains)
    if not claimed:
        return Goal(False, f"no readable chain starts from {printer(query)}")
    if not ends or any(not _unavailable(end, problem) for end in claimed):
        return Goal(False, f"the derivation of {printer(query)} has a step that is not proved")
    fewest = min((_unavailable(end, problem) for end in ends), key=len)
    terms = listing(list(map(printer, fewest)))
    return Goal(
        False, f"the derivation ends with {terms}, which is not {'given' if problem.given else 'observed'}"
    )


def _ends(query: Expr, chains: Sequence[CheckedChain]) -> list[Expr]:
    """The far ends of the chains, read either way, that go on from the query or from another such chain."""
    passing: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)
    forward = [[(link.left, link.right) for link in _equations(checked)] for checked in chains]
    equations = forward + [[(right, left) for left, right in reversed(steps)] for steps in forward]
    for number, steps in enumerate(equations):
        for position, (start, _) in enumerate(steps):
            passing[key(start)].append((number, position))
    pending, entered = [query], dict[int, int]()
    for line in pending:  # grows as chains are entered
        for number, position in passing.pop(key(line), ()):
            before = entered.get(number, len(equations[number]))
            pending += [end for _, end in equations[number][position:before]]
            entered[number] = min(position, before)
    ends = ((equations[number][-1][1], number < len(forward)) for number in entered)
    return [end for end, is_forward in ends if is_forward or key(end) != key(query)]


def _unavailable(expr: Expr, problem: Chain) -> list[Prob]:
    if problem.given:
        return unprovided(expr, problem.given)
    graph = problem.setting.graph
    latent = set(graph.names_in(graph.latent) if graph else ())
    terms = dict.fromkeys(terms_of(without_means(expr)))
    return [term for term in terms if is_causal(term) or latent.intersection(variables_in(term))]
