//! The viewer's own thread: it takes commands, keeps the renderer going and publishes the results.

mod opening;
mod pointing;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use self::pointing::Pointing;
use super::command::{Command, Edit};
use super::document::{Change, Document};
use super::editing::Tab;
use super::figures::{Meter, Status};
use super::loader::{Job, LoadReporter, Loader, small_renderer};
use super::picture::Picture;
use super::remote::{FrontEnd, Loaded, Message, Published, Remote};
use super::restarts::RestartScheduler;
use super::saving::{FileKind, Still};
use super::state::{self, Notice, State};
use super::view_sizes::ViewSizes;
use super::{form, legend};
use crate::{BackendKind, Device, Result, Scene, Schedule};

/// The figures are published this often, even if no picture comes.
const FIGURES_INTERVAL: Duration = Duration::from_millis(500);
/// A flood of commands is taken in batches of this many, with rendering in between.
const BATCH: usize = 4096;

pub(super) struct Engine {
    document: Document,
    scheduler: RestartScheduler,
    loader: Loader,
    remote: Remote,
    meter: Meter,
    view_sizes: ViewSizes,
    schedule: Schedule,
    /// The animation's time at an instant, while it plays.
    playing: Option<(f64, Instant)>,
    pointing: Pointing,
    /// A file that is opened once the edits have been saved, or the user has given them up.
    waiting: Option<Job>,
    loading: bool,
    /// Set when rendering has failed, until a command may have removed the cause.
    stalled: bool,
    commands: u64,
    commands_from: HashMap<FrontEnd, u64>,
    error: Option<String>,
    notice: Option<Notice>,
    picture: Option<Arc<Picture>>,
    /// When the state was last published; `None` if it has changed since.
    published: Option<Instant>,
}

impl Engine {
    pub fn new(
        device: &Device,
        document: Document,
        remote: Remote,
        report: LoadReporter,
    ) -> Result<Self> {
        document.settings(1.0).validate()?;
        let mut renderer = small_renderer(device, &document.scene)?;
        device.prepare_for_any_scene();
        renderer.set_look(&document.look)?;
        let mut engine = Self {
            scheduler: RestartScheduler::new(renderer, device.backend() != BackendKind::Cpu),
            loader: Loader::start(device, &document.scene, remote.clone(), report)?,
            meter: Meter::new(device),
            view_sizes: ViewSizes::default(),
            schedule: Schedule::default(),
            playing: None,
            pointing: Pointing::default(),
            waiting: None,
            loading: false,
            stalled: false,
            commands: 0,
            commands_from: HashMap::new(),
            error: None,
            notice: None,
            picture: None,
            published: None,
            document,
            remote,
        };
        engine.publish();
        Ok(engine)
    }

    pub fn run(mut self, inbox: &Receiver<Message>) {
        loop {
            let waited = self.is_asleep().then(|| inbox.recv().unwrap_or(Message::Quit));
            for message in waited.into_iter().chain(inbox.try_iter().take(BATCH)) {
                if let Message::Quit = message {
                    return;
                }
                (self.stalled, self.published) = (false, None);
                if let Err(error) = self.receive(message) {
                    self.error = Some(error.to_string());
                }
            }
            if let Err(error) = self.render() {
                (self.error, self.stalled) = (Some(error.to_string()), true);
                self.pointing.forget_clicks();
                self.scheduler.give_up();
            }
            if self.is_asleep() || self.published.is_none_or(|at| at.elapsed() > FIGURES_INTERVAL) {
                self.publish();
            }
            self.scheduler.renderer.pause();
        }
    }

    fn is_asleep(&self) -> bool {
        self.stalled || (self.scheduler.is_done() && self.playing.is_none())
    }

    fn render(&mut self) -> Result<()> {
        self.follow_program()?;
        self.animate()?;
        self.refresh()?;
        if let Some(size) = self.view_sizes.take_due() {
            let change = self.document.resize(size);
            self.scheduler.note(change, &self.document)?;
        }
        if let Some(picture) = self.scheduler.step(&self.document)? {
            self.meter.count_picture();
            (self.picture, self.published) = (Some(Arc::new(picture)), None);
        }
        self.use_captures()?;
        self.refresh()
    }

    fn refresh(&mut self) -> Result<()> {
        let change = self.document.refresh();
        if change != Change::Nothing {
            self.view_sizes.restarted(None);
        }
        self.scheduler.note(change, &self.document)
    }

    /// Moves a playing animation on. It stands still for as long as a picture that is to be saved
    /// needs to reach the full resolution.
    fn animate(&mut self) -> Result<()> {
        let Some((seconds, at)) = self.playing else { return Ok(()) };
        if self.scheduler.captures.wants_still() {
            self.play(true);
        } else if self.scheduler.is_ready() {
            let duration = self.document.scene.duration().max(1e-3);
            self.edit(Edit::Time((seconds + at.elapsed().as_secs_f64()) % duration))?;
        }
        Ok(())
    }

    fn play(&mut self, plays: bool) {
        let scene = &self.document.scene;
        let now = (scene.time().unwrap_or(0.0), Instant::now());
        self.playing = (plays && scene.duration() > 0.0).then_some(now);
    }

    fn receive(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Command(from, command) => {
                self.commands += 1;
                *self.commands_from.entry(from).or_default() += 1;
                let before = (self.scheduler.changes, self.document.is_refreshed());
                self.obey(from, command)?;
                if before != (self.scheduler.changes, self.document.is_refreshed()) {
                    self.view_sizes.restarted(Some(from));
                }
            }
            Message::Left(gone) => {
                self.view_sizes.forget(gone);
                self.commands_from.remove(&gone);
                self.document.editor.hover = None;
            }
            Message::Open(path) => self.open(Job::Open(path)),
            Message::Upload(upload) => self.open(Job::Upload(upload)),
            Message::Loading => self.loading = true,
            Message::Loaded(loaded) => {
                self.loading = false;
                self.adopt(*loaded?)?;
            }
            Message::Still(FileKind::View, deliver) => {
                deliver(Still::of_view(&self.document, &self.scheduler.progress));
            }
            Message::Still(_, deliver) => self.scheduler.captures.want_still(deliver),
            Message::Saved(edits) => self.note_saved(*edits),
            Message::Report(text) => self.notify(text?),
            Message::SceneSet | Message::Quit => {}
        }
        Ok(())
    }

    fn obey(&mut self, from: FrontEnd, command: Command) -> Result<()> {
        match command {
            Command::Move(gesture) => self.navigate(gesture)?,
            Command::Set(edit) => {
                self.playing = self.playing.filter(|_| !matches!(edit, Edit::Time(_)));
                self.edit(edit)?;
            }
            Command::Edit(action) => self.act(action)?,
            Command::Click(at) => self.click(at)?,
            Command::Hover(at) => self.document.editor.hover = at.map(Into::into),
            Command::Answer(opens) => self.answer(opens),
            Command::Resize(size) => self.view_sizes.resize(from, size),
            Command::OfferSize(size) => self.view_sizes.offer(from, size),
            Command::Pause(paused) => {
                self.scheduler.paused = paused;
                self.playing = self.playing.filter(|_| !paused);
            }
            Command::Play(plays) => self.play(plays),
            Command::Schedule(schedule) => {
                self.set_schedule(schedule);
                // Another frame is made, so that a finished picture has a timeline too.
                self.scheduler.note(Change::Look, &self.document)?;
            }
            Command::RestoreEnvironment => self.loader.send(Job::RestoreEnvironment),
            Command::Dismiss => self.error = None,
        }
        Ok(())
    }

    fn edit(&mut self, edit: Edit) -> Result<()> {
        let look = self.document.look.clone();
        let change = self.document.edit(edit)?;
        self.scheduler.note(change, &self.document).inspect_err(|_| self.document.look = look)
    }

    fn set_schedule(&mut self, schedule: Schedule) {
        self.schedule = schedule;
        self.scheduler.renderer.set_schedule(schedule);
        self.scheduler.renderer.take_timeline();
        self.meter.restart_timeline(schedule);
    }

    fn adopt(&mut self, Loaded { scene, renderer, is_new }: Loaded) -> Result<()> {
        // The file was being read again when a program set its own scene, which must stay.
        if self.document.follows_program && !is_new && renderer.is_some() {
            return Ok(());
        }
        if let Some(renderer) = renderer {
            self.scheduler.replace_renderer(renderer);
            self.pointing = Pointing::default();
            self.set_schedule(self.schedule);
        }
        if is_new {
            self.document.open(scene);
            self.playing = None;
        } else {
            self.document.reload(scene);
        }
        self.error = None;
        self.notify(state::loaded(&self.document.scene));
        self.view_sizes.restarted(None);
        self.scheduler.note(Change::Scene, &self.document)
    }

    fn follow_program(&mut self) -> Result<()> {
        let Some(scene) = self.remote.take_programs_scene() else { return Ok(()) };
        self.document.reload(Scene::clone(&scene));
        self.document.follows_program = true;
        self.loader.send(Job::Adopt(scene));
        (self.error, self.published) = (None, None);
        self.view_sizes.restarted(None);
        self.scheduler.note(Change::Scene, &self.document)
    }

    fn notify(&mut self, text: String) {
        let number = self.notice.as_ref().map_or(0, |notice| notice.number) + 1;
        (self.notice, self.published) = (Some(Notice { number, text }), None);
    }

    fn publish(&mut self) {
        let status = if self.loading { Status::Loading } else { Status::of(&self.scheduler) };
        let (paused, playing) = (self.scheduler.paused, self.playing.is_some());
        let has_outline = self.outline_picture();
        let overlay = self.with_editor(|editor, sight| editor.overlay(has_outline, sight));
        let form = match self.document.editor.tab {
            Tab::View => form::sections(&self.document, self.schedule, playing),
            Tab::Edit => self.with_editor(|editor, sight| editor.sections(sight)),
        };
        let picture = self.picture.as_deref();
        let state = State {
            commands: self.commands,
            commands_from: self.commands_from.clone(),
            name: self.document.scene.name().into(),
            size: self.document.shape(),
            split: self.document.split(),
            paused,
            playing,
            form,
            toolbars: self.document.editor.toolbars(&self.document.base),
            views: form::views(),
            has_unsaved_edits: !self.document.editor.is_saved(),
            overlay,
            probe: self.probe(),
            question: self.question(),
            warnings: state::warnings(&self.document.scene),
            figures: self.meter.read(&mut self.scheduler, picture, status),
            legend: picture.and_then(|picture| legend::of(&picture.frame)),
            error: self.error.clone(),
            notice: self.notice.clone(),
        };
        self.remote.publish(Published { state: Arc::new(state), picture: self.picture.clone() });
        self.published = Some(Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Object;

    /// The objects shown after a file's scene has been read while a program set an empty one.
    fn objects_after_late_load(is_new: bool) -> usize {
        let (device, scene) = (Device::open(BackendKind::Cpu).unwrap(), Scene::builtin());
        let document = Document::new(scene.clone(), &scene.settings(), &scene.look());
        let (remote, _inbox) = Remote::new();
        let mut engine = Engine::new(&device, document, remote.clone(), Box::new(|_| ())).unwrap();
        remote.set_programs_scene(Scene::new().into());
        engine.follow_program().unwrap();
        let renderer = Some(small_renderer(&device, &scene).unwrap());
        engine.adopt(Loaded { scene, renderer, is_new }).unwrap();
        engine.document.scene.ids::<Object>().count()
    }

    #[test]
    fn a_programs_scene_outlasts_a_reload_but_not_a_file_that_the_user_opens() {
        assert_eq!(objects_after_late_load(false), 0);
        assert!(objects_after_late_load(true) > 0);
    }
}
