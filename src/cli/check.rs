//! `throng check`.

use std::process::ExitCode;

use throng::Result;

use super::input::{Input, prepare};
use super::{city, print};

pub fn check(input: &Input) -> Result<ExitCode> {
    let scenario = input.read()?;
    let found = match scenario.is_city() {
        true => city::describe(input, &city::prepare(&scenario)?),
        false => input.describe(&prepare(&scenario)?),
    };
    print::say(format!("{found}; ready to run"));
    Ok(ExitCode::SUCCESS)
}
