"""What to say of notation that people write and the language lacks."""

import re

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt

_IN_TERM = r"\bP\s*[(\[][^()\[\]]{0,200}?"
_CAUSES = (
    (rf"{_IN_TERM}(\bor\b|∪|∨)", "a term holds no union of events", "write P(a) + P(b) - P(a,b)"),
    (rf"{_IN_TERM}(!=|[<>≤≥])", "an event is one value of a variable", "add up the terms for each value"),
    (rf"{_IN_TERM}(?<=[(|,])\s*([-+])\s*[|,)]", "a sign is no name", "write P(T=1) or P(Test=positive)"),
    (r"(Σ|\bsum\b)(?!\s*_)\s*P", "this sum doesn't say what it runs over", "write sum_z"),
    (
        r"\b(P\s*\^?\{?\s*(?:\^?\*|'))",
        "a second distribution needs a variable that tells the two apart",
        "write P(y|x,S=1), and draw S into the variables that differ",
    ),
    (r"(overline\{)", "a bar could mean a complement, a mean or a history", "write ~A for a complement"),
    (r"([∏]|\.\.\.|…)", "a product or a list must be written out", "name each factor"),
    (r"(∝)", "a proportion is not checked", "write the constant out, as a fraction"),
)


def unsupported(text: Excerpt) -> InputError | None:
    """The likely cause, for a row that doesn't fit the grammar."""
    for pattern, message, advice in _CAUSES:
        if found := re.search(pattern, text.text):
            return InputError(message, text.place(*found.span(1)), advice)
    return None
