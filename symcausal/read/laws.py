"""Probabilities with a subscript: `P_x(y)`, the manipulated `P_m`, `P_{G_{overline X}}`, and mere labels."""

import re
from collections.abc import Sequence
from contextlib import suppress

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, excerpt
from symcausal.expr.names import Names, fold
from symcausal.read.latex import BRACED, plain_spelling

_INSIDE = r"(?:[^()\[\]]|\((?:[^()]|\([^()]*+\))*+\))*+"
_LAW = re.compile(rf"(?<![^\W_])(?:Pr?|pr?)\s*([_^])({BRACED}|[^\W_]+'*)\s*[(\[]({_INSIDE})[)\]]")
_DO = re.compile(r"\bdo\s*\(([^()]*)\)")
_CUT = re.compile(r"(?:G_?\{?)?\s*overline\{(.*?)\}\}?")
_MANIPULATED = ("m", "man", "manip", "mut", "do")
_ADVICE = "write the intervention out, as in P(y|do(x))"


def _events(text: str) -> list[str]:
    return [own.strip() for own in re.findall(rf"(?:[^,{{(]|{BRACED}|\([^()]*\))+", text) if own.strip()]


def _variable(event: str) -> str:
    return fold(re.sub(r"[{}'*^]", "", event.partition("=")[0]))


class Laws:
    def __init__(self, names: Names) -> None:
        self.names = names
        self._earlier: Sequence[str] = ()  # the last chain that had a do

    def notice(self, chain: Sequence[str]) -> None:
        if any(re.search(r"d ?o\W*[(\[]|\\hat", row) for row in chain):
            self._earlier = chain

    def respelled(self, text: Excerpt) -> Excerpt:
        if not re.search(r"[Ppr]\s*[_^]", text.text) or self.names.find("P"):
            return text

        def term(found: re.Match[str]) -> str:
            try:
                return f" P({self._term(found[1], found[2], found[3])})"
            except InputError as error:
                raise error.at(text.place(found.start(), found.end(2))) from None

        return text.replaced(_LAW, term)

    def _term(self, sign: str, script: str, inside: str) -> str:
        script = (script[1:-1] if script[0] == "{" else script).strip()
        outcomes, _, conditions = inside.partition("|")
        given = _events(conditions)
        if explicit := _DO.fullmatch(script):
            settings = _events(explicit[1])
            given = [own for own in given if own not in settings]
        elif cut := _CUT.fullmatch(script):
            settings, given = self._manipulated(_events(cut[1]), outcomes, given)
        elif script in _MANIPULATED and not self._is_value(script):
            settings, given = self._manipulated(self._interventions(), outcomes, given)
        elif sign == "_" and (labelled := self._labelled(script, _events(outcomes), given)):
            return labelled
        else:
            settings = _events(script)
            written = set(map(_variable, [*_events(outcomes), *given]))
            if sign == "^" or not all(
                self._may_be_set(own, inside) and _variable(own) not in written for own in settings
            ):
                raise InputError(f"it isn't clear which distribution P{sign}{{{script}}} is", advice=_ADVICE)
        return f"{outcomes}|{','.join([f'do({own})' for own in settings] + given)}"

    def _is_value(self, script: str) -> bool:
        """With a variable M, `P_m` sets it, unless the chain's own `do` makes that doubtful."""
        if not self.names.find(script):
            return False
        if self._earlier and all(_variable(own) != fold(script) for own in self._interventions()):
            chain = " ".join(self._earlier)
            is_inside = re.search(rf"_\{{?{script}\}}?\s*\([^()]*\b{script}\b", chain, re.IGNORECASE)
            if is_inside or not re.search(rf"(?<!_)(?<!_\{{)\b{script}\b|sum_\{{?{script}", chain):
                return False
            raise InputError(
                f"P_{script} could set {script.upper()}, or be the manipulated law", advice=_ADVICE
            )
        return True

    def _may_be_set(self, event: str, inside: str) -> bool:
        name = re.sub(r"[{}'*^]", "", event.partition("=")[0]).strip()
        if not re.fullmatch(r"[A-Za-z]\w*", name):
            return False
        if "=" not in event and not name.islower() and inside.islower():  # P_X(y) may be the law of X, at y
            return False
        return not self.names.is_open or "=" in event or len(name.rstrip("_0123456789")) == 1

    def _interventions(self) -> list[str]:
        """What the first term with a `do` sets, and any other values that its row gives those variables."""
        for row in self._earlier:
            with suppress(InputError):
                if found := _DO.findall(plain_spelling(excerpt(row)).text):
                    return list(dict.fromkeys(own for settings in found for own in _events(settings)))
        return []

    def _manipulated(
        self, cut: Sequence[str], outcomes: str, given: list[str]
    ) -> tuple[list[str], list[str]]:
        """Where the arrows into X are cut, to condition on X is to set it."""
        variables = list(dict.fromkeys(map(_variable, cut)))
        if not variables:
            raise InputError("no do(...) says which intervention this law is under", advice=_ADVICE)
        if not set(variables).isdisjoint(map(_variable, _events(outcomes))):
            raise InputError("the manipulated law of a variable that is set is not read", advice=_ADVICE)
        settings, known = [], self._interventions()
        for variable in variables:
            choices = (
                [own for own in events if _variable(own) == variable] for events in (given, known, cut)
            )
            values = next(filter(None, choices))
            if len(values) > 1:
                raise InputError("it isn't clear which value is set in this term", advice=_ADVICE)
            settings += values
        return settings, [own for own in given if _variable(own) not in variables]

    @staticmethod
    def _labelled(script: str, outcomes: list[str], given: list[str]) -> str | None:
        """The term of `P_Y(y)` or `P_{Y|X}(1|0)`, whose subscript only names its variables."""
        top, _, bottom = script.partition("|")
        labels = [_events(own) for own in (top, bottom)]
        if len(labels[0]) == 1 < len(outcomes) == len(top.strip()):
            labels[0] = list(top.strip())
        named = []
        for own, events in zip(labels, (outcomes, given), strict=True):
            if own and len(own) != len(events):
                return None
            for label, event in zip(own, events, strict=False):
                if not event.isdigit() and _variable(event) != _variable(label):
                    return None
            named.append(
                [f"{a}={b}" if b.isdigit() else b for a, b in zip(own, events, strict=False)] or events
            )
        return "|".join(",".join(events) for events in named if events)
