"""What a case is, and how its entrants are timed, each in a forked process of its own."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from benches.timing import best_time, memory_added

Call = Callable[[], object]
Entrants = tuple[Call, dict[str, Call]]
# A peer is stopped once it has taken this multiple of our time, and at least a second.
_PATIENCE = 4
# A larger input may cost this much more than the job's own growth, for sorting and caches.
SLACK = 1.8


class Peak(int):
    """What a call returns if its memory is that of another process, in bytes."""


@dataclass(frozen=True)
class Case:
    """`build(size)` gives our call and the peers'. The sizes are small, usual and ten times that.

    `power` is how the job itself grows with the size. `library` names what does the work when our
    code does not, or says why the baseline is no rival; the floor then does not apply.
    """

    name: str
    shape: str
    sizes: tuple[int, int]
    build: Callable[[int], Entrants]
    power: float = 1
    library: str = ""
    warm_peers: bool = True


@dataclass(frozen=True)
class Result:
    seconds: float
    memory: int
    peer: str
    peer_seconds: float
    peer_finished: bool

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def run(case: Case) -> list[Result]:
    small = case.build(case.sizes[0])
    return [
        _race(entrants, small, case.warm_peers)
        for entrants in (small, *(case.build(case.sizes[1] * it) for it in (1, 10)))
    ]


def excess_growth(case: Case, usual: Result, large: Result) -> float:
    """Our growth in time, as a multiple of the job's own.

    A step from the cache to main memory looks like growth too, but happens only once. So a case
    that seems to grow too fast is timed again at three times the largest size.
    """
    if (excess := large.seconds / usual.seconds / 10**case.power) <= SLACK:
        return excess
    ours, small = (case.build(it)[0] for it in (30 * case.sizes[1], case.sizes[0]))
    return _in_child(ours, small, None)[0] / large.seconds / 3**case.power


def _race(entrants: Entrants, small: Entrants, warm_peers: bool) -> Result:
    seconds, memory = _in_child(entrants[0], small[0], None)
    limit, winner = max(1.0, _PATIENCE * seconds), None
    for name, peer in entrants[1].items():
        theirs = _in_child(peer, small[1][name] if warm_peers else None, limit)
        if theirs and theirs[0] <= limit:
            limit, winner = theirs[0], name
    return Result(seconds, memory, winner or " and ".join(entrants[1]), limit, bool(winner))


def _in_child(call: Call, warm_up: Call | None, limit: float | None) -> Any:
    """The best time and the memory added, or None if one call takes longer than `limit`."""
    context = multiprocessing.get_context("fork")
    answers, sender = context.Pipe(duplex=False)
    child = context.Process(target=_measure, args=(call, warm_up, sender))
    child.start()
    sender.close()
    try:
        answers.recv()
        # A first call also pays for fresh memory, so it has some grace.
        if not answers.poll(limit and 1.3 * limit + 0.1):
            return None
        answers.recv()
        return answers.recv()
    finally:
        assert child.pid
        os.killpg(child.pid, signal.SIGKILL)
        child.join()


def _measure(call: Call, warm_up: Call | None, sender: Connection) -> None:
    # Its own process group lets the parent stop a command along with it.
    os.setpgrp()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if warm_up:
        warm_up()
    sender.send(None)
    started = time.perf_counter()
    returned: list[object] = []
    memory = memory_added(lambda: returned.append(call()))
    first = time.perf_counter() - started
    sender.send(None)
    memory = int(peak) if isinstance(peak := returned.pop(), Peak) else memory
    sender.send((min(first, best_time(call, 0.15)) if first < 1 else first, memory))
    signal.pause()
