//! One module a subcommand.

mod completions;

use crate::console::Console;
use crate::{Exit, Failure};

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, console: &Console) -> Result<Exit, Failure> {
        match self {
            Self::Completions(args) => args.run(console),
        }
    }
}
