//! `throng edit`.

use std::path::PathBuf;
use std::process::ExitCode;

use throng::Result;

use super::Device;
use super::input::Trust;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario (.toml), which need not exist yet; a PNG or JPEG to trace; or a plan or an IFC model to import
    /// [default: an empty sheet]
    file: Option<PathBuf>,
    #[command(flatten)]
    trust: Trust,
    #[command(flatten)]
    device: Device,
}

#[cfg(feature = "view")]
pub fn edit(arguments: &Arguments) -> Result<ExitCode> {
    let (mut viewer, mut editing) = (throng::drawing::Viewer::default(), throng::drawing::Editing::default());
    editing.allows_sql = arguments.trust.allow_sql;
    if let Some(file) = &arguments.file {
        let (scenario, is_beneath) = scenario_for(file)?;
        (editing.scenario, editing.beneath) = (Some(scenario), is_beneath.then(|| file.clone()));
    }
    let gpu = arguments.device.open()?;
    super::interrupt::catch();
    viewer.goes_on = super::interrupt::check;
    viewer.edit(&gpu, &editing).map(super::view::conclude)
}

/// The scenario to edit for a file, and whether it is yet to be given that file. For a picture or a plan it is the one of
/// the same name in the current folder, into which a plan is imported unless it exists.
#[cfg(feature = "view")]
fn scenario_for(file: &std::path::Path) -> Result<(PathBuf, bool)> {
    use super::print::note;

    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.trim_end_matches(".gz").rsplit_once('.').unwrap_or((&name, ""));
    let scenario = PathBuf::from(format!("{stem}.toml"));
    match &*extension.to_lowercase() {
        "toml" => return Ok((file.into(), false)),
        "" => return Ok((if file.is_file() { file.into() } else { file.with_extension("toml") }, false)),
        _ if scenario.exists() => {
            note(format!("{} exists already, and is what is opened", scenario.display()));
            return Ok((scenario, false));
        }
        "png" | "jpg" | "jpeg" => return Ok((scenario, true)),
        _ => {}
    }
    let import = throng::commands::Import::new(file, &scenario);
    match import.run() {
        Ok(imported) if imported.fault.is_none() => note(format!("Imported {name} into {}", scenario.display())),
        // A drawing's unit and the roles of its layers can be mended in the window.
        Err(error) if import.is_model() || !file.is_file() || !extension.eq_ignore_ascii_case("dxf") => {
            return Err(error);
        }
        _ => note(format!("note: {name} cannot be imported as it is; the window shows why")),
    }
    let is_beneath = !scenario.exists();
    Ok((scenario, is_beneath))
}

#[cfg(not(feature = "view"))]
pub fn edit(_: &Arguments) -> Result<ExitCode> {
    super::view::no_window()
}
