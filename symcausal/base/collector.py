"""Less frequent garbage collection while large structures are being built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 200_000


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Trees, forms and search states hold no cycles, yet scanning them over and over can double the time."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _ALLOCATIONS:  # off, or raised already: whoever did that restores it
        yield
        return
    gc.set_threshold(_ALLOCATIONS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
