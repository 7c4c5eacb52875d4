//! The queue of those who need a route of their own, which kernels fill and the host answers.

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use super::ledger::{BY_JAMS, shared_constants};
use super::replica::Replica;
use crate::error::Result;
use crate::site::lattice::to_metres;

shared_constants! { WGSL:
    REQUEST_WORDS = 9;

    // The reasons.
    #[expect(dead_code, reason = "it needs nothing beside the usual answer")]
    GOING_ON = 0;
    /// With where they last saw their way-point.
    LOST = 1;
    /// Both with the middle of the jam.
    JAMMED = 2;
    GOAL_TAKEN = 3;
    /// With where their companions wait.
    AWAITED = 4;
}

/// From one review of everyone's way to the next, in s.
const REVIEW_INTERVAL_S: f64 = 1.0;

pub struct Request {
    pub person: u32,
    pub reason: u32,
    pub position: DVec2,
    /// It goes with the reason.
    pub point: DVec2,
    /// Of errands: a bit for each goal that is met, and the goal that they walk to.
    pub met: [u32; 2],
    pub goal: u32,
}

impl Request {
    fn read(&[person, reason, x, y, point_x, point_y, low, high, goal]: &[u32; REQUEST_WORDS as usize]) -> Self {
        let [position, point] = [UVec2::new(x, y), UVec2::new(point_x, point_y)].map(to_metres);
        Self { person, reason, position, point, met: [low, high], goal }
    }
}

/// Runs of words for the asker's record, each with the word of that record at which it starts.
pub type Answer = Vec<(u32, Vec<u32>)>;

impl Replica {
    pub(super) fn review_period(&self) -> Option<u32> {
        (self.scene.requests_per_person() > 0).then(|| self.scene.clock.period(REVIEW_INTERVAL_S))
    }

    pub(super) fn next_review_tick(&self) -> Option<u32> {
        self.review_period().map(|period| self.reviewed_at.saturating_add(period))
    }

    pub(super) fn is_review_due(&self) -> bool {
        self.next_review_tick() == Some(self.tick)
    }

    /// After the kernels `review` and `seek`. No answer depends on another, so the order of the queue does not matter.
    pub(super) fn answer_requests(&mut self) -> Result<()> {
        if !self.is_review_due() {
            return Ok(());
        }
        self.reviewed_at = self.tick;
        let (books, queue) = (&self.books, self.books.layout.requests);
        let count @ 1.. = books.read(queue..queue + 1)?[0] else { return Ok(()) };
        let (words, barriers) =
            (books.read(queue + 1..queue + 1 + count * REQUEST_WORDS)?, self.scene.barriers(&self.conditions));
        let requests = Vec::from_iter(words.as_chunks().0.iter().map(Request::read));
        let answer = |request: &Request| match request.reason {
            AWAITED => self.way_to_companions(request, &barriers),
            _ => self.way_to_goals(request, &barriers),
        };
        let answers: Vec<_> = requests.par_iter().map(answer).collect();
        for (request, answer) in requests.iter().zip(answers) {
            let record = books.layout.person_record(request.person) as u32;
            answer.iter().for_each(|(first, words)| books.write(record + first, words));
        }
        books.write(queue, &[0]);
        if requests.iter().any(|request| request.reason != AWAITED) {
            self.rerouted = BY_JAMS;
        }
        Ok(())
    }
}
