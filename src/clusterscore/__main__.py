"""`python -m clusterscore` is the clusterscore command."""

from clusterscore.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
