"""Writes the manual's page on rules from their definitions: `python -m tests.rules_page > docs/rules.md`."""

from symcausal.rules.catalog import RULES

PAGE = """# Rules

These are the names for a step's reason: cite one after `by`, and `check` says whether it fits the step. Printed proofs use the
same names.

```causal
graph: Z -> X -> Y; Z -> Y

P(y|do(x))
  = sum_<z> P(y|do(x),z) P(z|do(x))   by total probability
  = sum_<z> P(y|do(x),z) P(z)         by rule 3
  = sum_<z> P(y|x,z) P(z)             by rule 2
```

Each rule holds in both directions. The first column is its name in JSON.

| Name | Cite it as | Statement | Condition |
|---|---|---|---|
{rows}

A step between numbers alone is named `arithmetic`.

## How steps are named

`check` names the rules behind a true step whether or not you cite any. It looks for a chain of single rules from one side to the
other, which JSON lists as `moves`. If it finds none, `rules` has only what the proof could not do without: an independence, an
assumed equation, or consistency. It looks for no chain behind an inequality, or a step in which more than 40 terms change.

## Printed proofs

A line of a [printed proof](typesetting.md#proofs) may use its rule several times, as for both arms of a contrast. Uses are taken
together if their conditions differ only in values. In a proof of over ten lines, up to four different conditions may share a line.

Before a proof is shown, each single use is checked again: it must be an instance of its rule, leave the other terms alone, and be
proved by the [kernel](kernel.md). If one fails, the proof is not shown. In JSON a step has these further keys:

| Key | Meaning |
|---|---|
| `conditions` | The independencies that the line uses. `condition` is the first of them. |
| `position` | The way down to the smallest part of the line before that holds the change, as a list of child numbers from 0. In `sum_<z> A B`, `B` is at `[0, 1]`. |
| `backward` | Whether the statement in the table is read from right to left. Algebra and its like count as forward when they lengthen a line. Of several uses, the first decides. |

## Reasons

A cited reason gets its own status.

| Status | When |
|---|---|
| `ok` | What is cited plays a part in the step, if not all of it. The other moves are listed. |
| `wrong` | Something cited plays no part, or its condition fails, or the step is false. |
| `absent` | No reason is given. |
| `unrecognised` | The words cite nothing known, or the checker can't tell. This is never held against a step. |

- The usual synonyms count: "rule II", "d-separation", "product rule", "sum out Z", "condition on Z".
- Bayes' rule, the chain rule and the definition of a conditional stand for one another, and so do marginalization and total
  probability. "Chain rule", "algebra" and "definition" cover any step that needs no graph or assumption.
- A cited independence must hold in the graph, or follow from the assumptions, and account for the change.
  Beside a rule, as in `by rule 2: Y _||_ X | Z`, it is said of that rule's cut graph.
- In a sentence of your own, a rule's name may be an ordinary word, so only a numbered rule or a stated
  independence can make it `wrong`.

| Cited | Right for |
|---|---|
| back-door, adjustment, standardization | A step that turns an effect into a term with its treatment observed, beside covariates that allow it. Marginalization alone is a wrong reason for that step. |
| front-door | A step that brings in `P(y\\|x',z)` under a sum over `x'`, beside `P(z\\|x)`. |
| g-formula | An adjustment, a truncated factorization, or a step that uses exchangeability. |
| exchangeability, ignorability | A step that uses an independence, an assumed equation, or rule 2. |
| parallel trends, monotonicity, assumption | A step that uses what was assumed. The checker doesn't know which assumption bears the name. |
| variance, covariance | A step on means that needs no assumption. |
| normalization | Summing out, dividing by a total, or cancelling or dropping a constant. |

In a document, a remark beside a true step is `wrong` in three cases only:

- It cites one rule of the do-calculus, and the step is just another.
- It names the back-door formula for the front-door one, or the reverse.
- It states an independence that the graph contradicts, in a step that changes no intervention.
"""


def _cell(text, is_code):
    escaped = text.replace("|", "\\|")
    return f"`{escaped}`" if is_code and text else escaped.replace("_", "\\_")


def page():
    cells = ((rule.name, rule.title, rule.statement, rule.condition) for rule in RULES.values())
    rows = (" | ".join(map(_cell, row, (True, False, True, False))) for row in cells)
    return PAGE.format(rows="\n".join(f"| {row} |" for row in rows))


if __name__ == "__main__":
    print(page(), end="")
