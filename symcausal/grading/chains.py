"""The chains of one answer, from its typed lines and its LaTeX."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from symcausal.base.allowance import charge
from symcausal.base.errors import InputError, Place
from symcausal.base.parsing import TERM
from symcausal.base.source import Excerpt, excerpt
from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.goal import unavailable
from symcausal.elaborate.context import Context
from symcausal.expr.nodes import Expectation, Prob
from symcausal.formats.documents.parts import Formula
from symcausal.grading.lines import expansion
from symcausal.grading.marks import MarkedAnswer, Remark, unreadable
from symcausal.grading.questions import AskedFormula
from symcausal.grading.typed import Typed, read_typed
from symcausal.prover.prove import proves
from symcausal.read.problem import Problem
from symcausal.read.reasons import read_reason
from symcausal.read.statement import Statement
from symcausal.read.worksheet import read_chains
from symcausal.rules.blocks import key

_TRYING_WORK = 300  # of reading two rows, in the units of the allowance
_RIVALS = 4  # the latest chains, which a row may go on from
_COMPARED = 500  # characters of two rows


def chains_of(answer: MarkedAnswer) -> list[Chain]:
    """Of an answer's declarations, only those of new names have any effect."""
    scene = answer.question.scene()
    typed = read_typed([line.text for line in answer.lines if line.is_typed], scene.problem.context)
    for statement in typed.declarations:
        try:
            scene.declare([statement])
        except InputError as error:
            answer.remarks.append(unreadable(error))
    rows, mentioned = _in_chains(typed, scene.problem)
    chains = [_as_result(chain, answer) for chain in read_chains(rows, scene.problem, scene.origin)]
    if formulas := [formula for line in answer.lines for formula in line.formulas]:
        from symcausal.read.documents.chains import read_parts  # a worksheet needs none of it

        reading, context = read_parts([*formulas], scene), replace(scene.problem.context, is_document=True)
        chains += (
            replace(chain, links=tuple(_with_reason(link, context) for link in chain.links))
            for chain in reading.chains
        )
        answer.remarks += (
            unreadable(InputError("this couldn't be read", each.place)) for each in reading.skipped
        )
    lone = [(row, row.text.place()) for row in mentioned] + [*filter(None, map(_lone_formula, formulas))]
    for row, place in lone[-_RIVALS:] if isinstance(answer.question.asked, AskedFormula) else ():
        for chain in read_chains([row], scene.problem, scene.origin):
            if isinstance(first := chain.links[0], Unreadable):
                chain = _as_result(
                    replace(chain, line=place.line, links=(replace(first, place=place),)), answer
                )
                chains += [chain] * isinstance(chain.links[0], Link)
    answer.remarks += [Remark("ignored", [note]) for note in scene.notes]
    return chains


def _lone_formula(formula: Formula) -> tuple[Statement, Place] | None:
    """A formula in LaTeX without any name before it, if it has a term and is one line."""
    text = expansion(formula).replace("&", " ").rstrip(" \n.,")
    name, _, rest = text.partition("=")
    text = rest if rest and not TERM.search(name) else text
    return (
        (Statement("", excerpt(text)), formula.text.place())
        if TERM.search(text) and "\\\\" not in text
        else None
    )


def _as_result(chain: Chain, answer: MarkedAnswer) -> Chain:
    """A formula that stands alone, or after a name such as "ATE =", is the result if it equals the query."""
    first, asked = chain.links[0], answer.question.asked
    if isinstance(first, Unreadable):
        formula = first.alone
    else:
        formula = first.right if first.uses_definition and key(first.left) == key(first.right) else None
    if formula and isinstance(asked, AskedFormula) and not unavailable(formula, chain):
        query = asked.outcome.query
        if key(formula) != key(query) and proves(query, formula, chain.setting):
            return replace(chain, links=(Link(query, formula, first.place), *chain.links[1:]))
    return chain


def _with_reason(link: Link | Unreadable, context: Context) -> Link | Unreadable:
    """A reason may follow the dollar that ends a step."""
    line, column = link.place.stop
    rest = link.place.source_line[column - 1 :].lstrip("$\\)], ") if line == link.place.line else ""
    if isinstance(link, Unreadable) or link.reason or not rest.startswith(("by ", "using ")):
        return link
    words = rest.removeprefix("by ").partition("$")[0].partition(". ")[0].partition(",")[0]
    return replace(link, reason=read_reason(excerpt(words), context))


def _in_chains(typed: Typed, problem: Problem) -> tuple[list[Statement], list[Statement]]:
    """The rows, with each that starts with = put after the one that it goes on from; and lone expressions.

    Where a sentence with an equation of its own comes between, that is the latest row that it equals.
    """
    chains: list[list[Statement]] = []
    rivals: list[list[Statement]] = []  # the latest first
    for row in typed.rows:
        home: list[Statement] | None = None
        if row.continues_chain and rivals:
            above = rivals[0][-1]
            is_next = (
                id(above) not in typed.asides and row.text.place().line <= above.text.place().stop[0] + 1
            )
            followed = (
                chain for chain in rivals if is_next or not rivals[1:] or _follows(chain[-1], row, problem)
            )
            home = (
                rivals[0]
                if is_next or not rivals[1:]
                else next(followed, None) or _likeliest(rivals, row, typed)
            )
        elif not row.has_relation:  # "so the answer is ..." is a step, if it is true
            text, start = row.text, row.text.offsets[0]
            step = Statement("", Excerpt(f"= {text.text}", text.source, [start, start, *text.offsets]))
            home = next(
                (chain for chain in rivals if _follows(chain[-1], step, problem, is_unsigned=True)), None
            )
            row = step if home else row
        if home is None:
            chains.append(home := [])
        home.append(row)
        rivals = [home, *(chain for chain in rivals if chain is not home)][:_RIVALS]
    rows = [row for chain in chains if chain[1:] or chain[0].has_relation for row in chain]
    return rows, [chain[0] for chain in chains if not (chain[1:] or chain[0].has_relation)]


def _follows(above: Statement, row: Statement, problem: Problem, is_unsigned: bool = False) -> bool:
    """With no sign written, a single term or the same line again is only mentioned."""
    charge(_TRYING_WORK)
    *_, chain = read_chains([replace(above, reason=None), replace(row, reason=None)], problem, "")
    link = next((link for link in chain.links if link.place[1:3] >= row.text.place()[1:3]), None)
    if not isinstance(link, Link):
        return False
    if is_unsigned and (isinstance(link.right, Prob | Expectation) or key(link.left) == key(link.right)):
        return False
    return proves(link.left, link.right, chain.setting)


def _likeliest(rivals: Sequence[list[Statement]], row: Statement, typed: Typed) -> list[Statement]:
    """For a false row: the most similar of the latest chain outside a sentence, and those since."""
    count = next((at for at, chain in enumerate(rivals, 1) if id(chain[-1]) not in typed.asides), None)

    def likeness(chain: list[Statement]) -> float:
        last_side = chain[-1].text.text.rpartition(" = ")[2]
        return SequenceMatcher(None, last_side[:_COMPARED], row.text.text[:_COMPARED]).ratio()

    return max(rivals[:count], key=likeness)
