//! Slow work, such as writing to a file or a terminal, that the render loop must not wait for.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::{Failure, Outcome};

/// A thread that works on the newest value it was offered, and skips those it had no time for.
/// Dropping it waits until it has dealt with the last.
pub struct Background<T> {
    newest: Arc<Mutex<Option<T>>>,
    running: Option<(SyncSender<()>, JoinHandle<()>)>,
}

impl<T: Send + 'static> Background<T> {
    pub fn spawn(name: &str, mut work: impl FnMut(T) + Send + 'static) -> Outcome<Self> {
        let (newest, (bell, rings)) = (Arc::default(), mpsc::sync_channel(1));
        let inbox = Arc::clone(&newest);
        let serve = move || rings.iter().filter_map(|()| swap(&inbox, None)).for_each(&mut work);
        let thread = thread::Builder::new().name(name.into()).spawn(serve);
        let thread =
            thread.map_err(|error| Failure::Failed(format!("cannot start a thread: {error}")))?;
        Ok(Self { newest, running: Some((bell, thread)) })
    }

    pub fn offer(&self, value: T) {
        swap(&self.newest, Some(value));
        if let Some((bell, _)) = &self.running {
            // If it is full, the thread will look anyway.
            let _ = bell.try_send(());
        }
    }
}

/// What a joined thread returned. Its panic becomes the caller's.
pub fn joined<T>(result: thread::Result<T>) -> T {
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn swap<T>(place: &Mutex<Option<T>>, value: Option<T>) -> Option<T> {
    std::mem::replace(&mut place.lock().unwrap_or_else(PoisonError::into_inner), value)
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        if let Some((bell, thread)) = self.running.take() {
            drop(bell);
            let _ = thread.join();
        }
    }
}
