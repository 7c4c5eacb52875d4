//! One run among those that share the device's dispatches, with its features, its events and its status.

use std::sync::Arc;

use super::feature::Features;
use super::run_state::RunState;
use super::scene::Scene;
use super::state::{Counters, StateBuffer};
use super::status::{Progress, Status, Stuck};
use super::tables::surface_words;
use crate::error::Result;
use crate::scenario::{Change, Conditions, Thing};

pub struct Replica {
    pub scene: Arc<Scene>,
    pub(super) run: RunState,
    pub(super) features: Features,
    /// The people who are stuck. Empty unless the replica has stalled.
    pub stuck: Vec<Stuck>,
}

impl Replica {
    /// `features` are the scene's features, after they have been allocated their share of `state`.
    pub(super) fn new(scene: Arc<Scene>, features: Features, state: StateBuffer) -> Self {
        Self {
            run: RunState::new(scene.world.clone(), scene.tables.clone(), scene.solutions.clone(), state),
            scene,
            features,
            stuck: Vec::new(),
        }
    }

    pub fn status(&self) -> Status {
        if self.run.counters.to_leave == 0 {
            Status::Complete
        } else if !self.stuck.is_empty() {
            Status::Stalled
        } else if self.run.tick >= self.scene.duration_ticks {
            Status::TimeLimit
        } else {
            Status::Running
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.status(), Status::Complete | Status::Stalled)
    }

    pub fn progress(&self) -> Progress {
        let RunState { tick, placed, counters: Counters { arrived, left, to_leave, .. }, .. } = self.run;
        Progress { time_s: self.scene.clock.seconds(tick), entered: placed + arrived, left, to_leave }
    }

    pub fn device_name(&self) -> String {
        self.run.state.gpu.name()
    }

    /// The next tick after `now` at which the replica needs the host, as far as that is known.
    pub(super) fn next_call(&self, now: u32) -> Option<u32> {
        if self.run.tick > now {
            return Some(self.run.tick);
        }
        let calls = self.features.iter().filter_map(|feature| feature.next_call(&self.run));
        calls.chain(self.run.next_event_tick()).chain(self.run.rerouting.due).min()
    }

    /// Whether the feature with this index among the scene's features needs the host now.
    pub(super) fn is_calling(&self, feature: usize) -> bool {
        self.features.iter().nth(feature).and_then(|feature| feature.next_call(&self.run)) == Some(self.run.tick)
    }

    pub(super) fn attend_to(&mut self, feature: usize) -> Result<()> {
        let is_calling = self.is_calling(feature);
        self.features
            .iter_mut()
            .nth(feature)
            .filter(|_| is_calling)
            .map_or(Ok(()), |feature| feature.attend(&mut self.run))
    }

    /// Applies the events and the new routes that are due. `written` holds the conditions that the device was told.
    pub(super) fn apply_events(&mut self, written: &Conditions) {
        while self.run.next_event_tick().is_some_and(|tick| tick <= self.run.tick) {
            self.run.conditions.apply(&self.scene.events[self.run.events_done]);
            // Smoke that spreads is no reason to wait longer for people who make no progress.
            if !matches!(self.scene.events[self.run.events_done].change, Change::Smoke(_)) {
                self.run.be_patient_from(self.run.tick);
            }
            self.run.events_done += 1;
        }
        let has_changed = self.run.conditions != *written;
        if has_changed {
            self.write_conditions();
        }
        if has_changed || self.run.rerouting.due == Some(self.run.tick) {
            self.run.reroute();
        }
        self.run.plan_ahead();
    }

    /// Opens or shuts exits, doors or the like on the caller's request, and plans the affected routes afresh.
    pub(super) fn switch(&mut self, things: &[Thing], is_open: bool) {
        let written = self.run.conditions.clone();
        things.iter().for_each(|&thing| *self.run.conditions.is_open(thing) = is_open);
        self.forget_stall();
        self.apply_events(&written);
    }

    /// Clears any stall and restarts the stall timer, since a change by the caller may let people move again.
    pub(super) fn forget_stall(&mut self) {
        self.stuck.clear();
        self.run.be_patient_from(self.run.tick);
    }

    pub(super) fn write_conditions(&self) {
        let RunState { world, tables, state, conditions, .. } = &self.run;
        state.write_table(tables.starts.surfaces as usize, &surface_words(world, conditions));
        self.features.iter().for_each(|feature| feature.write_conditions(&self.run));
    }
}
