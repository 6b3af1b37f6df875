//! The unshrunk hypothesis, and how large it may grow.

use nerode_core::random::{Rng, RngExt};
use nerode_core::{Dfa, Stop};
use nerode_identify::Shrinker;
use nerode_learn::{Balanced, Explorer, Found, Labelled, without_unspecified};

use super::{Job, ask};
use crate::Result;

/// The learner first gets this many states, or twice `--max-states`.
const FIRST_CAP: usize = 100;
/// The cap doubles up to here while the hypothesis is poor: a large DFA looks like noise until it is nearly whole.
const LAST_CAP: usize = 1600;
const POOR: f64 = 0.15;
const MAX_QUERIES: u64 = 1_000_000;
const VALIDATION_WORDS: usize = 1000;
/// The learner's queries that go into the sample.
const EVIDENCE_WORDS: usize = 3000;

pub(super) struct Learned {
    /// The hypothesis that did best on validation words.
    pub(super) best: Dfa,
    /// The last one, which has the most states to choose from.
    last: Dfa,
    pub(super) stopped: Stop,
    pub(super) evidence: Labelled,
}

impl Learned {
    /// Where shrinking starts.
    pub(super) fn starts(&self) -> Vec<&Dfa> {
        let differ = self.last.states() > self.best.states() * 5 / 4;
        [&self.best].into_iter().chain(differ.then_some(&self.last)).collect()
    }
}

pub(super) fn learn(job: &mut Job<'_>, found: &Found, user: &Labelled, rng: &mut Rng) -> Result<Learned> {
    let (domain, options, before) = (job.domain.clone(), job.options, job.oracle.history().1.len());
    let mut explorer = Explorer::new(&job.oracle, &domain, found, rng);
    explorer.consider(user);
    let most = Shrinker::max_states(domain.symbols);
    let mut cap = options.max_states.map_or(0, |wanted| wanted.saturating_mul(2)).max(FIRST_CAP).min(most);
    let poor =
        options.epsilon.filter(|_| options.max_states.is_none()).map_or(POOR, |epsilon| epsilon.min(POOR));
    let (best, stopped) = loop {
        let left = MAX_QUERIES.saturating_sub((job.oracle.history().1.len() - before) as u64);
        let stopped = job.oracle.with_share(0.65, left, |oracle| explorer.learn(oracle, cap, rng))?;
        let words = Balanced::new(&domain, found, explorer.hypothesis(), rng).draw(rng, VALIDATION_WORDS);
        let mut validation = ask(job, 0.1, words)?;
        validation.extend(user.iter().take(VALIDATION_WORDS));
        let best = explorer.best_on(&validation);
        if stopped != Stop::MaxStates || 2 * cap > most.min(LAST_CAP) || validation.error(best) <= poor {
            break (without_unspecified(best, &job.oracle), stopped);
        }
        cap *= 2;
    };
    let chance = (EVIDENCE_WORDS as f64 / (job.oracle.history().1.len() - before) as f64).min(1.0);
    let asked = Labelled::history(&job.oracle, before).filter(|(word, _)| domain.contains(word));
    let mut evidence: Labelled = asked.filter(|_| rng.random_bool(chance)).collect();
    evidence.extend(ask(job, 0.3, domain.covering(rng, &best))?.iter());
    Ok(Learned { best, last: explorer.hypothesis().clone(), stopped, evidence })
}
