"""`python -m symcausal`."""

from symcausal.cli import main

main(prog_name="symcausal")
