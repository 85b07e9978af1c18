"""Letters side by side: one name, several factors, or a sign of multiplication."""

from collections.abc import Sequence
from dataclasses import replace

from symcausal.elaborate.context import Scope
from symcausal.elaborate.functions.applications import FIXED, LINKS, LOGARITHMS
from symcausal.elaborate.policies.reader import PolicyReader
from symcausal.syntax.heads import HEADS, PROBABILITY, glued_head
from symcausal.syntax.notation import Atom, Bracket, Decorated, Notation, Run, atoms_in, numeral_of
from symcausal.syntax.spelling import compact


class JuxtapositionReader(PolicyReader):
    def regrouped(self, run: Run, scope: Scope) -> Run:
        """With glued names apart, and the x of `0.9 x 0.2` as a sign."""
        if not [part for part in run.parts if type(part) is Atom and (part.text[1:] or part.text in "xX")]:
            return run
        signs: list[str] = []
        parts: list[Notation] = []
        sign = ""
        for position, part in enumerate(run.parts):
            sign = run.signs[position] or sign
            if (
                not isinstance(part, Atom)
                or part.kind != "NAME"
                or part.font in ("quoted", "text", "operator", "unknown")
            ):
                pieces: Sequence[Notation] = [part]
            elif part.text in "xX" and self.is_times(run, position):
                sign = "*"
                continue
            else:
                following = run.parts[position + 1] if position + 1 < len(run.parts) else None
                is_applied = isinstance(following, Bracket | Decorated) and not run.signs[position + 1]
                pieces = self.unglued_factors(part, is_applied, scope) if len(part.text) > 1 else [part]
            parts += pieces
            signs += [sign, *[""] * len(pieces)][: len(pieces)]
            sign = ""
        return (
            run
            if len(parts) == len(run.parts) and self.is_same(parts, run)
            else Run(tuple(signs), tuple(parts), start=run.start, end=run.end)
        )

    @staticmethod
    def is_same(parts: Sequence[Notation], run: Run) -> bool:
        return all(new is old for new, old in zip(parts, run.parts, strict=True))

    def is_times(self, run: Run, position: int) -> bool:
        if not 0 < position < len(run.parts) - 1 or run.signs[position] or run.signs[position + 1]:
            return False
        before, name, after = run.parts[position - 1 : position + 2]
        if not (isinstance(name, Atom) and name.is_bare and name.is_spaced and not name.marks):
            return False
        is_numeric = all(
            atom.kind == "NUMBER"
            for side in (before, after)
            for atom in atoms_in(side)
            if atom.text not in "xX"
        )
        is_name = self.find("x") or any(use.role != "number" for use in self.chain.of("x"))
        if self.is_document and isinstance(before, Bracket) and compact(after) in PROBABILITY:
            readings = ["the letter x is a sign of multiplication", "the letter x is a factor"]
            return self.choose("times", *readings[:: -1 if "x" in self.chain.bound else 1]) == readings[0]
        return is_numeric and bool((numeral_of(before) and numeral_of(after)) or not is_name)

    def unglued_factors(self, atom: Atom, is_applied: bool, scope: Scope) -> list[Atom]:
        """`AY` as two variables, and `xP` before a bracket as a factor and a probability."""
        text = atom.text
        is_known = text in HEADS or text in FIXED or text in LINKS or text in LOGARITHMS or self.find(text)
        if (
            is_known
            or text in self.definitions
            or f"{text}()" in self.definitions
            or self.key(atom, scope) in self.definitions
            or text in self.context.constants | self.context.functions
        ):
            return [atom]
        if (
            atom.font == "upright"
            or text.casefold() in self.section.events
            or not (text.isalpha() and text.isascii())
            or text in scope.aliases
        ):
            return [atom]
        head = glued_head(text) if is_applied else ""
        letters = [*text[: len(text) - len(head)], *([head] if head else [])]
        usage = self.section if self.is_document else self.chain

        def stands_alone(letter: str) -> bool:
            is_used = any(use.atom.text == letter or use.role != "number" for use in usage.of(letter))
            return (
                bool(self.find(letter))
                or letter in self.definitions
                or letter in self.context.constants
                or is_used
            )

        is_short = (
            len(text) == 2
            and (self.is_document or self.context.has_parameters)
            and (text.islower() or scope.in_mean)
        )
        if not head and (
            len(text) > 4 or not (all(map(stands_alone, text)) or (is_short and any(map(stands_alone, text))))
        ):
            return [atom]
        return [
            *(Atom(each, start=atom.start, end=atom.end) for each in letters[:-1]),
            replace(atom, text=letters[-1]),
        ]
