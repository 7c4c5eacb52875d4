//! A caller who removes people, changes their goals and shuts doors while a run goes on.

use throng::{Error, Scenario, Scene, Simulation, Status, Summary};

use crate::common::{example, finish, gpu, start};

const HALL: &str = r#"
    floors = [{ area = [0, 0, 30, 10], obstacles = [[20, 2, 20.3, 8]] }]
    exits = [{ name = "west", area = [0, 4, 0.5, 6] }, { name = "east", area = [29.5, 4, 30, 6] }]
    doors = [{ name = "north", from = [20.15, 8], to = [20.15, 10] }, { name = "south", from = [20.15, 0], to = [20.15, 2] }]
    crowds = [{ name = "guests", count = 40, area = [8, 0, 14, 10], goal = "east" }]
"#;

fn steerable(text: &str) -> Simulation {
    Simulation::new(gpu(), Scene::with_goals(&Scenario::parse(text).unwrap(), gpu(), None).unwrap()).unwrap()
}

fn to_end(simulation: &mut Simulation) -> Summary {
    assert_eq!(simulation.finish().unwrap(), Status::Complete);
    Summary::of(simulation).unwrap()
}

#[track_caller]
fn assert_refused(outcome: throng::Result<()>, cause: &str) {
    assert!(matches!(&outcome, Err(error @ Error::Input(_)) if error.to_string().contains(cause)), "{outcome:?}");
}

#[test]
fn spare_routes_change_nothing_and_motion_is_the_people() {
    for text in [HALL, &HALL.replace("30, 10]", "30, 60]"), &example("gates").replace("count = 500", "count = 60")] {
        let mut simulation = steerable(text);
        simulation.step(150).unwrap();
        let (motion, people) = (simulation.motion().unwrap(), simulation.people().unwrap());
        let rows = motion.ids.into_iter().zip(motion.positions).zip(motion.velocities);
        assert!(
            !people.is_empty() && rows.eq(people.iter().map(|person| ((person.id, person.position), person.velocity)))
        );
        assert_eq!(to_end(&mut simulation), finish(text));
    }
}

#[test]
fn those_who_are_removed_have_left_at_no_exit() {
    let mut simulation = start(HALL);
    simulation.remove(&[1, 1]).unwrap();
    simulation.step(20).unwrap();
    assert_refused(simulation.remove(&[2, 1]), "nobody with the id 1");
    simulation.remove(&[2, 3]).unwrap();
    simulation.add("guests", &[[3.0, 3.0]]).unwrap();
    assert_eq!(simulation.motion().unwrap().ids, Vec::from_iter(4..=41));
    let summary = to_end(&mut simulation);
    assert_eq!((summary.people.left, summary.people.present, summary.exits["east"].count), (41, 0, 38));

    let mut emptied = start(HALL);
    emptied.step(20).unwrap();
    emptied.remove(&Vec::from_iter(1..=40)).unwrap();
    assert_eq!(to_end(&mut emptied).evacuation_time_s, Some(20.0 * emptied.scene().time_step_s()));
}

#[test]
fn people_go_where_they_are_sent_with_their_companions() {
    for (text, sent) in [(HALL.into(), 3), (HALL.replace("count = 40", "count = 40, groups.size = 4"), 8)] {
        let mut simulation = steerable(&text);
        simulation.step(20).unwrap();
        assert_refused(simulation.set_goal(&[1], "wset"), "did you mean `west`");
        simulation.set_goal(&[1, 2, 5], "west").unwrap();
        assert_eq!(to_end(&mut simulation).exits["west"].count, sent);
    }
    assert_refused(start(HALL).set_goal(&[1], "west"), "no route");
}

#[test]
fn a_queue_keeps_its_people_and_the_rest_can_be_sent_past_it() {
    let text =
        HALL.replace("goal =", "via = 'desk', goal =") + "services = [{ name = 'desk', at = [17, 5], time = 2 }]";
    let mut simulation = steerable(&text);
    simulation.set_goal(&[1, 2], "west").unwrap();
    simulation.step((15.0 / simulation.scene().time_step_s()) as u32).unwrap();
    let ids = simulation.motion().unwrap().ids;
    assert_refused(simulation.remove(&ids), "in a queue");
    assert_eq!(to_end(&mut simulation).services["desk"].count, 38);
}

#[test]
fn shutting_a_door_is_like_an_event() {
    let mut simulation = start(HALL);
    simulation.step((2.0 / simulation.scene().time_step_s()).round() as u32).unwrap();
    simulation.set_open("north", false).unwrap();
    let (by_hand, by_event) =
        (to_end(&mut simulation), finish(&format!("{HALL}events = [{{ at = 2, close = 'north' }}]")));
    assert_eq!((by_hand.doors["south"].count, by_hand.evacuation_time_s), (40, by_event.evacuation_time_s));
    assert_refused(simulation.set_open("roof", true), "no exit or door");
}
