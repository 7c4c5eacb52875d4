//! What a picture shows, and how.

use glam::DVec2;

use super::subject::Subject;
use crate::error::{Findings, Place};
use crate::limits;
use crate::site::geometry::Rectangle;

/// The width of ground that is shown around someone who is followed from the start, in m.
const AROUND_FOLLOWED: f64 = 20.0;

/// What the colour of a person tells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colouring {
    /// The crowd that they belong to.
    #[default]
    Crowd,
    /// Their speed.
    Speed,
    /// The local density around them.
    Density,
    /// The exit that their route leads to.
    Goal,
    /// The named state that their model or behaviour is in, or what they are doing in a city.
    State,
    /// Their stage in a city's epidemic or rumour.
    Health,
    /// Their community of friends in a city.
    Community,
}

impl Colouring {
    /// Every colouring.
    pub const ALL: &[Self] =
        &[Self::Crowd, Self::Speed, Self::Density, Self::Goal, Self::State, Self::Health, Self::Community];

    /// As `--colour` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crowd => "crowd",
            Self::Speed => "speed",
            Self::Density => "density",
            Self::Goal => "goal",
            Self::State => "state",
            Self::Health => "health",
            Self::Community => "community",
        }
    }
}

/// Something that is drawn on the ground.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// The local density of the people there.
    Density,
    /// The same in Fruin's levels for walkways.
    LevelOfService,
    /// Where people have been in the last seconds.
    Trails,
    /// Arrows along the route field.
    Routes,
}

impl Overlay {
    /// Every overlay.
    pub const ALL: &[Self] = &[Self::Density, Self::LevelOfService, Self::Trails, Self::Routes];

    /// As `--overlay` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Density => "density",
            Self::LevelOfService => "level-of-service",
            Self::Trails => "trails",
            Self::Routes => "routes",
        }
    }
}

/// What a film shows, or a window at first. None of it changes the simulation.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Look {
    /// What the colour of a person tells.
    pub colouring: Colouring,
    /// What is drawn on the ground. Density and level of service exclude each other.
    pub overlays: Vec<Overlay>,
    /// Two opposite corners `[x0, y0, x1, y1]` of the ground to show, in m. By default it is the whole plan.
    pub area: Option<[f64; 4]>,
    /// The name of the floor to show, or that `area` is on. By default all are shown side by side.
    pub floor: Option<String>,
    /// The id of a person to keep in the middle, with their route and what they see.
    pub follow: Option<i64>,
    /// The name of the crowd whose routes [`Overlay::Routes`] shows. By default it is the first that walks.
    pub routes_of: Option<String>,
}

impl Look {
    pub(super) fn has(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    /// The overlay that colours the ground.
    pub(super) fn on_ground(&self) -> Option<Overlay> {
        [Overlay::Density, Overlay::LevelOfService].into_iter().find(|&overlay| self.has(overlay))
    }

    pub(super) fn floor_index(&self, subject: &Subject) -> Option<usize> {
        subject.site().floors.iter().position(|floor| Some(&floor.name) == self.floor.as_ref())
    }

    /// The ground to show at first, in local coordinates.
    pub(super) fn framed(&self, subject: &Subject) -> Rectangle {
        let (site, floor) = (subject.site(), self.floor_index(subject));
        match (self.area, self.follow) {
            (Some([x0, y0, x1, y1]), _) => Rectangle::around(
                [DVec2::new(x0, y0), DVec2::new(x1, y1)].map(|corner| site.local(corner, self.floor.as_deref())),
            ),
            (None, Some(_)) => Rectangle::around([site.bounds.centre()]).grown(AROUND_FOLLOWED / 2.0),
            (None, None) => floor.map_or(site.bounds, |floor| site.floor_bounds(floor)),
        }
    }

    pub(super) fn check(&self, subject: &Subject, findings: &Findings) {
        let refuse =
            |flag: &str, problem: &str, remedy: &str| findings.refuse(Place::whole(flag).fault(problem, remedy));
        if self.has(Overlay::Density) && self.has(Overlay::LevelOfService) {
            refuse("--overlay", "density and level-of-service both colour the ground", "choose one");
        }
        if subject.town().is_some() && !self.overlays.is_empty() {
            refuse("--overlay", "a city has no overlays", "leave it out; `throng run` draws its flows");
        } else if self.has(Overlay::Routes) && subject.simulated().is_none() {
            refuse("--overlay", "a recording has no routes", "leave `routes` out, or give a scenario");
        }
        if self.colouring != Colouring::Crowd && !subject.colourings().contains(&self.colouring) {
            let (problem, remedy) = match self.colouring {
                Colouring::State => ("nobody here has named states", "give a crowd a `behaviour`"),
                Colouring::Health => ("nothing spreads here", "give a city an [epidemic] or a [rumour]"),
                Colouring::Community => ("nobody here has friends", "give a city [friends]"),
                _ => ("a city has no such colouring", "give `state`"),
            };
            refuse("--colour", problem, &format!("choose another colouring, or {remedy}"));
        }
        if let Some(name) = &self.routes_of {
            let walking: Vec<_> = subject.walking_crowds().map(|crowd| &crowd.name).collect();
            if !walking.contains(&name) {
                let problem = format!("no crowd that walks is named \"{}\"", crate::error::excerpt(name));
                refuse("--routes-of", &problem, &crate::error::suggest(name, &walking));
            }
        }
        if let Some(name) = self.floor.as_ref().filter(|_| self.floor_index(subject).is_none()) {
            let floors: Vec<_> = subject.site().floors.iter().map(|floor| &floor.name).collect();
            refuse(
                "--floor",
                &format!("no floor is named \"{}\"", crate::error::excerpt(name)),
                &crate::error::suggest(name, &floors),
            );
        }
        if let Some(id) = self.follow.filter(|&id| !subject.has_person(id)) {
            let [first, last] = subject.id_range();
            refuse(
                "--follow",
                &format!("nobody has the id {id}"),
                &format!("give one of those from {first} to {last}"),
            );
        }
        if let Some(numbers) = self.area {
            let (site, is_sound) = (subject.site(), numbers.iter().all(|number| number.abs() <= limits::COORDINATE));
            let plan = site.floor_bounds(self.floor_index(subject).unwrap_or(0));
            let meets_plan = |area: Rectangle| (area.max.min(plan.max) - area.min.max(plan.min)).min_element() > 0.0;
            if !(is_sound && meets_plan(self.framed(subject))) {
                let [from, to] = [plan.min, plan.max].map(|corner| site.origin_at(corner).show(corner));
                let remedy = format!("give two opposite corners in metres; the plan spans {from} to {to}");
                refuse("--area", &format!("{numbers:?} holds none of the plan"), &remedy);
            }
        }
    }
}
