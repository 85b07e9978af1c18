"""Authors' other ways to write an intervention, a complement, an indicator, a value and arithmetic."""

import re
from collections.abc import Sequence
from decimal import Decimal

from symcausal.base.source import Excerpt
from symcausal.expr.names import Names

MAY_HAVE_IDIOMS = re.compile(r"(?<!sum)_|sum_<?[ijk]\b|[\^{]|do\s*\[|:=|<-|[)']\s*=|not | and ")

_OTHER_DO = re.compile(r"\bdo\s*(?:\[([^\[\]]+)\]|\{([^{}]+)\}|\(([^()]*(?::=|<-)[^()]*)\))")
_HAT_WITH_VALUE = re.compile(r"\bdo\(([^()=,]+)\)\s*=\s*(\w+'*)(?=\s*[,)\]])")
_COMPLEMENT = re.compile(r"(?<=[(|,])\s*(?:overline\{\s*([A-Z])\s*\}|([A-Z])\^\{?\s*[cC]\s*\}?)(?=\s*[,|)])")
_INDICATOR = re.compile(r"(?<!\w)[I1]_\{\s*[{(\[]([^{}()\[\]]+=[^{}()\[\]]+)[})\]]\s*\}")
_PRIMED_VARIABLE = re.compile(r"(?<=[(|,{])\s*([A-Z])'+\s*=\s*([a-z])(?=')")
_NOT = re.compile(r"(?<=[(|,])\s*not (?=\s*\w+\s*[,|)])")
_AND = re.compile(r'"[^"]*"|(?<=[\w\'])( and )(?=[~\w][\w\'=~, ]{0,200}[|)\]])')
_MAY_HAVE_ARITHMETIC = re.compile(r"[0-9]\s*(%|/\s*[0-9]|[xX]\s)|\) [xX] [(0-9]")
_PERCENTAGE = re.compile(r'"[^"]*"|(?<![\w.])([0-9]*\.?[0-9]+)\s*%')
_NUMERAL = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"
# Spaces show that 1/3 / 1/2 divides by a half.
_DIVIDING_FRACTION = re.compile(rf"(?<=\s/)\s+({_NUMERAL}/{_NUMERAL})(?![0-9./^])")
_TIMES = re.compile(rf"(?<![\w.=])({_NUMERAL}(\)?)) [xX] (?=(\(?)\.?[0-9])")
_TILDE = re.compile(r"tilde\{\s*([a-z])\s*\}")


def with_plain_arithmetic(text: Excerpt, names: Names) -> Excerpt:
    """`16.1%`, `0.9 x 0.2` and `1/3 / 1/2`."""
    if not _MAY_HAVE_ARITHMETIC.search(text.text):
        return text
    # Beside a bracket the x may be a factor, as in E[2 X (1 - Z)].
    may_be_a_name = names.has_twin("x") or names.find("x") or re.search(r"[^\W\d]", _TIMES.sub("", text.text))

    def times(found: re.Match[str]) -> str | None:
        return None if may_be_a_name and (found[2] or found[3]) else f"{found[1]} * "

    text = text.replaced(_PERCENTAGE, lambda own: own[1] and f"{Decimal(own[1] + 'e-2'):f}")
    return text.replaced(_TIMES, times).replaced(_DIVIDING_FRACTION, lambda own: f"({own[1]})")


def without_idioms(text: Excerpt, names: Names, chain: Sequence[str]) -> Excerpt:
    def complement(found: re.Match[str]) -> str | None:
        # Beside a variable C, the c of Y^c is a world.
        whole = " ".join([text.text, *chain]) if found[2] else ""
        has_c = found[2] and (names.find("c") or re.search(r"(?<![\w^{\\])[cC]\b", whole))
        return None if has_c else f"~{found[1] or found[2]}"

    def second_value(found: re.Match[str]) -> str | None:
        return f" {found[1]}^*^*" if found[1] in summed else None

    summed = set(re.findall(rf"Σ\s*_\{{\s*{_TILDE.pattern}", text.text))
    text = text.replaced(_TILDE, second_value).replaced(_AND, lambda own: own[1] and ",")
    text = text.replaced(_OTHER_DO, lambda own: f"do({re.sub(':=|<-', '=', own[1] or own[2] or own[3])})")
    text = text.replaced(_HAT_WITH_VALUE, lambda own: f"do({own[1]}={own[2]})")
    text = text.replaced(_INDICATOR, lambda own: f" 1({own[1]})")
    text = text.replaced(
        _PRIMED_VARIABLE, lambda own: f"{own[1]}={own[2]}" if own[1].lower() == own[2] else None
    )
    return text.replaced(_COMPLEMENT, complement).replaced(_NOT, "~")
