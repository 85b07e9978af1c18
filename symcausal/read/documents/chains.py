"""The chains of a paper, a note or a notebook, each with the premises and the graph in force."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Protocol

from symcausal.base.allowance import within_share
from symcausal.base.errors import NothingToCheck
from symcausal.base.source import Source, excerpt
from symcausal.checker.claims import Chain, Link, Premise, Reading, Skipped, Unreadable
from symcausal.checker.scope import claim_text
from symcausal.formats.documents.latex import LatexWalk
from symcausal.formats.documents.parts import FRAME, Comment, Drawing, Heading, Part
from symcausal.formats.documents.scan import scan
from symcausal.read.allowance import too_costly
from symcausal.read.declarations import written_of
from symcausal.read.documents.drawings import Drawings, cuts_labelled
from symcausal.read.documents.established import Established
from symcausal.read.documents.naming import define_names, definition_key, explaining, is_new_name, is_random
from symcausal.read.documents.outline import Division, Item, TableNumbers, sections_of
from symcausal.read.documents.shapes import defines_a_law, is_numeric, span
from symcausal.read.documents.stating import state_alone, state_by_shape, state_table, state_unit_relation
from symcausal.read.lines import read_statements
from symcausal.read.links import links_of
from symcausal.read.problem import Options
from symcausal.read.reasons import read_reason
from symcausal.read.scene import Scene
from symcausal.read.statement import Statement
from symcausal.read.worksheet import read_chains
from symcausal.syntax.derivations import Side, WrittenChain
from symcausal.syntax.heads import has_term, may_state
from symcausal.syntax.lexemes import texts_of
from symcausal.syntax.notation import atoms_in, is_symbol
from symcausal.syntax.spelling import compact

_MOST_EXPLAINED = 6  # formulas after a derivation that may still define its names
_STOPPED = object()


class Watcher(Protocol):
    """Is shown the state of the reading as it goes, so that an editor can take it up again from there."""

    def scanned(self, walk: LatexWalk, start: int) -> None: ...

    def read(self, reader: "ChainReader", section: Division, item: Item) -> None: ...


def read_document(source: Source, options: Options, kind: str, watcher: Watcher | None = None) -> Reading:
    """`kind` is latex, markdown or notebook."""
    regions = scan(
        source,
        kind,
        options.macros,
        source.path if options.problem else None,
        watcher.scanned if watcher else None,
    )
    reading = read_parts(regions.parts, Scene(replace(options, is_document=not options.problem)), watcher)
    notes, passed_over = list(dict.fromkeys([*regions.notes, *reading.notes])), reading.passed_over
    if not reading.chains:
        passed = [f"{passed_over} formula{'s' * (passed_over != 1)} passed over", *notes[:5]]
        if premises := len(reading.premises):
            passed.insert(0, f"{premises} premise{'s' * (premises != 1)} read, but no step follows")
        message = f"there is no equation of probabilities to check in {source.path}"
        raise NothingToCheck(message, advice="; ".join(passed))
    return reading._replace(notes=notes)


def read_parts(parts: list[Part], scene: Scene, watcher: Watcher | None = None) -> Reading:
    """This empties `parts`, so that a long book's tokens go as its lexemes come."""
    is_declared = scene.options.graph or scene.options.problem or scene.options.model
    marks = [part for part in parts if isinstance(part, Drawing | Heading) and not is_declared]
    parts.reverse()
    sections, formulas = sections_of(parts.pop() for _ in range(len(parts)))
    known = Established(scene, Drawings(marks), sections)
    reader = ChainReader(known)
    for section in sections:
        reader.read(section, watcher)
    notes = [*scene.notes, *known.drawings.notes]
    return Reading(
        reader.chains, True, formulas - len(known.formulas), notes, known.premises.all, known.skipped
    )


class ChainReader:
    def __init__(self, known: Established) -> None:
        self.known = known
        self.chains: list[Chain] = []
        self._declarations: list[Statement] = []
        self._division = 0

    def read(self, section: Division, watcher: Watcher | None = None) -> None:
        known, early = self.known, set[int]()
        known.enter(section)
        for at, item in enumerate(section.items):
            if watcher:
                watcher.read(self, section, item)
            if id(item) in early:
                continue
            if isinstance(item, Comment):
                self._comment(item)
                continue
            self._declare()
            if isinstance(item, WrittenChain):
                for definition in explaining(known, item, section.items[at + 1 : at + 1 + _MOST_EXPLAINED]):
                    early.add(id(definition))
                    self._derivation(definition)
                self._derivation(item)
            elif isinstance(item, TableNumbers):
                state_table(known, item)
            else:
                beside = (
                    each for each in section.items[max(0, at - 1) : at + 2] if isinstance(each, WrittenChain)
                )
                labels = (each.sides[0].tree for each in beside if len(each.sides) == 1)
                known.drawings.reach(item, next(filter(None, map(cuts_labelled, filter(None, labels))), None))
                if isinstance(item, Heading) and item.level != FRAME:
                    known.premises.enter(item.level)
                    self._division += 1
        self._declare()

    def _comment(self, comment: Comment) -> None:
        for declares, run in groupby(
            read_statements(comment.text), key=lambda statement: bool(statement.keyword)
        ):
            if declares:
                self._declarations += run
            else:
                self._declare()
                self.chains += read_chains(list(run), *self.known.problems()[0])

    def _declare(self) -> None:
        if self._declarations:
            self.known.scene.declare(self._declarations)
            self.known.has_declared_graph |= any(
                statement.keyword == "graph" for statement in self._declarations
            )
            self._declarations = []

    def _refuse(self, derivation: WrittenChain, link: Unreadable) -> None:
        problem = self.known.scene.problem
        self._add(derivation, Chain(link.place.line, (link,), problem.setting, problem.names))

    def _lone_side(self, derivation: WrittenChain, side: Side) -> None:
        if side.error and not side.lexemes:
            self._refuse(derivation, Unreadable(side.place, side.error))
        elif _has_a_drawn_arrow(side):
            self.known.premises.end_arrows_between(lexeme.text for lexeme in side.lexemes)
        elif side.tree and may_state(side.lexemes) and not has_term(side.lexemes):
            state_alone(self.known, derivation, side, side.tree)

    def _derivation(self, derivation: WrittenChain) -> None:
        if within_share(_STOPPED, self._sides, derivation) is _STOPPED:
            place = span(derivation.sides)
            self._refuse(derivation, Unreadable(place, too_costly(place)))

    def _sides(self, derivation: WrittenChain) -> None:
        known, sides = self.known, derivation.sides
        if len(sides) == 1:
            self._lone_side(derivation, sides[0])
            return
        if (not sides[0].lexemes and not sides[0].error) or (not sides[0].lexemes and len(sides) > 2):
            sides = sides[1:]
        if len(sides) > 1 and not sides[-1].lexemes:  # what follows the sign is not mathematics, such as code
            known.skipped += [Skipped(span(sides[-2:]), "missing-side")] * has_term(sides[-2].lexemes)
            sides = sides[:-1]
        sides = [side for side in sides if not (side.tree and is_symbol(side.tree, "…"))]
        if len(sides) < 2:
            return
        if is_random(known, sides[0]) and state_unit_relation(known, derivation, sides):
            return
        is_term = [known.has_term(side) for side in sides]
        if (key := definition_key(known, sides[0], sides[1:])) and key not in known.premises.definitions:
            is_term[0] &= not has_term(sides[0].lexemes)  # a score, as in p(X) = P(D=1|X)
        claimed = [
            side
            for side, other in zip(sides, is_term, strict=True)
            if other or not is_new_name(known, side, sides)
        ]
        for before, side in pairwise(sides):
            if before not in claimed and before.sign in ("!=", "≈") and side.sign == "=":
                side.sign = before.sign
        is_sum = (
            sides[0] not in claimed
            and len(claimed) > 1
            and all(map(is_numeric, claimed))
            and any("." in lexeme.text for lexeme in claimed[-1].lexemes)
        )
        is_restated = (
            sides[0] in claimed and definition_key(known, sides[0], sides[1:2]) in known.premises.definitions
        )
        is_named_first = sides[0] not in claimed  # a recursion uses the name that it starts with
        if claimed and is_named_first:
            _doubt_repeated_name(sides[0], claimed)
            define_names(known, derivation, sides, claimed, is_restated)
        if len(claimed) > 1 and (any(is_term) or is_sum):
            self._claims(derivation, claimed, is_restated)
        if claimed and not is_named_first:
            define_names(known, derivation, sides, claimed, is_restated)

    def _claims(self, derivation: WrittenChain, sides: Sequence[Side], is_restated: bool) -> None:
        known, is_proportion = self.known, any(side.sign == "propto" for side in sides)
        found, problem, origin = known.elaborated(written_of(sides), is_proportion=is_proportion)
        context = known.context(problem)
        if known.is_open and state_by_shape(known, derivation, sides, found, problem):
            return
        reasons = [
            read_reason(excerpt("; ".join(side.remarks)), context) if side.remarks else None for side in sides
        ]
        links = links_of(sides, found, reasons)
        doubts = {side.doubt for side in sides if side.doubt}
        links = [
            replace(link, is_fragment=True) if isinstance(link, Link) and link.abstraction in doubts else link
            for link in links
        ]
        if is_restated and isinstance(links[0], Link):
            links[0] = replace(links[0], is_supposed=True, is_redefinition=True)
        if len(sides) == 2 and (
            derivation.is_implied
            or defines_a_law(found)
            or (not derivation.is_display and sides[1].sign == "!=")
        ):
            links = [replace(link, is_supposed=True) if isinstance(link, Link) else link for link in links]
        links = [
            _as_in_a_document(link, len(sides) == 2) if isinstance(link, Link) else link for link in links
        ]
        if (
            origin
            and not derivation.is_display
            and known.drawings.is_redrawn_after(known.drawings.in_force())
        ):
            doubt = "the sentence may speak of the picture that follows it"
            links = [replace(link, abstraction=doubt) if isinstance(link, Link) else link for link in links]
        places = {id(written): place for written, place in known.premises.indexed}
        instances = [
            Premise(claim, places[id(each)], claim_text(claim, problem.names))
            for each, claim in found.instances
            if id(each) in places
        ]
        found.instances = [pair for pair in found.instances if id(pair[0]) not in places]
        setting, premises = problem.setting_of(found), known.premises.in_scope
        if drawn := known.drawing_as_premise(origin, problem):
            setting, origin = replace(setting, graph=None), ""
            premises = known.premises.with_graph(drawn)
        chain = Chain(
            span(sides).line,
            tuple(links),
            setting,
            problem.names,
            problem.given,
            problem.knowledge,
            graph_origin=origin,
            query=problem.query,
            is_open=known.is_open,
            premises=(*premises, *instances) if instances else premises,
            section=self._division,
        )
        self._add(derivation, chain)
        for reason in filter(None, reasons):
            known.drawings.compare_with_claims(reason.independencies, span(sides).where, True)

    def _add(self, derivation: WrittenChain, chain: Chain) -> None:
        self.known.formulas |= derivation.formulas
        joined = _joined(self.chains[-1], chain) if self.chains else None
        self.chains[len(self.chains) - bool(joined) :] = [joined or chain]


def _doubt_repeated_name(name: Side, sides: Sequence[Side]) -> None:
    """In `b = E[A Y] = A X b` the first sign may state a fact about `b`, and not define it."""
    spelling = compact(name.tree) if name.tree else ""
    for side in sides:
        if side.tree and spelling in map(compact, atoms_in(side.tree)) and compact(side.tree) != spelling:
            side.doubt = side.doubt or f"{spelling} may have a meaning from before this chain"


def _has_a_drawn_arrow(side: Side) -> bool:
    """Whether it has an arrow that isn't read, such as a dashed one or one made of pieces."""
    texts = set(texts_of(side.lexemes))
    return any(text.endswith("arrow") for text in texts) or (not side.tree and {"<-", "->"} <= texts)


def _as_in_a_document(link: Link, is_alone: bool) -> Link:
    """An inequality that stands alone states a fact about the model at hand, unless it follows."""
    if link.relation in ("=", "propto"):
        return link
    doubt = "an inequality may rest on sizes and signs that only the text gives"
    return replace(link, is_supposed=link.is_supposed or is_alone, abstraction=link.abstraction or doubt)


def _joined(before: Chain, after: Chain) -> Chain | None:
    """One derivation of two, where the second starts with the first's last line."""
    last, first = before.links[-1], after.links[0]
    if (
        not (isinstance(last, Link) and isinstance(first, Link))
        or first.left != last.right
        or first.right == last.left
    ):
        return None
    is_same_scene = (
        (before.setting is after.setting or before.setting == after.setting)
        and before.section == after.section
        and before.premises == after.premises
    )
    if not is_same_scene or any(link.independence or not link.affirmed for link in (last, first)):
        return None
    return replace(before, links=(*before.links, replace(first, is_first=False), *after.links[1:]))
