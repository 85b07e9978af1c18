"""Checking a text again after each edit, and the language server that does so for an editor."""
