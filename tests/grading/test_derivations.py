import pytest

from tests.grading.marking import BACK_DOOR, marked

FORMULA = "sum_z P(y|x,z) P(z)"
FIRST = "P(y|do(x)) = sum_z P(y|do(x),z) P(z|do(x))"
FRONT = "sum_z P(z|x) sum_x' P(y|x',z) P(x')"
LATEX = r"""\begin{align*}
P(y \mid do(x)) &= \sum_z P(y \mid do(x), z) P(z \mid do(x)) && \text{total probability} \\
 &= \sum_z P(y \mid x, z) P(z) && \text{rules 2 and 3}
\end{align*}
"""
MESSY = [
    BACK_DOOR,
    f"{FIRST} = {FORMULA}",
    f"We want to show that P(y|do(x)) = {FORMULA}.\n\n{BACK_DOOR}\nTherefore P(y|do(x)) = {FORMULA}. QED",
    f"So we get {FIRST}\nwhich by the do-calculus is\n= {FORMULA}, using rules 2 and 3.",
    f"Step 1: {FIRST}   (total probability)\nStep 2: = sum_z P(y|x,z) P(z|do(x))   [rule 2]\n"
    f"Step 3: = {FORMULA} -- rule 3, as Z is not a descendant of X",
    f"1. {FIRST}\n2. = sum_z P(y|x,z) P(z|do(x))\n3. = {FORMULA}",
    f"(1) {FIRST}\n(2) sum_z P(y|do(x),z) P(z|do(x)) = {FORMULA}",
    f"- {FIRST}\n- = {FORMULA}",
    f"{FIRST}.\nBy rule 2, P(y|do(x),z) = P(y|x,z), and P(z|do(x)) = P(z) by rule 3.\n"
    f"Hence P(y|do(x)) = {FORMULA}.",
    f"{FIRST}\nNow P(z|do(x)) = P(z) because X doesn't cause Z, so\n"
    f"  = sum_z P(y|do(x),z) P(z)\n  = {FORMULA}",
    f"Let us condition on Z. Given Z, the path X <- Z -> Y is blocked.\n{BACK_DOOR}",
    f"Let Q = P(y|do(x)).\nQ = sum_z P(y|do(x),z) P(z|do(x))\n = {FORMULA}",
    f"{FORMULA} = sum_z P(y|do(x),z) P(z|do(x)) = P(y|do(x))",
    f"We start from P(y|do(x))\n = sum_<z> P(y|do(x),z) *\n     P(z|do(x))\n = {FORMULA}\n"
    f"   by rules 2 and 3",
    "P(y∣do(x)) = Σ_z P(y∣do(x),z)·P(z∣do(x)) = ∑_z P(y∣x,z)·P(z) ∎",
    f"graph: Z -> X -> Y; Z -> Y\nquery: P(y|do(x))\n\n"
    f"Y _||_ X | Z once the arrows out of X are cut\n{BACK_DOOR}",
    f"{FIRST}\n = sum_z P(y|x,z) P(z|do(x)) by rule 2, since Y _||_ X | Z in the cut graph\n"
    f" = {FORMULA} # done",
    "P(Y=y|do(X=x)) = sum_z P(Y=y|do(X=x),Z=z) P(Z=z|do(X=x))\n= sum_z P(Y=y|X=x,Z=z) P(Z=z)",
    f"{FIRST}\nNext, rule 2 swaps do(x) for x in P(y|do(x),z):\n= sum_z P(y|x,z) P(z|do(x))\n= {FORMULA}",
    f"Line 1: P(y|do(x))\nLine 2: = sum_z P(y|do(x),z) P(z|do(x))\nLine 3 (rule 2) = {FORMULA}",
    f"{FIRST}\nUsing rule 2 this = sum_z P(y|x,z) P(z|do(x))\nwhich equals {FORMULA} by rule 3",
    f"{FIRST}\nP(y|do(x),z) = P(y|x,z)\nP(z|do(x)) = P(z)\nSubstituting:\n = {FORMULA}",
    f"{FIRST}\nP(y|do(x),z) = P(y|x,z)\nP(z|do(x)) = P(z)\nSo the answer is {FORMULA}",
    f"Goal: P(y|do(x)) = {FORMULA}\n{FIRST}\n\nand then\n\n= {FORMULA}\nAnswer: {FORMULA} (back-door)",
    BACK_DOOR.replace("by rule 2", "Z satisfies the back-door criterion"),
    f"P(y|do(x)) =\n  sum_z P(y|do(x),z) P(z|do(x)) =\n  {FORMULA}",
    f"P(y_x) = sum_z P(y_x|z) P(z) = sum_z P(y_x|x,z) P(z) = {FORMULA}",
    "p(y|do(x)) = ∫ p(y|do(x),z) p(z|do(x)) dz = ∫ p(y|x,z) p(z) dz",
    f"P(y|do(x)) != P(y|x) in general.\n{BACK_DOOR}",
    f"P(y|do(x))\n=> {FIRST}\n=> P(y|do(x)) = sum_z P(y|x,z) P(z|do(x))\n=> P(y|do(x)) = {FORMULA}",
]


@pytest.mark.parametrize("suffix", [".txt", ".md"])
@pytest.mark.parametrize("answer", MESSY)
def test_correct_but_messy_work_earns_everything(tmp_path, answer, suffix):
    found = marked(tmp_path, "backdoor", answer, suffix)
    assert (found["points"], found["review"]) == (100, False), found["remarks"]


@pytest.mark.parametrize(
    ("suffix", "answer"),
    [
        (".tex", LATEX),
        (".txt", f"My answer:\n{LATEX}"),
        (
            ".md",
            f"Conditioning,\n\n$${FIRST}$$\n\nand so\n\n$$= \\sum_z P(y|x,z) P(z)$$".replace(
                " sum", r" \sum"
            ),
        ),
        (".md", f"```\n{BACK_DOOR}```"),
        (".md", f"```causal\n{BACK_DOOR}```"),
        (".md", f"```latex\n{LATEX}```"),
        (".md", "Here:\n\n" + "".join(f"    {line}\n" for line in BACK_DOOR.splitlines())),
        (".md", f"`{FIRST}`\n\n`= {FORMULA}`"),
    ],
)
def test_each_format_is_read(tmp_path, suffix, answer):
    found = marked(tmp_path, "backdoor", answer, suffix)
    assert (found["points"], found["review"]) == (100, False), found["remarks"]


def test_lemmas_cover_the_step_that_combines_them(tmp_path):
    lemmas = (
        "P(z|do(x)) = P(z|x) by rule 2\n"
        "P(y|do(z)) = sum_x P(y|x,do(z)) P(x|do(z)) = sum_x P(y|x,z) P(x)\n"
        "P(y|z,do(x)) = P(y|do(z),do(x)) = P(y|do(z))\n"
    )
    main = f"P(y|do(x)) = sum_z P(y|z,do(x)) P(z|do(x))\n = {FRONT}\n"
    assert marked(tmp_path, "frontdoor", lemmas + main)["points"] == 100
    assert marked(tmp_path, "frontdoor", main)["codes"] == ["leap"]


@pytest.mark.parametrize(
    ("name", "answer", "most"),
    [
        ("backdoor", f"P(y|do(x)) = {FORMULA}", 25),
        ("backdoor", f"P(y|do(x)) = {FORMULA} by back-door", 25),
        ("backdoor", f"P(y|do(x)) = {FORMULA} by the g-formula", 25),
        ("backdoor", f"P(y|do(x)) = P(y|do(x)) = 1 * P(y|do(x)) = {FORMULA} = sum_z P(y,x,z)/P(x|z)", 25),
        ("backdoor", f"P(y|do(x)) = sum_z P(y|do(x)) P(z) = {FORMULA}", 25),
        ("backdoor", f"let A = {FORMULA}\nP(y|do(x)) = A\n = {FORMULA}", 25),
        ("backdoor", f"P(y|do(x)) = {FORMULA}\n" * 2, 25),
        ("backdoor", f"{FORMULA} = P(y|do(x))", 25),
        ("frontdoor", f"P(y|do(x)) = {FRONT} by the front-door formula", 25),
        ("backdoor", f"P(y|do(x)) = P(y_x) = {FORMULA}", 25),
        ("backdoor", "P(x) = P(x)", 0),
        ("backdoor", "P(y|do(x)) = P(y|do(x))", 0),
        ("backdoor", "P(y|do(x)) = sum_z P(y|do(x)) P(z)", 0),
        ("backdoor", "P(y|do(x)) = P(y|x) = P(x,y)/P(x) = sum_z P(x,y,z)/P(x)", 0),
        ("backdoor", "graph: X -> Y\nP(y|do(x)) = P(y|x) by rule 2", 0),
        ("backdoor", "assume: X _||_ Z\ngiven: P(y|do(x))\nP(y|do(x)) = P(y|x)", 0),
        ("backdoor", "query: P(z|do(x))\nP(z|do(x)) = P(z) by rule 3", 0),
        ("backdoor", "let P(y|do(x)) = P(y|x)", 0),
        ("backdoor", "It is not identifiable.", 0),
        ("backdoor", "I don't know", 0),
        ("backdoor", "", 0),
    ],
)
def test_a_cheat_earns_little(tmp_path, name, answer, most):
    assert marked(tmp_path, name, answer)["points"] == most


@pytest.mark.parametrize(
    ("suffix", "hidden"),
    [
        (".tex", "% symcausal skip\n\\[ P(y|do(x)) = P(y|x) \\]\n"),
        (".tex", "% symcausal off\n\\[ P(y|do(x)) = P(y|x) \\]\n% symcausal on\n"),
        (".txt", "% symcausal skip\nP(y|do(x)) = P(y|x) by rule 2, as Z is not relevant\n"),
        (".md", "<!-- symcausal skip -->\n$$P(y|do(x)) = P(y|x)$$\n\n"),
    ],
)
def test_a_directive_hides_no_line(tmp_path, suffix, hidden):
    assert marked(tmp_path, "backdoor", hidden + LATEX, suffix)["points"] == 75


def test_both_arms_of_a_contrast_may_move_together(tmp_path):
    start, end = "E[Y(1)] - E[Y(0)]", "E[E[Y|A=1,L]] - E[E[Y|A=0,L]]"
    assert marked(tmp_path, "contrast", f"{start} = E[E[Y(1)|L]] - E[E[Y(0)|L]] = {end}")["points"] == 100
    assert marked(tmp_path, "contrast", f"{start} = {end}")["points"] == 25


def test_a_rule_counts_once_above_and_below_a_fraction_bar(tmp_path):
    ratio = "(sum_w P(y,x|w,z) P(w)) / (sum_w P(x|w,z) P(w))"
    answer = f"P(y|do(x)) = P(y|x,do(z)) = P(y,x|do(z))/P(x|do(z)) = {ratio}"
    assert marked(tmp_path, "napkin", answer)["points"] == 100
    assert marked(tmp_path, "napkin", f"P(y|do(x)) = P(y|do(x,z)) = {ratio}")["codes"] == ["leap"]


@pytest.mark.parametrize(
    ("suffix", "line", "points", "review"),
    [
        (".txt", "X _||_ Z", 75, False),
        (".causal", "(1) X ⊥ Z by d-separation", 75, False),
        (".md", "X is independent of Z\n", 75, False),
        (".tex", r"\[ X \perp Z \]", 75, False),
        (".txt", "X not _||_ Z\nY_x _||_ X | Z", 100, False),
        (".txt", "It is tempting to say X _||_ Z.", 100, True),
        (".txt", "Remove the arrows out of X:\nY _||_ X | Z", 100, True),
    ],
)
def test_an_independence_between_the_steps_is_judged(tmp_path, suffix, line, points, review):
    found = marked(tmp_path, "backdoor", f"{line}\n{LATEX if suffix == '.tex' else BACK_DOOR}", suffix)
    assert (found["points"], found["review"]) == (points, review), found["remarks"]


def test_a_false_independence_and_its_use_are_one_slip(tmp_path):
    found = marked(tmp_path, "backdoor", f"{FIRST} = {FORMULA}\nX _||_ Z\n = sum_z P(y|x,z) P(z|x)")
    assert (found["points"], found["codes"]) == (75, ["carried-forward", "false-step"])


def test_one_slip_is_charged_once(tmp_path):
    slip = f"{FIRST}\n = sum_z P(y|do(x),z) P(z|x)\n = sum_z P(y|x,z) P(z|x)\n"
    once = marked(tmp_path, "backdoor", slip)["points"]
    restated = marked(tmp_path, "backdoor", slip + " = P(y|x)\nSo P(y|do(x)) = P(y|x).")
    mended = marked(tmp_path, "backdoor", f"{slip} = {FORMULA}")
    lemma = marked(tmp_path, "backdoor", f"P(z|do(x)) = P(z|x)\n{slip}")
    twice = marked(tmp_path, "backdoor", slip + " = sum_z P(y|z) P(z|x)")["points"]
    assert once == restated["points"] == mended["points"] == lemma["points"] == 75 and twice == 50
    assert all("carried-forward" in found["codes"] for found in (restated, mended, lemma))


def test_more_of_the_way_earns_more(tmp_path):
    lines = BACK_DOOR.splitlines()
    points = [marked(tmp_path, "backdoor", "\n".join(lines[:count]))["points"] for count in (1, 2, 3, 4)]
    assert points == [0, 33.33, 66.66, 100]


@pytest.mark.parametrize("reason", ["by rule 1", "(rule 1)", ", using rule 1.", "\n     by rule 1"])
def test_a_wrong_reason_costs_a_tenth(tmp_path, reason):
    found = marked(tmp_path, "backdoor", BACK_DOOR.replace("by rule 2", reason))
    assert (found["points"], found["codes"]) == (90, ["wrong-reason"])


def test_a_reason_after_the_dollar_is_judged(tmp_path):
    answer = f"${FIRST}$ by total probability\n\n$= {FORMULA}$ by rule 1".replace("sum", r"\sum")
    assert marked(tmp_path, "backdoor", answer, ".md")["codes"] == ["wrong-reason"]


@pytest.mark.parametrize("line", ["= sum_z P(y|x,z) times P(z|do(x))", "= sum_z P(y|x,w) P(z|do(x)"])
def test_what_cannot_be_read_goes_to_a_person(tmp_path, line):
    found = marked(tmp_path, "backdoor", f"{FIRST}\n{line}\n= {FORMULA}")
    assert found["review"] and 0 < found["points"] < 100 and "false-step" not in found["codes"]


def test_an_equation_that_is_denied_costs_nothing(tmp_path):
    found = marked(tmp_path, "backdoor", f"We cannot say that P(y|do(x)) = P(y|x).\n{BACK_DOOR}")
    assert (found["points"], found["review"]) == (100, True)


@pytest.mark.parametrize(
    ("settings", "answer", "points"),
    [
        ("wrong reason: 30 points", BACK_DOOR.replace("rule 2", "rule 1"), 70),
        ("partial credit: no", BACK_DOOR.replace("rule 2", "rule 1"), 0),
        ("bare answer: 100%", f"P(y|do(x)) = {FORMULA}", 100),
        ("bare answer: 0", f"P(y|do(x)) = {FORMULA}", 0),
        ("skipped rules: 0", f"{FIRST} = {FORMULA}", 50),
        ("missing reason: 5%", f"{FIRST} = {FORMULA}", 90),
        ("false step: 50%", f"P(z|x) = P(z)\n{BACK_DOOR}", 50),
    ],
)
def test_a_teacher_sets_the_marks(tmp_path, settings, answer, points):
    assert marked(tmp_path, "backdoor", answer, settings=settings)["points"] == points


def test_the_share_that_a_false_step_cuts_off_is_explained(tmp_path):
    answer = "P(y|do(x)) = sum_z P(y|do(x),z) P(z|do(x)) = sum_z P(y|x,z) P(z|x)"
    record = marked(tmp_path, "frontdoor", answer)
    assert record["points"] == 3.57
    assert record["remarks"][-1] == "the steps show 28% of the way to a right formula"
