"""A walk through LaTeX that finds its parts. It follows groups, conditionals and macros as TeX does."""

import re
from contextlib import suppress

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.formats.documents import control
from symcausal.formats.documents.code import drawings_in
from symcausal.formats.documents.collector import (
    CONTEXT,
    PICTURE_COMMANDS,
    PICTURES,
    STYLES,
    Collector,
    picture_code,
)
from symcausal.formats.documents.definitions import Macro
from symcausal.formats.documents.delimiters import OPENS, Delimiters, closer_of
from symcausal.formats.documents.macros import ASSIGNMENTS, HIDDEN, Macros, TooMuchExpansion
from symcausal.formats.documents.parts import EXERCISE, FRAME, ITEM, Comment, Drawing, Formula, Heading
from symcausal.formats.documents.stream import COMMAND, MissingArgument, Stream, as_excerpt, spelled
from symcausal.formats.documents.tables import TABULARS, latex_rows
from symcausal.syntax.tex import Tokens

MARK_SCAN_WORK = 2  # what passing one command, brace or other mark costs
SCANNED_CHARACTERS_PER_STEP = 4  # of text, passed for one step of a file's work

_WALK_COST = 30  # in tokens, of walking through one macro's text
_VERBATIM = "verbatim Verbatim lstlisting minted alltt Sinput dot2tex filecontents".split()
_SECTIONS = "part chapter section subsection subsubsection paragraph subparagraph".split()
_LEVELS = {f"\\{name}": level for level, name in enumerate(_SECTIONS)}
_LEVELS |= {r"\frame": FRAME, **dict.fromkeys((r"\question", r"\exercise", r"\problem"), EXERCISE)}
_INPUTS = (r"\input", r"\include", r"\subfile", r"\includestandalone", r"\InputIfFileExists")
_IMPORTS = (r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom", r"\includefrom", r"\subincludefrom")
_PACKAGES = {
    r"\usepackage": ".sty",
    r"\RequirePackage": ".sty",
    r"\documentclass": ".cls",
    r"\LoadClass": ".cls",
}
_KNOWN = {
    *(*_LEVELS, *_INPUTS, *_IMPORTS, *_PACKAGES, *PICTURE_COMMANDS, r"\begin", r"\end", r"\item", r"\par"),
    *(r"\tikzset", r"\tikzstyle", r"\tikzcdset", r"\ensuremath", r"\endinput", r"\newtheorem"),
}
_DEFINING = {
    *ASSIGNMENTS,
    *_INPUTS,
    *_IMPORTS,
    *_PACKAGES,
    r"\newtheorem",
    r"\tikzset",
    r"\tikzstyle",
    r"\tikzcdset",
}
_COMMAND = re.compile(COMMAND)
_BOLD_LABEL = re.compile(
    r"\n?[ \t]*+(?:\\noindent ?)?(?:\\textbf\{|\{\\bf |\*\*)"
    r"([A-Za-z]{1,12})(?:[ ~]?(\d+)|(?=[.:]?[}*]|[ ~]\\))"
)
TO_US = re.compile(r"(?i)[%#\s]*symcausal\b[ \t]*:?[ \t]*")


def is_exercise(name: str) -> bool:
    name = name.lower().rstrip("*")
    words = ("exerci", "problem", "question", "example", "aufgabe")
    return "solution" not in name and (
        any(word in name for word in words) or name in ("ex", "exo", "exr", "exm", "prob", "task")
    )


def may_define(text: str, macros: Macros) -> bool:
    """Whether some command of the text, or of the macros that it uses, defines one or reads a file."""
    names = list(dict.fromkeys(_COMMAND.findall(text)))
    environments = (name for name in macros.commands if name.startswith(("begin ", "end ")))
    names += (name for name in environments if f"{{{name.partition(' ')[2]}}}" in text)
    seen = set(names)
    for name in names:  # grows as it goes
        if name in _DEFINING or name.startswith(r"\newif"):
            return True
        new = set(macro.body).difference(seen) if (macro := macros.commands.get(name)) else set()
        seen |= new
        names += new
    return False


def _is_list(name: str) -> bool:
    return "enum" in name or "item" in name or name in ("description", "list", "parts")


class LatexWalk:
    pattern = re.compile(
        r"(?=[%$\\{}\n])"  # to pass over prose quickly
        r"(?:(?P<comment>%[^\n]*)|(?P<math>\$\$?|\\[(\[])|(?P<brace>[{}])|(?P<blank>\n[ \t]*(?=\n))"
        r"|\\(?:verb\*?|lstinline)(?P<mark>[^a-zA-Z\s{\[])[^\n]{0,500}?(?P=mark)|\\(?:url|href)\{[^{}\n]{0,500}\}"
        rf"|(?P<command>{COMMAND})|\\.)"
    )
    is_tex = True

    def __init__(self, found: Collector, text: Excerpt) -> None:
        self.found, self.macros = found, found.macros
        self.excerpt, self.text = text, text.text
        self.delimiters = Delimiters(text, self.macros, self.is_tex)
        self.position = 0
        self.prose_start = 0  # of the text that is yet to be added to the paragraph
        self._first_part = len(found.parts)
        self._next: dict[str, int] = {}  # where each was last found

    def walk(self) -> None:
        self.found.depth += 1
        self.start()
        work = len(self.text) // SCANNED_CHARACTERS_PER_STEP
        while match := self.pattern.search(self.text, self.position):
            work += MARK_SCAN_WORK
            self.position = match.end()
            self.at(match)
            if self.found.watch and self.found.depth == 1 and not self.found.is_skimming:
                self.found.watch(self, match.start())
        self.leave_out(len(self.text), len(self.text))
        self.found.depth -= 1
        self.found.spend(work, self.excerpt)

    def start(self) -> None:
        """Read what only the start of the text can hold."""
        self.exercise_label(0)

    def leave_out(self, start: int, end: int) -> None:
        """Keep this stretch out of the prose."""
        if start > self.prose_start:
            self.found.add_prose(self.excerpt.part(self.prose_start, start))
        self.prose_start = max(self.prose_start, end)

    def divide(self, start: int, end: int) -> None:
        """End the paragraph, and start the next after this stretch."""
        self.leave_out(start, end)
        self.found.end_paragraph()

    def at(self, match: re.Match[str]) -> None:
        start, end = match.span()
        match match.lastgroup:
            case "comment":
                self.comment(self.excerpt.part(start, end), start, end)
            case "blank":
                self.divide(start, end)
                self.exercise_label(end)
            case "brace":
                self.begin("{") if match[0] == "{" else self.end("{")
            case "math" if not (self.is_tex and self.found.is_skimming):
                self.formula(start, end, closer_of(match[0]), match[0][-1] == "[" or match[0] == "$$")
            case "command" if match[0] in _KNOWN or self.macros.knows(match[0]):
                self.guarded(match[0], start)

    def exercise_label(self, start: int) -> None:
        """A paragraph that opens with a bold "Problem 2" starts an exercise, as a heading does."""
        label = _BOLD_LABEL.match(self.text, start)
        if not label:
            return
        word, number = label[1].lower(), label[2]
        # With no number, "Question" or "Example" is often a part of an exercise.
        if (word == "q" or is_exercise(word)) if number else word in ("problem", "exercise"):
            self.found.add(Heading(self.excerpt.part(label.start(1), label.end()), EXERCISE))

    def comment(self, body: Excerpt, start: int, end: int) -> None:
        self.leave_out(start, end)
        if ours := TO_US.match(body.text):
            self.found.parts.append(Comment(body.part(ours.end())))

    def guarded(self, name: str, start: int) -> None:
        """A command that can't be followed is passed over, and its arguments are read as text."""
        stream, here = Stream(self.excerpt, self.position), self.excerpt.part(start, self.position)
        try:
            self.command(name, start, stream)
        except MissingArgument:
            self.macros.spend(2 * (stream.position - start), here)
            if self.macros.meaning(name) == r"\iffalse" and self.found.depth == 1:
                self.found.notes.append(f"the {name} on {here.place().where} never ends")
                self.leave_out(start, len(self.text))
                self.position = len(self.text)
            elif name in PICTURE_COMMANDS:
                self.found.parts.append(Drawing(here, "picture"))
        self.macros.spend(stream.added, here)

    def command(self, written: str, start: int, stream: Stream) -> None:
        name = written if written in _KNOWN else self.macros.meaning(written)
        if name not in _KNOWN:
            self.macro(written, start, stream)
        elif name in (r"\begin", r"\end"):
            environment = stream.word()
            self.position = stream.position
            (self.environment if name == r"\begin" else self.environment_end)(environment, start, stream)
        elif name in _LEVELS:
            self.section(name, start, stream)
        elif name in (r"\item", r"\par"):
            stream.optional("<", ">")
            self.divide(start, stream.position)
            is_top = self.found.lists == 1 and "enum" in "".join(self.found.environments[-1:])
            if name == r"\item" and is_top:
                self.found.add(Heading(self.excerpt.part(start, stream.position), ITEM))
        elif name == r"\ensuremath":
            tokens = stream.argument()
            self.position = stream.position
            self.add_formula(self.of(tokens, stream), False, start)
        elif name == r"\endinput":
            if not self.macros.is_unsure:
                self.stop(start)
        else:
            self.declaration(name, self.excerpt.part(start, self.position), stream)
            self.position = stream.position
            self.leave_out(start, self.position)

    def of(self, tokens: Tokens, stream: Stream) -> Excerpt:
        return as_excerpt(tokens, self.excerpt.source, self.excerpt.offsets[stream.position])

    def stop(self, start: int) -> None:
        self.position = len(self.text)
        self.leave_out(start, self.position)

    def declaration(self, name: str, here: Excerpt, stream: Stream) -> None:
        """A command that is no part of the prose: one that includes, draws or declares."""
        if name in PICTURE_COMMANDS:
            stream.take("*")
            stream.optional("<", ">")
            code = self.of([(" ", here.offsets[0]), *picture_code(name, stream)], stream)
            self.found.picture(code, PICTURE_COMMANDS[name])
        elif name == r"\newtheorem":
            stream.take("*")
            environment, _, title = stream.word(), stream.optional(), stream.word()
            self.found.exercises |= {environment} if is_exercise(title) else set()
        elif name.startswith(r"\tikz"):
            self.style(name, stream)
        else:
            options = spelled(stream.optional() or ())
            folder = stream.word().rstrip("/") + "/" if name in _IMPORTS else ""
            tokens = stream.argument() if stream.peek() == "{" else [stream.visible()]
            while self.text[stream.position - 1] != "}" and self.text[stream.position :][:1].strip(
                " \n\t\\%}"
            ):
                tokens.append(stream.pop())
            names = self.found.expanded(self.of(tokens, stream))
            self.leave_out(self.position - len(here.text), stream.position)
            for file in spelled(names if isinstance(names, list) else tokens).split(","):
                self.macros.options = {option.strip() for option in options.split(",")}
                self.found.include(folder.lstrip("/") + file.strip(' "\n'), _PACKAGES.get(name, ".tex"), here)

    def style(self, name: str, stream: Stream) -> None:
        argument = stream.argument()
        if name == r"\tikzstyle":
            key = "append style" if stream.take("+") else "style"
            stream.take("=")
            options = self.found.expanded(self.of(stream.optional() or [], stream))
            text = f"{spelled(argument)}/.{key}={{{spelled(options) if isinstance(options, list) else '?'}}}"
        else:
            options = self.found.expanded(self.of(argument, stream))
            text = spelled(options) if isinstance(options, list) else "?"
            text = f"commutative diagrams/.append style={{{text}}}" if name == r"\tikzcdset" else text
        earlier = self.macros.commands.get(STYLES, Macro(())).body
        self.macros.assign(
            STYLES, Macro((*earlier, text) if len(earlier) < limits.STYLE_COMMANDS else ("?",))
        )

    def section(self, name: str, start: int, stream: Stream) -> None:
        level = ITEM if name == r"\part" and self.found.open["parts"] else _LEVELS[name]
        stream.take("*")
        stream.optional()
        title = self.excerpt.part(start, self.position)
        has_title = level < FRAME or (level == EXERCISE and name != r"\question")
        if has_title and stream.peek() == "{":
            title = self.of(stream.argument(), stream)
            self.macros.spend(len(title.text), title)
        self.divide(start, stream.position)
        self.found.add(Heading(title.stripped(), level))

    def macro(self, name: str, start: int, stream: Stream) -> None:
        """Run a command, and walk through the text that it stands for."""
        token = name, self.excerpt.offsets[start]
        if self.found.is_skimming and self.is_only_text(name):
            return
        if opener := self.delimiters.opened_by(name):
            self.formula(start, start, closer_of(opener), True)
            return
        try:
            if self.found.depth > limits.MACRO_DEPTH or not self.macros.run(token, stream):
                return
            # The first command of the replacement may take its arguments from the text that follows.
            while (
                stream.pending
                and (first := stream.pending[-1][0]) not in _KNOWN
                and not self.delimiters.opened_by(first)
            ):
                token = stream.pop()
                if not (self.macros.knows(first) and self.macros.run(token, stream)):
                    stream.pending.append(token)
                    break
        except TooMuchExpansion:
            raise
        except InputError:
            return
        self.position = stream.position
        self.leave_out(start, self.position)
        self.walk_pending(stream)

    def is_only_text(self, name: str) -> bool:
        macro = self.macros.commands.get(name)
        if macro is None or macro.parameters or self.delimiters.opened_by(name):
            return False
        self.macros.look_through(macro, self.excerpt)
        return not any(text in _KNOWN or self.macros.knows(text) for text in macro.body)

    def walk_pending(self, stream: Stream) -> None:
        if stream.pending and self.found.depth <= limits.MACRO_DEPTH:
            text = self.of(stream.pending[::-1], stream)
            self.macros.spend(_WALK_COST, text)
            LatexWalk(self.found, text).walk()

    def begin(self, name: str) -> None:
        self.found.environments.append(name)
        self.found.open[name] += 1
        self.found.lists += _is_list(name)
        if self.is_tex:
            self.macros.open_group()

    def end(self, name: str) -> None:
        """Close it, and whatever was left open inside. A stray brace closes no environment."""
        while self.found.open[name] and (name != "{" or self.found.environments[-1] == "{"):
            closed = self.found.environments.pop()
            self.found.open[closed] -= 1
            self.found.lists -= _is_list(closed)
            if self.is_tex:
                self.macros.close_group()
            if closed == name:
                return

    def find(self, closer: str) -> int:
        """Where the closer next stands, or -1. No stretch is searched twice."""
        at = self._next.get(closer, 0)
        if 0 <= at <= self.position:
            at = self._next[closer] = self.text.find(closer, self.position)
            if at < 0:
                self.macros.spend(len(self.text) // 100, self.excerpt)
        return at

    def up_to(self, closer: str, start: int) -> Excerpt | None:
        """Take the text before the closer out of the prose, with the closer and all since `start`."""
        if (end := self.find(closer)) < 0:
            return None
        body, self.position = self.excerpt.part(self.position, end), end + len(closer)
        self.leave_out(start, self.position)
        return body

    def environment(self, name: str, start: int, stream: Stream) -> None:
        closer, opening = rf"\end{{{name}}}", self.macros.commands.get(f"begin {name}")
        here = self.excerpt.part(start, self.position)
        if OPENS.fullmatch(rf"\begin{{{name}}}") or self.delimiters.opened_by(f"begin {name}"):
            inside = start
            if name == "empheq":
                _, _, inside = stream.optional(), stream.argument(), stream.position
            elif opening and not OPENS.fullmatch(rf"\begin{{{name}}}"):
                _, inside = list(opening.applied(stream, 0)), stream.position
            self.formula(start, inside, closer_of(rf"\begin{{{name}}}"), True)
            return
        self.divide(start, self.position)
        if name == "document":
            self.found.keep(self._first_part, (Formula, Comment))
            self.exercise_label(self.position)
        elif name in PICTURES or (opening and r"\begin{tikzpicture}" in "".join(opening.body)):
            body = self.up_to(closer, start)
            self.found.picture(body or here, PICTURES.get(name, "picture") if body else "picture")
        elif name == "comment" or (opening and opening.body == HIDDEN):
            self.up_to(closer, start)
        elif name.rstrip("*") in _VERBATIM:
            self.found.parts += drawings_in(body) if (body := self.up_to(closer, start)) else ()
        else:
            self.begin(name)
            self.division(name, here, stream)
            if opening:
                with suppress(InputError):
                    self.macros.run((f"begin {name}", here.offsets[0]), stream)
                    self.position = stream.position
                    self.leave_out(start, self.position)
                self.walk_pending(stream)

    def division(self, name: str, here: Excerpt, stream: Stream) -> None:
        """Add the heading or the table that an environment starts."""
        if name == "frame" or name in TABULARS:
            end = self.find(rf"\end{{{name}}}")
            inner = self.find(rf"\begin{{{name}}}")
            body = self.excerpt.part(
                self.position, end if end > 0 and not 0 <= inner < end else self.position
            )
            if name == "frame":
                self.macros.last_slide = control.last_slide(body.text)
                self.found.add(Heading(here, FRAME))
            elif body.text and not self.found.is_skimming:
                self.found.table(body, latex_rows(name, body))
                self.leave_out(self.position, end)
        elif is_exercise(name) or name in self.found.exercises:
            ahead, title = (
                Stream(self.excerpt.part(self.position, min(self.position + CONTEXT, len(self.text)))),
                None,
            )
            with suppress(MissingArgument):
                title = ahead.optional() or ahead.optional("{", "}")
            self.found.add(Heading(self.of(title, stream) if title else here, EXERCISE))

    def environment_end(self, name: str, start: int, stream: Stream) -> None:
        if name == "document" and self.is_tex:
            self.stop(start)
            return
        self.divide(start, self.position)
        if self.found.open[name] and f"end {name}" in self.macros.commands:
            with suppress(InputError):
                self.macros.run((f"end {name}", self.excerpt.offsets[start]), stream)
            self.walk_pending(stream)
        if name == "frame":
            self.macros.last_slide = 0
        self.end(name)

    def formula(self, start: int, inside: int, closer: str, is_display: bool) -> None:
        """Add the formula whose opener is at `start`, if it is one."""
        ends = self.delimiters.closed(self.position, closer, is_display)
        if ends is None:
            if is_display and (self.is_tex or self.text[inside - 1] != "[") and not self.found.is_skimming:
                self.found.notes.append(f"the formula on {self.excerpt.place(start).where} is never closed")
        elif self.is_formula(inside, ends, closer):
            self.position = ends[1]
            self.add_formula(self.excerpt.part(inside, ends[0]), is_display, start)

    def is_formula(self, inside: int, ends: tuple[int, int], closer: str) -> bool:
        return True

    def cleaned(self, text: Excerpt, start: int) -> Excerpt:
        return text

    def add_formula(self, text: Excerpt, is_display: bool, start: int) -> None:
        if self.found.is_skimming and "def" not in text.text and (self.is_tex or "\\" not in text.text):
            return
        if is_display:
            self.divide(start, self.position)
        tokens = self.found.expanded(self.cleaned(text, start), self.is_tex)
        self.found.formula(text, tokens, self.excerpt.part(start, self.position), is_display)
