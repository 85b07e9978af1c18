"""Sources and places, diagnostics, and limits."""

from symcausal.base.limits import limits as limits
