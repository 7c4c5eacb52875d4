//! Alarms: people begin their pre-movement only once one has warned them. `docs/safety-case.md` has the rules.

use rustc_hash::FxHashMap;

use crate::engine::feature::{Definition, Feature, Pass, Phase, Threads};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, Newcomers, PerPerson, PersonRecords, Region};
use crate::engine::tables::Tables;
use crate::error::{Diagnostics, Fault, Result};
use crate::fire::covering;
use crate::gpu::{Source, record, words_of};
use crate::measures::{Measures, Sounding};
use crate::random::{Purpose, Random};
use crate::scenario::{Alarm, Coverage};
use crate::scene::{LAST_TICK, SpawnRecord, World};
use crate::site::lattice::to_metres;

pub const DEFINITION: Definition = Definition::of::<Alarms>("ALARMS");

/// The time from one look at whether floors and zones are clear to the next, in s.
const INTERVAL_S: f64 = 0.5;

record! {
    struct AlarmsLayout {
        alarm_rules: u32,
        alarm_count: u32,
        /// For each alarm, the tick at which all that it watches was first clear. Zero until then.
        alarms_cleared: Region<u32>,
        /// For each floor, the last tick in which someone was on it who is yet to move on, plus one.
        floors_occupied: Region<u32>,
        /// The same for each zone.
        zones_occupied: Region<u32>,
        hearing_state: PerPerson<HearingState>,
    }

    struct AlarmRules {
        /// The tick at which its time or smoke triggers it, or `LAST_TICK`.
        latest: u32,
        /// The ticks from being triggered to sounding.
        lag: u32,
        /// The word at which a list starts of the floors and then the zones that trigger it once they are clear.
        watched: u32,
        watched_floors: u32,
        watched_count: u32,
    }

    struct HearingState {
        /// The word at which a list starts of the alarms that the person can hear, after their number. Zero once one has
        /// sounded, and for someone who needs none.
        alarms: u32,
        pre_movement: u32,
    }
}

#[derive(Clone, Default)]
pub struct Alarms {
    layout: AlarmsLayout,
    /// For each alarm, when smoke triggers it, in s.
    detections_s: Vec<Option<f64>>,
    rules: Vec<AlarmRules>,
    /// The distinct sets of alarms that people can hear, each with the word at which its list starts.
    sets: Vec<(Vec<u32>, u32)>,
    /// For each of the scenario's own people, the index of their set. Those who are added later are already warned.
    set_of_person: Vec<usize>,
}

impl Feature for Alarms {
    type Layout = AlarmsLayout;

    fn new(world: &World, diagnostics: &Diagnostics) -> Option<Self> {
        let detection_s = |alarm: &crate::scenario::Item<Alarm>| {
            let time_s =
                world.fire.as_ref()?.detection_s(alarm.when_smoke.as_ref()?, &world.site, &world.elements.zones);
            if time_s.is_none() {
                diagnostics.warn(alarm.label.fault("waits for smoke that never comes there", "check its `when_smoke`"));
            }
            time_s
        };
        let alarms = &world.spec.alarms;
        (!alarms.is_empty()).then(|| Self { detections_s: alarms.iter().map(detection_s).collect(), ..Self::default() })
    }

    fn declare(_: &World, source: Source) -> Source {
        source.table::<AlarmRules>().offsets_as::<HearingState>("HEARING_", 0)
    }

    fn add_people(
        &mut self,
        World { spec, site, elements, population, .. }: &World,
        first: u32,
        people: &[SpawnRecord],
    ) -> Result<(), Fault> {
        if first as usize >= population.spawns.len() {
            return Ok(());
        }
        let reaches = Vec::from_iter(
            spec.alarms.iter().map(|alarm| alarm.warns.as_ref().map(|warns| covering(warns, site, &elements.zones))),
        );
        let (mut sets, mut numbers) = (Vec::new(), FxHashMap::default());
        let set_of = |spawn: &SpawnRecord| {
            let (spot, all) = (to_metres(spawn.position), (0..).zip(&reaches));
            let heard = Vec::from_iter(
                all.filter(|(_, reach)| reach.as_ref().is_none_or(|covers| covers(spot))).map(|(alarm, _)| alarm),
            );
            if heard.is_empty() && spawn.walks() {
                let problem = format!("has people whom no alarm warns, as at {}", site.show(spot));
                return Err(spec.crowds[spawn.crowd as usize]
                    .label
                    .fault(problem, "add that place to an alarm's `warns`, or add an alarm without one"));
            }
            Ok(*numbers.entry(heard).or_insert_with_key(|heard: &Vec<u32>| {
                sets.push((heard.clone(), 0));
                sets.len() - 1
            }))
        };
        self.set_of_person = people.iter().map(set_of).collect::<Result<_, _>>()?;
        self.sets = sets;
        Ok(())
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let rules = |(index, (alarm, detection_s)): (u32, (&crate::scenario::Item<Alarm>, &Option<f64>))| {
            let mut random = Random::new(world.seed, index, Purpose::Alarm);
            let at_s = alarm.at_s.map(|at_s| at_s.draw(&mut random)).into_iter().chain(*detection_s).reduce(f64::min);
            let Coverage { floors, zones, .. } = alarm.when_clear.clone().unwrap_or_default();
            AlarmRules {
                latest: at_s.map_or(LAST_TICK, |at_s| world.clock.ticks(at_s)),
                lag: world.clock.ticks(alarm.delay_s.draw(&mut random)),
                watched_floors: floors.len() as u32,
                watched_count: (floors.len() + zones.len()) as u32,
                watched: tables.writer.add_words(floors.into_iter().chain(zones).map(|index| index as u32)),
            }
        };
        self.rules = (0..).zip(world.spec.alarms.iter().zip(&self.detections_s)).map(rules).collect();
        (self.layout.alarm_rules, self.layout.alarm_count) = (tables.add(self.rules.clone()), self.rules.len() as u32);
        for (alarms, list) in &mut self.sets {
            *list = tables.writer.add_words([alarms.len() as u32].into_iter().chain(alarms.iter().copied()));
        }
    }

    fn allocate(&mut self, world: &World, allocator: &mut Allocator) {
        self.layout.alarms_cleared = allocator.region(world.spec.alarms.len());
        self.layout.floors_occupied = allocator.region(world.site.floors.len());
        self.layout.zones_occupied = allocator.region(world.elements.zones.len());
        self.layout.hearing_state = allocator.per_person(1);
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/alarms/hearing")
    }

    fn passes(&self, world: &World) -> Vec<Pass> {
        vec![Pass {
            file: "engine/features/alarms/watch",
            entry_point: "watch_for_clearing",
            phase: Phase::Measure,
            interval_s: INTERVAL_S,
            threads: Threads::PerReplica(world.spec.alarms.len() as u32),
        }]
    }

    fn fill_records(&self, _: &RunState, newcomers: &mut Newcomers<'_>) {
        newcomers.fill(self.layout.hearing_state, |person, spawn, _| HearingState {
            alarms: self
                .set_of_person
                .get(person as usize)
                .filter(|_| spawn.walks())
                .map_or(0, |&set| self.sets[set].1),
            pre_movement: spawn.delay_ticks,
        });
    }

    fn report(
        &self,
        run: &RunState,
        _: &PersonRecords,
        Measures { journeys, safety, end_s, .. }: &mut Measures,
    ) -> Result<()> {
        let sounding = |(rules, cleared): (&AlarmRules, u32)| {
            let triggered = if cleared == 0 { rules.latest } else { cleared.min(rules.latest) };
            let [triggered_s, sounds_s] = [triggered, triggered + rules.lag].map(|tick| run.world.clock.seconds(tick));
            (triggered <= run.tick).then_some(Sounding { triggered_s, sounds_s })
        };
        safety.alarms = self.rules.iter().zip(run.state.read(self.layout.alarms_cleared)?).map(sounding).collect();
        for journey in journeys.iter_mut().filter(|journey| journey.pre_movement_s.is_some()) {
            let Some(&set) = self.set_of_person.get(journey.id as usize - 1) else { continue };
            let heard = self.sets[set]
                .0
                .iter()
                .filter_map(|&alarm| Some((safety.alarms[alarm as usize]?.sounds_s, alarm as usize)));
            let first = heard.min_by(|a, b| a.0.total_cmp(&b.0));
            journey.unwarned_s = (first.map_or(*end_s, |(sounds_s, _)| sounds_s) - journey.start_s).max(0.0);
            safety.warned_by.extend(first.map(|(_, alarm)| (journey.id, alarm)));
        }
        Ok(())
    }
}
