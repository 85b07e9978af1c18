"""The work that reading may take, and the refusal past it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from symcausal.base.allowance import Allowance, AllowanceSpent, file_allowance, is_counting, limited
from symcausal.base.errors import InputError, Place
from symcausal.base.source import Source

_SHORT = 100  # characters, in which too little can be nested to take long
_UNCOUNTED = nullcontext()


@contextmanager
def reading_allowance(sources: Sequence[Source], remedy: str) -> Iterator[Allowance]:
    try:
        with file_allowance() as allowance, limited():
            allowance.add_text(sum(len(source.text) for source in sources))
            yield allowance
    except AllowanceSpent:
        longest = max(sources, key=lambda source: len(source.text))
        message = f"{longest.path} takes more work to read than its size allows"
        advice = f"{remedy}, or look for names that expand to very long formulas"
        raise InputError(message, advice=advice, code="limit") from None


def too_costly(place: Place) -> InputError:
    """For a chain that takes more than its share. The file's other chains are still read."""
    advice = "look for deep nesting, or for names that expand to very long formulas"
    return InputError("this takes too much work to read", place, advice, code="limit")


def argument_allowance(*sources: Source) -> AbstractContextManager[object]:
    """For text that may be in no file, such as an expression on the command line."""
    is_covered = sum([len(source.text) for source in sources]) < _SHORT or is_counting()
    return _UNCOUNTED if is_covered else reading_allowance(sources, "split it into parts")
