- id: symcausal
  name: symcausal
  description: Check the probability and do-calculus derivations in papers, notebooks and worksheets.
  entry: symcausal check --lenient
  language: python
  files: (?i)\.(causal|tex|ltx|md|markdown|qmd|rmd|ipynb)$
  require_serial: true # it spreads the files over the cores itself
