"""Scoring by name: one pair, all pairs, many candidates, ensembles, and explanations."""
