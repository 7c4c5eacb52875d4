//! `throng bench`.

use std::process::ExitCode;

use throng::{Bench, BenchResult, FrameTimes, Result, Subject};

use super::shown::Colours;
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
    /// Also time this many frames of the view
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: Device,
    #[command(flatten, next_help_heading = "For --frames")]
    colours: Colours,
}

#[derive(serde::Serialize)]
struct Results {
    #[serde(flatten)]
    steps: BenchResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame_times: Option<FrameTimes>,
}

pub fn bench(arguments: &Arguments) -> Result<ExitCode> {
    let mut bench = Bench::default();
    (bench.model, bench.agents) = (arguments.model.clone(), arguments.agents);
    (bench.density, bench.steps) = (arguments.density, arguments.steps);
    let gpu = arguments.device.open()?;
    let time_frames =
        |frames| FrameTimes::measure(&gpu, &Subject::scene(bench.scene()?), &arguments.colours.look(), frames);
    let results = Results { steps: bench.run(&gpu)?, frame_times: arguments.frames.map(time_frames).transpose()? };
    if arguments.json {
        print::json(&results);
    } else {
        print_table(&results);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_table(Results { steps: result, frame_times }: &Results) {
    let mebibytes = |bytes: u64| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
    let mut rows = vec![
        ("device", format!("{} ({}, {})", result.device.name, result.device.backend, result.device.driver)),
        ("model", result.model.clone()),
        ("agents", format!("{} at {} per m2", result.agents, result.density)),
        ("steps", format!("{} of {} s, in {:.2} s", result.steps, result.time_step_s, result.wall_s)),
        ("agent-steps per second", format!("{:.2} million", result.agent_steps_per_s / 1e6)),
        ("real-time factor", format!("{:.2}", result.real_time_factor)),
        ("device memory", mebibytes(result.device_memory_bytes)),
        ("process memory", result.process_memory_bytes.map_or("unknown".into(), mebibytes)),
    ];
    if let Some(FrameTimes { frames, size: [width, height], median_s, longest_s, .. }) = frame_times {
        let (median_ms, longest_ms) = (1e3 * median_s, 1e3 * longest_s);
        rows.push((
            "frame time",
            format!("{median_ms:.2} ms, and {longest_ms:.2} ms at most, in {frames} of {width}x{height}"),
        ));
    }
    print::table(&rows.into_iter().map(|(name, value)| [name.into(), value]).collect::<Vec<_>>());
}
