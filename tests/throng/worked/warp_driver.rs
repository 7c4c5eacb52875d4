use super::{assert_all_near, eastbound};
use crate::stage::{assert_near, probe, stage, step_on_course};
use crate::twins::Agent;

const MODEL: &str = "kind = 'warp-driver', noise = 0, collisions = false";

fn me() -> Agent {
    eastbound(0.15, 1.2)
}

fn oncoming(y: f64) -> Agent {
    me().at(3.0, y).facing(180.0).bound(-1.0, 0.0).moving(-1.2, 0.0)
}

#[test]
fn the_intrinsic_field_is_a_blurred_disc() {
    let mut simulation = stage(MODEL, "", &Vec::from_iter((0..31).map(|index| me().at(f64::from(index) - 15.0, 0.0))));
    let field = probe(&mut simulation, "return intrinsic(me, 0.1 * f32(me.person)).xyxy;");
    assert_all_near([0, 5, 10, 15, 20].map(|index| field[index][0]), [1.0, 0.93041, 0.44115, 0.03690, 0.00029], 1e-3);
    assert_all_near([field[10][1]], [-1.2885], 1e-3);
    assert!(field.is_sorted_by(|a, b| a[0] >= b[0]));
}

#[test]
fn one_sample_of_a_cloud_and_the_union_of_two() {
    let mut simulation = stage(MODEL, "", &[me()]);
    let one = "var samples = Samples();
        samples.time = vec4f(1.0);
        samples = sample_cloud(samples, me, Cloud(vec2f(3.0, 0.2), vec2f(-1.0, 0.0), 1.2, 0.3));
        let sums = moments(samples);
        return vec4f(sums[0].x / 4.0, sums[1].xyz / sums[0].x);";
    assert_all_near(probe(&mut simulation, one)[0], [0.08077, 0.4335, 0.2996, 0.8758], 1e-3);
    let two = "var samples = Samples(); samples.risk = 2 * in_fixed_point(vec4f(-log(0.5))); return moments(samples)[0] / 4.0;";
    assert_all_near([probe(&mut simulation, two)[0][0]], [0.75], 1e-3);
}

#[test]
fn the_solver_steps_away_from_the_side_of_the_risk() {
    let solve = |others: &[Agent]| {
        let [x, y, ..] = probe(&mut stage(MODEL, "", &[&[me()], others].concat()), "return solve(me).xyxy;")[0];
        [x, y]
    };
    assert_near(solve(&[oncoming(0.2)]), [1.1992, -0.0443], 1e-3);
    assert_near(solve(&[oncoming(-0.2)]), [1.1992, 0.0443], 1e-3);
    assert_near(solve(&[oncoming(0.0)]), [1.2, 0.0], 1e-3);
    assert_near(solve(&[]), [1.2, 0.0], 1e-3);
}

#[test]
fn two_people_pass_at_0_557_m() {
    let mut simulation = stage(MODEL, "", &[me().at(-3.0, 0.0).moving(1.2, 0.0), oncoming(0.2)]);
    let offsets = Vec::from_iter(
        (0..90).map(|_| step_on_course(&mut simulation)).map(|both| both[1].position - both[0].position),
    );
    assert_all_near([offsets.iter().map(|offset| offset.length()).fold(f64::MAX, f64::min)], [0.557], 0.02);
    assert!(offsets[89].x < -1.0);
}

#[test]
fn the_solver_has_the_worked_means() {
    let means = |y: f64, column: usize| {
        let sums = "solve(me); let sums = moments(path[0]) + moments(path[1]) + moments(path[2]) + moments(path[3]) + moments(path[4]);";
        probe(&mut stage(MODEL, "", &[me(), oncoming(y)]), &format!("{sums} return sums[{column}] / sums[0].x;"))[0]
    };
    let ([_, probability, time, aside], [x, y, along_time, _]) = (means(0.2, 0), means(0.2, 1));
    assert_all_near(
        [probability, x, y, along_time, 1.2 * time, aside, time],
        [0.2767, 0.0044, 0.4036, 0.2012, 1.5129, 0.0, 1.2608],
        1e-3,
    );
    let ([_, probability, time, _], [x, _, along_time, _]) = (means(0.0, 0), means(0.0, 1));
    assert_all_near([(1.2 * time - 0.5 * probability * x) / (time - 0.5 * probability * along_time)], [1.2202], 1e-3);
}

#[test]
fn a_narrow_cloud_is_no_more_than_certain() {
    let sample = "return moments(sample_cloud(Samples(), me, Cloud(vec2f(), vec2f(1.0, 0.0), 0.0, 0.3)))[0] / 4.0;";
    assert_all_near(
        [probe(&mut stage(&format!("{MODEL}, side_certainty = 2"), "", &[me()]), sample)[0][0]],
        [0.98],
        1e-3,
    );
}
