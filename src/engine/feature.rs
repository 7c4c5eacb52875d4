//! How a feature joins the engine. `docs/architecture.md` has a worked example.

use std::any::Any;

use super::run_state::RunState;
use super::state::{Allocator, Layout, Newcomers, PersonRecords};
use super::status::StallCause;
use super::tables::Tables;
use crate::error::{Diagnostics, Fault, Result};
use crate::gpu::{Member, Record, Source, word_count};
use crate::measures::{CellSums, Layer, Measures};
use crate::scenario::Key;
use crate::scenario::{Crowd, FeatureReader, Spec, Table};
use crate::scene::{SpawnRecord, World};

/// Something that only some scenes have, such as groups: its keys, tables, state, kernels, host calls and results.
///
/// The methods are listed in the order in which they are called. Each seed, and then each run, works on
/// its own clone of the feature.
#[expect(unused_variables, reason = "a method does nothing unless a feature overrides it")]
pub trait Feature: Any + Send + Sync + BoxedClone {
    /// The record of where the feature's tables and state lie. Kernels see its fields as fields of `scene`.
    type Layout: Record
    where
        Self: Sized;

    /// The keys that the feature adds to the top level of a scenario.
    fn keys() -> &'static [Key]
    where
        Self: Sized,
    {
        &[]
    }

    /// The keys that the feature adds to a crowd.
    fn crowd_keys() -> &'static [Key]
    where
        Self: Sized,
    {
        &[]
    }

    /// Reads the feature's top-level keys into `spec.extras`.
    fn read(top: &mut Table<'_>, spec: &mut Spec)
    where
        Self: Sized,
    {
    }

    /// Reads the feature's keys of a crowd into `crowd.extras`, and notes in `crowd.needs` what they require.
    fn read_crowd(table: &mut Table<'_>, spec: &Spec, crowd: &mut Crowd)
    where
        Self: Sized,
    {
    }

    /// Refuses the feature's keys of a crowd if they conflict with the crowd's goal.
    fn check_crowd(table: &Table<'_>, spec: &Spec, crowd: &Crowd)
    where
        Self: Sized,
    {
    }

    /// Makes the feature, or returns `None` if the scene does not use it. The world has no people yet.
    fn new(world: &World, diagnostics: &Diagnostics) -> Option<Self>
    where
        Self: Sized;

    /// Declares the feature's records and constants for WGSL. They are declared in every scene, since other WGSL files
    /// may name them in code that a switch turns off.
    fn declare(world: &World, source: Source) -> Source
    where
        Self: Sized;

    /// Gives the feature's warnings about the scenario, once the people are placed.
    fn advise(&self, world: &World, diagnostics: &Diagnostics) {}

    /// Prepares the feature for people whose numbers begin with `first`. They replace any earlier
    /// people with those numbers.
    fn add_people(&mut self, world: &World, first: u32, people: &[SpawnRecord]) -> Result<(), Fault> {
        Ok(())
    }

    /// Adds the feature's tables, which kernels only read.
    fn pack(&mut self, world: &World, tables: &mut Tables) {}

    /// Takes the feature's share of the state buffer and of each person's record. Checkpoints hold both word for word.
    fn allocate(&mut self, world: &World, allocator: &mut Allocator) {}

    /// The feature's [`Self::Layout`] record, as words.
    fn layout(&self) -> &[u32];

    /// The WGSL file in which the feature extends the hooks of the step.
    fn hooks(&self) -> Option<&'static str> {
        None
    }

    fn passes(&self, world: &World) -> Vec<Pass> {
        Vec::new()
    }

    /// Writes whatever of the feature's share of the state buffer does not start as zero.
    fn start(&self, run: &RunState) {}

    /// Fills in the feature's part of the records of people who are about to enter. The part is zero otherwise.
    fn fill_records(&self, run: &RunState, newcomers: &mut Newcomers<'_>) {}

    /// Tells the device that something has opened or shut.
    fn write_conditions(&self, run: &RunState) {}

    /// The next tick at whose start the feature needs the host to call `attend`.
    fn next_call(&self, run: &RunState) -> Option<u32> {
        None
    }

    /// Does the feature's work on the host at the tick that `next_call` gave, after the passes of [`Phase::Call`].
    fn attend(&mut self, run: &mut RunState) -> Result<()> {
        Ok(())
    }

    /// Encodes the feature's state on the host, for a checkpoint.
    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Restores the feature from the bytes that [`Self::save`] gave. `None` if the bytes are invalid.
    fn restore(&mut self, run: &mut RunState, saved: &[u8]) -> Option<()> {
        Some(())
    }

    /// Why a person is stuck in a stalled run. `None` unless the feature affects where that person is going.
    fn explain_stall(&self, world: &World, held: Held<'_>) -> Option<StallCause> {
        None
    }

    /// Adds the feature's results to `measures`.
    fn report(&self, run: &RunState, records: &PersonRecords, measures: &mut Measures) -> Result<()> {
        Ok(())
    }

    /// The maps that the feature adds to the results.
    fn layers(&self, world: &World) -> Vec<Layer> {
        Vec::new()
    }

    fn add_to_maps(&self, run: &RunState, cells: &mut [CellSums]) -> Result<()> {
        Ok(())
    }
}

/// A kernel of a feature, and when it runs.
#[derive(Debug, Clone, Copy)]
pub struct Pass {
    /// The path of the kernel's WGSL file under `shaders/`, without the extension.
    pub file: &'static str,
    pub entry_point: &'static str,
    pub phase: Phase,
    /// The simulated time from one run of the kernel to the next, in s. With zero it runs in every tick.
    pub interval_s: f64,
    pub threads: Threads,
}

/// When a feature's kernel runs. All phases but `Call` are parts of a tick, in this order. Kernels in those phases see
/// the agents as they were at the start of the tick.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Before anyone moves.
    Decide,
    /// After everyone has moved.
    Measure,
    /// Grants the bids that people made during the move. A pass in this phase may pause the run for the host.
    Grant,
    /// Last in the tick, so that its kernels see the outcome of the `Grant` phase.
    Forecast,
    /// Between two ticks, before those calls of [`Feature::attend`] that fall on a multiple of the pass's interval.
    Call,
}

#[derive(Debug, Clone, Copy)]
pub enum Threads {
    PerAgent,
    /// This number of threads for each replica. Consecutive threads belong to different replicas, in rotation.
    PerReplica(u32),
}

/// A person who makes no progress in a stalled run.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    /// Why the person is stuck, as far as the engine can tell without the features.
    pub cause: StallCause,
    /// The `route` of the person's agent. In a scene with journeys it is the number of their stage.
    pub route: usize,
    pub record: &'a [u32],
}

/// Lets a list of features be cloned.
pub trait BoxedClone {
    fn boxed_clone(&self) -> Box<dyn Feature>;
}

impl<F: Feature + Clone> BoxedClone for F {
    fn boxed_clone(&self) -> Box<dyn Feature> {
        Box::new(self.clone())
    }
}

/// The functions of a feature that need no instance.
pub struct Definition {
    /// The name of the WGSL constant that tells whether a scene has the feature.
    pub switch: &'static str,
    pub members: fn() -> Vec<Member>,
    pub layout_words: usize,
    pub declare: fn(&World, Source) -> Source,
    pub keys: fn() -> &'static [Key],
    pub crowd_keys: fn() -> &'static [Key],
    read: fn(&mut Table<'_>, &mut Spec),
    read_crowd: fn(&mut Table<'_>, &Spec, &mut Crowd),
    check_crowd: fn(&Table<'_>, &Spec, &Crowd),
    new: fn(&World, &Diagnostics) -> Option<Box<dyn Feature>>,
}

impl Definition {
    pub const fn of<F: Feature>(switch: &'static str) -> Self {
        Self {
            switch,
            members: F::Layout::members,
            layout_words: word_count::<F::Layout>(),
            declare: F::declare,
            keys: F::keys,
            crowd_keys: F::crowd_keys,
            read: F::read,
            read_crowd: F::read_crowd,
            check_crowd: F::check_crowd,
            new: |world, diagnostics| Some(Box::new(F::new(world, diagnostics)?)),
        }
    }
}

impl FeatureReader for &[Definition] {
    fn read(&self, top: &mut Table<'_>, spec: &mut Spec) {
        for feature in *self {
            top.declare((feature.keys)());
            (feature.read)(top, spec);
        }
    }

    fn read_crowd(&self, table: &mut Table<'_>, spec: &Spec, crowd: &mut Crowd) {
        for feature in *self {
            table.declare((feature.crowd_keys)());
            (feature.read_crowd)(table, spec, crowd);
        }
    }

    fn check_crowd(&self, table: &Table<'_>, spec: &Spec, crowd: &Crowd) {
        self.iter().for_each(|feature| (feature.check_crowd)(table, spec, crowd));
    }
}

/// Each feature's definition, with the feature itself if the scene has it.
pub struct Features(pub Vec<(&'static Definition, Option<Box<dyn Feature>>)>);

impl Clone for Features {
    fn clone(&self) -> Self {
        Self(
            self.0
                .iter()
                .map(|(definition, feature)| (*definition, feature.as_deref().map(BoxedClone::boxed_clone)))
                .collect(),
        )
    }
}

impl Features {
    pub fn new(definitions: &'static [Definition], world: &World, diagnostics: &Diagnostics) -> Self {
        Self(definitions.iter().map(|definition| (definition, (definition.new)(world, diagnostics))).collect())
    }

    /// The features that the scene has.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &dyn Feature> {
        self.0.iter().filter_map(|(_, feature)| feature.as_deref())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn Feature>> {
        self.0.iter_mut().filter_map(|(_, feature)| feature.as_mut())
    }

    pub fn get_mut<F: Feature>(&mut self) -> Option<&mut F> {
        self.iter_mut().find_map(|feature| (&mut **feature as &mut dyn Any).downcast_mut())
    }

    pub fn get<F: Feature>(&self) -> Option<&F> {
        self.iter().find_map(|feature| (feature as &dyn Any).downcast_ref())
    }

    pub fn add_people(&mut self, world: &World, first: u32, people: &[SpawnRecord]) -> Result<(), Fault> {
        self.iter_mut().try_for_each(|feature| feature.add_people(world, first, people))
    }

    /// Lays out the state of a run of up to `capacity` people, starting at `first_word` of the state buffer.
    pub fn lay_out(&mut self, world: &World, capacity: u32, has_maps: bool, first_word: u32) -> Layout {
        Layout::new(world, capacity, has_maps, first_word, |allocator| {
            self.iter_mut().for_each(|feature| feature.allocate(world, allocator));
            let words = |(definition, feature): &(&Definition, Option<Box<dyn Feature>>)| {
                let words =
                    feature.as_ref().map_or(vec![0; definition.layout_words], |feature| feature.layout().into());
                assert_eq!(
                    words.len(),
                    definition.layout_words,
                    "{} gives another record than its `Layout`",
                    definition.switch
                );
                words
            };
            self.0.iter().flat_map(words).collect()
        })
    }
}
