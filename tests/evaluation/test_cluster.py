import os
import signal

import distributed
import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from evomark.evaluation import evaluate
from evomark.pipelines import make_tree_pipeline
from tests.cli.test_commands import evomark

pytestmark = pytest.mark.filterwarnings("default")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, processes=True, **options) as cluster:
        yield cluster


def test_the_command_line_gives_the_local_result(cluster, tmp_path, rng):
    files = [tmp_path / f"{it}.txt" for it in range(4)]
    for file in files:
        np.savetxt(file, rng.normal(size=300))
    remote = evomark("entropy", *files, "--scheduler", cluster.scheduler_address)
    assert remote.exit_code == 0
    assert remote.stdout == evomark("entropy", *files).stdout
    assert cluster.scheduler.n_tasks > 0


def test_losing_a_worker_changes_nothing(cluster, rng):
    X, y = rng.normal(size=(200, 10)), np.arange(200) % 2
    X[:, 0] += y
    options = {"n_repeats": 2, "n_permutations": 4, "random_state": 0}
    local = evaluate(make_tree_pipeline(), X, y, **options)
    with distributed.Client(cluster) as client, parallel_config("dask", n_jobs=-1):
        workers = list(client.run(os.getpid).values())

        def kill(done, _):
            if done == 3:
                os.kill(workers.pop(), signal.SIGKILL)

        remote = evaluate(make_tree_pipeline(), X, y, progress=kill, **options)
    assert len(workers) == 1
    pd.testing.assert_frame_equal(remote.predictions, local.predictions)
    assert list(remote.permutation_scores) == list(local.permutation_scores)
