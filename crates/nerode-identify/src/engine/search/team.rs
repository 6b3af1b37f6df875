//! Threads that share one search. A busy one hands its largest untried branch to an idle one.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use nerode_core::Budget;

use super::walk::{Path, Question, Walk};
use crate::merge::Fringe;
use crate::{Decision, Result};

/// Each walk has its own copy of the graph. Together they hold about this many vertices at most.
const MAX_COPIED_VERTICES: usize = 1 << 26;

pub(super) struct Team<'a> {
    question: &'a Question<'a>,
    root: &'a Fringe,
    budget: &'a Budget,
    /// The walks that are waiting or under way, and how many are wanted.
    walks: AtomicUsize,
    wanted: usize,
    work: AtomicU64,
    /// The earliest end other than a refutation, and where it was met.
    earliest: Mutex<Option<(Path, Result<Decision>)>>,
}

impl<'a> Team<'a> {
    /// The decision, and the work that it took.
    pub fn decide(
        question: &'a Question<'a>,
        root: &'a Fringe,
        budget: &'a Budget,
    ) -> Result<(Decision, u64)> {
        let wanted = rayon::current_num_threads().min(MAX_COPIED_VERTICES / root.size());
        let (walks, work, earliest) = (AtomicUsize::new(1), AtomicU64::new(0), Mutex::new(None));
        let team = Self { question, root, budget, walks, wanted, work, earliest };
        rayon::scope(|scope| team.explore(scope, &[]));
        let earliest = team.earliest.into_inner().expect("no walk panicked");
        Ok((earliest.map_or(Ok(Decision::Refuted), |(_, end)| end)?, team.work.into_inner()))
    }

    fn explore<'s>(&'s self, scope: &rayon::Scope<'s>, start: &[usize]) {
        let mut walk = Walk::new(self.question, self.root.clone(), start);
        // A branch is given away only after more work than it takes to start on one.
        let (overhead, mut shared_at) = (walk.start_up_work(), 0);
        while !self.is_overtaken(&walk) {
            match self
                .budget
                .check()
                .map_or_else(|stop| Ok(Some(Decision::Interrupted(stop))), |()| walk.advance())
            {
                Ok(None) => {}
                Ok(Some(Decision::Refuted)) => break,
                end => {
                    self.record(walk.path(), end.map(|decision| decision.expect("it has ended")));
                    break;
                }
            }
            if self.walks.load(Relaxed) < self.wanted
                && walk.work() - shared_at > overhead
                && let Some(branch) = walk.give_away()
            {
                shared_at = walk.work();
                self.walks.fetch_add(1, Relaxed);
                scope.spawn(move |scope| self.explore(scope, &branch));
            }
        }
        self.work.fetch_add(walk.work(), Relaxed);
        self.walks.fetch_sub(1, Relaxed);
    }

    fn is_overtaken(&self, walk: &Walk<'_>) -> bool {
        self.earliest.lock().expect("no walk panicked").as_ref().is_some_and(|(path, _)| *path < walk.path())
    }

    /// A find stands against any interruption, and against a later find.
    fn record(&self, path: Path, end: Result<Decision>) {
        let is_cut = |end: &Result<Decision>| matches!(end, Ok(Decision::Interrupted(_)));
        let mut earliest = self.earliest.lock().expect("no walk panicked");
        if earliest.as_ref().is_none_or(|(first, known)| (is_cut(&end), &path) < (is_cut(known), first)) {
            *earliest = Some((path, end));
        }
    }
}
