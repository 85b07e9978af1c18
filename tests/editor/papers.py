"""Documents to edit, and what an analysis found in them."""

from symcausal.base.source import Source
from symcausal.editor.analysis import Analysis

PREAMBLE = "\\newcommand{\\pr}[1]{\\Pr(#1)}\n\\begin{document}\n\n"
SECTION = r"""\section{Part @}

We assume that $A_@ \perp B_@ \mid C_@$, and write $\theta$ for the rate.

\begin{align}
  \pr{a_@, b_@ \mid c_@} &= \pr{a_@ \mid b_@, c_@} \pr{b_@ \mid c_@} \\
    &= \pr{a_@ \mid c_@} \pr{b_@ \mid c_@}
\end{align}

Then $P(d_@ \mid e_@) = P(d_@)$, and $P(F_@=1) = 0.3$.

So $P(F_@=0) = 1 - 0.3 = 0.7$.

\[ P(g_@, h_@) = P(g_@) + P(h_@) = P(h_@) + P(g_@) \]

"""


def paper(sections, filler=""):
    return PREAMBLE + "".join(SECTION.replace("@", str(n)) + filler for n in range(sections))


def analysed(text, earlier=None, path="paper.tex"):
    return Analysis(Source(text, path), earlier)


def marked(analysis):
    """Each finding's text, with its code or else its verdict."""
    return [
        (analysis.source.text[start:end], diagnostic.code if diagnostic else step.decision.verdict)
        for start, end, diagnostic, step, *_ in analysis.findings
    ]
