"""What an author may have meant but did not write. A guess stops a refutation, and proves nothing."""

THOUSANDS = "a dot before three digits groups thousands; write such numbers without it"
MARKUP = "the percentage is of the number that it is added to; write that product out"
LOST_COMPLEMENT = "the c marks a complement; raise it, as in A^c"
SPACE_AS_DIFFERENCE = r"the backslash, which LaTeX prints as a space, is a difference; write \setminus"
POWER_OF_TEN = r"the e stands for a power of ten; write \times 10^{-3} or 1.2e-3"
POINTS = "the numbers before the result are in percent; give them the sign"

GUESSES = frozenset({THOUSANDS, MARKUP, POWER_OF_TEN, LOST_COMPLEMENT, SPACE_AS_DIFFERENCE})
