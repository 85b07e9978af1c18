"""The only code that decides that an equation holds."""
