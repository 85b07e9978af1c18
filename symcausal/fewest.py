"""Shrinking a list for as long as it keeps some property."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def fewest(items: Sequence[Item], still_works: Callable[[list[Item]], bool]) -> list[Item]:
    """Remove ever smaller runs of items for as long as what is left works."""
    kept = list(items)
    run = len(kept)
    while run:
        start = 0
        while start < len(kept):
            trial = kept[:start] + kept[start + run :]
            if still_works(trial):
                kept = trial
            else:
                start += run
        run = min(len(kept), (run + 1) // 2) if run > 1 else 0
    return kept
