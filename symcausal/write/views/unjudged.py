"""Chains as their author wrote them, with no verdict."""

from symcausal.checker.claims import Chain, Link, Reason
from symcausal.expr.names import Names
from symcausal.rules.catalog import title
from symcausal.write.document import (
    Block,
    Display,
    Equations,
    Line,
    Math,
    joined,
    statement,
)
from symcausal.write.typeset import remarked
from symcausal.write.views.steps import link_claim


def unjudged(chain: Chain) -> Block:
    """A chain with its author's own reasons."""
    links = [link for link in chain.links if isinstance(link, Link)]
    claims = [link_claim(link, chain.names, _reason(link.reason, chain.names)) for link in links]
    if isinstance(first := claims[0], Math):
        return Display(remarked(first, _reason(links[0].reason, chain.names)))
    return first._replace(rows=[claim.rows[0] for claim in claims if isinstance(claim, Equations)])


def _reason(reason: Reason | None, names: Names) -> Line:
    if reason is None or not reason.independencies:
        return reason.text if reason else ""
    rules = ", ".join(map(title, reason.cited)) + ": " * bool(reason.cited)
    return [rules, *joined("; ", [[statement(claim, names)] for claim in reason.independencies])]
