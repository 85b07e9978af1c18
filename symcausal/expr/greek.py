"""The Greek letters that LaTeX has a command for, by the command's name."""

_COMMANDS = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Upsilon Phi Psi Omega
"""

GREEK = dict(zip(_COMMANDS.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΥΦΨΩ", strict=True))
