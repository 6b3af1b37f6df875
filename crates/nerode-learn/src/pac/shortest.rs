//! The baseline teacher on uniform words, without drawing the whole sample.
//!
//! Only the first counterexample of the shortest length matters. So this draws how many words each
//! length gets, goes through the lengths upward, and stops at the first counterexample. A length with
//! few distinct words is asked once in full; from then on, whether its draws would hit a wrong word
//! is one coin toss. The outcome has the same distribution as that of the whole sample.

use std::ops::RangeInclusive;

use nerode_core::random::{self, IndexedRandom, RngExt};
use nerode_core::{AskError, Dfa, StateId, Symbol, WordBatch};
use rand_distr::Binomial;

use super::equivalence::BLOCK;
use super::{Equivalence, Round};
use crate::Labelled;

const FIRST_BLOCK: u64 = 16;
/// A scan of this many tabulated words takes about as long as one draw.
const WORDS_A_DRAW: u64 = 32;
const MAX_TABLE: u64 = 1 << 22;

/// What is known of the words of one length.
#[derive(Default)]
struct Level {
    drawn: u64,
    /// The verdict of every word, in order; empty until the draws have cost as much.
    verdicts: Vec<bool>,
}

/// An equivalence query that gives the shortest counterexample in a uniform sample.
pub struct ShortestUniform {
    lengths: RangeInclusive<usize>,
    levels: Vec<Level>,
}

impl ShortestUniform {
    /// For samples with these lengths.
    pub fn new(lengths: RangeInclusive<usize>) -> Self {
        Self { levels: lengths.clone().map(|_| Level::default()).collect(), lengths }
    }
}

impl Equivalence for ShortestUniform {
    fn counterexample(
        &mut self,
        round: &mut Round<'_, '_>,
        size: u64,
    ) -> Result<Option<Vec<Symbol>>, AskError> {
        let (mut left, mut frontier) = (size, Frontier { length: 0, states: vec![Dfa::INITIAL] });
        for (length, level) in self.lengths.clone().zip(&mut self.levels) {
            round.oracle.budget().check()?;
            let share = 1.0 / (self.lengths.end() + 1 - length) as f64;
            let draws = round.rng.sample(Binomial::new(left, share).expect("a share is a probability"));
            left -= draws;
            let words = (round.hypothesis.symbols() as u64).saturating_pow(length as u32);
            let affordable = (level.drawn.saturating_add(draws)).min(draws.saturating_mul(WORDS_A_DRAW));
            let found = if words <= affordable.min(MAX_TABLE) {
                level.scan(round, frontier.advance(round.hypothesis, length), length, draws)?
            } else {
                level.draw(round, length, draws)?
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

impl Level {
    fn draw(
        &mut self,
        round: &mut Round<'_, '_>,
        length: usize,
        mut draws: u64,
    ) -> Result<Option<Vec<Symbol>>, AskError> {
        let mut block = FIRST_BLOCK;
        while draws > 0 {
            let (count, symbols) = (block.min(draws), round.hypothesis.symbols());
            let words = random::uniform_words(round.rng, symbols, length..=length, count as usize);
            let sample = Labelled::ask(round.oracle, words)?;
            (self.drawn, draws, block) = (self.drawn + count, draws - count, BLOCK.min(2 * block));
            if let Some((word, _)) = sample.errors(round.hypothesis).next() {
                return Ok(Some(word.to_vec()));
            }
        }
        Ok(None)
    }

    /// `states` holds the hypothesis's state after each word.
    fn scan(
        &mut self,
        round: &mut Round<'_, '_>,
        states: &[StateId],
        length: usize,
        draws: u64,
    ) -> Result<Option<Vec<Symbol>>, AskError> {
        let (hypothesis, symbols) = (round.hypothesis, round.hypothesis.symbols());
        while self.verdicts.len() < states.len() {
            let numbers = (self.verdicts.len()..states.len()).take(BLOCK as usize);
            let words: WordBatch = numbers.map(|number| nth_word(number, symbols, length)).collect();
            self.verdicts.extend(round.oracle.ask(&words)?.iter().map(|&log_odds| log_odds > 0.0));
        }
        self.drawn = self.drawn.saturating_add(draws);
        let pairs = states.iter().zip(&self.verdicts).enumerate();
        let wrong = pairs.filter(|&(_, (&state, &accepted))| hypothesis.is_accepting(state) != accepted);
        let wrong: Vec<usize> = wrong.map(|(number, _)| number).collect();
        let all_missed = (1.0 - wrong.len() as f64 / states.len() as f64).powf(draws as f64);
        let hit = (!round.rng.random_bool(all_missed)).then(|| wrong.choose(round.rng)).flatten();
        Ok(hit.map(|&number| nth_word(number, symbols, length)))
    }
}

/// The hypothesis's state after each word of one length.
struct Frontier {
    length: usize,
    states: Vec<StateId>,
}

impl Frontier {
    fn advance(&mut self, hypothesis: &Dfa, length: usize) -> &[StateId] {
        while self.length < length {
            let mut longer = Vec::with_capacity(self.states.len() * hypothesis.symbols());
            self.states.iter().for_each(|&state| longer.extend_from_slice(hypothesis.row(state)));
            (self.length, self.states) = (self.length + 1, longer);
        }
        &self.states
    }
}

fn nth_word(mut number: usize, symbols: usize, length: usize) -> Vec<Symbol> {
    let mut word = vec![0; length];
    for symbol in word.iter_mut().rev() {
        (number, *symbol) = (number / symbols, (number % symbols) as Symbol);
    }
    word
}
