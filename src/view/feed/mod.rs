//! Where moments come from: a simulation that runs, or a recording.

mod city;
mod live;
mod options;
#[cfg(feature = "view")]
mod pick;
mod poser;
mod replay;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec2;

use self::city::CityFeed;
pub use self::live::Live;
#[cfg(feature = "view")]
pub use self::pick::Picker;
use self::replay::Replay;
use super::figure::{Figure, Footprint, NO_GOAL, Trails, from_grains};
use super::look::Colouring;
use super::subject::{Kind, Subject};
use crate::city::Census;
use crate::error::{Place, Result};
use crate::gpu::Gpu;
use crate::route::field::Field;
use crate::site::isovist::{self, isovist};
use crate::site::walls::Walls;

/// The number of rays in an isovist, besides those to the ends of walls. With fewer, its arcs look angular.
const SIGHT_RAYS: u32 = 192;
/// A segment of a route or a trail that is at least this long, in m, is a jump to another floor. No two floors lie
/// nearer to each other in the atlas.
pub const LEAST_JUMP_M: f64 = 3.9;

/// How often progress is reported while a simulation runs up to a frame's time.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// The optional parts of a moment, which are costly and so are computed only on request.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Needs {
    pub density: bool,
    pub colouring: Colouring,
    /// The id of the person whose details go into `Moment::portrait`.
    pub chosen: Option<i64>,
}

/// All that is needed to draw one instant. Its buffer of figures is overwritten by the next moment but one.
pub struct Moment {
    pub time_s: f64,
    /// How the run has ended, if it has.
    pub ending: Option<String>,
    pub present: u32,
    pub left: u32,
    pub figures: wgpu::Buffer,
    /// The number of figures, including those of people who are absent.
    pub figure_count: u32,
    pub has_density: bool,
    pub footprints: wgpu::Buffer,
    pub trails: Trails,
    pub newest_sample: u32,
    /// Whether each exit is open.
    pub is_open: Vec<bool>,
    pub open_doors: Vec<bool>,
    /// For each zone, whether it is closed or slow.
    pub is_impeded: Vec<bool>,
    /// The extinction coefficient over each patch of a fire, in 1/m.
    pub smoke: Vec<f32>,
    pub fields: Vec<Arc<Field>>,
    pub stuck: Vec<DVec2>,
    /// The details of the chosen person, while they are present.
    pub portrait: Option<Portrait>,
    /// A city's censuses so far.
    #[cfg_attr(not(feature = "view"), expect(dead_code, reason = "only the window draws curves"))]
    pub censuses: Vec<Census>,
}

impl Moment {
    /// Reads back one person's figure. `None` if they are absent.
    fn read_figure(&self, gpu: &Gpu, person: usize) -> Result<Option<Figure>> {
        Ok(gpu.read_records::<Figure>(&self.figures, person..person + 1)?.pop().filter(|figure| figure.radius_m > 0.0))
    }
}

/// One person in detail. Points are local, in m.
#[cfg_attr(not(feature = "view"), expect(dead_code, reason = "only the window lists the figures"))]
pub struct Portrait {
    /// The index of the person's figure.
    pub figure: u32,
    pub position: DVec2,
    /// The direction that the person faces, as a unit vector.
    pub heading: DVec2,
    pub radius_m: f64,
    pub speed_m_per_s: f32,
    pub density_per_m2: f32,
    pub crowd: usize,
    pub goal: Option<usize>,
    /// The points of the person's path ahead.
    pub route: Vec<DVec2>,
    /// The index of the route field that the person follows.
    pub route_index: Option<usize>,
    /// The outline of the person's isovist.
    pub sight: Vec<DVec2>,
    /// The goals of the person's errands that are still ahead.
    pub errands: Vec<DVec2>,
    /// The ids and the positions of the person's companions who are present.
    pub companions: Vec<(i64, DVec2)>,
    /// The positions that the step-choice model may take the person to next, each with its probability.
    pub options: Vec<(DVec2, f32)>,
}

impl Portrait {
    #[cfg(feature = "view")]
    pub fn route_length_m(&self) -> f64 {
        self.route
            .array_windows()
            .map(|[a, b]| a.distance(*b))
            .filter(|&length| length < LEAST_JUMP_M || !self.errands.is_empty())
            .sum()
    }

    /// A portrait with only those details that the person's figure and the walls give, and so without a route.
    fn of(index: usize, figure: &Figure, walls: Option<&Walls>) -> Self {
        let position = from_grains(figure.position);
        let walls = walls.filter(|walls| walls.enclose(position));
        Self {
            figure: index as u32,
            position,
            heading: glam::Vec2::from(figure.heading).as_dvec2(),
            radius_m: figure.radius_m.into(),
            speed_m_per_s: figure.speed_m_per_s,
            density_per_m2: figure.density_per_m2,
            crowd: figure.crowd as usize,
            goal: (figure.goal != NO_GOAL).then_some(figure.goal as usize),
            route: Vec::new(),
            route_index: None,
            errands: Vec::new(),
            companions: Vec::new(),
            options: Vec::new(),
            sight: walls.map(|walls| isovist(walls, position, isovist::RANGE, SIGHT_RAYS)).unwrap_or_default(),
        }
    }
}

/// The device's memory for a feed's moments.
struct Stage {
    /// Two buffers of figures: one is drawn while the other is filled.
    figures: [wgpu::Buffer; 2],
    count: u32,
    footprints: wgpu::Buffer,
    trails: Trails,
}

impl Stage {
    fn new(gpu: &Gpu, count: u32, place: &Place) -> Result<Self> {
        let figures = || gpu.storage_for(place, "people's figures", Figure::WORDS * count.max(1) as usize);
        let trails = Trails::among(count);
        let footprints = gpu.storage("trails", size_of::<Footprint>() / 4 * trails.footprints());
        Ok(Self { figures: [figures()?, figures()?], count, footprints, trails })
    }

    /// An empty moment, with the buffer of figures that the previous moment does not use.
    fn next_moment(&mut self, time_s: f64, needs: Needs) -> Moment {
        self.figures.swap(0, 1);
        Moment {
            time_s,
            ending: None,
            present: 0,
            left: 0,
            figures: self.figures[0].clone(),
            figure_count: self.count,
            has_density: needs.density,
            footprints: self.footprints.clone(),
            trails: self.trails,
            newest_sample: 0,
            is_open: Vec::new(),
            open_doors: Vec::new(),
            is_impeded: Vec::new(),
            smoke: Vec::new(),
            fields: Vec::new(),
            stuck: Vec::new(),
            portrait: None,
            censuses: Vec::new(),
        }
    }
}

/// The head counts at one time: seconds, people present, and people who have left.
pub type Count = [f64; 3];

pub enum Feed {
    Live(Box<Live>),
    Replay(Box<Replay>),
    City(Box<CityFeed>),
}

impl Feed {
    pub fn new(gpu: &Gpu, subject: &Subject) -> Result<Self> {
        gpu.guarded(|| match &subject.kind {
            Kind::Simulated(scene) => Ok(Self::Live(Live::new(gpu, scene.clone())?.into())),
            Kind::Recorded(placed) => Ok(Self::Replay(Replay::new(gpu, placed.clone())?.into())),
            Kind::City(scape) => Ok(Self::City(CityFeed::new(gpu, scape.clone())?.into())),
        })
    }

    pub fn time_s(&self) -> f64 {
        match self {
            Self::Live(live) => live.time_s,
            Self::Replay(replay) => replay.time_s,
            Self::City(feed) => feed.time_s,
        }
    }

    pub fn is_over(&self) -> bool {
        match self {
            Self::Live(live) => live.is_over(),
            Self::Replay(replay) => replay.is_over(),
            Self::City(feed) => feed.simulation.is_over(),
        }
    }

    /// Moves the feed towards the time `until_s`. A simulation stops short at its end or at the deadline, and never
    /// goes back.
    pub fn advance(&mut self, until_s: f64, deadline: Instant) -> Result<()> {
        match self {
            Self::Live(live) => live.advance(until_s, deadline)?,
            Self::Replay(replay) => replay.seek(until_s),
            Self::City(feed) => feed.advance(until_s, deadline)?,
        }
        Ok(())
    }

    /// Moves the feed all the way to `time_s`, unless the feed ends before or `on_progress` breaks.
    pub fn reach(
        &mut self,
        time_s: f64,
        mut on_progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        while !self.is_over() && self.time_s() <= time_s - 1e-6 {
            self.advance(time_s, Instant::now() + PROGRESS_INTERVAL)?;
            if on_progress(self.time_s()).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    pub fn figure_count(&self) -> u32 {
        match self {
            Self::Live(live) => live.stage.count,
            Self::Replay(replay) => replay.stage.count,
            Self::City(feed) => feed.stage.count,
        }
    }

    /// The indices of the figures that may be present now, in ascending order, each with its person's id.
    pub fn ids(&self) -> Vec<(u32, i64)> {
        match self {
            Self::Live(_) | Self::City(_) => (0..self.figure_count()).zip(1..).collect(),
            Self::Replay(replay) => replay.ids(),
        }
    }

    pub fn moment(&mut self, needs: Needs) -> Result<Moment> {
        match self {
            Self::Live(live) => live.moment(needs),
            Self::Replay(replay) => Ok(replay.moment(needs)),
            Self::City(feed) => feed.moment(needs),
        }
    }
}

#[cfg(feature = "view")]
impl Feed {
    /// Moves the feed on by whole ticks or recorded frames. Only a recording can go back.
    pub fn step(&mut self, steps: i32) -> Result<()> {
        let (start_s, step_s) = match self {
            Self::Live(live) => (0.0, live.simulation.scene().time_step_s()),
            Self::Replay(replay) => (replay.recording().span_s[0], replay.recording().interval_s),
            Self::City(feed) => (0.0, 1.0 / f64::from(feed.simulation.city.spec.ticks_per_s)),
        };
        let done = (self.time_s() - start_s) / step_s;
        let from = if steps > 0 { (done + 1e-3).floor() } else { (done - 1e-3).ceil() };
        self.advance(start_s + (from + f64::from(steps)) * step_s, Instant::now())
    }

    /// The time at which a window opens, if that is not the start.
    pub fn opening_s(&self) -> Option<f64> {
        if let Self::City(feed) = self { Some(feed.simulation.daily_schedules.first_bustle_s()) } else { None }
    }

    /// The head counts over time: up to now for a simulation, the whole length for a recording, and none for a city.
    pub fn counts(&self) -> Vec<Count> {
        match self {
            Self::Live(live) => [&live.counts[..], &[live.count()]].concat(),
            Self::Replay(replay) => replay.counts(),
            Self::City(_) => Vec::new(),
        }
    }
}
