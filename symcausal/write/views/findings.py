"""The report on a document: what is false, what is doubtful, what is assumed, and a count of the rest."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import PurePath

from symcausal.base import limits
from symcausal.base.errors import Diagnostic, Place, listing
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.decide import Need
from symcausal.checker.files import CheckedFile
from symcausal.checker.scope import declaration
from symcausal.checker.together import graph_of, only_trivially
from symcausal.expr.names import Names
from symcausal.expr.printer import Printer
from symcausal.write.document import (
    Block,
    Bullet,
    ByMedium,
    ChainEntry,
    Figure,
    Line,
    Math,
    Notice,
    Remarks,
    Stack,
    StepEntry,
    Title,
    formula,
)
from symcausal.write.graph_formats import graph_text
from symcausal.write.latex import relation
from symcausal.write.views.grades import counted, need_key
from symcausal.write.views.steps import (
    assumed,
    is_likely_slip,
    sign_of,
    step_entry,
    unstated_needs,
)

_LONGEST_STEP = 160  # characters, where a step is only being pointed at


def report(file: CheckedFile) -> list[Block]:
    miscited = _excerpts(file, lambda step: step.is_wrong and step.decision.verdict != "refuted")
    return [
        *_section("Refuted", _excerpts(file, lambda step: step.decision.verdict == "refuted")),
        *_section("Wrong reasons", miscited),
        *_section("Unfinished", [notice for checked in file.chains for notice in unfinished(checked)]),
        *_section("Likely slips", _excerpts(file, lambda step: is_likely_slip(step) and not step.is_wrong)),
        *assumptions(file),
        *premises(file, False),
        *_rest(file),
    ]


def _section(title: str, blocks: Sequence[Block], count: int | None = None) -> list[Block]:
    return [Title(f"{title} ({count or len(blocks):,})"), *blocks] if blocks else []


def _excerpts(file: CheckedFile, is_wanted: Callable[[CheckedStep], bool]) -> list[Block]:
    return [
        ChainEntry(checked.start._replace(path=file.path), [_excerpt(step, checked.chain)], is_excerpt=True)
        for checked in file.chains
        for step in filter(is_wanted, checked.steps)
    ]


def _excerpt(step: CheckedStep, chain: Chain) -> StepEntry:
    entry = step_entry(step, chain, is_document=True)
    comments = (_comment(declaration(need), step.link.place) for need in unstated_needs(step))
    return entry._replace(declarations=list(comments))


def unfinished(checked: CheckedChain) -> list[Notice]:
    if not (checked.missing and checked.steps):
        return []
    chain = checked.chain
    missing, given = (", ".join(map(Printer(chain.names), terms)) for terms in (checked.missing, chain.given))
    message = "unfinished: the chain does not end in the given distributions"
    facts = [f"not given: {missing}", f"given: {given}"]
    return [Notice("unfinished", Diagnostic("unfinished", message, chain.links[-1].place, facts))]


def _lines(places: Iterable[Place], file: CheckedFile) -> str:
    """Such as `lines 3, 8; line 2 of proof.tex`."""
    groups: dict[tuple[str, int | None], dict[int, Place]] = defaultdict(dict)
    for place in places:
        groups[place.path, place.cell][place.line] = place
    parts = []
    for lines in groups.values():
        first = next(iter(lines.values()))
        numbers = f"line{'s' * (len(lines) > 1)} {listing(list(map(str, lines)), limits.REPORTED_PLACES)}"
        parts.append(first.within(file.path).replace(f"line {first.line}", numbers, 1))
    return "; ".join(parts)


def _comment(statement: str, place: Place) -> str:
    is_latex = PurePath(place.path).suffix.lower() in (".tex", ".ltx", ".rnw")
    return f"% symcausal {statement}" if is_latex else f"<!-- symcausal {statement} -->"


def _quoted(link: Link, names: Names) -> Math:
    left, right = (formula(side, names) for side in link.shown or (link.left, link.right))
    sign = sign_of(link)
    return Math(
        lambda: textwrap.shorten(f"{left.plain()} {sign} {right.plain()}", _LONGEST_STEP, placeholder=" ..."),
        lambda: f"{left.latex()} {relation(sign)} {right.latex()}",
    )


def _assumption(uses: Sequence[tuple[Need, Link, Chain]], file: CheckedFile) -> Bullet:
    need, first, chain = uses[0]
    shown, others = uses[: limits.REPORTED_USES], uses[limits.REPORTED_USES :]
    details: list[Line] = [
        [f"{link.place.within(file.path)}: ", _quoted(link, chain.names)] for _, link, chain in shown
    ]
    details += [f"also on {_lines((link.place for _, link, _ in others), file)}"] * bool(others)
    return Bullet(
        [assumed(need.assumption, need.claim, chain.names)], details, _comment(declaration(need), first.place)
    )


def assumptions(file: CheckedFile) -> list[Block]:
    """Each need that the text doesn't state, with the steps that use it. A likely slip's are left out."""
    uses: dict[Hashable, list[tuple[Need, Link, Chain]]] = defaultdict(list)
    for checked in file.chains:
        for step in checked.steps:
            if isinstance(step.link, Link) and not is_likely_slip(step):
                for need in unstated_needs(step):
                    uses[need_key(need)].append((need, step.link, checked.chain))
    bullets = [_assumption(group, file) for group in uses.values()]
    section = _section("Assumptions used and never stated", bullets)
    return [*section, *_together(file)] if section else []


def _together(file: CheckedFile) -> Iterator[Block]:
    """Each chain whose needs hold together only trivially, and each graph that a section's needs make."""
    for checked in file.chains:
        if trivial := only_trivially(checked):
            message = f"the needs of the chain on {checked.start.within(file.path)} hold only trivially"
            yield Notice("warning", Diagnostic("trivial-needs", message, None, [trivial]))
    seen = set()
    for _, run in groupby(file.chains, lambda checked: checked.chain.section):
        chains = list(run)
        places = [step.link.place for checked in chains for step in checked.steps if unstated_needs(step)]
        graph = graph_of(chains) if places else None
        if graph and (edges := graph_text(graph)) not in seen:
            seen.add(edges)
            line = f"the needs on {_lines(places, file)} all hold in one graph"
            yield Bullet(line, [edges], _comment(f"graph: {edges}", places[0]))
            yield Figure(graph)


def premises(file: CheckedFile, is_complete: bool) -> list[Block]:
    """What was taken from the text. Of very many, those that no step uses are only counted."""
    users: dict[tuple[Place, str], list[Place]] = defaultdict(list)
    for step in file.steps:
        for need in step.decision.needs if step.decision.verdict == "conditional" else ():
            if need.stated:
                users[need.stated, need.claim].append(step.link.place)
    is_complete = is_complete or len(file.premises) <= limits.REPORTED_PREMISES
    bullets, idle = [], []
    for premise in file.premises:
        used = users.get((premise.place, premise.text))
        if used or is_complete:
            claim = assumed(premise.assumption, premise.text, Names())
            use = f"  (used on {_lines(used, file)})" if used else ""
            bullets.append(Bullet([f"{premise.place.within(file.path)}: ", claim, use]))
        else:
            idle.append(premise.place)
    bullets += [Bullet(f"{len(idle):,} that no step lists as a need, on {_lines(idle, file)}")] * bool(idle)
    return _section("Premises taken from the text", [Stack(bullets)] if bullets else [], len(file.premises))


def _causes(kind: str, found: Sequence[tuple[str, Place]], file: CheckedFile) -> list[Bullet]:
    """A count, and under it the commonest causes with their places."""
    places: dict[str, list[Place]] = defaultdict(list)
    for cause, place in found:
        places[cause].append(place)
    causes = sorted(places, key=lambda cause: -len(places[cause]))
    details = [f"{_lines(places[cause], file)}: {cause}" for cause in causes[: limits.REPORTED_CAUSES]]
    if others := [place for cause in causes[limits.REPORTED_CAUSES :] for place in places[cause]]:
        details.append(f"{_lines(others, file)}: other causes")
    return [Bullet(f"{len(found):,} {kind}", details)] if found else []


def _rest(file: CheckedFile) -> list[Block]:
    steps = [step for step in file.steps if not step.is_wrong]
    verdicts = [step.decision.verdict for step in steps if not unstated_needs(step)]
    links = [step.link for step in steps]
    undecided = [
        (str(step.decision.limit), step.link.place) for step in steps if step.decision.verdict == "undecided"
    ]
    unreadable = [
        (link.error.message, link.error.place or link.place) for link in links if isinstance(link, Unreadable)
    ]
    skipped = [(code.replace("-", " "), place) for place, code in file.skipped]
    bullets = [
        Bullet(f"{counted(verdicts.count(verdict), 'step')} {meaning}")
        for verdict, meaning in (("proved", "proved"), ("conditional", "proved from what the text states"))
        if verdict in verdicts
    ]
    bullets += _causes("undecided", undecided, file) + _causes("unreadable", unreadable, file)
    bullets += _causes("skipped, as neither step nor premise", skipped, file)
    hint = ByMedium(plain=[Remarks(["--steps shows every step"] * bool(file.steps))])
    return [Title("The rest"), Stack([*bullets, hint])] if bullets else []
