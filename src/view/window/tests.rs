//! Tests of the worker, driven as a window drives it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use glam::DVec2;
use tempfile::TempDir;

use super::trial::Trial;
use super::worker::{Order, Reply, Request, Worker};
use crate::engine::{Scene, Simulation, Status};
use crate::gpu::Gpu;
use crate::random::{Purpose, Random};
use crate::report::Summary;
use crate::scenario::Scenario;
use crate::site::lattice::{to_metres, to_units};
use crate::view::feed::{Feed, Needs};
use crate::view::figure::{Figure, NO_GOAL, from_grains};
use crate::view::film::FrameTimes;
use crate::view::film::studio::Studio;
use crate::view::look::{Colouring, Look, Overlay, Viewpoint};
use crate::view::subject::Subject;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());
const EVERYTHING: Needs = Needs { density: true, colouring: crate::drawing::Colouring::Goal, chosen: Some(3) };
const ROOM: &str = r#"
    floors = [{ area = [0, 0, 14, 8], obstacles = [[6, 2, 6.3, 6]] }]
    exits = [{ name = "west", area = [0, 3, 0.3, 5] }, { area = [13.7, 3, 14, 5] }]
    crowds = [{ count = 40, area = [2, 0, 12, 8] }, { count = 12, area = [7, 0, 9, 2], rate = 3 }]
    lines = [{ from = [11, 0], to = [11, 8] }]
    zones = [{ area = [0, 0, 6, 8] }]
"#;

fn load(path: &Path) -> Scene {
    Scene::new(&Scenario::load(path).unwrap()).unwrap()
}

fn watch(text: &str) -> (Worker, PathBuf, TempDir) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, text).unwrap();
    let file = path.clone();
    let reload = Box::new(move || Ok(Subject::scene(load(&file))));
    (Worker::new(&GPU, Subject::scene(load(&path)), reload).unwrap(), path, folder)
}

fn ask(worker: &mut Worker, orders: &[Order], advance_s: f64, needs: Needs) -> Reply {
    let reply = worker.answer(Request { orders: orders.into(), advance_s, needs, ..Request::default() });
    assert_eq!((&reply.failure, &reply.not_saved), (&None, &None));
    reply
}

/// Advances the worker to `time_s` by random amounts. About half of the requests ask for all of a moment's
/// optional parts.
fn play_until(worker: &mut Worker, time_s: f64) {
    let mut random = Random::new(1, 0, Purpose::Shader);
    while !worker.feed.is_over() && worker.feed.time_s() < time_s - 1e-9 {
        let advance_s = (0.6 * random.uniform().powi(2)).min(time_s - worker.feed.time_s());
        ask(worker, &[], advance_s, if random.uniform() < 0.5 { EVERYTHING } else { Needs::default() });
    }
}

fn simulation(worker: &Worker) -> &Simulation {
    let Feed::Live(live) = &worker.feed else { panic!("a scene is live") };
    &live.simulation
}

fn figures(reply: &Reply) -> Vec<Figure> {
    let moment = reply.moment.as_ref().unwrap();
    bytemuck::cast_slice(&GPU.read(&moment.figures, 0..Figure::WORDS * moment.figure_count as usize).unwrap()).into()
}

/// Asserts that a run of the file without a window matches the worker's run. Returns the status that both ended with.
fn assert_repeats_headless(worker: &Worker, path: &Path) -> Status {
    let (viewed, mut headless) = (simulation(worker), Simulation::new(&GPU, load(path)).unwrap());
    headless.finish().unwrap();
    let outcome = |simulation: &Simulation| {
        let summary = Summary { inputs_sha256: String::new(), ..Summary::of(simulation).unwrap() };
        let journeys = format!("{:?}", simulation.totals().unwrap().measures.journeys);
        (serde_json::to_string(&summary).unwrap(), journeys, simulation.agents().unwrap())
    };
    assert_eq!(outcome(viewed), outcome(&headless));
    viewed.status()
}

#[test]
fn a_viewed_run_with_saved_clicks_repeats_headless_to_the_bit() {
    for (model, duration_s, ending) in [
        ("walker", 60, Status::Complete),
        ("social-force", 6, Status::TimeLimit),
        ("orca", 6, Status::TimeLimit),
        ("collision-free-speed", 6, Status::TimeLimit),
    ] {
        let text = format!("model = '{model}'\nduration = {duration_s}\nevents = [{{ at = 2, close = 'west' }}]{ROOM}");
        let (mut worker, path, _folder) = watch(&text);
        for (time_s, exit) in [(0.0, 1), (1.37, 1), (2.0, 0), (3.333, 1)] {
            play_until(&mut worker, time_s);
            ask(&mut worker, &[Order::Switch { exit }], 0.0, EVERYTHING);
        }
        play_until(&mut worker, f64::INFINITY);
        assert_eq!(ask(&mut worker, &[], 0.0, EVERYTHING).switches.len(), 4);
        assert_eq!(ask(&mut worker, &[Order::SaveSwitches], 0.0, EVERYTHING).switches, []);
        assert_eq!(assert_repeats_headless(&worker, &path), ending, "{model}");
    }
}

#[test]
fn a_reload_keeps_unsaved_clicks_and_plays_them_again() {
    let (mut worker, path, _folder) = watch(ROOM);
    play_until(&mut worker, 1.0);
    let clicked = ask(&mut worker, &[Order::Switch { exit: 1 }], 0.0, EVERYTHING).switches;
    std::fs::write(&path, format!("seed = 5\n{ROOM}")).unwrap();
    assert_eq!((clicked.len(), ask(&mut worker, &[Order::Reload], 0.0, EVERYTHING).switches), (1, clicked));
    play_until(&mut worker, f64::INFINITY);
    ask(&mut worker, &[Order::SaveSwitches], 0.0, EVERYTHING);
    assert_eq!(assert_repeats_headless(&worker, &path), Status::Complete);
}

#[test]
fn a_run_that_is_drawn_with_bodies_repeats_headless_to_the_bit() {
    let text = format!("duration = 25\n{}", include_str!("../../../scenarios/station.toml"));
    let (mut worker, path, _folder) = watch(&text);
    let (subject, look) =
        (Subject::scene(load(&path)), Look { viewpoint: Viewpoint::Orbit, distance_m: Some(20.0), ..Look::default() });
    let mut studio = Studio::new(&GPU, &subject, &look, [320, 240].into()).unwrap();
    while !worker.feed.is_over() {
        ask(&mut worker, &[], 0.83, Needs::default());
        studio.draw(&mut worker.feed).unwrap();
    }
    assert_eq!(assert_repeats_headless(&worker, &path), Status::TimeLimit);
}

#[test]
fn a_viewed_periodic_floor_repeats_headless() {
    let (mut worker, path, _folder) =
        watch("duration = 8\nfloors = [{ area = [0, 0, 12, 3], periodic = true }]\ncrowds = [{ count = 40 }]");
    play_until(&mut worker, f64::INFINITY);
    assert_eq!(assert_repeats_headless(&worker, &path), Status::TimeLimit);
}

#[test]
fn a_run_that_is_shut_in_stalls_and_goes_on_when_an_exit_opens() {
    let (mut worker, path, _folder) = watch(&format!("stall_after = 5{ROOM}"));
    play_until(&mut worker, 1.0);
    ask(&mut worker, &[Order::Switch { exit: 0 }, Order::Switch { exit: 1 }], 0.0, EVERYTHING);
    play_until(&mut worker, f64::INFINITY);
    let reply = ask(&mut worker, &[], 0.0, EVERYTHING);
    assert!(figures(&reply).iter().all(|figure| figure.radius_m == 0.0 || figure.goal == NO_GOAL));
    assert!(reply.moment.unwrap().ending.unwrap().starts_with("Stalled"));

    assert!(!ask(&mut worker, &[Order::Switch { exit: 0 }, Order::SaveSwitches], 0.0, EVERYTHING).is_over);
    play_until(&mut worker, f64::INFINITY);
    assert_eq!(assert_repeats_headless(&worker, &path), Status::Complete);
}

#[test]
fn figures_are_the_people_and_glide_between_ticks() {
    let (mut worker, ..) = watch(ROOM);
    play_until(&mut worker, 3.0);
    let before = figures(&ask(&mut worker, &[], 0.0, EVERYTHING));
    let halfway = figures(&ask(&mut worker, &[], 0.05, EVERYTHING));
    let reply = ask(&mut worker, &[Order::Step(1)], 0.0, EVERYTHING);
    let (after, bodies) = (figures(&reply), simulation(&worker).agents().unwrap());
    assert_eq!(
        (reply.moment.unwrap().time_s, after.iter().filter(|figure| figure.radius_m > 0.0).count()),
        (3.1, bodies.len())
    );

    let seen = bodies.iter().map(|body| crate::measures::local::Seen {
        position: crate::site::lattice::to_metres(body.position),
        velocity: body.velocity.into(),
        is_under_way: true,
    });
    let seen: Vec<_> = seen.collect();
    let densities = crate::measures::local::look_around(&seen, &simulation(&worker).scene().site.walls);
    for ((body, seen), (density, _)) in bodies.iter().zip(&seen).zip(densities) {
        let [before, halfway, after] = [&before, &halfway, &after].map(|figures| figures[body.person as usize]);
        assert!(from_grains(after.position).distance(seen.position) < 2e-4);
        assert_eq!(
            (after.heading, after.radius_m, after.crowd),
            (body.heading, body.radius, u16::from(body.person >= 40))
        );
        assert!((f64::from(after.density_per_m2) / density - 1.0).abs() < 1e-3);
        let middle = from_grains(before.position).midpoint(from_grains(after.position));
        assert!(before.radius_m == 0.0 || from_grains(halfway.position).distance(middle) < 5e-3);
    }
}

#[test]
fn a_goal_is_the_exit_that_the_traced_route_ends_at_and_that_a_lone_walker_takes() {
    let hall = include_str!("../../../scenarios/hall.toml").split("[[crowds]]").next().unwrap();
    let (mut worker, ..) = watch(&format!("{hall}[[crowds]]\ncount = 600"));
    let reply = ask(&mut worker, &[], 0.0, EVERYTHING);
    let scene = simulation(&worker).scene();
    let agrees = |(figure, spawn): (&Figure, &usize)| {
        let way = scene
            .field(*spawn)
            .trace(&scene.site, from_grains(figure.position), |point| scene.field(*spawn).course(&scene.tiles, point));
        assert!(way.array_windows().all(|&[a, b]| !scene.site.walls.hide(a, b)));
        assert!(scene.elements.exits.iter().any(|exit| exit.shape.distance(way[way.len() - 1]) < 0.2));
        scene.elements.exits[usize::from(figure.goal)].shape.distance(way[way.len() - 1]) < 0.2
    };
    let routes: Vec<_> = scene.population.spawns.iter().map(|spawn| spawn.class(scene).unwrap().routes[0]).collect();
    // People who stand within a cell of the boundary between two exits' catchment areas may go either way.
    let agreeing = figures(&reply).iter().zip(&routes).filter(|&pair| agrees(pair)).count();
    assert!(agreeing >= 588, "{agreeing} of 600");

    for (start, exit) in [([14.0, 1.0], "street"), ([14.0, 9.0], "garden"), ([18.0, 5.0], "street")] {
        let (mut worker, ..) = watch(&format!("{hall}[[crowds]]\npositions = [{start:?}]"));
        let portrait =
            ask(&mut worker, &[], 0.0, Needs { chosen: Some(1), ..EVERYTHING }).moment.unwrap().portrait.unwrap();
        play_until(&mut worker, f64::INFINITY);
        let (summary, length_m) = (Summary::of(simulation(&worker)).unwrap(), portrait.route_length_m());
        assert_eq!(
            (
                simulation(&worker).scene().elements.exits[portrait.goal.unwrap()].name.as_str(),
                summary.exits[exit].count
            ),
            (exit, 1)
        );
        let walked_m = simulation(&worker).totals().unwrap().measures.journeys[0].distance_m;
        assert!((length_m - walked_m).abs() < 0.5, "{length_m} m traced, {walked_m} m walked");
    }
}

#[test]
fn a_click_picks_the_nearest_person_in_reach() {
    let (mut worker, ..) =
        watch("floors = [{ area = [0, 0, 9, 9] }]\ncrowds = [{ positions = [[2, 2], [2.6, 2], [7, 7]], speed = 0 }]");
    ask(&mut worker, &[], 0.0, Needs::default());
    for (x, y, id) in [(2.25, 2.0, Some(1)), (2.35, 2.0, Some(2)), (7.0, 7.4, Some(3)), (5.0, 5.0, None)] {
        let point = simulation(&worker).scene().site.local(DVec2::new(x, y), None);
        let reply = ask(
            &mut worker,
            &[Order::Pick { ray: crate::geometry::Segment { a: point, b: point }, reach_m: 0.3 }],
            0.0,
            Needs::default(),
        );
        assert_eq!((reply.picked, reply.moment.unwrap().portrait.is_some()), (Some(id), id.is_some()));
    }
}

#[test]
fn a_frame_reads_back_only_the_counters_and_the_one_chosen_figure() {
    const FRAMES: u32 = 4;
    const COUNTER_BYTES: u64 = 56;
    let text =
        "floors = [{ area = [0, 0, 90, 60] }]\nexits = [{ area = [89, 0, 90, 60] }]\ncrowds = [{ count = 3000 }]";
    let subject = Subject::scene(Scene::new(&Scenario::parse(text).unwrap()).unwrap());
    let bytes = |follow: Option<i64>, frames: u32| {
        let overlays = vec![Overlay::Density, Overlay::Trails, Overlay::Routes];
        let (gpu, bytes_read) = GPU.counting_reads();
        FrameTimes::measure(
            &gpu,
            &subject,
            &Look { colouring: Colouring::Goal, overlays, follow, ..Look::default() },
            frames,
        )
        .unwrap();
        bytes_read.load(Ordering::Relaxed)
    };
    // Each frame follows one tick, after which the engine reads its counters back even without a window. Drawing must
    // read back nothing more.
    assert_eq!(bytes(None, FRAMES), u64::from(FRAMES) * COUNTER_BYTES);
    assert_eq!(bytes(Some(7), 2) - bytes(Some(7), 1), COUNTER_BYTES + size_of::<Figure>() as u64);
}

#[test]
fn a_chosen_shopper_shows_goals_companions_and_steps_and_walks_as_if_unwatched() {
    let text = r#"
        model = "step-choice"
        floors = [{ area = [0, 0, 30, 8], obstacles = [[6, 2, 6.3, 6]] }]
        exits = [{ area = [0, 3, 0.3, 5] }]
        targets = [{ name = "far", area = [20, 0, 30, 8] }]
        crowds = [{ count = 3, area = [1, 2, 3, 6], groups = { size = 3 }, errands = { targets = "far", count = 4 } }]
    "#;
    let (mut worker, path, _folder) = watch(text);
    play_until(&mut worker, 2.0);
    let portrait = worker.feed.moment(EVERYTHING).unwrap().portrait.unwrap();
    assert_eq!(Vec::from_iter(portrait.companions.iter().map(|(id, _)| *id)), [1, 2]);
    assert!(
        portrait.errands.len() == 4
            && portrait.route.last() == portrait.errands.first().map(|&goal| to_metres(to_units(goal))).as_ref()
    );
    assert!((portrait.options.iter().map(|(_, chance)| chance).sum::<f32>() - 1.0).abs() < 1e-3);
    assert!(portrait.options.iter().all(|(landing, _)| landing.distance(portrait.position) < 1.5));

    play_until(&mut worker, 600.0);
    let mut headless = Simulation::new(&GPU, load(&path)).unwrap();
    assert_eq!(headless.finish().unwrap(), Status::Complete);
    assert_eq!(Summary::of(simulation(&worker)).unwrap(), Summary::of(&headless).unwrap());
}

fn finish_seeking(worker: &mut Worker, order: Order, trial: &Trial) -> Reply {
    let request = |orders: &[Order]| Request { orders: orders.into(), trial: trial.clone(), ..Request::default() };
    let mut reply = worker.answer(request(&[order]));
    while reply.sought_s.is_some() {
        reply = worker.answer(request(&[]));
    }
    reply
}

#[test]
fn going_back_to_a_time_gives_the_state_that_it_had_with_saved_clicks_too() {
    let (mut worker, _, _folder) = watch(ROOM);
    play_until(&mut worker, 1.0);
    ask(&mut worker, &[Order::Switch { exit: 0 }, Order::SaveSwitches], 0.0, EVERYTHING);
    play_until(&mut worker, 3.0);
    let before = simulation(&worker).agents().unwrap();
    for time_s in [6.0, 0.5, 3.0] {
        let reply = finish_seeking(&mut worker, Order::Seek { time_s }, &Trial::default());
        assert!((reply.moment.unwrap().time_s - time_s).abs() < 1e-6);
    }
    assert_eq!(simulation(&worker).agents().unwrap(), before);
}

#[test]
fn a_trial_is_the_run_that_its_options_give_at_the_time_that_was_shown() {
    let (mut worker, path, _folder) = watch(ROOM);
    play_until(&mut worker, 2.0);
    let trial = Trial { model: Some("collision-free-speed".into()), parameters: vec![("time_gap".into(), 1.4)] };
    assert_eq!(trial.options(), "--model collision-free-speed --set model.time_gap=1.4");
    finish_seeking(&mut worker, Order::Try, &trial);
    let mut scenario = Scenario::load(path).unwrap();
    scenario.set("model", "{ kind = 'collision-free-speed', time_gap = 1.4 }").unwrap();
    let mut headless = Simulation::new(&GPU, Scene::new(&scenario).unwrap()).unwrap();
    headless.step((2.0 / headless.scene().time_step_s()).round() as u32).unwrap();
    assert_eq!(simulation(&worker).agents().unwrap(), headless.agents().unwrap());
}

#[test]
fn companions_share_a_colour() {
    let (mut worker, ..) =
        watch(&ROOM.replace("count = 40,", "count = 6, groups = { size = 3 },").replace(", rate = 3", ""));
    let shown = figures(&ask(&mut worker, &[], 0.0, Needs { colouring: Colouring::Group, ..Needs::default() }));
    assert_eq!(Vec::from_iter(shown[..7].iter().map(|figure| figure.goal)), [0, 0, 0, 1, 1, 1, NO_GOAL]);
}

#[test]
fn a_city_opens_with_people_about_who_are_coloured_by_mode_or_as_outliers() {
    let city = Subject::of(&Scenario::parse("city.people = 60\noutliers.temporal = 0.5").unwrap()).unwrap();
    let mut worker = Worker::new(&GPU, city.clone(), Box::new(move || Ok(city.clone()))).unwrap();
    finish_seeking(&mut worker, Order::Step(0), &Trial::default());
    let mut shown = |colouring| figures(&ask(&mut worker, &[], 0.0, Needs { colouring, ..Needs::default() }));
    let (modes, outliers) = (shown(Colouring::Mode), shown(Colouring::Outlier));
    assert!(modes.iter().any(|figure| figure.clearance_m > 0.0));
    assert!(modes.iter().all(|figure| figure.goal == if figure.clearance_m > 0.0 { figure.crowd } else { NO_GOAL }));
    assert!((15..45).contains(&outliers.iter().filter(|figure| figure.goal == 0).count()));
}
