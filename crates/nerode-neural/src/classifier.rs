use std::ops::RangeInclusive;
use std::sync::Arc;

use fearless_simd::Level;
use nerode_core::{Alphabet, Budget, Oracle, OracleError, Symbol, WordBatch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::ensure;
use crate::general::{Runtime, Workers, without_panic};
use crate::interface::{Feed, Interface, Outputs, Prober};
use crate::kernel::{Kernel, Session};
use crate::limits::DEFAULT_STATE_CACHE_BYTES;
use crate::native::Reference;
use crate::network::Network;
use crate::{Error, IdOptions, OnnxFile, OutputKind, Result, SymbolIds};

/// The most words, and the most numbers of input, in one run of the general runtime.
const RUN_WORDS: usize = 128;
const RUN_NUMBERS: usize = 1 << 12;

/// What runs a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    /// The kernel for recurrent networks.
    Native,
    /// The runtime for any graph.
    General,
}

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
    /// What is to run it; by default, the kernel if it can.
    pub backend: Option<Backend>,
    /// The most memory that an oracle on the kernel keeps hidden states in.
    pub state_cache_bytes: usize,
    /// The kernel's instruction set; by default, the best that the processor has.
    pub instruction_set: Level,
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
            backend: None,
            state_cache_bytes: DEFAULT_STATE_CACHE_BYTES,
            instruction_set: Level::new(),
        }
    }
}

/// A loaded model. It is shared and immutable; each run opens its own oracle.
pub struct Classifier {
    alphabet: Alphabet,
    interface: Interface,
    lengths: RangeInclusive<usize>,
    engine: Engine,
}

enum Engine {
    Native {
        kernel: Arc<Kernel>,
        cache_bytes: usize,
    },
    /// With the reason why the kernel does not run it.
    General(Arc<Runtime>, String),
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
        let runtime = Runtime::new(file.graph.clone(), file.opsets.clone(), false)?;
        let prober = Prober { runtime: &runtime, workers, settings: &settings, outputs };
        let interface = prober.interface(&feeds)?;
        let reference = Reference { interface: &interface, runtime: &runtime, workers };
        let kernel = match settings.backend {
            Some(Backend::General) => Err("as asked".into()),
            _ => without_panic(|| reference.kernel(&file.graph, settings.instruction_set))
                .unwrap_or_else(|message| Err(format!("an internal error stopped its trace: {message}"))),
        };
        let takes_empty_word = prober.takes_empty_word(&interface);
        let (engine, lengths) = match kernel {
            Ok(kernel) => {
                let shortest = usize::from(!(takes_empty_word && reference.agrees_on_empty_word(&kernel)));
                let cache_bytes = settings.state_cache_bytes;
                (Engine::Native { kernel, cache_bytes }, shortest..=interface.encoding.longest())
            }
            Err(reason) => {
                ensure!(
                    settings.backend != Some(Backend::Native),
                    Options,
                    "the kernel cannot run this model: {reason}; drop --backend native"
                );
                let (shortest, longest) = prober.lengths(&interface).into_inner();
                let shortest = if shortest == 1 && takes_empty_word { 0 } else { shortest };
                let optimised = Runtime::new(file.graph, file.opsets, true).unwrap_or(runtime);
                (Engine::General(Arc::new(optimised), reason), shortest..=longest)
            }
        };
        // A trial that the budget cut short says nothing about the graph.
        workers.budget().check()?;
        Ok(Self { alphabet: settings.alphabet, interface, lengths, engine })
    }

    /// What runs it: `native` or `general`.
    pub fn backend(&self) -> &'static str {
        if self.network().is_some() { "native" } else { "general" }
    }

    /// Its weights, if it runs on the kernel.
    pub fn network(&self) -> Option<&Network> {
        if let Engine::Native { kernel, .. } = &self.engine { Some(kernel.network()) } else { None }
    }

    /// One line on its input, its output and its back end.
    pub fn description(&self) -> String {
        let Interface { encoding, feed, reading } = &self.interface;
        let engine = match &self.engine {
            Engine::Native { kernel, .. } => format!("native kernel ({})", kernel.network()),
            Engine::General(_, reason) => format!("general runtime ({reason})"),
        };
        format!("input {feed}, {encoding}; output {reading}; {engine}")
    }

    /// Opens an oracle for one run, on as many threads as the current `rayon` pool has.
    pub fn oracle(self: &Arc<Self>, budget: &Budget) -> Result<Box<dyn Oracle>> {
        let runner = match &self.engine {
            Engine::Native { kernel, cache_bytes } => {
                Runner::Native(Session::new(kernel.clone(), *cache_bytes, budget))
            }
            Engine::General(runtime, _) => {
                Runner::General(runtime.clone(), Workers::new(rayon::current_num_threads(), budget)?)
            }
        };
        Ok(Box::new(ClassifierOracle { classifier: self.clone(), runner }))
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
    fn run_general(&self, runtime: &Runtime, words: &WordBatch, workers: &Workers) -> Result<Vec<f32>> {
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
            self.interface.log_odds(runtime, &batch, workers)
        };
        let answers = runs.collect::<Vec<_>>().into_par_iter().map(run).collect::<Result<Vec<_>>>()?;
        let mut log_odds = vec![0.0; words.len()];
        order.iter().zip(answers.iter().flatten()).for_each(|(&index, &answer)| log_odds[index] = answer);
        Ok(log_odds)
    }
}

enum Runner {
    Native(Session),
    General(Arc<Runtime>, Workers),
}

struct ClassifierOracle {
    classifier: Arc<Classifier>,
    runner: Runner,
}

impl ClassifierOracle {
    fn answer(&mut self, words: &WordBatch, out: &mut Vec<f32>) -> Result<()> {
        self.classifier.check_lengths(words)?;
        match &mut self.runner {
            Runner::Native(session) => session.log_odds(words, out)?,
            Runner::General(runtime, workers) => {
                let (classifier, runtime, words) = (self.classifier.clone(), runtime.clone(), words.clone());
                out.extend(workers.run(move |workers| classifier.run_general(&runtime, &words, workers))?);
            }
        }
        self.classifier.check_answers(words, &out[out.len() - words.len()..])
    }
}

impl Oracle for ClassifierOracle {
    fn log_odds(&mut self, words: &WordBatch, out: &mut Vec<f32>) -> std::result::Result<(), OracleError> {
        let before = out.len();
        Ok(self.answer(words, out).inspect_err(|_| out.truncate(before))?)
    }

    fn lengths(&self) -> RangeInclusive<usize> {
        self.classifier.lengths.clone()
    }

    /// The kernel shares more in a larger batch, and looks at the budget itself.
    fn batch_size(&self) -> usize {
        if let Runner::Native(_) = self.runner { 1 << 20 } else { 1 << 12 }
    }
}
