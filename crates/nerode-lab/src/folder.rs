//! The folder that an experiment writes to.

use std::path::{Path, PathBuf};

use nerode::Result;
use nerode::formats::{Error, Output, spreadsheet_text};

const MAX_STEM: usize = 60;

#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

/// A cell of a CSV file.
pub(crate) enum Cell {
    Text(String),
    /// Empty if `None`.
    Number(Option<f64>),
}

/// A row of a CSV file, each cell with the name of its column.
pub(crate) type Record = Vec<(String, Cell)>;

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.0.join(file)
    }

    /// Makes the folder that is to hold `file`, and returns the file's path.
    pub fn make_room(&self, file: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.path(file);
        let parent = path.parent().unwrap_or(&self.0);
        std::fs::create_dir_all(parent)
            .map_err(|error| Error::io("make this folder", &error).in_file(parent.display()))?;
        Ok(path)
    }

    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        Ok(Output::new(self.make_room(file)?, &[])?.write(content)?)
    }

    /// Writes records that all have the same columns.
    pub fn write_csv(&self, file: &str, records: impl Iterator<Item = Record>) -> Result<()> {
        Ok(Output::new(self.make_room(file)?, &[])?.write_with(|out| {
            let (mut csv, mut records) = (csv::Writer::from_writer(out), records.peekable());
            if let Some(first) = records.peek() {
                csv.write_record(first.iter().map(|(column, _)| column))?;
            }
            for record in records {
                csv.write_record(record.into_iter().map(|(_, cell)| match cell {
                    Cell::Text(text) => spreadsheet_text(&text).into_owned(),
                    Cell::Number(number) => number.map(|number| number.to_string()).unwrap_or_default(),
                }))?;
            }
            csv.flush()
        })?)
    }

    /// Writes a plot as SVG and as PDF.
    pub fn write_plot(&self, stem: &str, svg: &str) -> Result<()> {
        self.write(format!("plots/{stem}.svg"), svg)?;
        self.write(format!("plots/{stem}.pdf"), nerode_report::svg_to_pdf(svg)?)
    }
}

pub(crate) fn text(column: &str, text: impl Into<String>) -> (String, Cell) {
    (column.to_owned(), Cell::Text(text.into()))
}

pub(crate) fn number(column: &str, number: impl Into<Option<f64>>) -> (String, Cell) {
    (column.to_owned(), Cell::Number(number.into()))
}

/// A file name for a user's name. The number keeps apart names that differ only in what is dropped.
pub(crate) fn file_stem(index: usize, name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.fold((index + 1).to_string(), |stem, word| stem + "-" + &word.to_lowercase());
    stem.truncate(MAX_STEM);
    stem
}
