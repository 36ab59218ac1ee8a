"""Compiled loops over plain arrays. They check nothing: callers meet the preconditions."""
