//! Where two of automaton and model differ, and whether a model keeps to a property.

mod exact;
mod pair;
mod result;
mod search;

use nerode_core::{Alphabet, Automaton, Budget};
use nerode_formats::WordList;
use nerode_learn::Relation;
use serde::{Deserialize, Serialize};

pub use self::result::{Comparison, Verdict, Witness};
use crate::error::{require, require_probability};
use crate::{Model, QuestionOptions, Result, RunOptions};

/// The kinds of difference that a result shows.
const MAX_CAUSES: usize = 12;

/// One side of a comparison.
#[derive(Clone, Copy)]
pub enum Side<'a> {
    /// A model, which can only be searched.
    Model(&'a Model),
    /// An automaton.
    Automaton(&'a Automaton),
}

impl Side<'_> {
    fn alphabet(&self) -> &Alphabet {
        match self {
            Self::Model(model) => model.alphabet(),
            Self::Automaton(automaton) => automaton.alphabet(),
        }
    }
}

/// The options of [`compare`] and [`verify`].
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Search")]
pub struct CompareOptions {
    /// The chance that any bound is too low.
    #[arg(long, default_value_t = Self::default().delta)]
    pub delta: f64,
    /// Which words, and how many.
    #[command(flatten)]
    #[serde(flatten)]
    pub questions: QuestionOptions,
    /// The seed, the threads and the time limit.
    #[command(flatten)]
    #[serde(flatten)]
    pub run: RunOptions,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            delta: crate::DEFAULT_DELTA,
            questions: QuestionOptions::default(),
            run: RunOptions::default(),
        }
    }
}

/// Finds the words on which two sides differ. Two automata are compared exactly; a model is searched,
/// starting from `words` where the user has any.
pub fn compare(
    first: Side<'_>,
    second: Side<'_>,
    words: Option<&WordList>,
    options: &CompareOptions,
    budget: &Budget,
) -> Result<Comparison> {
    Question { relation: Relation::Equal, words, options }.answer(first, second, budget)
}

/// Finds the words that `model` accepts and `property` rejects.
pub fn verify(
    model: Side<'_>,
    property: &Automaton,
    words: Option<&WordList>,
    options: &CompareOptions,
    budget: &Budget,
) -> Result<Comparison> {
    Question { relation: Relation::Within, words, options }.answer(model, Side::Automaton(property), budget)
}

/// What is asked of two sides.
#[derive(Clone, Copy)]
struct Question<'a> {
    relation: Relation,
    words: Option<&'a WordList>,
    options: &'a CompareOptions,
}

impl Question<'_> {
    fn answer(self, first: Side<'_>, second: Side<'_>, budget: &Budget) -> Result<Comparison> {
        require_probability("--delta", self.options.delta)?;
        self.options.questions.check()?;
        let over = |automaton: &Automaton, other: Side<'_>| {
            let known = other.alphabet();
            automaton.alphabet().names().iter().try_for_each(|name| known.symbol(name).map(drop))?;
            Ok::<_, crate::Error>(automaton.over(known))
        };
        self.options.run.execute(budget, |budget| match (first, second) {
            (Side::Automaton(first), Side::Automaton(second)) => {
                let result = exact::compare(self, first, second)?;
                Ok(Comparison { first_dfa: Some(first.over(&result.alphabet)), ..result })
            }
            (Side::Model(model), Side::Automaton(other)) => {
                search::compare(self, model, over(other, first)?, budget)
            }
            (Side::Automaton(other), Side::Model(model)) => {
                Ok(search::compare(self, model, over(other, second)?, budget)?.swapped())
            }
            (Side::Model(first), Side::Model(second)) => {
                require(
                    first.alphabet() == second.alphabet(),
                    "the two models must have the same symbols, in one order",
                )?;
                pair::compare(self, [first, second], budget)
            }
        })
    }
}
