"""The metrics that scikit-learn lacks, as functions in its style.

Those of two labelings take them as its functions do: by position, 1-D, of one length and with none
missing. `compare` has joins, weights, policies and notes.
"""
