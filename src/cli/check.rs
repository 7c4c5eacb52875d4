//! `throng check`.

use std::process::ExitCode;

use throng::Result;

use super::input::Input;
use super::print;

pub fn check(input: &Input) -> Result<ExitCode> {
    let scene = input.scene()?;
    print::say(format!("{}; ready to run", input.describe(&scene)));
    Ok(ExitCode::SUCCESS)
}
