//! `weft completions`

use clap_complete::Shell;

use super::{Outcome, console};

const EXAMPLES: &str = "\
Examples:
  source <(weft completions bash)
      For this shell, or in ~/.bashrc for all; zsh takes the same form
  weft completions fish > ~/.config/fish/completions/weft.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: clap::Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "weft", &mut script);
    console::print_bytes(&script)
}
