"""Which of a file's labels number its answers, since steps and lists have numbers too."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from symcausal.formats.documents.parts import EXERCISE, ITEM
from symcausal.grading.labels import Label
from symcausal.grading.lines import TextLine

Labels = dict[int, Label]  # by the position of the line


def numbering(lines: Sequence[TextLine], labels: Labels, count: int) -> Labels:
    """The labels that open the answers to `count` questions. Empty if it isn't plain which do."""
    worded = worded_labels(labels)
    if count == 1 or any(label.question is not None for label in worded.values()):
        return worded
    bare = {at: label for at, label in labels.items() if not (label.has_keyword or label.is_loose)}
    headings = _outer_list({at: label for at, label in bare.items() if lines[at].is_heading})
    # Of two lists, the one that starts first holds the other.
    lists = filter(None, [_outer_list(bare), *_automatic(lines, labels, count)])
    found = headings or min(lists, key=min, default={})
    if found:
        return found | worded
    loose = {at: label for at, label in labels.items() if label.is_loose and label.question is not None}
    return loose if [label.question for label in loose.values()] == list(range(count)) else {}


def worded_labels(labels: Labels) -> Labels:
    """Those like "Problem 2". One that opens a sentence only refers to a question that has a plainer one."""
    worded = {at: label for at, label in labels.items() if label.has_keyword}
    plain = {label.number for label in worded.values() if not label.is_loose}
    return {at: label for at, label in worded.items() if not (label.is_loose and label.number in plain)}


def _outer_list(labels: Labels) -> Labels:
    """The labels that name each question at most once, without the steps that are numbered under them."""
    if not labels:
        return {}
    style = labels[min(labels)].style
    is_one_list = all(before.number < after.number for before, after in pairwise(labels.values()))
    pending = [(at, label) for at, label in reversed(labels.items()) if is_one_list or label.style == style]
    found: Labels = {}
    taken: set[int | None] = {None}
    last = 0
    while pending:
        steps: list[Label] = []
        while found and len(steps) < len(pending) and pending[-1 - len(steps)][1].number == len(steps) + 1:
            steps.append(pending[-1 - len(steps)][1])
        if steps[1:]:
            del pending[-len(steps) :]
            is_next = steps[-1].number > last and not steps[-1].is_step and steps[-1].question is not None
            if is_next and not (pending and pending[-1][1].number <= steps[-1].number):
                return {}  # the last of these may as well open the next answer
            continue
        at, label = pending.pop()
        if label.is_step:
            continue
        if label.question in taken:
            return {}
        found[at], last = label, label.number
        taken.add(label.question)
    return found


def _automatic(lines: Sequence[TextLine], labels: Labels, count: int) -> Iterator[Labels]:
    """Lists with an item for each question, which LaTeX or Markdown numbers itself."""
    for level in (EXERCISE, ITEM):
        items = [
            at
            for at, line in enumerate(lines)
            if line.level == level and (line.text.text[:1] == "\\" or line.text.text in ("1.", "1)"))
        ]
        has_own_labels = any(at + 1 in labels and lines[at + 1].text.text[:1] == "[" for at in items)
        is_counted = any(lines[at].level == level and label.number > 1 for at, label in labels.items())
        if len(items) == count and not (has_own_labels or is_counted):
            yield {at: Label(n, len(lines[at].text.text), n + 1) for n, at in enumerate(items)}
