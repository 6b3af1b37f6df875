use std::path::PathBuf;

use nerode::formats::{Output, SymbolMode, read_automaton_or_sample};
use nerode::{Alphabet, TrainOptions};

use crate::console::Console;
use crate::{Exit, Failure};

/// Train a recurrent network on an automaton or a labelled sample, and write it as ONNX.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nerode train examples/languages/tomita5.json --out tomita5.onnx\n  \
                        nerode extract tomita5.onnx")]
pub struct Args {
    /// An automaton's file, re:PATTERN, or a sample; - is standard input.
    #[arg(value_name = "AUTOMATON|SAMPLE")]
    source: PathBuf,
    /// The ONNX file to write.
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// The symbols; by default, those of the input.
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    alphabet: Option<Vec<String>>,
    /// How a word in a sample is split into symbols.
    #[arg(long, value_enum, default_value_t, value_name = "MODE")]
    symbols: SymbolMode,
    #[command(flatten)]
    options: TrainOptions,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit, Failure> {
        let out = Output::new(&self.out, &[&self.source])?;
        let alphabet = self.alphabet.map(Alphabet::new).transpose()?;
        let source = read_automaton_or_sample(&self.source, alphabet.as_ref(), self.symbols)?;
        let result = nerode::train(&source, &self.options, &console.budget())?;
        out.write(&result.onnx)?;
        if self.out != *"-" {
            console.result(&result)?;
        }
        Ok(Exit::Done)
    }
}
