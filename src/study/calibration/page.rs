//! The report of a calibration.

use super::Calibrated;
use crate::error::{Fault, excerpt};
use crate::report::html::{Chart, Page, Section, Table};

const VALUES: &str = "A standard error follows from the observed values' uncertainty, the scatter between seeds and \
    what the model still misses. It holds near the fitted values, and only if the scenarios are like the experiments.";
const FIGURES: &str = "Before and after are means over seeds that the fit did not use.";
const SEARCH: &str = "Each round tries several candidates with new seeds. A value that has not settled by the last round \
    needs more rounds, or is not determined.";

pub fn of(calibrated: &Calibrated) -> Page {
    let table = |caption, rows: Vec<Vec<String>>| {
        let headings = Vec::from_iter(rows[0].iter().map(String::as_str));
        Vec::from_iter(Table::new(caption, &headings, rows[1..].iter().cloned()))
    };
    let course = |title: &str, name: &str, first: Option<f64>, later: &dyn Fn(usize) -> Option<f64>| {
        let points = [first].into_iter().chain((0..calibrated.rounds.len()).map(later));
        Chart::new(title, "Round", [(name.into(), (0..).map(f64::from).zip(points).collect())].into_iter())
    };
    let error = |round: usize| calibrated.rounds[round].error_percent;
    let errors = course("Mean error, %", "the best candidate", calibrated.fitted.before_percent, &error);
    let values = calibrated.values.iter().enumerate().map(|(key, one)| {
        let title = format!("{}, {}", excerpt(&one.key), one.unit);
        let value = |round: usize| Some(calibrated.rounds[round].values[key]);
        course(title.trim_end_matches(", "), "the better candidates", Some(one.start), &value)
    });
    let cautions = calibrated.cautions();
    Page {
        title: format!("Calibration of {}", excerpt(&calibrated.model)),
        headline: calibrated.headline(),
        title_page: None,
        is_alarming: !cautions.is_empty(),
        facts: Vec::new(),
        cautions: cautions.into_iter().chain(calibrated.warnings.iter().map(Fault::as_caution)).collect(),
        sections: vec![
            Section {
                title: "Values",
                text: VALUES.into(),
                tables: table("Fitted values", calibrated.value_rows()),
                listings: vec![calibrated.table.clone()],
                ..Section::default()
            },
            Section {
                title: "Figures",
                text: FIGURES.into(),
                tables: table("Observed and simulated", calibrated.figure_rows()),
                ..Section::default()
            },
            Section {
                title: "The search",
                text: SEARCH.into(),
                charts: [errors].into_iter().chain(values).flatten().collect(),
                ..Section::default()
            },
        ],
    }
}
