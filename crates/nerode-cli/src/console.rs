//! The terminal: results on standard output, notes and progress on standard error, and Ctrl-C.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use nerode::{Budget, Progress};

use crate::Failure;

/// Quicker runs show no progress.
const QUIET_START: Duration = Duration::from_millis(500);

pub struct Console {
    json: bool,
    arguments: Vec<OsString>,
    bar: ProgressBar,
}

impl Console {
    pub fn new(json: bool, arguments: Vec<OsString>) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>4} {bar:24} {wide_msg}");
        Self {
            json,
            arguments,
            bar: ProgressBar::no_length().with_style(style.expect("the template is valid")),
        }
    }

    /// The command that is running, quoted for a shell.
    pub fn command_line(&self) -> String {
        let arguments: Vec<_> =
            self.arguments.iter().skip(1).map(|argument| argument.to_string_lossy()).collect();
        let words = ["nerode"].into_iter().chain(arguments.iter().map(AsRef::as_ref));
        shlex::try_join(words).unwrap_or_default()
    }

    /// The budget for a job: it shows progress, and the first Ctrl-C cancels it. A second one exits.
    pub fn budget(&self) -> Budget {
        let budget = Budget::default();
        let cancel = budget.canceller();
        // Without a handler Ctrl-C still ends the process, so a failure here loses nothing else.
        let _ = ctrlc::set_handler(move || match cancel.is_cancelled() {
            false => cancel.cancel(),
            true => std::process::exit(130),
        });
        if !io::stderr().is_terminal() {
            return budget;
        }
        let (bar, started) = (self.bar.clone(), Instant::now());
        budget.with_listener(move |progress| {
            if started.elapsed() >= QUIET_START {
                show(&bar, progress);
            }
        })
    }

    /// Tells the user something beside the result.
    pub fn note(&self, message: impl Display) {
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{message}"));
    }

    /// Prints a job's result: its JSON under `--json`, else its summary for people.
    pub fn result(&self, result: &(impl serde::Serialize + Display)) -> Result<(), Failure> {
        self.print(|out| match self.json {
            true => {
                serde_json::to_writer(&mut *out, result).map_err(io::Error::from).and_then(|()| writeln!(out))
            }
            false => write!(out, "{result}"),
        })
    }

    /// Writes to standard output. A reader that has left, as `head` does, is no failure.
    pub fn print(
        &self,
        write: impl FnOnce(&mut BufWriter<io::StdoutLock<'static>>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        self.bar.finish_and_clear();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        match write(&mut out).and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(format!("cannot write to standard output: {error}").into())
            }
            _ => Ok(()),
        }
    }
}

fn show(bar: &ProgressBar, Progress { phase, done, total, unit }: Progress<'_>) {
    match total {
        Some(total) => bar.set_length(total),
        None => bar.unset_length(),
    }
    bar.set_position(done);
    let of_total = total.map(|total| format!(" of {total}")).unwrap_or_default();
    bar.set_message(format!("{phase}: {done}{of_total} {unit}"));
}
