"""Exit statuses."""

from collections.abc import Iterable

OK, WRONG, BAD_INPUT, UNDECIDED = 0, 1, 2, 3
INTERRUPTED, CLOSED_PIPE = 130, 141  # as a shell reports those signals


def worst(statuses: Iterable[int]) -> int:
    """The exit status of several results. No result at all is never a success."""
    return max(statuses, key=(OK, UNDECIDED, WRONG, BAD_INPUT).index, default=UNDECIDED)
