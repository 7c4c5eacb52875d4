//! A fire as people meet it: smoke, heat and gases over the walkable ground, from FDS or by timetables.
//!
//! A *channel* is one hazard from one source. Its values are *severities*, which are zero in clean air. Each spot of the
//! ground has a *stencil* that says which of the values it reads. Where channels of one hazard overlap, the worst counts.

mod cells;
mod fds;
mod knowledge;
mod margins;
mod stages;
mod stay;
mod timetable;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use glam::{DVec2, UVec4};

pub use self::cells::{Cells, covering};
pub use self::knowledge::Knowledge;
pub use self::stages::Stage;
pub use self::stay::{CO_DOSES, Stay};
use crate::error::{Diagnostics, Fault};
use crate::scenario::fire::FireKeys;
use crate::scenario::{Coverage, Hazard, Home, Labelled};
use crate::site::{Named, Region, Site};

/// Four words, each with the index of a value above its weight in the low byte. All zero where there are no data.
pub type Stencil = UVec4;

/// The most values of one channel, whose indices have 24 bits.
const MOST_VALUES: usize = 1 << 24;
/// The extinction coefficient at which a smoke detector responds, in 1/m. It is an optical density of 0.097 per m.
pub const DETECTED: f64 = 0.22;
/// The time from one frame on the device to the next, in s.
pub const FRAME_S: f64 = 1.0;

fn stencil(weighted: [(usize, f64); 4]) -> Stencil {
    weighted.map(|(index, weight)| (index as u32) << 8 | (255.0 * weight).round() as u32).into()
}

/// The index and the weight of each value that a stencil reads.
fn weighted(stencil: Stencil) -> impl Iterator<Item = (usize, f32)> {
    let words = stencil.to_array().into_iter().filter(|word| word & 255 != 0);
    words.map(|word| ((word >> 8) as usize, (word & 255) as f32))
}

/// The severities at which a hazard makes a place untenable, and at which it is detected.
fn thresholds(hazard: Hazard, keys: &FireKeys) -> [f32; 2] {
    let limit = keys.limits.conditions.iter().find(|limit| limit.0 == hazard).map(|limit| hazard.severity(limit.1));
    [limit, (hazard == Hazard::Extinction).then_some(DETECTED)]
        .map(|threshold| threshold.unwrap_or(f64::INFINITY) as f32)
}

pub struct Channel {
    pub hazard: Hazard,
    /// The stencil of each spot. Channels may share them.
    pub stencils: Arc<Vec<Stencil>>,
    /// The number of its values.
    pub count: usize,
    /// For each value, when it first reaches each of the `thresholds`, in s.
    reached_s: Vec<[f32; 2]>,
    source: Source,
}

enum Source {
    Slices(fds::Slices),
    /// For each value, the courses of which it is the worst.
    Timetables(Vec<Vec<timetable::Course>>),
}

impl Channel {
    fn fill(&self, time_s: f64, values: &mut [f32]) -> Result<(), Fault> {
        match &self.source {
            Source::Slices(slices) => return slices.fill(time_s, values),
            Source::Timetables(all) => {
                for (value, courses) in values.iter_mut().zip(all) {
                    *value = courses.iter().map(|course| course.at(time_s)).fold(0.0, f64::max) as f32;
                }
            }
        }
        Ok(())
    }

    /// When any value that a spot reads first reaches the threshold with this index, in s.
    fn first_s(&self, spot: usize, threshold: usize) -> f32 {
        weighted(self.stencils[spot]).map(|(value, _)| self.reached_s[value][threshold]).fold(f32::INFINITY, f32::min)
    }

    /// The name of FDS's quantity. `None` for a timetable.
    pub fn quantity(&self) -> Option<&str> {
        if let Source::Slices(slices) = &self.source { Some(&slices.quantity) } else { None }
    }
}

pub struct Fire {
    pub cells: Cells,
    pub channels: Vec<Channel>,
    /// When the data of FDS end, on the run's clock, in s.
    pub end_s: Option<f64>,
    /// For each patch, when it first becomes untenable, in s, and by what.
    pub available: Vec<Option<(f64, Hazard)>>,
    pub knowledge: Vec<Knowledge>,
    /// The hazards that the limits need, and that nothing gives.
    pub missing: Vec<Hazard>,
    pub stages: Vec<Stage>,
    /// For each floor, the lowest and the highest height above its ground at which FDS's slices are read, in m.
    pub heights_m: Vec<Option<[f64; 2]>>,
    /// The start in s and the values of the frames that were asked for last, which all runs of a batch need in turn.
    latest: Mutex<Option<(f64, Arc<Vec<f32>>)>>,
}

impl Fire {
    /// Reads and checks the fire's data, and adds its files to `inputs`. `duration_s` is the longest that a run may last.
    pub fn read(
        keys: &FireKeys,
        (site, zones): (&Site, &[Named<Region>]),
        (home, inputs): (&Home, &mut Vec<(PathBuf, String)>),
        duration_s: f64,
        diagnostics: &Diagnostics,
    ) -> Result<Self, Fault> {
        let cells = Cells::over(site);
        let covers = Vec::from_iter(keys.zones.iter().map(|zone| cells.reached_from(&zone.coverage, site, zones)));
        if let Some((zone, _)) = keys.zones.iter().zip(&covers).find(|(_, cover)| !cover.contains(&true)) {
            let problem =
                format!("covers none of the points, {} m apart, at which the fire is read", cells.grid.cell_m);
            return Err(zone.label.fault(problem, "widen its zone"));
        }
        let is_unaffected = cells.within(keys.unaffected.as_ref().unwrap_or(&Coverage::default()), site, zones);
        let needs_no_slice = |spot: usize| is_unaffected[spot] || covers.iter().any(|cover| cover[spot]);
        let read = |named: &Labelled<String>| {
            fds::read((&home.join(&named.value), named), keys, (site, &cells), needs_no_slice, diagnostics)
        };
        let (mut channels, end_s, heights_m) = match keys.fds.as_ref().map(read).transpose()? {
            Some(case) => {
                inputs.extend(case.files);
                (case.channels, Some(case.end_s), case.heights_m)
            }
            None => (Vec::new(), None, Vec::new()),
        };
        let of_fds = channels.len();
        channels.extend(timetable::channels(keys, &covers));
        // A timetable for one room does not make up for a slice that FDS lacks.
        let sources = if end_s.is_some() { &channels[..of_fds] } else { &channels[..] };
        let is_missing = |hazard: &Hazard| !sources.iter().any(|channel| channel.hazard.is_like(*hazard));
        let missing = Vec::from_iter(keys.needed().into_iter().filter(is_missing));

        let mut knowledge = vec![Knowledge::Always; cells.patches.len()];
        let of_spots = knowledge::of_spots(keys, (&channels[..of_fds], &missing), &covers, &is_unaffected);
        for (own, &patch) in of_spots.into_iter().zip(&cells.patch_of_spot) {
            knowledge[patch as usize] = own.max(knowledge[patch as usize]);
        }
        let available = available_times(&cells, &channels);
        let mut fire = Self {
            cells,
            channels,
            end_s,
            available,
            knowledge,
            missing,
            stages: Vec::new(),
            heights_m,
            latest: Mutex::default(),
        };
        if keys.avoidance_m > 0.0 && fire.gives(|hazard| hazard == Hazard::Extinction) {
            let rows = keys.zones.iter().flat_map(|zone| &zone.courses).flat_map(|(_, rows)| rows);
            let last_s = rows.map(|row| row[0]).fold(end_s.unwrap_or(0.0), f64::max);
            fire.stages = stages::stages(&fire, last_s.min(duration_s))?;
        }
        fire.advise(keys, site, diagnostics);
        Ok(fire)
    }

    fn advise(&self, keys: &FireKeys, site: &Site, diagnostics: &Diagnostics) {
        if !self.missing.is_empty() {
            let names = Vec::from_iter(self.missing.iter().map(|hazard| hazard.name())).join(", ");
            let remedy = "add them, or set the `limits` that need them to false, as in limits = { toxic_dose = false }";
            diagnostics
                .warn(keys.label.fault(format!("has no data of {names}, so no run can be shown to be safe"), remedy));
        }
        let lacking = self.cells.patches.iter().zip(&self.knowledge).filter(|(_, known)| **known == Knowledge::Lacking);
        let lacking = Vec::from_iter(lacking.map(|(patch, _)| patch));
        if let Some(middle) = lacking.get(lacking.len() / 2) {
            let (area_m2, place) =
                (lacking.iter().map(|patch| patch.area_m2).sum::<f64>(), site.show(self.cells.spots[middle.spot]));
            diagnostics.warn(keys.label.fault(
                format!("lacks data for {area_m2:.1} m2 of the ground, as at {place}, so nobody there can be shown to be safe"),
                match keys.fds {
                    Some(_) => "check its `offset`, widen the slices, or list the floors, zones or rooms that stay clean as `unaffected`",
                    None => "give each timetable all that the others have, as in temperature = 20 for air that stays cool",
                },
            ));
        }
    }

    pub fn gives(&self, is_wanted: impl Fn(Hazard) -> bool) -> bool {
        self.channels.iter().any(|channel| is_wanted(channel.hazard))
    }

    /// The number of values in one frame, which holds those of one channel after another.
    pub fn frame_values(&self) -> usize {
        self.channels.iter().map(|channel| channel.count).sum()
    }

    /// `count` frames that are `FRAME_S` apart.
    pub fn frames(&self, start_s: f64, count: usize) -> Result<Arc<Vec<f32>>, Fault> {
        let mut latest = self.latest.lock().expect("reading frames does not panic");
        if let Some((_, values)) = latest.as_ref().filter(|(own_s, _)| *own_s == start_s) {
            return Ok(values.clone());
        }
        let mut values = vec![0.0; count * self.frame_values()];
        let mut rest = &mut values[..];
        for time_s in (0..count).map(|frame| start_s + frame as f64 * FRAME_S) {
            for channel in &self.channels {
                channel.fill(
                    time_s,
                    rest.split_off_mut(..channel.count).expect("the frames have room for all channels"),
                )?;
            }
        }
        Ok(latest.insert((start_s, values.into())).1.clone())
    }

    /// The severity of a hazard at a time in s, at the spots with these indices.
    pub fn severities(
        &self,
        hazard: Hazard,
        time_s: f64,
        spots: impl Iterator<Item = usize> + Clone,
    ) -> Result<Vec<f32>, Fault> {
        let mut worst = vec![0.0; spots.clone().count()];
        for channel in self.channels.iter().filter(|channel| channel.hazard == hazard) {
            let mut values = vec![0.0; channel.count];
            channel.fill(time_s, &mut values)?;
            for (worst, spot) in worst.iter_mut().zip(spots.clone()) {
                let add = |[sum, weights]: [f32; 2], (value, weight): (usize, f32)| {
                    [sum + weight * values[value], weights + weight]
                };
                let [sum, weights] = weighted(channel.stencils[spot]).fold([0.0; 2], add);
                *worst = f32::max(*worst, sum / weights.max(1.0));
            }
        }
        Ok(worst)
    }

    /// The extinction coefficient over each patch at a time in s, in 1/m.
    pub fn extinctions(&self, time_s: f64) -> Result<Vec<f32>, Fault> {
        self.severities(Hazard::Extinction, time_s, self.cells.patches.iter().map(|patch| patch.spot))
    }

    /// When smoke is first detected in some floors and zones, in s. `zones` are all those of the scene.
    pub fn detection_s(&self, coverage: &Coverage, site: &Site, zones: &[Named<Region>]) -> Option<f64> {
        let covers = covering(coverage, site, zones);
        let mut spots = Vec::from_iter((0..self.cells.spots.len()).filter(|&spot| covers(self.cells.spots[spot])));
        // The zone of a single detector may be too small to hold a spot.
        if spots.is_empty() {
            let middle = |&zone: &usize| zones[zone].shape.corners()[0].iter().sum::<DVec2>() / 3.0;
            spots.extend(coverage.zones.iter().map(middle).filter_map(|middle| self.cells.spot_at(middle)));
        }
        let times_s =
            spots.into_iter().flat_map(|spot| self.channels.iter().map(move |channel| channel.first_s(spot, 1)));
        times_s.filter(|time_s| time_s.is_finite()).reduce(f32::min).map(f64::from)
    }
}

/// For each patch, when it first becomes untenable, in s, and by what.
fn available_times(cells: &Cells, channels: &[Channel]) -> Vec<Option<(f64, Hazard)>> {
    let mut available = vec![None; cells.patches.len()];
    for (spot, patch) in cells.patch_of_spot.iter().map(|&patch| patch as usize).enumerate() {
        for channel in channels {
            let first_s = f64::from(channel.first_s(spot, 0));
            if first_s < available[patch].map_or(f64::INFINITY, |(earlier_s, _)| earlier_s) {
                available[patch] = Some((first_s, channel.hazard));
            }
        }
    }
    available
}

/// How much of the ground smoke of this extinction coefficient hides in pictures, from 0 to 1. People show through the thickest.
pub fn opacity(extinction: f32) -> f32 {
    0.7 * (1.0 - (-1.5 * extinction).exp())
}
