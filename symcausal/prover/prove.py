"""The one way to ask for a proof."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget, DividesByZero, LimitReached
from symcausal.expr.assumptions import Comparison, Relation, UnitRelation
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.denominators import denominators
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Constant,
    Event,
    Expr,
    Independence,
    Negation,
    Outcome,
    Prob,
    Symbol,
    events_in,
    is_causal,
    summed,
    variables_in,
)
from symcausal.expr.worlds import cases, factorization
from symcausal.kernel.forms import UNDEFINED, Form
from symcausal.kernel.normal import work_budget
from symcausal.kernel.positivity import positivity_under
from symcausal.kernel.rewritings import multiplied_out
from symcausal.kernel.setting import Setting
from symcausal.kernel.structures import stated
from symcausal.kernel.theorem import Theorem, weakened
from symcausal.prover.attempts import Search, as_written
from symcausal.prover.joints import rewriters
from symcausal.prover.relations import by_relations, relevant
from symcausal.prover.relevance import about

_SHORT_RELATIONS = 500  # events in all of them
_STRICT_DENIALS: dict[Comparison, tuple[Comparison, ...]] = {"=": ("<", ">"), "<=": (">",), ">=": ("<",)}


def prove(
    left: Expr,
    right: Expr,
    setting: Setting,
    domain_work: int = limits.KERNEL_WORK,
    sign: Comparison = "=",
    budget: Budget | None = None,
) -> Theorem | None:
    """A theorem that the sides compare so in every model of the setting, wherever both are defined.

    None means that no proof was found, `LimitReached` that the search was cut short, and `DividesByZero` that
    a side has no value. Writing sums out over declared values is exponential, so `domain_work` bounds it.
    """
    budget, setting = budget or work_budget(), about(setting, left, right)
    # Each proof reads the assumed relations again, which the kernel's count of its algebra leaves out.
    assumed = sum(len(events_in(each.left, each.right)) for each in setting.relations)
    charge(max(0, assumed - _SHORT_RELATIONS) / 2)
    theorem = _proof(left, sign, right, setting, domain_work, budget)
    if theorem and setting.positive and any(_hides_a_zero(each, setting) for each in setting.relations):
        return prove(left, right, replace(setting, positive=False), domain_work, sign, budget)
    if theorem:
        require_defined([left, right], setting, domain_work)
        _require_defined_hypotheses(theorem, setting)
    return theorem and setting.discharged(theorem)


def try_prove(
    left: Expr, right: Expr, setting: Setting, sign: Comparison = "=", budget: Budget | None = None
) -> Theorem | None:
    """`prove` for searches, which move on when a limit is reached."""
    try:
        return prove(left, right, setting, limits.QUICK_DOMAIN_WORK, sign, budget)
    except (LimitReached, DividesByZero):
        return None


def proves(
    left: Expr, right: Expr, setting: Setting, sign: Comparison = "=", budget: Budget | None = None
) -> bool:
    return try_prove(left, right, setting, sign, budget) is not None


def _hides_a_zero(relation: Relation | UnitRelation, setting: Setting) -> bool:
    """Whether no positive model has the relation, though it isn't written as a zero."""
    if isinstance(relation, UnitRelation) or not positivity_under([relation], True, setting.domains).is_full:
        return False
    names = variables_in(relation.left, relation.right)
    values = tuple((name, values) for name in names if (values := setting.domains.of(name)))
    return _fails_if_positive(relation, values)


@lru_cache(maxsize=1024)
def _fails_if_positive(relation: Relation, values: tuple[tuple[str, tuple[Constant, ...]], ...]) -> bool:
    setting = Setting(domains=Domains(dict(values)))
    return any(
        proves(relation.left, relation.right, setting, sign, work_budget(limits.NEED_PROOF_WORK))
        for sign in _STRICT_DENIALS.get(relation.sign, ())
    )


def denies_itself(setting: Setting) -> bool:
    """Whether the setting's other assumptions are shown to rule out one of its relations."""
    for relation in setting.relations[: limits.NEED_FACTS]:
        rest = replace(setting, relations=tuple(each for each in setting.relations if each != relation))
        for sign in _STRICT_DENIALS.get(relation.sign, ()) if isinstance(relation, Relation) else ():
            if proves(relation.left, relation.right, rest, sign, work_budget(limits.NEED_PROOF_WORK)):
                return True
    return False


def _proof(
    left: Expr, sign: Comparison, right: Expr, setting: Setting, domain_work: int, budget: Budget
) -> Theorem | None:
    search = Search(setting, sign, budget, None)
    if theorem := search.proof(as_written(left, right)):
        return theorem
    usable = relevant(left, right, setting)
    if (usable or sign != "=") and (theorem := by_relations(left, right, usable, search)):
        return theorem
    if not setting.domains or not (
        setting.graph or usable or any(map(setting.domains.of, variables_in(left, right)))
    ):
        return None
    limit = None
    for uses_relations in (False, True) if usable else (False,):
        with_values = work_budget(domain_work)
        with_values.left = allowed = min(domain_work, budget.left)
        search = Search(setting, sign, budget, with_values)
        try:
            theorem = (
                by_relations(left, right, usable, search)
                if uses_relations
                else search.proof(as_written(left, right))
            )
        except LimitReached as error:
            limit = error.args  # the error itself would keep this frame, and all the search, alive
        if theorem:
            return theorem
        budget.left -= allowed - with_values.left
    if limit:
        raise LimitReached(*limit)
    return None


def require_defined(lines: list[Expr], setting: Setting, domain_work: int = limits.QUICK_DOMAIN_WORK) -> None:
    """Raise `DividesByZero` if a denominator is shown to be zero, by any means that the setting offers."""
    if any(_vanishes(divisor, setting, domain_work) for divisor in doubtful_denominators(lines, setting)):
        raise DividesByZero(UNDEFINED)


def _require_defined_hypotheses(theorem: Theorem, setting: Setting) -> None:
    """An assumed relation says nothing where it has no value, though an intervention can lead there."""
    for relation in (each for each in theorem.hypotheses if isinstance(each, Relation)):
        gap = Addition((relation.left, Negation(relation.right)))
        gap_everywhere = summed(free_symbols(gap), gap) if is_causal(theorem.left, theorem.right) else gap
        divisors = doubtful_denominators([gap_everywhere], setting)
        if any(_vanishes(divisor, setting, limits.QUICK_DOMAIN_WORK) for divisor in divisors):
            raise DividesByZero(
                "an assumption has no value: it divides by zero, or conditions on what never happens"
            )


def is_never_defined(lines: list[Expr], setting: Setting) -> bool:
    """Whether a denominator outside all sums is always zero, so that no counterexample need be sought."""
    outer = (divisor for line in lines for divisor, bound in denominators(line) if not bound)
    doubtful = (d for d in outer if not (isinstance(d, Prob) or _is_surely_nonzero(d, setting)))
    with suppress(DividesByZero):
        return any(_vanishes(divisor, setting, limits.QUICK_DOMAIN_WORK) for divisor in doubtful)
    return False


def _vanishes(divisor: Expr, setting: Setting, domain_work: int) -> bool:
    known: dict[Expr, bool] = setting.memo.setdefault("vanishes", {})
    if divisor not in known:
        with suppress(LimitReached):
            known[divisor] = _proof(divisor, "=", ZERO, setting, domain_work, work_budget()) is not None
    return known.get(divisor, False)


def doubtful_denominators(lines: list[Expr], setting: Setting) -> list[Expr]:
    """Those that positivity doesn't vouch for, also with a summed symbol at each value that it might meet."""
    found: dict[Expr, None] = {}
    for divisor, bound in (item for line in lines for item in denominators(line)):
        if not _is_surely_nonzero(divisor, setting):
            found[divisor] = None
            for symbol in (symbol for symbol in free_symbols(divisor) if symbol in bound):
                events = [*events_in(divisor), *_fixed_by_relations(setting)]
                written = (value for name, value, _ in events if name == symbol.variable)
                for value in dict.fromkeys([*written, *(setting.domains.of(symbol.variable) or ())][:8]):
                    if not isinstance(value, Outcome) and (not isinstance(value, Symbol) or value != symbol):
                        found[substitute(divisor, {symbol: value})] = None
    return list(found)


def _fixed_by_relations(setting: Setting) -> list[Event]:
    if "fixed" not in setting.memo:
        events = (event for each in setting.relations for event in events_in(each.left, each.right))
        setting.memo["fixed"] = list(dict.fromkeys(e for e in events if isinstance(e.value, Constant)))
    found: list[Event] = setting.memo["fixed"]
    return found


def _is_surely_nonzero(divisor: Expr, setting: Setting) -> bool:
    match divisor:
        case Addition((one, Negation(Prob((outcome,)) as term))) if one == ONE and term.is_simple:
            has_others = len(setting.domains.of(outcome.variable) or "..") > 1
            return has_others and not setting.relations and setting.positivity.covers(term.events)
    return setting.positivity.is_positive(divisor)


def proves_without_consistency(left: Expr, right: Expr, setting: Setting) -> bool:
    """`proves` by the laws of probability alone, with each potential outcome a variable of its own."""
    budgets = [None, work_budget(limits.QUICK_DOMAIN_WORK)] if setting.domains else [None]
    try:
        searches = (Search(setting.bare, "=", work_budget(), with_values) for with_values in budgets)
        return any(search.on(stated(setting.bare), left, right) for search in searches)
    except (LimitReached, DividesByZero):
        return False


def term_forms(term: Prob, setting: Setting) -> Iterator[Form]:
    """Normal forms of a term. Two terms that share one are equal, even where their symbols coincide."""
    normalizer, budget = setting.normalizer, work_budget()
    normalizer.start(budget, term)
    with suppress(DividesByZero):
        yield normalizer.form(term)
        if setting.potential or not setting.graph:
            joints = multiplied_out(term, budget)
            formulas = dict.fromkeys(rewriter.after(joints).right for rewriter in rewriters(setting, budget))
            yield from map(normalizer.form, formulas)


def try_prove_independence(
    claim: Independence, setting: Setting, budget: Budget | None = None
) -> Theorem | None:
    """The statement's first equation, resting on all that its equations rest on."""
    theorems = []
    with suppress(LimitReached):
        for equation in equations_of(claim, setting):
            if (theorem := try_prove(*equation, setting, "=", budget)) is None:
                return None
            theorems.append(theorem)
        return weakened(*theorems) if theorems else None
    return None


def proves_independence(claim: Independence, setting: Setting, budget: Budget | None = None) -> bool:
    return try_prove_independence(claim, setting, budget) is not None


def equations_of(claim: Independence, setting: Setting) -> Iterator[tuple[Expr, Expr]]:
    """Equations that all hold just when the statement does."""
    if claim.is_plain:
        yield claim.equation()
        return
    for number, case in enumerate(cases(claim)):
        if number == limits.INDEPENDENCE_CASES:
            raise LimitReached(f"an independence with more than {limits.INDEPENDENCE_CASES} cases")
        equation = factorization(*case)
        counts = Counter(symbol.variable for symbol in free_symbols(*equation))
        if all(count <= len(setting.domains.of(name) or range(count)) for name, count in counts.items()):
            yield equation
