//! Tests of the library and the command line as users meet them.

mod adaptive;
mod backends;
mod command;
mod command_line;
mod compare;
mod determinism;
mod lifetime;
mod outputs;
mod post;
mod profiling;
