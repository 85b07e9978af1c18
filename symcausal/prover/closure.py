"""The search for what follows from assumed independencies. The kernel checks each step."""

from collections.abc import Iterator
from itertools import islice

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.graph.mixed import members
from symcausal.kernel.graphoid import Graphoid, Statement
from symcausal.kernel.setting import Setting


def closure(setting: Setting) -> Graphoid:
    """What is known of the observed distribution, with consequences up to a fixed number."""
    if "closure" not in setting.memo:
        more = max(0, len(setting.assumptions) - limits.NEED_FACTS)  # what a few cost is in each try
        charge(more * (12 + more / 25))  # each is compared with all before it
        setting.memo["closure"] = _closed(setting.independencies())
    found: Graphoid = setting.memo["closure"]
    return found


def _closed(graphoid: Graphoid) -> Graphoid:
    known = graphoid.statements
    if graph := graphoid.graph:
        # The separations that can contract with an assumption, and those of each variable in one.
        named = graph.mask(name for claim in graphoid.assumptions for name in claim.members)
        partners = [(x, y | given) for x, y, given in known]
        partners += [(1 << variable, graph.parents[variable]) for variable in members(named)]
        for x, given in partners:
            graphoid.separate(x, given)
    position, met = 0, set(known)
    while position < len(known) <= limits.INDEPENDENCE_STATEMENTS:
        *earlier, statement = islice(known, position := position + 1)
        for other in (other for other in earlier if statement[0] & other[0]):
            for first, second in ((statement, other), (other, statement)):
                for x, near, far, given in _proposals(first, second):
                    if (x, near | far, given) not in met and graphoid.infer(
                        first, second, x, near, far, given
                    ):
                        met.add((x, near | far, given))
    return graphoid


def _proposals(first: Statement, second: Statement) -> Iterator[tuple[int, int, int, int]]:
    """The most that contraction could give, and the most that intersection could."""
    (x1, y1, given1), (x2, y2, given2) = first, second
    if near := y1 & (x2 | y2 | given2):
        given = given1 | (x1 & given2)
        yield x1 & x2, near, y2 & ~given & ~near, given
        far = y2 & (x1 | y1 | given1)
        yield x1 & x2, near, far, (given1 | given2) & ~(near | far)
