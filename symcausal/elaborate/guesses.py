"""What an author may have meant but did not write. A guess stops a refutation, and proves nothing."""

THOUSANDS = "a dot before three digits groups thousands; write such numbers without it"
MARKUP = "the percentage is of the number that it is added to; write that product out"
LOST_COMPLEMENT = "the c marks a complement; raise it, as in A^c"
SPACE_AS_DIFFERENCE = r"the backslash, which LaTeX prints as a space, is a difference; write \setminus"
POINTS = "the numbers before the result are in percent; give them the sign"

GUESSES = frozenset({THOUSANDS, MARKUP, LOST_COMPLEMENT, SPACE_AS_DIFFERENCE})
