"""What students and authors type, beyond the plain syntax."""

import pytest

import symcausal as sc

CONFOUNDED = "Z -> X -> Y; Z -> Y"


def verdicts(text, graph=None, **options):
    return [step["verdict"] for step in sc.check(text, graph, keep_going=True, **options).steps]


def in_markdown(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(f"$$P(z|do(x)) = P(z)$$\n\n{text}\n", encoding="utf-8")
    return [step["verdict"] for step in sc.check_file(path, CONFOUNDED).steps][1:]


@pytest.mark.parametrize(
    ("chain", "expected"),
    [
        (r"P(y|do(x)) = P(y|\cancel{do(x)})", ["refuted"]),
        (r"P(y|x,z) = P(y|x,\cancel{z}) = P(y|x)", ["refuted", "proved"]),
        (r"P(y \mid x \cancel{,z}) = P(y \mid x)", ["refuted"]),
        (r"P(y|x,z) = P(y \mid \xcancel{x}, \cancel z)", ["refuted"]),
        (r"P(z|\cancel{do(x)}) = P(z)", ["proved"]),
        (r"P(z|do(x)) = P(z \cancel{\mid do(x)}) = P(z)", ["proved", "proved"]),
        (r"P(y|x) = \frac{P(y|x) \cancel{P(x)}}{\cancel{P(x)}}", ["proved"]),
        (r"\sum_x P(y,x) = \cancel{\sum_x} P(y,\cancel{x})", ["proved"]),
    ],
)
def test_striking_out_a_condition_is_a_claim_that_is_judged(chain, expected, tmp_path):
    assert verdicts(chain, CONFOUNDED) == expected
    assert in_markdown(tmp_path, f"$${chain}$$") == expected


def test_a_struck_out_condition_alone_is_a_question():
    with pytest.raises(sc.InputError, match="struck-out"):
        sc.equal("P(y|do(x))", r"P(y|\cancel{do(x)})", CONFOUNDED)


@pytest.mark.parametrize(
    "line",
    [
        "1/3 ÷ 1/2 = 2/3",
        "1/3 / 1/2 = 2/3",
        r"1/3 \div 1/2 = 2/3",
        "1/3/2 = 1/6",
        "1 / 3 / 2 = 1/6",
        "0.95 x 0.2 = 19%",
        "(1 - 0.5) x (0.2) = 0.1",
        "0.0095 / 0.059 = 16.1 %",
        r"\frac{1}{4} = 25\%",
        "P(D and T) = P(T|D) P(D)",
        "P(A and not B | C and D) = P(A,~B|C,D)",
        "sum_x 2 x P(x) = 2 E[X]",
        "E[2 X (1 - Z)] = 2 E[X] - 2 E[X Z]",
        "sum_x 2 x (1 - x) P(x) = 2 E[X] - 2 E[X X]",
    ],
)
def test_arithmetic_as_it_is_typed(line):
    assert verdicts(line) == ["proved"]


@pytest.mark.parametrize(
    "remark", ["[rule 3]", "(Rule 3)", "-- rule 3", "// by rule 3", "— rule 3", "(rule 3) ∎"]
)
def test_a_reason_set_apart_needs_no_by(remark):
    (step,) = sc.check(f"P(z|do(x))\n= P(z)  {remark}\nQED", CONFOUNDED).steps
    assert (step["verdict"], step["reason"]) == ("proved", "ok")
    (step,) = sc.check(f"P(x|do(z)) = P(x|z)  {remark}", CONFOUNDED).steps
    assert step["reason"] == "wrong"


def test_an_independence_in_words_or_in_brackets():
    assert verdicts("X is independent of Y given R.\nX and Y are independent", "X -> R -> Y") == [
        "proved",
        "refuted",
    ]
    assert verdicts("X and Y are independent given Z", assume="X _||_ Y, Z") == ["proved"]
    assert verdicts("X and Y are independent") == ["refuted"]
    (step,) = sc.check("P(y|x,r) = P(y|r)  (Y _||_ X | R)", "X -> R -> Y").steps
    assert step["reason"] == "ok"


@pytest.mark.parametrize(
    "ending", [r"\text{for } x = 0, 1.", r"\text{for } x \in \{0, 1\}", r"\text{for $x \in \mathcal{X}$}"]
)
def test_an_equation_for_listed_values_is_claimed(ending, tmp_path):
    assert in_markdown(tmp_path, rf"$$P(y|do(x)) = P(y|x) \quad {ending}$$") == ["refuted"]


@pytest.mark.parametrize(
    "formula", ["H_0: P(y|do(x)) = P(y)", r"P(y|do(x)) = P(y|x) \quad \text{for some } x"]
)
def test_a_formula_that_marks_itself_as_no_claim_is_not_refuted(formula, tmp_path):
    assert in_markdown(tmp_path, f"$${formula}$$") in ([], ["undecided"])


@pytest.mark.parametrize("words", ["", "Under the null,", "Without confounding,", "Prove or disprove:"])
def test_prose_does_not_excuse_what_the_declared_graph_denies(words, tmp_path):
    assert in_markdown(tmp_path, f"{words} $P(y|do(x)) = P(y|x)$.") == ["refuted"]


def test_a_primed_capital_that_may_be_a_complement_is_a_question():
    assert verdicts("P(A')\n= 1 - P(A)\nP(A) = P(A|B)P(B) + P(A|B')P(B')") == ["unreadable"] * 2
    assert verdicts("P(A') = 1 - P(A)", binary=True) == ["proved"]
    assert verdicts("P(A') = P(A)\nP(a') = 1 - P(a)") == ["refuted"] * 2


def test_a_number_stated_without_let_says_so():
    assert "start the line with let" in sc.check("P(D) = 0.01").steps[0]["problem"]["help"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("P(+|Z) = 1", r"unknown variable \+"),
        (r"P(y) = \sum P(y|z) P(z)", "what it runs over"),
        (r"P^*(y \mid do(x)) = P(y)", "second distribution"),
        (r"P(y) = \prod_i P(y)", "unknown variable i"),
        ("ACE = P(Y=1|do(X=1)) - P(Y=1|do(X=0))", "let ACE"),
        (r"P(y) = P(y) \neg", r"\\neg"),
    ],
)
def test_missing_notation_is_named(line, words):
    with pytest.raises(sc.InputError, match=words):
        sc.check(line, CONFOUNDED)


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        ("P(Z or X)", "P(Z=1) + P(X=1) - P(Z=1,X=1)", "P(Z=1) + P(X=1)"),
        (r"P(Z \cup X)", "1 - P(Z=0,X=0)", "1 - P(Z=0) P(X=0)"),
        ("P(X>1)", "1 - P(X<=1)", "1 - P(X<1)"),
        ("P(X≠1|Z=3)", "1 - P(X=1|Z=3)", "1 - P(X=1)"),
        ("P(X in {1,2})", "P(X=1) + P(X=2)", "P(X=1)"),
        (r"P(y|x,\bar z)", "P(y|x,Z=0)", "P(y|x,Z=1)"),
        ("prod_{z=0}^1 P(y|z)", "P(y|Z=0) P(y|Z=1)", "P(y|Z=0) + P(y|Z=1)"),
    ],
)
def test_unions_comparisons_and_products_are_read(left, right, wrong):
    assert verdicts(f"{left} = {right}\n{left} = {wrong}", CONFOUNDED) == ["proved", "refuted"]


def test_a_derivation_written_backward_reaches_the_goal():
    problem = f"graph: {CONFOUNDED}\nquery: P(y|do(x))"
    for start, is_reached in (("sum_z P(y|x,z) P(z)", True), ("sum_z P(y|do(x),z) P(z)", False)):
        report = sc.check(f"{start} = P(y|do(x))", problem=problem)
        assert bool(report) is is_reached


def test_terms_in_notes_are_typeset():
    latex = sc.identify("P(y|do(x))", CONFOUNDED, ["P(y|x,z)", "P(z)"]).latex()
    assert r"Uses: $P(y \mid x, z)$; $P(z)$." in latex


def test_python_arguments_as_people_guess_them():
    with pytest.raises(sc.InputError, match="values A"):
        sc.equal("P(A=1)", "1 - P(A=0)", binary=["A"])
    assert sc.equal("P(A=1)", "1 - P(A=0)", let="values A: 0, 1")
    assert str(sc.Derivation("P(y|do(x))", graph="X -> Y").apply(2, variables="x").expression) == "P(y|x)"
    assert sc.__version__[0].isdigit()
