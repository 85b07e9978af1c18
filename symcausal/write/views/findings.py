"""The report on a document: what is false, what is doubtful, what is assumed, and a count of the rest."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from symcausal.base import limits
from symcausal.base.errors import Diagnostic, Place
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.files import CheckedFile
from symcausal.expr.printer import Printer
from symcausal.write.document import (
    Block,
    Bullet,
    ByMedium,
    ChainEntry,
    Notice,
    Remarks,
    Stack,
    StepEntry,
    Title,
)
from symcausal.write.views.assumptions import declarations, lines_of, premises, section, unstated
from symcausal.write.views.grades import counted
from symcausal.write.views.steps import is_likely_slip, step_entry, unstated_needs


def report(file: CheckedFile) -> list[Block]:
    miscited = _excerpts(file, lambda step: step.is_wrong and step.decision.verdict != "refuted")
    return [
        *section("Refuted", _excerpts(file, lambda step: step.decision.verdict == "refuted")),
        *section("Wrong reasons", miscited),
        *section("Unfinished", [notice for checked in file.chains for notice in unfinished(checked)]),
        *section("Likely slips", _excerpts(file, lambda step: is_likely_slip(step) and not step.is_wrong)),
        *unstated(file),
        *premises(file, False),
        *_rest(file),
    ]


def _excerpts(file: CheckedFile, is_wanted: Callable[[CheckedStep], bool]) -> list[Block]:
    return [
        ChainEntry(checked.start._replace(path=file.path), [_excerpt(step, checked.chain)], is_excerpt=True)
        for checked in file.chains
        for step in filter(is_wanted, checked.steps)
    ]


def _excerpt(step: CheckedStep, chain: Chain) -> StepEntry:
    entry = step_entry(step, chain, is_document=True, is_brief=True)
    comments = declarations(unstated_needs(step), step.link) if isinstance(step.link, Link) else []
    return entry._replace(declarations=comments)


def unfinished(checked: CheckedChain) -> list[Notice]:
    if not (checked.missing and checked.steps):
        return []
    chain = checked.chain
    missing, given = (", ".join(map(Printer(chain.names), terms)) for terms in (checked.missing, chain.given))
    message = "unfinished: the chain does not end in the given distributions"
    facts = [f"not given: {missing}", f"given: {given}"]
    return [Notice("unfinished", Diagnostic("unfinished", message, chain.links[-1].place, facts))]


def _causes(kind: str, found: Sequence[tuple[str, Place]], file: CheckedFile) -> list[Bullet]:
    """A count, and under it the commonest causes with their places."""
    places: dict[str, list[Place]] = defaultdict(list)
    for cause, place in found:
        places[cause].append(place)
    causes = sorted(places, key=lambda cause: -len(places[cause]))
    details = [f"{lines_of(places[cause], file)}: {cause}" for cause in causes[: limits.REPORTED_CAUSES]]
    if others := [place for cause in causes[limits.REPORTED_CAUSES :] for place in places[cause]]:
        details.append(f"{lines_of(others, file)}: other causes")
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
