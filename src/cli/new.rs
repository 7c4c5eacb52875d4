//! `throng new`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use throng::{EXAMPLES, Error, Result};

use super::{BAD_INPUT, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The example to write, as EXAMPLE.toml
    #[arg(value_parser = PossibleValuesParser::new(EXAMPLES.iter().map(|example| example.name)))]
    example: Option<String>,
}

pub fn new(arguments: &Arguments) -> Result<ExitCode> {
    let Some(example) = EXAMPLES.iter().find(|example| arguments.example.as_deref() == Some(example.name)) else {
        print::table(
            &EXAMPLES.iter().map(|example| [example.name, example.about()].map(String::from)).collect::<Vec<_>>(),
        );
        print::say("Write one into the current folder with `throng new NAME`");
        return Ok(ExitCode::SUCCESS);
    };
    let name = format!("{}.toml", example.name);
    match File::create_new(&name).and_then(|mut file| file.write_all(example.text.as_bytes())) {
        Ok(()) => print::say(format!("Wrote {name}; simulate it with `throng run {name}`")),
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
            return Err(Error::output(name, cause));
        }
        Err(_) if fs::read(&name).is_ok_and(|bytes| bytes == example.text.as_bytes()) => {
            print::say(format!("{name} is already here; simulate it with `throng run {name}`"));
        }
        Err(_) => {
            print::note(format!(
                "error: {name} already exists, and differs from the example\n  rename it or remove it first"
            ));
            return Ok(ExitCode::from(BAD_INPUT));
        }
    }
    Ok(ExitCode::SUCCESS)
}
