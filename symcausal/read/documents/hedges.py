"""Words beside a premise that keep it from counting as stated. They never change how it is read."""

import re

_ASKED = r"\b(?:show|prove|verify|check|derive|disprove|whether|is it true)"
_VERBS = "assum|suppos|impl|entail|guarantee|requir|conclud|claim|know|need|have|mean|follow|true|the case"
_DENIED = rf"(?:\b(?:not|cannot|never|without|no longer)|n['’]t) (?:\w+ly )?(?:{_VERBS})\w*"
_SUBJECT = r"(?: that)?(?: the)?(?: events| (?:random )?variables)?[\s:*_]*$"
_BEFORE = re.compile(rf"(?:{_ASKED}|{_DENIED}){_SUBJECT}".replace(" ", r"\s+"), re.IGNORECASE)
_SUPPOSED = re.compile(r"\s*(?:implies|entails|gives|\$?\\(?:Rightarrow|implies))")
_AFTER = re.compile(r"\s*(?:\?|fails|is\s+(?:false|violated|not\s+true)|(?:does|need|may)\s*n[o'’]t\s+hold)")
_CONFOUNDING = re.compile(
    r"common\s+cause|confound(?:s|ed|ers?\s+(?:of|for|between))|(?:hidden|un\w+ed|latent)\s+(?:confound|cause)"
)


def is_hedged(before: str, after: str) -> bool:
    """Whether a statement is asked for or denied. In "show that A implies B", A is supposed."""
    return bool(_AFTER.match(after) or (_BEFORE.search(before[-80:]) and not _SUPPOSED.match(after)))


def mentions_a_confounder(before: str, after: str) -> bool:
    """Whether the paragraph around some arrows speaks of a common cause, which they may leave out."""
    return bool(_CONFOUNDING.search(before.rpartition("\n\n")[2] + " " + after.partition("\n\n")[0]))
