"""What a call takes from the machine: imports, memory and threads."""

import os
import subprocess
import sys

import pytest

PRELUDE = "import numpy as np; from evomark.entropy import *; rng = np.random.default_rng(0)\n"


def run(code, **environment):
    command = [sys.executable, "-c", PRELUDE + code]
    env = os.environ | environment
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


def test_entropy_imports_only_numpy():
    code = (
        "import sys; sample_entropy([1] * 9); print(*{name.split('.')[0] for name in sys.modules})"
    )
    loaded = set(run(code).stdout.split())
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "pandas", "joblib", "click", "rich", "matplotlib"}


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
