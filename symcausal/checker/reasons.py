"""Judging a cited reason. One that explains part of a true step is right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from symcausal.checker.claims import Link, Reason
from symcausal.checker.explain import Explanation, forbidden_exchanges, other_move
from symcausal.expr.binding import without_means
from symcausal.expr.names import fold
from symcausal.expr.nodes import Independence, Prob, is_counterfactual, terms_of, variables_in, variables_of
from symcausal.expr.printer import describe
from symcausal.expr.worlds import parts
from symcausal.graph.separation import holds, open_path
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_independence
from symcausal.rules import probability as laws
from symcausal.rules.catalog import CALCULUS, PRODUCT_LAWS, SUM_LAWS, citation_spans, title
from symcausal.rules.formulas import (
    has_a_complement,
    has_several_treatments,
    is_a_union,
    is_back_door,
    is_front_door,
)
from symcausal.rules.means import means_in
from symcausal.rules.obstacles import Obstacle, confounding_edge, obstacle
from symcausal.rules.steps import Step

ReasonStatus = Literal["ok", "wrong", "absent", "unrecognised"]

_BACK_DOOR, _FRONT_DOOR = "back-door adjustment", "front-door adjustment"
_OBSERVATIONS = {"rule1", "independence"}
_ACTIONS = {"rule2", "rule3", "truncated_factorization"}
_SUBSCRIPTS = {"consistency", "exclusion"}
_NUMBERED = {"rule1", "rule2", "rule3"}
_COMPLEMENTS = {"complement", "inclusion_exclusion"}
_LAWS = {*PRODUCT_LAWS, *SUM_LAWS, *_COMPLEMENTS, "algebra", "linearity", "substitution"}
_ASSUMED = {"assumed_equation", "independence"}
# For each thing cited, the moves of which one must be in the step.
_SHOWN_BY = {
    **dict.fromkeys(PRODUCT_LAWS, PRODUCT_LAWS | {"total_probability", "iterated_expectation"}),
    **dict.fromkeys(SUM_LAWS, SUM_LAWS | _COMPLEMENTS),
    **dict.fromkeys(_COMPLEMENTS, _COMPLEMENTS | {"marginalization"}),
    **dict.fromkeys(("parallel trends", "assumed_equation"), _ASSUMED),
    "rule1": _OBSERVATIONS,
    "independence": _OBSERVATIONS | _ASSUMED,
    "do-calculus": CALCULUS | _ACTIONS,
    _BACK_DOOR: {"rule2"},
    _FRONT_DOOR: {"rule2"},
    "g-formula": {"truncated_factorization"},
    "exchangeability": _ASSUMED | {"rule2"},
    "exclusion": {"exclusion", "rule3", "assumed_equation"},
    "monotonicity": {"assumed_equation"},
    "substitution": {"substitution", "assumed_equation"},
    "assumption": _ASSUMED | CALCULUS | _SUBSCRIPTS,
    "normalization": {*SUM_LAWS, "bayes", "conditional", "complement", "proportionality", "algebra"},
    "linearity": {"linearity", "algebra", "substitution"},
}
# With subscripts in place of do, these rest on other rules.
_OF_COUNTERFACTUALS = {
    **dict.fromkeys(("g-formula", "truncated_factorization", "rule2"), _ACTIONS | {"independence"}),
    "rule3": {"rule3", "exclusion"},
}
# Ordinary words, and names that cover more than any one rule. They can be right, but never surely wrong.
_VAGUE = {"assumption", "normalization", "variance", "logarithm", "proportionality", "monotonicity"}
_FILLERS = {*"the and then rule law theorem formula criterion using applying apply twice again step".split()}
_FALSE = "false-independence"
_DENIALS = ("not", "rather than", "instead of")
_CUTS = ("remov", "delet", "cut", "mutilat", "manipulat", "modified", "interven", "do(", "do (", " in g")


def judge_reason(
    link: Link, reason: Reason, explanation: Explanation, setting: Setting, is_open: bool = False
) -> tuple[ReasonStatus, Obstacle | None]:
    """The status of the reason for a step that was proved, and what is wrong with it.

    In a document, which `is_open`, a remark may be loosely worded or rest on prose, so less is surely wrong.
    """
    if not reason.cited and not reason.independencies:
        return "unrecognised", None
    has_chain = bool(explanation.moves)
    # A step may have been made by the rule that is cited, though another accounts for it too.
    is_one_exchange = len(explanation.moves) == 1 and explanation.moves[0].condition
    if link.relation == "=" and not is_one_exchange and (move := other_move(link.left, link.right, setting)):
        explanation = explanation._replace(moves=[*explanation.moves, move])
    for claim in reason.independencies:
        if problem := false_independence(claim, reason, explanation.moves, setting):
            is_sure = not is_open or (problem.path and not (problem.advice or _interventions(link)))
            return ("wrong", problem) if is_sure else ("unrecognised", None)
    cited = [name for name in reason.cited if name not in _denied(reason)]
    idle = [name for name in cited if not _plays_a_part(name, link, explanation, setting)]
    is_partly_right = len(idle) < len(cited)
    if is_open:
        wrong = [title(name) for name in idle if _is_another_rule(name, reason, link, explanation, setting)]
    else:
        is_sure = _is_exact(reason, link)
        # Reading a union, a variance or the like uses laws that the chain doesn't show.
        has_more_laws = link.shown or (is_partly_right and not explanation.needs_setting)
        excused = _VAGUE | (_LAWS if has_more_laws else set())
        excused |= {_BACK_DOOR} if _BACK_DOOR in idle and _may_be_sequential(link, explanation) else set()
        wrong = [title(name) for name in idle if name in _NUMBERED or (is_sure and name not in excused)]
        if reason.independencies and not _suffice(reason.independencies, link, explanation, setting):
            wrong += [describe(one) for one in reason.independencies if not _used(one, explanation.moves)]
    if not wrong:
        is_used = not is_open or explanation.needs_setting
        return "ok" if is_partly_right or (reason.independencies and is_used) else "unrecognised", None
    if not has_chain and _might_apply(reason, link):
        return "unrecognised", None
    unaccounted = Obstacle(f"{wrong[0]} does not account for this step", [], code="wrong-reason")
    return "wrong", misuse(link, reason, setting) or unaccounted


def _is_another_rule(name: str, reason: Reason, link: Link, found: Explanation, setting: Setting) -> bool:
    """Whether the step is plainly one rule of the do-calculus or one named formula, and another is cited."""
    if name in _NUMBERED:
        used = {move.rule for move in found.moves} - {"algebra", "substitution"}
        return len(used) == 1 and used <= CALCULUS and bool(_interventions(link)) and len(reason.cited) == 1
    if name not in (_BACK_DOOR, _FRONT_DOOR) or not _is_exact(reason, link) or len(reason.cited) > 1:
        return False
    if name == _BACK_DOOR:
        return is_front_door(link.left, link.right)
    return is_back_door(link.left, link.right, setting) and "total_probability" in found.rules


def _may_be_sequential(link: Link, explanation: Explanation) -> bool:
    """Several treatments can be adjusted for one after another, which also goes by the back door's name."""
    exchanges = {"rule2", "independence", "truncated_factorization"}
    return has_several_treatments(link.left, link.right) and not exchanges.isdisjoint(explanation.rules)


def _denied(reason: Reason) -> set[str]:
    """What is named only to be ruled out, as in "rule 2 (not rule 3)"."""

    def denies(before: str) -> bool:
        words = " ".join(["", *_words(before)]).removesuffix(" the").removesuffix(" by")
        return words.endswith(tuple(f" {denial}" for denial in _DENIALS))

    return {
        name
        for start, _, name in citation_spans(reason.text)
        if denies(reason.text[max(0, start - 80) : start])
    }


def _words(text: str) -> list[str]:
    return "".join(letter if letter.isalpha() else " " for letter in text.lower()).split()


def _is_exact(reason: Reason, link: Link) -> bool:
    """Whether the reason is only citations. In a sentence, a rule's name may be an ordinary word."""
    words = _words(reason.text)
    # Every rule of the do-calculus rests on d-separation, and the chain rule conditions too.
    if len(words) == 3 and words[0] in ("condition", "conditioning") and words[1] == "on":
        return False
    if len(words) <= 2 and "".join(words).startswith("dsep") and _interventions(link):
        return False
    rest = reason.text
    for start, end, _ in citation_spans(rest):
        rest = rest[:start] + " " * (end - start) + rest[end:]
    variables = set(map(fold, variables_in(link.left, link.right)))
    others = {fold(word) for word in _words(rest) if len(word) > 2} - _FILLERS - variables
    return not others or bool(reason.independencies)


def misuse(link: Link, reason: Reason | None, setting: Setting) -> Obstacle | None:
    """The failed condition of a cited rule, or with no reason of any rule that the step looks like."""
    for exchange in forbidden_exchanges(link.left, link.right, setting, reason is not None):
        looks_like = {exchange.rule} if exchange.condition else _SUBSCRIPTS
        if reason is None or any(looks_like & _SHOWN_BY.get(name, {name}) for name in reason.cited):
            return obstacle(exchange, setting)
    if reason and "truncated_factorization" in reason.cited and (edge := _confounding(link, setting)):
        return Obstacle(f"truncated factorization doesn't apply across {edge}", [])
    return None


def _interventions(link: Link) -> list[Prob]:
    """The terms under an intervention that only one side has."""
    left, right = ([t for t in terms_of(without_means(side)) if t.do] for side in (link.left, link.right))
    return [term for term in left + right if term not in left or term not in right]


def _confounding(link: Link, setting: Setting) -> str | None:
    graph = setting.graph
    if graph is None:
        return None
    edges = (confounding_edge(graph, laws.factorized_variables(term, graph)) for term in _interventions(link))
    return next(filter(None, edges), None)


def _might_apply(reason: Reason, link: Link) -> bool:
    return _ACTIONS.isdisjoint(reason.cited) or bool(_interventions(link))


def _plays_a_part(name: str, link: Link, explanation: Explanation, setting: Setting) -> bool:
    used = {*(move.rule for move in explanation.moves), *explanation.rests_on}
    left, right, reason = link.left, link.right, link.reason
    if name == "substitution" and link.uses_definition:
        return True
    if not explanation.needs_setting:
        # Every law of probability comes down to the first three, and people use their names that loosely.
        # Positivity lets one divide.
        return (
            name in ("chain_rule", "algebra", "substitution", "positivity")
            or (name == "complement" and bool(link.shown) and any(map(has_a_complement, (left, right))))
            or (name == "inclusion_exclusion" and bool(link.shown) and any(map(is_a_union, (left, right))))
            or (name == "variance" and bool(means_in(left, right)))
            or not used.isdisjoint(_SHOWN_BY.get(name, {name}))
        )
    is_alone = not (reason and (reason.cited[1:] or reason.independencies))
    if name == "positivity":
        return not is_alone
    if name == _FRONT_DOOR:
        return is_front_door(left, right)
    if name in (_BACK_DOOR, "g-formula") and is_back_door(left, right, setting):
        return True
    if name == _BACK_DOOR:
        return False
    # With no confounding, all that an intervention does follows from the factorization.
    factorizes = name in ("truncated_factorization", "g-formula") and setting.graph and _interventions(link)
    if factorizes and not _confounding(link, setting):
        return True
    # A sum over a covariate that lets an intervention go is more than these two can claim.
    if name == "bayes" or (name == "marginalization" and is_alone and "rule2" in used):
        used.discard("total_probability")
    if is_counterfactual(left, right) and name in _OF_COUNTERFACTUALS:
        return not used.isdisjoint(_OF_COUNTERFACTUALS[name])
    return not used.isdisjoint(_SHOWN_BY.get(name, {name}))


def false_independence(
    claim: Independence, reason: Reason, moves: Sequence[Step], setting: Setting
) -> Obstacle | None:
    """Why a cited independence doesn't hold. Beside a rule, it is said of that rule's cut graph."""
    graph, is_cut = setting.graph, bool(claim.cut_into or claim.cut_out_of)
    if not claim.is_plain:
        if proves_independence(claim, setting):
            return None
        source = "the graph" if graph else "the assumptions"
        return Obstacle(
            f"{describe(claim)} is not a known consequence of {source}", [], None, claim, code=_FALSE
        )
    if graph and not all(name in graph.index for part in claim for name in part):
        graph = None  # one that a step needs has only that step's variables
    if (graph and holds(graph, claim)) or (not is_cut and proves(*claim.equation(), setting)):
        return None
    if graph is None:
        return Obstacle(
            f"{describe(claim)} is not among the assumptions or their known consequences", [], code=_FALSE
        )
    advice = None
    for move in moves:
        if not is_cut and move.condition and _used(claim, [move]):
            cut = claim._replace(cut_into=move.condition.cut_into, cut_out_of=move.condition.cut_out_of)
            if holds(graph, cut):
                # Rule 1 is an independence in the world of the intervention, and is often cited as just that.
                is_cited = any(move.rule in _SHOWN_BY.get(name, {name}) for name in reason.cited)
                if move.rule == "rule1" or is_cited or speaks_of_a_cut(reason.text):
                    return None
                advice = f"cite {title(move.rule)}, which needs only {describe(move.condition)}"
    path = open_path(graph, claim)
    return Obstacle(
        f"{describe(claim)} does not hold in the graph",
        [f"open path: {path}"],
        advice,
        claim,
        path,
        code=_FALSE,
    )


def speaks_of_a_cut(text: str) -> bool:
    return any(word in text.lower() for word in _CUTS)


def _generic(member: str) -> str:
    """A member of a statement without its values, so that `Y_{a}` covers `Y_{A=1}`."""
    variable, world, _ = parts(member)
    return f"{variable} {sorted(variables_of(world))}" if world else variable


def _used(claim: Independence, moves: Sequence[Step]) -> bool:
    """Whether the claim is, contains or is part of what some move needs. Set variables may go unmentioned."""
    for need in (move.condition for move in moves if move.condition):
        # Rule 2's condition is the graph's way to say that a potential outcome is independent.
        spelling = (lambda member: parts(member)[0]) if need.cut_out_of else _generic
        cited, needed = ([set(map(spelling, part)) for part in statement[:3]] for statement in (claim, need))
        for sets in (cited, needed):
            sets[2] -= set(need.cut_into)
        for (x, y, given), (a, b, condition) in ((cited, needed), (needed, cited)):
            if ((a <= x and b <= y) or (a <= y and b <= x)) and given <= condition <= x | y | given:
                return True
    return False


def _suffice(claims: Sequence[Independence], link: Link, explanation: Explanation, setting: Setting) -> bool:
    """Whether the step needs more than the laws of probability, and these claims are enough."""
    assumed = tuple(claim for claim in claims if not (claim.cut_into or claim.cut_out_of))
    if not explanation.needs_setting or all(_used(claim, explanation.moves) for claim in claims):
        return False
    if is_counterfactual(link.left, link.right) and proves(link.left, link.right, setting.bare):
        return False  # consistency alone does it
    return proves(link.left, link.right, replace(setting.bare, assumptions=assumed))
