//! The `balanced` distribution: a frozen mixture of which the model accepts about half.

use nerode_core::random::{Rng, RngExt};
use nerode_core::{Dfa, Symbol, WordBatch};

use crate::walks::Walks;
use crate::{Domain, Found, Labelled};

const UNIFORM: f64 = 0.2;
const EDITED: f64 = 0.25;
const SPLICED: f64 = 0.05;
/// The rest are typical words of one class or the other.
const TYPICAL: f64 = 1.0 - UNIFORM - EDITED - SPLICED;
/// The share of typical words that are walks on the hypothesis. The others are words that were found.
const WALKED: f64 = 0.8;

/// A generator of words around a hypothesis and the words that discovery found.
#[derive(Clone, Debug)]
pub struct Balanced<'a> {
    domain: &'a Domain,
    found: &'a Found,
    /// Walks that the hypothesis rejects, and that it accepts.
    walkers: [Option<Walks>; 2],
    /// The share of the typical words that are meant to be accepted.
    accepted: f64,
}

impl<'a> Balanced<'a> {
    /// A mixture that `hypothesis` accepts about half of. It asks no query.
    pub fn new(domain: &'a Domain, found: &'a Found, hypothesis: &Dfa, rng: &mut Rng) -> Self {
        const PILOT: usize = 400;
        let walkers = [hypothesis.complement(), hypothesis.clone()].map(|dfa| Walks::new(dfa, domain));
        let mut mixture = Self { domain, found, walkers, accepted: 0.5 };
        let accepted = mixture.draw(rng, PILOT).iter().filter(|word| hypothesis.accepts(word)).count();
        mixture.rebalance(accepted as f64 / PILOT as f64);
        mixture
    }

    /// Corrects the mixture by the model's verdicts on a draw from it.
    pub fn calibrate(&mut self, pilot: &Labelled) {
        if !pilot.is_empty() {
            self.rebalance(pilot.accepted_share());
        }
    }

    /// Independent draws.
    pub fn draw(&self, rng: &mut Rng, count: usize) -> WordBatch {
        let (mut words, mut first, mut second) = (WordBatch::new(), Vec::new(), Vec::new());
        let rare = self.found.rare_class();
        for _ in 0..count {
            first.clear();
            second.clear();
            words.push_with(|out| match rng.random::<f64>() {
                roll if roll < UNIFORM => self.domain.uniform_word(rng, out),
                roll if roll < UNIFORM + EDITED => {
                    self.typical(rng, rare, &mut first);
                    self.domain.edit(rng, &first, out);
                }
                roll if roll < UNIFORM + EDITED + SPLICED => {
                    self.typical(rng, rare, &mut first);
                    self.typical(rng, rare, &mut second);
                    self.domain.splice(rng, [&first, &second], false, out);
                }
                _ => {
                    let accepted = rng.random_bool(self.accepted);
                    self.typical(rng, accepted, out);
                }
            });
        }
        words
    }

    /// The mixture, for a bound's sentence.
    pub fn description(&self) -> String {
        let [typical, varied, uniform] = [TYPICAL, EDITED + SPLICED, UNIFORM].map(|share| share * 100.0);
        format!(
            "{} around what was discovered, and no further: {typical:.0}% finds and walks on the unshrunk \
             automaton, {varied:.0}% their edits and splices, {uniform:.0}% uniform",
            self.domain
        )
    }

    fn rebalance(&mut self, accepted_share: f64) {
        self.accepted = (self.accepted + (0.5 - accepted_share) / TYPICAL).clamp(0.1, 0.9);
    }

    fn typical(&self, rng: &mut Rng, accepted: bool, out: &mut Vec<Symbol>) {
        let walker = self.walkers[usize::from(accepted)].as_ref();
        let find = (walker.is_none() || !rng.random_bool(WALKED)).then(|| self.found.pick(rng, accepted));
        match (find.flatten(), walker) {
            (Some(word), _) => out.extend_from_slice(word),
            (None, Some(walker)) => walker.draw(rng, out),
            (None, None) => self.domain.uniform_word(rng, out),
        }
    }
}
