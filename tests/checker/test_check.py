import pickle
from random import Random

import pytest

import symcausal as sc
from tests.cases import each
from tests.common import BACK_DOOR, BOW, EXAMPLES, FRONT_DOOR
from tests.oracle import generate
from tests.oracle.brute import Diagram, confirm_counterexample

CHAIN = "W -> Z -> X -> Y"
ADJUSTMENT = "P(y|do(x)) = sum_z P(y|x,z) P(z)"


def verdicts(report):
    return [step["verdict"] for step in report.steps]


def test_estimating_without_z1():
    report = sc.check_file(EXAMPLES / "without_z1.causal")
    different, independent, chain = report.to_dict()["files"][0]["derivations"]
    (claim,) = different["steps"]
    confirm_counterexample(
        claim["counterexample"], claim["left"], claim["right"], "Z1 -> X -> Y; Z1 -> Z2 -> Y"
    )
    assert verdicts(report) == ["proved"] * 7 and independent["line"] == 7
    assert [(step["line"], step["rules"], step["reason"]) for step in chain["steps"]] == [
        (9, ["total_probability"], "ok"),
        (10, ["independence"], "ok"),
        (11, ["independence"], "ok"),
        (12, ["chain_rule"], "ok"),
        (13, ["marginalization"], "ok"),
    ]
    assert chain["goal"] == {"reached": True, "missing": []} and report.exit_status == 0


def test_truncated_factorization_is_checked_and_derived():
    report = sc.check_file(EXAMPLES / "truncated_factorization.causal")
    assert {(step["verdict"], step["reason"]) for step in report.steps} == {("proved", "ok")}
    graph = "W -> Z1 -> X -> Y; Z2 -> X; W -> Y; Z2 -> Y"
    tables = sc.Derivation("P(w,z1,z2,y|do(x))", graph=graph).apply("truncated factorization").expression
    assert sorted(map(str, tables.terms)) == ["P(w)", "P(y|w,z2,x)", "P(z1|w)", "P(z2)"]
    assert sc.prove("P(y|do(x))", "sum_<z1,z2> P(y|x,z1,z2) P(z1,z2)", graph=graph).steps


def test_independent_then_dependent():
    (step,) = sc.check_file(EXAMPLES / "independent_then_dependent.causal").steps
    assert step["verdict"] == "refuted"
    confirm_counterexample(step["counterexample"], step["left"], step["right"], assume=["X _||_ Y"])


@each("chains")
def test_chains_from_notes(row):
    report = sc.check("\n= ".join(row["plain"]), graph=row["graph"], assume=row["assume"])
    expected = ["refuted" if n in row["wrong_steps"] else "proved" for n in range(1, len(row["plain"]))]
    assert verdicts(report) == expected
    assert all(step["rules"] for step in report.steps if step["verdict"] == "proved")


@pytest.mark.parametrize(
    ("graph", "line", "rules"),
    [
        (BACK_DOOR, ADJUSTMENT, {"total_probability", "rule2", "rule3"}),
        (BACK_DOOR, "P(y,z|do(x)) = P(z) P(y|z,x)", {"truncated_factorization"}),
        (BACK_DOOR, "E[Y|do(X=1),z] - E[Y|do(X=0),z] = E[Y|X=1,z] - E[Y|X=0,z]", {"rule2"}),
        (CHAIN, "P(w,z,x) = P(w) P(z|w) P(x|z)", {"chain_rule", "independence"}),
        (CHAIN, "P(y|do(x),w) = P(y|x)", {"rule1", "rule2"}),
        (None, "P(a|b) = P(b|a) P(a) / sum_<a> P(b|a) P(a)", {"bayes", "total_probability"}),
        (None, "P(a,b) P(c|b) = P(a|b) P(b,c)", {"conditional"}),
        (None, "sum_a P(c) P(b|a) = P(c) sum_<a'> P(b|a')", {"algebra"}),
        (None, "sum_a P(a) P(b|c) = P(b|c)", {"marginalization"}),
        (None, "P(a) (P(b) - P(c)) = P(a) P(b) - P(c) P(a)", {"algebra"}),
        (None, "1/2 + 1/4 = 0.75", {"arithmetic"}),
    ],
)
def test_rules_are_named_where_none_is_cited(graph, line, rules):
    (step,) = sc.check(line, graph=graph).steps
    assert (step["verdict"], set(step["rules"]), step["reason"]) == ("proved", rules, "absent")


@pytest.mark.parametrize(
    ("graph", "line", "right", "wrong"),
    [
        (
            CHAIN,
            "P(y|do(x)) = P(y|x)",
            "Rule II/R2/the second rule/back-door/do-calculus",
            "rule 1/rule 3/Bayes/chain rule",
        ),
        (
            CHAIN,
            "P(y|do(x)) = P(y|x)",
            "rule 2: Y _||_ X/action-observation exchange",
            "Y _||_ X/rules 2 and 3",
        ),
        (
            CHAIN,
            "P(y|do(x)) = P(y|x)",
            r"rule 2, as Y \perp X \text{ in } G_{\underline{X}}",
            "rule 2: Y _||_ W",
        ),
        (
            CHAIN,
            "P(y|x,z) = P(y|x)",
            "rule 1/d-separation/Markov/Z ⊥ Y | X/Y _||_ Z, W | X",
            "rule 2/algebra/Y _||_ Z",
        ),
        (
            CHAIN,
            "P(y|x,z) = P(y|x)",
            "conditional independence (Y _||_ Z | X)",
            "X _||_ W | Z/chain rule/sum rule",
        ),
        (CHAIN, "P(y|do(x),z) = P(y|do(x))", "rule 1/Y _||_ Z | X", "rule 3"),
        (CHAIN, "P(z|do(x)) = P(z)", "rule 3/truncated factorization", "rule 2/independence"),
        (
            CHAIN,
            "P(x|y) = P(y|x) P(x) / P(y)",
            "Bayes' theorem/Bayes’s rule/product rule",
            "rule 1/X _||_ W | Z/sum out",
        ),
        (
            CHAIN,
            "sum_z P(y,z) = P(y)",
            "marginalising/summing over Z/law of total probability",
            "Bayes/rule 3",
        ),
        (
            BACK_DOOR,
            ADJUSTMENT,
            "rule 2/rule 3/rules 2 and 3/LOTP/backdoor adjustment/g-formula",
            "rule 1/front-door",
        ),
        (
            FRONT_DOOR,
            "P(y|do(x)) = sum_z P(z|x) sum_x P(y|x,z) P(x)",
            "front-door adjustment",
            "truncated factorization",
        ),
    ],
)
def test_a_reason_is_judged_apart_from_the_step(graph, line, right, wrong):
    for status, reasons in (("ok", right), ("wrong", wrong)):
        for reason in reasons.split("/"):
            report = sc.check(f"{line} by {reason}", graph=graph)
            (step,) = report.steps
            assert (step["verdict"], step["reason"], report.exit_status) == (
                "proved",
                status,
                status == "wrong",
            ), reason


def test_words_that_cite_nothing_are_not_held_against_a_step():
    report = sc.check("P(y|do(x)) = P(y|x) by part (a)", graph=CHAIN)
    assert (report.steps[0]["reason"], report.exit_status) == ("unrecognised", 0)


def test_a_message_shows_the_place_the_need_and_the_path():
    assert str(sc.check("\nP(y|do(x))\n  = P(y|x)   by rule 2", graph=BACK_DOOR)).startswith(
        "refuted, and wrong reason: rule 2 cannot replace do(x) with x\n"
        " --> <input>:3:5\n"
        "3 |   = P(y|x)   by rule 2\n"
        "  |     ^^^^^^\n"
        "  needs: Y _||_ X once the arrows out of X are removed\n"
        "  open path: X <- Z -> Y\n"
        "  help: condition on Z first\n"
    )


def test_a_step_that_needs_two_values_says_so():
    line = "P(y) = P(y,X=0) + P(y,X=1)"
    assert "values X: 0, 1" in str(sc.check(line))
    assert sc.check(f"values X: 0, 1\n{line}")
    assert sc.check("values X: no, yes\nP(y) = P(y,X) + P(y,~X)")


def test_claims():
    claims = "P(y|x) != P(y)\nP(y|x,z) ≠ P(y|x)\nY _||_ W | X\nY _||_ W\nY not _||_ W\n"
    claims += "Y _||_ X in G_{underline{X}}"
    report = sc.check(claims, graph=CHAIN)
    assert verdicts(report) == ["proved", "refuted", "proved", "refuted", "proved", "proved"]
    assert report.steps[3]["problem"]["open_path"] == "W -> Z -> X -> Y"


@pytest.mark.parametrize(
    ("given", "missing"),
    [("P(x,y,z)", []), ("P(y|x,z); P(z)", []), ("P(y,z|x)", ["P(z)"]), ("P(y,z|do(x)), P(z)", ["P(y|x,z)"])],
)
def test_a_chain_must_end_in_the_given_distributions(given, missing):
    report = sc.check(f"given: {given}\n{ADJUSTMENT}", graph=BACK_DOOR)
    assert report.to_dict()["files"][0]["derivations"][0]["goal"]["missing"] == missing
    assert report.exit_status == bool(missing)


def test_corrupting_any_step_of_a_valid_derivation_is_caught():
    caught = 0
    for seed in range(60):
        random = Random(seed)
        graph, names = generate.random_graph(random, 4), generate.letters(4)
        models = [Diagram(graph).random_model(random, sizes) for sizes in ((2,), (2, 3))]

        def is_true(old, new, models=models):
            return all(model.agrees(generate.show(old), generate.show(new)) for model in models)

        lines = [generate.random_term(random, names)]
        while len(lines) < 6:
            new = generate.rewritten(random, lines[-1], names, guess=random.random() < 0.6)
            lines += [new] if is_true(lines[-1], new) else []
        report = sc.check("\n= ".join(map(generate.show, lines)), graph=graph)
        assert report and all(step["rules"] for step in report.steps)
        for place in range(1, len(lines)):
            corrupt = generate.rewritten(random, lines[place], names, guess=True)
            if not is_true(lines[place], corrupt):
                caught += 1
                text = "\n= ".join(map(generate.show, [*lines[:place], corrupt, *lines[place + 1 :]]))
                expected = ["refuted" if n in (place, place + 1) else "proved" for n in range(1, len(lines))]
                assert verdicts(sc.check(text, graph=graph)) == expected
    assert caught > 100


CLEAN = (
    f"graph: {BACK_DOOR}\nP(y|do(x)) = sum_z P(y|do(x),z) P(z) by rule 3\n= sum_z P(y|x,z) P(z) by rule 2\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n \t\n"),
        CLEAN.replace("sum", "∑").replace("|", " ∣ ").replace("->", "→").replace(" ", "\u00a0"),
        CLEAN.upper(),
        "Homework 3: adjustment\n" + CLEAN.replace("\n", "  # a remark, by the way\n"),
        CLEAN.replace("graph: ", "Graph:\n  ").replace("; ", "\n  "),
        CLEAN.replace("graph: ", "").replace("; ", "\ngraph "),
        CLEAN.replace(" P(z) by", " *\n  P(z)\n  by"),
        CLEAN.replace("\n=", "\n&=").replace("sum_z", r"\sum_{z}").replace("|", r"\mid "),
        CLEAN.replace("P(y|x,z) P(z)", "P(y|x,z)\n     P(z)"),
        CLEAN.replace("P(y|do(x)) =", "let Q = P(y|do(x))\nQ =\n"),
    ],
    ids=range(11),
)
def test_a_worksheet_as_people_type_it_reads_like_the_clean_one(text):
    def essence(report):
        return [
            [step[key] for key in ("left", "right", "verdict", "rules", "reason")] for step in report.steps
        ]

    assert essence(sc.check(text)) == essence(sc.check(CLEAN))


def test_declarations_apply_to_what_follows_and_a_graph_starts_afresh():
    claim = "P(y|do(x)) = P(y|x)\n"
    assert verdicts(sc.check(f"graph: X -> Y\n{claim}graph: {BOW}\n{claim}")) == ["proved", "refuted"]
    assert verdicts(sc.check("X _||_ Y\nassume: X _||_ Y\nY _||_ X")) == ["refuted", "proved"]
    assert verdicts(sc.check(f"graph: X -> Y\n{claim}", graph=BOW)) == ["refuted"]


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("", 1, 1, "is empty"),
        ("# nothing\ngraph: X -> Y", 2, 14, "no equation"),
        ("graph: A -> B\n  B -> C -> A\nP(a) = P(a)", 2, 10, "cycle: A -> B -> C -> A"),
        ("graph: X -> Y\nP(y) = P(y|z)", 2, 12, "unknown variable z"),
        ("X _||_ Y | X", 1, 12, "overlap: X"),
        ("assume: X, Y _||_ y\nP(x) = P(x)", 1, 19, "overlap: Y"),
        ("P(y|x) = P(y) by Y _||_ X | X", 1, 29, "overlap: X"),
        ("P(y)\n  = (P(y|x) P(x)\n  = P(y)", 2, 5, "never closed"),
        ("= P(y)", 1, 1, "no expression before"),
        ("P(y)", 1, 1, "claims nothing"),
        ("P(y) = P(y|x)\n     P(x)\n  = P(y)", 2, 6, "could continue"),
        ("given: P(x) P(y)\nP(x) = P(x)", 1, 8, "one term"),
        ("values X: 0, 0\nP(x) = P(x)", 1, 8, "all different"),
    ],
)
def test_bad_input_has_a_place_and_a_cause(text, line, column, cause):
    with pytest.raises(sc.InputError) as caught:
        sc.check(text)
    assert cause in caught.value.message
    assert caught.value.place[1:3] == (line, column)


def test_checking_can_go_on_past_an_unreadable_line():
    report = sc.check("P(y)\n= P(q)\n= P(y)\n= P(y|x)", graph="X -> Y", keep_going=True)
    assert verdicts(report) == ["unreadable", "unreadable", "refuted"]


def test_results_can_be_pickled_and_shown_in_a_notebook():
    results = [sc.check_file(EXAMPLES / "homework.causal"), sc.prove("P(y|do(x))", "P(y|x)", graph=CHAIN)]
    for result in [*results, sc.identify("P(y|do(x))", graph=BOW), sc.parse("P(y|x)"), sc.Derivation("P(y)")]:
        assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
        assert "P(y" in result._repr_latex_()
