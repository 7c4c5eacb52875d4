//! The verdict on a fire, for one run and over the seeds of an ensemble.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};

use super::clearance::Timeliness;
use crate::error::rounded;
use crate::fire::Fire;
use crate::measures::estimate::Estimate;
use crate::measures::{Dose, Measures, Spread};
use crate::scene::World;

const END_OF_DATA: &str = "end of data";

/// What a fire did to the people of one run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FireSummary {
    /// Too late if anyone was on untenable ground, passed a limit on doses or fell. Undecided if data are lacking, or if
    /// anyone is left outside a refuge.
    pub verdict: Timeliness,
    /// The least margin. `None` if nobody was on ground that ever becomes untenable.
    pub least_margin: Option<LeastMargin>,
    /// The same for each floor that has one, by name.
    pub floors: BTreeMap<String, LeastMargin>,
    /// The ground on which someone was after it had become untenable, in m2.
    pub failing_m2: f64,
    /// The sum of margin times area over that ground, in m2 s.
    pub failing_m2_s: f64,
    /// The ground on which someone was with no data of the fire, in m2.
    pub uncovered_m2: f64,
    /// The ground on which someone was after the end of its data, in m2.
    pub outlasted_m2: f64,
    /// The hazards that the limits need, and that the fire does not give.
    pub missing: Vec<String>,
    /// People's fractional effective doses of toxic gases. `None` if the fire gives no gas.
    pub toxic_dose: Option<Spread>,
    /// Their doses of heat. `None` if the fire gives no heat.
    pub heat_dose: Option<Spread>,
    /// The highest fractional concentration of irritants that each met. `None` if the fire gives none.
    pub irritants: Option<Spread>,
    /// The limits on those three, in their order. Each is `None` if it is dropped.
    pub dose_limits: [Option<f64>; 3],
    /// The number of people who passed a limit on any of those three.
    pub over_limits: u32,
    /// When anyone's dose first reached 1, in s.
    pub first_incapacitated_s: Option<f64>,
    /// The number of people who fell.
    pub fallen: u32,
    /// The required time of each patch of ground, packed. Ensembles need it for their maps, also after a resume.
    packed_times: String,
}

/// The place at which the available time exceeds the required time by least.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LeastMargin {
    /// The available time less the required time, in s.
    pub margin_s: f64,
    /// When the place becomes untenable, in s.
    pub available_s: f64,
    /// The last time at which anyone was there, in s.
    pub required_s: f64,
    /// What makes it untenable, such as `extinction`. With `end of data` it is tenable for as long as FDS gives it, and
    /// the margin is at least this.
    pub hazard: String,
    /// Its coordinates and its floor, as text.
    pub place: String,
}

/// What a fire did in all runs of a variant.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FireOutcome {
    /// The worst verdict of any run.
    pub verdict: Timeliness,
    /// The number of runs that were too late.
    pub late: u32,
    /// The least margin of any run.
    pub least_margin: Option<LeastMargin>,
    /// The same for each floor that has one, by name.
    pub floors: BTreeMap<String, LeastMargin>,
    /// The least margins of the runs, in s. `None` unless each has one.
    pub margin_s: Option<Estimate>,
    /// The highest toxic dose of anyone in any run.
    pub toxic_dose: Option<f64>,
    /// The highest heat dose, likewise.
    pub heat_dose: Option<f64>,
    /// The highest fractional concentration of irritants, likewise.
    pub irritants: Option<f64>,
    /// The limits on those three, in their order.
    pub dose_limits: [Option<f64>; 3],
    /// The most people who fell in one run.
    pub fallen: u32,
    /// Why a run cannot be shown to be safe, for each such reason.
    pub doubts: Vec<String>,
}

impl LeastMargin {
    /// The margin with its unit, as in "12.0 s" or "at least 12.0 s".
    pub(crate) fn shown(&self) -> String {
        format!("{}{:.1} s", if self.hazard == END_OF_DATA { "at least " } else { "" }, self.margin_s)
    }
}

impl FireSummary {
    pub(super) fn of(world: &World, measures: &Measures) -> Option<Self> {
        let (fire, limits, doses) = (world.fire.as_ref()?, &world.spec.fire.as_ref()?.limits, &measures.safety.doses);
        let required_s = required_times(world, fire, measures);
        let least_on = |floor: usize| {
            let is_on_floor =
                |patch: usize| world.site.atlas.floor_at(fire.cells.spots[fire.cells.patches[patch].spot]) == floor;
            let own = Vec::from_iter(
                required_s.iter().enumerate().map(|(patch, time_s)| time_s.filter(|_| is_on_floor(patch))),
            );
            let (margin_s, patch) = fire.margins(&own).least?;
            let hazard = if margin_s < 0.0 { Some(fire.available[patch]?.1) } else { fire.tenable_until(patch)?.1 };
            let least = LeastMargin {
                margin_s: rounded(margin_s),
                available_s: rounded(own[patch]? + margin_s),
                required_s: rounded(own[patch]?),
                hazard: hazard.map_or(END_OF_DATA, |hazard| hazard.name()).into(),
                place: world.site.show(fire.cells.spots[fire.cells.patches[patch].spot]),
            };
            Some((world.site.floors[floor].name.clone(), least))
        };
        let (floors, all) =
            (BTreeMap::from_iter((0..world.site.floors.len()).filter_map(least_on)), fire.margins(&required_s));
        let is_over_limit = |dose: &&Dose| {
            let pairs =
                [(dose.toxic, limits.toxic_dose), (dose.heat, limits.heat_dose), (dose.irritants, limits.irritants)];
            pairs.into_iter().any(|(own, limit)| limit.is_some_and(|limit| own > limit))
        };
        let [has_gas, has_heat, has_irritants, _] = measures.safety.are_given;
        let spread = |is_given: bool, of: fn(&Dose) -> f64| Spread::of(doses.iter().map(of)).filter(|_| is_given);
        let is_left = measures.journeys.iter().any(|one| one.end_s.is_none() && !measures.safety.is_in_refuge(one.id));
        let mut summary = Self {
            verdict: Timeliness::InTime,
            least_margin: least(floors.values()),
            floors,
            failing_m2: rounded(all.failing_m2),
            failing_m2_s: rounded(all.failing_m2_s),
            uncovered_m2: rounded(all.uncovered_m2),
            outlasted_m2: rounded(all.outlasted_m2),
            missing: fire.missing.iter().map(|hazard| hazard.name().into()).collect(),
            toxic_dose: spread(has_gas, |dose| dose.toxic),
            heat_dose: spread(has_heat, |dose| dose.heat),
            irritants: spread(has_irritants, |dose| dose.irritants),
            dose_limits: [limits.toxic_dose, limits.heat_dose, limits.irritants],
            over_limits: doses.iter().filter(is_over_limit).count() as u32,
            first_incapacitated_s: doses.iter().filter_map(|dose| dose.incapacitated_s).reduce(f64::min).map(rounded),
            fallen: doses.iter().filter(|dose| dose.fell_s.is_some()).count() as u32,
            packed_times: pack(&required_s),
        };
        if all.failing_m2 > 0.0 || summary.over_limits + summary.fallen > 0 {
            summary.verdict = Timeliness::TooLate;
        } else if is_left || !measures.is_over || all.uncovered_m2 + all.outlasted_m2 > 0.0 || !fire.missing.is_empty()
        {
            summary.verdict = Timeliness::Undecided;
        }
        Some(summary)
    }

    /// For each patch, the latest required time of any of these runs, in s.
    pub(crate) fn latest_times<'a>(runs: impl Iterator<Item = &'a Self>, patches: usize) -> Vec<Option<f64>> {
        let mut latest = vec![0; patches];
        for run in runs {
            latest
                .iter_mut()
                .zip(unpack(&run.packed_times).unwrap_or_default())
                .for_each(|(most, own)| *most = own.max(*most));
        }
        latest.into_iter().map(|hundredths| (hundredths > 0).then(|| f64::from(hundredths) / 100.0)).collect()
    }
}

impl FireOutcome {
    /// Sums up runs of one fire. `None` without runs.
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a FireSummary>) -> Option<Self> {
        let runs = Vec::from_iter(runs);
        let most = |of: fn(&FireSummary) -> Option<f64>| runs.iter().filter_map(|run| of(run)).reduce(f64::max);
        let on_floor = |name: &String| Some((name.clone(), least(runs.iter().filter_map(|run| run.floors.get(name)))?));
        let floors = std::collections::BTreeSet::from_iter(runs.iter().flat_map(|run| run.floors.keys()));
        let margins_s: Option<Vec<_>> = runs.iter().map(|run| Some(run.least_margin.as_ref()?.margin_s)).collect();
        let area = |of, words: &str| {
            most(of).filter(|&m2| m2 > 0.0).map(|m2| format!("people were on {m2:.1} m² of ground {words}"))
        };
        let doubts = [
            Some(&runs.first()?.missing)
                .filter(|all| !all.is_empty())
                .map(|all| format!("the fire has no data of {}", all.join(", "))),
            area(|run| Some(run.uncovered_m2), "that has no data of the fire"),
            area(|run| Some(run.outlasted_m2), "after the fire's data had ended"),
        ];
        let (mut doubts, verdict) =
            (Vec::from_iter(doubts.into_iter().flatten()), runs.iter().map(|run| run.verdict).max()?);
        if doubts.is_empty() && verdict == Timeliness::Undecided {
            doubts.push("people are left inside, and not in a refuge".into());
        }
        Some(Self {
            verdict,
            late: runs.iter().filter(|run| run.verdict == Timeliness::TooLate).count() as u32,
            least_margin: least(runs.iter().filter_map(|run| run.least_margin.as_ref())),
            floors: floors.into_iter().filter_map(on_floor).collect(),
            margin_s: margins_s.and_then(|margins_s| Estimate::of(margins_s.into_iter())),
            toxic_dose: most(|run| Some(run.toxic_dose?.max)),
            heat_dose: most(|run| Some(run.heat_dose?.max)),
            irritants: most(|run| Some(run.irritants?.max)),
            dose_limits: runs[0].dose_limits,
            fallen: runs.iter().map(|run| run.fallen).max()?,
            doubts,
        })
    }

    /// The verdict with its grounds, in one line.
    pub fn judgement(&self) -> String {
        let margin = match &self.least_margin {
            Some(least) => Some(format!("the least margin is {}, at {}", least.shown(), least.place)),
            None => self.doubts.is_empty().then(|| "nobody is on ground that becomes untenable".into()),
        };
        let doses = [("toxic dose", self.toxic_dose), ("heat dose", self.heat_dose), ("irritants", self.irritants)];
        let doses = doses.into_iter().filter_map(|(name, dose)| Some(format!("{name} up to {:.3}", dose?)));
        let fallen = (self.fallen > 0).then(|| format!("{} fell", self.fallen));
        let grounds = Vec::from_iter(self.doubts.iter().cloned().chain(margin).chain(doses).chain(fallen));
        let verdict = if self.verdict == Timeliness::Undecided {
            "NOT SHOWN TO BE SAFE".into()
        } else {
            self.verdict.to_string()
        };
        format!("{verdict}: {}", grounds.join("; "))
    }
}

fn least<'a>(margins: impl Iterator<Item = &'a LeastMargin>) -> Option<LeastMargin> {
    margins.min_by(|a, b| a.margin_s.total_cmp(&b.margin_s)).cloned()
}

/// The required time of each patch, in s. A refuge in which someone is left is needed until its `until`.
fn required_times(world: &World, fire: &Fire, Measures { safety, end_s, .. }: &Measures) -> Vec<Option<f64>> {
    let mut required_s = safety.required_s.clone();
    for refuge in safety.occupied_refuges() {
        // A patch that reaches out of the refuge may be untenable there alone, and so counts only if none lies inside.
        let mut areas_m2 = BTreeMap::new();
        for spot in fire.cells.spots_in(&world.elements.refuges[refuge].shape) {
            *areas_m2.entry(fire.cells.patch_of_spot[spot] as usize).or_insert(0.0) += fire.cells.grid.cell_m.powi(2);
        }
        let is_inside = |(&patch, &area_m2): (&usize, &f64)| area_m2 + 1e-6 >= fire.cells.patches[patch].area_m2;
        let has_inside = areas_m2.iter().any(is_inside);
        for (&patch, _) in areas_m2.iter().filter(|&own| is_inside(own) || !has_inside) {
            required_s[patch] = Some(world.spec.refuges[refuge].until_s.max(*end_s));
        }
    }
    required_s
}

/// Hundredths of a second, with zero for none, compressed and in Base64.
fn pack(times_s: &[Option<f64>]) -> String {
    let hundredths = Vec::from_iter(
        times_s.iter().map(|time_s| time_s.map_or(0, |time_s| ((100.0 * time_s).round() as u32).max(1))),
    );
    let mut packer = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::default());
    let packed = packer
        .write_all(&postcard::to_stdvec(&hundredths).expect("numbers can be encoded"))
        .and_then(|()| packer.finish());
    BASE64.encode(packed.expect("memory can be written"))
}

fn unpack(text: &str) -> Option<Vec<u32>> {
    let mut bytes = Vec::new();
    flate2::read::DeflateDecoder::new(&BASE64.decode(text).ok()?[..]).read_to_end(&mut bytes).ok()?;
    postcard::from_bytes(&bytes).ok()
}
