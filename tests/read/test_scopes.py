"""Where two constructs meet: what a sum, a mean or a definition binds, and what it leaves alone."""

import pytest

import symcausal as sc

TRUE = r"""
Var[Y] = E_X[Var[Y|X]] + Var_X[E[Y|X]]
Cov[X,Y] = E_Z[Cov[X,Y|Z]] + Cov_Z[E[X|Z],E[Y|Z]]
E^2[X] = E[X]^2
E_{X,Y}[Y - E[Y|X]] = 0
E_{Y,A,L}[I(A=1) Y / P(A=1|L)] = E[E[Y|A=1,L]]
E_L[E[Y|L] - E[Y|L=l]] = E[Y] - E[Y|L=l]
E_Z[Z E_{X|Z}[X]] = E[Z X]
Var[E[Y|X]] = sum_x P(x) (E[Y|x] - E[E[Y|X]])^2
E[sum_Z P(Z|X) E[Y|X,Z]] = E[Y]
E[sum_z P(Z|X) E[Y|X,Z]] = E[Y]
sum_A P(A) E[Y(a)|A] = E[Y(a)]
sum_A E[P(A|X) E[Y|A,X]] = E[Y]
sum_Y (Y - E[Y])^2 P(Y) = Var[Y]
E_X[E_{P(Y|X)}[X Y]] = E[X Y]
E_{Y|X}[Y|X=x] = sum_y y P(y|x)
E[sum_{z=1}^{|Z|} P(z|X)] = 1
index i, n ; E[sum_<i=1..n> log(P(X_{i}))] = sum_<i=1..n> E[log(P(X_{i}))]
index i, n ; E[sum_<i=1..n> X_{i}] = sum_<i=1..n> E[X_{i}]
assume: E[Y_{a}|A] = E[Y_{a}] ; E[Y_{A=1}|A=0] = E[Y_{A=1}]
graph: C -> T -> Y; C -> Y ; sum_c P(c) E[Y|do(T=g(C))] = E[Y|do(T=g(C))]
let m(a) = E[Y|A=a,L] ; E[m(1)] = E[E[Y|A=1,L]]
let r(X) = Y - E[Y|X] ; E[r(X)] = 0
let r(X) = X + E[Y|X,Z] ; E[r(1)] = 1 + E[E[Y|X=1,Z]]
let psi = E[Y|do(a)] ; E[psi] = psi
let Q = sum_i P(A|B_i) P(B_i) ; Q = P(A)
let c = 1 ; P(y|do(X=c)) = P(y|do(X=1))
let r(a,L) = P(A=a|L) ; E[E[Y|r(a,L)]] = E[Y]
index t ; let h(y) = P(y|x_{t}) ; sum_{t=1}^2 h(y) = P(y|x_{1}) + P(y|x_{2})
values X: 0,1,2 ; sum_{k!=0} P(X=k) = 1 - P(X=0)
values X: 0,1,2 ; sum_{k=0}^2 I(k=1) P(X=k) = P(X=1)
values X: 0,1,2 ; values Y: 0,1,2 ; sum_{x,y=1}^2 P(x,y) = P(X>0,Y>0)
P(X \in \{x,0\}) = P(X=x or X=0)
P(X \in \{1,1\}) = P(X=1)
"""
FALSE = r"""
E[Y_{a}|A] = E[Y|A]
E[Y^{A=a}|A] = E[Y|A]
let F(X) = P(Y<=X) ; F(1) = F(0)
let m(A) = E[E[Y|A,Z]] ; m(1) = m(0)
let m(a) = E[E[Y|A,Z]] ; m(1) = m(0)
let m(A,X) = E[Y|A,X] ; let psi(A) = E[m(A,X)] ; psi(1) = E[Y]
let w(A,X) = A / P(A=1|X) ; E[w(1,X) Y] = E[w(0,X) Y]
index i, n ; Var[sum_<i=1..n> X_{i}] = 0
Var[E_{P(Y|X)}[Y]] = 0
sum_A E[Y_a|A] P(A) = E[Y]
E[Y(a_1)|A_1] = E[Y|A_1]
E[Y(a) - Y(a')|A] = E[Y(a)|A] - E[Y|A]
let Q = E[Y(a)|A] ; Q = E[Y|A]
E_X[X E[Y|X]] = E[X] E[Y|x]
sum_x P(x) (E[Y|x] - E[E[Y|X]])^2 = 0
let w(L) = P(A=1|L)/E[P(A=1|L)] ; w(l) = 1
let m = E[Y|a,L] ; E[m] = E[Y]
let n = 2 ; values X: 1, 2, 3 ; sum_{x=1}^n P(X=x) = 1
"""
# These are read only in part, or refused.
NEVER_PROVED = r"""
index i, n ; Var[sum_<i=1..n> log(P(X_{i}))] = 0
index i, n ; E[(sum_<i=1..n> P(X_{i}))^2] = n^2 E[P(X_{i})^2]
P(Y_{x}|X) = P(Y|X)
E_{Y|Z}[Y|do(x)] = E[Y|Z]
E_{W \sim P(w)}[W|C=1] = E[W]
\int_{-\infty}^{y} P(y|x) dy = 1
\int_1^0 f(x) dx = 0
\int_{\{0,1\}} P(x) dx = 1
sum_{x>=1}^{3} P(x) = P(X>=1)
values X: 0,1,2,3,4 ; sum_{x \in \{0,2,\dots,4\}} P(x) = 1
values A: 0,1 ; E[Y(a) - Y(1-a)|a] = E[Y|a] a
"""
NEVER_REFUTED = r"""
graph: X -> Y ; P(Y_{x}|X) = P(Y|X)
sum_y y E[P(Y|X)] = E[Y]
let e(X) = P(A|X) ; P(A|e(X)) = e(X)
E_X[X|X>0] = E[X|X>0]
let e = P(A=1|L) ; P(A=1|e) = e
let m = E[Y] ; E[Y|Y=m] = m
values X: 0,1 ; values Y: 0,1 ; let S = X + Y ; P(S=2) = P(X+Y=2)
graph: X -> Y ; constant c ; P(y|do(X=c)) = P(y|X=c)
E[sum_{y<=X} P(y)] = E[sum_y I(y<=X) P(y)]
values A: 0,1 ; E[A Y(A) + (1-A) Y(1-A)] = E[Y(1)]
function f ; P(y|f(x)) = P(y|f(X)=f(x))
"""


def verdict(lines):
    try:
        return sc.check(lines.replace(" ; ", "\n")).steps[-1]["verdict"]
    except sc.InputError:
        return "unreadable"


@pytest.mark.parametrize("lines", TRUE.strip().splitlines())
def test_true(lines):
    assert verdict(lines) == "proved"


@pytest.mark.parametrize("lines", FALSE.strip().splitlines())
def test_false(lines):
    assert verdict(lines) == "refuted"


@pytest.mark.parametrize("lines", NEVER_PROVED.strip().splitlines())
def test_never_proved(lines):
    assert verdict(lines) != "proved"


@pytest.mark.parametrize("lines", NEVER_REFUTED.strip().splitlines())
def test_never_refuted(lines):
    assert verdict(lines) != "refuted"


def test_a_reason_may_name_variables_outside_the_graph_that_the_step_needs(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text(r"$$P(y|do(x)) = \sum_m P(m|x) \sum_{x'} P(y|m,x') P(x') \quad \text{since } W \perp V$$")
    (step,) = sc.check_file(path).steps
    assert (step["verdict"], step["reason"]) == ("conditional", "unrecognised")
