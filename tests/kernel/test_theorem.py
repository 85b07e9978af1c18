import ast
import pickle
from dataclasses import replace
from fractions import Fraction

import pytest

import symcausal as sc
from symcausal.base.errors import Budget, DividesByZero, LimitReached
from symcausal.checker.decide import decide, decide_relation
from symcausal.expr.assumptions import Relation, Values
from symcausal.expr.binding import free_symbols
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import ONE, Constant, Product, Symbol
from symcausal.kernel.arithmetic import by_numbers
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem, Unsound, by_cases, congruent, reflexive, symmetric, transitive
from symcausal.prover.chains import chain_theorem
from symcausal.prover.prove import prove, proves
from tests.common import ROOT
from tests.prover.text import relation, setting_of

NOTHING = setting_of()


def theorem_of(claim, setting=NOTHING):
    left, sign, right = relation(claim)
    return prove(left, right, setting, sign=sign)


def test_nothing_outside_the_kernel_makes_a_theorem():
    private = {"certify", "Structure", "Goal", "Fact", "Solution"}
    for path in (ROOT / "symcausal").glob("**/*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        imports = (n for n in nodes if isinstance(n, ast.ImportFrom) and "symcausal.kernel" in n.module)
        imported = {alias.name for node in imports for alias in node.names}
        called = {node.func.id for node in nodes if isinstance(node, ast.Call) and hasattr(node.func, "id")}
        assert path.parent.name == "kernel" or not private & imported & called, path
    theorem = theorem_of("P(x) = sum_<y> P(x,y)")
    with pytest.raises(TypeError):
        Theorem(theorem.left, "=", theorem.right, theorem.grounds, False)
    with pytest.raises(TypeError):
        replace(theorem, sign="<")
    assert pickle.loads(pickle.dumps(theorem)).right == theorem.right


@pytest.mark.parametrize(
    ("claim", "assume", "used"),
    [
        ("P(x,y) = P(x|y) P(y)", "X _||_ Y; E[X] = 1", []),
        ("P(x|y,z) = P(x)", "A _||_ B; X _||_ Y; X _||_ Z | Y", [1, 2]),
        ("P(y_{a}) = P(y|a)", "M_{a} _||_ A; Y_{a} _||_ A", [1]),
        ("E[X + Y] = 3", "E[X] = 1; E[X Y] = 5; E[Y] = 2; P(A=1) = 0.5", [0, 2]),
        ("P(c|a,b) = P(c|b)", "P(a,b,c) = P(a) P(b|a) P(c|b)", [0]),
    ],
)
def test_a_theorem_lists_the_assumptions_that_it_used(claim, assume, used):
    stated = [setting_of(text) for text in assume.split(";")]
    expected = {(*stated[position].assumptions, *stated[position].relations)[0] for position in used}
    assert set(theorem_of(claim, setting_of(assume)).hypotheses) == expected


def test_a_theorem_lists_values_a_graph_and_distinct_symbols():
    setting = setting_of("Y_{A=0} _||_ A; Y_{A=1} _||_ A", binary="A Y")
    theorem = theorem_of("P(y_{a}) = P(y|a)", setting)
    assert set(theorem.hypotheses) == {*setting.assumptions, Values("A", BINARY)}
    assert (theorem.graph, theorem.distinct) == (None, ())
    setting = setting_of(graph="X -> Y")
    theorem = theorem_of("P(x'|do(x)) = P(y|do(x)) - P(y|x)", setting)
    assert (theorem.graph, theorem.distinct) == (setting.graph, ((Symbol("X"), Symbol("X", "'")),))


def test_transitivity_keeps_the_signs_and_what_the_middle_divides_by():
    middle = "P(a) (P(b) - P(c)) / (P(b) - P(c))"
    steps = [theorem_of(f"P(a,b) <= {middle}"), theorem_of(f"{middle} < P(a) + 1")]
    theorem = chain_theorem(steps, NOTHING)
    assert (theorem.left, theorem.sign, theorem.right) == relation("P(a,b) < P(a) + 1")
    assert theorem.nonzero == relation("P(b) - P(c) = 0")[:1]
    assert symmetric(theorem).sign == ">"


def test_rules_refuse_what_they_do_not_fit():
    below, binary = theorem_of("P(a,b) <= P(a)"), setting_of(binary="A")
    on_graphs = [theorem_of("P(a) = P(a)", setting_of(graph=graph)) for graph in ("A -> B", "B -> A")]
    for misuse in [
        lambda: transitive(below, below),
        lambda: transitive(below, theorem_of("P(a) >= P(a,c)")),
        lambda: transitive(*on_graphs),
        lambda: congruent(below.left, lambda term: below),
        lambda: congruent(below.left, lambda term: reflexive(below.right)),
        lambda: by_cases(
            below.left, "=", below.right, binary.domains, lambda a, b: reflexive(a), Budget(99, "")
        ),
        lambda: setting_of("M_{a} _||_ A").discharged(theorem_of("P(a|b) = P(a)", setting_of("A _||_ B"))),
    ]:
        with pytest.raises(Unsound):
            misuse()


def test_symbols_are_distinct_across_a_chain():
    setting = setting_of(binary="X")
    steps = [theorem_of(claim, setting) for claim in ("P(x) = 1 - P(x')", "1 - P(x') = P(x'')")]
    assert chain_theorem(steps[:1], setting)
    with pytest.raises(Unsound, match="3 values of X"):
        chain_theorem(steps, setting)


NOUGHT = "(P(X=0) + P(X=1) - 1)"


@pytest.mark.parametrize(
    ("side", "declared"),
    [
        (f"{NOUGHT} / ({NOUGHT} + P(a|b) - P(a))", {"assume": "A _||_ B", "binary": "X"}),
        ("(P(y_{a}) - P(y|a)) / (P(y_{a}) - P(y|a))", {"assume": "Y_{a} _||_ A"}),
        ("E[X] / E[X]", {"assume": "E[X] = 0"}),
        ("P(y|A_{Z=1}=0, A_{Z=0}=1)", {"assume": "A_{Z=1} >= A_{Z=0}", "binary": "A"}),
        ("sum_<z> P(y|X=1,z) P(z)", {"assume": "P(X=1,Z=0) = 0", "binary": "Z"}),
        ("sum_<x> 1 / (P(y|x) - P(y|X=0))", {}),
        ("P(x,x') / P(x,x')", {}),
        ("log(P(a|b) - P(a))", {"assume": "A _||_ B"}),
    ],
)
def test_a_side_that_no_model_defines_proves_nothing(side, declared):
    with pytest.raises(DividesByZero):
        theorem_of(f"{side} = {side}", setting_of(**declared))
    assert not any(proves(*relation(f"{side} = {value}")[::2], setting_of(**declared)) for value in "01")


@pytest.mark.parametrize(
    "zero", ["P(Y=1,Z=0) = 0", "P(Y=1|Z=1) = 1", "Y = Z", "P(Y=1) = P(Y=1,Z=1)", "P(Y=1,Z=0) <= 0"]
)
def test_positivity_is_not_used_where_a_zero_is_stated(zero):
    claim, assume = "P(X=1|Y=1) = P(X=1|Y=0)", "X _||_ Y | Z; X _||_ Z | Y"
    assert theorem_of(claim, setting_of(assume))
    assert not theorem_of(claim, setting_of(f"{assume}; {zero}"))
    assert not theorem_of(claim, setting_of(assume, positive=False))


def test_a_treatment_is_not_inserted_where_it_may_never_be_given():
    claim, assume = "P(y_{A=1}) P(A=1,L=0) = P(y_{A=1}) P(A=1,L=0) + P(y_{A=1}) - P(y|A=1)", "Y_{a} _||_ A"
    assert theorem_of(claim, setting_of(assume))
    assert not theorem_of(claim, setting_of(assume, positive=False))


def test_numbers_give_a_theorem_with_each_as_a_hypothesis():
    left, _, right = relation("P(A=1) / P(B=1) + theta = 3/7 + theta")
    terms = [relation(f"P({name}=1) = 0")[0] for name in "ABC"]
    numbers = dict(zip(terms, map(Fraction, ("0.3", "0.7", "0.1")), strict=True))
    assert by_numbers(left, "=", right, numbers).hypotheses == (
        Relation(*relation("P(A=1) = 3/10")),
        Relation(*relation("P(B=1) = 7/10")),
    )
    assert [bool(by_numbers(left, sign, right, numbers)) for sign in ("<", "<=", ">=", ">")] == [0, 1, 1, 0]
    assert not by_numbers(left, "=", right, {terms[0]: Fraction("0.3")})
    assert not by_numbers(*relation("0.6 0.7 = 0.5"), {})


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("P(x|y) propto P(y|x) P(x)", "proved"),
        ("P(x|y) propto P(y|x)", "refuted"),
        ("P(x) - P(x) propto P(x)", "undecided"),
        ("P(X=1) propto P(Y=1)", "undecided"),
        ("P(x,y) <= P(x)", "proved"),
        ("P(x|y) <= P(x)", "refuted"),
        ("P(x) = sum_<y> P(x,y)", "proved"),
    ],
)
def test_a_decision_has_a_theorem_just_when_it_is_proved(claim, verdict):
    left, sign, right = relation(claim)
    decision = decide_relation(left, sign, right, NOTHING, free_symbols(left)[:1])
    assert (decision.verdict, bool(decision.theorem)) == (verdict, verdict == "proved")
    assert {decision.verdict, decision.denied().verdict} != {"proved"}


def test_a_spent_budget_gives_no_proof():
    left, _, right = relation("P(x|y,z) = P(x)")
    setting, budget = setting_of("X _||_ Y, Z"), Budget(3, "steps")
    assert not proves(left, right, setting, budget=budget)
    assert budget.left < 0
    assert decide(left, right, setting).verdict == "proved"


def test_the_manual_names_every_file_of_the_kernel():
    trusted = (ROOT / "docs" / "kernel.md").read_text(encoding="utf-8").partition("## The trusted code")[2]
    files = (ROOT / "symcausal" / "kernel").glob("[a-z]*.py")
    assert [path.name for path in files if f"`{path.name}`" not in trusted] == []


def test_a_denominator_that_is_zero_only_sometimes():
    gap = "(P(y|x,z) - P(y|x))"
    assert theorem_of(
        f"P(a,b|c) {gap} / {gap} = P(a) P(b)", setting_of("A _||_ B, C; B _||_ C; Y _||_ A | Z")
    )
    assert (
        decide_relation(*relation("1 / (P(y|x) - P(y|X=0)) = 1"), setting_of(binary="X")).verdict == "refuted"
    )


def test_work_that_cannot_be_finished_is_refused_before_it_starts():
    thousand = tuple(Constant(str(value)) for value in range(1000))
    product = Setting(domains=Domains({"X": thousand, "Y": thousand}))
    with pytest.raises(LimitReached):
        theorem_of("P(x,y) = P(x) P(y)", product)
    budget = Budget(10**6, "steps")
    power = Product((relation("P(x) + P(y) = 0")[0],) * 4096)
    assert not proves(power, ONE, NOTHING, budget=budget)
    assert budget.left < -(10**7)


@pytest.mark.parametrize(
    ("lines", "verdicts"),
    [
        (
            "values X: 0,1; assume: A _||_ B; let v = P(X=0)+P(X=1)-1; 1 = v/(v+P(a|b)-P(a)) = 0",
            ["undecided", "undecided"],
        ),
        ("values X: 0,1; P(x) = 1-P(x') = P(x'') = 1-P(x)", ["proved", "undecided", "undecided"]),
        ("assume: X _||_ Y | Z=1; X _||_ Y | Z=1", ["proved"]),
        ("assume: X _||_ Y | Z=1; P(x|y,Z=1) = P(x|Z=1) = P(x)", ["proved", "refuted"]),
        ("assume: Y _||_ X in G_{underline{X}}; P(y|do(x)) = P(y|x)", ["proved"]),
    ],
)
def test_worksheets(lines, verdicts):
    assert [step["verdict"] for step in sc.check(lines.replace("; ", "\n")).steps] == verdicts
