"""Compares verdicts on random claims with the brute-force evaluator. `python -m tests.soundness` runs it.

A kind is a function from a `Random` to a case. A case's `verdict()` is the product's, or `wrong`.
"""

from collections import Counter
from itertools import count, islice
from random import Random
from unittest.mock import patch

from symcausal.base import limits
from tests.soundness.constructs import CONSTRUCTS
from tests.soundness.probabilities import (
    KINDS,
    SLOW_KINDS,
    with_a_graph_and_assumptions,
    with_algebra,
    with_two_valued_treatments,
)
from tests.soundness.seams import SEAMS

__all__ = ["with_a_graph_and_assumptions", "with_algebra", "with_two_valued_treatments"]

GROUPS = {"probabilities": KINDS + SLOW_KINDS, "seams": SEAMS, "constructs": CONSTRUCTS}
_MOST_REPEATS = 2_000  # in a row, after which a kind has run out of cases


def equations(kind, first_seed):
    """Cases whose sides are written differently, with none repeated."""
    seen, latest = set(), first_seed
    for seed in count(first_seed):
        case = kind(Random(seed))
        if case.left != case.right and str(case) not in seen:
            seen.add(str(case))
            latest = seed
            yield case
        elif seed - latest > _MOST_REPEATS:
            return


def tally(kind, how_many, first_seed):
    """How many of each verdict, the cases that were wrong, and those that got no verdict."""
    verdicts, wrong, unjudged = Counter(), [], []
    for case in islice(equations(kind, first_seed), how_many):
        # Outside a document, what would mend a step changes no verdict, and takes most of the time.
        work = limits.NEED_WORK if getattr(case, "is_document", False) else 0
        try:
            with patch.object(type(limits), "NEED_WORK", work):
                verdict = case.verdict()
        except Exception as error:
            verdict, case = "wrong", f"{case} raised {error!r}"
        verdicts[verdict] += 1
        {"wrong": wrong, "undecided": unjudged, "unreadable": unjudged}.get(verdict, []).append(str(case))
    return verdicts, wrong, unjudged
