import pytest

import symcausal as sc
from tests.grading.marking import marked


def cases(text):
    return [line.replace(" / ", "\n") for line in text.strip().splitlines()]


DEPENDENT = cases(r"""
No
no.
False
**No**, B is a collider.
Answer: no
A not _||_ C | B
C not _||_ A | B by d-separation
$A \not\perp C \mid B$
A ⊥̸ C | B
A _|/|_ C | B
B is a collider, so conditioning on it opens the path. Hence A and C are not independent.
¬(A ⊥ C | B)
A _||_ C | B is false
A _||_ C | B does not hold, because B is a collider.
It is not true that A _||_ C | B.
A _||_ C | B: False
A _||_ C | B ? No
A _||_ C | B / No, the collider is observed.
Claim: A _||_ C | B / They are dependent given B.
A is not independent of C given B
A and C are not independent given B.
A and C aren't conditionally independent given B
Given B, A and C are dependent.
A and C are d-connected given B.
B does not d-separate A and C.
not independent
Dependent
They are not d-separated.
The statement is false.
The independence does not hold.
A and C are marginally independent, but given B they are dependent.
A and C are independent. However, once we condition on B they are no longer independent.
A _||_ C, but A not _||_ C | B.
B is a collider. Conditioning on B opens the path A -> B <- C, so A and C are dependent.
Is A independent of C given B? / No, they are dependent.
A and C are not / independent given B.
When B is observed, A and C become dependent.
Without conditioning on B they would be independent. Conditioning on B makes A and C dependent.
P(a|b,c) != P(a|b)
# not independent
""")
INDEPENDENT = cases(r"""
Yes
True.
A _||_ C | B
C ⊥ A | B
(A _||_ C | B) holds
A _||_ C given B
A is independent of C given B.
Yes, B blocks the only path, so A and C are d-separated by B.
B d-separates A from C.
They are independent.
A and C are dependent, but they are independent conditional on B.
No path is open, so A and C are conditionally independent given B.
P(a,c|b) = P(a|b) P(c|b)
""")
NEITHER = cases("""
A _||_ C
A not _||_ C
A not _||_ B
B not _||_ C | A
A and B are dependent.
A and C are independent.
A and C are dependent.
A _||_ C | B / A not _||_ C | B
Yes / No
Yes or no
independent / not independent
They are independent or dependent.
assume: A _||_ C | B
query: A _||_ C | B
Is A independent of C given B?
Decide whether A _||_ C | B.
P(a) = P(a)
No idea
""")


@pytest.mark.parametrize("answer", DEPENDENT + INDEPENDENT + NEITHER)
def test_an_independence_answer_counts_only_for_what_it_says(tmp_path, answer):
    points = [marked(tmp_path, name, answer)["points"] for name in ("collider", "chain")]
    assert points == [100 * (answer in DEPENDENT), 100 * (answer in INDEPENDENT)]


RIGHT_NUMBERS = cases(
    r"""
P(E=1|C=1) = 14/15
P(E=1|C=1) = 0.93
P(E=1|C=1) = 0.934
P(E=1|C=1) ≈ 93%
P(E=1|C=1) = 93.3 %
P(E=1|C=1) ~ .93
P(E|C) = 0,93
P(E=1|C=1) = 0.9333...
P(E=1|C=1) = 14/15 (about 93%)
P(E=1|C=1) = 14/15 (0.933)
P(E=1|C=1) = 14/15 ≈ 0.9
P(E=1|C=1) is about 0.93.
P(E=1|C=1) = 0.7 x 0.6 / 0.45 = 0.93
$P(E=1 \mid C=1) = \frac{14}{15} \approx 93.3\%$
0.93
14/15
P(E=1|C=1) = 0.42/(0.42 + / 0.03) = 0.93 (2 s.f.)
P(E=1|C=1) = 1 /   - 1/15 / = 0.93
$\frac{14}{15}$
93%
Answer: **0.933**
The probability is about 93 percent.
0.42/0.45 = 0.933
The denominator is 0.45, so the answer is 14/15, or 93%.
P(C=1) = 0.6*0.7 + 0.1*0.3 = 0.45 / P(E=1|C=1) = P(C=1|E=1) P(E=1)/P(C=1)  by Bayes / = 0.42/0.45 / = 0.93
P(E=1|C=1) = P(C=1|E=1) P(E=1)/P(C=1). / Plugging in gives 0.42/0.45 = 0.93, to 2 digits.
We know P(E=1) = 0.7, P(C=1|E=1) = 0.6. So P(E=1|C=1) = 0.93, up from 0.7.
""".replace("0.6 / 0.45", "0.6/0.45")
)
WRONG_NUMBERS = cases("""
P(E=1|C=1) = P(E=1|C=1)
P(E=1|C=1) ≈ 1
P(E=1|C=1) = 0.9
P(E=1|C=1) = 0.94
P(E=1|C=1) = 93
P(E=1|C=1) = 0.99 + 9*(0.6-0.6) = 0.99
P(C=1|E=1) = 0.6
P(C=1|E=1) = 0.93
let P(E=1|C=1) = 0.5
0.42
0.5 or 0.93
It is not 0.93
P(C=1|E=1) is 0.93
Maybe 0.5. Maybe 0.93
0.91, 0.92, 0.93
P(E=1|C=1) = 0.5 / P(E=1|C=1) = 0.93
P(E=1|C=1) = 0.93 / Answer: 0.5
""")


@pytest.mark.parametrize("answer", RIGHT_NUMBERS + WRONG_NUMBERS)
def test_a_number_is_right_to_two_digits(tmp_path, answer):
    found = marked(tmp_path, "bayes", answer)
    assert found["points"] == 100 * (answer in RIGHT_NUMBERS), found["remarks"]
    assert not (found["points"] and found["review"]), found["remarks"]


def test_a_result_in_parameters(tmp_path):
    assert [marked(tmp_path, "either", f"P(Y=1) = m + t{rest}")["points"] for rest in (" - m*t", "")] == [
        100,
        0,
    ]


def test_right_working_with_a_slip_earns_half(tmp_path):
    start = "P(E=1|C=1) = P(C=1|E=1) P(E=1)/P(C=1)"
    endings = ["", " = 0.42/0.45 = 0.83", " = 0.42/0.5 = 0.84 = 84%\nSo P(E=1|C=1) = 0.84"]
    assert [marked(tmp_path, "bayes", start + ending)["points"] for ending in endings] == [50] * 3


@pytest.mark.parametrize(
    ("tolerance", "right", "wrong"),
    [("3 digits", "0.933", "0.93"), ("0.05", "0.9", "0.88"), ("1%", "0.94", "0.95")],
)
def test_a_teacher_sets_the_tolerance(tmp_path, tolerance, right, wrong):
    answers = (f"P(E=1|C=1) = {number}" for number in (right, wrong))
    found = [marked(tmp_path, "bayes", answer, settings=f"tolerance: {tolerance}") for answer in answers]
    assert [each["points"] for each in found] == [100, 0]


@pytest.mark.parametrize(
    ("answer", "points"),
    [
        ("Not identifiable", 100),
        ("P(y|do(x)) is not identifiable from P(x,y,z).", 100),
        (
            "It can't be identified, since X <-> Y. If U were seen it would be identifiable.",
            100,
        ),
        ("There is no such formula.", 100),
        ("It cannot be computed from the data.", 100),
        ("Non-identifiable: the hedge is {X, Y} and {Y}.", 100),
        ("Unidentifiable, by the hedge F = {X, Y, Z}, F' = {Y}", 75),
        ("P(z|do(y)) is not identifiable.", 0),
        ("It is identifiable.", 0),
        ("It is identifiable. It is not identifiable.", 0),
        ("P(y|do(x)) = P(y|x)", 0),
        ("P(y|do(x)) = P(y|x)\nOr it is not identifiable.", 75),
    ],
)
def test_saying_that_there_is_no_formula(tmp_path, answer, points):
    assert marked(tmp_path, "bow", answer)["points"] == points


def test_a_teacher_may_ask_for_the_hedge(tmp_path):
    answers = ("Not identifiable.", r"There is a hedge: $\{Y\} \subset \{X, Y\}$.")
    assert [marked(tmp_path, "bow", each, settings="missing hedge: 50%")["points"] for each in answers] == [
        50,
        100,
    ]


@pytest.mark.parametrize(
    ("name", "answer", "points"),
    [
        *(
            ("adjust", answer, 100)
            for answer in cases(r"""
{Z1}
Z2
Z1, Z2
$S = \{Z_1, Z_{2}\}$
Adjust for Z1 and Z2, not M.
We should control for Z2, which blocks X <- Z1 -> Z2 -> Y.
{Z1} or {Z2}. {M} is not valid.
The adjustment set is Z1.
Z1 is sufficient.
P(y|do(x)) = sum_z1 P(y|x,z1) P(z1)
""")
        ),
        *(
            ("adjust", answer, 0)
            for answer in ["{M}", "{Z1, M}", "{}", "{Z1} or {M}", "{X, Z1}", "none", "{W}"]
        ),
        *(("empty", answer, 100) for answer in ["{}", "∅", "The empty set.", "No adjustment is needed."]),
        *(
            ("hopeless", answer, 100)
            for answer in ["None", "There is no valid adjustment set.", "No set works"]
        ),
        ("hopeless", "{}", 0),
        ("empty", "M", 0),
    ],
)
def test_an_adjustment_set(tmp_path, name, answer, points):
    found = marked(tmp_path, name, answer)
    assert found["points"] == points, found["remarks"]


def test_a_question_whose_numbers_need_declared_values_says_so(tmp_path):
    (tmp_path / "ann.txt").write_text("1/6", encoding="utf-8")
    problem = "let P(D=1) = 0.01; P(T=1|D=1) = 0.99; P(T=1|D=0) = 0.05\nquery: P(D=1|T=1)"
    with pytest.raises(sc.InputError) as raised:
        sc.grade(tmp_path, problem)
    assert raised.value.advice.endswith("values D, T: 0, 1")
    assert sc.grade(tmp_path, f"values D, T: 0, 1\n{problem}").submissions[0]["points"] == 1
