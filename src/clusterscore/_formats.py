"""The names of the file formats, here so that the command's help can list them without pyarrow."""

FORMATS = (
    "csv",
    "tsv",
    "parquet",
    "npy",
    "lines",
    "pairs",
    "label-id",
    "clusters",
    "clu",
    "semeval",
)
