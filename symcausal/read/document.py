"""Papers, notes and notebooks: which of their formulas claim something, and under which graph."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

from symcausal.base.errors import InputError, NothingToCheck, Place, listing
from symcausal.base.source import Excerpt, Source
from symcausal.checker.claims import Chain, Link, Reading, Reason, Unreadable
from symcausal.expr.binding import free_symbols
from symcausal.expr.names import Names
from symcausal.formats.documents.parts import Comment, Drawing, Formula, Part
from symcausal.formats.documents.scan import scan
from symcausal.read.doubts import NO_VALUE, Doubt, Surroundings, doubt_about, holds, with_wide_sums
from symcausal.read.drafts import Draft, Drafter, Side
from symcausal.read.drawings import Drawings, Drawn
from symcausal.read.facts import with_plain_numbers
from symcausal.read.independence import SIGN
from symcausal.read.latex import plain_spelling
from symcausal.read.layout import joined
from symcausal.read.lines import Statement, read_statements
from symcausal.read.problem import Options
from symcausal.read.reasons import read_reason
from symcausal.read.scene import Scene
from symcausal.read.worksheet import chains_in, read_chain
from symcausal.rules.catalog import citations

_INDEPENDENCE = re.compile(
    r"(?i)independen|markov|\\perp|\\bot|[⊥⫫]|ignorab|exchangeab|unconfound|randomi[sz]|at random|randomly"
    r"|factori[sz]|d-sep|\bi\.?i\.?d\b|\bDAG|\bgraph|network|na[iï]ve bayes"
)
_NUMERIC = re.compile(r"(?:[-+*/×·−()\[\]{}\s.,^]|\\(?:[dt]?frac|cdot|times|div|l?dots|[%{}])|([0-9]))+")
_NAME = re.compile(
    r"(?:\\(?!sum|prod|int|[dt]?frac|[lc]?dots)[a-zA-Z]+|\\text\{[^{}]*\}|[^\W\d]|[\s{}'*]"
    r"|[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\w))++(?:[(\[][^()\[\]]*[)\]])?\s*"
)
_SWITCH = re.compile(r"(?i)\s*(skip|off|on)\s*")
_SUPPOSED = "a hypothesis, a definition or a remark, which doesn't hold as it stands"
_LEFT_OUT = {
    "supposed": f"not judged, since each reads as {_SUPPOSED}",
    "number": "not judged, since each states a number that --let doesn't give",
    "independence": "independence statements, taken as hypotheses and neither judged nor assumed",
}


def read_document(source: Source, options: Options, kind: str) -> Reading:
    """`kind` is latex, markdown or notebook."""
    scanner = scan(source, kind, options.macros, source.path if options.problem else None)
    parts = scanner.parts
    document = _Document(Scene(options), parts)
    notes = list(dict.fromkeys([*scanner.notes, *document.scene.notes, *document.notes()]))
    if not document.chains:
        passed = [
            f"{document.passed_over} formula{'s' * (document.passed_over != 1)} passed over",
            *notes[:5],
        ]
        message = f"there is no equation of probabilities to check in {source.path}"
        raise NothingToCheck(message, advice="; ".join(passed))
    return Reading(document.chains, True, document.passed_over, notes)


def _loose_reason(text: Excerpt, names: Names) -> Reason:
    """An author's remark may mention anything, and that is no fault of the step."""
    try:
        return read_reason(text, names)
    except InputError:
        return Reason(text.text, tuple(citations(text.text)))


def _is_numeric(side: Side) -> bool:
    found = _NUMERIC.fullmatch(joined(side.tokens))
    return bool(found and found[1])


def _statement(side: Side, is_first: bool) -> Statement:
    text = side.text
    if side.error or not text.text:
        error = side.error or InputError("there is no expression beside this sign", text.place())
        return Statement("", text, error=error)
    if _is_numeric(side):
        text = text.replaced(r"(?<![0-9.,])([1-9][0-9]{0,2}(,[0-9]{3})+|0,[0-9]+)(?![0-9,)])", _without_comma)
    text = with_plain_numbers(text.replaced(r"(?<=[0-9])\s*(\.\.\.|\\[lc]?dots)\s*$", ""))
    # The dollar marks it as LaTeX, where braces only group.
    opening = "$" if is_first else "$" + side.sign.replace(":=", "=")
    text = Excerpt(opening + text.text, text.source, [*[text.offsets[0]] * len(opening), *text.offsets])
    return Statement("", text, None if is_first else side.reason)


def _without_comma(number: re.Match[str]) -> str:
    return number[0].replace(",", "." if number[0][0] == "0" else "")


class _Document:
    def __init__(self, scene: Scene, parts: Sequence[Part]) -> None:
        self.scene = scene
        self.chains: list[Chain] = []
        self.passed_over = 0
        self._left_out: dict[str, list[str]] = {kind: [] for kind in _LEFT_OUT}
        self._named: dict[str, tuple[Formula, Side]] = {}  # the last side of each name's chain
        self._learned: set[str] = set()
        self._judged: set[int] = set()
        self._declarations: list[Statement] = []
        sources = {id(part.text.source): part.text.source for part in parts}.values()
        self._speaks_of_independence = any(_INDEPENDENCE.search(source.text) for source in sources)
        options = scene.options
        self._drawings = Drawings([] if options.graph or options.problem or options.model else parts)
        self._drawn: Drawn | None = Drawn()
        for part in self._drafted(parts):
            if isinstance(part, Comment):
                self._comment(part)
            elif isinstance(part, Drawing):
                self._declare()
                self._drawings.reach(part)
            else:
                self._draft(part)
        self._declare()
        self.passed_over = sum(isinstance(part, Formula) for part in parts) - len(self._judged)

    def notes(self) -> Iterable[str]:
        yield from self._drawings.notes
        for kind, places in self._left_out.items():
            if places:
                yield f"{listing(list(dict.fromkeys(places)), 10)}: {_LEFT_OUT[kind]}"

    def _drafted(self, parts: Sequence[Part]) -> list[Draft | Comment | Drawing]:
        drafter, found = Drafter(), list[Draft | Comment | Drawing]()
        switch = "on"
        for part in parts:
            if isinstance(part, Comment) and (word := _SWITCH.fullmatch(part.text.text)):
                switch = word[1].lower()
            elif not isinstance(part, Formula):
                found += [part] if switch != "off" and isinstance(part, Comment | Drawing) else []
            elif switch == "on":
                count = len(drafter.drafts)
                is_used = drafter.add(part)
                found += drafter.drafts[count:]
                if not is_used and isinstance(part.tokens, list) and SIGN.search(joined(part.tokens)):
                    self._left_out["independence"].append(part.text.stripped().place().where)
            else:
                drafter.interrupt()
                switch = "on" if switch == "skip" and (part.is_display or "=" in part.text.text) else switch
        drafter.finish()
        return found

    def _comment(self, comment: Comment) -> None:
        for declares, run in groupby(read_statements(comment.text), key=lambda own: bool(own.keyword)):
            if declares:
                self._declarations += run
            else:
                self._declare()
                self._choose()
                self.chains += (read_chain(rows, self.scene) for rows in chains_in(list(run)))

    def _choose(self) -> Surroundings:
        drawn = self._drawings.in_force()
        if self._drawn is None:
            return Surroundings()
        if drawn != self._drawn:
            self._drawn = drawn
            self.scene.draw(drawn.graph, drawn.origin if drawn.graph else "")
        return Surroundings(why_no_graph=f", and {drawn.why_none}") if drawn.why_none else Surroundings()

    def _declare(self) -> None:
        if self._declarations:
            self.scene.declare(self._declarations)
            if any(statement.keyword == "graph" for statement in self._declarations):
                self._drawn = None
                self._named = {}
            self._declarations = []

    def _draft(self, draft: Draft) -> None:
        sides = draft.sides
        if sides[0].error and len(sides) == 1:
            self._add(draft, self._read(sides))
            return
        if len(sides) < 2:
            return
        self._declare()
        kinds = [self._kind(side) for side in sides]
        counts = Counter(kinds)
        counts["term"] += counts["density"] if counts["term"] else 0
        is_sum = (
            kinds[0] == "name" and counts["number"] > 1 and not counts["other"] and "." in sides[-1].text.text
        )
        if not counts["term"] and not is_sum:
            return
        around = self._choose()._replace(speaks_of_independence=self._speaks_of_independence)
        claimed = [side for side, kind in zip(sides, kinds, strict=True) if kind != "name"]
        if not claimed[0].tokens and not claimed[0].error and len(claimed) > 2:
            claimed = claimed[1:]
        for side, before, kind in zip(sides[1:], sides, kinds, strict=False):
            if kind == "name" and before.sign in ("!=", "≈") and side.sign == "=":
                side.sign = before.sign
        if kinds[0] == "name" and (name := re.sub(r"\s", "", sides[0].text.text)):
            formula, earlier = self._named.get(name, (None, None))
            self._named[name] = draft.formula, claimed[-1]
            if earlier and sides[1] is claimed[0] and earlier.has_term:
                claimed[0].is_supposed |= formula is not draft.formula
                claimed, counts = (
                    [replace(earlier, reason=None, doubt=""), *claimed],
                    counts + Counter(term=1),
                )
            elif sides[1] is claimed[0] and claimed[0].sign in ("=", ":="):
                self._learn(sides[0], claimed[0])
        if len(claimed) > 1 and (
            counts["term"] + counts["number"] > 1 or len(claimed) > 2 or not claimed[0].tokens
        ):
            self._add(draft, self._vetted(self._read(claimed), claimed, draft, around))

    def _kind(self, side: Side) -> str:
        text = joined(side.tokens)
        if side.error or side.has_term:
            return "term"
        if _is_numeric(side):
            return "number"
        if not side.tokens or not _NAME.fullmatch(text):
            return "other"
        reader = self.scene.problem.reader
        with suppress(InputError):
            name = reader.defined_by(side.text.joined(Source("=").whole(), " "))
            if name not in self._learned and (name in reader.definitions or name in reader.functions):
                return "term"
        return "density" if re.match(r"\s*f(_\S+)?\s*\(", text) else "name"

    def _learn(self, name: Side, value: Side) -> None:
        """Let later formulas use `e(W)` or `τ`, where the name is no variable's."""
        problem = self.scene.problem
        with suppress(InputError):
            left, right = (plain_spelling(_statement(side, True).text) for side in (name, value))
            if left.source is not right.source or not value.has_term:
                return
            text = left.joined(right, "=")
            own = problem.reader.defined_by(text)
            is_letter = own and own.isascii() and len(own) == 1 and "(" not in left.text
            if own and not is_letter and not problem.names.find(own):
                problem.reader.read_with = [right.text]
                problem.reader.define(text)
                problem.together([])
                self._learned.add(own)

    def _read(self, sides: Sequence[Side]) -> Chain:
        rows = [_statement(side, not position) for position, side in enumerate(sides)]
        return read_chain(rows, self.scene, _loose_reason)

    def _vetted(self, chain: Chain, sides: Sequence[Side], draft: Draft, around: Surroundings) -> Chain:
        """The chain with no step that is refuted only because of how we read it."""
        links: list[Link | Unreadable] = []
        first = next((link.left for link in chain.links if isinstance(link, Link)), None)
        free = free_symbols(with_wide_sums(first, ())) if first else []
        read = list(chain.links)
        if len(read) == len(sides):  # both sides of the first sign are unreadable, and that is one step
            del read[1]
        is_alone = len(sides) == 2
        for link, (left, right) in zip(read, pairwise(sides), strict=False):
            is_supposed = right.is_supposed or (is_alone and draft.is_hypothetical)
            if isinstance(link, Unreadable):
                links += [link] if not (is_supposed and is_alone) else self._leave_out("supposed", link.place)
                continue
            wide = replace(link, left=with_wide_sums(link.left, free), right=with_wide_sums(link.right, free))
            unsure = Doubt(own) if (own := left.doubt or right.doubt) else None
            if wide != link:
                link, unsure = wide, Doubt("it isn't clear how far a sum reaches", "bracket what is summed")
            if link.uses_definition and self._learned:
                unsure = unsure or Doubt(
                    "this step uses a name whose meaning we took from the text", "declare it with let"
                )
            is_supposed = is_supposed or (is_alone and not link.affirmed and not draft.formula.is_display)
            if (is_supposed or unsure) and holds(link, chain) == link.affirmed:
                links.append(link)
                continue
            doubt = doubt_about(link, chain, f"{left.text.text} {right.text.text}", around) or unsure
            if doubt is NO_VALUE and is_alone and _is_numeric(right):
                self._leave_out("number", link.place)
            elif is_supposed and is_alone and not (doubt and "needs a graph" in doubt.message):
                self._leave_out("supposed", link.place)
            elif doubt or is_supposed:
                message, advice = doubt or Doubt(f"this step reads as {_SUPPOSED}")
                links.append(Unreadable(link.place, InputError(message, link.place, advice)))
            else:
                links.append(link)
        return replace(chain, links=tuple(links))

    def _leave_out(self, kind: str, place: Place) -> list[Link]:
        self._left_out[kind].append(place.where)
        return []

    def _add(self, draft: Draft, chain: Chain) -> None:
        if not chain.links:
            return
        self._judged.update(draft.formulas)
        joined_up = _joined(self.chains[-1], chain) if self.chains else None
        if joined_up:
            self.chains[-1] = joined_up
        else:
            self.chains.append(chain)


def _joined(before: Chain, after: Chain) -> Chain | None:
    """One derivation of two, where the second restates the first's last line, or its left side."""
    start, last, first = before.links[0], before.links[-1], after.links[0]
    if not (isinstance(start, Link) and isinstance(last, Link) and isinstance(first, Link)):
        return None
    if before.setting is not after.setting or before.knowledge is not after.knowledge:
        return None
    if (
        any(link.independence or not link.affirmed for link in (start, last, first))
        or first.right == last.right
    ):
        return None
    link = replace(first, left=last.right, is_first=False)
    if first.left != last.right:
        # What the author wrote is judged as written, unless it follows from the line above.
        is_whole = all(isinstance(own, Link) and own.affirmed for own in before.links)
        if first.left != start.left or not is_whole or first.reason or not holds(link, after):
            return None
    return replace(before, links=(*before.links, link, *after.links[1:]))
