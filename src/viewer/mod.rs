//! The interactive viewer. One [`Viewer`] holds the state; the window and the page only send it
//! commands and show what it publishes, so neither ever waits for tracing, loading or saving.
//!
//! ```text
//! window, page ── Command ──▶ engine thread ── Published ──▶ window, page
//!                               ▲      │ edits the Document; the Director drives the Renderer
//!                  loader thread┘◀─────┘ reads files, builds scenes, watches for changes
//! ```

mod benchmark;
mod command;
mod director;
mod document;
mod engine;
mod figures;
mod form;
mod loader;
mod navigation;
mod picture;
mod resolution;
mod saving;
mod state;
#[cfg(test)]
mod tests;
mod web;
#[cfg(feature = "window")]
mod window;

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use self::command::Command;
use self::document::Document;
use self::engine::{Engine, Message};
use self::picture::Picture;
use self::state::State;
pub(crate) use self::web::Server;
#[cfg(feature = "window")]
pub(crate) use self::window::Desktop;
use crate::backend::Device;
use crate::error::{Error, Result};
use crate::scene::{Look, Scene, Settings};

/// A scene that is being looked at. It renders on its own thread until it is dropped.
///
/// Show it with a [`Server`], or on a `Desktop` if the `window` feature is on.
pub(crate) struct Viewer {
    remote: Remote,
    engine: Option<JoinHandle<()>>,
}

impl Viewer {
    /// Builds the scene on the device, and starts to render it and to watch its files.
    pub fn new(device: &Device, scene: Scene, settings: &Settings, look: &Look) -> Result<Self> {
        let (messages, inbox) = channel();
        let remote = Remote { messages, board: Arc::default() };
        let engine = Engine::new(device, Document::new(scene, settings, look), remote.clone())?;
        let engine = spawn("weft viewer", move || engine.run(&inbox))?;
        Ok(Self { remote, engine: Some(engine) })
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.remote.post(Message::Quit);
        self.engine.take().map(JoinHandle::join);
    }
}

/// The newest that the engine has to show.
#[derive(Clone, Default)]
struct Published {
    state: Arc<State>,
    picture: Option<Arc<Picture>>,
}

/// Called on the engine's thread, so it must be quick. It returns whether to be called again.
type Listener = Box<dyn FnMut(&Published) -> bool + Send>;

#[derive(Default)]
struct Board {
    published: Published,
    listeners: Vec<Listener>,
}

/// A front end's hold on the viewer. Nothing here waits for the engine.
#[derive(Clone)]
struct Remote {
    messages: Sender<Message>,
    board: Arc<Mutex<Board>>,
}

impl Remote {
    fn send(&self, command: Command) {
        self.post(Message::Command(command));
    }

    fn post(&self, message: Message) {
        // It fails only once the viewer is closing.
        let _ = self.messages.send(message);
    }

    fn latest(&self) -> Published {
        self.board().published.clone()
    }

    fn listen(&self, listener: impl FnMut(&Published) -> bool + Send + 'static) {
        self.board().listeners.push(Box::new(listener));
    }

    fn publish(&self, published: Published) {
        let mut board = self.board();
        board.listeners.retain_mut(|listener| listener(&published));
        board.published = published;
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let thread = std::thread::Builder::new().name(name.into()).spawn(work);
    thread.map_err(|error| Error::Device(format!("cannot start a thread: {error}")))
}
