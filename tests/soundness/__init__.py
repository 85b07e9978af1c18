"""Compares verdicts on random claims with the brute-force evaluator. `python -m tests.soundness` runs it.

A kind is a function from a `Random` to a case. A case's `verdict()` is the product's, or `wrong`.
"""

from collections import Counter
from contextlib import contextmanager, nullcontext
from hashlib import blake2b
from itertools import count, islice
from random import Random
from unittest.mock import patch

from symcausal.checker import chains
from symcausal.checker.explain import Explanation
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
_EXPLAINED = 50  # one case in so many is also explained, in case that crashes
_MOST_REPEATS = 2_000  # in a row, after which a kind has run out of cases


def equations(kind, first_seed, seen=None):
    """Cases whose sides are written differently. None has a digest in `seen`, which gains each."""
    seen, latest = set() if seen is None else seen, first_seed
    for seed in count(first_seed):
        case = kind(Random(seed))
        digest = blake2b(str(case).encode(), digest_size=8).hexdigest()
        if case.left != case.right and digest not in seen:
            seen.add(digest)
            latest = seed
            yield case
        elif seed - latest > _MOST_REPEATS:
            return


@contextmanager
def verdicts_alone():
    """Without the rule names of a true step or the needs of a refuted one, which take most of the time."""
    with (
        patch.object(chains, "explained", lambda found, _: found),
        patch.object(chains, "explain_link", lambda *_: Explanation((), False)),
    ):
        yield


def tally(kind, how_many, first_seed, seen=None):
    """How many of each verdict, the cases that were wrong, and those that got no verdict."""
    verdicts, wrong, unjudged = Counter(), [], []
    for number, case in enumerate(islice(equations(kind, first_seed, seen), how_many)):
        try:
            with verdicts_alone() if (number + 1) % _EXPLAINED else nullcontext():
                verdict = case.verdict()
        except Exception as error:
            verdict, case = "wrong", f"{case} raised {error!r}"
        verdicts[verdict] += 1
        {"wrong": wrong, "undecided": unjudged, "unreadable": unjudged}.get(verdict, []).append(str(case))
    return verdicts, wrong, unjudged
