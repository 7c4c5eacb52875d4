//! The flow of adults through ten bottlenecks, as measured at Forschungszentrum Jülich.

use super::Comparison;
use crate::engine::{Scene, Simulation, Status};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::output::Summary;
use crate::scenario::Scenario;

/// The share by which one flow may be off, and the percentage by which they may be on average.
const TOLERANCE: f64 = 0.15;
const MEAN_TOLERANCE_PERCENT: f64 = 8.0;
/// Open ground between the bottleneck and the exit, in m.
const RUN_OUT: f64 = 4.0;

/// A room, and a gap in the middle of its east wall. Lengths are in m.
#[derive(Clone, Copy)]
pub struct Bottleneck {
    kind: &'static str,
    source: &'static str,
    flow_per_s: f64,
    width: f64,
    depth: f64,
    /// How much of each corner is cut off at the mouth.
    chamfer: f64,
    /// Along the way, and across it.
    room: [f64; 2],
    people: u32,
    /// How far from the mouth the crowd begins and ends.
    crowd: [f64; 2],
}

const GATE: Bottleneck = Bottleneck {
    kind: "gate",
    source: "Forschungszentrum Jülich, doi:10.34735/ped.2018.1",
    flow_per_s: 1.16,
    width: 0.5,
    depth: 1.1,
    chamfer: 0.15,
    room: [6.7, 5.6],
    people: 75,
    crowd: [0.0, 6.7],
};

/// The corridor is lengthened to hold everyone at 2 per m2.
const fn corridor_exit(width: f64, people: u32, flow_per_s: f64) -> Bottleneck {
    let length = people as f64 / (2.0 * 1.8);
    let (kind, source) = ("corridor exit", "Forschungszentrum Jülich, doi:10.34735/ped.2009.14");
    Bottleneck {
        kind,
        source,
        flow_per_s,
        width,
        depth: 0.1,
        chamfer: 0.0,
        room: [length, 1.8],
        people,
        crowd: [0.0, length],
    }
}

/// The room is an estimate, with its people at 2.3 per m2.
const fn passage(width: f64, flow_per_s: f64) -> Bottleneck {
    let source =
        "Forschungszentrum Jülich, doi:10.34735/ped.2006.2, as analysed in github.com/piyushchouhan/crowd-research";
    Bottleneck {
        kind: "passage",
        source,
        flow_per_s,
        width,
        depth: 4.0,
        chamfer: 0.0,
        room: [12.0, 8.0],
        people: 175,
        crowd: [2.0, 11.5],
    }
}

/// The room is an estimate, with its people at 2.5 per m2.
const fn opening(width: f64, flow_per_s: f64, source: &'static str) -> Bottleneck {
    Bottleneck {
        kind: "opening",
        source,
        flow_per_s,
        width,
        depth: 1.0,
        chamfer: 0.0,
        room: [11.0, 18.0],
        people: 349,
        crowd: [0.0, 7.75],
    }
}

pub const ALL: [Bottleneck; 10] = [
    GATE,
    corridor_exit(0.7, 148, 1.62),
    corridor_exit(1.2, 170, 2.34),
    passage(0.9, 1.56),
    passage(1.2, 2.25),
    passage(1.6, 2.76),
    passage(2.0, 3.44),
    passage(2.5, 4.96),
    opening(3.0, 7.17, "Forschungszentrum Jülich, doi:10.34735/ped.2009.6"),
    opening(
        5.0,
        13.82,
        "Forschungszentrum Jülich, as analysed in github.com/PedestrianDynamics/jupedsim-dakota-calibration",
    ),
];

impl Bottleneck {
    pub fn compare(self, gpu: &Gpu, model: &str, seeds: u32) -> Result<Comparison> {
        let runs = (1..=seeds).map(|seed| self.flow(gpu, model, seed)).collect::<Result<_>>()?;
        let (name, accepted) = (
            format!("{} {:.1} m", self.kind, self.width),
            [-TOLERANCE, TOLERANCE].map(|share| (1.0 + share) * self.flow_per_s),
        );
        Ok(Comparison::new(name, "flow, 1/s", self.source, self.flow_per_s, accepted, runs))
    }

    fn flow(self, gpu: &Gpu, model: &str, seed: u32) -> Result<Option<f64>> {
        let mut scenario = Scenario::parse(&self.scenario(seed))?;
        scenario.set_model(model)?;
        let mut simulation = Simulation::new(gpu, Scene::new(&scenario)?)?;
        let is_complete = simulation.finish()? == Status::Complete;
        Ok(Summary::of(&simulation)?.lines["mouth"].flow_per_s.filter(|_| is_complete))
    }

    /// The mouth is at x = 0, and the plan is symmetric about y = 0.
    fn scenario(self, seed: u32) -> String {
        let Self { width, depth, chamfer, room: [length, across], people, crowd: [nearest, farthest], .. } = self;
        let (jamb, side, outside, end) = (width / 2.0, across / 2.0, width / 2.0 + 2.0, depth + RUN_OUT);
        let north = [
            (-length, side),
            (0.0, side),
            (0.0, jamb + chamfer),
            (chamfer, jamb),
            (depth, jamb),
            (depth, outside),
            (end, outside),
        ];
        let outline = north.into_iter().chain(north.into_iter().rev().map(|(x, y)| (x, -y))).chain([north[0]]);
        let corners: Vec<_> = outline.map(|(x, y)| format!("{x} {y}")).collect();
        format!(
            "seed = {seed}
            floors = [{{ area = 'POLYGON (({}))' }}]
            exits = [{{ area = [{}, -{outside}, {end}, {outside}] }}]
            crowds = [{{ count = {people}, area = [-{farthest}, -{side}, -{nearest}, {side}] }}]
            lines = [{{ name = 'mouth', from = [0.05, -{side}], to = [0.05, {side}] }}]",
            corners.join(", "),
            end - 0.5,
        )
    }
}

/// The mean size of the bottlenecks' errors.
pub fn mean_error(flows: &[Comparison]) -> Comparison {
    let sum = flows.iter().map(|flow| flow.relative_error().map(f64::abs)).sum::<Option<f64>>();
    let percent = sum.map(|sum| 100.0 * sum / flows.len() as f64);
    Comparison::new("all bottlenecks".into(), "mean error, %", "", 0.0, [0.0, MEAN_TOLERANCE_PERCENT], vec![percent])
}
