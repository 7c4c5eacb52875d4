//! The editor and the run, of which the window shows one, and the way from each to the other.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::session::{Session, Wish};
use super::thread::{self, News, Start, Thread};
use super::worker::{Load, Order, Worker};
use super::{Viewed, Viewer};
use crate::error::{Result, excerpt};
use crate::gpu::Gpu;
use crate::view::editor::{self, Editor, Priority};
use crate::view::subject::Subject;

/// How often the editor looks whether a check has ended or its file has changed.
const EDITOR_POLL: Duration = Duration::from_millis(40);

/// Sends news to the event loop.
pub type Tell = Arc<dyn Fn(News) + Send + Sync>;

/// What the window must do next.
#[derive(Default)]
pub struct Turn {
    pub is_stale: bool,
    pub closes: bool,
}

pub struct Desk {
    gpu: Gpu,
    viewer: Viewer,
    tell: Tell,
    editor: Option<Editor>,
    session: Option<Session>,
    thread: Option<Thread>,
    is_editing: bool,
    /// The editor's count of changes and its overrides when the run was last started from it.
    started_with: (u64, Vec<(String, String)>),
}

impl Desk {
    fn new(gpu: &Gpu, viewer: &Viewer, tell: Tell) -> Self {
        let (gpu, viewer) = (gpu.clone(), viewer.clone());
        Self {
            gpu,
            viewer,
            tell,
            editor: None,
            session: None,
            thread: None,
            is_editing: false,
            started_with: Default::default(),
        }
    }

    pub fn running(gpu: &Gpu, viewer: &Viewer, tell: Tell, (worker, start): (Worker, Start)) -> Self {
        let overrides = start.subject.scenario().map(|scenario| scenario.overrides.clone()).unwrap_or_default();
        let mut desk = Self { started_with: (0, overrides), ..Self::new(gpu, viewer, tell.clone()) };
        desk.thread = Some(Thread::spawn(move |news| tell(news), |_| Some(worker)));
        desk.receive(News::Started(Ok(start)));
        desk
    }

    pub fn editing(gpu: &Gpu, viewer: &Viewer, tell: Tell, editor: Editor) -> Self {
        Self { editor: Some(editor), is_editing: true, ..Self::new(gpu, viewer, tell) }
    }

    /// The editor, if it is what the window shows.
    pub fn editor(&mut self) -> Option<&mut Editor> {
        self.editor.as_mut().filter(|_| self.is_editing)
    }

    /// The run, if it is what the window shows.
    pub fn session(&mut self) -> Option<&mut Session> {
        self.session.as_mut().filter(|_| !self.is_editing)
    }

    pub fn title(&mut self) -> String {
        let name = self
            .editor()
            .map(|editor| editor.title())
            .or(self.session.as_ref().map(|session| session.subject.name.clone()));
        format!("{} - Throng", excerpt(&name.unwrap_or_default()).replace(char::is_control, " "))
    }

    /// Takes in the worker's news. Returns the subject, if it is a new one.
    pub fn receive(&mut self, news: News) -> Option<&Subject> {
        let outcome = match (news, &mut self.session) {
            (News::Started(Ok(Start { subject, moment, reporting })), _) => {
                self.session = Some(Session::new(subject, moment, &self.viewer, reporting));
                Ok(())
            }
            (News::Started(Err(error)), _) => {
                self.thread = None;
                Err(error.to_string())
            }
            (News::Reply(reply), Some(session)) => match (reply.loaded.is_some(), session.receive(reply)) {
                (_, true) => Ok(()),
                (true, false) => Err(session.fault.clone().or(session.failure.clone()).unwrap_or_default()),
                (false, false) => return None,
            },
            (News::Reply(_), None) => return None,
        };
        if let Some(editor) = self.editor.as_mut().filter(|editor| editor.is_starting) {
            (editor.is_starting, editor.not_run, self.is_editing) = (false, outcome.clone().err(), outcome.is_err());
            self.session.iter_mut().for_each(|session| session.pace.is_playing = true);
            if outcome.is_ok() && editor.changes() != self.started_with.0 {
                (self.is_editing, editor.wish) = (true, Some(editor::Wish::Run));
            }
        }
        self.session.as_ref().filter(|_| outcome.is_ok()).map(|session| &session.subject)
    }

    /// Goes to the editor, which is opened on the run's file the first time.
    fn edit(&mut self) -> Option<&mut Editor> {
        let session = self.session.as_mut()?;
        if self.editor.is_none() {
            let allows_sql = session.subject.scenario()?.folder.allows_sql;
            let file = session.subject.files().first().map(|file| file.as_path());
            match Editor::open(file, allows_sql, Priority::beside(&self.gpu)) {
                Ok(editor) => self.editor.insert(editor).overrides = self.started_with.1.clone(),
                Err(error) => session.refusal = Some(("The file cannot be edited.", error.to_string())),
            }
        }
        self.editor.iter_mut().for_each(Editor::catch_up);
        self.is_editing = self.editor.is_some();
        self.editor()
    }

    /// Whether the run is of the scenario as the editor has it.
    fn is_run_current(&self) -> bool {
        let text =
            self.session.as_ref().and_then(|session| session.subject.scenario()).map(|scenario| &*scenario.texts[0]);
        self.editor.as_ref().is_none_or(|editor| text == Some(editor.text()) && editor.overrides == self.started_with.1)
    }

    /// Saves the clicks on exits. The editor does that if there is one, with its own work, which they may depend on.
    fn save(&mut self) {
        let Some(session) = &mut self.session else { return };
        let Some(editor) = &mut self.editor else { return session.order(Order::SaveSwitches) };
        self.is_editing = !editor.save_with(&session.switches);
        session.note_saved(!self.is_editing);
    }

    /// Goes to the run. It goes on if the scenario is as it was, and else starts afresh.
    fn run(&mut self) {
        self.editor.iter_mut().for_each(Editor::catch_up);
        let is_same = self.is_run_current();
        let Some(editor) = self.editor.as_mut().filter(|editor| !editor.is_starting) else { return };
        let (scenario, overrides) = (editor.loader(), editor.overrides.clone());
        let load: Load = Box::new(move || {
            let mut scenario = scenario()?;
            overrides.iter().try_for_each(|(key, value)| scenario.set(key, value))?;
            Subject::of(&scenario)
        });
        self.started_with = (editor.changes(), editor.overrides.clone());
        match &mut self.session {
            Some(session)
                if is_same && session.fault.is_none() && !session.is_over && editor.is_in(session.subject.files()) =>
            {
                session.load = Some(load);
                return self.is_editing = false;
            }
            Some(session) => session.replace(load),
            None => {
                let (gpu, tell) = (self.gpu.clone(), self.tell.clone());
                self.thread = Some(Thread::spawn(
                    move |news| tell(news),
                    move |tell| {
                        let (worker, start) = match load().and_then(|subject| thread::start(&gpu, subject, load)) {
                            Ok((worker, start)) => (Some(worker), Ok(start)),
                            Err(error) => (None, Err(error)),
                        };
                        tell(News::Started(start));
                        worker
                    },
                ));
            }
        }
        editor.is_starting = true;
    }

    /// Asks to close the window. Returns whether it may, which it may not yet if the editor has unsaved work.
    pub fn close(&mut self) -> bool {
        let Some(editor) = &mut self.editor else { return true };
        editor.close();
        self.is_editing = true;
        editor.wish.take_if(|wish| *wish == editor::Wish::Close).is_some()
    }

    /// Does what the user has asked for, and gives the worker its next request.
    pub fn turn(&mut self) -> Turn {
        // Ctrl-C asks no question, and the editor's unsaved work is restored the next time.
        let mut turn = Turn { is_stale: true, closes: (self.viewer.goes_on)().is_break() };
        let of_editor = self.editor.as_mut().and_then(|editor| editor.wish.take());
        match (of_editor, self.session.as_mut().and_then(|session| session.wish.take())) {
            (Some(editor::Wish::Run), _) => self.run(),
            (Some(editor::Wish::Close), _) => turn.closes = true,
            (_, Some(Wish::Close)) => turn.closes |= self.close(),
            (_, Some(Wish::Save)) => self.save(),
            (_, Some(Wish::Edit)) => drop(self.edit()),
            (_, Some(Wish::KeepTrial)) => {
                let trial = self.session.as_ref().map(|session| session.trial.clone()).unwrap_or_default();
                self.edit()
                    .into_iter()
                    .for_each(|editor| editor.adopt_model(trial.model.as_deref(), &trial.parameters));
            }
            (None, None) => turn.is_stale = self.editor().is_some_and(Editor::poll),
        }
        // The thread ends by itself only on a panic, which closing passes on. Unsaved work is restored the next time.
        turn.closes |= self.thread.as_ref().is_some_and(Thread::has_ended);
        let is_starting = self.editor.as_ref().is_some_and(|editor| editor.is_starting);
        if let Some((session, thread)) = self.session.as_mut().zip(self.thread.as_ref()) {
            if self.is_editing && !is_starting {
                session.pace.forget();
            } else if let Some(request) = session.request() {
                // The window is drawn before a command that may take a while, so that the top bar says what is happening.
                turn.is_stale |= request.orders.iter().any(|order| {
                    matches!(order, Order::Reload | Order::Restart | Order::Try | Order::Report | Order::Switch { .. })
                });
                turn.closes |= thread.requests.send(request).is_err();
            }
        }
        turn
    }

    /// When [`Self::turn`] next has something to do, unless the user acts before.
    pub fn next_turn(&mut self) -> Instant {
        self.session().map_or_else(|| Instant::now() + EDITOR_POLL, Session::next_request)
    }

    /// Ends the worker's thread, and tells how its run stands.
    pub fn conclude(self) -> Result<Viewed> {
        self.session.iter().for_each(|session| session.reporting.is_cancelled.store(true, Ordering::Relaxed));
        // The figures of a run say nothing about a scenario that has been changed since.
        let is_current = !self.is_editing || self.is_run_current();
        let concluded = self.thread.and_then(Thread::end).map(Worker::conclude).transpose()?;
        let (summary, unsaved_events) = concluded.unwrap_or_default();

        let options = self.session.map(|session| session.trial.options()).filter(|_| is_current).unwrap_or_default();
        Ok(Viewed { summary: summary.filter(|_| is_current), unsaved_events, tried_options: options })
    }
}
