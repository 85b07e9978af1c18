"""From independencies back to the DAGs that imply exactly those."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.names import quoted
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import MixedGraph, mask_of, members
from symcausal.graph.pattern import Link, Pattern, collider_edges
from symcausal.graph.separation import connected

Oracle = Callable[[str, str, frozenset[str]], bool]
Fact = tuple[int, int, int]  # two variables, the lower first, and the set given which they are independent


class Discovery(NamedTuple):
    """`pattern` is the answer if there is no `reason`, and otherwise implies the facts and more."""

    pattern: Pattern | None
    reason: str | None = None


class Facts:
    """Independencies between pairs of variables. Every pair and set that isn't among them is dependent."""

    def __init__(self, names: Sequence[str]) -> None:
        if not names:
            raise InputError("there are no variables", advice="name them, or state an independence")
        if len(names) > limits.DISCOVERY_VARIABLES:
            raise InputError(
                f"discovery takes at most {limits.DISCOVERY_VARIABLES} variables, not {len(names):,}"
            )
        self.names = names
        self.known: set[Fact] = set()

    def ask(self, oracle: Oracle) -> None:
        for given in range(1 << len(self.names)):
            named = frozenset(self.names[variable] for variable in members(given))
            rest = [variable for variable in range(len(self.names)) if not given >> variable & 1]
            self.known.update(
                (a, b, given) for a, b in combinations(rest, 2) if oracle(self.names[a], self.names[b], named)
            )

    def parts(self, claim: Independence) -> Iterator[Fact]:
        """The facts about pairs that together say what a statement about sets does."""
        xs, ys, given = ([self.names.index(name) for name in names] for names in claim[:3])
        for (i, x), (j, y) in product(enumerate(xs), enumerate(ys)):
            yield _fact(x, y, mask_of(given + xs[:i] + ys[:j]))

    def state(self, claims: Iterable[Independence]) -> None:
        """Add statements, and what follows from them in every distribution by the semi-graphoid axioms."""
        queue = list({fact for claim in claims for fact in self.parts(claim)})
        self.known.update(queue)
        for first, second, given in queue:
            # a _||_ b | Z and a _||_ c | Z, b together say the same as with b and c exchanged.
            for (a, b), c in product(((first, second), (second, first)), range(len(self.names))):
                partner = (given ^ 1 << c) if given >> c & 1 else (given | 1 << b)
                if c != a and c != b and _fact(a, c, partner) in self.known:
                    for fact in (_fact(a, b, given ^ 1 << c), _fact(a, c, partner ^ 1 << b)):
                        if fact not in self.known:
                            self.known.add(fact)
                            queue.append(fact)

    def spelled(self, fact: Fact) -> str:
        first, second, given = fact
        condition = ", ".join(quoted(self.names[variable]) for variable in members(given))
        return f"{quoted(self.names[first])} _||_ {quoted(self.names[second])}" + f" | {condition}" * bool(
            given
        )


def _fact(first: int, second: int, given: int) -> Fact:
    return (first, second, given) if first < second else (second, first, given)


def _simplest(fact: Fact) -> tuple[int, Fact]:
    return fact[2].bit_count(), fact


def discover(facts: Facts) -> Discovery:
    """The facts fix a skeleton and its colliders, and so one candidate, which is then checked in full."""
    shown = list(map(quoted, facts.names))
    separating: dict[Link, list[Fact]] = {}
    for fact in sorted(facts.known, key=_simplest):
        separating.setdefault(fact[:2], []).append(fact)
    skeleton = [link for link in combinations(range(len(shown)), 2) if link not in separating]
    heads: dict[Link, Fact] = {}
    for (a, b), statements in separating.items():
        for middle in range(len(shown)):
            if middle in (a, b) or any(_fact(end, middle, 0)[:2] in separating for end in (a, b)):
                continue
            by_role = {fact[2] >> middle & 1: fact for fact in reversed(statements)}
            if len(by_role) == 2:
                return Discovery(
                    None,
                    f"in {shown[a]} -- {shown[middle]} -- {shown[b]}, {facts.spelled(by_role[0])} "
                    f"needs a collider and {facts.spelled(by_role[1])} rules one out",
                )
            if 0 in by_role:
                heads[a, middle] = heads[b, middle] = by_role[0]
    for (tail, head), fact in heads.items():
        if (head, tail) in heads:
            return Discovery(
                None,
                f"{facts.spelled(fact)} needs {shown[tail]} -> {shown[head]} and "
                f"{facts.spelled(heads[head, tail])} needs {shown[head]} -> {shown[tail]}, "
                "which points to a hidden common cause",
            )
    pattern = Pattern(facts.names, skeleton, heads)
    dag = pattern.some_member()
    position = [facts.names.index(name) for name in dag.names] if dag else []
    if dag is None or {(position[a], position[b]) for a, b in collider_edges(dag)} != set(heads):
        edges = ", ".join(f"{shown[a]} -- {shown[b]}" for a, b in skeleton)
        return Discovery(
            None, f"the edges must be {edges}, and any directions make a cycle or a wrong collider"
        )
    implied = Facts(facts.names)
    implied.ask(separation_oracle(dag))
    if implied.known == facts.known:
        return Discovery(pattern)
    if lost := facts.known - implied.known:
        missing = facts.spelled(min(lost, key=_simplest))
        return Discovery(None, f"the DAGs with the right edges and colliders don't imply {missing}")
    extra = facts.spelled(min(implied.known - facts.known, key=_simplest))
    return Discovery(pattern, f"the DAGs with the right edges and colliders also imply {extra}")


def separation_oracle(graph: MixedGraph) -> Oracle:
    reached: dict[tuple[str, frozenset[str]], int] = {}

    def oracle(first: str, second: str, given: frozenset[str]) -> bool:
        if (first, given) not in reached:
            reached[first, given] = connected(graph, graph.mask([first]), graph.mask(given))
        return not reached[first, given] >> graph.index[second] & 1

    return oracle
