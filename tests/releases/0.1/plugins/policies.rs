//! Policies written against the SDK of release 0.1. Between them they name all of it.

use std::path::PathBuf;

use cirrosim_sdk::cluster::{self, BacklogIndex, Batch, CandidateIndex, Cluster, Scheduler, ServerSet};
use cirrosim_sdk::spot::{self, Bidder, Future, Job, JobEnd, Markets};
use cirrosim_sdk::{Episode, Flag, HOUR, Host, Micros, Param, Result, SECOND, Series};

/// Its bid depends on all that it is shown, so a change to any of that changes its fingerprint.
struct Attentive {
    seen: f64,
    line: Series,
}

impl Bidder for Attentive {
    const NAME: &str = "in-rust";
    const HELP: &str = "Reads everything";
    const PARAMS: &[Param] = &[
        Param::number("number", "").default("0.5").range(0.0, 1.0),
        Param::integer("integer", "").required(),
        Param::boolean("boolean", "").default("true"),
        Param::duration("duration", "").default("1s"),
        Param::text("text", "").default("low").choices("low high"),
        Param::file("file", ""),
        Param::numbers("numbers", "").default("[1, 2]"),
    ];
    const SEES_FUTURE: bool = true;

    fn new(host: &Host) -> Result<Self> {
        let whole = host.param::<i64>("integer")? + host.param::<Micros>("duration")? / SECOND;
        let lengths = host.param::<String>("text")?.len() + host.param::<Vec<f64>>("numbers")?.len();
        if !host.param::<bool>("boolean")? || host.param::<Option<PathBuf>>("file")?.is_some() {
            host.log("unexpected parameters");
            host.fail("unexpected parameters");
        }
        host.warn("it only reads");
        let seen = host.param::<f64>("number")? + whole as f64 + lengths as f64 + f64::from(host.request_training());
        Ok(Attentive { seen, line: host.series("Seen", "", "Job") })
    }

    fn begin(&mut self, host: &Host, episode: &Episode, rules: &spot::Rules) -> Result {
        use spot::{Auction, Billing, Checkpoint};
        let places = [
            [Auction::POSTED, Auction::SEALED].iter().position(|&auction| auction == rules.auction),
            [Billing::PRO_RATA, Billing::ROUNDED, Billing::EC2_HOURLY, Billing::EC2_PER_SECOND]
                .iter()
                .position(|&billing| billing == rules.billing),
            [Checkpoint::CONTINUOUS, Checkpoint::PERIODIC, Checkpoint::ON_REQUEST, Checkpoint::NEVER]
                .iter()
                .position(|&checkpoint| checkpoint == rules.checkpoint),
        ];
        self.see(&[
            places.into_iter().flatten().sum::<usize>() as i64,
            episode.index.into(),
            rules.market_count.into(),
        ]);
        self.see(&[rules.slot, rules.startup, rules.notice, rules.billing_unit, rules.run_time(5 * HOUR)]);
        self.see(&[rules.checkpoint_every, rules.checkpoint_overhead, count(&[rules.guard, episode.training])]);
        Future::of(host).ok_or("no future")?.disclaim("it only reads");
        Ok(())
    }

    fn decide(&mut self, host: &Host, job: &Job, markets: &Markets) -> spot::Decision {
        use spot::{Decision, Vm};
        self.see(&[job.id as i64, job.index.into(), job.stream.into(), job.vms.into(), job.market.into()]);
        self.see(&[job.now, job.release, job.deadline, job.next_boundary, job.slack, job.work, job.done, job.saved]);
        self.see(&[job.since_checkpoint, job.startup_left, job.checkpoint_left, count(&[job.at_risk, job.revoked])]);
        let future = Future::of(host).expect("it is declared");
        let (stretch, (branch, cost)) = (future.market(0, job.now), future.follow(future.current(), Decision::WAIT));
        let unlimited = [Some(stretch.available), markets.available(0)].map(|count| count == Some(spot::UNLIMITED));
        self.see(&[stretch.until, branch.now, branch.saved, count(&unlimited.map(Flag::from)), markets.count().into()]);
        self.seen += job.cost_since_decision + job.bid + stretch.price + cost + markets.price(0).unwrap_or(0.0);
        let bid = markets.on_demand_price(0).unwrap_or(1.0) * (host.random() + self.seen.fract());
        match (host.random_below(8), job.vm) {
            (0, Vm::NONE) => Decision::WAIT,
            (0, Vm::SPOT | Vm::ON_DEMAND) => Decision::ON_DEMAND,
            (draw, _) => {
                let decision = Decision::bid(bid).in_market(0).with_checkpoint(draw == 1);
                assert_eq!((decision.action, decision.bid, decision.market), (spot::Action::BID, bid, 0));
                decision
            }
        }
    }

    fn job_ended(&mut self, host: &Host, end: &JobEnd) {
        self.see(&[end.id as i64, end.index.into(), end.now, count(&[end.missed, end.revoked])]);
        self.seen += end.cost + end.cost_since_decision;
        host.report(self.line, end.id as f64, self.seen);
    }

    fn end(&mut self, _: &Host) {
        self.seen += 0.25;
    }
}

impl Attentive {
    fn see(&mut self, values: &[i64]) {
        self.seen = values.iter().fold(self.seen, |seen, &value| (seen + (value % 1009) as f64 / 7.0) % 1000.0);
    }
}

fn count(flags: &[Flag]) -> i64 {
    flags.iter().filter(|flag| flag.is_set()).count() as i64
}

/// Likewise, in its choice among the servers that the indexes put forward.
#[derive(Default)]
struct Thorough {
    seen: f64,
    backlogs: BacklogIndex,
    candidates: CandidateIndex,
    changed: ServerSet,
}

impl Scheduler for Thorough {
    const NAME: &str = "in-rust";
    const HELP: &str = "Reads everything";

    fn new(_: &Host) -> Result<Self> {
        Ok(Thorough::default())
    }

    fn begin(&mut self, _: &Host, _: &Episode, cluster: &Cluster) -> Result {
        let rules: &cluster::Rules = cluster.rules();
        let crashes =
            [cluster::OnFailure::DRAIN, cluster::OnFailure::CRASH].iter().position(|&kind| kind == rules.on_failure);
        let whole = rules.slot + rules.horizon + rules.warning + rules.service_time(1.0, 3.0) + count(&[rules.retry]);
        self.seen = rules.benefit + rules.per_joule + rules.penalty + rules.mean_size + rules.recall + whole as f64;
        self.seen += rules.benefit_of(1.0, SECOND) + f64::from(rules.server_count + rules.task_types);
        self.seen += crashes.ok_or("an unknown kind of failure")? as f64;
        (self.backlogs, self.candidates) = (BacklogIndex::new(cluster), CandidateIndex::new(cluster));
        Ok(())
    }

    fn decide(&mut self, host: &Host, cluster: &Cluster, batch: &Batch) -> cluster::Decision {
        use cluster::Decision;
        self.backlogs.update(cluster);
        self.candidates.update(cluster);
        // Which changes are listed beyond those that happened is not promised, so no decision rests on them.
        for cluster::Change { server, task_type, .. } in cluster.changes() {
            assert!(task_type < Some(cluster.rules().task_types));
            if cluster.is_available(server) { self.changed.insert(server) } else { self.changed.remove(server) }
        }
        assert_eq!(
            (self.changed.iter().count() as u32, self.changed.first_from(0).is_none()),
            (self.changed.len(), self.changed.is_empty())
        );

        let (task, row): (cluster::Task, _) = (batch.oldest(), batch.oldest_index() as usize);
        assert_eq!((task, batch.pending()[row]), (batch.task(row as u32), 1));
        assert_eq!(
            (task.id, task.task_type, task.size),
            (batch.id()[row], batch.task_type()[row], batch.task_size()[row])
        );
        let times = [batch.arrival(), batch.decision_time(), batch.deadline()].map(|column| column[row]);
        assert_eq!([task.arrival, task.decision_time, task.deadline], times);
        assert_eq!(batch.is_new(), batch.count() == batch.pending_count());

        let mut servers = self.candidates.candidates(cluster, task.task_type, 2).to_vec();
        servers.extend(self.candidates.earliest_finish(cluster, &task));
        servers.extend(self.backlogs.earliest_finish(cluster, &task));
        servers.extend(self.backlogs.least_backlog(cluster, task.task_type, |ties| host.random_below(ties)));
        servers.extend(cluster.available_servers().iter().min());
        let server = servers[(self.seen.abs() * 1000.0) as usize % servers.len()];

        let (at, vm) = (server as usize, cluster.vm(server, task.task_type));
        let estimate: cluster::Estimate = cluster.estimate(&task, server, cluster::NEVER);
        assert!(estimate.finish == cluster.finish(&task, server) && cluster.first_change() < u64::MAX);
        let times = cluster.busy_until()[vm] + cluster.on_until()[at] + cluster.start(server, task.task_type);
        let counts = cluster.queue_length()[vm] + cluster.engaged()[at] + u32::from(cluster.available()[at]);
        let fixed = cluster.mips()[at] + cluster.idle_watts()[at] + cluster.busy_watts()[at];
        let rest = estimate.benefit + estimate.joules + cluster.backlog(server, task.task_type);
        self.seen = (self.seen + times as f64 + f64::from(counts) + fixed + rest) % 1000.0;
        match host.random_below(20) {
            0 => Decision::REJECT.for_task(cluster::OLDEST),
            1 => Decision::hold(cluster.now() + SECOND),
            _ => {
                let decision = Decision::place(server).for_task(row as u32);
                assert_eq!(
                    (decision.action, decision.server, decision.task),
                    (cluster::Action::PLACE, server, row as u32)
                );
                decision
            }
        }
    }

    fn review(&mut self, _: &Host, cluster: &Cluster, reward: f64) -> Micros {
        self.seen += reward;
        cluster.next_boundary()
    }

    fn end(&mut self, _: &Host, reward: f64) {
        self.seen += reward;
    }
}

cirrosim_sdk::export!(Attentive, Thorough);
