//! Living in Python's process: forks, CUDA contexts, Ctrl-C and the `weft` command.

use std::ffi::OsString;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use cudarc::driver::{result, sys};
use pyo3::prelude::*;

use crate::error::{Result, UnavailableError};

/// How long weft works without looking for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);

/// Whether this is a fork of a process in which weft had started threads or opened a GPU.
static IS_FORKED: AtomicBool = AtomicBool::new(false);
static HAS_GPU: AtomicBool = AtomicBool::new(false);

fn is_forked() -> bool {
    IS_FORKED.load(Ordering::Relaxed)
}

/// Comparing process ids would take a system call in each of weft's methods.
fn watch_for_forks() {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "it calls the C library")]
    {
        extern "C" fn in_child() {
            IS_FORKED.store(true, Ordering::Relaxed);
        }
        // SAFETY: the handler only stores a flag, and Python never unloads a module.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}

/// Must precede all that uses threads or a device, since a fork inherits neither.
pub fn claim() -> Result<()> {
    static WATCH: Once = Once::new();
    WATCH.call_once(watch_for_forks);
    if !is_forked() {
        return Ok(());
    }
    Err(UnavailableError::new_err(
        "this process was forked after its parent had used weft, whose threads and GPU a fork does \
         not inherit; start workers with the method \"spawn\", or use weft only in the workers",
    )
    .into())
}

/// A value that a forked process leaks, because dropping it would wait for the parent's threads.
pub struct ProcessLocal<T>(Option<T>);

impl<T> ProcessLocal<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }

    pub fn get(&self) -> Result<&T> {
        claim()?;
        Ok(self.0.as_ref().expect("it has not been released"))
    }

    /// Drops the value ahead of its owner.
    pub fn release(&mut self) {
        let value = self.0.take();
        if is_forked() {
            return std::mem::forget(value);
        }
        let _context = CallersContext::keep();
        drop(value);
    }
}

impl<T> Drop for ProcessLocal<T> {
    fn drop(&mut self) {
        self.release();
    }
}

/// Gives a thread its CUDA context back. weft makes its own GPU's current, which other libraries
/// would take for a change of their device.
pub struct CallersContext(Option<sys::CUcontext>);

impl CallersContext {
    pub fn keep() -> Self {
        let current = || result::ctx::get_current().ok().flatten();
        Self(HAS_GPU.load(Ordering::Relaxed).then(current).flatten())
    }

    /// Says that the driver has been loaded.
    pub fn note_gpu() {
        HAS_GPU.store(true, Ordering::Relaxed);
    }
}

#[expect(unsafe_code, reason = "it calls the driver")]
impl Drop for CallersContext {
    fn drop(&mut self) {
        if let Some(context) = self.0 {
            // SAFETY: it was current on this thread a moment ago, and weft destroys no context.
            let _ = unsafe { result::ctx::set_current(context) };
        }
    }
}

/// Runs work that cannot be stopped on a thread of its own, without the GIL. On Ctrl-C that thread
/// is left to finish, and its result is dropped.
pub fn interruptible<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> weft::Result<T> + Send + 'static,
) -> Result<T> {
    claim()?;
    let (sender, receiver) = mpsc::channel();
    // As much stack as a main thread has, for which the importers' limits on nesting are set.
    let builder = std::thread::Builder::new().name("weft".into()).stack_size(8 << 20);
    let thread = builder.spawn(move || drop(sender.send(work()))).map_err(PyErr::from)?;
    let mut signals = Signals::new();
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_INTERVAL) {
                Ok(result) => return Ok(result?),
                Err(RecvTimeoutError::Timeout) => signals.check()?,
                Err(RecvTimeoutError::Disconnected) => {
                    std::panic::resume_unwind(thread.join().expect_err("it sent no result"))
                }
            }
        }
    })
}

/// Runs Python's signal handlers now and then, for a thread that has released the GIL.
pub struct Signals {
    checked: Instant,
}

impl Signals {
    pub fn new() -> Self {
        Self { checked: Instant::now() }
    }

    /// Fails with what a handler raises.
    pub fn check(&mut self) -> PyResult<()> {
        if self.checked.elapsed() >= SIGNAL_INTERVAL {
            Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))?;
            self.checked = Instant::now();
        }
        Ok(())
    }
}

#[pyfunction]
pub fn run_command_line(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| weft::run_script(arguments))
}
