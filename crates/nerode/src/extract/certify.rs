//! The certificate of an extraction: which distributions, and which share of δ for each look.

use std::collections::BTreeMap;

use nerode_core::{Dfa, random};
use nerode_learn::{Balanced, Distribution, Draws, Guarantee, draws_needed};

use super::user_words::ROWS_PER_DRAW;
use super::{Certified, Job};
use crate::Result;

/// Certifies the first of `candidates` that is within ε, or else the last. They were all fixed before
/// any draw, so they can share the draws. Without `balanced`, only uniform words and the user's are drawn.
pub(super) fn certify(
    job: &mut Job<'_>,
    candidates: Vec<Dfa>,
    balanced: Option<&Balanced<'_>>,
) -> Result<Certified> {
    let (options, seed) = (job.options, job.options.run.seed);
    let held_out = job.words.as_ref().map(|words| &words.held_out).filter(|words| !words.is_empty());
    let bounds = 1 + usize::from(held_out.is_some()) + 2 * usize::from(balanced.is_some());
    let delta = options.delta / bounds as f64;
    // The half is for the exceptions and the longer words, which come after.
    let mut left = bounds as f64 + 0.5;
    let mut next_count = |oracle: &mut _| {
        left -= 1.0;
        job.reserve.draws(oracle, &job.domain, left + 1.0)
    };

    let (oracle, mut draws) = (&mut job.oracle, Vec::new());
    if let Some(held_out) = held_out {
        let mut words = held_out.clone();
        words.truncate(next_count(oracle));
        let description = format!(
            "words like yours, of up to {} symbols, if their rows are independent",
            held_out.longest()
        );
        draws.push(Draws::ask(oracle, Distribution::Words, description, &words)?);
    }
    let count = next_count(oracle);
    draws.push(Draws::uniform(oracle, &job.domain, count, seed)?);
    if let Some(balanced) = balanced {
        let words = balanced.draw(&mut random::stream(seed, "certify balanced"), next_count(oracle));
        draws.push(Draws::ask(oracle, Distribution::Balanced, balanced.description(), &words)?);
    }

    let looks = candidates.len();
    let needed = options.epsilon().map(|epsilon| draws_needed(epsilon, delta * look_share(looks, looks)));
    let too_few_rows = needed
        .filter(|&needed| job.words.as_ref().is_some_and(|words| (words.held_out.len() as u64) < needed));
    let mut tried = candidates.into_iter().zip(1..).map(|(dfa, look)| {
        let bound =
            |draws: &Draws| (draws.distribution(), draws.bound(&dfa, delta * look_share(look, looks)));
        let bounds: BTreeMap<_, _> = draws.iter().map(bound).collect();
        let binding =
            bounds.iter().filter(|&(&name, _)| name != Distribution::Words || too_few_rows.is_none());
        let reached =
            options.epsilon().map(|epsilon| binding.clone().all(|(_, bound)| bound.bound <= epsilon));
        (look, dfa, bounds, reached)
    });
    let chosen = tried.find(|&(look, _, _, reached)| look == looks || reached == Some(true));
    let (_, dfa, mut bounds, epsilon_reached) = chosen.expect("there is a last look");

    if balanced.is_some() {
        let count = next_count(oracle);
        let accepted = Draws::accepted(oracle, &dfa, &job.domain, count, seed)?;
        bounds.extend(accepted.iter().map(|draws| (draws.distribution(), draws.bound(&dfa, delta))));
        draws.extend(accepted);
    }
    if let Some(needed) = too_few_rows {
        let rows = needed.saturating_mul(ROWS_PER_DRAW as u64);
        job.warnings
            .push(format!("--epsilon is not required of your words: that takes at least {rows} rows."));
    }
    Ok(Certified { dfa, guarantee: Guarantee { delta: options.delta, bounds }, draws, epsilon_reached })
}

/// Look j gets 1/(j(j+1)), and the last gets all that is left, so the shares sum to one.
fn look_share(look: usize, looks: usize) -> f64 {
    if look == looks { 1.0 / look as f64 } else { 1.0 / (look * (look + 1)) as f64 }
}

#[test]
fn the_looks_share_all_of_delta_and_no_more() {
    for looks in 1..9 {
        assert!(((1..=looks).map(|look| look_share(look, looks)).sum::<f64>() - 1.0).abs() < 1e-12);
    }
}
