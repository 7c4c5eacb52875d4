//! The feed of a city, which is simulated only up to the time that is shown.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use super::{Moment, Needs, Portrait, Stage};
use crate::city::PersonSnapshot;
use crate::city::keys::{DAWN_S, DAY_S};
use crate::city::results::pictures::{ACTIVITY_KINDS, STAGE_KINDS};
use crate::city::{Activity, CitySimulation, IN_STREET, IN_TRANSIT};
use crate::error::Result;
use crate::gpu::{Gpu, Kernel, Shader, Source, UniformTable, bind_numbered, record};
use crate::view::bodies::physique::ABOARD;
use crate::view::cityscape::Cityscape;
use crate::view::figure::{self, NO_GOAL, to_grains};
use crate::view::look::Colouring;

record! {
    struct FigureParams {
        /// The middle of the map, in grains.
        middle_x: i32,
        middle_y: i32,
        /// How long the shown time lies before the simulation's latest tick.
        lag_s: f32,
        people: u32,
        colouring: u32,
    }
}

pub struct CityFeed {
    gpu: Gpu,
    scape: Arc<Cityscape>,
    pub simulation: CitySimulation,
    /// The time to show, which lies within the simulation's last tick.
    pub time_s: f64,
    pub(super) stage: Stage,
    uniform: UniformTable<FigureParams>,
    kernel: Kernel,
    outliers: wgpu::Buffer,
    /// The day that `outliers` is filled for.
    outliers_day: Option<i32>,
}

impl CityFeed {
    pub fn new(gpu: &Gpu, scape: Arc<Cityscape>) -> Result<Self> {
        let stage = Stage::new(gpu, scape.city.spec.people, &scape.city.spec.label.place)?;
        let simulation = CitySimulation::new(gpu, scape.city.clone())?;
        let table = |name: &str, kinds: &[usize]| {
            format!(
                "var<private> {name} = array<u32, {}>({});",
                kinds.len(),
                format!("{kinds:?}").trim_matches(['[', ']'])
            )
        };
        let source = Source::of("view/citizens")
            .shared::<PersonSnapshot>()
            .constant("BY_HEALTH", Colouring::Health as u32)
            .constant("BY_COMMUNITY", Colouring::Community as u32)
            .constant("BY_MODE", Colouring::Mode as u32)
            .constant("BY_OUTLIER", Colouring::Outlier as u32)
            .constant("IN_STREET", IN_STREET)
            .constant("SAFE", Activity::Safe as u32)
            .constant("IN_TRANSIT", IN_TRANSIT)
            .constant("ABOARD", ABOARD as u32)
            .shared::<FigureParams>()
            .text(table("ACTIVITY_KINDS", &ACTIVITY_KINDS))
            .text(table("STAGE_KINDS", &STAGE_KINDS))
            .with(figure::constants());
        let kernel = Shader::new(gpu, "citizens", source).lone_kernel(gpu, "cast_figures");
        Ok(Self {
            gpu: gpu.clone(),
            outliers: gpu.storage("outliers", stage.count as usize),
            outliers_day: None,
            scape,
            time_s: simulation.time_s(),
            simulation,
            stage,
            uniform: UniformTable::new(gpu, 1),
            kernel,
        })
    }

    pub fn advance(&mut self, until_s: f64, deadline: Instant) -> Result<()> {
        let in_time =
            |_: &_| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let rate = f64::from(self.scape.city.spec.ticks_per_s);
        let is_there = self.simulation.advance((until_s * rate - 1e-6).ceil() / rate, in_time)?.is_continue()
            && !self.simulation.is_over();
        self.time_s = if is_there { until_s.max(self.time_s) } else { self.simulation.time_s() };
        Ok(())
    }

    pub fn moment(&mut self, needs: Needs) -> Result<Moment> {
        let (gpu, census, people) = (&self.gpu, self.simulation.latest(), self.stage.count);
        let (left, has_alarm) = (census.doing(Activity::Safe), self.scape.city.spec.evacuation.is_some());
        let ending = if left == people {
            "Everyone is safe"
        } else if has_alarm {
            "Time limit reached"
        } else {
            "The run is over"
        };
        let mut moment = Moment {
            ending: self.simulation.is_over().then(|| ending.into()),
            present: census.under_way(),
            left: if has_alarm { left } else { census.doing(Activity::Asleep) },
            is_open: vec![true; self.scape.setting().exits.len()],
            censuses: self.simulation.censuses().into(),
            has_density: false,
            ..self.stage.next_moment(self.time_s, needs)
        };
        let middle = to_grains(self.scape.site.local(self.scape.city.network.map.bounds().centre(), None));
        let day = ((self.time_s - DAWN_S) / DAY_S).floor() as i32;
        if needs.colouring == Colouring::Outlier && self.outliers_day.replace(day) != Some(day) {
            let kinds = self.simulation.daily_schedules.outliers(&self.scape.city, day);
            gpu.write(
                &self.outliers,
                0,
                &Vec::from_iter(kinds.map(|kind| kind.map_or(NO_GOAL.into(), |kind| kind as u32))),
            );
        }
        let snapshots = self.simulation.snapshots()?;
        gpu.attempt(|| {
            self.uniform.write(
                gpu,
                &[FigureParams {
                    middle_x: middle.x,
                    middle_y: middle.y,
                    lag_s: (self.simulation.time_s() - self.time_s) as f32,
                    people,
                    colouring: needs.colouring as u32,
                }],
            );
            let bindings = (0..).zip([
                self.uniform.resource(),
                snapshots.as_entire_binding(),
                moment.figures.as_entire_binding(),
                self.outliers.as_entire_binding(),
            ]);
            let mut encoder = gpu.encoder();
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_bind_group(0, &bind_numbered(gpu, &self.kernel.layout(), bindings), &[]);
            self.kernel.dispatch(&mut pass, people);
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
        })?;
        if let Some(id) = needs.chosen.filter(|id| (1..=people.into()).contains(id)) {
            let figure = moment.read_figure(gpu, id as usize - 1)?;
            moment.portrait = figure.map(|figure| Portrait::of(id as usize - 1, &figure, None));
        }
        Ok(moment)
    }
}
