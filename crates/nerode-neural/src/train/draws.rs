//! Words to train on, drawn from an automaton.

use std::ops::RangeInclusive;

use nerode_core::random::{self, Rng, RngExt};
use nerode_core::{Dfa, Symbol, Walker, WeightedSample};

/// The changes tried for a word of the wanted class, before a walk takes its place.
const TRIES: usize = 8;
const MAX_PUMPED: usize = 3;

/// Draws words of these lengths, which are not 0, with their labels, accepted and rejected in turn where `dfa` has both.
///
/// A third are random walks, and a third near misses: one edit from a word of the other class. The
/// rest are spliced from accepted words, with a piece repeated. Without those, a network takes a
/// long loop for a way out of the sink.
pub fn draw_examples(
    dfa: &Dfa,
    lengths: RangeInclusive<usize>,
    count: usize,
    rng: &mut Rng,
) -> WeightedSample {
    let walkers = [&dfa.complement(), dfa].map(|class| Walker::new(class, lengths.clone()));
    let walk = |rng: &mut Rng, accepted: bool| {
        let (walker, mut word) = (
            walkers[usize::from(accepted)].as_ref().or(walkers[usize::from(!accepted)].as_ref()),
            Vec::new(),
        );
        walker.expect("a word is accepted or rejected").walk(rng, &mut word);
        word
    };
    let draw = |accepted: bool| {
        let fits = |word: &Vec<Symbol>| dfa.accepts(word) == accepted;
        let fitting = match rng.random_range(0..3) {
            0 => {
                let neighbour = walk(rng, !accepted);
                (0..TRIES).map(|_| edited(rng, dfa.symbols(), &neighbour, &lengths)).find(fits)
            }
            1 => {
                let [first, second] = [(); 2].map(|()| walk(rng, true));
                let splices = (0..TRIES).map(|_| spliced(rng, &first, &second, *lengths.end()));
                splices.filter(|word| lengths.contains(&word.len())).find(fits)
            }
            _ => None,
        };
        let word = fitting.unwrap_or_else(|| walk(rng, accepted));
        let label = if dfa.accepts(&word) { 1.0 } else { -1.0 };
        (word, label)
    };
    [false, true].into_iter().cycle().take(count).map(draw).collect()
}

fn edited(rng: &mut Rng, symbols: usize, word: &[Symbol], lengths: &RangeInclusive<usize>) -> Vec<Symbol> {
    let mut edited = Vec::new();
    random::edit(rng, symbols, word, lengths, &mut edited);
    edited
}

/// A prefix of `first`, a short piece of `second` repeated, and a suffix of `second`, cut to `longest`.
fn spliced(rng: &mut Rng, first: &[Symbol], second: &[Symbol], longest: usize) -> Vec<Symbol> {
    let mut word = first[..rng.random_range(0..=first.len())].to_vec();
    let [piece, suffix] = [(); 2].map(|()| &second[rng.random_range(0..second.len())..]);
    let piece = &piece[..rng.random_range(1..=MAX_PUMPED).min(piece.len())];
    let room = longest.saturating_sub(word.len() + suffix.len());
    word.extend(piece.iter().cycle().take(rng.random_range(0..=room / piece.len()) * piece.len()));
    word.extend_from_slice(suffix);
    word.truncate(longest);
    word
}
