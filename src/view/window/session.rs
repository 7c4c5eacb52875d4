//! What the window shows, and what it has yet to ask of the worker.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::Viewer;
use super::pace::Pace;
use super::report::Reporting;
use super::timeline::Timeline;
use super::trial::{Dials, Trial};
use super::worker::{Load, Order, Reply, Request};
use crate::geometry::Rectangle;
use crate::scenario::amend::Switch;
use crate::view::camera::Camera;
use crate::view::feed::{Count, Moment, Needs};
use crate::view::look::{Colouring, Look, Overlay, Viewpoint};
use crate::view::painter::Shot;
use crate::view::subject::Subject;
use crate::view::watcher::Watcher;

/// What the user asks of the window that the run is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    Edit,
    Save,
    /// To write the trial into the scenario, in the editor.
    KeepTrial,
    Close,
}

pub struct Session {
    pub subject: Subject,
    pub moment: Moment,
    pub counts: Vec<Count>,
    pub switches: Vec<Switch>,
    pub is_over: bool,

    pub look: Look,
    pub camera: Camera,
    /// The area of ground that stays fitted to the map as the window changes size, until the user moves the camera.
    pub fitted: Option<Rectangle>,
    pub chosen: Option<i64>,
    pub is_following: bool,
    pub pace: Pace,
    pub shows_help: bool,
    pub wish: Option<Wish>,
    pub timeline: Timeline,
    /// The trial that is shown or on its way, and the one that is shown.
    pub trial: Trial,
    shown_trial: Trial,
    pub dials: Dials,
    pub reporting: Arc<Reporting>,
    /// The page of the last report.
    pub report: Option<PathBuf>,

    /// The error from reloading the scenario file, while the last good scene is still shown.
    pub fault: Option<String>,
    pub failure: Option<String>,
    /// The heading and the text of what has last come to nothing.
    pub refusal: Option<(&'static str, String)>,
    /// Whether clicks on exits have been saved to the scenario file since the scene was loaded.
    pub has_saved: bool,
    pub shows_warnings: bool,

    orders: Vec<Order>,
    /// The user's commands in the request that the worker is answering. `None` while the worker is idle.
    pub awaited: Option<Vec<Order>>,
    last_needs: Needs,
    watcher: Watcher,
    /// What the worker is to load from the next request on.
    pub load: Option<Load>,
}

impl Session {
    pub fn new(subject: Subject, moment: Moment, viewer: &Viewer, reporting: Arc<Reporting>) -> Self {
        let area = viewer.look.framed(&subject);
        Self {
            moment,
            counts: Vec::new(),
            switches: Vec::new(),
            is_over: false,
            look: viewer.look.clone(),
            camera: viewer.look.camera(&subject, area, egui::Rect::from_min_size(egui::Pos2::ZERO, super::SIZE)),
            fitted: Some(area),
            chosen: viewer.look.follow,
            is_following: viewer.look.follow.is_some(),
            pace: Pace::new(viewer.speed, !viewer.is_paused),
            shows_help: false,
            wish: None,
            timeline: Timeline::default(),
            trial: Trial::default(),
            shown_trial: Trial::default(),
            dials: Dials::default(),
            reporting,
            report: None,
            fault: None,
            failure: None,
            refusal: None,
            has_saved: false,
            load: None,
            shows_warnings: !subject.warnings().is_empty(),
            orders: vec![Order::Step(0)],
            awaited: None,
            last_needs: Needs::default(),
            watcher: Watcher::new(subject.files()),
            subject,
        }
    }

    pub fn shot(&self) -> Shot<'_> {
        Shot { subject: &self.subject, moment: &self.moment, look: &self.look, camera: self.camera }
    }

    pub fn is_live(&self) -> bool {
        self.subject.is_live()
    }

    pub fn can_be_edited(&self) -> bool {
        !self.subject.files().is_empty()
    }

    pub fn is_moving(&self) -> bool {
        self.pace.is_playing && !self.is_over && self.failure.is_none()
    }

    /// Whether the worker is busy with a request that only advances time, and holds no command from the user.
    pub fn is_stepping(&self) -> bool {
        self.awaited.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn order(&mut self, order: Order) {
        self.pace.is_playing &= !matches!(order, Order::Step(_));
        // A run that has ended shows as paused, and so must stay where the user takes it back to.
        self.pace.is_playing &= !(self.is_over && matches!(order, Order::Seek { .. }));
        self.orders.push(order);
    }

    pub fn is_awaited(&self, kind: fn(&Order) -> bool) -> bool {
        self.awaited.iter().flatten().chain(&self.orders).any(kind)
    }

    /// Runs an edited scenario in place of this one.
    pub fn replace(&mut self, load: Load) {
        (self.load, self.trial, self.dials) = (Some(load), Trial::default(), Dials::default());
        self.reporting.is_cancelled.store(true, Ordering::Relaxed);
        self.watcher.catch_up();
        self.order(Order::Reload);
    }

    /// Notes that the editor has taken the clicks on exits into the scenario, and whether it has written the file.
    pub fn note_saved(&mut self, is_written: bool) {
        self.has_saved |= is_written && !self.switches.is_empty();
        self.watcher.catch_up();
        self.order(Order::KeepSwitches);
    }

    pub fn try_out(&mut self, trial: Trial) {
        self.trial = trial;
        self.order(Order::Try);
    }

    pub fn ask_for_report(&mut self) {
        self.reporting.is_cancelled.store(false, Ordering::Relaxed);
        self.reporting.time_s.store(0, Ordering::Relaxed);
        self.order(Order::Report);
    }

    pub fn play_or_pause(&mut self) {
        if self.timeline.sought_s.is_some() {
            self.pace.is_playing = false;
            return self.order(Order::Halt);
        }
        if self.is_over && !self.is_live() {
            self.order(Order::Restart);
        }
        self.pace.is_playing = !self.is_moving();
    }

    pub fn fit(&mut self) {
        self.let_go();
        (self.look.area, self.look.follow, self.look.distance_m) = (None, None, None);
        if self.look.viewpoint == Viewpoint::Eye {
            self.look_from(Viewpoint::Orbit);
        }
        self.fitted = Some(self.look.framed(&self.subject));
    }

    /// Stops following the chosen person, and keeps the camera on their floor.
    pub fn let_go(&mut self) {
        if self.camera.chase.take().is_some() && self.look.is_solid() {
            self.look.floor = self.subject.site().floor_name(self.camera.centre).map(Into::into);
            if self.look.viewpoint != Viewpoint::Orbit {
                self.look_from(Viewpoint::Orbit);
            }
        }
        self.is_following = false;
    }

    /// The viewpoints that there are to choose from now.
    pub fn viewpoints(&self) -> &'static [Viewpoint] {
        if self.chosen.is_some() { Viewpoint::ALL } else { &[Viewpoint::Map, Viewpoint::Orbit] }
    }

    pub fn look_from(&mut self, viewpoint: Viewpoint) {
        let look = &mut self.look;
        (look.viewpoint, look.bearing_deg, look.tilt_deg, look.distance_m) = (viewpoint, None, None, None);
        if matches!(viewpoint, Viewpoint::Follow | Viewpoint::Eye) {
            (look.follow, look.area, look.floor, self.is_following) = (self.chosen, None, None, true);
            self.fitted = Some(look.framed(&self.subject));
        }
    }

    /// The colourings on offer. Own clothes carry no information, and so are offered only in 3-D.
    pub fn colourings(&self) -> Vec<Colouring> {
        self.subject.colourings().into_iter().chain(self.look.is_solid().then_some(Colouring::Clothes)).collect()
    }

    /// Shows the floor `by` places further on in the site's list of floors. The list wraps round, with the view of all
    /// floors between its last floor and its first.
    pub fn change_floor(&mut self, by: isize) {
        let floors = &self.subject.site().floors;
        let now = self.look.floor_index(&self.subject).unwrap_or(floors.len()) as isize;
        self.look.floor =
            floors.get((now + by).rem_euclid(floors.len() as isize + 1) as usize).map(|floor| floor.name.clone());
        self.fit();
    }

    /// Switches an overlay on or off. Density and level of service replace each other.
    pub fn toggle(&mut self, overlay: Overlay) {
        let was_on = self.look.has(overlay);
        let is_on_ground = |overlay: Overlay| matches!(overlay, Overlay::Density | Overlay::LevelOfService);
        self.look.overlays.retain(|&other| other != overlay && !(is_on_ground(other) && is_on_ground(overlay)));
        if !was_on && self.subject.cityscape().is_none() && (overlay != Overlay::Routes || self.is_live()) {
            self.look.overlays.push(overlay);
        }
    }

    /// The next request for the worker, if it is idle and there is anything to ask.
    pub fn request(&mut self) -> Option<Request> {
        let is_saving = self.awaited.iter().flatten().any(|order| *order == Order::SaveSwitches);
        if !is_saving && self.watcher.has_news() {
            self.order(Order::Reload);
        }
        let needs = self.shot().needs(self.chosen);
        let is_due = self.timeline.sought_s.is_some() || (self.is_moving() && self.pace.due() <= Instant::now());
        if self.awaited.is_some() || (!is_due && self.orders.is_empty() && needs == self.last_needs) {
            return None;
        }
        let advance_s = if self.is_moving() { self.pace.give() } else { 0.0 };
        (self.awaited, self.last_needs) = (Some(self.orders.clone()), needs);
        Some(Request {
            orders: std::mem::take(&mut self.orders),
            advance_s,
            needs,
            trial: self.trial.clone(),
            load: self.load.take(),
        })
    }

    /// When [`Self::request`] may next return a request, unless the user acts before.
    pub fn next_request(&mut self) -> Instant {
        if !self.is_moving() {
            self.pace.forget();
        }
        let look = self.watcher.next_look;
        if self.is_moving() && self.awaited.is_none() { self.pace.due().min(look) } else { look }
    }

    /// Takes in the worker's reply. Returns whether the scene, city or recording was reloaded.
    pub fn receive(&mut self, reply: Reply) -> bool {
        let orders = self.awaited.take().unwrap_or_default();
        if std::mem::replace(&mut self.timeline.sought_s, reply.sought_s).is_some() || orders.iter().any(Order::jumps) {
            self.pace.forget();
        }
        if orders
            .iter()
            .any(|order| matches!(order, Order::Restart | Order::Reload | Order::Try | Order::Switch { .. }))
        {
            self.timeline.forget();
        }
        match reply.report.filter(|_| !self.reporting.is_cancelled.load(Ordering::Relaxed)) {
            Some(Ok(page)) => {
                let opened = open::that_detached(std::path::absolute(&page).unwrap_or(page.clone()));
                self.refusal = opened
                    .err()
                    .map(|cause| ("No browser could be started.", format!("{cause}\n  open {}", page.display())));
                self.report = Some(page);
            }
            Some(Err(error)) => self.refusal = Some(("There is no report.", error.to_string())),
            None => {}
        }
        if orders.contains(&Order::SaveSwitches) {
            self.refusal = reply.not_saved.map(|text| ("The events were not saved.", text));
            if self.refusal.is_none() && !self.switches.is_empty() {
                self.watcher.catch_up();
                self.has_saved = true;
            }
        }
        if let Some(picked) = reply.picked {
            (self.chosen, self.is_following) = (picked, self.is_following && picked.is_some());
        }
        (self.counts, self.switches) = (reply.counts, reply.switches);
        (self.is_over, self.failure) = (reply.is_over, reply.failure);
        // A reloaded scene is adopted only together with a moment of its own, so that their exits and routes match.
        let Some(moment) = reply.moment else { return false };
        self.pace.note(moment.time_s);
        self.moment = moment;
        match reply.loaded {
            Some(Ok(subject)) => {
                self.has_saved &= !orders.contains(&Order::Reload);
                self.adopt(subject);
                return true;
            }
            Some(Err(error)) if !orders.contains(&Order::Reload) => {
                (self.trial, self.refusal) =
                    (self.shown_trial.clone(), Some(("This cannot be tried here.", error.to_string())));
            }
            Some(Err(error)) => {
                self.fault = Some(error.to_string());
                self.watcher.watch_neighbours();
            }
            None => {}
        }
        false
    }

    fn adopt(&mut self, subject: Subject) {
        let (old, new) = (self.subject.site(), subject.site());
        self.camera.centre = {
            let centre = self.camera.centre;
            new.local(old.origin_at(centre).in_plan(centre), old.floor_name(centre))
        };
        if self.camera.visible().distance(new.bounds.centre()) > new.bounds.size().length() {
            (self.fitted, self.look.area) = (Some(new.bounds), None);
        } else if self.fitted.is_some() {
            self.fitted = Some(if self.is_following || self.look.area.is_some() || self.look.floor.is_some() {
                self.look.framed(&subject)
            } else {
                new.bounds
            });
        }
        self.watcher.watch(subject.files());
        if self.look.colouring != Colouring::Clothes && !subject.colourings().contains(&self.look.colouring) {
            self.look.colouring = Default::default();
        }
        self.chosen = self.chosen.filter(|&id| subject.has_person(id));
        // The user's pending commands are dropped, except a reload or a trial, since clicks were aimed at the old plan.
        self.orders.retain(|order| matches!(order, Order::Reload | Order::Try));
        self.shows_warnings |= subject.warnings() != self.subject.warnings();
        self.look.floor.take_if(|name| subject.site().floors.iter().all(|floor| floor.name != *name));
        (self.subject, self.fault, self.refusal, self.shown_trial) = (subject, None, None, self.trial.clone());
    }
}
