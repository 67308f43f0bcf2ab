//! A folder with a tiny scene, in which `weft` runs on the CPU.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::checkpoint::fixture;

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self::named("weft")
    }

    pub fn named(name: &str) -> Self {
        let space = Self(tempfile::Builder::new().prefix(name).tempdir().unwrap());
        fs::copy(fixture("checkpoint-v1.toml"), space.path("scene.toml")).unwrap();
        space
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn pixels(&self, name: &str) -> Vec<u8> {
        image::load_from_memory(&self.read(name)).unwrap().into_bytes()
    }

    /// A folder's contents, sorted.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap().flatten();
        let mut names = Vec::from_iter(entries.map(|it| it.file_name().into_string().unwrap()));
        names.sort();
        names
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// `line` is split at its spaces.
    pub fn weft(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_weft"));
        let mut words = line.split(' ');
        command.args(words.next()).arg("--backend=cpu").args(words);
        command
    }

    /// It must succeed. Returns its messages.
    pub fn run(&self, line: &str) -> String {
        self.fails(line, 0, "")
    }

    pub fn fails(&self, line: &str, status: i32, cause: &str) -> String {
        let ran = self.weft(line).output().unwrap();
        let messages = String::from_utf8_lossy(&ran.stderr).into_owned();
        assert!(
            ran.status.code() == Some(status) && messages.contains(cause),
            "{line}: {messages}"
        );
        messages
    }

    pub fn start(&self, line: &str) -> Running {
        Running(self.weft(line).stderr(Stdio::null()).spawn().unwrap())
    }
}

/// A process that does not outlive its test.
pub struct Running(Child);

impl Running {
    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    /// Sends a signal, and waits for the exit status.
    pub fn stop(&mut self, signal: &str) -> Option<i32> {
        let command = format!("kill -s {signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
        wait_until("it has ended", || self.has_ended());
        self.0.wait().unwrap().code()
    }

    /// Tells whether it was still running.
    pub fn kill(&mut self) -> bool {
        self.0.kill().unwrap();
        let status = self.0.wait().unwrap().code();
        assert!(matches!(status, None | Some(0)), "it failed with {status:?}");
        status.is_none()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// The limit only keeps a fault from hanging the tests.
pub fn wait_until(event: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(300), "waited in vain until {event}");
        std::thread::sleep(
            (start.elapsed() / 50).clamp(Duration::from_micros(200), Duration::from_millis(200)),
        );
    }
}
