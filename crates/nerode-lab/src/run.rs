//! One run, as a value that any process can execute.

use std::sync::Arc;

use nerode::{Budget, ExtractOptions, Result, RunOptions};
use nerode_core::random::{RngExt, stream};
use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::extraction::{Extracted, Subjects};
use crate::identification::{Identified, Question};

/// Which run of a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub case: String,
    pub configuration: String,
    /// Counted from 1.
    pub repeat: usize,
    /// Whether it is the extra run that has repeats 1 to `repeat` share one cache.
    pub shared_cache: bool,
}

/// A run that is still to be done. It carries or names all that it needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub(crate) key: Key,
    pub(crate) case: Arc<Case>,
    pub(crate) task: Arc<Task>,
    pub(crate) plan_seed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Task {
    Extract(ExtractOptions),
    Identify(Question),
}

/// What a run found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub(crate) key: Key,
    pub(crate) outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Outcome {
    Extracted(Extracted),
    Identified(Identified),
    /// The seconds of each learner.
    SharedCache(Vec<f64>),
}

/// Executes runs, and keeps their models loaded. One is enough for a process: threads can share it.
#[derive(Default)]
pub struct Worker {
    subjects: Subjects,
}

impl Worker {
    /// Executes `run` on one thread, with a cache of its own, so that its time owes nothing to other
    /// runs. `None` if `budget` ended first: such a run is not a result.
    pub fn execute(&self, run: &Run, budget: &Budget) -> Result<Option<Row>> {
        let one_thread = RunOptions { threads: Some(1), ..RunOptions::default() };
        let outcome = one_thread.execute(&budget.silent(), |budget| self.outcome(run, budget));
        if budget.check().is_err() {
            return Ok(None);
        }
        let failed =
            |error| nerode::Error::Options(format!("{}, {}: {error}", run.key.case, run.key.configuration));
        Ok(Some(Row { key: run.key.clone(), outcome: outcome.map_err(failed)? }))
    }

    fn outcome(&self, run: &Run, budget: &Budget) -> Result<Outcome> {
        let seed = |repeat| Key { repeat, ..run.key.clone() }.seed(run.plan_seed);
        match &*run.task {
            Task::Identify(question) => {
                Ok(Outcome::Identified(question.ask(&run.case, seed(run.key.repeat), budget)?))
            }
            Task::Extract(options) => {
                let subject = self.subjects.get(&run.case, options, budget)?;
                Ok(match run.key.shared_cache {
                    true => Outcome::SharedCache(subject.share_cache(
                        options,
                        (1..=run.key.repeat).map(seed),
                        budget,
                    )?),
                    false => Outcome::Extracted(subject.extract(options, seed(run.key.repeat), budget)?),
                })
            }
        }
    }
}

impl Key {
    pub fn seed(&self, plan_seed: u64) -> u64 {
        seed_of(plan_seed, &[&self.case, &self.configuration, &self.repeat.to_string()])
    }
}

/// A seed for what `names` stand for. It has few enough digits for a spreadsheet to keep them all.
pub(crate) fn seed_of(plan_seed: u64, names: &[&str]) -> u64 {
    stream(plan_seed, &names.join("\n")).random::<u64>() >> 16
}
