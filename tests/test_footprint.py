"""Threads, vector levels, Ctrl-C, fork, memory and imports."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

from evomark import _core
from evomark.entropy import entropy_surface

PRELUDE = "import numpy as np; from evomark.entropy import *; rng = np.random.default_rng(0)\n"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX processes")


def run(code, **environment):
    command = [sys.executable, "-c", PRELUDE + code]
    env = os.environ | environment
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("measure", ["sample", "approximate"])
@pytest.mark.parametrize("shape", [(50_000,), (60, 800)])
def test_any_number_of_threads_gives_the_same_bits(rng, measure, shape):
    x = rng.normal(size=shape)

    def surface(n_jobs):
        return entropy_surface(x, [1, 2], 0.5, 3, measure=measure, n_jobs=n_jobs)

    with ThreadPoolExecutor(4) as callers:
        first, *others = callers.map(surface, [1, 2, 8, -1, None])
    for other in others:
        assert_array_equal(other, first)


def test_the_baseline_vector_level_gives_the_same_bits():
    code = """
import evomark._core
x = rng.normal(size=12_000)
print(evomark._core.vector_level(), match_counts(x), approximate_entropy(x).hex())"""
    best, baseline = (run(code, EVOMARK_SIMD=level).stdout.split() for level in ("", "baseline"))
    assert baseline[0] == "baseline"
    assert best == [best[0], *baseline[1:]]
    assert "offers only" in run(code, EVOMARK_SIMD="mmx").stderr


def test_entropy_imports_only_numpy():
    code = (
        "import sys; sample_entropy([1] * 9); print(*{name.split('.')[0] for name in sys.modules})"
    )
    loaded = set(run(code).stdout.split())
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "pandas", "joblib", "click", "rich", "matplotlib"}


@posix
def test_a_forked_child_can_use_threads():
    code = """
import os
x = rng.normal(size=(40, 3000))
before = sample_entropy(x, n_jobs=2)
if (child := os.fork()) == 0:
    os._exit(7 if (sample_entropy(x, n_jobs=2) == before).all() else 1)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))"""
    assert run(code).stdout == "7\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_million_samples_need_little_memory():
    code = """
sample_entropy(rng.normal(size=1_000_000))
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""
    assert int(run(code).stdout) < 300 * 1024


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("n_jobs", "threads"), [(-1, 1), (3, 3)])
def test_omp_num_threads_caps_the_default(n_jobs, threads):
    code = f"""
import os, threading
x = rng.normal(size=(400, 15_000))
call = threading.Thread(target=lambda: sample_entropy(x, n_jobs={n_jobs}))
idle = most = len(os.listdir("/proc/self/task")) + 1
call.start()
while call.is_alive():
    most = max(most, len(os.listdir("/proc/self/task")))
print(most - idle)"""
    assert int(run(code, OMP_NUM_THREADS="1").stdout) == threads


SEARCH = """
from evomark.feature_extraction import GAMultiscaleEntropy
x = rng.normal(size=(200, 30_000)); y = np.arange(200) % 2"""
WIDE = "from evomark.feature_selection import *; x = rng.normal(size=(200, 20_000))"
TABLE = "from evomark.tree import *; x = rng.normal(size=(100_000, 10))"


@posix
@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("x = rng.normal(size=8_000_000)", "sample_entropy(x, r=1.0, n_jobs=1)"),
        ("x = rng.normal(size=3_000_000)", "approximate_entropy(x, m=30, r=4.0)"),
        ("x = rng.normal(size=(3000, 400))", "entropy_surface(x, 2, np.linspace(1, 2, 5000), 1)"),
        ("x = rng.normal(size=300_000)", "fuzzy_entropy(x)"),
        (SEARCH, "GAMultiscaleEntropy().fit(x, y)"),
        (TABLE, "ACOTreeClassifier(max_iter=10**6).fit(x, x[:, 0] > x[::-1, 1])"),
        (TABLE, "ACOTreeClassifier.paper().fit(x, x[:, 0] > x[::-1, 1])"),
        (WIDE, "EDASelector(n_resamples=9999).fit(x, x[:, 0] > 0)"),
        (WIDE, "EDASelector.paper().fit(x, x[:, 0] > 0)"),
        (TABLE, "ACOTreeClustering(max_iter=10**6).fit(x)"),
    ],
    ids=[
        "one thread",
        "long templates",
        "many tolerances",
        "fuzzy",
        "search",
        "tree",
        "paper",
        "modules",
        "masks",
        "clusters",
    ],
)
def test_ctrl_c_stops_a_long_call(setup, call):
    command = [sys.executable, "-c", f"{PRELUDE}{setup}\nprint(flush=True)\n{call}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(0.7)
        process.send_signal(signal.SIGINT)
        try:
            _, errors = process.communicate(timeout=2)
        finally:
            process.kill()
    assert b"KeyboardInterrupt" in errors


def test_the_stubs_match_the_extension(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nignore_missing_imports = True\nignore_errors = True"
    )
    command = [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file=mypy.ini", _core.__name__]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
