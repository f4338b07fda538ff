//! Calling a policy of the spot model.

use std::ffi::{c_char, c_void};
use std::ptr::NonNull;

use cirrosim_abi::spot::{Branch, Calls, Decision, Foresight, Future, Job, JobEnd, Markets, Rules};
use cirrosim_abi::{self as abi, Micros};

use crate::Instance;
use crate::context::{context, context_and_text};
use crate::descriptor::read_sized;

type Decide = unsafe extern "C" fn(*mut c_void, *const Job, *const Markets, *mut Decision);

/// An instance during one episode. An error is the policy's failure, and uses the instance up.
pub struct Bidder<'a> {
    instance: &'a mut Instance,
    calls: Calls,
    decide: Decide,
}

/// # Safety
/// `policy` is a descriptor for the spot model that keeps the header's contract.
pub(crate) unsafe fn read_calls(policy: &abi::Policy) -> Result<(Calls, Decide), String> {
    // SAFETY: by this function's contract.
    let calls = unsafe { read_sized(policy.calls.cast::<Calls>(), "`calls`") }?;
    Ok((calls, calls.decide.ok_or("`decide` is NULL; every bidder needs it")?))
}

impl<'a> Bidder<'a> {
    pub fn begin(instance: &'a mut Instance, training: bool, rules: &Rules) -> Result<Bidder<'a>, String> {
        let episode = instance.next_episode(abi::spot::MODEL, training)?;
        // SAFETY: the model was just checked.
        let (calls, decide) = unsafe { read_calls(&instance.policy.table) }?;
        if let Some(begin) = calls.begin {
            // SAFETY: a live instance that nothing else is calling, and arguments that outlive the call.
            unsafe { begin(instance.state, &episode, rules) };
        }
        instance.check()?;
        Ok(Bidder { instance, calls, decide })
    }

    pub fn sees_future(&self) -> bool {
        self.instance.policy.info.sees_future
    }

    #[inline(always)]
    pub fn decide(&mut self, job: &Job, markets: &Markets) -> Result<Decision, String> {
        let mut decision = Decision::WAIT;
        // SAFETY: as in `begin`.
        unsafe { (self.decide)(self.instance.state, job, markets, &mut decision) };
        self.instance.check().map(|()| decision)
    }

    /// Like [`Bidder::decide`], with the future open to the policy.
    pub fn decide_seeing(
        &mut self,
        job: &Job,
        markets: &Markets,
        future: &mut (dyn Foresight + 'static),
    ) -> Result<Decision, String> {
        self.instance.context().foresight = Some(NonNull::from(future));
        let decision = self.decide(job, markets);
        self.instance.context().foresight = None;
        decision
    }

    #[inline]
    pub fn job_ended(&mut self, end: &JobEnd) -> Result<(), String> {
        if let Some(job_ended) = self.calls.job_ended {
            // SAFETY: as in `begin`.
            unsafe { job_ended(self.instance.state, end) };
        }
        self.instance.check()
    }

    pub fn end(self) -> Result<(), String> {
        if let Some(end) = self.calls.end {
            // SAFETY: as in `begin`.
            unsafe { end(self.instance.state) };
        }
        self.instance.check()
    }
}

pub(crate) static FUTURE: Future = Future { size: abi::size::<Future>(), market, current, follow, disclaim };

/// Asks the engine about the future. A misuse fails the run and gives `None`.
///
/// # Safety
/// As for [`context`].
unsafe fn foresee<T>(host: *const abi::Host, ask: impl FnOnce(&mut dyn Foresight) -> Result<T, String>) -> Option<T> {
    // SAFETY: by this function's contract.
    let context = unsafe { context(host) };
    let answer = match context.foresight {
        // SAFETY: it is set only while `decide_seeing` holds the one reference to it.
        Some(mut future) => ask(unsafe { future.as_mut() }),
        None => Err("it looked at the future outside `decide`".into()),
    };
    answer.map_err(|misuse| context.fail(misuse)).ok()
}

unsafe extern "C" fn market(
    host: *const abi::Host,
    market: u32,
    at: Micros,
    price: *mut f64,
    available: *mut i64,
) -> Micros {
    // SAFETY: the header's rules for calling the host, which include valid pointers.
    unsafe {
        // After a misuse, the end of time stops the policy's loop.
        let Some(stretch) = foresee(host, |future| future.market(market, at)) else { return Micros::MAX };
        (*price, *available) = (stretch.price, stretch.available);
        stretch.until
    }
}

unsafe extern "C" fn current(host: *const abi::Host, branch: *mut Branch) {
    // SAFETY: as in `market`.
    unsafe { *branch = foresee(host, |future| Ok(future.current())).unwrap_or_default() }
}

unsafe extern "C" fn follow(host: *const abi::Host, branch: *mut Branch, decision: *const Decision) -> f64 {
    // SAFETY: as in `market`. The plugin made the decision, so it has the plugin's size.
    let cost = unsafe {
        foresee(host, |future| future.follow(&mut *branch, &read_sized(decision, "the decision for `follow`")?))
    };
    cost.unwrap_or_else(|| {
        // After a misuse, a branch that has ended stops the policy's search.
        // SAFETY: as in `market`.
        unsafe { *branch = Branch { now: Micros::MAX, saved: Micros::MAX, ..Branch::default() } };
        0.0
    })
}

unsafe extern "C" fn disclaim(host: *const abi::Host, reason: *const c_char) {
    // SAFETY: the header's rules for calling the host.
    let (context, reason) = unsafe { context_and_text(host, reason) };
    context.output.disclaimer.get_or_insert(reason);
}
