//! The report of one scene under several models.

use super::chart::{Chart, Curve};
use super::recording::{distribution_charts, shape_method};
use super::run::ONE_SEED;
use super::{Page, Picture, Section, Table, base64, figure};
use crate::engine::{Scene, Status};
use crate::error::excerpt;
use crate::measures::shape::{MEASURES, Scales, Shape};
use crate::report::comparison::{Compared, Contender};
use crate::report::summary::Summary;

const METHOD: &str = "Bodies overlap when they are over 1 cm nearer than touching; recorded ones are taken to have the scenario's mean radius. \
    Energy is 2.23 + 1.26 v² W/kg, and is least, at 3.35 J/(kg m), for a steady walk at 1.33 m/s. \
    The speed of a run includes reading everyone back five times a simulated second.";

/// What the comparison page shows of one model's run, or of the recording, besides its table of figures.
pub struct Exhibit {
    /// A picture of everyone's paths, as PNG.
    pub paths: Vec<u8>,
    /// When each person crossed the first counting line or, if there is no line, left the site, in s.
    pub passed_s: Vec<f64>,
}

pub fn comparison_page(
    scene: &Scene,
    compared: &Compared,
    exhibits: &[Exhibit],
    shapes: &[Vec<Shape>],
    mut cautions: Vec<String>,
) -> Page {
    let contenders = &compared.contenders;
    let columns = |first| Vec::from_iter([first].into_iter().chain(contenders.iter().map(|one| one.name.as_str())));
    let figures = compared.figures().into_iter().map(|(name, cells)| [vec![name], cells].concat());
    let by_shape = |cell: fn(&Contender, &str) -> Option<f64>, decimals| {
        let rows = MEASURES.iter().filter(move |(key, _)| contenders.iter().any(|one| cell(one, key).is_some()));
        rows.map(move |&(key, words)| {
            [words.into()].into_iter().chain(contenders.iter().map(|one| figure(cell(one, key), decimals))).collect()
        })
    };
    let shape_tables = [
        Table::new("Medians per path", &columns("Measure"), by_shape(|one, key| Some(one.shapes[key]?.median), 3)),
        Table::new(
            "Kolmogorov-Smirnov distance from the first",
            &columns("Measure"),
            by_shape(|one, key| one.shape_distances[key], 2),
        ),
    ];
    let passing = scene
        .elements
        .lines
        .first()
        .map_or("People who have left".into(), |line| format!("People over the line {}", excerpt(&line.name)));
    let curves = contenders.iter().zip(exhibits).map(|(one, exhibit)| count_curve(&one.name, &exhibit.passed_s));
    let paths = exhibits.iter().map(|exhibit| Picture { title: "Paths", caption: "", png: base64(&exhibit.paths) });
    let named_shapes =
        Vec::from_iter(contenders.iter().zip(shapes).map(|(one, shapes)| (one.name.as_str(), &shapes[..])));
    let runs = || contenders.iter().filter_map(|one| one.run.as_ref());
    let stalled = runs().filter(|run| run.status == Status::Stalled).count();
    cautions.extend(Summary::uncalibrated(runs()));
    cautions.push(ONE_SEED.replace("The flag --seeds", "`throng run --seeds N --sweep model=A,B`"));
    Page {
        title: if scene.name.is_empty() { "Models side by side".into() } else { excerpt(&scene.name) },
        headline: match stalled {
            0 => format!("{} people under each of {} models", scene.head_count(), runs().count()),
            _ => format!(
                "{} people under each of {} models, of which {stalled} stalled",
                scene.head_count(),
                runs().count()
            ),
        },
        title_page: None,
        is_alarming: stalled > 0,
        facts: Vec::new(),
        cautions,
        sections: vec![
            Section {
                title: "Side by side",
                text: METHOD.into(),
                tables: Table::new("Figures", &columns("Figure"), figures).into_iter().collect(),
                charts: Chart::new(passing, "Time, s", curves).into_iter().collect(),
                ..Section::default()
            },
            Section { title: "Paths", pictures: paths.collect(), ..Section::default() },
            Section {
                title: "Shapes of paths",
                text: shape_method(Scales::default()),
                tables: shape_tables.into_iter().flatten().collect(),
                charts: distribution_charts(&named_shapes),
                ..Section::default()
            },
        ],
    }
}

/// The curve of how many people have passed a line or an exit by each time. `times_s` holds when each one passed, in
/// ascending order.
fn count_curve(name: &str, times_s: &[f64]) -> Curve {
    const POINTS: usize = 200;
    let points = times_s.iter().enumerate().rev().step_by(times_s.len().div_ceil(POINTS).max(1));
    (name.into(), points.map(|(rank, &time_s)| (time_s, Some((rank + 1) as f64))).chain([(0.0, Some(0.0))]).collect())
}
