"""Sources and places, diagnostics, and limits."""
