"""A program written against the Python package of release 0.1. It prints `study.txt`."""

import math

import cirrosim
from cirrosim import HOUR, SECOND, cluster, param, spot
from cirrosim.gym import ClusterEnv, SpotEnv

JOB = "id index stream vms now release deadline next_boundary slack at_risk work done saved since_checkpoint"
JOB += " startup_left checkpoint_left market bid revoked cost_since_decision"
SPOT = {"model.jobs.0.count": 5, "policies": ["on-demand"]}
CLUSTER = {"model.horizon": 3, "policies": ["random"]}


def total(thing, names):
    return math.fsum(getattr(thing, name) for name in names.split()) % 1009 / 1009


class Attentive(spot.Bidder):
    """Its bid depends on all that it is shown."""

    share = param.number("", default=0.5, min=0, max=1)
    count = param.integer(default=2)
    eager = param.boolean(default=True)
    reserve = param.duration(default="1h")
    mood = param.text(default="calm", choices=["calm", "keen"])
    weights = param.file(default="study.py")
    steps = param.numbers(default=[1, 2])

    def __init__(self):
        self.seen = self.host.request_training() + self.count + self.reserve / HOUR + len(self.mood) + sum(self.steps)
        self.host.log(self.weights.name)
        self.host.warn("it only reads")

    def begin(self, episode, rules):
        kinds = (rules.auction, rules.billing, rules.checkpoint)
        assert kinds == (spot.Auction.SEALED, spot.Billing.PRO_RATA, spot.Checkpoint.PERIODIC)
        self.seen += total(episode, "training index") + total(rules, "slot startup notice billing_unit guard")
        self.seen += total(rules, "checkpoint_every checkpoint_overhead market_count")

    def decide(self, job, markets):
        self.seen += total(job, JOB) + markets.price() + (markets.available() > 0) + self.host.random()
        if self.host.random_below(8) == 0:
            return spot.Decision.WAIT if job.vm == spot.Vm.NONE else spot.Decision.ON_DEMAND
        bid = markets.on_demand_price() * (self.share + self.seen % 1)
        return spot.Decision.bid(bid).in_market(0).with_checkpoint(self.eager)

    def job_ended(self, end):
        self.seen += total(end, "id index now cost cost_since_decision missed revoked")
        self.host.report("Seen", end.id, self.seen, line="all", x_label="Job")

    def end(self):
        self.seen += 0.25


class Thorough(cluster.Scheduler):
    name = "scheduler"

    def begin(self, episode, state):
        assert state.rules.on_failure == cluster.OnFailure.CRASH
        self.seen = total(state.rules, "server_count task_types slot horizon benefit per_joule penalty mean_size")
        self.seen += total(state.rules, "warning recall retry")

    def decide(self, state, batch):
        task, row = batch.oldest, batch.oldest_index
        server = int(sorted(state.available_servers)[int(self.seen * 1000) % len(state.available_servers)])
        columns = [state.mips, state.idle_watts, state.busy_watts, state.available, state.engaged, state.on_until]
        columns += [state.busy_until[:, 0], state.queue_length[:, 0], state.finish_times(task)]
        rows = [batch.pending, batch.id, batch.task_type, batch.task_size, batch.arrival, batch.decision_time]
        values = [float(column[server]) for column in columns] + [float(column[row]) for column in rows]
        self.seen += sum(int(value) for value in [*values, batch.deadline[row], state.finish(task, server)]) % 7 / 7
        self.seen += total(batch.task(row), "id task_type size arrival decision_time deadline") + len(batch)
        self.seen += total(state.estimate(task, server, until=cluster.NEVER), "finish benefit joules")
        self.seen += total(batch, "pending_count is_new")
        assert all(kind is None or kind < state.rules.task_types for _, kind in state.changes())
        answers = [cluster.Decision.REJECT, cluster.Decision.hold(state.now + SECOND)]
        draw = self.host.random_below(20)
        return answers[draw] if draw < 2 else cluster.Decision.place(server).for_task(row)

    def review(self, state, reward):
        self.seen += abs(reward)
        return state.next_boundary

    def end(self, reward):
        self.seen += abs(reward)


def play(env, action):
    env.reset(seed=1, options={"episode": 1})
    is_over = False
    while not is_over:
        _, _, is_over, _, info = env.step(action)
    print(info["input"], info["fingerprint"])


if __name__ == "__main__":
    results = cirrosim.run("spot", policies=[Attentive], set=SPOT, seed=3, replications=2, jobs=1, timeout=600, out="o")
    assert cirrosim.load("o").to_json() == results.to_json() and results.warnings and cirrosim.__version__
    print(results.to_dataframe()[["cell", "policy", "replication", "status", "input", "fingerprint"]].values.tolist())
    paired = results.with_baseline("attentive")
    print(paired.summary[0]["difference"]["mean"], paired.to_dataframe(summary=True)["difference_mean"][0])
    results = cirrosim.run("cluster", [Thorough], set=CLUSTER, replications=1, in_process=True)
    print([run["fingerprint"] for run in results.runs])
    play(SpotEnv("spot", set=SPOT, cell=0, training=True, bids=[0.3, 1.0]), 2)
    play(ClusterEnv("cluster", set=CLUSTER), 95)
    try:
        cirrosim.run("spot", set={"model.slot": -1})
    except cirrosim.Error:
        print("refused")
