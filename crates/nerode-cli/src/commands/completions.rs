use std::io::Write;

use clap::CommandFactory;

use crate::console::Console;
use crate::{Cli, Exit, Failure};

/// Print the completion script for a shell.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  nerode completions bash > ~/.local/share/bash-completion/completions/nerode"
)]
pub struct Args {
    /// The shell.
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit, Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "nerode", &mut script);
        console.print(|out| out.write_all(&script))?;
        Ok(Exit::Done)
    }
}
