//! What a scenario asks: how long it takes to empty, or how it works in normal operation, and over which time.

use super::declared::{Bounds, Key, Kind};
use super::node::Value;
use super::reader::Table;
use super::spec::{Spec, TIME};

/// The length of the window that planners judge a peak by, in s.
const PEAK_S: f64 = 900.0;

pub const STUDY: Key = Key::new(
    "study",
    Kind::Words(&["evacuation", "operation"]),
    "what the results are about; by default operation if people board trains or stay in seats",
);
pub const WINDOW: Key = Key::new(
    "window",
    Kind::Either(&[Kind::Number, Kind::List(&Kind::Number)]),
    "a start and an end to give maps and figures for, or the length of the busiest time; in operation 900",
)
.within(TIME);

/// The part of a run that gets maps and figures of its own.
#[derive(Debug, Clone, Copy)]
pub enum Window {
    /// The time of this length, in s, in which the most people are on their feet.
    Busiest(f64),
    /// From one time to another, in s.
    Between([f64; 2]),
}

impl Spec {
    /// Refuses two rules that would both say when the same people move.
    pub(super) fn refuse_rival_timings(&self, top: &Table<'_>) {
        if !self.alarms.is_empty() && self.building.stands.iter().any(|stand| stand.release_s.is_some()) {
            top.refuse::<()>(
                "has alarms, and a stand with a `release`",
                "remove the release: people rise after the alarm",
            );
        }
        if self.max_inside.is_some() && self.crowds.iter().any(|crowd| crowd.train.is_some()) {
            let remedy = "remove it, since nobody can be kept in a train; meter the entrance with [[gates]]";
            top.refuse::<()>("has `max_inside`, and a crowd that comes by train", remedy);
        }
    }

    /// It needs the crowds.
    pub(super) fn read_study(&mut self, top: &mut Table<'_>) {
        let boards = |exit: usize| self.train_of(exit).is_some();
        let mut crowds = self.crowds.iter();
        let serves =
            crowds.any(|crowd| crowd.stays_seated || crowd.goal.iter().flat_map(|goal| goal.goals()).any(boards));
        let usual = serves && self.fire.is_none() && self.alarms.is_empty();
        self.is_operation =
            top.get("study").and_then(|study| study.word("a kind of study")).map_or(usual, |word| word == 1);
        let given = top.get("window").and_then(|window| {
            if !matches!(window.node.value, Value::List(_)) {
                return window.number_within(Bounds { min: 15.0, ..TIME }).map(Window::Busiest);
            }
            let [from, to] = &window.list("window = [600, 1500]")?[..] else {
                return window.refuse("has the wrong form", "write [start, end] in seconds, or a length such as 900");
            };
            let from_s = from.number_within(Bounds { max: (self.duration_s - 1.0).max(0.0), ..TIME })?;
            Some(Window::Between([from_s, to.number_within(Bounds { min: from_s + 1.0, ..TIME })?]))
        });
        self.window = given.or(self.is_operation.then_some(Window::Busiest(PEAK_S)));
    }
}
