"""The benchmarks' models on SimPy. benches/speed/peers.rs runs this, and says what goes in and comes out."""

import sys
import time
from array import array
from collections.abc import Generator, Sequence
from pathlib import Path

import simpy  # type: ignore[import-not-found, unused-ignore]

Process = Generator[simpy.Event, None, None]
Lap = tuple[float, int, float]


def hold(pending: int, delays: Sequence[float]) -> Lap:
    env = simpy.Environment()
    next_delay = iter(delays).__next__

    def sleeper() -> Process:
        while True:
            yield env.timeout(next_delay())

    for _ in range(pending):
        env.process(sleeper())
    # Starting a process is an event too.
    for _ in range(pending):
        env.step()
    events = len(delays) - pending
    start = time.process_time()
    for _ in range(events):
        env.step()
    return time.process_time() - start, events, env.now


def fifo(servers: int, numbers: Sequence[float]) -> Lap:
    """A process and a store for each server, which is faster than a process for each task."""
    env = simpy.Environment()
    queues = [simpy.Store(env) for _ in range(servers)]
    tasks = list(zip(numbers[0::3], numbers[1::3], map(int, numbers[2::3]), strict=True))
    completed, response = 0, 0.0

    def source() -> Process:
        for arrival, service, server in tasks:
            yield env.timeout(max(arrival - env.now, 0))
            queues[server].put((arrival, service))

    def serve(queue: simpy.Store) -> Generator[simpy.Event, tuple[float, float], None]:
        nonlocal completed, response
        while True:
            arrival, service = yield queue.get()
            yield env.timeout(service)
            completed += 1
            response += env.now - arrival

    for queue in queues:
        env.process(serve(queue))
    env.process(source())
    start = time.process_time()
    env.run()
    return time.process_time() - start, completed, response / completed


if __name__ == "__main__":
    model, size, path = sys.argv[1:]
    print(*{"hold": hold, "fifo": fifo}[model](int(size), array("d", Path(path).read_bytes())))
