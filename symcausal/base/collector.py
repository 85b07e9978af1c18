"""Less frequent garbage collection while large structures are being built."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_ALLOCATIONS = 500_000

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def seldom_collecting(work: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Trees, forms and search states hold no cycles, yet scanning them over and over can double the time.

    An inner function that calls itself is a cycle, so code that runs for every step has none.
    """

    @wraps(work)
    def run(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        usual = gc.get_threshold()
        if not 0 < usual[0] < _ALLOCATIONS:  # off, or raised already: whoever did that restores it
            return work(*arguments, **keywords)
        gc.set_threshold(_ALLOCATIONS, *usual[1:])
        try:
            return work(*arguments, **keywords)
        finally:
            gc.set_threshold(*usual)

    return run
