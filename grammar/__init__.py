"""The Lark grammars of symcausal, shipped as package data."""
