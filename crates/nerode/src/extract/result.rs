use nerode_core::{Automaton, EmptyWord, Stop};
use nerode_learn::Guarantee;
use serde::{Deserialize, Serialize};

use super::Method;

/// The result of [`extract`](crate::extract).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    /// The automaton: minimal, with its states in the order of their shortest words.
    pub dfa: Automaton,
    /// The verdict in a sentence or two.
    pub headline: String,
    /// How it was found.
    pub method: Method,
    /// What ran the model.
    pub backend: String,
    /// The seed that repeats the run.
    pub seed: u64,
    /// The distinct words that the model was asked about, the certificate's included.
    pub queries: u64,
    /// Why the search ended.
    pub stopped: Stop,
    /// The hypotheses of the PAC method.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hypotheses: Option<usize>,
    /// The longest word that the bounds are about.
    pub max_length: usize,
    /// What the empty word was taken to be.
    pub empty_word: EmptyWord,
    /// The error that was asked for.
    pub epsilon: Option<f64>,
    /// Whether it was certified; `None` if none was asked for.
    pub epsilon_reached: Option<bool>,
    /// The bounds on the error.
    pub guarantee: Guarantee,
    /// Each state of the automaton, in order.
    pub states: Vec<StateSummary>,
    /// The best automaton found of each size, thinned above 50 states.
    pub frontier: Vec<FrontierPoint>,
    /// Words on which the model and the automaton differ, those of one cause together.
    pub exceptions: Vec<Exception>,
    /// The agreement on words of about two and four times the length. It is measured, not bounded.
    pub longer_words: Vec<LongerWords>,
    /// What `--prove` showed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// The share of the labels in the user's words that the model agrees with.
    pub model_accuracy: Option<f64>,
    /// What the user should know before they trust the result.
    pub warnings: Vec<String>,
}

/// What exact search proved about the sample on which the automaton was shrunk. It is not about the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// Whether no smaller automaton does as well on the sample.
    pub optimal: bool,
    /// Fewer states than this are proved to do worse.
    pub lower_bound: usize,
    /// The distinct words of the sample.
    pub sample_words: usize,
}

/// A state, for people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StateSummary {
    /// Its shortest word.
    pub word: Vec<String>,
    /// Its share of the visits of the certificate's words: the user's, else balanced, else uniform ones.
    pub traffic: f64,
}

/// A size, and the best automaton found of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrontierPoint {
    /// Its states.
    pub states: usize,
    /// The share of the shrinking sample's weight that it gets wrong. It is no bound.
    pub error: f64,
    /// The automaton.
    pub dfa: Automaton,
}

/// A word on which the model and the automaton differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exception {
    /// The word.
    pub word: Vec<String>,
    /// The model's probability of acceptance. The automaton gives the other verdict.
    pub probability: f64,
    /// Its kind, in a phrase. Exceptions of one kind have the same text.
    pub cause: String,
    /// How many words of that kind were seen.
    pub count: u64,
}

/// The agreement past the lengths that the bounds cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongerWords {
    /// The shortest length tried.
    pub min_length: usize,
    /// The longest.
    pub max_length: usize,
    /// The words tried: half uniform, and half accepted by the automaton where it accepts any.
    pub samples: u64,
    /// Those on which the two differ.
    pub errors: u64,
}
