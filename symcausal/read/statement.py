"""One statement of a worksheet: a declaration, a claim or a row of a chain."""

from dataclasses import dataclass, field

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.read.independence import in_words
from symcausal.syntax.heads import has_independence, outside_brackets
from symcausal.syntax.lexemes import Lexeme
from symcausal.syntax.lexer import lex_text
from symcausal.syntax.rows import is_link


@dataclass
class Statement:
    """`keyword` is empty for a row of a chain, or a claim."""

    keyword: str
    text: Excerpt
    reason: Excerpt | None = None
    error: InputError | None = None
    is_mechanism: bool = False  # so that `Y = A + B` in a model is no definition
    percent: Lexeme | None = None  # after the text's last number, where it may also start a comment
    doubt: str = ""  # why the text may not be what the author claims
    _lexed: tuple[Excerpt, list[Lexeme]] | None = field(default=None, repr=False)

    @property
    def lexemes(self) -> list[Lexeme]:
        if self._lexed is None or self._lexed[0] is not self.text:
            self._lexed = self.text, []
            try:
                self._lexed = self.text, lex_text(self.text)
            except InputError:
                self._lexed = self.text, [Lexeme("UNKNOWN", "", 0, 0)]  # reading it will say why
        return self._lexed[1]

    @property
    def formula(self) -> list[Lexeme]:
        """The lexemes to parse. Empty if lexing failed, so that lexing again says why."""
        if not (self.lexemes and self.lexemes[0].end):
            return []
        return [*self.lexemes, self.percent] if self.percent else self.lexemes

    @property
    def continues_chain(self) -> bool:
        return not self.keyword and bool(self.lexemes) and is_link(self.lexemes[0])

    @property
    def has_relation(self) -> bool:
        return any(is_link(lexeme) for _, lexeme in outside_brackets(self.lexemes))

    @property
    def is_independence(self) -> bool:
        found = in_words(self.text, lambda _: True)
        return has_independence(self.lexemes) or any(not start for start, _, _ in found)

    def cut(self, first: int, last: int) -> Excerpt:
        """The text of some of the lexemes."""
        start, end = (
            offset - self.text.offsets[0] for offset in (self.lexemes[first].start, self.lexemes[last].end)
        )
        return self.text.part(start, end)
