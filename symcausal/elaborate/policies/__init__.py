"""Interventions that follow a rule or draw the treatment at random."""
