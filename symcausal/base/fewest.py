"""Shrinking a list for as long as it keeps some property."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from symcausal.base import limits

Item = TypeVar("Item")


def fewest(
    items: Sequence[Item],
    still_works: Callable[[list[Item]], bool],
    cost: int = 0,
    most_work: int = limits.SHRINKING_WORK,
) -> list[Item]:
    """Remove ever smaller runs of items for as long as what is left works.

    Each try costs `cost`, and one more for each item that is left. It stops once `most_work` is spent.
    """
    kept = list(items)
    run, work = len(kept), 0
    while run:
        start = 0
        while start < len(kept):
            trial = kept[:start] + kept[start + run :]
            work += cost + len(trial)
            if work > most_work:
                return kept
            if still_works(trial):
                kept = trial
            else:
                start += run
        run = min(len(kept), (run + 1) // 2) if run > 1 else 0
    return kept
