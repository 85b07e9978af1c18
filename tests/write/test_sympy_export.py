import sympy

import symcausal as sc


def test_a_sum_runs_over_the_declared_values():
    mean = sympy.Function("P(Y)", nonnegative=True)
    assert sc.parse("E[Y]", let="values Y: -1, 1").to_sympy().doit() == mean(1) - mean(-1)
    assert sc.parse("E[Y]", let="values Y: 3, 2").to_sympy().doit() == 2 * mean(2) + 3 * mean(3)
    named = sc.parse("sum_<y> P(y)", let="values Y: on, off").to_sympy()
    assert named == mean(sympy.Symbol("on")) + mean(sympy.Symbol("off"))


def test_one_distribution_is_one_function_whatever_its_values_and_order():
    terms = sc.parse("P(y,X=1) + P(x,Y=1) + P(y,x) + P(x,y)").to_sympy().atoms(sympy.Function)
    assert {str(term) for term in terms} == {"P(X,Y)(1, y)", "P(X,Y)(x, 1)", "P(X,Y)(x, y)"}
    assert sc.parse("P(y_{a,b}) - P(y_{b,a})").to_sympy() == 0
