//! What the people of one crowd have in common, and how each one's traits are drawn.

use glam::UVec2;

use super::World;
use super::clock::NEVER;
use super::stages::Stages;
use crate::error::Diagnostics;
use crate::random::{Purpose, Random};
use crate::route::field::{Means, Route};
use crate::scenario::{Access, Climb, Crowd as Given, Item, Part, Quantity, Spec, Step};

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
    /// Whether it matters who can take steps.
    minds_steps: bool,
    /// For a crowd of helpers, the routes on which they move people.
    pub carrying: Option<Carrying>,
}

#[derive(Debug, Clone)]
pub struct Carrying {
    /// The route to the helpers' exits.
    pub route: usize,
    pub refuge_routes: Vec<usize>,
}

/// The people of a crowd who share their routes.
#[derive(Debug, Clone)]
pub struct Class {
    /// The radius of the class's widest body, in m.
    radius: f64,
    pub access: Access,
    /// The routes to the refuges, if these people may need one.
    pub refuge_routes: Vec<usize>,
    /// The route to each class of the entrances to their stand, if they go to seats.
    pub entrance_routes: Vec<usize>,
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
    /// The narrowest class whose routes suit a body of this radius, in m.
    pub fn class_for(&self, radius: f32, access: Access) -> Option<&Class> {
        let access = Access { takes_steps: access.takes_steps || !self.minds_steps, ..access };
        self.classes.iter().find(|class| class.radius as f32 >= radius && class.access == access)
    }

    /// The widest class of each access. Wherever these can get out, the whole crowd can.
    pub fn hardest_classes(&self) -> impl Iterator<Item = &Class> {
        let is_widest = |&(index, class): &(usize, &Class)| {
            self.classes[index + 1..].iter().all(|wider| wider.access != class.access)
        };
        self.classes.iter().enumerate().filter(is_widest).map(|(_, class)| class)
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

    /// What this person can use. A member of a group uses only what all its members can.
    pub fn access(&self, world: &World) -> Access {
        let own = world.spec.profiles[self.profile as usize].access;
        self.group.map_or(own, |group| world.population.groups[group as usize].access)
    }

    /// The class whose routes this person follows: the narrowest of their crowd that fits their body.
    pub fn class<'a>(&self, world: &'a World) -> Option<&'a Class> {
        world.population.crowds[self.crowd as usize].class_for(self.radius, self.access(world))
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
    let (has_steps, has_helpers) =
        (spec.building.stairs.iter().any(|stairs| stairs.climb != Climb::Ramp), spec.has_helpers());
    let minds_steps = has_steps || !spec.building.stands.is_empty() || has_helpers || !spec.refuges.is_empty();
    for crowd in &spec.crowds {
        let (walks, lacks_exit) =
            (crowd.fastest() > 0.0, crowd.goal == Some(Step::Any(Vec::new())) && !crowd.stays_seated);
        if walks && lacks_exit {
            diagnostics.refuse(crowd.label.fault(
                "has no exit to walk to",
                "add [[exits]] with an area, or give it speed = 0, or goal = false to roam",
            ));
        }
        check_needs(spec, crowd, has_helpers, diagnostics);
        let (bodies, takes_lifts) =
            (bodies(spec, crowd, minds_steps), crowd.takes_lifts && !spec.building.lifts.is_empty());
        let (mut classes, sought) =
            (Vec::new(), crowd.via.iter().flat_map(Step::goals).find_map(|stop| spec.stops[stop].stand()));
        for goal in crowd.goal.iter().filter(|_| walks && goals_are_sound && !lacks_exit) {
            for &(radius, access) in &bodies {
                let means = Means { access, takes_lifts, avoids_jams: crowd.avoids_jams, shuns_stands: false };
                let mut plan = |goal: &Step| stages.plan(spec, crowd, goal, radius, means);
                let (stage, exits) = match goal {
                    Step::Any(exits) if crowd.needs.route_to_each_exit => (plan(goal), &exits[..]),
                    _ => (plan(goal), &[][..]),
                };
                classes.push(Class {
                    ways: exits.iter().map(|&exit| (exit, plan(&Step::Any(vec![exit])))).collect(),
                    radius,
                    access,
                    refuge_routes: if access.is_limited() {
                        stages.refuge_routes(spec, radius, means)
                    } else {
                        Vec::new()
                    },
                    entrance_routes: sought
                        .map_or(Vec::new(), |stand| stages.entrance_routes(spec, stand, radius, means)),
                    stage,
                    routes: stages.routes_of(stage),
                    spares: Vec::new(),
                });
            }
        }
        let carrying =
            crowd.helps.as_ref().zip(crowd.goal.as_ref()).filter(|_| !classes.is_empty()).map(|(help, goal)| {
                let moved = spec.profiles.iter().filter(|profile| profile.needs_help);
                let barred = moved.fold(0, |bits, profile| bits | profile.access.barred);
                let access = Access { takes_steps: help.stair_speed_m_per_s.is_some(), barred };
                let (means, mut exits) = (Means { access, takes_lifts, ..Means::default() }, goal.goals());
                exits.sort_unstable();
                let refuge_routes = stages.refuge_routes(spec, help.radius_m, means);
                Carrying { route: stages.spare(spec, exits, help.radius_m, means), refuge_routes }
            });
        crowds.push(Crowd {
            minds_steps,
            carrying,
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

/// The radius in m and the access of each class of a crowd, narrowest first.
fn bodies(spec: &Spec, crowd: &Given, minds_steps: bool) -> Vec<(f64, Access)> {
    let of_part = |part: &Part| {
        let own = spec.profiles[part.profile].access;
        let access = Access { takes_steps: own.takes_steps || !minds_steps, ..own };
        class_radii(part.radius)
            .map(move |radius| (if crowd.needs.shared_routes { crowd.widest() } else { radius }, access))
    };
    let mut bodies = Vec::from_iter(crowd.parts.iter().flat_map(of_part));
    // A group may have members of any of the profiles.
    for part in crowd.parts.iter().filter(|_| !crowd.needs.party_shares.is_empty()) {
        for (_, own) in of_part(part).take(1) {
            let mixed = Vec::from_iter(bodies.iter().map(|&(radius, other)| (radius, own.shared_with(other))));
            for body in mixed {
                bodies.extend((!bodies.contains(&body)).then_some(body));
            }
        }
    }
    bodies.sort_by(|a, b| a.0.total_cmp(&b.0));
    bodies
}

/// Refuses a crowd whose profiles need what the scenario or the crowd's other keys do not give.
fn check_needs(spec: &Spec, crowd: &Item<Given>, has_helpers: bool, diagnostics: &Diagnostics) {
    for profile in crowd.parts.iter().map(|part| &spec.profiles[part.profile]) {
        let (problem, remedy) = if profile.needs_help && !has_helpers {
            ("who need help, and nobody helps", "add a crowd with helps = \"chair\" or \"bed\"")
        } else if profile.access.barred != 0
            && crowd.needs.goal_keys.iter().any(|key| ["errands", "helps"].contains(key))
        {
            ("to whom a door or stairs are barred, which errands and helpers do not heed", "give it another profile")
        } else {
            continue;
        };
        diagnostics
            .refuse(crowd.label.fault(format!("has people of the profile \"{}\", {problem}", profile.name), remedy));
    }
}

/// Divides a range of body radii into classes that share routes, and returns each class's largest radius, ascending.
fn class_radii(radius: Quantity) -> impl Iterator<Item = f64> {
    let spread = radius.highest - radius.lowest;
    let classes = (spread / LEAST_CLASS_STEP + 1e-9).floor().clamp(1.0, WIDTH_CLASSES);
    (0..classes as u32).rev().map(move |class| radius.highest - spread * f64::from(class) / classes)
}
