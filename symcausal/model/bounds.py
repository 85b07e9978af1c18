"""Every bound on models and their evaluation. Work is counted, never timed."""

# A query past these is refused.
EVALUATION_CELLS = 60_000_000  # table cells computed for one query
RESULT_ROWS = 100_000  # settings of the free symbols
POLYNOMIAL_TERMS = 1_000

# Past these, facts that aren't rows of a graph's tables are used only in part.
JOINT_CELLS = 512  # unknowns of one system of equations
SYMBOLIC_STEP = 500  # the cost of a coefficient with parameters, beside a number
EQUATION_WORK = 500_000  # coefficients handled in solving it
PAIRWISE_VARIABLES = 5  # up to this many, every separation of two variables is used

COMPLETIONS = 6  # models tried in search of one that meets the facts
COMPLETION_CELLS = 2_000
WORKED_PRODUCTS = 64  # written out in a worked solution
WORKED_TERMS = 12  # a longer sum is written out in numbers only
WORKED_SETTINGS = 1_024  # of exogenous variables, tried for one
