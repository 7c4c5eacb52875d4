//! `throng validate`.

use std::process::ExitCode;

use throng::Result;
use throng::commands::{Comparison, Validation, Verdict};

use super::input::key_and_value;
use super::{Device, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The suites to run, with commas between them: laboratory, bottlenecks, design, nine-storeys, held-out, stalls,
    /// rimea, imo, iso or papers
    #[arg(long, value_name = "NAME", default_value_t = Validation::default().suite)]
    suite: String,
    /// The model: a name that `throng models` lists, or a WGSL file
    #[arg(long, value_name = "NAME", default_value_t = Validation::default().model)]
    model: String,
    /// Runs of each experiment
    #[arg(long, value_name = "N", default_value_t = Validation::default().seeds)]
    seeds: u32,
    /// Override a key of the model, as in model.time_step=0.05; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: Device,
}

pub fn validate(arguments: &Arguments) -> Result<ExitCode> {
    let mut validation = Validation::default();
    (validation.suite, validation.model, validation.seeds) =
        (arguments.suite.clone(), arguments.model.clone(), arguments.seeds);
    validation.overrides = arguments.set.clone();
    let verdict = validation.run(&arguments.device.open()?, |comparison| {
        print::note(format!("done: {}, {}", comparison.name, comparison.quantity))
    })?;
    if arguments.json {
        print::json(&verdict);
    } else {
        print_table(&verdict, arguments.seeds);
    }
    Ok(if verdict.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_table(verdict: &Verdict, seeds: u32) {
    let mut sources = Vec::new();
    for source in verdict.comparisons.iter().map(|comparison| comparison.source.as_str()) {
        if !source.is_empty() && !sources.contains(&source) {
            sources.push(source);
        }
    }
    let mut rows = vec![
        ["experiment", "quantity", "published", "simulated", "over seeds", "error", "accepted", "", "", ""]
            .map(String::from),
    ];
    rows.extend(verdict.comparisons.iter().map(|comparison| row(comparison, &sources)));
    let model = if verdict.suite == "papers" { String::new() } else { format!(", model {}", verdict.model) };
    print::say(format!("Suite {}{model}, seeds 1 to {seeds}, on {}", verdict.suite, verdict.device));
    print::table(&rows);
    (1..).zip(sources).for_each(|(number, source)| print::say(format!("[{number}] {source}")));
    for rows in verdict.comparisons.chunk_by(|a, b| a.suite == b.suite) {
        let count = |test: fn(&Comparison) -> bool| rows.iter().filter(|row| test(row)).count();
        print::say(format!(
            "{}: {} passed, {} failed and {} only reported. The model was fitted to {} of the {}.",
            rows[0].suite,
            count(|row| row.passed),
            count(Comparison::has_failed),
            count(|row| !row.judged),
            count(|row| row.fitted),
            rows.len(),
        ));
    }
}

fn row(comparison: &Comparison, sources: &[&str]) -> [String; 10] {
    let Comparison { name, quantity, reference, accepted: [least, most], runs, mean, .. } = comparison;
    let mut figures: Vec<f64> = runs.iter().flatten().copied().collect();
    figures.sort_by(f64::total_cmp);
    let source = sources.iter().position(|source| *source == comparison.source);
    [
        name.clone(),
        quantity.clone(),
        source.map_or(String::new(), |_| format!("{reference:.2}")),
        mean.map_or(format!("{} unfinished", runs.len() - figures.len()), |mean| format!("{mean:.2}")),
        if let [lowest, .., highest] = figures[..] { format!("{lowest:.2} to {highest:.2}") } else { String::new() },
        comparison.relative_error().map_or(String::new(), |error| format!("{:+.0} %", 100.0 * error)),
        match (*least, most.is_finite()) {
            (_, true) => format!("{least:.2} to {most:.2}"),
            (0.0, false) => String::new(),
            (_, false) => format!("over {least:.2}"),
        },
        match (comparison.judged, comparison.passed) {
            (false, _) => "reported",
            (true, true) => "pass",
            (true, false) => "MISS",
        }
        .into(),
        if comparison.fitted { "fitted" } else { "" }.into(),
        source.map_or(String::new(), |index| format!("[{}]", index + 1)),
    ]
}
