use std::ops::RangeInclusive;
use std::sync::Arc;

use nerode_core::{Alphabet, Budget, Oracle, OracleError, Symbol, WordBatch};
use rayon::prelude::*;

use crate::error::ensure;
use crate::general::{Runtime, Workers};
use crate::interface::{Feed, Interface, Outputs, Prober};
use crate::{Error, IdOptions, OnnxFile, OutputKind, Result, SymbolIds};

/// The most words, and the most numbers of input, in one run of the general runtime.
const RUN_WORDS: usize = 128;
const RUN_NUMBERS: usize = 1 << 12;

/// What a model's file does not show, and how to run it.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The symbols.
    pub alphabet: Alphabet,
    /// How they get their ids.
    pub symbol_ids: SymbolIds,
    /// The first id and the special ids.
    pub ids: IdOptions,
    /// What the output means; by default, what the graph's last operator shows.
    pub output: Option<OutputKind>,
    /// Which output to read; by default, the first.
    pub output_name: Option<String>,
    /// The class that accepts; by default, 1 of two.
    pub class: Option<usize>,
}

impl Settings {
    /// The defaults for a model over this alphabet.
    pub fn new(alphabet: Alphabet) -> Self {
        Self {
            alphabet,
            symbol_ids: SymbolIds::InOrder,
            ids: IdOptions::default(),
            output: None,
            output_name: None,
            class: None,
        }
    }
}

/// A loaded model. It is shared and immutable; each run opens its own oracle.
pub struct Classifier {
    alphabet: Alphabet,
    interface: Interface,
    lengths: RangeInclusive<usize>,
    runtime: Runtime,
}

impl Classifier {
    /// Finds out how the graph takes words and gives verdicts. A graph that hangs ends with `budget`.
    pub fn load(file: OnnxFile, settings: &Settings, budget: &Budget) -> Result<Arc<Self>> {
        let settings = settings.clone();
        Workers::new(1, budget)?.run(move |workers| Self::load_on(file, settings, workers).map(Arc::new))
    }

    fn load_on(mut file: OnnxFile, settings: Settings, workers: &Workers) -> Result<Self> {
        let feeds = Feed::candidates(&file.graph)?;
        let outputs = Outputs::prepare(&mut file.graph, settings.output_name.as_deref(), settings.output)?;
        let runtime = Runtime::new(file.graph, file.opsets, true)?;
        let prober = Prober { runtime: &runtime, workers, settings: &settings, outputs };
        let interface = prober.interface(&feeds)?;
        let (shortest, longest) = prober.lengths(&interface).into_inner();
        let shortest = if shortest == 1 && prober.takes_empty_word(&interface) { 0 } else { shortest };
        Ok(Self { alphabet: settings.alphabet, interface, lengths: shortest..=longest, runtime })
    }

    /// What runs it.
    pub fn backend(&self) -> &'static str {
        "general"
    }

    /// One line on its input, its output and its back end.
    pub fn description(&self) -> String {
        let Interface { encoding, feed, reading } = &self.interface;
        format!("input {feed}, {encoding}; output {reading}; general runtime")
    }

    /// Opens an oracle for one run, on as many threads as the current `rayon` pool has.
    pub fn oracle(self: &Arc<Self>, budget: &Budget) -> Result<Box<dyn Oracle>> {
        let workers = Workers::new(rayon::current_num_threads(), budget)?;
        Ok(Box::new(GeneralOracle { classifier: self.clone(), workers }))
    }

    fn check_lengths(&self, words: &WordBatch) -> Result<()> {
        let Some(word) = words.iter().find(|word| !self.lengths.contains(&word.len())) else { return Ok(()) };
        Err(Error::Options(format!(
            "the word {} has {} symbols, but the model takes from {} to {}",
            self.show(word),
            word.len(),
            self.lengths.start(),
            self.lengths.end()
        )))
    }

    fn check_answers(&self, words: &WordBatch, log_odds: &[f32]) -> Result<()> {
        let failed = log_odds.iter().position(|answer| answer.is_nan());
        ensure!(
            failed.is_none(),
            Graph,
            "the model gives NaN for the word {}; check its weights, and the ids that it is given",
            self.show(&words[failed.unwrap_or(0)])
        );
        Ok(())
    }

    fn show(&self, word: &[Symbol]) -> String {
        const SHOWN: usize = 60;
        let start = self.alphabet.display(&self.alphabet.spell(&word[..word.len().min(SHOWN)]));
        format!("\"{start}{}\"", if word.len() > SHOWN { "…" } else { "" })
    }

    /// Runs words of one length together, so that no word is padded for another's sake.
    fn run_general(&self, words: &WordBatch, workers: &Workers) -> Result<Vec<f32>> {
        let feed = &self.interface.feed;
        let steps = |&index: &usize| feed.length.unwrap_or(words[index].len());
        let mut order: Vec<usize> = (0..words.len()).collect();
        order.sort_by_key(steps);
        let runs = order.chunk_by(|a, b| steps(a) == steps(b)).flat_map(|group| {
            let numbers = steps(&group[0]).max(1) * feed.one_hot.unwrap_or(1).div_ceil(256);
            group.chunks(feed.batch.unwrap_or((RUN_NUMBERS / numbers).clamp(1, RUN_WORDS)))
        });
        let run = |indices: &[usize]| {
            workers.budget().check()?;
            let batch: Vec<&[Symbol]> = indices.iter().map(|&index| &words[index]).collect();
            self.interface.log_odds(&self.runtime, &batch, workers)
        };
        let answers = runs.collect::<Vec<_>>().into_par_iter().map(run).collect::<Result<Vec<_>>>()?;
        let mut log_odds = vec![0.0; words.len()];
        order.iter().zip(answers.iter().flatten()).for_each(|(&index, &answer)| log_odds[index] = answer);
        Ok(log_odds)
    }
}

struct GeneralOracle {
    classifier: Arc<Classifier>,
    workers: Workers,
}

impl Oracle for GeneralOracle {
    fn log_odds(&mut self, words: &WordBatch, out: &mut Vec<f32>) -> std::result::Result<(), OracleError> {
        self.classifier.check_lengths(words)?;
        let (classifier, batch) = (self.classifier.clone(), words.clone());
        let log_odds = self.workers.run(move |workers| classifier.run_general(&batch, workers))?;
        self.classifier.check_answers(words, &log_odds)?;
        out.extend(log_odds);
        Ok(())
    }

    fn lengths(&self) -> RangeInclusive<usize> {
        self.classifier.lengths.clone()
    }
}
