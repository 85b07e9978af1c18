from dataclasses import replace

import pytest

import symcausal as sc
from symcausal.checker.claims import Alternative
from symcausal.checker.judge import judge
from symcausal.checker.needs.together import graph_of, only_trivially
from symcausal.checker.scope import StepScope, declaration
from symcausal.expr.assumptions import Relation
from tests.checker.hidden_graphs import open_chains, opened
from tests.common import EXAMPLES
from tests.oracle.brute import confirm_counterexample

OUT_OF_X, INTO_X = (f" once the arrows {way} X are removed" for way in ("out of", "into"))
ORDINARY = {
    "P(y|x,z) = P(y|z)": ["X _||_ Y | Z"],
    "P(x|y,Z=1) = P(x|Z=1)": ["X _||_ Y | Z=1"],
    "P(w|y,m) = P(y|w) P(w|m) / P(y|m)": ["M _||_ Y | W"],
    "P(M=1|B=0) = P(M=1|B=0,E=0) P(E=0) + P(M=1|B=0,E=1) P(E=1)": ["values E: 0, 1", "B _||_ E"],
    "P(l) = P(l|R=bus) P(R=bus) + P(l|R=tram) P(R=tram)": ["values R: bus, tram"],
    "P(y|do(x)) = sum_<z> P(y|x,z) P(z)": ["Y _||_ X | Z" + OUT_OF_X, "Z _||_ X" + INTO_X],
    "P(y|do(x)) = sum_<m> P(m|x) sum_<x'> P(y|m,x') P(x')": ["X -> M; M -> Y; Y <-> X"],
    "E[Y_{A=1}] = E[A Y / P(A=1|L)]": ["values A: 0, 1", "Y_{A=1} _||_ A | L"],
    "E[Y_{a,z}] = E[Y_{a}]": ["Y_{a,z} = Y_{a}"],
    "E[R_{b}|G=0] = E[E[R|C,G=1,b]|G=0]": ["R_{b} _||_ B | G=1, C", "R_{b} _||_ G | C"],
    "P(a|b) propto P(b|a) P(a|c)": ["A _||_ C"],
}
LIKELY_SLIPS = {
    "P(a,b) = P(a|b)": "P(b) = 1",
    "P(a|b) = P(b|a)": "P(a|b) = P(b|a)",
    "P(A=1|B=1) = P(A=1) / P(B=1)": "P(B=1|A=1) = 1",
    "P(k'|m) / P(k|m) = P(m|k') / P(m|k)": "P(k) = P(k')",
    "P(T=s|D=0,Z=1) P(D=0|Z=1) = P(T=s|Z=1)": "P(D=0|T=s,Z=1) = 1",
    "2 P(Z=1|x) = 2 P(Y=1,D=1|x) + 2 P(Y=0,D=0|x)": "2 P(Z=1|x) = 2 P(Y=1,D=1|x) + 2 P(Y=0,D=0|x)",
    "E[Y + U|x] = E[Y|x]": "E[U|x] = 0",
}


def only_step(text):
    (step,) = opened(text).steps
    return step.decision


def document(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, encoding="utf-8")
    return sc.check_file(path)


def found(report):
    """Each step's verdict, with its needs and the lines that state them."""
    return [
        (
            step["verdict"],
            {need["claim"]: need["stated"] and need["stated"]["line"] for need in step["needs"]},
        )
        for step in report.steps
    ]


@pytest.mark.parametrize(("equation", "claims"), ORDINARY.items())
def test_a_need_makes_a_documents_step_conditional_and_a_worksheets_true(equation, claims):
    decision = only_step(equation)
    assert (decision.verdict, [need.claim for need in decision.needs]) == ("conditional", claims)
    assert not any(need.stated or need.is_likely_slip for need in decision.needs)
    assert found(sc.check(equation)) == [("refuted", dict.fromkeys(claims))]
    assert found(sc.check("\n".join([*map(declaration, decision.needs), equation]))) == [("proved", {})]


@pytest.mark.parametrize(("equation", "claim"), LIKELY_SLIPS.items())
def test_one_term_for_another_is_a_likely_slip(equation, claim):
    decision = only_step(equation)
    assert decision.verdict == "conditional"
    assert [(need.claim, need.is_special) for need in decision.needs] == [(claim, True)]
    assert decision.needs[0].is_likely_slip == ("Z=1|x) = 2" not in claim)  # its sides share no outcome


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("P(a|b)", "P(b|a) P(b) / P(a)"),
        ("P(a)", "sum_<b> P(a|b)"),
        ("P(d|h) P(h) / P(d)", "P(d|h) P(h) / (sum_<h'> P(d|h') h')"),
    ],
)
def test_a_step_that_fails_where_all_is_independent_is_refuted(tmp_path, left, right):
    (step,) = document(tmp_path, f"$${left} = {right}$$".replace("sum_<", r"\sum_{").replace(">", "}")).steps
    assert (step["verdict"], step["needs"]) == ("refuted", [])
    assert not any(table["parents"] for table in step["counterexample"]["model"]["tables"].values())
    confirm_counterexample(step["counterexample"], left, right)


@pytest.mark.parametrize(
    "equation",
    [
        "E[R_{B=1} - R_{B=0}] = E[R_{B=1} - R_{B=0}|G=u] P(G=u) - E[R_{B=1} - R_{B=0}|G=v]",
        "E[R_{B=1}] - E[R_{B=0}] = E[R_{B=0}] - E[R_{B=1}]",
        "sum_<c> (E[R|B=1,c] - E[R|B=0,c]) P(c|k) = sum_<c> (E[R|B=1,c] - E[R|B=0,c]) P(k|c)",
    ],
)
def test_a_slip_is_not_explained_by_there_being_no_effect(equation):
    decision = only_step(equation)
    assert [type(need.assumption) for need in decision.needs] == [Relation]


def test_a_bias_that_is_shown_to_vanish_keeps_its_ordinary_need():
    (need,) = only_step("E[R|B=1] - E[R|B=0] = E[R] - E[R]").needs
    assert need.claim == "B _||_ R"


def test_equal_lists_what_would_make_it_true():
    result = sc.equal("P(y|do(x))", "P(y|x)", "Z -> X -> Y; Z -> Y").to_dict()
    assert (result["verdict"], result["needs"][0]["claim"]) == ("refuted", "Y _||_ X" + OUT_OF_X)


def test_a_need_is_stated_where_its_premise_is_and_only_in_that_section(tmp_path):
    step = "$$P(u,v|w) = P(u|w) P(v|w)$$\n"
    report = document(tmp_path, f"# One\n\nLet $U \\perp V \\mid W$.\n\n{step}\n# Two\n\n{step}")
    assert found(report) == [("conditional", {"U _||_ V | W": 3}), ("conditional", {"U _||_ V | W": None})]


def test_a_separation_of_a_stated_factorization_is_stated(tmp_path):
    text = "$$p(a,b,c) = p(a) p(b|a) p(c|b)$$\n\nSo\n\n$$p(c|a,b) = p(c|b) = p(c)$$"
    assert found(document(tmp_path, text)) == [
        ("conditional", {"A _||_ C | B": 1}),
        ("conditional", {"B _||_ C": None}),
    ]


def test_a_declared_graph_refutes_a_need_unless_the_text_states_it(tmp_path):
    graph, step = "<!-- symcausal graph: Z -> X; Z -> Y -->\n\n", "$$P(x,y) = P(x) P(y|x) = P(x) P(y)$$"
    refuted = document(tmp_path, graph + step).steps[1]
    assert refuted["verdict"] == "refuted" and "<- Z ->" in refuted["problem"]["open_path"]
    stated = document(tmp_path, f"{graph}Suppose $X \\perp Y$.\n\n{step}")
    assert found(stated)[1] == ("conditional", {"X _||_ Y": 3})


def test_a_lone_equation_is_a_premise_only_if_a_later_step_uses_it():
    lone = "P(s|k,c) = P(s|c)\n"
    used = opened(lone + "P(s,k|c) = P(s|c) P(k|c)")
    assert [premise.text for premise in used.premises] == ["K _||_ S | C"]
    assert [need.stated.line for step in used.steps for need in step.decision.needs] == [1]
    repeated = opened("P(a|b) = P(b|a) P(b) / P(a)\n" * 2)
    assert not repeated.premises and "proved" not in repeated.counts
    assert not any(need.stated for step in repeated.steps for need in step.decision.needs)
    assert len(opened(lone + "P(a,b) = P(a|b) P(b)").steps) == 2


def test_a_false_formula_is_not_excused_by_a_chain_that_starts_with_it():
    formula = "P(a|b) = P(b|a) P(b) / P(a)"
    checked = opened(f"{formula}\n{formula} = P(b) P(b|a) / P(a)")
    assert [step.decision.verdict for step in checked.steps] == ["refuted", "refuted", "proved"]


def test_a_false_result_is_an_unstated_need_of_the_step_that_uses_it():
    text = "P(a) = sum_<b> P(a,b)\n = sum_<b> P(a|b) P(b) P(b)\n2 P(a) = 2 sum_<b> P(a|b) P(b) P(b)"
    _, wrong, later = (step.decision for step in opened(text).steps)
    assert (wrong.verdict, later.verdict) == ("refuted", "conditional")
    assert [(need.claim, need.stated) for need in later.needs] == [("P(a) = sum_<b> P(a|b) P(b) P(b)", None)]


def test_a_step_makes_do_with_what_a_later_one_needs():
    steps = opened(
        "sum_<z> P(y|x,z) P(z|x) P(w|z)\n = sum_<z> P(y|x,z) P(z) P(w|z)\n = sum_<z> P(y|x,z) P(z|x,w) P(w|z)"
    ).steps
    assert [[need.claim for need in step.decision.needs] for step in steps] == [["Z _||_ W, X"]] * 2


def test_an_undefined_name_may_mean_what_saves_the_step(tmp_path):
    first, second = opened("constant k\nP(q|o) = k P(q,o) = k sum_<h> P(q,o|h)").steps
    assert ([need.claim for need in first.decision.needs], second.decision.verdict) == (
        ["k = 1 / P(o)"],
        "refuted",
    )
    weighted = r"$$E[B R / g(C)] = \sum_c E[R|B=1,c] P(c) g(c) / g(c)$$"
    assert [verdict for verdict, _ in found(document(tmp_path, weighted))] == ["conditional"]


def test_a_premise_about_other_values_is_no_obstacle(tmp_path):
    text = "Let $P(X=2,Y=1) = 0$ and $X \\in \\{0,1\\}$.\n\n$$P(Y=1) = P(Y=1|X=0) + P(Y=1|X=1)$$"
    assert found(document(tmp_path, text)) == [("refuted", {})]


def test_an_inequality_is_refuted_only_if_its_opposite_is_a_law():
    assert only_step("P(Z=1|X=0) < P(Z=1|X=1)").verdict == "conditional"
    assert only_step("P(A=1,B=1) > P(A=1)").verdict == "refuted"


def test_readings_and_abstractions():
    (chain,) = open_chains("P(a|b) = P(b|a) P(b) / P(a)\n = P(a,b) / P(b)\n = 0 P(a)")
    wrong, true, zero = chain.links[0], chain.links[1].right, chain.links[2].right
    scope = StepScope(chain.setting, chain.names, is_open=True)

    def verdict(**changes):
        judgement = judge(replace(wrong, **changes), scope)
        return judgement.decision.verdict, judgement.reading or judgement.decision.limit

    assert verdict(alternatives=(Alternative(wrong.left, true, "other"),)) == ("proved", "other")
    idle = (Alternative(wrong.left, wrong.left, "same"), Alternative(zero, chain.links[2].right, "zero"))
    assert verdict(alternatives=idle) == ("refuted", None)
    assert verdict(abstraction="why", cases=((wrong.left, true),)) == ("undecided", "why")
    assert verdict(abstraction="why", cases=((wrong.left, wrong.right),)) == ("refuted", None)
    assert verdict(abstraction="why", right=true) == ("proved", None)
    good, bad = (wrong.left, true), (wrong.left, wrong.right)
    assert verdict(right=true, entries=(good, good, good)) == ("proved", None)
    assert verdict(right=true, entries=(good, good, bad)) == ("refuted", None)
    base = ((wrong.left, true), (wrong.left, wrong.right))
    assert verdict(is_inductive=True, right=true, cases=base) == ("refuted", None)


def test_needs_that_hold_together_only_trivially():
    (chain,) = opened("P(x|y)\n = P(x|y,z)\n = P(x|z)").chains
    assert only_trivially(chain) == "together the needs make P(x|z) just P(x)"
    (chain,) = opened("P(x|y,z)\n = P(x|z)\n = P(x)").chains
    assert only_trivially(chain) is None


def test_a_chain_has_no_more_symbols_than_values():
    report = sc.check("values X: 0, 1\nP(x) = 1 - P(x') = P(x'') = 1 - P(x)")
    assert [step["verdict"] for step in report.steps] == ["proved", "undecided", "undecided"]


def test_the_needs_of_course_notes_add_up_to_their_network():
    (file,) = sc.check_file(EXAMPLES / "documents" / "alarm_notes.md").files
    assert {step.decision.verdict for step in file.steps} == {"proved", "conditional"}
    network = sc.Graph("B -> A <- E; A -> M <- C; A -> J <- S")
    edges = {"BA", "EA", "AM", "CM", "AJ", "SJ"}
    assert set(map("".join, graph_of(file.chains).directed)) == edges
    for need in (need for step in file.steps for need in step.decision.needs if not need.stated):
        if "_||_" in need.claim:
            assert sc.check(need.claim, network).steps[0]["verdict"] == "proved"
        else:
            assert set(map("".join, need.assumption.directed)) <= edges
