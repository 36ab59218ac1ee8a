"""The asv suite, and the commands that print the figures in the docs."""
