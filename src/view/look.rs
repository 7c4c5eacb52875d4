//! What a picture shows, and how.

use glam::DVec2;

use super::bodies::Clip;
use super::film::check_numbers;
use super::subject::Subject;
use crate::error::{Diagnostics, Place};
use crate::geometry::Rectangle;
use crate::limits;
use crate::scenario::Bounds;

/// The width of ground that is shown around someone who is followed from the start, in m.
const AROUND_FOLLOWED: f64 = 20.0;

/// What a person's colour stands for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colouring {
    /// Colours people by the crowd that they belong to.
    #[default]
    Crowd,
    /// Colours people by their speed.
    Speed,
    /// Colours people by the local density around them.
    Density,
    /// Colours people by the exit that their route leads to.
    Goal,
    /// Colours people by the named state of their model or behaviour, or by what they are doing in a city.
    State,
    /// Colours people by their stage in a city's epidemic or rumour.
    Health,
    /// Colours people by their community of friends in a city.
    Community,
    /// The colours stand for nothing: everyone wears their own clothes.
    Clothes,
    /// Gives companions one colour, and those who walk alone none.
    Group,
    /// Colours a city's travellers by their mode of travel.
    Mode,
    /// Colours the people of a city who are made outliers on the day that is shown.
    Outlier,
}

impl Colouring {
    /// Every colouring.
    pub const ALL: &[Self] = &[
        Self::Crowd,
        Self::Speed,
        Self::Density,
        Self::Goal,
        Self::State,
        Self::Group,
        Self::Mode,
        Self::Outlier,
        Self::Health,
        Self::Community,
        Self::Clothes,
    ];

    /// The colouring's name, as `--colour` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crowd => "crowd",
            Self::Speed => "speed",
            Self::Density => "density",
            Self::Goal => "goal",
            Self::State => "state",
            Self::Health => "health",
            Self::Community => "community",
            Self::Clothes => "clothes",
            Self::Group => "group",
            Self::Mode => "mode",
            Self::Outlier => "outlier",
        }
    }
}

/// Where the crowd is seen from. All but the map are in 3-D.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Viewpoint {
    /// From straight above, with people as discs.
    #[default]
    Map,
    /// A view in 3-D from outside the crowd, at a fixed bearing.
    Orbit,
    /// From behind the person who is followed, turning with them.
    Follow,
    /// Through the eyes of the person who is followed, or else of someone who stands in the middle of the area.
    Eye,
}

impl Viewpoint {
    /// Every viewpoint.
    pub const ALL: &[Self] = &[Self::Map, Self::Orbit, Self::Follow, Self::Eye];

    /// The viewpoint's name, as `--camera` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Orbit => "3d",
            Self::Follow => "follow",
            Self::Eye => "eye",
        }
    }
}

/// Something that is drawn on the ground.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// Colours the ground by the local density of the people on it.
    Density,
    /// Colours the ground by Fruin's level of service for walkways.
    LevelOfService,
    /// Where people have been in the last seconds.
    Trails,
    /// Arrows along the route field.
    Routes,
}

impl Overlay {
    /// Every overlay.
    pub const ALL: &[Self] = &[Self::Density, Self::LevelOfService, Self::Trails, Self::Routes];

    /// The overlay's name, as `--overlay` takes it.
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
    /// What a person's colour stands for.
    pub colouring: Colouring,
    /// What is drawn on the ground. Density and level of service exclude each other.
    pub overlays: Vec<Overlay>,
    /// Two opposite corners `[x0, y0, x1, y1]` of the ground to show, in m. By default it is the whole plan.
    pub area: Option<[f64; 4]>,
    /// The name of the floor to show, or that `area` is on. In 3-D the floors above it are cut away. By default all
    /// floors are shown.
    pub floor: Option<String>,
    /// The id of a person to keep in the middle of the picture. On the map, their route and isovist are drawn too.
    pub follow: Option<i64>,
    /// The name of the crowd whose routes [`Overlay::Routes`] shows. By default it is the first that walks.
    pub routes_of: Option<String>,
    /// Where the crowd is seen from. The fields after this one apply only in 3-D.
    pub viewpoint: Viewpoint,
    /// The way that the camera looks, in degrees clockwise from north. For a camera that turns with a person, it is
    /// measured from the way that they face.
    pub bearing_deg: Option<f64>,
    /// How far the camera looks down, in degrees.
    pub tilt_deg: Option<f64>,
    /// The distance from the camera to what it looks at, in m. By default the area fills the picture.
    pub distance_m: Option<f64>,
    /// Walls and buildings are cut off this far above their floor, in m. By default only walls are cut, and at eye
    /// level they are not.
    pub cut_m: Option<f64>,
    /// Motion capture to walk and run by. By default the gait is the built-in one.
    pub clips: Vec<Clip>,
}

impl Look {
    pub(super) fn is_solid(&self) -> bool {
        self.viewpoint != Viewpoint::Map
    }

    /// The range of tilts allowed. Only a camera at eye level can look up, since any other would be underground.
    pub(super) fn tilts(&self) -> Bounds {
        Bounds::new(if self.viewpoint == Viewpoint::Eye { -45.0 } else { 0.0 }, 90.0, "degrees")
    }

    pub(super) fn has(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    /// Density or level of service, if one of those two overlays, which colour the ground, is on.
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

    fn check_viewpoint(&self, diagnostics: &Diagnostics) {
        let refuse =
            |flag: &str, problem: &str, remedy: &str| diagnostics.refuse(Place::whole(flag).fault(problem, remedy));
        let numbers = [
            ("--bearing", self.bearing_deg, Bounds::new(-360.0, 360.0, "degrees")),
            ("--tilt", self.tilt_deg, self.tilts()),
            ("--distance", self.distance_m, Bounds::new(1.0, 2.0 * limits::SITE_SPAN, "m")),
            ("--cut", self.cut_m, Bounds::new(0.05, 1000.0, "m")),
        ];
        check_numbers(numbers, diagnostics);
        for (flag, ..) in numbers.iter().filter(|(_, value, _)| value.is_some() && !self.is_solid()) {
            refuse(flag, "this has no effect on a map", "add --camera 3d");
        }
        if self.viewpoint == Viewpoint::Follow && self.follow.is_none() {
            refuse("--camera", "there is nobody to follow", "name someone, as in --follow 1");
        }
        if self.viewpoint == Viewpoint::Eye && self.distance_m.is_some() {
            refuse("--distance", "a camera at eye level has none", "leave it out, or use --camera follow");
        }
    }

    pub(super) fn check(&self, subject: &Subject, diagnostics: &Diagnostics) {
        let refuse =
            |flag: &str, problem: &str, remedy: &str| diagnostics.refuse(Place::whole(flag).fault(problem, remedy));
        if self.has(Overlay::Density) && self.has(Overlay::LevelOfService) {
            refuse("--overlay", "density and level-of-service both colour the ground", "choose one");
        }
        if subject.cityscape().is_some() && !self.overlays.is_empty() {
            refuse("--overlay", "a city has no overlays", "leave it out; `throng run` draws its flows");
        } else if self.has(Overlay::Routes) && subject.simulated().is_none() {
            refuse("--overlay", "a recording has no routes", "leave `routes` out, or give a scenario");
        }
        self.check_viewpoint(diagnostics);
        if !matches!(self.colouring, Colouring::Crowd | Colouring::Clothes)
            && !subject.colourings().contains(&self.colouring)
        {
            let (problem, remedy) = match self.colouring {
                Colouring::State => ("nobody here has named states", "give a crowd a `behaviour`"),
                Colouring::Health => ("nothing spreads here", "give a city an [epidemic] or a [rumour]"),
                Colouring::Community => ("nobody here has friends", "give a city [friends]"),
                Colouring::Group => ("nobody here walks in a group", "give a crowd `groups`"),
                Colouring::Mode => ("only a city has modes of travel", "give a city"),
                Colouring::Outlier => ("nobody here is made an outlier", "give a city [outliers]"),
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
