"""The functions of sklearn.metrics.cluster under their own signatures, and the patch."""
