"""Checking a long paper: python -m tests.benchmarks.bench_documents"""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measuring import COMMAND

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\DeclareMathOperator{\Do}{do}
\newcommand{\prob}[1]{\Pr\left(#1\right)}
\begin{document}
"""
PROSE = (
    r"The estimate $\hat\beta_{N}$ converges at the rate $n^{-1/2}$ under our conditions on the design, "
    "and the bound below is \\emph{sharp} for every sample size that we tried in the simulations.\n"
)
# Each page has its own graph and variables, so that no work is shared between pages.
PAGE = r"""
\begin{equation} \| \hat\beta - \beta \|^2 \le \frac{C \log n}{n} \end{equation}
% symcausal graph: X@ -> Z@ -> Y@; X@ <-> Y@
\begin{align*}
  \prob{y_{@} \mid \Do(x_{@})}
  &= \sum_{z_{@}} \prob{y_{@} \mid \Do(x_{@}), z_{@}} \prob{z_{@} \mid \Do(x_{@})} && \text{total prob.} \\
  &= \sum_{z_{@}} \prob{y_{@} \mid \Do(x_{@}), z_{@}} \prob{z_{@} \mid x_{@}} && \text{rule 2} \\
  &= \sum_{z_{@}} \prob{y_{@} \mid \Do(x_{@}), \Do(z_{@})} \prob{z_{@} \mid x_{@}} && \text{rule 2} \\
  &= \sum_{z_{@}} \prob{y_{@} \mid \Do(z_{@})} \prob{z_{@} \mid x_{@}} && \text{rule 3} \\
  &= \sum_{z_{@}} \prob{z_{@} \mid x_{@}} \sum_{x_{@}'} \prob{y_{@} \mid x_{@}', z_{@}} \prob{x_{@}'}
\end{align*}
\newpage
"""


def paper(pages, first=0):
    body = "".join(PROSE * 15 + PAGE.replace("@", str(page)) for page in range(first, first + pages))
    return PREAMBLE + body + "\\end{document}\n"


def main():
    with tempfile.TemporaryDirectory() as folder:
        for pages in (100, 400):
            path = Path(folder, "paper.tex")
            path.write_text(paper(pages), encoding="utf-8")
            times = []
            for _ in range(3):
                start = time.perf_counter()
                subprocess.run([*COMMAND, "check", path], capture_output=True, check=True)
                times.append(time.perf_counter() - start)
            print(f"{pages} pages, {path.stat().st_size // 1000} kB, {5 * pages} steps: {min(times):.2f} s")


if __name__ == "__main__":
    main()
