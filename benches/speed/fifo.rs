//! Equal first-come, first-served servers at 70% load, with each task placed at random.
//!
//! All sides meet the same tasks. The answer is the mean response time, and it is all that the others keep.

use std::cell::RefCell;
use std::rc::Rc;

use cirrosim_experiment::models::Episode;
use cirrosim_kernel::Streams;
use serde::Serialize;
use simcore::{Event, EventHandler, Simulation, SimulationContext, cast};

use crate::Result;
use crate::product::{self, SEED};
use crate::race::Lap;

pub(crate) const SERVERS: usize = 10_000;
/// Tasks a second. A task takes a second on average.
const RATE: f64 = 0.7 * SERVERS as f64;
/// cirrosim rounds times to microseconds, and the others do not.
pub(crate) const TOLERANCE: f64 = 1e-6;

/// In seconds.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Task {
    pub(crate) arrival: f64,
    pub(crate) service: f64,
    pub(crate) server: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Fifo {
    /// In seconds.
    horizon: f64,
}

impl Fifo {
    pub(crate) fn with_about(tasks: f64) -> Fifo {
        Fifo { horizon: (tasks / RATE).ceil() }
    }

    /// Drawn from the streams that the cluster model and the `random` policy use.
    pub(crate) fn tasks(self) -> impl Iterator<Item = Task> {
        let streams = Episode::scored(SEED, 0).streams.named("tasks");
        let [mut gaps, mut sizes] = ["gap", "size"].map(|purpose| streams.named(purpose).stream());
        let (mut choices, mut arrival) = (Streams::new(SEED).index(0).named("policy").stream(), 0.0);
        std::iter::from_fn(move || {
            arrival += gaps.exponential() / RATE;
            let (service, server) = (sizes.exponential(), choices.below(SERVERS as u64) as usize);
            (arrival < self.horizon).then_some(Task { arrival, service, server })
        })
    }

    pub(crate) fn on_cirrosim(self) -> Result<Lap> {
        let model = format!(
            "Cluster(
                horizon: {},
                servers: [(count: {SERVERS}, mips: 1000, idle_watts: 100, busy_watts: 200)],
                tasks: Poisson(rate: {RATE}, size: Exp(mean: 1000)),
            )",
            self.horizon
        );
        product::lap(&model, "random", 0, ["completed", "response_seconds"])
    }

    /// The recursion of Lindley (1952), which needs no events.
    pub(crate) fn in_bare_loop(self) -> Lap {
        Lap::time(|| {
            let (mut busy_until, mut count, mut response) = (vec![0.0_f64; SERVERS], 0.0, 0.0);
            for Task { arrival, service, server } in self.tasks() {
                busy_until[server] = busy_until[server].max(arrival) + service;
                (count, response) = (count + 1.0, response + busy_until[server] - arrival);
            }
            (count, response / count)
        })
    }

    pub(crate) fn on_simcore(self) -> Lap {
        Lap::time(|| {
            let mut simulation = Simulation::new(SEED);
            let (context, busy_until) = (simulation.create_context("cluster"), vec![0.0; SERVERS]);
            let mut cluster = Cluster { context, tasks: self.tasks(), busy_until, completed: 0.0, response: 0.0 };
            cluster.expect_task();
            let cluster = Rc::new(RefCell::new(cluster));
            simulation.add_handler("cluster", cluster.clone());
            simulation.step_until_no_events();
            let Cluster { completed, response, .. } = *cluster.borrow();
            (completed, response / completed)
        })
    }
}

#[derive(Clone, Serialize)]
struct Arrival {
    task: Task,
}

#[derive(Clone, Serialize)]
struct Completion {
    arrival: f64,
}

/// Written for speed: one component for all servers, so two events a task, and arrivals in the lane for sorted events.
/// A completion is emitted as its task arrives, which is faster than keeping a queue of tasks for each server.
struct Cluster<T> {
    context: SimulationContext,
    tasks: T,
    busy_until: Vec<f64>,
    completed: f64,
    response: f64,
}

impl<T: Iterator<Item = Task>> Cluster<T> {
    fn expect_task(&mut self) {
        if let Some(task) = self.tasks.next() {
            self.context.emit_ordered_self(Arrival { task }, task.arrival - self.context.time());
        }
    }
}

impl<T: Iterator<Item = Task>> EventHandler for Cluster<T> {
    fn on(&mut self, event: Event) {
        cast!(match event.data {
            Arrival { task } => {
                let finish = self.busy_until[task.server].max(event.time) + task.service;
                self.busy_until[task.server] = finish;
                self.context.emit_self(Completion { arrival: task.arrival }, finish - event.time);
                self.expect_task();
            }
            Completion { arrival } => {
                self.completed += 1.0;
                self.response += event.time - arrival;
            }
        })
    }
}
