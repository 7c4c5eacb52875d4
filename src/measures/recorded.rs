//! The measures of a recording, by the definitions that the GPU uses for a run.

use glam::DVec2;
use rayon::prelude::*;

use super::local::{self, Seen};
use super::{CellSums, Clearing, Crossings, Grid, Journey, Maps, Measures, Setting, Spent, ZoneSeries};
use crate::geometry::Segment;
use crate::site::Region;
use crate::site::walls::Walls;
use crate::trajectories::{Recording, Track};

/// The body radius with which recorded people are drawn, in m.
const RADIUS: f32 = 0.15;
/// A recorded person counts as leaving by an exit if their path ends within this distance of the exit, in m, plus the
/// distance that they walk from one sample to the next.
const AT_EXIT: f64 = 1.0;
/// The most time intervals that the series of all zones together may have. Each interval is one frame of the recording,
/// or several if this limit would be passed.
const MOST_ZONE_INTERVALS: f64 = 4e6;

/// The measures of a recording, whose positions must be in the local coordinates of `setting.site`. Each sample counts
/// for the time up to the next sample, and a track's last sample for the recording's `interval_s`.
impl Recording {
    fn end_s(&self) -> f64 {
        self.span_s[1] + self.interval_s
    }

    /// For each sample of a track: its time, its position, and the time spent and distance walked that it counts for.
    fn spending<'a>(&'a self, track: &'a Track) -> impl Iterator<Item = (f64, DVec2, Spent)> + 'a {
        track.samples.iter().enumerate().map(move |(index, sample)| {
            let time_s = track.samples.get(index + 1).map_or(self.interval_s, |next| next.time_s - sample.time_s);
            (
                sample.time_s,
                sample.position,
                Spent { time_s, waiting_s: 0.0, distance_m: time_s * self.velocity(track, index).length() },
            )
        })
    }

    /// What the recording shows of each person, line and zone. Delays are counted against `free_speed`, in m/s.
    pub fn measures(&self, setting: &Setting<'_>, free_speed: f64) -> Measures {
        let people: Vec<&[Track]> = self.tracks.chunk_by(|a, b| a.id == b.id).collect();
        let intervals = (self.end_s() - self.span_s[0]) / self.interval_s * setting.zones.len() as f64;
        let interval_s = self.interval_s * (intervals / MOST_ZONE_INTERVALS).ceil();
        Measures {
            is_over: true,
            floors: Vec::new(),
            usage: Default::default(),
            safety: Default::default(),
            behaviour: Default::default(),
            start_s: self.span_s[0],
            end_s: self.end_s(),
            journeys: people.par_iter().map(|tracks| self.journey(tracks, setting, free_speed)).collect(),
            lines: setting.lines.par_iter().map(|line| crossings(&people, line.shape)).collect(),
            zones: setting.zones.par_iter().map(|zone| self.zone(&zone.shape, interval_s)).collect(),
        }
    }

    fn journey(&self, tracks: &[Track], setting: &Setting<'_>, free_speed: f64) -> Journey {
        let track = &tracks[tracks.len() - 1];
        let (last, index) = (track.samples[track.samples.len() - 1], track.samples.len() - 1);
        let reach = AT_EXIT + self.interval_s * self.velocity(track, index).length();
        let exits = (0..).zip(setting.exits).map(|(index, exit)| (index, exit.shape.distance(last.position)));
        let exit = exits.filter(|&(_, distance)| distance <= reach).min_by(|a, b| a.1.total_cmp(&b.1));
        let walked = |track| self.spending(track).take(track.samples.len() - 1).map(|(.., spent)| spent.distance_m);
        Journey {
            id: tracks[0].id,
            crowd: 0,
            profile: 0,
            exit: exit.map(|(index, _)| index),
            radius_m: RADIUS,
            free_speed_m_per_s: free_speed as f32,
            start_s: tracks[0].samples[0].time_s,
            unwarned_s: 0.0,
            pre_movement_s: Some(0.0),
            end_s: Some(last.time_s),
            distance_m: tracks.iter().flat_map(walked).sum(),
        }
    }

    fn zone(&self, zone: &Region, interval_s: f64) -> ZoneSeries {
        let (start_s, end_s) = (self.span_s[0], self.end_s());
        let mut intervals = vec![Spent::default(); ((end_s - start_s) / interval_s).round().max(1.0) as usize];
        let (bounds, last, mut last_s) = (zone.bounds(), intervals.len() - 1, None::<f64>);
        for (time_s, position, spent) in self.tracks.iter().flat_map(|track| self.spending(track)) {
            if bounds.distance(position) == 0.0 && zone.contains(position) {
                intervals[(((time_s - start_s) / interval_s + 1e-6) as usize).min(last)] += spent;
                last_s = Some(last_s.map_or(time_s, |last_s| last_s.max(time_s)));
            }
        }
        let clearing = match last_s {
            None => Clearing::Unused,
            Some(last_s) if last_s < self.span_s[1] => Clearing::At(crate::error::rounded(last_s + self.interval_s)),
            Some(_) => Clearing::Occupied,
        };
        ZoneSeries { area_m2: zone.area_m2(), start_s, end_s, interval_s, intervals, clearing }
    }

    /// The recording's maps. `walls` bound the ground that local densities are taken over.
    pub fn maps(&self, setting: &Setting<'_>, walls: &Walls) -> Maps {
        let (site, grid, start_s) = (setting.site, Grid::over(setting.site.bounds), self.span_s[0]);
        let mut cells = vec![CellSums::default(); grid.count()];
        let is_on_map = |position: DVec2| site.bounds.distance(position) == 0.0;
        let mut seen = Vec::new();
        for track in &self.tracks {
            self.spending(track)
                .filter(|&(_, position, _)| is_on_map(position))
                .for_each(|(_, position, spent)| cells[grid.index_at(position)].spent += spent);
            for (turn, index, position) in
                track.resampled(start_s, local::INTERVAL_S).filter(|&(.., position)| is_on_map(position))
            {
                let is_under_way =
                    track.samples[index].time_s - track.samples[0].time_s >= local::GETTING_GOING_S - 1e-6;
                seen.push((turn, Seen { position, velocity: self.velocity(track, index), is_under_way }));
            }
        }
        seen.sort_by_key(|&(turn, _)| turn);
        for moment in seen.chunk_by(|a, b| a.0 == b.0) {
            let everyone: Vec<Seen> = moment.iter().map(|&(_, seen)| seen).collect();
            local::sample(&everyone, start_s + moment[0].0 as f64 * local::INTERVAL_S, walls, grid, &mut cells);
        }
        Maps::new(grid, cells, &site.ground, self.end_s() - start_s)
    }
}

/// Counts the crossings of a line. A position exactly on the line counts as on one side of it, so someone who pauses
/// there is not counted twice.
fn crossings(people: &[&[Track]], line: Segment) -> Crossings {
    let mut counted = Crossings::default();
    for tracks in people {
        let mut first_s = None;
        for [from, to] in tracks.iter().flat_map(|track| track.samples.array_windows()) {
            let (step, was_left) = (Segment { a: from.position, b: to.position }, is_left(line, from.position));
            if was_left != is_left(line, to.position) && is_left(step, line.a) != is_left(step, line.b) {
                *(if was_left { &mut counted.forward } else { &mut counted.backward }) += 1;
                first_s.get_or_insert(to.time_s);
            }
        }
        counted.first_s.extend(first_s);
    }
    counted.first_s.sort_by(f64::total_cmp);
    counted
}

/// Whether a point is left of a line. As on the GPU, a point exactly on the line counts as slightly east of it, or as
/// slightly north of a line that runs east to west.
fn is_left(line: Segment, point: DVec2) -> bool {
    let (side, along) = (line.side(point), line.along());
    side > 0.0 || (side == 0.0 && (along.y < 0.0 || (along.y == 0.0 && along.x > 0.0)))
}
