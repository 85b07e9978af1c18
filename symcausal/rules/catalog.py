"""The rules' fixed names, how each is stated, and the words by which people cite it."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from symcausal.base.allowance import charge


class Rule(NamedTuple):
    name: str
    title: str
    statement: str
    condition: str
    cited_as: str  # a pattern, matched without regard to case


def _numbered(digit: str, roman: str, word: str, ordinal: str) -> str:
    number = r"(\d|i+|one|two|three)"
    listed = rf"({number}\s*(,|&|\+|/|and|then|, and)\s*)*"
    return rf"(rules?|r)[\s_~#-]*{listed}({digit}|{roman}|{word})|({ordinal}) rule"


RULES = {
    rule.name: rule
    for rule in (
        Rule(
            "rule1",
            "rule 1",
            "P(y|do(x),z,w) = P(y|do(x),w)",
            "Y _||_ Z | X, W once the arrows into X are removed",
            _numbered("1", "i", "one", "first|1st")
            + r"|(insert|delet|ignor|remov)\w* (of |an )?observations?",
        ),
        Rule(
            "rule2",
            "rule 2",
            "P(y|do(x,z),w) = P(y|do(x),z,w)",
            "Y _||_ Z | X, W once the arrows into X and out of Z are removed",
            _numbered("2", "ii", "two", "second|2nd") + r"|(action|intervention)\W+observation exchange",
        ),
        Rule(
            "rule3",
            "rule 3",
            "P(y|do(x,z),w) = P(y|do(x),w)",
            "Y _||_ Z | X, W once the arrows into X, and then into each Z that leads to no W, are removed",
            _numbered("3", "iii", "three", "third|3rd")
            + r"|(insert|delet|ignor|remov)\w* (of |an )?(action|intervention)s?",
        ),
        Rule(
            "independence",
            "independence",
            "P(y|z,w) = P(y|w)",
            "Y _||_ Z | W, by d-separation or by assumption",
            r"(conditional(ly)? |cond\. )?indep(endent|endence|endency|endencies)?|d-?\s?sep\w*|m-?sep\w*"
            r"|markov(?! fact)( property| condition| assumption| blanket)?",
        ),
        Rule(
            "truncated_factorization",
            "truncated factorization",
            "P(y,z|do(x)) = P(y|x,z) P(z)",
            "each variable that is not set gets its table, given its parents; none has a bidirected edge",
            r"truncated[ _](factori[sz]ation|product)|manipulation theorem"
            r"|modularity|(markov|bayes(ian)? net(work)?|graph|dag) factori[sz]ation",
        ),
        Rule("bayes", "Bayes' rule", "P(a|b,c) = (P(b|a,c) P(a|c)) / P(b|c)", "", r"baye'?s(?!\w| net)"),
        Rule(
            "chain_rule",
            "chain rule",
            "P(a,b|c) = P(a|b,c) P(b|c)",
            "",
            r"chain([ _-]?rule)?|(product|multiplication) (rule|law)",
        ),
        Rule(
            "conditional",
            "definition of a conditional",
            "P(a|b,c) = P(a,b|c) / P(b|c)",
            "",
            r"(def(inition|n?\.?) of (a |the )?)cond\w*\b(?! expect)"
            r"|conditional(?! (indep|exch|ignor|unconf|random|expect|mean))( prob\w*)?",
        ),
        Rule(
            "marginalization",
            "marginalization",
            "P(a|c) = sum_<b> P(a,b|c)",
            "",
            r"marginal\w*|sum(ming|med|s)? (out|over|rule|to (1|one))|sum(ming)? \w+ out|integrat\w* out",
        ),
        Rule(
            "total_probability",
            "total probability",
            "P(a|c) = sum_<b> P(a|b,c) P(b|c)",
            "",
            r"total[ _]prob\w*|lo?tp|condition(ing)? on|conditioning|case analysis",
        ),
        Rule(
            "complement",
            "complement",
            "P(A=0|c) = 1 - P(A=1|c)",
            "the values are declared, and all the others are subtracted",
            r"complement\w*( rule| events?)?",
        ),
        Rule(
            "inclusion_exclusion",
            "inclusion-exclusion",
            "P(A=0,B=0) = 1 - P(A=1) - P(B=1) + P(A=1,B=1)",
            "the values are declared; it is also what a union, P(A or B), stands for",
            r"inclusion\W*(and\W)?exclusion|addition (rule|law)",
        ),
        Rule(
            "algebra",
            "algebra",
            "sum_<a,b> P(a) P(c|a,b) = sum_<a> P(a) sum_<b> P(c|a,b)",
            "a factor that leaves or enters a sum doesn't mention its symbols",
            r"algebra\w*|re(arrang|order|group|nam)\w*|cancel\w*|simplif\w*|distribut(e|ing|iv\w*)"
            r"|(mov|merg|swap|push|pull|exchang|interchang|combin|split)\w* (\w+ )?sums?"
            r"|(factor|pull)(ing)? (\S+ )?out|multiply(ing)? and divid\w*",
        ),
        Rule(
            "consistency",
            "consistency",
            "P(y_{x}|x,w) = P(y|x,w)",
            "the subscript's settings came true; it also unnests a subscript, and trades one for do",
            r"consisten(cy|t)|sutva|composition|unnest\w*|switching equation|stable unit treatment\w*",
        ),
        Rule(
            "exclusion",
            "exclusion",
            "",
            "Y_{x,z} is Y_{x} where every directed path from Z to Y passes through X",
            r"(?<!inclusion\W)(?<!inclusion\W\W)(?<!inclusion and )exclusion( restrictions?)?",
        ),
        Rule(
            "linearity",
            "linearity",
            "E[2 * A - B|c] = 2 * E[A|c] - E[B|c]",
            "",
            r"(bi)?linear(ity)?(?! (equation|model))( of (the )?(conditional )?expect\w*)?"
            r"|(tak|pull)\w* out what is known",
        ),
        Rule(
            "iterated_expectation",
            "iterated expectation",
            "E[A|c] = E[E[A|B,c]|c]",
            "",
            r"(iterated|total|double|nested|repeated)[ _](conditional )?expect\w*"
            r"|tower( property| rule| law)?|lie|loie|adam'?s law|smoothing",
        ),
        Rule(
            "logarithm",
            "laws of logarithms",
            "log(P(a) / P(b)) = log(P(a)) - log(P(b))",
            "they include the laws of exponentials",
            r"log(arithm)?s|logarithm\w*|log (rule|law|propert|identit|of a)\w*|exponentials",
        ),
        Rule(
            "proportionality",
            "dropping a constant",
            "P(a|b) P(b) propto P(a|b)",
            "in a proportion, a factor that doesn't mention the varying values",
            r"proportional\w*|(drop|ignor|omit|absorb|up to)\w* (\w+ ){0,2}(constant|denominator)s?",
        ),
        Rule(
            "assumed_equation",
            "an assumed equation",
            "",
            "one side of an equation after assume: stands for the other",
            r"assumed[ _]equation|(structural|regression|outcome|linear) (equation|model)s?",
        ),
        Rule(
            "substitution",
            "substitution",
            "",
            "a name stands for the expression that let gave it, "
            "an expectation for its sum, and a sum for its summands at the declared values",
            r"substitut\w*|plug\w* in|lotus"
            r"|def(inition|n?\.?)(?! of (a |the )?cond\w*\b(?! expect))",
        ),
    )
}

CALCULUS = frozenset({"rule1", "rule2", "rule3", "independence"})
PRODUCT_LAWS = frozenset({"bayes", "chain_rule", "conditional"})
SUM_LAWS = frozenset({"marginalization", "total_probability", "iterated_expectation"})

# Results that people cite in place of the rules behind them.
THEOREMS = {
    "back-door adjustment": r"back[\s-]?door|(?<!door )(?<!door-)adjust\w*|standardi[sz]\w*",
    "front-door adjustment": r"front[\s-]?door",
    "exchangeability": r"exchangeab\w*|ignorab\w*|unconfounded\w*|no (\w+ )?confound\w*|randomi[sz]\w*"
    r"|random assignment|selection on observables|cia|cross[\s-]?world",
    "g-formula": r"g-?\s?(formula|computation)",
    "parallel trends": r"(parallel|common|equal)[\s-]trends?|no anticipation",
    "monotonicity": r"monoton\w*|no defiers",
    "assumption": r"assumptions?|hypothesis",
    "normalization": r"(re)?normali[sz]\w*",
    "variance": r"(co)?variances?|eve'?s law",
    "positivity": r"positivity|overlap|common support",
    "do-calculus": r"do[\s-]?calculus",
}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    spellings = {name: rule.cited_as for name, rule in RULES.items()} | THEOREMS
    return {name: re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE) for name, pattern in spellings.items()}


@lru_cache(maxsize=256)  # a reason is looked at several times, and most recur
def citation_spans(words: str) -> Sequence[tuple[int, int, str]]:
    """Where some words cite a rule or a theorem, and its name, in reading order."""
    charge(len(words) / 4)
    return sorted(
        (*match.span(), name) for name, pattern in _patterns().items() for match in pattern.finditer(words)
    )


def citations(words: str) -> list[str]:
    return list(dict.fromkeys(name for *_, name in citation_spans(words)))


def title(name: str) -> str:
    return RULES[name].title if name in RULES else name
