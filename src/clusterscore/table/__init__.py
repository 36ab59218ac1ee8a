"""Contingency tables: counting them, merging them, and the sums that metrics share."""
