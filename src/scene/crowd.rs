//! What the people of one crowd have in common, and how each one's traits are drawn.

use glam::UVec2;

use super::World;
use super::clock::NEVER;
use super::stages::Stages;
use crate::error::Diagnostics;
use crate::random::{Purpose, Random};
use crate::route::field::{Means, Route};
use crate::scenario::{Climb, Part, Quantity, Spec, Step};

/// People of mixed body widths are divided into up to this many classes, each with its own routes.
const WIDTH_CLASSES: f64 = 4.0;
/// The least difference in body radius between two classes of body width, in m. Each class has its own routes.
const LEAST_CLASS_STEP: f64 = 0.025;

#[derive(Debug, Clone)]
pub struct Crowd {
    pub name: String,
    pub floor: usize,
    /// The crowd's classes by body width, narrowest first. Empty if nobody in the crowd walks.
    pub classes: Vec<Class>,
    /// The radius of the crowd's largest body, in m.
    pub widest: f64,
    delay: Quantity,
    /// Where the crowd's arrivals may enter when their own spot is taken, in lattice units.
    pub spots: Vec<UVec2>,
}

/// The people of a crowd who share their routes.
#[derive(Debug, Clone)]
pub struct Class {
    /// The radius of the class's widest body, in m.
    radius: f64,
    /// Whether these people can use stairs with steps. `None` if the scene has no such stairs or escalators.
    takes_steps: Option<bool>,
    /// The index of the first stage of these people's journey.
    pub stage: usize,
    /// The routes on which the class's people may start. Each person starts on one of them.
    pub routes: Vec<usize>,
    /// If the crowd needs a route to each exit: each exit, with the stage that leads to that exit alone.
    pub ways: Vec<(usize, usize)>,
    /// The stage to each spare goal: a set of exits that a caller may send people to during the run.
    pub spares: Vec<usize>,
}

impl Crowd {
    /// The narrowest class whose routes suit a body of this radius, in m. `takes_steps` is whether the person can use
    /// stairs with steps.
    pub fn class_for(&self, radius: f32, takes_steps: bool) -> Option<&Class> {
        self.classes.iter().find(|class| class.radius as f32 >= radius && class.takes_steps != Some(!takes_steps))
    }

    /// The routes of the widest bodies that can use stairs with steps, and of the widest that cannot. Wherever these
    /// routes lead out, the whole crowd can get out.
    pub fn hardest_routes(&self) -> impl Iterator<Item = usize> {
        let widest = |steps| self.classes.iter().rfind(|class| class.takes_steps.unwrap_or(true) == steps);
        [true, false].map(widest).into_iter().flatten().flat_map(|class| class.routes.iter().copied())
    }
}

/// One person before they enter.
#[derive(Debug, Clone, Copy)]
pub struct SpawnRecord {
    pub crowd: u32,
    /// An index into the scene's profiles.
    pub profile: u32,
    pub position: UVec2,
    /// The radius of their body, in m.
    pub radius: f32,
    /// Their free speed, in m/s.
    pub speed: f32,
    /// The ticks from entering to setting off. `NEVER` for someone who stands still.
    pub delay_ticks: u32,
    /// An index into the scene's groups. `None` for someone alone.
    pub group: Option<u32>,
}

impl SpawnRecord {
    /// Draws the traits of people who are numbered from `first`, and are not yet placed. `crowds` has each one's crowd.
    /// Those must have the same profiles, whose shares hold over them all.
    pub fn draw_all(world: &World, crowds: Vec<usize>, first: u32) -> impl Iterator<Item = Self> {
        let parts = crowds.first().map_or(Vec::new(), |&crowd| {
            let shares = world.spec.crowds[crowd].parts.iter().map(|part| (part, part.share));
            deal(shares, crowds.len(), Random::new(world.seed, first, Purpose::Profile))
        });
        (first..).zip(crowds).zip(parts).map(move |((person, crowd), part)| Self::draw(world, crowd, part, person))
    }

    fn draw(world: &World, crowd: usize, Part { profile, speed, radius, .. }: &Part, person: u32) -> Self {
        let delay = &world.population.crowds[crowd].delay;
        let random = |purpose| Random::new(world.seed, person, purpose);
        let speed = speed.draw(&mut random(Purpose::Speed)) as f32;
        Self {
            crowd: crowd as u32,
            profile: *profile as u32,
            position: UVec2::ZERO,
            radius: radius.draw(&mut random(Purpose::Radius)) as f32,
            speed,
            delay_ticks: if speed > 0.0 { world.clock.ticks(delay.draw(&mut random(Purpose::Delay))) } else { NEVER },
            group: None,
        }
    }

    pub fn walks(&self) -> bool {
        self.delay_ticks != NEVER
    }

    /// The class whose routes this person follows: the narrowest of their crowd that fits their body. A member of a
    /// group uses stairs with steps only if all its members can.
    pub fn class<'a>(&self, world: &'a World) -> Option<&'a Class> {
        let own = world.spec.profiles[self.profile as usize].takes_steps;
        let takes_steps = self.group.map_or(own, |group| world.population.groups[group as usize].takes_steps);
        world.population.crowds[self.crowd as usize].class_for(self.radius, takes_steps)
    }

    /// The person's first route or stage in the low 16 bits and their agent type above, as an agent stores them. People
    /// who stand never follow their route, so any route will do for them.
    pub fn route_and_type(&self, world: &World) -> u32 {
        let first = |class: &Class| if world.routing.has_journeys { class.stage } else { class.routes[0] };
        let agent_type = world.model_table.agent_type_of(&world.spec, self.crowd as usize, self.profile as usize);
        (self.class(world).map_or(0, first) | agent_type << 16) as u32
    }
}

/// One of the kinds for each of `count` people, in random order. Each kind gets its share to within one person.
pub fn deal<T: Copy>(kinds: impl IntoIterator<Item = (T, f64)>, count: usize, mut random: Random) -> Vec<T> {
    let (mut dealt, mut due, mut first) = (Vec::with_capacity(count), random.uniform(), None);
    for (kind, share) in kinds {
        due += share * count as f64;
        dealt.resize(due as usize, kind);
        first.get_or_insert(kind);
    }
    // The list is cut or padded to `count`, since the shares may add up to slightly more or less than 1.
    dealt.resize(count, first.expect("there are kinds"));
    random.shuffle(&mut dealt);
    dealt
}

/// Returns the stages of all crowds, which always hold at least one route, and the crowds with their classes. Unless
/// `goals_are_sound`, no crowd gets a route, so that one unusable goal does not cause a fault for every crowd.
pub fn share_routes(spec: &Spec, goals_are_sound: bool, diagnostics: &Diagnostics) -> (Stages, Vec<Crowd>) {
    let (mut stages, mut crowds) = (Stages::default(), Vec::new());
    let has_steps = spec.building.stairs.iter().any(|stairs| stairs.climb != Climb::Ramp);
    for crowd in &spec.crowds {
        let (walks, lacks_exit) = (crowd.fastest() > 0.0, crowd.goal == Some(Step::Any(Vec::new())));
        if walks && lacks_exit {
            diagnostics.refuse(crowd.label.fault(
                "has no exit to walk to",
                "add [[exits]] with an area, or give it speed = 0, or goal = false to roam",
            ));
        }
        let bodies = crowd.parts.iter().flat_map(|part| {
            class_radii(part.radius).map(|radius| (radius, !has_steps || spec.profiles[part.profile].takes_steps))
        });
        let mut bodies: Vec<_> = bodies.collect();
        bodies.iter_mut().filter(|_| crowd.needs.shared_routes).for_each(|body| body.0 = crowd.widest());
        bodies.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut classes = Vec::new();
        for goal in crowd.goal.iter().filter(|_| walks && goals_are_sound && !lacks_exit) {
            for &(radius, takes_steps) in &bodies {
                let takes_lifts = crowd.takes_lifts && !spec.building.lifts.is_empty();
                let means = Means { takes_steps, takes_lifts, avoids_jams: crowd.avoids_jams };
                let mut plan = |goal: &Step| stages.plan(spec, crowd, goal, radius, means);
                let (stage, exits) = match goal {
                    Step::Any(exits) if crowd.needs.route_to_each_exit => (plan(goal), &exits[..]),
                    _ => (plan(goal), &[][..]),
                };
                classes.push(Class {
                    ways: exits.iter().map(|&exit| (exit, plan(&Step::Any(vec![exit])))).collect(),
                    radius,
                    takes_steps: has_steps.then_some(takes_steps),
                    stage,
                    routes: stages.routes_of(stage),
                    spares: Vec::new(),
                });
            }
        }
        crowds.push(Crowd {
            name: crowd.name.clone(),
            floor: crowd.floor,
            classes,
            widest: crowd.widest(),
            delay: crowd.delay,
            spots: Vec::new(),
        });
    }
    // Spare goals are exits that a caller may send people to during the run. Their stages are added last, so that all
    // other stages keep their indices.
    for (crowd, _) in crowds.iter_mut().zip(&spec.crowds).filter(|(_, given)| !given.roams && !given.needs.own_goals) {
        for class in &mut crowd.classes {
            class.spares = spec.spare_goals.iter().map(|exits| stages.divert(spec, class.routes[0], exits)).collect();
        }
    }
    if stages.routes.is_empty() {
        stages.routes.push(Route::new(Vec::new(), 0.0, Means::default()));
    }
    (stages, crowds)
}

/// Divides a range of body radii into classes that share routes, and returns each class's largest radius, ascending.
fn class_radii(radius: Quantity) -> impl Iterator<Item = f64> {
    let spread = radius.highest - radius.lowest;
    let classes = (spread / LEAST_CLASS_STEP + 1e-9).floor().clamp(1.0, WIDTH_CLASSES);
    (0..classes as u32).rev().map(move |class| radius.highest - spread * f64::from(class) / classes)
}
