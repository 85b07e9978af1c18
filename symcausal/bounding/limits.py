"""Past these, the verdict on bounds is undecided."""

RESPONSE_TYPES = 20_000  # unknowns of the linear program
BOUNDED_CELLS = 1_024  # in one distribution of the data
BOUND_EXPRESSIONS = 600  # in a lower or an upper bound without numbers
BOUNDING_WORK = 12_000_000  # coefficients handled
