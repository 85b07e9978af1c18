"""Judging a cited reason. One that explains part of a true step is right."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from symcausal.checker.claims import Link, Reason
from symcausal.checker.explain import Explanation, forbidden_exchanges, only_exchange
from symcausal.expr.binding import all_symbols, without_means
from symcausal.expr.names import fold
from symcausal.expr.nodes import Independence, Prob, is_counterfactual, terms_of, variables_in, variables_of
from symcausal.expr.printer import describe
from symcausal.expr.worlds import parts
from symcausal.graph.separation import holds, open_path
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_independence
from symcausal.rules import probability as laws
from symcausal.rules.catalog import CALCULUS, PRODUCT_LAWS, SUM_LAWS, citation_spans, title
from symcausal.rules.means import means_in
from symcausal.rules.obstacles import Obstacle, confounding_edge, obstacle
from symcausal.rules.steps import Step

ReasonStatus = Literal["ok", "wrong", "absent", "unrecognised"]

_OBSERVATIONS = {"rule1", "independence"}
_ACTIONS = {"rule2", "rule3", "truncated_factorization"}
_SUBSCRIPTS = {"consistency", "exclusion"}
# For each thing cited, the moves of which one must be in the step.
_SHOWN_BY = {
    **dict.fromkeys(_OBSERVATIONS, _OBSERVATIONS),
    **dict.fromkeys(PRODUCT_LAWS, PRODUCT_LAWS | {"total_probability", "iterated_expectation"}),
    **dict.fromkeys(SUM_LAWS, SUM_LAWS),
    "do-calculus": CALCULUS | _ACTIONS,
    "back-door adjustment": {"rule2", "truncated_factorization"},
    "front-door adjustment": {"rule2"},
    "exchangeability": {"independence", "rule2"},
    "exclusion": {"exclusion", "rule3"},
}
_NUMBERED = {"rule1", "rule2", "rule3"}
_FILLERS = {*"the and then rule law theorem formula criterion using applying apply twice again step".split()}
_DENIAL = re.compile(r"\b(not|rather than|instead of)\s+(by\s+|the\s+)?$", re.IGNORECASE)
# Every rule of the do-calculus rests on d-separation, and the chain rule conditions too.
_VAGUE = re.compile(r"d-?\s?sep\w*|condition(ing)? on \S+", re.IGNORECASE)
_CUT_IN_WORDS = re.compile(
    r"remov|delet|cut|mutilat|manipulat|modified|interven|\bdo\s*\(|\bin G", re.IGNORECASE
)

# With subscripts in place of do, these results rest on other rules.
_OF_COUNTERFACTUALS = {
    **dict.fromkeys(
        ("back-door adjustment", "truncated_factorization", "rule2"), _ACTIONS | {"independence"}
    ),
    "rule3": {"rule3", "exclusion"},
    "exclusion": {"rule3", "exclusion"},
}


def judge_reason(
    link: Link, reason: Reason, explanation: Explanation, setting: Setting, is_open: bool = False
) -> tuple[ReasonStatus, Obstacle | None]:
    """The status of the reason for a step that was proved, and what is wrong with it."""
    if not reason.cited and not reason.independencies:
        return "unrecognised", None
    # A step may have been made by the rule that is cited, though another accounts for it too.
    if move := only_exchange(link.left, link.right, setting):
        explanation = explanation._replace(moves=[*explanation.moves, move])
    for claim in reason.independencies:
        if problem := false_independence(claim, reason, explanation.moves, setting):
            return "wrong", problem
    cited = [name for name in reason.cited if name not in _denied(reason)]
    idle = [name for name in cited if not _plays_a_part(name, link, explanation, setting)]
    firm = [title(name) for name in idle if name in _NUMBERED or not (is_open or _is_loose(reason, link))]
    if reason.independencies and not _suffice(reason.independencies, link, explanation, setting):
        firm += [describe(claim) for claim in reason.independencies if not _used(claim, explanation.moves)]
    if not firm:
        return "ok" if len(idle) < len(cited) or reason.independencies else "unrecognised", None
    if not (explanation.moves and explanation.is_complete) and _might_apply(reason, link):
        return "unrecognised", None
    return "wrong", misuse(link, reason, setting) or Obstacle(f"{firm[0]} does not account for this step", [])


def _denied(reason: Reason) -> set[str]:
    """What is named only to be ruled out, as in "rule 2 (not rule 3)"."""
    return {name for start, _, name in citation_spans(reason.text) if _DENIAL.search(reason.text[:start])}


def _is_loose(reason: Reason, link: Link) -> bool:
    """Whether the reason is prose, in which a rule's name may be an ordinary word that cites nothing."""
    words = reason.text
    for start, end, _ in citation_spans(words):
        words = words[:start] + " " * (end - start) + words[end:]
    variables = set(map(fold, variables_in(link.left, link.right)))
    others = {fold(word) for word in re.findall(r"[^\W\d_]{3,}", words)} - _FILLERS - variables
    is_vague = _VAGUE.fullmatch(reason.text) and (_interventions(link) or "cond" in reason.text.lower())
    return bool(is_vague or (others and not reason.independencies))


def misuse(link: Link, reason: Reason | None, setting: Setting) -> Obstacle | None:
    """The failed condition of a cited rule, or with no reason of any rule that the step looks like."""
    for exchange in forbidden_exchanges(link.left, link.right, setting):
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
    used = {move.rule for move in explanation.moves}
    if name == "truncated_factorization" and explanation.needs_setting and name not in used:
        # With no confounding, all that an intervention does follows from it.
        return bool(setting.graph and _interventions(link)) and not _confounding(link, setting)
    if name == "front-door adjustment":
        copies = (all_symbols(side) for side in (link.left, link.right))
        if all(len({symbol.variable for symbol in own}) == len(own) for own in copies):
            return False
    if name == "bayes" and explanation.needs_setting:
        used.discard("total_probability")
    if name == "substitution" and link.uses_definition:
        return True
    if name == "positivity":  # it lets one divide, and otherwise only goes with another reason
        reason = link.reason
        return not explanation.needs_setting or bool(reason and (reason.cited[1:] or reason.independencies))
    if not explanation.needs_setting and _only_rearranges(name, link, used):
        return True
    if is_counterfactual(link.left, link.right) and name in _OF_COUNTERFACTUALS:
        return not used.isdisjoint(_OF_COUNTERFACTUALS[name])
    # Every law of probability comes down to these, and people use their names that loosely.
    if name in ("chain_rule", "algebra", "substitution") and not explanation.needs_setting:
        return True
    return not used.isdisjoint(_SHOWN_BY.get(name, {name}))


def _only_rearranges(name: str, link: Link, used: set[str]) -> bool:
    """Whether a step of pure probability on expectations is of the kind that people give this name."""
    if name not in ("linearity", "iterated_expectation") or not means_in(link.left, link.right):
        return False
    if name == "linearity":
        return "iterated_expectation" not in used
    return "linearity" not in used and len(means_in(link.left)) != len(means_in(link.right))


def false_independence(
    claim: Independence, reason: Reason, moves: Sequence[Step], setting: Setting
) -> Obstacle | None:
    """Why a cited independence doesn't hold. Beside a rule, it is said of that rule's cut graph."""
    graph, is_cut = setting.graph, bool(claim.cut_into or claim.cut_out_of)
    if not claim.is_plain:
        if proves_independence(claim, setting):
            return None
        source = "the graph" if graph else "the assumptions"
        return Obstacle(f"{describe(claim)} is not a known consequence of {source}", [], None, claim)
    if (graph and holds(graph, claim)) or (not is_cut and proves(*claim.equation(), setting)):
        return None
    if graph is None:
        return Obstacle(f"{describe(claim)} is not among the assumptions or their known consequences", [])
    advice = None
    for move in moves:
        if not is_cut and move.condition and _used(claim, [move]):
            cut = claim._replace(cut_into=move.condition.cut_into, cut_out_of=move.condition.cut_out_of)
            if holds(graph, cut):
                # Rule 1 is an independence in the world of the intervention, and is often cited as just that.
                is_cited = any(move.rule in _SHOWN_BY.get(name, {name}) for name in reason.cited)
                if move.rule == "rule1" or is_cited or _CUT_IN_WORDS.search(reason.text):
                    return None
                advice = f"cite {title(move.rule)}, which needs only {describe(move.condition)}"
    path = open_path(graph, claim)
    return Obstacle(
        f"{describe(claim)} does not hold in the graph", [f"open path: {path}"], advice, claim, path
    )


def _generic(member: str) -> str:
    """A member of a statement without its values, so that `Y_{a}` covers `Y_{A=1}`."""
    variable, world, _ = parts(member)
    return f"{variable} {sorted(variables_of(world))}" if world else variable


def _used(claim: Independence, moves: Sequence[Step]) -> bool:
    """Whether the claim is, contains or is part of what some move needs. Set variables may go unmentioned."""
    for need in (move.condition for move in moves if move.condition):
        # Rule 2's condition is the graph's way to say that a potential outcome is independent.
        spelling = (lambda member: parts(member)[0]) if need.cut_out_of else _generic
        cited, needed = ([set(map(spelling, part)) for part in own[:3]] for own in (claim, need))
        for own in (cited, needed):
            own[2] -= set(need.cut_into)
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
