"""python -m tests.soundness COUNT [FIRST_SEED] [KIND or GROUP ...]

Judges COUNT cases of each kind and prints a Markdown table. Wrong and unjudged cases go to standard error.
A case is undefined where it is rightly left undecided, since a side divides by zero.
The exit status is 1 if any is wrong.
"""

import sys
import time
from collections import Counter

from tests.soundness import GROUPS, tally

COLUMNS = ("proved", "conditional", "refuted", "undefined", "undecided", "unreadable", "wrong")
EXAMPLES = 5


def row(*cells):
    print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in cells), "|", flush=True)


def main(how_many, first_seed="0", *names):
    kinds = {kind: {group, kind.__name__} for group, members in GROUPS.items() for kind in members}
    if unknown := set(names).difference(*kinds.values()):
        return f"no such kind or group: {', '.join(sorted(unknown))}"
    row("Kind", "Cases", *map(str.capitalize, COLUMNS), "CPU seconds")
    row(*["---"] * (len(COLUMNS) + 3))
    totals = Counter()
    for kind in (kind for kind, labels in kinds.items() if not names or labels & set(names)):
        start = time.process_time()
        verdicts, wrong, unjudged = tally(kind, int(how_many), int(first_seed))
        seconds = round(time.process_time() - start)
        row(f"`{kind.__name__}`", verdicts.total(), *(verdicts[column] for column in COLUMNS), seconds)
        for label, cases in (("WRONG", wrong), ("unjudged", unjudged[:EXAMPLES])):
            sys.stderr.writelines(f"{label}: {case}\n" for case in cases)
        totals += verdicts
    row("All", totals.total(), *(totals[column] for column in COLUMNS), round(time.process_time()))
    return bool(totals["wrong"])


sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
