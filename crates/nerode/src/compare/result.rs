use std::fmt;

use nerode_core::{Alphabet, Automaton, Stop};
use nerode_learn::{Domain, Guarantee, Relation};
use serde::{Deserialize, Serialize};

use super::Question;

/// How a comparison came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It holds for every word.
    Proved,
    /// The whole search found no word against it. That is no proof.
    NoWitness,
    /// There is a word against it.
    Violated,
    /// The search was cut short before it found one.
    Inconclusive,
}

/// The result of [`compare`](crate::compare) or [`verify`](crate::verify).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// How it came out.
    pub verdict: Verdict,
    /// The same in a sentence.
    pub headline: String,
    /// The shortest word found of each kind of difference, shortest first, each confirmed on the model.
    pub witnesses: Vec<Witness>,
    /// The symbols of the words.
    pub alphabet: Alphabet,
    /// The minimal automaton whose states the causes name: the property, or the last side that is one.
    pub dfa: Option<Automaton>,
    /// Where both sides are automata, the first, over the same symbols.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_dfa: Option<Automaton>,
    /// Whether the second side is a property, which may accept more than the first.
    pub is_property: bool,
    /// Bounds on the share of the words that differ, where a model was searched.
    pub guarantee: Option<Guarantee>,
    /// The longest words that were searched; `None` where the answer is exact.
    pub max_length: Option<usize>,
    /// The distinct words that the models were asked about.
    pub queries: u64,
    /// Why the search ended.
    pub stopped: Stop,
    /// The seed that repeats the run.
    pub seed: u64,
}

/// A word on which the two sides differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    /// The word.
    pub word: Vec<String>,
    /// Each side's probability of acceptance, in their order; 0 or 1 for an automaton.
    pub probabilities: [f64; 2],
    /// Its kind, in a phrase.
    pub cause: String,
}

/// How far a search of a model went.
pub(super) struct Searched {
    pub(super) domain: Domain,
    pub(super) guarantee: Guarantee,
    pub(super) queries: u64,
    /// What cut it short, if anything.
    pub(super) cut: Option<Stop>,
}

impl Comparison {
    /// Without `searched`, the witnesses are exact.
    pub(super) fn new(
        question: Question<'_>,
        dfa: Automaton,
        witnesses: Vec<Witness>,
        searched: Option<Searched>,
    ) -> Self {
        let (alphabet, within) = (dfa.alphabet().clone(), question.relation == Relation::Within);
        let sought = if within { "word that breaks the property" } else { "difference" };
        let (verdict, headline) = match (witnesses.first(), &searched) {
            (Some(first), _) => {
                let finding = if within { "The property is broken" } else { "The two differ" };
                let found = if searched.is_some() { " found" } else { "" };
                (
                    Verdict::Violated,
                    format!("{finding}. The shortest witness{found} is {}", alphabet.display(&first.word)),
                )
            }
            (None, None) if within => {
                (Verdict::Proved, "Proved: no accepted word is outside the property.".to_owned())
            }
            (None, None) => (Verdict::Proved, "Proved: the two accept the same words.".to_owned()),
            (None, Some(Searched { cut: Some(stop), .. })) => (
                Verdict::Inconclusive,
                format!("Inconclusive: the search was cut short ({stop}), with no {sought} so far."),
            ),
            (None, Some(Searched { domain, .. })) => {
                (Verdict::NoWitness, format!("The search of {domain} found no {sought}. That is no proof."))
            }
        };
        Self {
            verdict,
            headline,
            witnesses,
            alphabet,
            dfa: Some(dfa),
            first_dfa: None,
            is_property: within,
            max_length: searched.as_ref().map(|searched| searched.domain.longest()),
            queries: searched.as_ref().map_or(0, |searched| searched.queries),
            stopped: searched.as_ref().and_then(|searched| searched.cut).unwrap_or(Stop::Converged),
            guarantee: searched.map(|searched| searched.guarantee),
            seed: question.options.run.seed,
        }
    }

    /// The result for the two sides in the other order.
    pub(super) fn swapped(mut self) -> Self {
        self.witnesses.iter_mut().for_each(|witness| witness.probabilities.reverse());
        self
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline)?;
        if !self.witnesses.is_empty() {
            writeln!(f, "\nOne witness of each kind, with each side's probability of accepting it:")?;
        }
        let words: Vec<_> =
            self.witnesses.iter().map(|witness| self.alphabet.display(&witness.word)).collect();
        let width = words.iter().map(|word| word.chars().count()).max().unwrap_or(0).min(40);
        for (word, Witness { probabilities: [first, second], cause, .. }) in words.iter().zip(&self.witnesses)
        {
            writeln!(f, "  {first:.3}  {second:.3}  {word:width$}  {cause}")?;
        }
        match &self.guarantee {
            Some(guarantee) => writeln!(f, "\n{guarantee}{} queries, seed {}.", self.queries, self.seed),
            None => Ok(()),
        }
    }
}
