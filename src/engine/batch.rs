//! Many ticks to a submit, and several submits under way, so that the GPU never waits for the host.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::clock::NEVER;
use super::ledger::Counters;
use super::machine::Machine;
use super::reports::{Observer, Report, Reporter, Schedule, rows_used};
use crate::error::Result;
use crate::gpu::Readback;

/// One submit runs, one waits its turn, and one is being read.
const RING: usize = 3;
/// Batches are sized to take about this long: far from any driver's watchdog, and quick to interrupt.
const BATCH_TIME: Duration = Duration::from_millis(50);
const MOST_TICKS: u32 = 256;
/// The work of a tick is its slots, and this many more for its dispatches.
const TICK_WORK: u64 = 64;

struct Batch {
    readback: Readback,
    ticks: std::ops::Range<u32>,
    work: u64,
    may_freeze: bool,
    reports: Vec<Report>,
}

/// What a finished batch tells.
pub struct Receipt {
    pub counters: Counters,
    /// The tick that the state has reached.
    pub tick: u32,
    /// Whether the run completed, stalled or paused there, which makes all later batches change nothing.
    pub is_frozen: bool,
}

pub struct Batches {
    reporter: Reporter,
    idle: Vec<Readback>,
    under_way: VecDeque<Batch>,
    /// The work that a batch may hold. Counting ticks would not do, since a crowd can appear at once.
    allowance: u64,
    fixed_ticks: Option<u32>,
    /// When the GPU can have started on the oldest batch.
    started: Instant,
}

impl Batches {
    /// Without `fixed_ticks`, the size of a batch follows how long the last one took.
    pub fn new(machine: &Machine, schedule: Schedule, fixed_ticks: Option<u32>) -> Result<Self> {
        let reporter = Reporter::new(machine, schedule)?;
        let idle = (0..RING).map(|_| Readback::new(&machine.gpu, Counters::WORDS + 4 * reporter.capacity)).collect();
        Ok(Self { reporter, idle, under_way: VecDeque::new(), allowance: 0, fixed_ticks, started: Instant::now() })
    }

    /// Submits as many batches as the ring holds, up to tick `end`.
    pub fn fill(&mut self, machine: &mut Machine, end: u32, may_freeze: bool) {
        if self.under_way.is_empty() {
            self.started = Instant::now();
        }
        while machine.tick < end
            && let Some(mut readback) = self.idle.pop()
        {
            let (first, reporter, mut reports) = (machine.tick, &self.reporter, Vec::new());
            let (ticks, allowance) = self.fixed_ticks.map_or((MOST_TICKS, self.allowance), |ticks| (ticks, u64::MAX));
            let (end, mut work) = (end.min(first.saturating_add(ticks)), 0);
            let mut encoder = machine.record(|machine, recording| {
                while work == 0
                    || (work < allowance && machine.tick < end && reporter.has_room(machine, recording, &reports))
                {
                    machine.record_tick(recording, may_freeze, |machine, recording, now| {
                        reporter.record(machine, recording, now, &mut reports);
                    });
                    work += u64::from(machine.slots) + TICK_WORK;
                }
            });
            readback.copy(&mut encoder, &machine.buffers.ledger, 0..Counters::WORDS);
            if let words @ 1.. = 4 * rows_used(&reports) {
                readback.copy(&mut encoder, &reporter.rows, 0..words);
                encoder.clear_buffer(&reporter.rows, 0, Some(4 * words as u64));
            }
            readback.submit(&machine.gpu, encoder);
            self.under_way.push_back(Batch { readback, ticks: first..machine.tick, work, may_freeze, reports });
        }
    }

    /// Waits for the oldest batch and hands its reports to the observer. `None` if none is under way.
    pub fn receive(&mut self, machine: &mut Machine, observer: &mut dyn Observer) -> Result<Option<Receipt>> {
        let Some(Batch { mut readback, ticks, work, may_freeze, reports }) = self.under_way.pop_front() else {
            return Ok(None);
        };
        let receipt = readback.receive(&machine.gpu, |words| {
            let counters = Counters::read(words, machine.scene.clock)?;
            if counters.stamp != ticks.end {
                return Err(machine.gpu.failed("it skipped work that it was given"));
            }
            let stalls_at = counters.progress_at.saturating_add(machine.scene.stall_ticks);
            let frozen_at = if may_freeze { counters.finished_at.min(stalls_at) } else { NEVER };
            let frozen_at = if counters.paused_at > 0 { frozen_at.min(counters.paused_at) } else { frozen_at };
            for report in reports.iter().filter(|report| report.tick < frozen_at) {
                report.deliver(bytemuck::cast_slice(&words[Counters::WORDS..]), observer)?;
            }
            Ok(Receipt { counters, tick: ticks.end.min(frozen_at), is_frozen: frozen_at <= ticks.end })
        })?;
        self.idle.push(readback);
        machine.learn(&receipt.counters, receipt.tick);
        let taken = std::mem::replace(&mut self.started, Instant::now()).elapsed();
        // A batch that was done before it was waited for seems to take no time, so grow slowly.
        self.allowance = (work as f64 * BATCH_TIME.div_duration_f64(taken).min(2.0)) as u64;
        Ok(Some(receipt))
    }
}
