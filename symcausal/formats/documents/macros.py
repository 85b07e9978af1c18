"""An author's TeX macros: their scope, and their expansion within a bound."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from operator import itemgetter

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, excerpt
from symcausal.formats.documents import control, definitions
from symcausal.formats.documents.definitions import Macro, texts
from symcausal.formats.documents.stream import MissingArgument, Stream, spelled
from symcausal.syntax.tex import Token, Tokens

TOKEN_CHARACTERS = 8  # a macro's longer tokens, such as long names, count as several

_TEXT = itemgetter(0)
_DEFINERS: dict[str, Callable[[Stream], Macro | None]] = {
    **{rf"\{prefix}def": definitions.by_def for prefix in ("", "g", "e", "x")},
    **{
        f"\\{verb}{noun}": definitions.by_newcommand
        for verb in ("new", "renew", "provide")
        for noun in ("command", "environment", "robustcmd")
    },
    **{
        f"\\{verb}{noun}": definitions.by_xparse
        for verb in ("New", "Renew", "Provide", "Declare")
        for noun in ("DocumentCommand", "ExpandableDocumentCommand", "DocumentEnvironment")
    },
    **{
        rf"\DeclarePairedDelimiter{variant}": partial(definitions.by_delimiters, variant=variant)
        for variant in ("", "X", "XPP")
    },
    r"\DeclareRobustCommand": definitions.by_newcommand,
    r"\DeclareMathOperator": definitions.by_operator,
}
_COPIERS = (r"\let", r"\LetLtxMacro", r"\NewCommandCopy")
ASSIGNMENTS = {*_DEFINERS, *_COPIERS, r"\global", r"\begingroup", r"\endgroup"}
_PRIMITIVES = {
    *(*ASSIGNMENTS, *control.CHOICES, *control.OVERLAYS),
    *(
        r"\else",
        r"\fi",
        r"\csname",
        r"\expandafter",
        r"\foreach",
        r"\DeclareOption",
        r"\@empty",
        r"\@undefined",
    ),
}
_SPECIAL = {*_PRIMITIVES, *control.STYLED, *control.STATEMENTS, r"\relax", r"\noexpand"}
_BUILT_IN = r"""
\def\protect{}\def\xspace{}\def\delimsize{}\def\nonscript{}\def\long{}\def\pause{}\def\ignorespaces{}
\def\makeatletter{}\def\makeatother{}\def\mathchoice#1#2#3#4{#1}\def\texorpdfstring#1#2{#1}
\def\AtBeginDocument#1{#1}\def\AtEndPreamble#1{#1}\def\AtEndOfPackage#1{#1}\def\@gobble#1{}
\def\IfFileExists#1#2#3{#2}\def\@ifpackageloaded#1#2#3{#3#2}\def\@ifclassloaded#1#2#3{#3#2}
\def\newboolean#1{\setbool{#1}{false}}\let\newbool\newboolean\let\newtoggle\newboolean
\def\setbool#1#2{\expandafter\let\csname if#1\expandafter\endcsname\csname if#2\endcsname}
\let\setboolean\setbool\let\settoggle\setbool
\def\booltrue#1{\setbool{#1}{true}}\def\boolfalse#1{\setbool{#1}{false}}
\let\toggletrue\booltrue\let\togglefalse\boolfalse
\def\excludecomment#1{\newenvironment{#1}{\comment}{}}\def\includecomment#1{\newenvironment{#1}{}{}}
\def\definecolor#1#2#3{\colorlet{#1}{}}\def\colorlet#1#2{\tikzset{#1/.style={}}}
\def\setlength#1#2{}\def\scaleobj#1#2{#2}\def\collectbox#1#2{#2}
\def\pgfmathsetmacro#1#2{\def#1{\pgfmathresult}}\let\pgfmathtruncatemacro\pgfmathsetmacro
"""
HIDDEN = (r"\comment",)  # the body of an environment that is not typeset


class TooMuchExpansion(InputError):
    """The macros of the whole document, not just of one formula, have gone past the limit."""


@cache
def _built_in() -> dict[str, Macro]:
    macros = Macros({})
    macros.expanded(excerpt(_BUILT_IN), is_scoped=False)
    return macros.commands


class Macros:
    """An environment's two ends are kept as the commands `begin NAME` and `end NAME`."""

    def __init__(self, commands: dict[str, Macro] | None = None) -> None:
        self.commands = dict(_built_in() if commands is None else commands)
        self.options: set[str] = set()  # of the package that is being read
        self.last_slide = 0
        self.allowance = limits.DOCUMENT_EXPANSION
        self._replaced: list[dict[str, Macro | None]] = []  # what each open group will restore
        self._conditionals: list[bool] = []  # whether each open one was decided
        self._undecided = self._depth = 0
        self._is_global = self._is_math = False

    @property
    def is_unsure(self) -> bool:
        """Whether both branches of a conditional are being read, since its test can't be told."""
        return self._undecided > 0

    def open_group(self) -> None:
        self._replaced.append({})

    def close_group(self) -> None:
        for name, macro in self._replaced.pop().items() if self._replaced else ():
            self.assign(name, macro, is_recorded=False)

    def assign(self, name: str, macro: Macro | None, is_recorded: bool = True) -> None:
        if is_recorded and self._is_global:
            self.allowance -= len(self._replaced)
            for replaced in self._replaced:
                replaced.pop(name, None)
        elif is_recorded and self._replaced:
            self._replaced[-1].setdefault(name, self.commands.get(name))
        self._is_global = False
        if macro is None or name in ("\\\\", r"\begin", r"\end"):  # in a formula these keep their meaning
            self.commands.pop(name, None)
        else:
            self.commands[name] = macro

    def show_solutions(self) -> None:
        """Forget what hides solutions: a main file hides them for one edition only."""
        for name, macro in list(self.commands.items()):
            hides = macro.body in (HIDDEN, (r"\iffalse",)) or (macro.parameters and not macro.body)
            if hides and ("sol" in name.lower() or "answer" in name.lower()):
                del self.commands[name]

    def spend(self, tokens: int, text: Excerpt) -> None:
        self.allowance -= tokens
        if self.allowance < 0:
            message = f"the document's macros expand to more than {limits.DOCUMENT_EXPANSION:,} tokens"
            advice = "look for a macro that uses itself, or a brace that is never closed"
            raise TooMuchExpansion(message, text.place(), advice, "limit")

    def look_through(self, macro: Macro, text: Excerpt) -> None:
        """A body takes work to search even where it isn't expanded."""
        self.spend(len(macro.body) // 4, text)

    def meaning(self, name: str) -> str:
        """The command that a name stands for after \\let."""
        macro = self.commands.get(name)
        return macro.body[0] if macro and macro.is_primitive else name

    def knows(self, name: str) -> bool:
        return name in self.commands or name in _PRIMITIVES or name.startswith((r"\if", r"\newif"))

    def expanded(self, text: Excerpt, is_scoped: bool = True) -> Tokens:
        """The tokens with no macro left. Unless `is_scoped`, definitions outlast them, as in MathJax."""
        stream = Stream.of(text)
        if "\\" not in text.text or not any(
            self.knows(name) or name in _SPECIAL for name, _ in stream.pending if name[0] == "\\"
        ):
            return stream.pending[::-1]
        outer = self._conditionals, self._undecided, self.last_slide, len(self._replaced)
        self._conditionals, self._is_math = [], True
        if "<" in text.text:
            self.last_slide = max(self.last_slide, control.last_slide(text.text))
        if is_scoped:
            self.open_group()
        try:
            return self._expand(stream, is_scoped)
        finally:
            self._conditionals, self._undecided, self.last_slide, groups = outer
            self._is_math = False
            while len(self._replaced) > groups:
                self.close_group()
            self.spend(stream.added, text)

    def _expand(self, stream: Stream, is_scoped: bool = False, assigns: bool = True) -> Tokens:
        done, pending, groups = Tokens(), stream.pending, len(self._replaced)
        while pending:
            name, at = token = pending.pop()
            if name[0] != "\\":
                if is_scoped and name == "{":
                    self.open_group()
                elif is_scoped and name == "}" and len(self._replaced) > groups:
                    self.close_group()
                done.append(token)
                continue
            try:
                if name == r"\noexpand":
                    done.append(stream.pop())
                elif (not assigns and name in ASSIGNMENTS) or not self.run(token, stream):
                    done.append((self.meaning(name), at))
            except MissingArgument:
                place = stream.text.source.place(at, at + len(name))
                fault = "computes its values" if name == r"\foreach" else "lacks an argument"
                raise InputError(f"{name} {fault}", place) from None
        return done

    def _expand_part(self, stream: Stream, tokens: Tokens) -> Tokens:
        inner = Stream.of(stream.text, tokens)
        inner.added = stream.added + len(tokens)
        try:
            return self._expand(inner, assigns=False)
        finally:
            stream.added = inner.added

    def run(self, token: Token, stream: Stream) -> bool:
        """Do what a command does, and leave its replacement in the stream. False if the command stays."""
        name, at = token
        macro = self.commands.get(name)
        if macro and not macro.is_primitive:
            self.look_through(macro, stream.text)
            # What is built on LaTeX's internals is better known by its name.
            if any("@" in text and len(text) > 2 and not self.knows(text) for text in macro.body):
                return False
            self.put(macro.applied(stream, at), token, stream)
            return True
        name = self.meaning(name)
        if name not in _SPECIAL and not name.startswith((r"\if", r"\newif")):
            return False
        self._depth += 1
        try:
            if self._depth > limits.MACRO_DEPTH:
                raise MissingArgument
            return self._primitive((name, at), stream)
        finally:
            self._depth -= 1

    def put(self, pieces: Iterable[Tokens], token: Token, stream: Stream) -> None:
        tokens, (name, at) = Tokens(), token
        for piece in pieces:
            tokens += piece
            stream.added += not piece
            if stream.added + len(tokens) > limits.FORMULA_EXPANSION:
                break
        size = max(len(tokens), sum(map(len, map(_TEXT, tokens))) // TOKEN_CHARACTERS)
        if stream.added + size > limits.FORMULA_EXPANSION:
            stream.added = limits.FORMULA_EXPANSION
            message = (
                f"the macro {name} expands for ever, or to more than {limits.FORMULA_EXPANSION:,} tokens"
            )
            raise InputError(message, stream.text.source.place(at, at + len(name)))
        stream.added += size - len(tokens)
        stream.push(tokens)

    def _primitive(self, token: Token, stream: Stream) -> bool:
        name, at = token
        expand = partial(self._expand_part, stream)
        if name in _DEFINERS:
            self._define(name, stream)
        elif name in _COPIERS:
            target = stream.word()
            stream.take("=")
            other = stream.visible()[0] if name == r"\let" else stream.word()
            is_undefined = other in (r"\relax", r"\undefined", r"\@undefined", "")
            self.assign(target, None if is_undefined else self.commands.get(other, Macro((other,), (), True)))
        elif name == r"\newif":
            flag = stream.word()
            self.assign(flag, Macro((r"\iffalse",), (), True))
            for truth in "true", "false":
                self.assign(f"\\{flag[3:]}{truth}", Macro((r"\let", flag, rf"\if{truth}")))
        elif name == r"\global":
            self._is_global = True
        elif name in (r"\begingroup", r"\endgroup"):
            (self.open_group if name == r"\begingroup" else self.close_group)()
        elif name == r"\csname":
            stream.push([("\\" + spelled(expand(self._up_to_endcsname(stream))), at)])
        elif name == r"\expandafter":
            first, second = stream.visible(), stream.visible()
            if second[0] in ASSIGNMENTS or not self.run(second, stream):
                stream.push([second])
            stream.push([first])
        elif name == r"\foreach":
            self.put(control.repetitions(stream, at, expand), token, stream)
        elif name == r"\DeclareOption":
            option, code = stream.word(), stream.argument()
            stream.push(code if option in self.options else [])
        elif name in control.OVERLAYS or name in control.STYLED or name in control.STATEMENTS:
            self.put([control.overlay(name, stream, self.last_slide)], token, stream)
            return name in control.OVERLAYS
        elif name in control.CHOICES:
            truth_of_test = control.choice(name, stream, self.commands, expand)
            branches = {"T": [True], "F": [False]}.get(name[len(name.rstrip("TF")) :], [True, False])
            taken = [(branch, stream.argument()) for branch in branches]
            self.put((tokens for branch, tokens in taken if truth_of_test in (branch, None)), token, stream)
            return truth_of_test is not None or not self._is_math
        elif name in (r"\else", r"\fi") or self._is_conditional(name, stream):
            return self._conditional(name, stream) or not self._is_math
        else:
            return name == r"\relax"
        return True

    def _up_to_endcsname(self, stream: Stream) -> Tokens:
        tokens = Tokens()
        while (token := stream.visible())[0] != r"\endcsname":
            if token[0] != r"\expandafter" or not self.run(token, stream):
                tokens.append(token)
        return tokens

    def _define(self, definer: str, stream: Stream) -> None:
        stream.take("*")
        name, macro = stream.word(), _DEFINERS[definer](stream)
        self._is_global |= definer in (r"\gdef", r"\xdef")
        if macro and definer in (r"\edef", r"\xdef"):
            body = [(text, stream.text.offsets[0]) for text in macro.body]
            macro = macro._replace(body=texts(self._expand_part(stream, body)))
        if definer.endswith("nvironment"):
            self.assign(f"end {name}", Macro(texts(stream.argument())))
            name = f"begin {name}"
        elif name.isalpha():  # MathJax lets the backslash be left out
            name = f"\\{name}"
        # Of two branches, the one that shows its text is the safer guess.
        hides = self.is_unsure and macro and macro.body in ((), HIDDEN)
        if not (name in self.commands and (hides or "provide" in definer.lower())):
            self.assign(name, macro and definitions.simplified(macro))

    def _is_conditional(self, name: str, stream: Stream) -> bool:
        """Whether the command ends with a \\fi. Those of packages that take arguments don't."""
        if not name.startswith(r"\if") or name == r"\iff" or name in control.CHOICES or name in self.commands:
            return False
        return name in (r"\iftrue", r"\iffalse", r"\ifmmode") or stream.peek() != "{"

    def _conditional(self, name: str, stream: Stream) -> bool:
        """Whether the conditional that this command belongs to is decided."""
        if name in (r"\else", r"\fi"):
            if not self._conditionals:
                return False
            is_decided = self._conditionals[-1]
            if name == r"\fi" or (is_decided and self._skip(stream, (r"\fi",))):
                self._undecided -= not self._conditionals.pop()
            return is_decided
        expand = partial(self._expand_part, stream)
        truth = (
            self._is_math if name == r"\ifmmode" else control.condition(name, stream, self.commands, expand)
        )
        if truth is not False or self._skip(stream, (r"\else", r"\fi")) == r"\else":
            self._conditionals.append(truth is not None)
            self._undecided += truth is None
        return truth is not None

    def _skip(self, stream: Stream, ends: tuple[str, ...]) -> str:
        depth = 0
        while (name := self.meaning(stream.pop()[0])) not in ends or depth:
            if name == r"\newif":
                stream.visible()
            depth += self._is_conditional(name, stream) - (name == r"\fi")
        return name
