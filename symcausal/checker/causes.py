"""The likely cause of a false step."""

from collections.abc import Sequence

from symcausal.checker.claims import Link
from symcausal.checker.decide import Need
from symcausal.checker.reasons import false_independence, misuse
from symcausal.checker.scope import declaration, variables_about
from symcausal.expr.assumptions import Assumption, Values
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import Expectation, Independence, Number, Prob, has_terms, is_causal
from symcausal.graph.separation import open_path
from symcausal.kernel.setting import Setting
from symcausal.rules.obstacles import Obstacle, lacking_values


def path_against(claims: Sequence[Assumption], setting: Setting) -> Obstacle | None:
    """The path by which the graph contradicts a need."""
    graph = setting.graph
    for claim in claims:
        if not (graph and isinstance(claim, Independence) and claim.is_plain):
            continue
        if set(variables_about(claim)) <= set(graph.names) and (path := open_path(graph, claim)):
            return Obstacle("", [f"open path: {path}"], None, claim, path, code="open-path")
    return None


def why_false(link: Link, setting: Setting, needs: Sequence[Need]) -> Obstacle | None:
    """The likely cause of a false step in a worksheet."""
    assumptions, reason = [need.assumption for need in needs], link.reason
    values = [each for each in assumptions if isinstance(each, Values)]
    claims = [each for each in assumptions if isinstance(each, Independence)]
    if values and len(values) == len(needs):
        obstacle = lacking_values([each.variable for each in values])
        if all(each.values == BINARY for each in values):
            return obstacle
        return obstacle._replace(advice=f"it holds with {'; '.join(map(declaration, needs))}")
    is_certain = isinstance(link.right, Number) and link.right.value in (0, 1)
    if isinstance(link.left, Prob | Expectation) and not has_terms(link.right) and not is_certain:
        advice = "this was read as a law; to state a number, start the line with let"
        return Obstacle("", [], advice, code="number-read-as-law")
    if len(claims) == len(needs) and not all(claim.is_plain for claim in claims):
        source = "the graph" if setting.graph else "what is assumed"
        advice = f"it holds with assume: {'; '.join(need.claim for need in needs)}"
        headline = f"the step needs an assumption that doesn't follow from {source}"
        return Obstacle(headline, [], advice, claims[0], code="missing-assumption")
    if setting.graph is None and not setting.potential and is_causal(link.left, link.right):
        advice = "no graph was given, so the claim was read as one about every causal model"
        return Obstacle("", [], advice, code="no-graph")
    if reason:
        found = (false_independence(claim, reason, (), setting) for claim in reason.independencies)
        if problem := misuse(link, reason, setting) or next(filter(None, found), None):
            return problem
    return misuse(link, None, setting)
