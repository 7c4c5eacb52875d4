//! The feed of a scene, which is simulated only up to the time that is shown.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::options::StepOptions;
use super::poser::Poser;
use super::{Count, Moment, Needs, Portrait, Stage};
use crate::engine::{Progress, Scene, Simulation, Status};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::models::step_choice;
use crate::report::Summary;
use crate::scene::SpawnRecord;
use crate::view::captions::grouped;
use crate::view::figure::{TRAIL_INTERVAL_S, from_grains};

/// When more head counts than this are stored, every other one is dropped.
const MOST_COUNTS: usize = 512;

pub struct Live {
    gpu: Gpu,
    pub simulation: Simulation,
    /// The time to show, which lies within the simulation's last tick.
    pub time_s: f64,
    /// The head counts over time, taken whenever `count_stride` more samples have been added to people's trails.
    pub counts: Vec<Count>,
    count_stride: u32,
    pub(super) stage: Stage,
    poser: Poser,
    /// The kernels that show step-choice options, by program index. Each is made when it is first needed, since it
    /// takes a while to compile.
    step_options: BTreeMap<usize, StepOptions>,
    /// The wall-clock time per tick in the latest batch of ticks.
    tick_cost: Duration,
}

impl Live {
    pub fn new(gpu: &Gpu, scene: Arc<Scene>) -> Result<Self> {
        let stage = Stage::new(gpu, scene.head_count() as u32, &scene.place)?;
        let simulation = Simulation::new(gpu, scene)?;
        let poser = Poser::new(gpu, &simulation, &stage);
        let (counts, tick_cost) = (Vec::new(), Duration::MAX);
        let mut live = Self {
            gpu: gpu.clone(),
            simulation,
            time_s: 0.0,
            counts,
            count_stride: 1,
            stage,
            poser,
            step_options: BTreeMap::new(),
            tick_cost,
        };
        live.take_sample(0);
        Ok(live)
    }

    fn sample_period(&self) -> u32 {
        self.simulation.scene().clock.period(TRAIL_INTERVAL_S)
    }

    pub fn is_over(&self) -> bool {
        self.simulation.status() != Status::Running && self.time_s >= self.simulation.progress().time_s
    }

    /// Simulates towards `until_s`: at least one tick, if one is due, and then as many as fit before the deadline.
    pub fn advance(&mut self, until_s: f64, deadline: Instant) -> Result<()> {
        let (end, period) = (self.simulation.scene().clock.ticks(until_s), self.sample_period());
        let mut least = 1;
        while self.simulation.tick() < end && self.simulation.status() == Status::Running {
            let (first, began) = (self.simulation.tick(), Instant::now());
            let affordable = deadline.saturating_duration_since(began).div_duration_f64(self.tick_cost) as u32;
            let ticks = affordable.max(least).min(end - first).min(period - first % period);
            if ticks == 0 {
                break;
            }
            self.simulation.run_to(first + ticks)?;
            (self.tick_cost, least) = (began.elapsed() / ticks, 0);
            if self.simulation.tick().is_multiple_of(period) {
                self.take_sample(self.simulation.tick() / period);
            }
        }
        let reached_s = self.simulation.progress().time_s;
        self.time_s = if until_s > reached_s - 1e-9 { reached_s } else { until_s.max(self.time_s) };
        Ok(())
    }

    fn take_sample(&mut self, sample: u32) {
        self.poser.tread(&mut self.simulation, &self.stage, sample);
        if sample.is_multiple_of(self.count_stride) {
            self.counts.push(self.count());
        }
        if self.counts.len() > MOST_COUNTS {
            self.counts = self.counts.iter().step_by(2).copied().collect();
            self.count_stride *= 2;
        }
    }

    pub fn count(&self) -> Count {
        let Progress { time_s, entered, left, .. } = self.simulation.progress();
        [time_s, (entered - left).into(), left.into()]
    }

    pub fn moment(&mut self, needs: Needs) -> Result<Moment> {
        let Progress { time_s, entered, left, .. } = self.simulation.progress();
        let (site, conditions) = (&self.simulation.scene().site, self.simulation.conditions());
        let mut moment = Moment {
            ending: self.ending(),
            present: entered - left,
            left,
            newest_sample: self.simulation.tick() / self.sample_period(),
            is_open: conditions.exits.clone(),
            open_doors: conditions.doors.clone(),
            is_impeded: conditions
                .zones
                .iter()
                .zip(&conditions.speed_factors)
                .map(|(is_open, &factor)| !is_open || factor < 1.0)
                .collect(),
            smoke: self
                .simulation
                .scene()
                .fire
                .as_ref()
                .map(|fire| fire.extinctions(time_s))
                .transpose()?
                .unwrap_or_default(),
            fields: self.simulation.fields().into(),
            stuck: self
                .simulation
                .stuck()
                .iter()
                .map(|stuck| site.local([stuck.x, stuck.y].into(), stuck.floor.as_deref()))
                .collect(),
            ..self.stage.next_moment(self.time_s, needs)
        };
        self.gpu.guarded(|| self.poser.pose(&mut self.simulation, &moment, needs, time_s - self.time_s))?;
        if let Some(id) = needs.chosen.filter(|id| (1..=self.stage.count.into()).contains(id)) {
            moment.portrait = self.portray(id as usize - 1, &moment)?;
        }
        Ok(moment)
    }

    fn ending(&self) -> Option<String> {
        let text = match self.simulation.status() {
            _ if !self.is_over() => return None,
            Status::Complete => format!("Complete after {:.1} s", self.time_s),
            Status::Stalled => format!("Stalled, with {} stuck", grouped(self.simulation.stuck().len() as u32)),
            _ if self.simulation.scene().is_endless() => Summary::of(&self.simulation).ok()?.headline(),
            _ => "Time limit reached".into(),
        };
        Some(text)
    }

    /// Reads back the details of one person, and their companions' positions. Nobody else's figure is read back.
    fn portray(&mut self, person: usize, moment: &Moment) -> Result<Option<Portrait>> {
        let (Some(figure), scene) = (moment.read_figure(&self.gpu, person)?, self.simulation.scene()) else {
            return Ok(None);
        };
        let mut portrait = Portrait::of(person, &figure, Some(&scene.site.walls));
        if let Some(route) = self.simulation.route_of(person)? {
            let field = &moment.fields[route];
            portrait.route_index = Some(route);
            portrait.route = self.simulation.way_ahead(person, route, portrait.position)?;
            portrait.goal =
                portrait.route.last().and_then(|&end| field.course(&scene.tiles, end)).map(|course| course.exit);
            portrait.route.retain(|&point| scene.site.is_between_ends(point, 0.0));
        }
        let [goals, way_points] = self.simulation.errands_ahead(person)?;
        if !goals.is_empty() {
            (portrait.errands, portrait.route) = (goals, [vec![portrait.position], way_points].concat());
        }
        let members =
            scene.population.spawns[person].group.map(|group| scene.population.groups[group as usize].members.clone());
        for mate in members.into_iter().flatten().filter(|&mate| mate as usize != person) {
            let figure = moment.read_figure(&self.gpu, mate as usize)?;
            portrait.companions.extend(figure.map(|figure| (i64::from(mate) + 1, from_grains(figure.position))));
        }
        let SpawnRecord { crowd, profile, .. } = scene.population.spawns[person];
        let agent_type = &scene.model_table.agent_types
            [scene.model_table.agent_type_of(&scene.spec, crowd as usize, profile as usize)];
        if let Some((_, program)) = agent_type.levels[0]
            .filter(|&(_, program)| scene.model_table.programs[program].name == step_choice::MODEL.name)
        {
            let options = self
                .step_options
                .entry(program)
                .or_insert_with(|| StepOptions::new(&self.gpu, &self.simulation, program));
            let steps = self.gpu.guarded(|| options.of(&mut self.simulation, person))?;
            portrait.options = steps.into_iter().map(|(step, chance)| (portrait.position + step, chance)).collect();
        }
        Ok(Some(portrait))
    }
}
