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
    /// The files that these options name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.options.vocab, &self.options.source.cache].into_iter().filter_map(Option::as_deref)
    }

    /// Opens the model at `path`, or else that of --command, and says in one line what it is. Loading runs
    /// the graph, so give it a budget that is already cut to the time limit.
    pub fn load(&self, path: Option<&Path>, budget: &Budget, console: &Console) -> Result<Model, Failure> {
        let model = Model::open(path, &self.options, budget)?;
        if let Some(path) = path {
            console.note(format_args!("{}: {}", path.display(), model.description()));
        }
        Ok(model)
    }
}
