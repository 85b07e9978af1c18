"""The work of a search in a graph. A step is about that of looking along one edge."""

from symcausal.base import limits
from symcausal.base.errors import InputError


class Effort:
    def __init__(self) -> None:
        self.spent = self._at_last_item = 0

    def spend(self, steps: int, sought: str) -> None:
        self.spent += steps
        if self.spent - self._at_last_item > limits.GRAPH_SEARCH_WORK:
            raise InputError(
                f"the search for {sought} passed {limits.GRAPH_SEARCH_WORK:,} steps",
                advice="project the graph on fewer variables",
                code="limit",
            )

    def renew(self) -> None:
        """A list may be of any length, so each item gets the whole limit."""
        self._at_last_item = self.spent


def walk_steps(variables: int) -> int:
    """The cost of one search on masks, which are slower the longer they are."""
    return 4 * variables * (1 + variables // 2000)
