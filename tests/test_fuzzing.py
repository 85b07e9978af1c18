"""Damaged input to every reader gives a result or an `InputError`, and no other exception.

For a longer search: python -m tests.test_fuzzing EXAMPLES
"""

import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import symcausal as sc
from tests.common import EXAMPLES, NAPKIN

PIECES = [
    *"()[]{}<>|,;:=+-*/^_'~\"\\#$%&.0 19\n\txXYZEP∑≠≈⊥\x00é²",
    *(
        "do(",
        "sum_",
        "sum_<z>",
        "P(",
        "E[",
        "_||_",
        "->",
        "<->",
        " by ",
        " by rule 2",
        "let ",
        "values ",
        ":=",
    ),
    *(r"\frac", r"\sum_{", r"\mid", r"\left(", r"\\", "1e999", "0.5", "1/0", "Y(1)", "Y_{x}", "not ", " (2)"),
    *(
        r"\prod_{",
        r"\int",
        r"\dots",
        r"\cup",
        r"\in",
        r"\{",
        r"\bar ",
        r"\propto",
        "^c",
        "_{}",
        "_{t-1}",
        "<=",
    ),
]


def files(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.glob(pattern))]


def graphs():
    graph = sc.Graph(NAPKIN)
    written = [graph.to_dagitty(), graph.to_dot(), graph.to_mermaid(), graph.to_tikz()]
    return [NAPKIN, *written, "dagify(y ~ x + z, x ~ z, x ~~ y)", "from,to\nX,Y\nZ,X", ",X,Y\nX,0,1\nY,0,0"]


EXPRESSIONS = [
    "sum_<z> P(z|x) sum_<x'> P(y|x',z) P(x') / (1 - P(X=0))",
    r"\frac{\sum_{w} P(y, x \mid z, w) P(w)}{\Pr(x \mid \text{do}(z))}",
    "E[Y(1) - Y(0)|X=1] + E_Z[E[Y^{x=1}|Z]] + P(Y_{x,Z_{x'}}=1|~W)",
    "E[I(X=x) Y / P(X=x|Z)] - sum_i P(y|Z=i) i^2",
]
FORMULAS = [
    r"p(x_{1:T}) = p(x_1) \prod_{t=2}^T p(x_t \mid x_1, \dots, x_{t-1})",
    r"\mathrm{Var}(\beta X + U) = \beta^2 E[(X - \mu)^2] + \log q_\phi(z|x)",
    r"P(A \cup B^c | X > 3) \le \sum_{k=0}^{n} P(X \in \{1,2\}, Y=k)",
    r"E[Y_{i,t}(1) - Y_{0i} | D_i=1] = \int_0^1 E_{w \sim P(w)}[m(w,u)] du",
    r"P(Q|e) = \alpha P(Q,e) = \alpha \langle 0.3, 0.1 \rangle \approx \langle 0.75, 0.25 \rangle",
]
READERS = {
    "formula in a document": (FORMULAS, lambda text: sc.check(f"We get $${text}$$").text()),
    "expression": (EXPRESSIONS, lambda text: sc.parse(text).latex()),
    "expression on a graph": (EXPRESSIONS, lambda text: sc.parse(text, NAPKIN).latex()),
    "independence": (
        ["X _||_ Y | Z, W", "Y(0), Y(1) _||_ X | Z=1", r"(Y \perp X \mid Z)_{G_{\underline{X}}}"],
        lambda text: sc.check(text, NAPKIN).text(),
    ),
    "graph": (graphs(), lambda text: sc.Graph(text).to_dict()),
    "worksheet": (
        files("*.causal") + files("counterfactuals/[st]*.causal") + files("models/[br]*.causal"),
        lambda text: sc.check(text, keep_going=True).text(),
    ),
    "mechanisms": (files("models/al*.causal"), lambda text: sc.Model(text).text()),
    "BIF": (files("models/*.bif"), lambda text: sc.Model(text).text()),
    "CSV": (files("models/*.csv"), lambda text: sc.Model(text).text()),
    "document": (files("documents/[hnp]*"), lambda text: sc.check(text).text()),
}


@st.composite
def damaged(draw, originals):
    text = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(1, 4))):
        start, length = draw(st.integers(0, len(text))), draw(st.integers(0, 6))
        text = text[:start] + draw(st.sampled_from(["", *PIECES])) + text[start + length :]
    return text


def fuzz(reader, examples):
    """How many of the damaged texts were still read."""
    originals, read = READERS[reader]
    results = []

    @settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=HealthCheck,
    )
    @given(damaged(originals))
    def attempt(text):
        with suppress(sc.InputError):
            results.append(read(text))

    attempt()
    return len(results)


@pytest.mark.parametrize("reader", READERS)
def test_damaged_input_is_read_or_refused(reader):
    assert fuzz(reader, 100) > 0


@pytest.mark.parametrize(
    "side",
    [
        r"\int_0^² f(u) du",
        "E[Y_²{0i}|D_i=1]",
        "P(Y_{x,Z_-}=1|~W)",
        "P(X_{}|Z)",
        "P(a)^=",
        r"P(\hat{} \le -t)",
        pytest.param(r"\mathrm{Var}" * 40 + "(X)", id="40 variances"),
        pytest.param(r"\sum_{x \in S} F(x)" * 140, id="140 sums"),
        r"P_{\bar{~}}(X|C=c)",
        pytest.param("E_{0}" * 1000 + "E[Y]", id="1000 means"),
        "P(a)^<",
        r"P(a) \log()",
        r"P(a) \log_= 2",
        r"E_{w \sim P()}[m(w)]",
        "sum_<z> P(z_{}um_<x'> P(y|x',z)9')",
    ],
)
def test_odd_digits_and_empty_scripts_spoil_only_their_own_step(side):
    report = sc.check(f"We get $${side} = P(y)$$ and $$P(x) = P(x)$$", keep_going=True)
    verdicts = [step["verdict"] for step in report.steps]
    assert verdicts[-1] == "proved" and "proved" not in verdicts[:-1]


def test_a_side_that_divides_by_zero_is_not_refuted_by_stated_numbers():
    text = r"P(Q|e) = \alpha P(Q,e) = \alpha \langle 0:0.1 \rangle \approx \langle 0.75, 0.25 \rangle"
    assert sc.check(f"We get $${text}$$").steps[-1]["verdict"] == "conditional"


def test_a_term_inside_a_mean_has_no_value_of_its_own():
    facts = "; ".join(f"P(X{number}=1) = 0.3" for number in ["", *range(30)])
    assert sc.equal("E[Y]", "E[X Y / e(Z)]", let=f"e(Z) = P(X=1|Z); {facts}").verdict != "proved"


def test_a_defined_name_may_have_a_subscript_that_its_meaning_lacks():
    assert sc.equal("Q_x", "P(y)", let="Q_x = P(y)").verdict == "proved"


if __name__ == "__main__":
    for name in sys.argv[2:] or READERS:
        print(name, fuzz(name, int(sys.argv[1])), "read", flush=True)
