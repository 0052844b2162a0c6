"""Runs code that may hang, crash or exhaust memory, each piece in a process of its own.

One fresh interpreter imports `tests.workloads` and then forks for each piece, which saves the
imports. Allowances are in processor time, so that a busy machine fails nothing. Linux only.
"""

import json
import os
import select
import signal
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import pytest

# For a deadlock, which uses no processor time.
PATIENCE = 120


@pytest.fixture(scope="module")
def child():
    """A function that takes the arguments of `supervise`, and returns its result."""
    if sys.platform != "linux":
        pytest.skip("needs fork, /proc and a limit on address space")
    threads = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        [sys.executable, "-m", __name__],
        cwd=Path(__file__).parents[1],
        env=os.environ | threads | {"MPLBACKEND": "agg"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:

        def run(call, **options):
            print(json.dumps({"call": call, **options}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        yield run


def supervise(names, call, setup="", seconds=60, memory=None, interrupt_after=None):
    """Evaluate `call` after `setup`. The result's "ended" is "returned", an exception's name, "out
    of time" or "died"; "value" is the value or the message. `seconds` count from any interrupt."""
    reader, writer = os.pipe()
    if (process := os.fork()) == 0:
        try:
            work(names, call, setup, memory, os.fdopen(writer, "w", buffering=1))
        finally:
            os._exit(0)
    os.close(writer)
    deadline = time.monotonic() + PATIENCE

    def answers_within(allowance):
        limit = processor_time(process) + allowance
        while not select.select([reader], [], [], 0.01)[0]:
            if processor_time(process) > limit or time.monotonic() > deadline:
                return False
        return True

    with os.fdopen(reader, "rb") as answers:
        ended = answers_within(PATIENCE) and os.read(reader, 1) == b"!"
        if interrupt_after is not None and not ended and not answers_within(interrupt_after):
            os.kill(process, signal.SIGINT)
        answer = answers.readline() if answers_within(seconds) else None
    # The child leads a group, so this takes along any workers of its own.
    with suppress(ProcessLookupError):
        os.killpg(process, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    if answer is None:
        return {"ended": "out of time", "value": seconds}
    return json.loads(answer) if answer else {"ended": "died", "value": status}


def work(names, call, setup, memory, answers):
    import resource

    os.setpgid(0, 0)
    os.dup2(2, 1)
    # A shell starts background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    warnings.simplefilter("ignore")
    if memory:
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    mark = "!"
    try:
        exec(setup, names)
        print(end=".", file=answers, flush=True)
        mark = ""
        answer = {"ended": "returned", "value": eval(call, names)}
    except BaseException as error:
        kind = "ValueError" if isinstance(error, ValueError) else type(error).__name__
        answer = {"ended": f"{kind} in setup" if mark else kind, "value": str(error)}
    print(mark + json.dumps(answer, default=lambda it: type(it).__name__), file=answers)


def processor_time(process):
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    from tests import workloads

    for request in sys.stdin:
        print(json.dumps(supervise(workloads.NAMES, **json.loads(request))), flush=True)
