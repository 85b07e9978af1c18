"""What every part of elaboration shares: the context, errors, doubts and indices.

Each file of readers adds one kind of notation to the class before it, and `StatementReader` has them all.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import InputError, listing
from symcausal.base.source import Source
from symcausal.elaborate.context import ChainFacts, Context, Index, Scope, SideNotes, Signature
from symcausal.elaborate.survey.atoms import is_capital, stem, subscripts
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.survey.uses import Use
from symcausal.expr.names import FONT_MARKS, fold
from symcausal.expr.nodes import Constant, Expr, Symbol
from symcausal.syntax.notation import Atom, Node, Notation, Signed, numeral_of, plain_name, ungrouped
from symcausal.syntax.spelling import accented, compact

RESOLVED = "INDEX"  # the kind of an atom that spells an `Index`
COUNTERS = frozenset("ijklmnt")  # letters that are indices unless a capital says otherwise
_NO_SOURCE = Source("")


class Reader(ABC):
    """Reads the trees of one chain."""

    is_proportion = False
    nodes = 0  # made for the side that is being read
    written_ranges: Mapping[str, set[tuple[Index, Index]]] = {}  # of each family, with letters as letters

    def __init__(self, context: Context, chain: Usage, known: ChainFacts, choices: Mapping[str, str]) -> None:
        self.context, self.names, self.is_document = context, context.names, context.is_document
        self.chain, self.section = chain, context.section or chain
        self.document = context.document or self.section
        self.known, self.found, self.choices = known, ChainFacts(), choices
        self.definitions = context.definitions
        self.signatures: dict[Signature, None] = dict.fromkeys([*self.names.signatures, *context.signatures])
        charge(len(self.signatures) // 4)  # they are all looked through, several times
        self.source, self.notes = _NO_SOURCE, SideNotes()
        self._words: dict[tuple[str, str], Constant] = {}

    @abstractmethod
    def expression(self, node: Notation, scope: Scope) -> Expr: ...

    def error(
        self, message: str, node: Node, advice: str | None = None, code: str = "notation"
    ) -> InputError:
        return InputError(message, self.source.place(node.start, max(node.end, node.start + 1)), advice, code)

    def count(self, nodes: int, at: Notation) -> None:
        self.nodes += nodes
        if self.nodes > limits.EXPRESSION_NODES:
            raise self.error(
                f"the expression expands to more than {limits.EXPRESSION_NODES:,} parts", at, code="limit"
            )
        charge(nodes)

    def choose(self, doubt: str, *readings: str) -> str:
        """One of several readings, the first unless another was asked for. Each is described in words."""
        self.notes.choices[doubt] = list(readings)
        return self.choices[doubt] if self.choices.get(doubt) in readings else readings[0]

    def abstract(self, why: str) -> None:
        self.notes.abstraction = self.notes.abstraction or why

    def find(self, spelling: str) -> str | None:
        """The declared variable of that name. In a document with no graph, none is."""
        if self.is_document and self.names.is_open:
            return None
        return spelling if self.names.has_twin(spelling) else self.names.find(spelling)

    def is_variable(self, spelling: str) -> bool:
        return bool(self.find(spelling)) or (
            self.names.is_open and spelling.casefold() in self.section.variables
        )

    def symbol(self, spelling: str, marks: str, node: Node) -> Symbol:
        try:
            return self.names.symbol(spelling, marks)
        except InputError as error:
            raise error.at(self.source.place(node.start, node.end)) from None

    def stem_of(self, atom: Atom) -> str:
        """The name before its scripts.

        A font is part of it only where the chain has that name in another too.
        """
        font = atom.font if atom.font in FONT_MARKS else ""
        text = accented(atom) if atom.accents else atom.text
        whole = " ".join([text.casefold(), *map(compact, atom.subs)]) if atom.subs else text.casefold()
        self.found.fonts.setdefault(whole, set()).add(font)
        if atom.font == "unknown":
            if not self.is_document:
                raise self.error(f"unknown LaTeX command {atom.text}", atom, code="unknown-command")
            self.abstract(f"the command {atom.text} isn't defined, and was read as a name")
            return text[1:]
        if font and len(self.known.fonts.get(whole, ())) > 1:
            self.notes.is_lowered = True
            self.abstract(f"{text} is written in two fonts, and one may stand for a set that holds the other")
            return text[0] + FONT_MARKS[font] + text[1:]
        return text

    def index(self, node: Notation, scope: Scope) -> Index | None:
        node = ungrouped(node)
        if isinstance(node, Atom) and node.kind == RESOLVED:
            letter = node.text[0].strip("-0123456789")
            return Index(letter, int(node.text[len(letter) :] or 0))
        if (digits := numeral_of(node)) and digits.isdigit() and len(digits) < 6:
            return Index("", int(digits)) if digits == str(int(digits)) else None  # 01 is two digits
        if isinstance(node, Signed) and len(node.parts) == 2 and not node.signs[0]:
            first, second = (self.index(part, scope) for part in node.parts)
            return (
                first.plus(int(f"{node.signs[1]}{second.offset}"))
                if first and second and not second.letter
                else None
            )
        name = plain_name(node) or ""
        return scope.indices.get(name, Index(name)) if len(name) == 1 and name.isalpha() else None

    def script_text(self, items: Sequence[Notation], scope: Scope) -> str:
        return ",".join(str(self.index(item, scope) or compact(item)) for item in items)

    @cached_property
    def unit(self) -> str | None:
        """The letter that only says which unit is meant, unless this chain sums over units or
        compares two.
        """
        letter = self.chain.unit or self.document.unit
        if (
            letter is None
            or letter in self.chain.bound
            or letter in self.context.indices
            or self.find(letter)
        ):
            return None
        bare = (use for use in self.chain.uses if use.is_condition and use.atom.is_bare and not use.value)
        if any(
            other.is_condition
            and not other.value
            and other.atom.text == use.atom.text
            and letter in map(compact, subscripts(other.atom))
            for use in bare
            if is_capital(use.atom) and self.is_document
            for other in self.chain.of(use.atom)
        ):
            return None  # X is all the units' X_i
        others = {"i", "j", f"{letter}'", f"-{letter}", f"{letter}+1", f"{letter}-1"} - {letter}
        uses = (use for use in self.chain.uses if use.role != "bound")
        return (
            None if any(compact(item) in others for use in uses for item in subscripts(use.atom)) else letter
        )

    @cached_property
    def partitions(self) -> frozenset[str]:
        """The stems whose subscript counts their values, as in `sum_i P(A|B_i) P(B_i)`."""
        if (
            not self.chain.bound
            or any(head.text in "∏⋃⋂" for head, _ in self.chain.heads)
            or self.chain.of("log")
            or self.chain.of("ln")
        ):
            return frozenset()
        found = set()
        for letter in self.chain.bound:
            uses = [use for use in self.chain.uses if use.role in ("event", "value", "mean")]
            is_counter = letter in COUNTERS or (
                self.is_document and letter.casefold() not in self.section.events
            )
            if not is_counter or self.find(letter) or any(plain_name(use.atom) == letter for use in uses):
                continue
            indexed = [use for use in uses if letter in map(compact, subscripts(use.atom))]
            stems = {stem(use.atom) for use in indexed}
            is_counted = all(
                use.role != "mean" and not use.value and len(subscripts(use.atom)) == 1 for use in indexed
            )
            marks = {use.atom.marks for each in stems for use in self.chain.of(each) if use.atom.subs}
            is_counted = is_counted and len(marks) < 2 and not self.are_any_events(indexed)
            if len(stems) == 1 and is_counted and letter not in self.chain.indices:
                others = (
                    use for use in self.chain.of(min(stems)) if use.role == "event" and not use.atom.subs
                )
                found |= stems if all(use.value or use.is_negated for use in others) else set()
        return frozenset(found)

    def are_any_events(self, members: Sequence[Use]) -> bool:
        """Whether the `A_i` of `sum_i P(A_i)` stand with no other event and no total, unlike a partition."""
        sizes = Counter(use.term for use in self.chain.uses)
        is_alone = all(is_capital(use.atom) and sizes[use.term] == 1 for use in members)
        return is_alone and "1" not in map(numeral_of, self.chain.trees)

    def is_outcome(self, atom: Atom) -> bool:
        if atom.subs and not self.is_document and is_capital(atom):
            below = list(map(compact, subscripts(atom)))
            if below in (["0", self.unit], ["1", self.unit]):
                return True
        return stem(atom) in self.document.outcomes or any(
            fold(name) == stem(atom) for name, _ in self.signatures
        )

    def takes(self, variable: str) -> str:
        return (
            f"{variable} takes {listing([value.text for value in self.context.domains.of(variable) or ()])}"
        )
