//! `throng bench`.

use std::process::ExitCode;

use throng::{Bench, BenchResult, Result};

use super::{Device, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// walker, social-force, orca or collision-free-speed
    #[arg(long, value_name = "NAME", default_value_t = Bench::default().model)]
    model: String,
    /// The number of people
    #[arg(long, value_name = "N", default_value_t = Bench::default().agents)]
    agents: u32,
    /// People per m2
    #[arg(long, value_name = "D", default_value_t = Bench::default().density)]
    density: f64,
    /// The number of timed steps
    #[arg(long, value_name = "N", default_value_t = Bench::default().steps)]
    steps: u32,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: Device,
}

pub fn bench(arguments: &Arguments) -> Result<ExitCode> {
    let mut bench = Bench::default();
    (bench.model, bench.agents) = (arguments.model.clone(), arguments.agents);
    (bench.density, bench.steps) = (arguments.density, arguments.steps);
    let result = bench.run(&arguments.device.open()?)?;
    if arguments.json {
        print::json(&result);
    } else {
        print_table(&result);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_table(result: &BenchResult) {
    let mebibytes = |bytes: u64| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
    let rows = [
        ("device", format!("{} ({}, {})", result.device.name, result.device.backend, result.device.driver)),
        ("model", result.model.clone()),
        ("agents", format!("{} at {} per m2", result.agents, result.density)),
        ("steps", format!("{} of {} s, in {:.2} s", result.steps, result.time_step_s, result.wall_s)),
        ("agent-steps per second", format!("{:.2} million", result.agent_steps_per_s / 1e6)),
        ("real-time factor", format!("{:.2}", result.real_time_factor)),
        ("device memory", mebibytes(result.device_memory_bytes)),
        ("process memory", result.process_memory_bytes.map_or("unknown".into(), mebibytes)),
    ];
    print::table(&rows.map(|(name, value)| [name.into(), value]));
}
