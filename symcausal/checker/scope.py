"""What a step is judged under: the declarations, and in a document what the text has established."""

from collections.abc import Iterable, Reversible, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Protocol

from symcausal.base import limits
from symcausal.base.errors import Place
from symcausal.base.records import record
from symcausal.checker.claims import Link, Premise, Unreadable
from symcausal.checker.decide import Decision, Need
from symcausal.checker.rounded import ALONE, RoundingContext
from symcausal.expr.assumptions import Arrows, Assumption, Relation, UnitRelation, Values
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names, quoted
from symcausal.expr.nodes import ONE, ZERO, Constant, Independence, Prob, events_in, has_terms, variables_in
from symcausal.expr.printer import Printer, describe
from symcausal.expr.worlds import parts, variables_named, written_events
from symcausal.graph.mixed import CycleError, MixedGraph
from symcausal.kernel.setting import Setting

if TYPE_CHECKING:
    from symcausal.checker.numeric import NumericFinding
    from symcausal.numeric.knowledge import Knowledge


class KnownFact(NamedTuple):
    """An assumption, and the needs that a step takes on by using it: itself, or those of its derivation."""

    assumption: Assumption
    needs: tuple[Need, ...]
    is_tentative: bool = False  # a lone equation, which is a premise only if some step uses it

    @property
    def is_stated(self) -> bool:
        return all(need.stated for need in self.needs)


class Numbers(Protocol):
    """The judge of a section's steps with numbers, which remembers what they have worked out."""

    def judge(
        self,
        link: Link,
        setting: Setting,
        premises: Sequence[Premise],
        context: RoundingContext,
        names: Names,
    ) -> "NumericFinding | None": ...

    def record(self, link: Link, decision: Decision, context: RoundingContext) -> None: ...


@record
class StepScope:
    setting: Setting
    names: Names
    knowledge: "Knowledge | None" = None
    is_open: bool = False
    facts: tuple[KnownFact, ...] = ()  # premises, earlier results, and other steps' needs; the best first
    context: RoundingContext = ALONE  # the step's place in its chain, for rounding
    work: int = limits.NEED_WORK  # allowed for each stage of the search for a step's needs
    premises: tuple[Premise, ...] = ()
    numbers: Numbers | None = None  # only in a document
    explains: bool = True  # if not, a refuted step's needs are left for `judge.explained`

    def fact(
        self, assumption: Assumption, stated: Place | None = None, is_special: bool = False
    ) -> KnownFact:
        if isinstance(assumption, Independence):
            assumption = _in_order(assumption)
        need = Need(assumption, claim_text(assumption, self.names), stated, is_special)
        return KnownFact(assumption, (need,))

    def preferring(self, needs: Reversible[Need]) -> "StepScope":
        """The scope with other steps' needs, which go before all that isn't stated."""
        latest = islice(reversed(needs), limits.NEED_RESULTS - 1)
        facts = [KnownFact(need.assumption, (need,)) for need in latest]
        if not facts:
            return self
        stated = (fact for fact in self.facts if fact.is_stated)
        return replace(self, facts=tuple(dict.fromkeys((*stated, *facts, *self.facts))))


def _in_order(claim: Independence) -> Independence:
    """One spelling for each plain statement, so that a report lists it once."""
    if not all(parts(member)[1] == () for member in claim.members):
        return claim
    x, y, *rest = (tuple(sorted(members)) for members in claim)
    is_swapped = not (claim.cut_into or claim.cut_out_of) and (len(y), y) < (len(x), x)
    return Independence(y, x, *rest) if is_swapped else Independence(x, y, *rest)


def claim_text(assumption: Assumption, names: Names) -> str:
    """An assumption as `--assume`, `--graph` or a worksheet takes it."""
    printer = Printer(names)
    match assumption:
        case Independence():
            return describe(assumption)
        case Values(variable, values):
            return f"values {quoted(variable)}: {', '.join(map(printer.value, values))}"
        case Arrows(directed, bidirected):
            joined = {name for edge in directed + bidirected for name in edge}
            edges = [
                f"{quoted(first)} {arrow} {quoted(second)}"
                for arrow, pairs in (("->", directed), ("<->", bidirected))
                for first, second in pairs
            ]
            return "; ".join(edges + [quoted(name) for name in assumption.variables if name not in joined])
        case Relation(left, sign, right) | UnitRelation(left, sign, right):
            return f"{printer(left)} {sign} {printer(right)}"


def is_the_step(need: Need, link: Link | Unreadable) -> bool:
    """Whether nothing was found to need but the step itself."""
    claim = need.assumption
    return (
        isinstance(claim, Relation)
        and isinstance(link, Link)
        and {claim.left, claim.right} == {link.left, link.right}
    )


def declaration(need: Need) -> str:
    """The line of a worksheet that declares a need."""
    if isinstance(need.assumption, Values):
        return need.claim
    return f"{'graph' if isinstance(need.assumption, Arrows) else 'assume'}: {need.claim}"


def variables_about(assumption: Assumption) -> list[str]:
    match assumption:
        case Independence():
            return variables_named(assumption)
        case Values(variable):
            return [variable]
        case Arrows(directed, bidirected, variables):
            return list(
                dict.fromkeys([*variables, *(name for edge in directed + bidirected for name in edge)])
            )
        case Relation(left, _, right) | UnitRelation(left, _, right):
            return variables_in(left, right)


def constants_in(assumption: Assumption) -> list[tuple[str, Constant]]:
    """The explicit values that an independence or a relation gives its variables."""
    events = written_events(assumption) if isinstance(assumption, Independence) else []
    if isinstance(assumption, Relation | UnitRelation):
        events = events_in(assumption.left, assumption.right)
    return [(name, value) for name, value, _ in events if isinstance(value, Constant)]


def is_given_number(assumption: Assumption) -> bool:
    """Whether it gives a probability a number that says nothing of what is possible."""
    if not (isinstance(assumption, Relation) and isinstance(assumption.left, Prob)):
        return False
    return not has_terms(assumption.right) and assumption.right not in (ZERO, ONE)


def graph_of_arrows(arrows: Arrows) -> MixedGraph:
    return MixedGraph(variables_about(arrows), arrows.directed, arrows.bidirected)


def local_independencies(arrows: Arrows, order: Sequence[str]) -> list[Independence]:
    """Each variable is independent of those before it, given its parents."""
    claims = []
    for position, name in enumerate(order):
        parents = tuple(other for other in order if (other, name) in arrows.directed)
        if others := tuple(other for other in order[:position] if other not in parents):
            claims.append(Independence((name,), others, parents))
    return claims


def joined_arrows(parts: Iterable[Arrows]) -> Arrows:
    """One graph of several. A part that would close a cycle with those before it is left out."""
    whole = Arrows(())
    for part in parts:
        directed, bidirected, variables = (
            dict.fromkeys(getattr(whole, field) + getattr(part, field))
            for field in ("directed", "bidirected", "variables")
        )
        try:
            graph_of_arrows(larger := Arrows(tuple(directed), tuple(bidirected), tuple(variables)))
        except CycleError:
            continue
        whole = larger
    return whole


def assuming(setting: Setting, assumptions: Sequence[Assumption]) -> Setting:
    """The setting with those of the assumptions that fit it. The first graph replaces its own."""
    if not assumptions:
        return setting
    graph = next((graph_of_arrows(each) for each in assumptions if isinstance(each, Arrows)), setting.graph)
    claims = [*setting.assumptions, *(each for each in assumptions if isinstance(each, Independence))]
    relations = [*setting.relations, *(e for e in assumptions if isinstance(e, Relation | UnitRelation))]
    values = {each.variable: each.values for each in reversed(assumptions) if isinstance(each, Values)}
    domains = Domains({**values, **setting.domains.declared}, setting.domains.binary)

    def fits(assumption: Assumption) -> bool:
        has_values = all(value in (domains.of(name) or [value]) for name, value in constants_in(assumption))
        return has_values and (not graph or all(name in graph.index for name in variables_about(assumption)))

    return replace(
        setting,
        graph=graph,
        assumptions=tuple(filter(fits, dict.fromkeys(claims))),
        domains=domains,
        relations=tuple(filter(fits, dict.fromkeys(relations))),
    )
