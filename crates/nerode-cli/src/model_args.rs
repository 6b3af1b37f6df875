//! The options of every command that takes a model.

use std::path::Path;

use nerode::{Budget, Model, ModelOptions};

use crate::Failure;
use crate::console::Console;

#[derive(clap::Args)]
pub struct ModelArgs {
    #[command(flatten)]
    pub options: ModelOptions,
}

impl ModelArgs {
    /// Loads a model, and says in one line what was read from it. Loading runs the graph, so give it
    /// a budget that is already cut to the time limit.
    pub fn load(&self, path: &Path, budget: &Budget, console: &Console) -> Result<Model, Failure> {
        let model = Model::load(path, &self.options, budget)?;
        console.note(format_args!("{}: {}", path.display(), model.description()));
        Ok(model)
    }
}
