//! Ours: charges each task for the VM time that it takes from later ones, and places it where it nets most.

mod order;
mod pools;
mod price;

use cirrosim_sdk::cluster::{Batch, Cluster, Decision, NEVER, OnFailure, Scheduler, Task};
use cirrosim_sdk::{Episode, Host, Micros, Result, SECOND, Series};

use order::arrange;
use pools::Pools;
use price::Price;

/// A wait that would take all the time to a task's deadline adds this many times the price. The queue uses up the
/// time of the tasks behind it too, and without this it would grow until they were turned away.
const QUEUE_SURCHARGE: f64 = 4.0;
/// How many of the latest tasks a running mean stands for.
const TASKS_REMEMBERED: f64 = 1000.0;

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    fn add(&mut self, sum: f64, weight: f64) {
        let kept = 1.0 - 1.0 / TASKS_REMEMBERED;
        *self = Mean { sum: kept * self.sum + sum, weight: kept * self.weight + weight };
    }

    fn or(self, default: f64) -> f64 {
        if self.weight > 0.0 { self.sum / self.weight } else { default }
    }
}

/// What is known of one type's tasks.
#[derive(Clone, Default)]
struct Demand {
    /// By class.
    prices: Vec<Price>,
    size: Mean,
    gap: Mean,
    last_batch: Micros,
}

/// One way to run a task.
#[derive(Clone, Copy)]
struct Placement {
    class: usize,
    server: u32,
    start: Micros,
    finish: Micros,
    /// How much longer it keeps the server on.
    extension: f64,
}

#[derive(Default)]
pub(crate) struct ShadowPrice {
    pools: Pools,
    /// By type.
    demands: Vec<Demand>,
    /// By class: the time that tasks kept servers on, over the time that they ran.
    extensions: Vec<Mean>,
    /// By class: that ratio.
    shares: Vec<f64>,
    /// Indices into the batch, the next task last.
    order: Vec<u32>,
    /// The classes in which the task at hand found no idle VM.
    full: Vec<usize>,
    /// Outages for each available server and second.
    failure_rate: f64,
    server_seconds: f64,
    last_batch: Micros,
    /// What a task earns if it starts at once on the fastest class.
    most_benefit: f64,
    /// By class: the chart of its price.
    lines: Vec<Series>,
}

impl Scheduler for ShadowPrice {
    const NAME: &str = "shadow-price";
    const HELP: &str =
        "Ours: charges each task what its VM's time is worth to later ones, at prices learned as it goes";

    fn new(_: &Host) -> Result<Self> {
        Ok(ShadowPrice::default())
    }

    fn begin(&mut self, host: &Host, _: &Episode, cluster: &Cluster) -> Result {
        let pools = Pools::new(cluster);
        let (types, classes) = (cluster.rules().task_types, pools.classes());
        let line = |class| {
            let name = format!("class {class}, {} MIPS", cluster.mips()[pools.typical(class) as usize]);
            host.series("Price of a VM-second", &name, "Time (s)")
        };
        *self = ShadowPrice {
            lines: (0..classes).map(line).collect(),
            demands: vec![Demand { prices: vec![Price::default(); classes], ..Demand::default() }; types as usize],
            extensions: vec![Mean::default(); classes],
            shares: vec![1.0 / f64::from(types); classes],
            most_benefit: cluster.rules().benefit * cluster.mips()[pools.typical(0) as usize] / f64::from(types),
            pools,
            ..ShadowPrice::default()
        };
        Ok(())
    }

    fn decide(&mut self, _: &Host, cluster: &Cluster, batch: &Batch) -> Decision {
        self.pools.update(cluster);
        if batch.is_new() {
            self.open(cluster, batch);
        }
        let index = self.order.pop().unwrap_or(batch.oldest_index());
        let task = batch.task(index);
        self.note_demand(cluster, &task);
        let (net, best) = self.choose(cluster, &task);
        self.offer(cluster, &task, net);
        let Some(best) = best else {
            return self.put_off(cluster, &task).for_task(index);
        };
        self.extensions[best.class].add(best.extension, seconds(best.finish - best.start));
        self.shares[best.class] = self.extensions[best.class].or(1.0).min(1.0);
        Decision::place(best.server).for_task(index)
    }

    /// Charts each class's price, as a mean over the task types.
    fn review(&mut self, host: &Host, cluster: &Cluster, _: f64) -> Micros {
        for (class, &line) in self.lines.iter().enumerate() {
            let sum: f64 = self.demands.iter().map(|demand| demand.prices[class].per_second).sum();
            host.report(line, seconds(cluster.now()), sum / self.demands.len() as f64);
        }
        let horizon = cluster.rules().horizon;
        Some(cluster.now() + (horizon / 200).max(1)).filter(|&next| next <= horizon).unwrap_or(NEVER)
    }
}

impl ShadowPrice {
    fn open(&mut self, cluster: &Cluster, batch: &Batch) {
        arrange(&mut self.order, batch, |task_type| self.pools.idle_count(task_type, 0));
        if cluster.rules().on_failure == OnFailure::CRASH {
            let passed = cluster.now() - std::mem::replace(&mut self.last_batch, cluster.now());
            self.server_seconds += seconds(passed) * cluster.available_servers().len() as f64;
            self.failure_rate = self.pools.outages as f64 / self.server_seconds.max(1.0);
        }
    }

    /// A type's first task in a batch settles the prices of the batch before.
    fn note_demand(&mut self, cluster: &Cluster, task: &Task) {
        let demand = &mut self.demands[task.task_type as usize];
        demand.size.add(task.size, 1.0);
        if cluster.now() > demand.last_batch {
            let waited = seconds(cluster.now() - std::mem::replace(&mut demand.last_batch, cluster.now()));
            demand.gap.add(waited, 1.0);
            let (work, gap) = (demand.size.or(0.0) * f64::from(cluster.rules().task_types), demand.gap.or(0.0));
            for (class, price) in demand.prices.iter_mut().enumerate() {
                let service = work / cluster.mips()[self.pools.typical(class) as usize];
                price.settle(waited, service + gap, self.pools.size(class));
            }
        }
    }

    /// The placement that nets most, unless none beats the penalty.
    fn choose(&mut self, cluster: &Cluster, task: &Task) -> (f64, Option<Placement>) {
        let mut best: (f64, Option<Placement>) = (-cluster.rules().penalty, None);
        self.full.clear();
        for class in 0..self.pools.classes() {
            let soonest = self.pools.soonest(cluster, task.task_type, class);
            let mut idle = self.pools.idle(cluster, task, class).peekable();
            self.demands[task.task_type as usize].prices[class].idle = self.pools.idle_count(task.task_type, class);
            if idle.peek().is_none() {
                self.full.push(class);
            }
            for server in idle.chain(soonest) {
                let (start, finish) = (cluster.start(server, task.task_type), cluster.finish(task, server));
                let extension = seconds((finish - cluster.on_until()[server as usize].max(start)).max(0));
                let placement = Placement { class, server, start, finish, extension };
                let net = self.net(cluster, task, &placement);
                if net > best.0 || net == best.0 && best.1.is_none_or(|best| finish < best.finish) {
                    best = (net, Some(placement));
                }
            }
        }
        best
    }

    /// Tells each full pool what the task would have gained from one more VM.
    fn offer(&mut self, cluster: &Cluster, task: &Task, net: f64) {
        for &class in &self.full {
            let (server, start) = (self.pools.typical(class), cluster.now());
            let service = cluster.rules().service_time(task.size, cluster.mips()[server as usize]);
            let extension = self.shares[class] * seconds(service);
            let spare = Placement { class, server, start, finish: start + service, extension };
            let gain = self.net(cluster, task, &spare) - net;
            self.demands[task.task_type as usize].prices[class].offer(gain, charged_seconds(cluster, &spare));
        }
    }

    /// The expected benefit, less energy and the price of the VM's time.
    #[inline]
    fn net(&self, cluster: &Cluster, task: &Task, placement: &Placement) -> f64 {
        let (rules, &Placement { class, server, start, finish, extension }) = (cluster.rules(), placement);
        if finish > task.deadline {
            return f64::NEG_INFINITY;
        }
        let mut benefit = rules.benefit_of(task.size, finish - task.decision_time);
        if self.failure_rate > 0.0 {
            let exposed = finish - cluster.now();
            let crashes = self.failure_rate * (seconds(exposed) - rules.recall * seconds(exposed.min(rules.warning)));
            // A retried task has waited about half its time again, which costs it a third of its benefit.
            let loss = if rules.retry.is_set() { benefit / 3.0 } else { benefit + rules.penalty };
            benefit -= loss * crashes / (1.0 + crashes);
        }
        // Where tasks share servers, keeping one on serves later tasks too, so part of its idle power is spread.
        let (idle, busy) = (cluster.idle_watts()[server as usize], cluster.busy_watts()[server as usize]);
        let (service, share) = (seconds(finish - start), self.shares[class]);
        let joules = (busy - idle) / f64::from(rules.task_types) * service
            + idle * (share * extension + (1.0 - share) * share * service);
        let price = self.demands[task.task_type as usize].prices[class].per_second;
        let charge = price * charged_seconds(cluster, placement);
        let waits = (start - cluster.now()) as f64 / (task.deadline - cluster.now()) as f64;
        // The surcharge raises the price in turn. Unlimited, the two would climb until they beat any penalty.
        let surcharge = QUEUE_SURCHARGE * waits * charge.min(self.most_benefit);
        benefit - rules.per_joule * joules - charge - surcharge
    }

    /// Holding costs nothing, and prices may fall. Each wait is as long as all before it, so there are few.
    fn put_off(&self, cluster: &Cluster, task: &Task) -> Decision {
        let (rules, now) = (cluster.rules(), cluster.now());
        let shortest = rules.service_time(task.size, cluster.mips()[self.pools.typical(0) as usize]);
        let wait = (now - task.decision_time).max(shortest / 4).max(rules.slot).max(1);
        let until = (now + wait).min(rules.horizon.max(now + 1));
        if now < rules.horizon && until + shortest <= task.deadline { Decision::hold(until) } else { Decision::REJECT }
    }
}

/// The time that later batches could have used. What is left of this slot is lost to them, and none follows the horizon.
#[inline]
fn charged_seconds(cluster: &Cluster, placement: &Placement) -> f64 {
    let rules = cluster.rules();
    let (from, last) =
        if rules.slot > 0 { (cluster.next_boundary(), rules.horizon + rules.slot) } else { (0, rules.horizon) };
    seconds((placement.finish.min(last) - placement.start.max(from)).max(0))
}

#[inline]
fn seconds(time: Micros) -> f64 {
    time as f64 * (1.0 / SECOND as f64)
}
