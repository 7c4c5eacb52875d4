//! How fast simulated time is meant to pass, and how fast it does.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// The playback speeds that the keyboard steps through, as multiples of real time.
pub const SPEEDS: [f64; 13] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 120.0, 600.0, 3600.0, f64::INFINITY];
/// The shortest wall-clock time between two requests for a new moment, except at full speed.
const LEAST_INTERVAL: Duration = Duration::from_millis(12);
/// The real-time factor is averaged over about this much wall-clock time.
const WINDOW: Duration = Duration::from_millis(1500);

pub struct Pace {
    pub speed: f64,
    pub is_playing: bool,
    /// When `give` was last called, unless playback has paused or jumped since.
    given_at: Option<Instant>,
    reached: VecDeque<(Instant, f64)>,
    frames: VecDeque<Instant>,
}

impl Pace {
    pub fn new(speed: f64, is_playing: bool) -> Self {
        Self { speed, is_playing, given_at: None, reached: VecDeque::new(), frames: VecDeque::new() }
    }

    pub fn faster(&mut self) {
        self.speed = SPEEDS.into_iter().find(|&speed| speed > self.speed).unwrap_or(self.speed);
    }

    pub fn slower(&mut self) {
        self.speed = SPEEDS.into_iter().rfind(|&speed| speed < self.speed).unwrap_or(self.speed);
    }

    /// When `give` should next be called to advance the simulated time.
    pub fn due(&self) -> Instant {
        self.given_at.filter(|_| self.speed.is_finite()).map_or_else(Instant::now, |given_at| given_at + LEAST_INTERVAL)
    }

    /// The simulated seconds to advance by, for the wall-clock time since the last call. A simulation that falls behind
    /// does not catch up later.
    pub fn give(&mut self) -> f64 {
        self.given_at
            .replace(Instant::now())
            .map_or(0.0, |given_at| self.speed * given_at.elapsed().as_secs_f64().max(1e-6))
    }

    /// Forgets when `give` was last called, and the samples for the rates, after a pause or a jump in time.
    pub fn forget(&mut self) {
        (self.given_at, self.reached, self.frames) = Default::default();
    }

    pub fn note(&mut self, time_s: f64) {
        self.reached.push_back((Instant::now(), time_s));
        while self.reached.len() > 2 && self.reached[0].0.elapsed() > WINDOW {
            self.reached.pop_front();
        }
    }

    pub fn note_frame(&mut self) {
        self.frames.push_back(Instant::now());
        while self.frames.len() > 2 && self.frames[0].elapsed() > WINDOW {
            self.frames.pop_front();
        }
    }

    /// The frames that have lately been drawn in a second.
    pub fn frame_rate(&self) -> f64 {
        let taken = self
            .frames
            .front()
            .zip(self.frames.back())
            .map(|(first, last)| *last - *first)
            .filter(|taken| !taken.is_zero());
        taken.map_or(0.0, |taken| (self.frames.len() - 1) as f64 / taken.as_secs_f64())
    }

    pub fn real_time_factor(&self) -> Option<f64> {
        let ((began, from_s), (ended, to_s)) = self.reached.front().zip(self.reached.back())?;
        let taken = *ended - *began;
        (taken > WINDOW / 5).then(|| (to_s - from_s) / taken.as_secs_f64())
    }
}
