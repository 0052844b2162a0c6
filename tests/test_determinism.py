"""The same bits, and no hang, however the work is spread: threads, vectors and processes."""

import inspect

import pytest

from evomark import entropy
from tests.public import ESTIMATORS
from tests.workloads import JOBS


@pytest.fixture(scope="module")
def value_of(child):
    def evaluate(call):
        result = child(call)
        assert result["ended"] == "returned", result
        return result["value"]

    return evaluate


@pytest.fixture(scope="module")
def expected(value_of):
    return value_of("digests(1)")


def test_every_estimator_and_entropy_function_has_a_job():
    functions = [it for _, it in inspect.getmembers(entropy, inspect.isfunction)]
    covered = {job.removeprefix("learned(").partition("(")[0] for job in JOBS}
    assert {it.__name__ for it in ESTIMATORS + functions} <= covered


@pytest.mark.parametrize("n_jobs", [2, 8])
def test_any_number_of_threads(value_of, expected, n_jobs):
    results = value_of(f"{{job: on_threads(job, {n_jobs}) for job in JOBS}}")
    assert {job: digest for job, (digest, _) in results.items()} == expected
    assert [job for job, (_, shared) in results.items() if "n_jobs" in job and not shared] == []


@pytest.mark.parametrize("level", ["avx512", "avx2", "sse4.2", "baseline"])
def test_every_vector_level(child, expected, level):
    result = child(f"at_level({level!r})")
    if "offers only" in result["value"] and level != "baseline":
        pytest.skip(result["value"])
    assert result["value"] == [level, expected]


def test_an_unknown_vector_level_is_refused(child):
    assert "offers only" in child("at_level('mmx')")["value"]


def test_after_fork(value_of, expected):
    assert value_of("after_fork()") == expected


@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading"])
def test_under_joblib(value_of, expected, backend):
    assert value_of(f"under_joblib({backend!r})") == expected


def test_from_several_python_threads_at_once(value_of, expected):
    assert value_of("from_python_threads()") == {job: [it] for job, it in expected.items()}
