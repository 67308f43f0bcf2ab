use clap::{CommandFactory, Parser};

use super::Arguments;

#[test]
fn every_command_has_examples_that_it_accepts() {
    let weft = Arguments::command();
    weft.clone().debug_assert();
    for command in weft.get_subcommands() {
        let (name, help) = (command.get_name(), command.get_after_help());
        let help = help.map(ToString::to_string).unwrap_or_default();
        let start = format!("  weft {name}");
        let examples = Vec::from_iter(help.lines().filter(|line| line.starts_with(&start)));
        assert!(!examples.is_empty(), "weft {name} has no example");
        for example in examples {
            // A remark may follow after two spaces, and a redirection after one.
            let words = example.trim().split("  ").next().unwrap().split(' ');
            if let Err(error) = Arguments::try_parse_from(words.take_while(|word| *word != ">")) {
                panic!("{example}\n{error}");
            }
        }
    }
}
