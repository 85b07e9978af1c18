"""The work that reading may take, and the refusal past it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from symcausal.base.allowance import Allowance, AllowanceSpent, file_allowance, is_counting, limited
from symcausal.base.errors import InputError
from symcausal.base.source import Source

_SHORT = 1_000  # characters, which the limits on nesting and expansion keep quick
_UNCOUNTED = nullcontext()


@contextmanager
def reading_allowance(sources: Sequence[Source], remedy: str) -> Iterator[Allowance]:
    try:
        with file_allowance() as allowance, limited(is_step=False):
            allowance.add_text(sum(len(source.text) for source in sources))
            yield allowance
    except AllowanceSpent:
        message = f"{sources[-1].path} takes more work to read than its size allows"
        advice = f"{remedy}, or look for names that expand to very long formulas"
        raise InputError(message, advice=advice, code="limit") from None


def argument_allowance(*sources: Source) -> AbstractContextManager[object]:
    """For text that may be in no file, such as an expression on the command line."""
    long = [source for source in sources if len(source.text) > _SHORT]
    return reading_allowance(long, "split it into parts") if long and not is_counting() else _UNCOUNTED
