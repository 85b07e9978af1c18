"""Which treatment `Y(1)` sets, as far as the assumptions, the graph and the nearby text settle it."""

import re
from collections.abc import Sequence
from functools import cached_property

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.expr.names import Names, fold
from symcausal.graph.mixed import MixedGraph

Signature = tuple[str, tuple[str, ...]]  # an outcome, and the treatments in its subscript

NEARBY_CHARACTERS = 4_000

_NAME = r"[^\W\d_](?:_?[^\W_])*"
_NOISE = re.compile(r"#.*|.*(?:->|<-|[→←↔]).*|sum_|\\(?!int)[a-zA-Z]+")
_BRACED_INDEX = re.compile(r"_\{([0-9]+|[0-9]?[ij])\}")
_UNIT = re.compile(r"\b[A-Z](?:_([ij])(?:\^|\([0-9a-z])|\^\{?[0-9a-z=]+\}?_([ij])\b|_[01]([ij])\b)")
_SET = re.compile(rf"[|∣,({{\s]\s*({_NAME})\s*=\s*-?[0-9]+\s*(?=[,|)\]}}\\])|do\W*\(\s*({_NAME})")
_WITH_WORLD = re.compile(r"\b([A-Z]\w*?)(?:\(|\^\{?|_\{?)[01]")


class Nearby:
    """The paragraph around some text, and any other text that is read together with it."""

    def __init__(self, text: Excerpt, others: Sequence[str] = ()) -> None:
        self._text, self._others = text, others

    @cached_property
    def _paragraph(self) -> str:
        source, start, end = self._text.source.text, self._text.offsets[0], self._text.offsets[-1]
        before = re.split(r"\n\s*\n", source[max(0, start - NEARBY_CHARACTERS) : start])[-1]
        after = re.split(r"\n\s*\n", source[end : end + NEARBY_CHARACTERS])[0]
        whole = "\n".join([before + source[start:end] + after, self._text.text, *self._others])
        lines = (line[:NEARBY_CHARACTERS] for line in whole.replace("\\_", "_").split("\n"))
        return _BRACED_INDEX.sub(r"_\1", "\n".join(_NOISE.sub(" ", line) for line in lines))

    @cached_property
    def unit(self) -> str | None:
        """The index of `Y_i(1)` or `Y_i^1`, which names a unit and is no part of a variable's name."""
        indices = {"".join(found) for found in _UNIT.findall(self._paragraph)}
        return indices.pop() if len(indices) == 1 else None

    @cached_property
    def words(self) -> str:
        return re.sub(rf"_{self.unit}\b", "", self._paragraph) if self.unit else self._paragraph

    @cached_property
    def mentioned(self) -> set[str]:
        return {fold(word) for word in re.findall(_NAME, self.words)}

    @cached_property
    def outcomes(self) -> set[str]:
        """The names that are written like `Y(1)`."""
        return set(map(fold, _WITH_WORLD.findall(self.words)))

    @cached_property
    def set_to_values(self) -> list[str]:
        """The names that are written like a treatment: `A=1`, or `do(a)`."""
        return ["".join(found) for found in _SET.findall(self.words)]

    @cached_property
    def has_densities(self) -> bool:
        return re.search(r"\\int|∫|\bf(_\{[^{}]*\}|_\w+)?\s*\([^()]*(\||∣|  )", self.words) is not None


class Treatments:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.graph: MixedGraph | None = None
        self.signatures: dict[Signature, None] = {}

    def known(self) -> list[Signature]:
        return [*self.names.signatures, *self.signatures]

    def is_outcome(self, spelling: str) -> bool:
        return any(fold(outcome) == fold(spelling) for outcome, _ in self.known())

    def fill(
        self, outcome: str, named: Sequence[str | None], hints: Sequence[str], nearby: Nearby
    ) -> list[str]:
        """The treatment at each place of a subscript, given those that are named. Asks if unsure."""
        fitting = [
            (own, treatments)
            for own, treatments in self.known()
            if len(treatments) == len(named)
            and outcome not in treatments
            and all(name in (None, other) for name, other in zip(named, treatments, strict=True))
        ]
        own = [treatments for name, treatments in fitting if name == outcome]
        found = list(dict.fromkeys(own or [treatments for _, treatments in fitting]))
        if len(found) == 1:
            return list(found[0])
        options = [",".join(treatments) for treatments in found]
        if not found and named.count(None) == 1:
            options = self._candidates(outcome, named, hints, nearby)
            if len(options) == 1:
                return [name or options[0] for name in named]
        example = next((name.split(",")[0] for name in options), "A")
        raise InputError(
            f"which treatment is set for {outcome} here?"
            + (f" It could be {' or '.join(options[:6])}" if options else ""),
            advice=f"name it, as in {outcome}({example}=1) or {outcome}_{{{example}=1}}",
        )

    def _candidates(
        self, outcome: str, named: Sequence[str | None], hints: Sequence[str], nearby: Nearby
    ) -> list[str]:
        names, graph = self.names, self.graph
        spellings = [own for own in hints if fold(own) not in nearby.outcomes and fold(own) != fold(outcome)]
        found = (names.variable(own) if names.is_open else names.find(own) for own in spellings)
        written = [name for name in dict.fromkeys(found) if name and name not in named]
        if graph is None:
            return written
        own = graph.mask([outcome])
        causes = [
            name for name in graph.names_in(graph.ancestors(own) & ~own & ~graph.latent) if name not in named
        ]
        if exposures := [name for name in graph.notes.exposure if name in causes]:
            return exposures
        written = [name for name in written if name in causes]
        if len(written) != 1:
            return written or causes
        # Any other parent is a rival, unless it precedes the candidate or the text has another use for it.
        before = graph.names_in(graph.ancestors(graph.mask(written)))
        parents = graph.names_in(graph.parents[graph.index[outcome]])
        return written + [
            p for p in parents if p in causes and p not in before and fold(p) not in nearby.mentioned
        ]
