//! Where a run stands, and who is stuck.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where a run stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// People are still on their way.
    Running,
    /// Everyone who is meant to leave has left. People who only stand or roam, are in a refuge or have fallen may remain.
    Complete,
    /// The scenario's `duration` has passed.
    TimeLimit,
    /// Nobody has made progress for the scenario's `stall_after` seconds.
    Stalled,
    /// The user stopped the run.
    Interrupted,
}

/// Writes the status as it is spelt in `summary.json`.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The time and the head counts, which are known without reading anyone back.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Simulated time, in s.
    pub time_s: f64,
    /// People who have entered, with those who were there at the start.
    pub entered: u32,
    /// People who have left through an exit.
    pub left: u32,
    /// People who walk and have yet to leave, with those who have yet to enter.
    pub to_leave: u32,
}

/// Someone who is due to move and makes no progress, or who finds no room to enter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stuck {
    /// The person's id, counted from 1 in the order of the scenario.
    pub id: u32,
    /// The person's x in the plan's coordinates, in m.
    pub x: f64,
    /// The person's y in the plan's coordinates, in m.
    pub y: f64,
    /// The name of the person's floor, if the plan has several floors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<String>,
    /// Why the person makes no progress.
    pub cause: StallCause,
}

impl Stuck {
    /// The person's position as text, with their floor if the plan has several floors.
    pub fn place(&self) -> String {
        format!("({:.2}, {:.2}){}", self.x, self.y, crate::error::on_floor(self.floor.as_deref()))
    }
}

/// Why someone is stuck.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StallCause {
    /// They have a route, but the model does not get them past people or walls.
    Blocked,
    /// No open exit of theirs can be reached from where they are.
    NoRoute,
    /// The person is due to enter, and their starting spot is taken.
    NoRoom,
    /// Something that is shut bars the way to the next goal of their errands.
    NoWayToTarget,
    /// Something that is shut bars the way to the next service or place of their journey.
    NoWayToStop,
    /// The person has joined the queue of a service, and the head of the queue cannot reach the service.
    InQueue,
    /// The person waits for an alarm that nothing will trigger.
    NoAlarm,
    /// The person can reach no exit, and every refuge that they can reach is full.
    RefugeFull,
    /// The person needs help, and no helper can fetch them.
    NoHelp,
    /// The last train has left without the person.
    NoTrain,
}

/// Writes the cause as a phrase about the person, such as "can reach no open exit".
impl fmt::Display for StallCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Blocked => "does not get past the people or walls there with this model",
            Self::NoRoute => "can reach no open exit",
            Self::NoWayToTarget => "has no open way to the next target of their errands",
            Self::NoWayToStop => "has no open way to the next service or place of their journey",
            Self::InQueue => "is in a queue whose head does not get to the service",
            Self::NoAlarm => "waits for an alarm that is never triggered",
            Self::RefugeFull => "can reach no exit, and finds no room in a refuge",
            Self::NoHelp => "needs help, and no helper can take them out",
            Self::NoTrain => "has missed the last train",
            Self::NoRoom => "finds no room to enter",
        })
    }
}
