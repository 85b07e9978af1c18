"""Checking long and hard files: python -m tests.benchmarks.bench_documents [PYTHON]

PYTHON is an interpreter that has another version of symcausal, to compare with. Linux only.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.formats.documents.test_extremes import EXTREMES, hard_steps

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


SHEET = """graph: X@ -> Z@ -> Y@; X@ <-> Y@
P(y@|do(x@))
  = sum_<z@> P(y@|do(x@),z@) P(z@|do(x@))  by total probability
  = sum_<z@> P(y@|do(x@),z@) P(z@|x@)  by rule 2
  = sum_<z@> P(y@|do(x@),do(z@)) P(z@|x@)  by rule 2
  = sum_<z@> P(y@|do(z@)) P(z@|x@)  by rule 3
  = sum_<z@> P(z@|x@) sum_<x@'> P(y@|x@',z@) P(x@')

"""
# A short file of the same kind goes first, so that imports and grammars aren't timed.
TIMING = """
import sys, time, symcausal
symcausal.check_files([sys.argv[2]])
start = time.process_time()
report = symcausal.check_files([sys.argv[1]])
seconds = time.process_time() - start
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024
print(f"{len(report.steps)} steps, {seconds:.2f} s, {peak} MB")
"""


def worksheet(chains):
    return "".join(SHEET.replace("@", str(number)) for number in range(chains))


def measure(folder, name, text, pythons):
    path, short = Path(folder, name), Path(folder, "short" + Path(name).suffix.replace(".ipynb", ".md"))
    path.write_text(text, encoding="utf-8")
    short.write_text(worksheet(1) if name.endswith(".causal") else paper(1, first=5000), encoding="utf-8")
    runs = (
        subprocess.check_output([each, "-c", TIMING, path, short], cwd=folder, text=True) for each in pythons
    )
    print(f"{name}, {len(text) // 1000} kB:", "; against ".join(map(str.strip, runs)), flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name, text in ("100 pages.tex", paper(100)), ("200 chains.causal", worksheet(200)):
            measure(folder, name, text, [sys.executable, *sys.argv[1:]])
        others = {"1,000 pages.tex": paper(1000), "ten hard steps.causal": hard_steps(10)}
        for name, text in (others | {name: text() for name, (text, _) in EXTREMES.items()}).items():
            measure(folder, name, text, [sys.executable])


if __name__ == "__main__":
    main()
