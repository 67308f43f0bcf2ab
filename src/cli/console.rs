//! Messages on standard error, results on standard output, and the way numbers read in both.

use std::fmt::Display;
use std::io::{self, Write};

use super::{Failure, Outcome};

#[derive(Clone, Copy)]
pub struct Console {
    pub quiet: bool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    pub fn note(self, message: impl Display) {
        if !self.quiet {
            say("", message);
        }
    }

    pub fn warn(self, message: impl Display) {
        say("warning: ", message);
    }

    /// Says nothing if there are none.
    pub fn warn_of_dropped(self, samples: u64) {
        if samples > 0 {
            self.warn(format_args!("{samples} samples were dropped as NaN or infinite"));
        }
    }

    pub fn error(self, message: impl Display) {
        say("error: ", message);
    }
}

/// A closed terminal must not cost the user the render, so a failure to print is ignored.
fn say(prefix: &str, message: impl Display) {
    let line = format!("{prefix}{}\n", printable(message));
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Prints a command's result, for people to read.
pub fn print(result: impl Display) -> Outcome {
    print_bytes(format!("{}\n", printable(result).trim_end()).as_bytes())
}

/// A reader that has seen enough, as `head` has, is no failure.
pub fn print_bytes(bytes: &[u8]) -> Outcome {
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(result: &impl serde::Serialize) -> Outcome {
    print(serde_json::to_string_pretty(result).map_err(Failure::failed)?)
}

/// Messages quote scene files, whose text must not steer the terminal. The escapes are JSON's.
fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for letter in text.to_string().chars() {
        match letter.is_control() && letter != '\n' {
            true => shown += &format!("\\u{:04x}", u32::from(letter)),
            false => shown.push(letter),
        }
    }
    shown
}

pub fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match seconds {
        ..0.9995 => format!("{:.0} ms", seconds * 1e3),
        ..9.995 => format!("{seconds:.2} s"),
        ..59.5 => format!("{whole} s"),
        ..3599.5 => format!("{} min {} s", whole / 60, whole % 60),
        _ => format!("{} h {} min", whole / 3600, whole / 60 % 60),
    }
}

/// With a decimal more where rounding would show a small share as none.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 0.1 => "under 0.1%".into(),
        percent if percent > 0.0 && percent < 10.0 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}
