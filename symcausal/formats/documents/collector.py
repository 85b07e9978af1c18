"""What the walks through a document's files share: its macros, its open environments and the parts so far."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from symcausal.base import limits
from symcausal.base.allowance import AllowanceSpent, charge
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.formats.documents.code import comments_in
from symcausal.formats.documents.macros import Macros, TooMuchExpansion
from symcausal.formats.documents.parts import Cell, Drawing, Formula, Part, Prose, TextTable
from symcausal.formats.documents.stream import MissingArgument, Stream, as_excerpt, spelled
from symcausal.formats.documents.tables import Rows
from symcausal.syntax.tex import Tokens

FORMULA_SCAN_WORK = 20  # what finding one formula or cell costs
TOKEN_SCAN_WORK = 2  # and each of its tokens

CONTEXT = 240  # characters of prose kept on each side of a formula
PICTURES = {"tikzpicture": "TikZ", "tikzcd": "tikz-cd", "xy": "picture"}
PICTURES |= dict.fromkeys(
    ("picture", "pspicture", "psmatrix", "forest", "circuitikz", "asy", "CD"), "picture"
)
PICTURE_COMMANDS = {r"\tikz": "TikZ", r"\xymatrix": "xy-pic"}
PICTURE_COMMANDS |= dict.fromkeys(
    (r"\includegraphics", r"\includesvg", r"\epsfig", r"\tikzfig", r"\ctikzfig", r"\digraph"), "picture"
)
STYLES = "tikzset"  # kept among the macros, since styles have the same scope


def picture_code(name: str, stream: Stream) -> Tokens:
    """Take what follows one of the `PICTURE_COMMANDS`."""
    if name == r"\xymatrix":
        stream.until("{")
        return stream.until("}")
    options = stream.optional()
    at = stream.text.offsets[stream.position]
    code = stream.argument() if stream.peek() == "{" or name != r"\tikz" else [*stream.until(";"), (";", at)]
    return [("[", options[0][1]), *options, ("]", options[-1][1]), *code] if options else code


class Collector:
    def __init__(self, include: Callable[[str, str, Excerpt], None]) -> None:
        self.macros = Macros()
        self.include = include  # takes a name, the suffix that it may lack, and the place that names it
        self.watch: Callable[[Any, int], None] | None = None  # takes the walk, and its last mark's start
        self.parts: list[Part] = []
        self.notes: list[str] = []
        self.is_skimming = False  # only definitions are wanted
        self.is_submission = False  # then a block of code that names no language is text
        self.depth = 0  # of walks inside walks
        self.environments: list[str] = []  # the open ones, and `{` for a group
        self.open = Counter[str]()
        self.lists = 0  # how many of them are lists
        self.exercises: set[str] = set()  # environments that \newtheorem gave such a title
        self.credit = 0  # scanning that the length of the files has paid for
        self._paragraph: list[Excerpt] = []
        self._paragraph_at = 0
        self._formula_end: tuple[object, int] = None, 0

    def spend(self, work: int, text: Excerpt) -> None:
        """Text that macros or repeated files multiply is scanned at the cost of the file's allowance."""
        self.credit -= work
        if self.credit >= 0:
            return
        owed, self.credit = -self.credit, 0
        try:
            charge(owed)
        except AllowanceSpent:
            message = (
                "macros, or files that are included many times, add more than the document's size allows"
            )
            raise TooMuchExpansion(message, text.place(), "split it into files", "limit") from None

    def add_prose(self, text: Excerpt) -> None:
        if self._paragraph and self._paragraph[0].source is not text.source:
            self.end_paragraph()
        if text.text and not self.is_skimming:
            self._paragraph.append(text)

    def end_paragraph(self) -> None:
        pieces, self._paragraph = self._paragraph, []
        words = "".join(piece.text for piece in pieces)
        if words.strip("{} \n\t"):
            offsets = (
                [at for piece in pieces for at in piece.offsets[:-1]] if pieces[1:] else pieces[0].offsets
            )
            text = Excerpt(
                words, pieces[0].source, [*offsets, pieces[-1].offsets[-1]] if pieces[1:] else offsets
            )
            self.parts.insert(self._paragraph_at, Prose(text.stripped()))
        self._paragraph_at = len(self.parts)

    def add(self, part: Part) -> None:
        """Add a part that stands between paragraphs."""
        self.end_paragraph()
        self.parts.append(part)
        self._paragraph_at = len(self.parts)

    def keep(self, start: int, kinds: tuple[type, ...]) -> None:
        """Of the parts since `start`, keep only those of these kinds."""
        self.end_paragraph()
        self.parts[start:] = [part for part in self.parts[start:] if isinstance(part, kinds)]
        self._paragraph_at = len(self.parts)

    def expanded(self, text: Excerpt, is_scoped: bool = True) -> Tokens | InputError:
        try:
            if len(text.text) > limits.FORMULA_CHARACTERS:
                raise InputError(
                    f"a formula of more than {limits.FORMULA_CHARACTERS:,} characters", text.place()
                )
            return self.macros.expanded(text, is_scoped)
        except TooMuchExpansion:
            raise
        except InputError as error:
            return error

    def formula(
        self,
        text: Excerpt,
        tokens: Tokens | InputError,
        whole: Excerpt,
        is_display: bool,
        is_plain: bool = False,
    ) -> None:
        """`whole` is the formula with its delimiters."""
        if "%" in text.text:
            self.parts += comments_in(text, "%")
        if isinstance(tokens, list):
            tokens = self._without_pictures(tokens, text)
        elif any(name in text.text for name in ("tikz", "xymatrix")):
            self.parts.append(Drawing(text, "picture"))
        self.spend(
            FORMULA_SCAN_WORK + TOKEN_SCAN_WORK * len(tokens if isinstance(tokens, list) else ()), text
        )
        source, start, end = text.source, whole.offsets[0], whole.offsets[-1]
        lead = source.text[max(0, start - CONTEXT) : start]
        since = self._formula_end[1] if self._formula_end[0] is source else 0
        self._formula_end = source, end
        last = min(end + CONTEXT, len(source.text))
        after = Excerpt(source.text[end:last], source, range(end, last + 1))
        before = source.text[max(since, start - CONTEXT) : start]
        formula = Formula(text, tokens, is_display, before, lead, after, is_plain)
        (self.add if is_display and not is_plain else self.parts.append)(formula)

    def picture(self, code: Excerpt, kind: str) -> None:
        """A picture whose macros are still to be expanded."""
        if self.is_skimming:
            return
        self.parts += comments_in(code, "%")
        tokens = [] if kind == "picture" else self.expanded(code)
        if isinstance(tokens, InputError):
            self.notes.append(f"the {kind} graph on {code.place().where} was not used: {tokens.message}")
            tokens, kind = [], "picture"
        self._drawing(tokens, code, kind)

    def _drawing(self, tokens: Tokens, place: Excerpt, kind: str) -> None:
        styles = self.macros.commands.get(STYLES)
        text = as_excerpt([(" ", place.offsets[0]), *tokens], place.source, place.offsets[-1])
        self.parts.append(Drawing(text, kind, styles.body if styles else ()))

    def _without_pictures(self, tokens: Tokens, text: Excerpt) -> Tokens:
        """Each picture becomes a part, and leaves the one token \\includegraphics in the formula."""
        names = [name for name, _ in tokens]
        if PICTURE_COMMANDS.keys().isdisjoint(names) and not (
            r"\begin" in names and any(map("".join(names).__contains__, PICTURES))
        ):
            return tokens
        stream, kept = Stream.of(text, tokens), Tokens()
        while stream.pending:
            name, at = token = stream.pop()
            environment = name == r"\begin" and spelled(stream.pending[:-15:-1]).lstrip("{").partition("}")[0]
            kind = PICTURES.get(environment) if environment else PICTURE_COMMANDS.get(name)
            if kind is None:
                kept.append(token)
                continue
            try:
                code = self._up_to_end(stream.word(), stream) if environment else picture_code(name, stream)
            except MissingArgument:
                code, kind = [], "picture"
            self._drawing(code, Excerpt("", text.source, [at]), kind)
            kept.append((r"\includegraphics", at))
        return kept

    @staticmethod
    def _up_to_end(name: str, stream: Stream) -> Tokens:
        code = stream.until(r"\end")
        while not spelled(stream.pending[:-15:-1]).startswith(f"{{{name}}}"):
            code += [(r"\end", code[-1][1] if code else 0), *stream.until(r"\end")]
        stream.argument()
        return code

    def table(
        self, text: Excerpt, rows: Rows, cleaned: Callable[[Excerpt], Excerpt] = lambda cell: cell
    ) -> None:
        """One with a cell that can't be expanded is left out."""
        cells = [[(cell, self.expanded(cleaned(cell))) for cell in row] for row in rows]
        whole = [[Cell(cell, tokens) for cell, tokens in row if isinstance(tokens, list)] for row in cells]
        self.spend(sum(FORMULA_SCAN_WORK + TOKEN_SCAN_WORK * len(c.tokens) for r in whole for c in r), text)
        if rows and list(map(len, whole)) == list(map(len, rows)):
            self.add(TextTable(text, whole))
