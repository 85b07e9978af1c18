"""What a document's derivations assume: the needs that it doesn't state, and the premises that it does."""

import textwrap
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import PurePath
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Diagnostic, Place
from symcausal.checker.claims import Link, Premise
from symcausal.checker.decide import Need
from symcausal.checker.files import CheckedFile
from symcausal.checker.needs.together import graph_of, only_trivially
from symcausal.checker.scope import declaration, graph_of_arrows, is_the_step
from symcausal.expr.assumptions import Arrows, Relation, UnitRelation, Values
from symcausal.expr.names import Names
from symcausal.expr.nodes import Expectation, Expr, Independence, Prob, has_terms, walk
from symcausal.write.document import Block, Bullet, Figure, Line, Math, Notice, Stack, Title, formula, joined
from symcausal.write.graph_formats import graph_text
from symcausal.write.latex import relation
from symcausal.write.views.declared import assumed, premise_line
from symcausal.write.views.grades import need_key
from symcausal.write.views.proofs import unknowns_declared
from symcausal.write.views.steps import is_likely_slip, sign_of, unstated_needs

_LONGEST_STEP = 96  # characters; of a longer one, only what changes is shown
_ITSELF = "the step itself, since nothing simpler was found that gives it"
_OUT_OF_REACH = ", but a premise reaches only from its line to the end of its section"


class NeedUse(NamedTuple):
    need: Need
    link: Link
    names: Names
    premises: Sequence[Premise]  # those in force at the step

    @property
    def is_the_step(self) -> bool:
        return is_the_step(self.need, self.link)


def section(title: str, blocks: Sequence[Block], count: int | None = None) -> list[Block]:
    return [Title(f"{title} ({count or len(blocks):,})"), *blocks] if blocks else []


def lines_of(places: Iterable[Place], file: CheckedFile) -> str:
    """Such as `lines 3, 8; line 2 of proof.tex`."""
    lines = {(place.path, place.cell, place.line): place for place in places}
    parts = []
    for _, run in groupby(
        islice(lines.values(), limits.REPORTED_PLACES), lambda place: (place.path, place.cell)
    ):
        first, *others = run
        numbers = f"line{'s' * bool(others)} {', '.join(str(place.line) for place in (first, *others))}"
        parts.append(first.within(file.path).replace(f"line {first.line}", numbers, 1))
    more = len(lines) - limits.REPORTED_PLACES
    return "; ".join(parts) + f" and {more:,} more" * (more > 0)


def _comment(statement: str, place: Place) -> str:
    """A declaration as it is written in the file that the place is in."""
    is_latex = PurePath(place.path).suffix.lower() in (".tex", ".ltx", ".rnw")
    return f"% symcausal {statement}" if is_latex else f"<!-- symcausal {statement} -->"


def declarations(needs: Iterable[Need], link: Link) -> list[str]:
    """The comments that would declare a step's needs."""
    return [_comment(line, link.place) for line in declaring_statements(needs, link)]


def declaring_statements(needs: Iterable[Need], link: Link) -> list[str]:
    """One for each need, and first one for any function or constant in it."""
    lines = []
    for need in needs:
        claim = need.assumption
        sides = (claim.left, claim.right) if isinstance(claim, Relation | UnitRelation) else ()
        if not (link.shown and is_the_step(need, link)):  # nobody could type its lowered form
            lines += [*unknowns_declared(sides), declaration(need)]
    return list(dict.fromkeys(lines))


def _whole(link: Link, names: Names) -> Math:
    left, right = (formula(side, names) for side in link.shown or (link.left, link.right))
    sign = sign_of(link)
    return Math(
        lambda: textwrap.shorten(
            f"{left.plain()} {sign} {right.plain()}", 2 * _LONGEST_STEP, placeholder=" ..."
        ),
        lambda: f"{left.latex()} {relation(sign)} {right.latex()}",
    )


def _terms(side: Expr) -> list[Expr]:
    """The probabilities, and the means that have none inside them."""
    terms = (node for node in walk(side) if isinstance(node, Prob | Expectation))
    return [t for t in terms if not any(isinstance(n, Prob | Expectation) for n in islice(walk(t), 1, None))]


def _quoted(link: Link, names: Names) -> list[str | Math]:
    whole = _whole(link, names)
    if len(whole.plain()) <= _LONGEST_STEP:
        return [whole]
    left, right = dict.fromkeys(_terms(link.left)), dict.fromkeys(_terms(link.right))
    old, new = (
        joined(", ", [[formula(term, names)] for term in side if term not in other])
        for side, other in ((left, right), (right, left))
    )
    if not old or len(old + new) > 4 * limits.REPORTED_USES:
        return [whole]
    return ["the step replaces ", *old, *([" with ", *new] if new else [])]


def _rank(use: NeedUse) -> int:
    """What a reader looks for comes first: the structure, then values and numbers, then bare equations."""
    assumption = use.need.assumption
    if isinstance(assumption, Relation):
        return 4 if has_terms(assumption.left) and has_terms(assumption.right) else 3
    return 2 if isinstance(assumption, Values) else 1 if isinstance(assumption, UnitRelation) else 0


def _claim(use: NeedUse) -> list[str | Math]:
    if use.is_the_step:
        return [_whole(use.link, use.names)]
    claim = assumed(use.need.assumption, use.need.claim, use.names)
    return ["the graph ", claim] if isinstance(use.need.assumption, Arrows) else [claim]


def _entry(
    group: Sequence[Sequence[NeedUse]], file: CheckedFile, stated: Mapping[Hashable, Place]
) -> Iterator[Block]:
    """Needs of one kind that the same steps use. `stated` has the premises of the whole file."""
    firsts, uses = [uses[0] for uses in group], group[0]
    shown, others = uses[: limits.REPORTED_USES], uses[limits.REPORTED_USES :]
    details: list[Line] = [
        [
            f"{use.link.place.within(file.path)}: ",
            *([_ITSELF] if use.is_the_step else _quoted(use.link, use.names)),
        ]
        for use in shown
    ]
    details += [f"also on {lines_of((use.link.place for use in others), file)}"] * bool(others)
    details += [
        [f"{place.within(file.path)} says ", *_claim(use), _OUT_OF_REACH]
        for use in firsts
        if (place := stated.get(need_key(use.need))) and all(each.place != place for each in use.premises)
    ]
    comments = declarations((use.need for use in firsts), uses[0].link)
    yield Bullet(joined(";  ", list(map(_claim, firsts))), details, comments)
    yield from (
        Figure(graph_of_arrows(u.need.assumption)) for u in firsts if isinstance(u.need.assumption, Arrows)
    )


def unstated(file: CheckedFile) -> list[Block]:
    """Each need that the text doesn't state, with the steps that use it. A likely slip's are left out."""
    uses: dict[Hashable, list[NeedUse]] = defaultdict(list)
    for checked in file.chains:
        for step in checked.steps:
            if isinstance(step.link, Link) and not is_likely_slip(step):
                for need in unstated_needs(step):
                    use = NeedUse(need, step.link, checked.chain.names, checked.chain.premises)
                    uses[need_key(need)].append(use)
    groups: dict[Hashable, list[list[NeedUse]]] = defaultdict(list)
    for each in sorted(uses.values(), key=lambda each: _rank(each[0])):
        groups[_rank(each[0]), *(use.link.place for use in each)].append(each)
    stated = {need_key(Need(p.assumption, p.text)): p.place for p in file.premises[::-1] if p.assumption}
    entries = [block for group in groups.values() for block in _entry(group, file, stated)]
    blocks = [*entries, *_trivial(file), *_graphs(file)] if entries else []
    return section("Assumptions used and never stated", blocks, len(uses))


def _trivial(file: CheckedFile) -> Iterator[Notice]:
    for checked in file.chains:
        if trivial := only_trivially(checked):
            where = checked.start.within(file.path)
            message = f"the needs of the chain on {where} can't hold together, except trivially"
            yield Notice("warning", Diagnostic("trivial-needs", message, None, [trivial]))


def _graphs(file: CheckedFile) -> Iterator[Block]:
    """The graph that each section's independencies amount to."""
    seen = set()
    for _, run in groupby(file.chains, lambda checked: checked.chain.section):
        chains = list(run)
        steps = (step for checked in chains for step in checked.steps if not is_likely_slip(step))
        uses = [(need.assumption, step.link.place) for step in steps for need in unstated_needs(step)]
        structural = [(claim, place) for claim, place in uses if isinstance(claim, Independence | Arrows)]
        graph = graph_of(chains) if len({claim for claim, _ in structural}) > 1 else None
        if graph and (edges := graph_text(graph)) not in seen:
            seen.add(edges)
            places = [place for _, place in structural]
            line = f"one graph has every independence that is needed on {lines_of(places, file)}"
            yield Bullet(line, [edges], [_comment(f"graph: {edges}", places[0])])
            yield Figure(graph)


def premises(file: CheckedFile, is_complete: bool) -> list[Block]:
    """What was taken from the text. Of very many, those that no step uses are only counted."""
    users: dict[tuple[Place, str], list[Place]] = defaultdict(list)
    for checked in file.chains:
        arrows = [premise for premise in checked.chain.premises if isinstance(premise.assumption, Arrows)]
        for step in checked.steps:
            for need in step.decision.needs if step.decision.verdict == "conditional" else ():
                if need.stated:
                    users[need.stated, need.claim].append(step.link.place)
                # The arrows in scope make one graph, and a need may be just a separation in it.
                for premise in arrows if any(need.stated == each.place for each in arrows) else ():
                    users[premise.place, premise.text].append(step.link.place)
    is_complete = is_complete or len(file.premises) <= limits.REPORTED_PREMISES
    paths = list(dict.fromkeys(premise.place.path for premise in file.premises))
    bullets, idle = [], []
    for premise in sorted(
        file.premises, key=lambda p: (paths.index(p.place.path), p.place.cell or 0, p.place.line)
    ):
        used = users.get((premise.place, premise.text))
        if used or is_complete:
            claim = premise_line(premise.assumption, premise.text)
            use = f"  (used on {lines_of(used, file)})" if used else ""
            bullets.append(Bullet([f"{premise.place.within(file.path)}: ", *claim, use]))
        else:
            idle.append(premise.place)
    bullets += [Bullet(f"{len(idle):,} that no step lists as a need, on {lines_of(idle, file)}")] * bool(idle)
    return section("Premises taken from the text", [Stack(bullets)] if bullets else [], len(file.premises))
