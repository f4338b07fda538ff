//! The order in which a slot's tasks are placed.

use cirrosim_sdk::cluster::Batch;
use rustc_hash::FxHashMap;

/// Orders a batch, the next task last.
///
/// Small tasks go first: they lose most by waiting, and earn as much as large ones in less of a VM's time. But those
/// that are sure of an idle VM of the fastest class go largest first, so that the smaller ones fill servers that are on.
pub(super) fn arrange(order: &mut Vec<u32>, batch: &Batch, fastest_idle: impl Fn(u32) -> u32) {
    if batch.count() == 1 {
        return order.push(0);
    }
    // Positive floats are ordered as their bits are.
    let key = |task: u32| (batch.task_size()[task as usize].to_bits(), task);
    let mut keys: Vec<_> = (0..batch.count()).map(key).collect();
    keys.sort_unstable();
    let mut taken = FxHashMap::default();
    let (sure, rest): (Vec<u32>, Vec<u32>) = keys.into_iter().map(|key| key.1).partition(|&task| {
        let task_type = batch.task_type()[task as usize];
        let taken = taken.entry(task_type).or_insert(0);
        *taken += 1;
        *taken <= fastest_idle(task_type)
    });
    order.extend(rest.iter().rev().chain(&sure));
}
