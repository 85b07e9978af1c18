"""The text of declarations, cut into parts and sides."""

import re
from collections.abc import Iterable, Sequence

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.elaborate.chains.sides import Written
from symcausal.elaborate.definitions import definition_of
from symcausal.formats.graphs.detect import read_graph
from symcausal.graph.mixed import MixedGraph
from symcausal.read.lines import read_statements
from symcausal.read.statement import Statement
from symcausal.syntax.derivations import Side, sides_of
from symcausal.syntax.heads import has_term, outside_brackets, starts_term
from symcausal.syntax.lexemes import Lexeme
from symcausal.syntax.lexer import lex_text

_PARTS = re.compile(r'"[^"]*"|\\.|[0-9],[0-9]|[()\[\]{};,]')


def separated(text: Excerpt, separators: str) -> list[Excerpt]:
    """The parts between separators that are outside all brackets."""
    parts, start, depth = [], 0, 0
    for match in _PARTS.finditer(text.text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[0] in separators and not depth:
            parts.append(text.part(start, match.start()))
            start = match.end()
    return [part.stripped() for part in (*parts, text.part(start)) if part.text.strip()] or [text]


def graph_of(statements: Iterable[Statement]) -> MixedGraph | None:
    texts = [statement.text for statement in statements if statement.keyword == "graph"]
    if len(texts) > 1:
        offsets = [at for text in texts for at in text.offsets]
        texts = [Excerpt("\n".join(text.text for text in texts), texts[0].source, offsets)]
    return read_graph(texts[0]) if texts else None


def row_of(text: Excerpt, lexemes: Sequence[Lexeme] = (), is_first: bool = True) -> list[Side]:
    """The parsed sides of `a = b = c`. A row that starts with a relation has no side before it."""
    if not (lexemes := lexemes or lex_text(text)):
        raise InputError(
            "the expression is empty", text.place(), "write expressions like P(y|do(x))", "syntax"
        )
    sides = sides_of(lexemes, text.source)
    sides = sides[1:] if len(sides) > 1 and not sides[0].lexemes else sides
    for side in sides:
        side.parse(is_first and side is sides[0], is_document=False)
    return sides


def written_of(sides: Iterable[Side]) -> list[Written | InputError]:
    return [Written(side.tree, side.source) if side.tree else side.error or InputError("") for side in sides]


def as_definition(text: Excerpt) -> list[Side] | None:
    """The two sides of what follows `let`, if it names an expression and so is no fact or mechanism."""
    lexemes = lex_text(text)
    signs = [lexeme for _, lexeme in outside_brackets(lexemes) if lexeme.type == "RELATION"]
    if not signs or signs[0].text not in ("=", ":=") or lexemes[0].type not in ("NAME", "TEXT", "ACCENT"):
        return None
    name, *others = sides = row_of(text, lexemes)
    if name.tree is None or not definition_of(name.tree, others[0].tree, text.source, {}):
        return None
    if not has_term(others[0].lexemes):
        from symcausal.formats.models.mechanism import is_mechanism  # most definitions have a term

        if is_mechanism(text) or starts_term(lexemes, 0):
            return None
    if len(others) > 1:
        raise InputError("expected one expression, found an equation", others[1].place)
    return sides


def model_declarations(whole: Excerpt) -> list[Statement]:
    """A model's claims are ignored, unless nothing is stated with `let`: then `P(E=1) = 0.7` is a fact."""
    statements = read_statements(whole, in_model=True)
    graphs = [at for at, statement in enumerate(statements) if statement.keyword == "graph"]
    if graphs and not all(statement.keyword for statement in statements[graphs[0] : graphs[-1]]):
        raise InputError("a model has one graph", statements[graphs[-1]].text.place())
    declarations = [statement for statement in statements if statement.keyword not in ("", "given")]
    facts = [
        statement
        for statement in statements
        if statement.keyword in ("", "let") and statement.lexemes and starts_term(statement.lexemes, 0)
    ]
    if not any(statement.keyword for statement in facts) and not any(
        statement.continues_chain for statement in statements
    ):
        declarations += [Statement("let", fact.text) for fact in facts]
    for line in (
        statement
        for statement in statements
        if not statement.keyword and not has_term(statement.lexemes) and not statement.continues_chain
    ):
        if not line.is_independence and any(lexeme.type == "NAME" for lexeme in line.lexemes):
            raise InputError(
                "this line of the model can't be read",
                line.text.place(),
                "write a mechanism like Y := X or U",
            )
    if not declarations:
        advice = "write facts like let P(E=1) = 0.7, or mechanisms like Y := X or U"
        raise InputError("there is no model here", whole.stripped().place(), advice)
    return declarations
