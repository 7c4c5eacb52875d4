//! Gate lines and laid-out queues: the waits before them, and the calling of people from a queue's head.
//!
//! Their lanes are metered doors, which the facilities feature runs.

use super::facilities::Numbering;
use crate::engine::feature::{Definition, Feature, Pass, Phase, Threads};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, NOWHERE, PerPerson, PersonRecords, Region};
use crate::engine::tables::Tables;
use crate::error::{Diagnostics, Result};
use crate::gpu::{Source, record, words_of};
use crate::measures::{Measures, Wait};
use crate::scenario::{GateKind, GateLine, Item};
use crate::scene::World;

pub const DEFINITION: Definition = Definition::of::<GateLines>("GATE_LINES");

record! {
    struct GateLinesLayout {
        /// The word at which a list starts that gives each door's gate line, or `NOWHERE`.
        lines_of_doors: u32,
        door_count: u32,
        /// The number of gate lines that are no queues. They come first.
        lane_lines: u32,
        /// The facility of the stop at the first queue's head. Those of the others follow it.
        first_queue_head: u32,
        queue_heads: u32,
        /// The word at which a list starts of each queue's length, in m.
        queue_lengths: u32,
        calling_rules: u32,
        calling_count: u32,
        calling_states: Region<CallingState>,
        hold_up: PerPerson<HoldUp>,
        /// For each gate line, the person's first passage.
        gate_passages: PerPerson<GatePassage>,
    }

    /// A queue whose head waits until those whom it serves have room.
    struct CallingRules {
        /// The facility that is the door at its head.
        head: u32,
        /// The word at which a list starts of the facilities that it serves, and their number.
        served: u32,
        served_count: u32,
    }

    struct CallingState {
        /// The people who have been called, and are not yet through.
        called: u32,
        /// The counts of the head and of those whom it serves, as they were in the tick before.
        head_count: u32,
        served_count: u32,
        /// The last tick at which either changed, or a service was at work.
        busy_at: u32,
        /// The last tick at which someone left the head.
        came_at: u32,
    }

    struct HoldUp {
        /// The time that the person has lost since they last walked freely, in s.
        lost_s: f32,
        /// The time since they were last held up, in s.
        free_s: f32,
        has_passed_lanes: u32,
    }

    struct GatePassage {
        /// The tick plus one, or zero if they have not passed.
        at: u32,
        wait_s: f32,
    }
}

#[derive(Clone, Default)]
pub struct GateLines {
    layout: GateLinesLayout,
}

/// For each queue that calls people: the facility at its head, and those that it serves.
fn callers(world: &World) -> Vec<(usize, Vec<usize>)> {
    let numbering = Numbering::of(world);
    let queues = world.spec.building.gate_lines.iter().filter_map(|line| {
        let GateKind::Queue { services, doors, .. } = &line.kind else { return None };
        let served = services.iter().map(|service| numbering.stops.start + service);
        Some((
            numbering.doors.start + line.doors.start,
            Vec::from_iter(served.chain(doors.iter().map(|door| numbering.doors.start + door))),
        ))
    });
    queues.filter(|(_, served)| !served.is_empty()).collect()
}

impl Feature for GateLines {
    type Layout = GateLinesLayout;

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        (!world.spec.building.gate_lines.is_empty()).then(Self::default)
    }

    fn declare(_: &World, source: Source) -> Source {
        let source = source.table::<CallingRules>().offsets_as::<CallingState>("CALLING_", 0);
        source.offsets_as::<HoldUp>("HOLD_UP_", 0).offsets_as::<GatePassage>("GATE_PASSAGE_", 0)
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let (building, layout) = (&world.spec.building, &mut self.layout);
        let mut lines = vec![NOWHERE; building.doors.len()];
        (0..).zip(&building.gate_lines).for_each(|(index, line)| lines[line.doors.clone()].fill(index));
        (layout.door_count, layout.lines_of_doors) = (lines.len() as u32, tables.writer.add_words(lines));
        layout.lane_lines = building.gate_lines.partition_point(|line| matches!(line.kind, GateKind::Lanes(_))) as u32;
        let queues = &building.gate_lines[layout.lane_lines as usize..];
        if let Some(GateKind::Queue { stop, .. }) = queues.first().map(|queue| &queue.kind) {
            layout.first_queue_head = (Numbering::of(world).stops.start + stop) as u32;
            layout.queue_heads = queues.len() as u32;
        }
        layout.queue_lengths = tables.writer.add_words(queues.iter().filter_map(|queue| match queue.kind {
            GateKind::Queue { length_m, .. } => Some((length_m as f32).to_bits()),
            GateKind::Lanes(_) => None,
        }));
        let rules = Vec::from_iter(callers(world).into_iter().map(|(head, served)| CallingRules {
            head: head as u32,
            served_count: served.len() as u32,
            served: tables.writer.add_words(served.into_iter().map(|facility| facility as u32)),
        }));
        (layout.calling_count, layout.calling_rules) = (rules.len() as u32, tables.add(rules));
    }

    fn allocate(&mut self, world: &World, allocator: &mut Allocator) {
        self.layout.calling_states = allocator.region(callers(world).len());
        self.layout.hold_up = allocator.per_person(1);
        self.layout.gate_passages = allocator.per_person(world.spec.building.gate_lines.len());
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/gate_lines/waits")
    }

    fn passes(&self, world: &World) -> Vec<Pass> {
        vec![Pass {
            file: "engine/features/gate_lines/calling",
            entry_point: "call_from_queues",
            phase: Phase::Grant,
            interval_s: 0.0,
            threads: Threads::PerReplica(callers(world).len().max(1) as u32),
        }]
    }

    fn report(&self, run: &RunState, records: &PersonRecords, measures: &mut Measures) -> Result<()> {
        let (passages, lines) = (self.layout.gate_passages, &run.world.spec.building.gate_lines);
        let of_line = |(index, line): (usize, &Item<GateLine>)| {
            // The wait at gates begins in the queue that is laid out for them.
            let queues =
                Vec::from_iter((0..lines.len()).filter(|&queue| lines[queue].called_by().contains(&line.doors.start)));
            let wait = |own: &[GatePassage]| {
                let queued_s: f32 = queues.iter().map(|&queue| own[queue].wait_s).sum();
                let (until_s, wait_s) =
                    (run.world.clock.seconds(own[index].at), f64::from(own[index].wait_s + queued_s));
                (own[index].at != 0).then_some(Wait { from_s: until_s - wait_s, until_s: Some(until_s) })
            };
            records.iter().filter_map(|record| wait(passages.within(record))).collect()
        };
        measures.usage.fittings.gate_waits = lines.iter().enumerate().map(of_line).collect();
        Ok(())
    }
}
