//! `--method pac`: the thesis's loop, with no discovery and no shrinking.

use nerode_core::random;
use nerode_learn::pac::{Pac, ShortestUniform};
use nerode_learn::{LStar, Limits};

use super::{Job, Outcome, certify};
use crate::Result;

pub(super) fn run(job: &mut Job<'_>) -> Result<Outcome> {
    let (options, symbols) = (job.options, job.domain.symbols);
    let pac = Pac {
        epsilon: options.epsilon().expect("this method has a default"),
        delta: options.delta,
        limits: options.max_states.map_or_else(Limits::default, Limits::states),
    };
    let learned = pac.learn(
        &mut LStar::new(symbols),
        &mut ShortestUniform::new(job.domain.lengths.clone()),
        &mut job.oracle,
        &mut random::stream(options.run.seed, "pac"),
    )?;
    Ok(Outcome {
        certified: certify::certify(job, vec![learned.dfa], None)?,
        stopped: learned.stopped,
        frontier: Vec::new(),
        hypotheses: Some(learned.hypotheses),
        only_class: None,
    })
}
