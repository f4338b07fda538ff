"""How many decisions a second a Python policy makes. Fails if a trivial bidder makes fewer than 500,000.

The time is the processor time of a whole `cirrosim.run`: the engine's, and that of starting the workers, included.
"""

import os
import statistics
import sys

import cirrosim
from cirrosim import cluster, spot

TARGET, REPEATS = 500_000, 3

SPOT = """(
    model: Spot(slot: "1h", on_demand_price: 0.2, price: Constant(0.05),
                jobs: [(work: "4h", deadline: "12h", count: 500000)]),
    policies: [],
)"""
CLUSTER = """(
    model: Cluster(slot: "1s", horizon: "500s", task_types: 1,
                   servers: [(count: 10000, mips: 3000, idle_watts: 90, busy_watts: 150)],
                   tasks: Poisson(rate: 2000, size: Exp(mean: 8000))),
    policies: [],
)"""


class Trivial(spot.Bidder):
    def decide(self, job: spot.Job, markets: spot.Markets) -> spot.Decision:
        return spot.Decision.bid(0.1)


class Watchful(spot.Bidder):
    def decide(self, job: spot.Job, markets: spot.Markets) -> spot.Decision:
        is_worth_it = (markets.price() or 0) < 0.1 and job.slack > 0
        return spot.Decision.bid(0.1) if is_worth_it else spot.Decision.ON_DEMAND


class RoundRobin(cluster.Scheduler):
    def decide(self, state: cluster.Cluster, batch: cluster.Batch) -> cluster.Decision:
        return cluster.Decision.place(batch.oldest.id % 10000)


def rate(scenario: str, policy: type) -> float:
    start = sum(os.times()[:4])
    (run,) = cirrosim.run(scenario, [policy]).runs
    seconds = sum(os.times()[:4]) - start
    metrics = run["metrics"]
    # A task takes one decision, and a job one for each hour from its release to its end.
    return float((metrics.get("tasks") or metrics["jobs"] * metrics["completion_hours"]) / seconds)


def main() -> int:
    medians = {}
    for scenario, policy in [(SPOT, Trivial), (SPOT, Watchful), (CLUSTER, RoundRobin)]:
        rates = [rate(scenario, policy) for _ in range(REPEATS)]
        medians[policy] = statistics.median(rates)
        print(f"{policy.__name__:10} {medians[policy]:12,.0f} a second ({min(rates):,.0f} to {max(rates):,.0f})")
    return int(medians[Trivial] < TARGET)


if __name__ == "__main__":
    sys.exit(main())
