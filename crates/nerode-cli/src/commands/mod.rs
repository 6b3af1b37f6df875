//! One module a subcommand.

mod completions;
mod extract;
mod score;

use crate::console::Console;
use crate::{Exit, Failure};

#[derive(clap::Subcommand)]
pub enum Command {
    Extract(extract::Args),
    Score(score::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, console: &Console) -> Result<Exit, Failure> {
        match self {
            Self::Extract(args) => args.run(console),
            Self::Score(args) => args.run(console),
            Self::Completions(args) => args.run(console),
        }
    }
}
