//! Keeps what the maps of differences need of an ensemble's runs, as those end.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use super::Ensemble;
use super::batches::Batches;
use crate::engine::{Progress, Replica, Scene, Status};
use crate::error::Result;
use crate::report::{Differences, Occupancy};

/// A run that is mapped: its variant's index, its seed's, the hash of its inputs once that is known, and its occupancy.
struct Wanted {
    variant: usize,
    later: u64,
    sha256: OnceLock<String>,
    occupancy: OnceLock<Occupancy>,
}

pub struct Occupancies {
    wanted: Vec<Wanted>,
    /// The number of variants that are mapped, with the first.
    pub variants: usize,
}

impl Occupancies {
    /// For so many variants, seeds and people in a run. The very first run is left out, since it is made last and has its
    /// maps at hand.
    pub fn new(variants: usize, seeds: u32, people: usize) -> Self {
        // Runs that were resumed or made on a cluster must be made again, and a large crowd evens out its own chance.
        const ENOUGH_PEOPLE: usize = 10_000;
        let seeds = seeds.min(ENOUGH_PEOPLE.div_ceil(people.max(1)) as u32);
        let variants = if variants > 1 { variants.min(Differences::MOST_VARIANTS) } else { 0 };
        let runs = (0..variants)
            .flat_map(|variant| (0..seeds.min(Differences::MOST_SEEDS).into()).map(move |later| (variant, later)));
        let wanted = runs.skip(1).map(|(variant, later)| Wanted {
            variant,
            later,
            sha256: OnceLock::new(),
            occupancy: OnceLock::new(),
        });
        Self { wanted: wanted.collect(), variants }
    }

    /// Notes by which hashes the wanted runs of a variant will be known.
    pub fn expect(&self, variant: usize, scene: &Scene) {
        for wanted in self.wanted.iter().filter(|wanted| wanted.variant == variant) {
            wanted.sha256.get_or_init(|| scene.provenance.reseeded(scene.seed.wrapping_add(wanted.later)).sha256);
        }
    }

    /// Keeps the occupancy of a run that is wanted, and over.
    pub fn keep(&self, replica: &Replica) -> Result<()> {
        let is_own = |wanted: &&Wanted| wanted.sha256.get() == Some(&replica.scene.provenance.sha256);
        for wanted in self.wanted.iter().filter(is_own).filter(|_| replica.status() != Status::Running) {
            let occupancy = Occupancy::of(&replica.scene, &replica.maps()?, replica.window_maps()?.as_ref());
            wanted.occupancy.get_or_init(|| occupancy);
        }
        Ok(())
    }

    /// Makes the wanted runs again that were skipped, since only their summaries were stored. `None` if interrupted.
    pub fn complete(
        &self,
        ensemble: &Ensemble,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Option<Differences>> {
        let mut batches = Batches::new(&ensemble.gpu, true, None);
        batches.occupancies = Some(self);
        for own in self.wanted.chunk_by(|a, b| a.variant == b.variant) {
            let missing = Vec::from_iter(own.iter().filter(|wanted| wanted.occupancy.get().is_none()));
            let scene = (!missing.is_empty()).then(|| Scene::new(&ensemble.variants[own[0].variant].1)).transpose()?;
            for (scene, wanted) in scene.iter().flat_map(|scene| missing.iter().map(move |wanted| (scene, wanted))) {
                let run = [Arc::new(scene.reseeded(scene.seed.wrapping_add(wanted.later))?)];
                if batches.simulate(&run, &mut on_progress)?[0].status == Status::Running {
                    return Ok(None);
                }
            }
        }
        let of_variant = |variant: usize| {
            let own = self.wanted.iter().filter(|wanted| wanted.variant == variant);
            own.filter_map(|wanted| wanted.occupancy.get().cloned()).collect()
        };
        Ok(Some(Differences((0..self.variants).map(of_variant).collect())))
    }
}
