use std::io::Write;
use std::path::PathBuf;

use nerode_lab::{ExperimentOptions, Plan, experiment};

use crate::console::Console;
use crate::{Exit, Failure};

/// Run a plan of cases × configurations × repeats, and write its tables and plots.
///
/// Each run is saved as it ends, and the same command resumes an experiment that was cut short.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nerode experiment counterexample-search --out thesis\n  \
                        nerode experiment counterexample-search --print > my-plan.toml")]
pub struct Args {
    /// A TOML file, or one of the plans counterexample-search and confidence-oracles.
    plan: PathBuf,
    /// The folder for the results.
    #[arg(long, value_name = "DIR", required_unless_present = "print")]
    out: Option<PathBuf>,
    /// Print the plan, as a start for your own, and run nothing.
    #[arg(long, conflicts_with_all = ["out", "json"])]
    print: bool,
    #[command(flatten)]
    options: ExperimentOptions,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit, Failure> {
        let text = Plan::text(&self.plan)?;
        let plan = Plan::parse(&text, &self.plan)?;
        match self.out {
            Some(folder) => console.result(&experiment(&plan, &folder, &self.options, &console.budget())?)?,
            None => console.print(|out| out.write_all(text.as_bytes()))?,
        }
        Ok(Exit::Done)
    }
}
