//! ISO's tests of how flow depends on the width of stairs, and on density.

use super::storeys::flight_of_width;
use super::{ABOVE_ONE, ANY, Runs, Test, ratios};
use crate::error::Result;
use crate::study::validation::trial::pick;

pub fn stair_widths(test: &mut Test<'_, '_>) -> Result<()> {
    const WIDTHS_M: [f64; 5] = [1.0, 1.2, 1.4, 1.6, 1.8];
    for (way, goes_up) in [("up", true), ("down", false)] {
        let crowd = "crowds = [{ floor = 'start', count = 100, profile = 'design' }]";
        let scenarios = WIDTHS_M.map(|width| flight_of_width("[-8, -3, 0, 5]", goes_up, [5.0, 3.0], width) + crowd);
        let flows = Vec::from_iter(
            test.trial.all_evacuations(&scenarios)?.iter().map(|runs| pick(runs, |run| run.stairs["1"].flow_per_s)),
        );
        for (width, [narrower, own]) in WIDTHS_M[1..].iter().zip(flows.array_windows()) {
            test.note(
                &format!("{way} stairs of {width} m"),
                "flow over the next narrower's",
                None,
                ABOVE_ONE,
                ratios(own, narrower),
            );
        }
    }
    Ok(())
}

pub fn densities(test: &mut Test<'_, '_>) -> Result<()> {
    const COUNTS: [u32; 5] = [60, 120, 240, 360, 480];
    /// The crowd starts to thin from its front, so the figures are means over these first seconds, while the middle of the
    /// corridor has the density that it began with.
    const SPAN_S: [f64; 2] = [2.0, 10.0];
    let scenarios = COUNTS.map(|count| {
        format!(
            "floors = [{{ area = [0, 0, 60.5, 2] }}]\nexits = [{{ area = [60, 0, 60.5, 2] }}]
            crowds = [{{ count = {count}, area = [0, 0, 60, 2], speed = 1, profile = 'design' }}]"
        )
    });
    let all =
        test.trial.watch(&scenarios, [0.5, SPAN_S[1]], |[looks, seen, speeds]: &mut [f64; 3], _, time_s, people| {
            let middle = people.iter().filter(|person| (20.0..40.0).contains(&person.position[0]));
            if time_s >= SPAN_S[0] {
                *looks += 1.0;
                middle.for_each(|person| (*seen, *speeds) = (*seen + 1.0, *speeds + f64::from(person.velocity[0])));
            }
        })?;
    let each = |figure: fn([f64; 3]) -> f64| {
        Vec::<Runs>::from_iter(all.iter().map(|runs| runs.iter().map(|run| Some(figure(run.seen))).collect()))
    };
    let [speeds, flows] = [each(|[_, seen, speeds]| speeds / seen), each(|[looks, _, speeds]| speeds / looks / 40.0)];
    for (index, count) in COUNTS.into_iter().enumerate() {
        let name = format!("{count} in a corridor");
        test.note(&name, "flow, 1/(m s)", None, ANY, flows[index].clone());
        if index > 0 {
            test.note(&name, "speed over that of fewer", None, 0.0..=0.999, ratios(&speeds[index], &speeds[index - 1]));
        }
    }
    let best = |of: &[&Runs]| {
        Runs::from_iter((0..of[0].len()).map(|seed| of.iter().filter_map(|flows| flows[seed]).reduce(f64::max)))
    };
    let [inner, outer] = [best(&[&flows[1], &flows[2], &flows[3]]), best(&[&flows[0], &flows[4]])];
    test.note("the peak of flow", "over the flow at either end", None, ABOVE_ONE, ratios(&inner, &outer));
    Ok(())
}
