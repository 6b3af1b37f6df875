//! A believable DFA for a sparse language with many odd corners.
//!
//! A small DFA can cover a network's stray families of words only by loops, which then accept far more
//! than the network does. So those families get no weight: the DFA is fitted to the rejected words and
//! to the typical accepted ones of the commonest lengths, and its own walks decide how many lengths.

use std::collections::BTreeMap;
use std::sync::Arc;

use nerode_core::random::{Rng, RngExt};
use nerode_core::{WeightedSample, WordBatch};
use nerode_learn::{Found, Labelled};

use super::shrink::{Shrinking, Shrunk};
use super::training::Training;
use super::{Job, ask};
use crate::Result;

/// A false claim costs this many times an error: a reader believes the picture.
const CLAIM_PRICE: f64 = 3.0;
/// Where accepted words are common, the sample visits most of what a DFA accepts, and fewer false claims are noise.
const TOLERATED_WHEN_DENSE: f64 = 0.15;
/// A narrow DFA that costs more than this is a last resort, so more lengths are tried in any case.
const POOR: f64 = 0.4;
/// Until one narrow DFA is believable, each gets this many more tries with its own walks in the sample.
const RETRIES: usize = 3;
/// The generations of substitutions that fill out the typical words' families, and their size.
const GENERATIONS: usize = 12;
const GENERATION: usize = 600;
/// The weight of those families and their near misses, where the whole sample has 1.
const CORE_WEIGHT: f64 = 0.5;

/// A narrower DFA than the choice of `wide`, if that is not believable and this one is the better picture.
pub(super) fn improve(
    job: &mut Job<'_>,
    found: &Found,
    training: &Training,
    wide: &Shrunk,
    rng: &mut Rng,
) -> Result<Option<Shrunk>> {
    // Under a cap the user asked for accuracy, which only a sparse language makes a poor guide.
    let tolerated = wide.false_claims <= TOLERATED_WHEN_DENSE || job.options.max_states.is_some();
    if wide.is_believable() || (!found.is_sparse() && tolerated) {
        return Ok(None);
    }
    let price = CLAIM_PRICE * training.own_share().powi(2);
    let cost = |shrunk: &Shrunk| wide.sample.distance(&shrunk.candidates[0]) + price * shrunk.false_claims;
    let typical = found.typical().iter().chain(training.user.iter());
    let typical: Labelled = typical.filter(|&(_, log_odds)| log_odds > 0.0).collect();
    let lengths = commonest_lengths(&typical);
    let mut best: Option<Shrunk> = None;
    for kept in (0..).map(|step| 1 << step).take_while(|&kept| kept < 2 * lengths.len()) {
        let lengths = &lengths[..kept.min(lengths.len())];
        let core =
            fill_out(job, typical.iter().filter(|(word, _)| lengths.contains(&word.len())).collect(), rng)?;
        let mut sample: WeightedSample = wide.sample.iter().filter(|&(_, weight)| weight < 0.0).collect();
        core.weigh(CORE_WEIGHT, &mut sample);
        let mut shrinking = Shrinking::new(job, training, sample);
        shrinking.descend(job, &[wide.with_room()]);
        let mut narrow = shrinking.finish(job, rng)?;
        for _ in 0..RETRIES {
            if best.is_none() && !narrow.is_believable() && shrinking.add_own_walks(job, &narrow, rng)? {
                narrow = shrinking.finish(job, rng)?;
            }
        }
        // Out of budget, its claims were not put to the test.
        if job.oracle.affordable() == 0 {
            break;
        }
        let believable = narrow.is_believable();
        if narrow.false_claims < wide.false_claims / 2.0
            && cost(&narrow) < cost(best.as_ref().unwrap_or(wide))
        {
            best = Some(narrow);
        }
        if !believable && cost(best.as_ref().unwrap_or(wide)) < POOR {
            break;
        }
    }
    if best.is_some() {
        job.warnings.push(
            "The automaton leaves out some families of words that the model accepts: the small automata that \
             covered them also accepted much that it rejects. The exceptions show them."
                .to_owned(),
        );
    }
    Ok(best.map(|narrow| measured_on(narrow, &wide.sample)))
}

fn commonest_lengths(words: &Labelled) -> Vec<usize> {
    let mut counts = BTreeMap::new();
    words.iter().for_each(|(word, _)| *counts.entry(word.len()).or_insert(0) += 1);
    let mut lengths: Vec<usize> = counts.keys().copied().collect();
    lengths.sort_by_key(|length| std::cmp::Reverse(counts[length]));
    lengths
}

/// Adds to accepted words what chains of substitutions reach from them, and the near misses on the way.
fn fill_out(job: &mut Job<'_>, mut core: Labelled, rng: &mut Rng) -> Result<Labelled> {
    let mut parents = core.clone();
    for _ in 0..GENERATIONS {
        let mut children = WordBatch::new();
        for _ in (0..GENERATION).filter(|_| !parents.is_empty()) {
            let parent = &parents.words()[rng.random_range(0..parents.len())];
            children.push_with(|out| job.domain.substitute(rng, parent, out));
        }
        let children = ask(job, 0.1, children)?;
        core.extend(children.iter());
        parents = children.iter().filter(|&(_, log_odds)| log_odds > 0.0).collect();
    }
    Ok(core)
}

/// The frontier's errors count the families that were left out.
fn measured_on(mut shrunk: Shrunk, sample: &Arc<WeightedSample>) -> Shrunk {
    shrunk.sample = Arc::clone(sample);
    shrunk.frontier.iter_mut().for_each(|fit| fit.error = sample.distance(&fit.dfa));
    shrunk.replace_first(shrunk.candidates[0].clone());
    shrunk
}
