//! Runs other programs.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// A command's output, or its messages as the error.
pub fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program}: {}\n{}", output.status, messages.trim_end());
    Ok(String::from_utf8(output.stdout)?)
}
