//! The tables that tell the kernels what moves each person. `shaders/engine/roles.wgsl` reads them.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::body::NOWHERE;
use super::ledger::shared_constants;
use super::scene::Scene;
use super::tables::Tables;
use crate::error::{Fault, suggest};
use crate::models::{Collisions, Datum, Role};
use crate::scenario::{Labelled, Spec};
use crate::site::lattice::to_units;

shared_constants! { WGSL:
    // A role's flags.
    ROAMS = 1;
    COLLIDES = 2;
    IMMOVABLE = 4;
    /// It has a behaviour.
    LED = 8;

    /// A person's words for each level of a staged scene.
    LEVEL_WORDS = 16;
    /// And for collisions.
    COLLISION_WORDS = 6;
    /// The bit of a body's `space`, and of a plan's marks, for someone who is off the map.
    AWAY = 0x8000;
}

/// Of the collision response, before each tick.
pub const COLLISION_ROUNDS: u32 = 4;

fn bits(number: f64) -> u32 {
    (number as f32).to_bits()
}

/// The names of the scenario's tables of crowds, in their order.
fn families(spec: &Spec) -> Vec<&str> {
    let mut names = Vec::from_iter(spec.crowds.iter().map(|crowd| crowd.family.as_str()));
    names.dedup();
    names
}

impl Tables {
    /// Three records for each role: its own, and one for each level. Their parameters and data come before them.
    pub(super) fn add_roles(&mut self, scene: &Scene) -> Result<(), Fault> {
        let (Scene { cast, spec, .. }, mut records) = (scene, Vec::new());
        let numbers: FxHashMap<_, _> = families(spec).into_iter().zip(0..).collect();
        let mut placed = FxHashMap::default();
        for role in &cast.roles {
            let crowd = role.crowd.map(|crowd| &spec.crowds[crowd]);
            let (model, program) = role.levels[0].expect("every role has a model");
            records.push([
                crowd.map_or(0, |crowd| numbers[crowd.family.as_str()]) | flags(scene, role) << 16,
                bits(cast.settings[model].mass_kg),
                self.add_knowledge(scene, role),
                bits(scene.clock.seconds(cast.programs[program].period)),
            ]);
            for level in role.levels {
                let Some((index, program)) = level else {
                    records.push([NOWHERE, 0, 0, 0]);
                    continue;
                };
                let settings = &cast.settings[index];
                let floor =
                    crowd.filter(|_| settings.data.records.iter().any(Datum::is_placed)).map_or(0, |crowd| crowd.floor);
                let (data, reach) = match placed.get(&(index, floor)) {
                    Some(&known) => known,
                    None => {
                        let reach = settings.reach(&spec.profiles, scene.ranges.extremes).people;
                        *placed
                            .entry((index, floor))
                            .or_insert((self.add_data(scene, &settings.data.records, floor)?, reach))
                    }
                };
                records.push([
                    (program | cast.programs[program].family << 16) as u32,
                    self.next_record(),
                    data,
                    bits(reach),
                ]);
                self.words.extend(settings.numbers(&spec.profiles[role.profile]).into_iter().map(bits));
            }
        }
        self.offsets.roles = self.next_record();
        self.words.extend(records.as_flattened());
        self.add_sheet(scene);
        Ok(())
    }

    /// Returns its first record.
    fn add_data(&mut self, scene: &Scene, data: &[Datum], floor: usize) -> Result<u32, Fault> {
        let (site, first) = (&scene.site, self.next_record());
        let locate = |point: &Labelled<DVec2>| {
            let local = site.sheet.origin(floor).position(point.value);
            if site.floor_bounds(floor).distance(local) > 0.0 {
                Err(site.outside(&point.label, floor))
            } else {
                Ok(local)
            }
        };
        let record = |local: DVec2| [to_units(local).x, to_units(local).y, 0, 0];
        for datum in data {
            match datum {
                Datum::Words(words) => self.words.extend(words),
                Datum::Block(records) => self.words.extend(records.as_flattened()),
                Datum::Point(point) => self.words.extend(record(locate(point)?)),
                Datum::Path(points) => {
                    let mut before = None;
                    for point in points {
                        let local = locate(point)?;
                        if !site.walls.enclose(local) || site.walls.nearest(local, 0.06).is_some() {
                            return Err(point.label.fault("lies in or against a wall", "move it onto open ground"));
                        }
                        if before.replace(local).is_some_and(|before| site.walls.hide(before, local)) {
                            return Err(point.label.fault(
                                "is behind a wall from the point before it",
                                "add points that lead round the wall",
                            ));
                        }
                        self.words.extend(record(local));
                    }
                }
                Datum::Crowd(Labelled { value, label }) => {
                    let names = families(&scene.spec);
                    let number = names.iter().position(|name| name == value);
                    self.words.extend([
                        number.ok_or_else(|| label.fault("is not a crowd", suggest(value, &names)))? as u32,
                        0,
                        0,
                        0,
                    ]);
                }
            }
        }
        Ok(first)
    }

    /// What turns a position into the plan's coordinates: the first page's middle in both, the way to the next page, and the pages in a row.
    fn add_sheet(&mut self, scene: &Scene) {
        let sheet = scene.site.sheet;
        let middle = to_units(sheet.page(0).centre());
        let (in_plan, pitch) = (sheet.origin(0).to_plan(middle), sheet.pitch());
        self.offsets.sheet = self.next_record();
        self.words.extend([middle.x, middle.y, bits(in_plan.x), bits(in_plan.y), bits(pitch.x), bits(pitch.y)]);
        self.words.extend([sheet.columns(), 0]);
    }
}

fn flags(scene: &Scene, role: &Role) -> u32 {
    let contact = match role.levels[0].map(|(model, _)| scene.cast.settings[model].collisions) {
        Some(Collisions::On) => COLLIDES,
        Some(Collisions::Immovable) => COLLIDES | IMMOVABLE,
        _ => 0,
    };
    let roams = role.crowd.is_some_and(|crowd| scene.spec.crowds[crowd].roams);
    contact | (u32::from(roams) * ROAMS) | (u32::from(role.levels[1].is_some()) * LED)
}
