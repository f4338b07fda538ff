"""Draws a few servers at random, and gives the task to the one that would finish it first."""

from cirrosim import param
from cirrosim.cluster import Batch, Cluster, Decision, Scheduler


class Policy(Scheduler):
    """The earliest finish among a few random servers"""

    name = "my-policy"
    samples = param.integer("How many servers to draw", default=4, min=1, max=1000)

    # Called for each task. Chance comes from the host, so that a seed always gives the same result.
    def decide(self, cluster: Cluster, batch: Batch) -> Decision:
        task, servers = batch.oldest, cluster.available_servers
        drawn = [servers[self.host.random_below(len(servers))] for _ in range(self.samples)]
        return Decision.place(min(drawn, key=lambda server: cluster.finish(task, server)))
