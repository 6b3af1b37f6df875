//! When work is worth sharing among threads, and when to look at the clock.

use nerode_core::Budget;

use super::BLOCK;
use crate::Result;

/// The multiply-adds below which waking a thread costs more than it gains: some tens of microseconds.
const TASK_WORK: usize = 1 << 23;
/// The multiply-adds between looks at the budget: some milliseconds.
const CHECK_WORK: usize = 1 << 30;

/// Counts the steps of a stack.
pub struct Pace {
    step_work: usize,
    unchecked: usize,
}

impl Pace {
    #[inline]
    pub fn new(step_work: usize) -> Self {
        Self { step_work, unchecked: 0 }
    }

    /// The size of each thread's tasks for `items` that take `steps` in all; none if one thread is best.
    #[inline]
    pub fn share(&self, items: usize, steps: usize) -> Option<usize> {
        let worthwhile = steps * self.step_work / TASK_WORK;
        let threads = if worthwhile < 2 { 1 } else { rayon::current_num_threads() };
        // Several tasks a thread even out their ends, as long as each still fills a few blocks.
        let tasks = worthwhile.min(threads * (items / (threads * 4 * BLOCK)).clamp(1, 16));
        (threads > 1 && items > 1).then(|| items.div_ceil(tasks))
    }

    #[inline]
    pub fn steps_between_checks(&self) -> usize {
        (CHECK_WORK / self.step_work).max(16 * BLOCK)
    }

    /// Counts `steps`, and now and then fails if the budget has ended.
    #[inline]
    pub fn spend(&mut self, steps: usize, budget: &Budget) -> Result<()> {
        self.unchecked += steps * self.step_work;
        if self.unchecked >= CHECK_WORK {
            self.unchecked = 0;
            budget.check()?;
        }
        Ok(())
    }
}
