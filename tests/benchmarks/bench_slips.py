"""Slips planted in the source of steps that hold: python -m tests.benchmarks.bench_slips [DOCUMENT ...]"""

import argparse
import gc
import json
import os
import random
from collections import Counter, defaultdict
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.checker.chains import CheckedStep
from symcausal.checker.files import work_for
from symcausal.checker.sections import Section
from symcausal.expr.assumptions import Relation
from symcausal.formats.documents.scan import scan
from symcausal.read.documents.outline import TableNumbers, sections_of
from symcausal.read.files import kind_of, read_claims
from symcausal.read.problem import Options
from symcausal.syntax.derivations import Side, WrittenChain
from tests.benchmarks.harmless import is_harmless
from tests.benchmarks.slips import KINDS, Edit, edits_in

EXAMPLES = Path(__file__).parents[2] / "docs/examples/documents"
CAUGHT = ("refuted", "likely slip", "new equation needed", "new ordinary need")
MISSED = ("no new need", "proved", "undecided", "unreadable", "no longer a step")


class Target(NamedTuple):
    """A step that holds, and the state of its section just before its chain."""

    document: "Document"
    step: CheckedStep
    side: Side  # its right side, by whose place it is found again
    section: int
    division: int  # its place among `sections_of`
    before: Section


class Slip(NamedTuple):
    kind: str
    target: Target
    edit: Edit


def snapshot(state):
    """A section that can go on alone. What its containers hold is never changed, so that is shared."""
    twin = copy(state)
    for name, value in vars(state).items():
        is_container = isinstance(value, list | dict | set)
        vars(twin)[name] = copy(value) if is_container else snapshot(value) if name == "_numbers" else value
    return twin


def unstated(step):
    return [need for need in step.decision.needs if not need.stated]


def holds(step):
    """Any change gives a new need to a step that is its own, and few make a `!=` false. Neither counts."""
    is_doubtful = any(need.is_special or isinstance(need.assumption, Relation) for need in unstated(step))
    return step.decision.verdict in ("proved", "conditional") and step.link.affirmed and not is_doubtful


def outcome(before, after):
    if after is None:
        return "no longer a step"
    if after.decision.verdict != "conditional":
        return after.decision.verdict
    known = {need.claim for need in unstated(before)}
    gained = [need for need in unstated(after) if need.claim not in known]
    if any(need.is_likely_slip for need in gained):
        return "likely slip"
    if any(isinstance(need.assumption, Relation) for need in gained):
        return "new equation needed"
    return "new ordinary need" if gained else "no new need"


class Document:
    def __init__(self, path, folder):
        self.folder = folder  # its project's, where macros are looked for
        self.source = Source.read(path)
        self.kind = kind_of(self.source)

    def choices(self):
        """Each step that holds, with the slips that fit its right side, and its left if it is the first."""
        os.chdir(self.folder)
        reading = read_claims(self.source, Options())
        sections, _ = sections_of(scan(self.source, self.kind).parts)
        pairs = {
            side.place: (side, [side, *item.sides[: at == 1]], division)
            for division, section in enumerate(sections)
            for item in section.items
            if isinstance(item, WrittenChain)
            for at, side in enumerate(item.sides)
            if at
        }
        states, targets = defaultdict(lambda: Section(work_for(reading))), {}
        for chain in (chain for chain in reading.chains if chain.is_open):
            targets |= dict.fromkeys((link.place for link in chain.links), snapshot(states[chain.section]))
            states[chain.section].check(chain)
        for number, state in states.items():
            for step in (step for checked in state.chains for step in checked.steps):
                place = step.link.place
                if holds(step) and place in pairs and place.path == self.source.path:
                    right, sides, division = pairs[place]
                    edits = [e for side in sides if side.source is right.source for e in edits_in(side)]
                    yield Target(self, step, right, number, division, targets[place]), edits

    def judged(self, slips):
        """The step that each slip leaves, or None. They lie in different sections, and share one reading."""
        slips = sorted(slips, key=lambda slip: -slip.edit.start)
        texts = {slip.target.side.source.cell: slip.target.side.source.text for slip in slips}
        for _, target, (_, start, end, new) in slips:
            cell = target.side.source.cell
            texts[cell] = texts[cell][:start] + new + texts[cell][end:]
        chains = []
        os.chdir(self.folder)
        outline = partial(sections_in_reach, {slip.target.division for slip in slips})
        with suppress(InputError), patch("symcausal.read.documents.chains.sections_of", outline):
            chains = read_claims(Source(self._text(texts), self.source.path), Options()).chains
        for slip in slips:
            side = slip.target.side
            edits = [other.edit for other in slips if other.target.side.source is side.source]
            ends = (
                at + sum(len(edit.new) - edit.end + edit.start for edit in edits if edit.end <= at)
                for at in (side.at, max(lexeme.end for lexeme in side.lexemes))
            )
            span = Source(texts[side.source.cell], self.source.path, side.source.cell).place(*ends)
            yield slip, step_at(span, chains, slip.target)

    def _text(self, texts):
        if self.kind != "notebook":
            return texts[None]
        notebook = json.loads(self.source.text)
        for cell, text in texts.items():
            notebook["cells"][cell - 1]["source"] = text
        return json.dumps(notebook)


def sections_in_reach(wanted, parts):
    """The outline with no formulas in the sections whose premises can't reach a wanted one."""
    sections, count = sections_of(parts)
    kept, level = [], -1  # going backward, a section is in reach if it is larger than all since a wanted one
    for at, section in reversed(list(enumerate(sections))):
        size = section.items[0].level if at else -1
        if at in wanted or size < level:
            level = size
        else:
            items = [item for item in section.items if not isinstance(item, WrittenChain | TableNumbers)]
            section = section._replace(items=items)
        kept.append(section)
    return kept[::-1], count


def step_at(span, chains, target):
    def is_there(link):
        place = link.place
        is_within = (span.line, span.column) <= (place.line, place.column) < span.stop
        return is_within and (place.path, place.cell) == (span.path, span.cell)

    first = next((at for at, chain in enumerate(chains) if any(map(is_there, chain.links))), None)
    if first is None:
        return None
    state = snapshot(target.before)
    # A lone equation is a premise, and no step, if the rest of its section uses it.
    for chain in chains[first:] if len(chains[first].links) == 1 else [chains[first]]:
        if chain.section == chains[first].section:
            state.check(chain)
    return next((step for checked in state.chains for step in checked.steps if is_there(step.link)), None)


def draws(choices, kind, chance):
    """Every step that a kind fits is as likely to get it, and gets it at most once."""
    fitting = [(target, [edit for edit in edits if edit.kind == kind]) for target, edits in choices]
    fitting = [pair for pair in fitting if pair[1]]
    for target, edits in chance.sample(fitting, len(fitting)):
        yield Slip(kind, target, chance.choice(edits))


def planted(choices, count, seed):
    """As many slips of each kind, each with its step and whether it is harmless and so is drawn again."""
    chance = random.Random(seed)
    supply = {kind: draws(choices, kind, chance) for kind in KINDS}
    wanted = Counter(dict.fromkeys(KINDS, count // len(KINDS)))
    while slips := [slip for kind in KINDS for slip in islice(supply[kind], wanted[kind])]:
        for slip, after in judged(slips):
            is_true = bool(after) and is_harmless(slip.target.step.link, after.link)
            wanted[slip.kind] -= not is_true
            yield slip, after, is_true


def judged(slips):
    by_document = defaultdict(lambda: defaultdict(list))
    for slip in slips:
        by_document[slip.target.document][slip.target.section].append(slip)
    for document, sections in by_document.items():
        for batch in zip_longest(*sections.values()):
            yield from document.judged(filter(None, batch))


def show(slip, after, result):
    text, (kind, start, end, new) = slip.target.side.source.text, slip.edit
    place = slip.target.step.link.place
    print(f"{result}: {place.path}, {place.where}, {kind}")
    print(
        "   ", *f"{text[max(0, start - 70) : start]}«{text[start:end]} → {new}»{text[end : end + 70]}".split()
    )
    if after and after.decision.limit:
        print(f"    {after.decision.limit}")
    for label, step in (("before", slip.target.step), ("after", after)):
        for need in step.decision.needs if step else ():
            print(f"    {label}: {need.claim}{' (stated)' * bool(need.stated)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="*", default=sorted(EXAMPLES.glob("*.*")))
    parser.add_argument("--corpus", type=Path, help="the folder that holds each document's repository")
    parser.add_argument("--slips", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="list each slip that wasn't caught")
    options = parser.parse_args()
    gc.set_threshold(100_000, 50, 1000)  # every document stays in memory
    choices = []
    here, corpus = Path.cwd(), options.corpus and options.corpus.resolve()
    for path in [Path(each).resolve() for each in options.documents]:
        with suppress(InputError):  # it has nothing to check
            document = Document(path, corpus / path.relative_to(corpus).parts[0] if corpus else here)
            choices += document.choices() if document.kind != "worksheet" else ()
    counts, harmless = defaultdict(Counter), Counter()
    for slip, after, is_true in planted(choices, options.slips, options.seed):
        result = outcome(slip.target.step, after)
        if is_true:
            harmless[result] += 1
            continue
        counts[result][slip.kind] += 1
        if options.show and result in MISSED:
            show(slip, after, result)
    print(f"{len(choices)} steps hold, in {len({target.document for target, _ in choices})} documents")
    print(f"{'':20}", *(f"{kind:>7}" for kind in (*KINDS, "all")))
    for result in CAUGHT + MISSED:
        print(f"{result:20}", *(f"{counts[result][kind]:7}" for kind in KINDS), f"{counts[result].total():7}")
    print(f"{harmless.total()} edits left their step true and were drawn again: {dict(harmless)}")
    caught, total = (sum(counts[each].total() for each in results) for results in (CAUGHT, counts))
    print(f"{caught} of {total} are refuted or gain an unstated need")


if __name__ == "__main__":
    main()
