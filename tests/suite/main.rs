//! Tests of the library and the command line as users meet them.

mod adaptive;
mod backends;
mod determinism;
mod lifetime;
