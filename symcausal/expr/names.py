"""Which variable a spelling names, and which spelling a variable is printed with."""

import copy
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from symcausal.base.errors import InputError, listing
from symcausal.expr.definitions import NamedExpression
from symcausal.expr.nodes import Symbol

_IGNORED = re.compile(r"[_\s]")
_IDENTIFIER = re.compile(r"[^\W\d_](_?[^\W_])*")
_INDEXED = re.compile(r"(.+?)(_?)([0-9]+)")

Signature = tuple[str, tuple[str, ...]]  # an outcome, and the treatments that are set for it

UNKNOWN_VARIABLE = "unknown-variable"
STYLES = ("pearl", "parentheses", "superscript")  # Y_{a}, Y(a) and Y^{a}

# An accent is a combining mark in a name, and so is a font where it tells two names apart.
ACCENT_MARKS = {
    "hat": "\u0302",
    "bar": "\u0304",
    "tilde": "\u0303",
    "underline": "\u0332",
    "dot": "\u0307",
    "ddot": "\u0308",
}
FONT_MARKS = {"bold": "\u20d7", "script": "\u030a", "sans": "\u0306", "double": "\u030b"}


@lru_cache(maxsize=4096)
def fold(spelling: str) -> str:
    """A name without its case, underscores and spaces."""
    if spelling.isalnum() and spelling.isascii():
        return spelling.lower()
    return _IGNORED.sub("", unicodedata.normalize("NFKC", spelling).casefold())


def is_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def quoted(name: str) -> str:
    """The name as our own languages write it: in double quotes unless it is an identifier."""
    return name if is_identifier(name) else '"' + name.replace('"', '""') + '"'


class Names:
    """The variables that text may mention: a graph's, or with no graph any that turn up."""

    style = STYLES[0]
    typeset_style: str | None = None  # the author's own, which typeset formats keep unless one is chosen
    definitions: tuple[NamedExpression, ...] = ()  # printed by their names
    implied_treatments: Callable[[], frozenset[Signature]] = frozenset  # left out of `Y(1)`

    def __init__(self, variables: Iterable[str] | None = None) -> None:
        self.is_open = variables is None
        self.variables = dict.fromkeys(variables or ())
        self._folded: dict[str, list[str]] = {}
        for name in self.variables:
            self._folded.setdefault(fold(name), []).append(name)
        self._further_values: dict[str, Symbol] = {}
        # With no graph: each outcome with its treatments, as the assumptions write them.
        self.signatures: list[tuple[str, tuple[str, ...]]] = []

    def _key(self, spelling: str) -> str:
        """A graph says what its variables are. With none, `x_t` and `x_T` must stay apart."""
        if not (self.is_open and "_" in spelling):
            return fold(spelling)
        stem, _, script = spelling.partition("_")
        return fold(stem) + script if len(script) == 1 or script[:1] == "{" else fold(spelling)

    def styled(self, style: str | None) -> "Names":
        """The same names, with counterfactuals printed in one of the `STYLES`."""
        if style is None:
            return self
        if style not in STYLES:
            raise InputError(f"unknown style {style}", advice=f"the styles are {listing(STYLES)}")
        return self.changed(style=style, typeset_style=style)

    def changed(self, **printing: Any) -> "Names":
        """The same variables, with other settings for printing."""
        changed = copy.copy(self)
        vars(changed).update(printing)
        return changed

    def spelled_out(self) -> "Names":
        """The same names, printed so that a line reads back with no declaration."""
        is_plain = not self.definitions and self.implied_treatments is frozenset
        return self if is_plain else self.changed(definitions=(), implied_treatments=frozenset)

    def find(self, spelling: str) -> str | None:
        """The known variable of that name: exact spelling first, then ignoring case and underscores."""
        if spelling in self.variables:
            return spelling
        matches = self._folded.get(self._key(spelling), [])
        if len(matches) > 1:
            raise InputError(f"{spelling} could mean {' or '.join(matches)}", advice="spell it exactly")
        return matches[0] if matches else None

    def variable(self, spelling: str) -> str:
        name = self.find(spelling)
        return self._added(spelling) if name is None else name

    def _added(self, spelling: str) -> str:
        if not self.is_open:
            known = listing(sorted(self.variables))
            raise InputError(
                f"unknown variable {spelling}", None, f"the variables are {known}", UNKNOWN_VARIABLE
            )
        stem, _, script = spelling.rpartition("_")
        name = stem + script if script.isdigit() else spelling
        # A capital alpha would pass for an A.
        is_greek = not name.isascii() and unicodedata.name(name[0], "").startswith("GREEK")
        if name.partition("_")[0].islower() and not is_greek:
            name = name[0].upper() + name[1:]
        self.variables[name] = None
        self._folded[self._key(spelling)] = [name]
        return name

    def symbol(self, spelling: str, primes: str = "") -> Symbol:
        """The value that a name stands for by itself. `x_0` is a value of X only where there is no X0."""
        name = self.find(spelling)
        if name is not None:
            return Symbol(name, primes)
        further = self._further_values.get(fold(spelling)) if self._further_values else None
        indexed = None if self.is_open else _INDEXED.fullmatch(spelling)
        if further is None and indexed and indexed[2] and (name := self.find(indexed[1])):
            # Y_1 with a capital is a potential outcome far more often than a value of Y.
            further = Symbol(name, f"_{indexed[3]}") if indexed[1] == indexed[1].lower() else None
        if further is not None:
            return Symbol(further.variable, further.mark + primes)
        return Symbol(self._added(spelling), primes)

    def value_of(self, variable: str, spelling: str, primes: str = "") -> Symbol | None:
        """The symbol that `variable=spelling` names, unless the spelling is some other word."""
        if fold(spelling) == fold(variable):
            return Symbol(variable, primes)
        indexed = _INDEXED.fullmatch(spelling[len(variable) - 1 :])
        if not indexed or fold(spelling[: -len(indexed[3])]) != fold(variable):
            return None
        if self.is_open:
            if other := self.find(spelling):
                raise InputError(f"{spelling} names both the variable {other} and a value of {variable}")
            self._further_values[fold(spelling)] = Symbol(variable, f"_{indexed[3]}")
        return Symbol(variable, f"_{indexed[3]}{primes}")

    def has_twin(self, spelling: str) -> bool:
        """Whether several variables differ from this spelling only in case and underscores."""
        return len(self._folded.get(self._key(spelling), ())) > 1

    def small(self, variable: str) -> str:
        """The variable in small letters, where those can't be taken for another variable."""
        stem, sign, script = variable.partition("_")
        lower = stem.lower() + sign + script if self.is_open else variable.lower()
        return variable if self.has_twin(variable) or fold(lower) != fold(variable) else lower

    def is_lookalike(self, symbol: Symbol) -> bool:
        """Whether a value is spelled like another variable, as the s' of S is beside S'."""
        return symbol.mark[:1] in ("'", "*") and self._key(symbol.variable + symbol.mark) in self._folded

    def stands_alone(self, symbol: Symbol) -> bool:
        """Whether the symbol reads back as itself with no `X=` before it."""
        if not symbol.mark.startswith("_"):
            return not (symbol.mark.startswith("=") or self.is_lookalike(symbol))
        return not self.is_open and fold(symbol.variable + symbol.mark.rstrip("'*")) not in self._folded
