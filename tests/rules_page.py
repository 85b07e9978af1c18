"""Writes the manual's page on rules from their definitions: `python -m tests.rules_page > docs/rules.md`."""

from symcausal.rules.catalog import RULES

PAGE = """# Rules

Each rule holds in both directions. The table is generated from `symcausal/rules/catalog.py`.

| Name | Cite it as | Statement | Condition |
|---|---|---|---|
{rows}

A step between numbers alone is named `arithmetic`.

## Reasons

The checker names the rules behind a true step whether or not any is cited.
A cited reason gets its own status.

| Status | When |
|---|---|
| `ok` | Everything cited plays a part in the step, if not all of it. The other moves are listed. |
| `wrong` | Something cited plays no part, or its condition fails, or the step is false. |
| `absent` | No reason is given. |
| `unrecognised` | The words cite nothing known, or the step is undecided. This is never held against it. |

- The usual synonyms count: "rule II", "d-separation", "product rule", "sum out Z", "condition on Z".
- Bayes' rule, the chain rule and the definition of a conditional stand for one another, and so do
  marginalization and total probability. "Chain rule" and "algebra" cover any step that needs no graph.
- A cited independence must hold in the graph, or follow from the assumptions, and account for the change.
  Beside a rule, as in `by rule 2: Y _||_ X | Z`, it is said of that rule's cut graph.
- In a sentence of your own, a rule's name may be an ordinary word, so only a numbered rule or a stated
  independence can make it `wrong`.
- "Back-door" is right for a step that uses rule 2, and "front-door" for one that also sums over a second copy
  of a variable.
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
