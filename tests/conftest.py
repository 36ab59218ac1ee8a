import json

import pytest

import clusterscore as cs
from clusterscore.cli import main


@pytest.fixture(autouse=True)
def _default_threads():
    yield
    cs.set_num_threads(None)


@pytest.fixture
def command(capsys):
    """Runs the command line and returns its status, standard output and standard error."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def results(command):
    """Runs the command line and returns its scores by candidate and metric."""

    def run(*arguments):
        status, out, err = command(*arguments, "--output", "json")
        assert status == 0, err
        return {(r["candidate"], r["metric"]): r["value"] for r in json.loads(out)["results"]}

    return run
