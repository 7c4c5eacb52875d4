//! A recording on its plan, with the lines and zones to measure it by.

use glam::DVec2;

use super::Analysis;
use crate::error::{Diagnostics, Fault, Place, excerpt};
use crate::geometry::{Rectangle, Segment};
use crate::measures::{Maps, Setting};
use crate::scenario::{Area, Building, Floor, Home, Label, Labelled, PlanFile, Spec};
use crate::site::{Named, Region, Site};
use crate::trajectories::Recording;
use crate::{import, limits};

/// Without a plan, the ground reaches this far beyond everyone, in m.
const MARGIN: f64 = 0.5;
/// With more than this share of the positions off the plan, there is a warning.
const SOME_OUTSIDE: f64 = 0.01;
/// With more than this share of the positions off the plan, the recording is refused.
const MOST_OUTSIDE: f64 = 0.5;
/// A zone with less than this share of its area on walkable ground gets a warning, since it is probably not in metres.
const LEAST_ON_GROUND: f64 = 0.05;
/// The most positions that are sampled to test whether the recording lies on the plan.
const PROBES: usize = 5000;

pub struct Placed {
    /// The recording, moved into the site's local coordinates.
    pub recording: Recording,
    /// The plan's source in words: its file's path, for example. `None` if there is no plan.
    pub plan: Option<String>,
    pub site: Site,
    crs: Option<String>,
    exits: Vec<Named<Region>>,
    lines: Vec<Named<Segment>>,
    zones: Vec<Named<Region>>,
}

impl Placed {
    pub fn new(mut recording: Recording, analysis: &Analysis, diagnostics: &Diagnostics) -> Option<Self> {
        let bounds =
            Rectangle::around(recording.tracks.iter().flat_map(|track| &track.samples).map(|sample| sample.position));
        if bounds.min.abs().max(bounds.max.abs()).max_element() > limits::COORDINATE
            || bounds.size().max_element() > limits::SITE_SPAN
        {
            let problem = format!(
                "its positions span ({}, {}) to ({}, {}) in metres",
                bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y
            );
            diagnostics.refuse(recording.place.fault(
                problem,
                format!("check its unit, and remove stray rows; the limit is {} m across", limits::SITE_SPAN),
            ));
            return None;
        }
        let (site, plan) = match &analysis.scene {
            Some(scene) if scene.site.has_several_floors() => {
                let remedy = "trajectories are read on one level; give the rows and the scenario of one floor";
                return diagnostics.keep(Err(scene.place.fault("the scenario has several floors", remedy)));
            }
            Some(scene) => (Site::clone(&scene.site), Some(scene.place.source.to_string())),
            None => load_site(&recording, bounds, analysis, diagnostics)?,
        };
        recording
            .tracks
            .iter_mut()
            .flat_map(|track| &mut track.samples)
            .for_each(|sample| sample.position = site.local(sample.position, None));
        diagnostics.keep(check_fit(&recording, &site, diagnostics))?;

        let (exits, mut lines, mut zones) = analysis
            .scene
            .as_ref()
            .map(|scene| (scene.elements.exits.clone(), scene.elements.lines.clone(), scene.elements.zones.clone()))
            .unwrap_or_default();
        add_given("--line", &analysis.lines, &mut lines, diagnostics, |ends| site.clip_line(&ends, 0));
        add_given("--zone", &analysis.zones, &mut zones, diagnostics, |Labelled { value, label }| {
            let area = Labelled { value: Area::Rectangle(value), label };
            let zone = site.clip(&area, 0)?;
            if zone.area_m2() < LEAST_ON_GROUND * (value[1] - value[0]).element_product().abs() {
                diagnostics.warn(
                    area.label
                        .fault("lies almost wholly off the ground", "give it in metres, whatever the file's unit"),
                );
            }
            Ok(zone)
        });
        let crs = analysis.scene.as_ref().and_then(|scene| scene.origins.crs.clone());
        Some(Self { recording, plan, site, crs, exits, lines, zones })
    }

    pub fn maps(&self) -> Maps {
        let likely = self.plan.is_none().then(|| self.recording.likely_walls(&self.site.ground.shape));
        self.recording.maps(&self.setting(), likely.as_ref().unwrap_or(&self.site.walls))
    }

    pub fn setting(&self) -> Setting<'_> {
        let Self { site, exits, lines, zones, .. } = self;
        let (crowds, profiles) = (vec!["recorded"], vec![""]);
        Setting {
            one_ways: Vec::new(),
            site,
            exits,
            exit_widths_m: Vec::new(),
            trains: Vec::new(),
            lines,
            zones,
            rooms: &[],
            doors: &[],
            services: &[],
            places: &[],
            refuges: &[],
            closures: Default::default(),
            available_s: Vec::new(),
            crowds,
            profiles,
            ids: &self.recording.names,
            crs: self.crs.as_deref(),
        }
    }
}

/// Builds the site from the given plan, the recording's own plan, or a rectangle round all positions. Also returns
/// where the plan comes from, if there is one.
fn load_site(
    recording: &Recording,
    bounds: Rectangle,
    analysis: &Analysis,
    diagnostics: &Diagnostics,
) -> Option<(Site, Option<String>)> {
    let (plan, place, origin) = match (&analysis.plan, &recording.plan) {
        (Some(file), _) => (
            Area::File(PlanFile { unit_m: Some(1.0), ..PlanFile::named(&file.to_string_lossy()) }.into()),
            Place::whole("--plan"),
            Some(file.display().to_string()),
        ),
        (None, Some(wkt)) => (Area::Wkt(wkt.clone()), recording.place.clone(), Some("the recording's own".into())),
        (None, None) => {
            // A zone keeps its whole area, also where nobody went.
            let corners = analysis
                .zones
                .iter()
                .filter(|(_, numbers)| are_coordinates(numbers))
                .flat_map(|(_, numbers)| two_points(numbers));
            let touched = |corner: &DVec2| bounds.distance(*corner) <= bounds.size().max_element().max(10.0);
            let ground = Rectangle::around(corners.filter(touched).chain(bounds.grown(MARGIN).corners()));
            let corners = [(ground.min / MARGIN).floor() * MARGIN, (ground.max / MARGIN).ceil() * MARGIN];
            (Area::Rectangle(corners), recording.place.clone(), None)
        }
    };
    let plan = Labelled { value: plan, label: Label { place, subject: "the plan".into() } };
    let floor = Floor::bare(plan);
    let mut spec = Spec { building: Building::of(floor), ..Spec::default() };
    let files = import::read_all(&mut spec, &Home::trusted("".as_ref()), diagnostics)?;
    Some((Site::load(&spec.building, &files.floors, &[], diagnostics)?, origin))
}

fn check_fit(recording: &Recording, site: &Site, diagnostics: &Diagnostics) -> Result<(), Fault> {
    let count: usize = recording.tracks.iter().map(|track| track.samples.len()).sum();
    let probes = || recording.tracks.iter().flat_map(|track| &track.samples).step_by(count.div_ceil(PROBES));
    let share = probes().filter(|sample| !site.walls.enclose(sample.position)).count() as f64 / probes().count() as f64;
    let fault = recording.place.fault(
        format!("{:.0} % of its positions lie off the plan", 100.0 * share),
        "check its unit, and that the plan is in metres with the same origin",
    );
    if share > MOST_OUTSIDE {
        return Err(fault);
    }
    if share > SOME_OUTSIDE {
        diagnostics.warn(fault);
    }
    Ok(())
}

fn are_coordinates(numbers: &[f64; 4]) -> bool {
    numbers.iter().all(|number| number.abs() <= limits::COORDINATE)
}

fn two_points(numbers: &[f64; 4]) -> [DVec2; 2] {
    [DVec2::from_slice(numbers), DVec2::from_slice(&numbers[2..])]
}

fn add_given<T>(
    flag: &str,
    given: &[(String, [f64; 4])],
    all: &mut Vec<Named<T>>,
    diagnostics: &Diagnostics,
    clip: impl Fn(Labelled<[DVec2; 2]>) -> Result<T, Fault>,
) {
    for (name, numbers) in given {
        let label = Label { place: Place::whole(flag), subject: format!("\"{}\" = {numbers:?}", excerpt(name)) };
        let shape = if all.iter().any(|known| known.name == *name) {
            Err(label.fault("has a name that is taken", "give each its own, as in NAME=X0,Y0,X1,Y1"))
        } else if !are_coordinates(numbers) {
            Err(label.fault(
                "holds a number that is no coordinate",
                format!("give finite numbers up to {}", limits::COORDINATE),
            ))
        } else {
            clip(Labelled { value: two_points(numbers), label })
        };
        all.extend(diagnostics.keep(shape).map(|shape| Named { name: name.clone(), shape }));
    }
}
