//! `throng import`.

use std::path::PathBuf;
use std::process::ExitCode;

use throng::Result;
use throng::commands::{Content, Fate, Import, Imported};

use super::{BAD_INPUT, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// A building as .ifc, .ifc.gz or .ifczip. Or a plan: .dxf, .shp or .zip, .geojson, .wkt, OpenStreetMap's .osm or .pbf, a PostGIS query in .sql, or Vadere's .scenario
    file: PathBuf,
    /// The scenario to write. A picture of the plan and its repairs is written beside it. A revised IFC model updates it, and keeps your edits
    #[arg(long, value_name = "SCENARIO")]
    to: PathBuf,
    /// Take only features with this value, as in category=hall; may be repeated
    #[arg(long = "where", value_name = "PROPERTY=VALUE", value_parser = pair)]
    filter: Vec<(String, String)>,
    /// A layer that holds the walkable ground, obstacles, walls, doors, exits or starts, or one to ignore, as in walls=A-WALL; may be repeated
    #[arg(long, value_name = "KIND=NAME", value_parser = pair)]
    layer: Vec<(String, String)>,
    /// Another file, whose shapes are cut out of the ground; may be repeated
    #[arg(long, value_name = "FILE")]
    obstacles: Vec<PathBuf>,
    /// The plan's own shapes are obstacles, such as buildings, on open ground
    #[arg(long)]
    as_obstacles: bool,
    /// The unit of length, whatever the files say: m, cm, mm, ft or in
    #[arg(long, alias = "unit", value_name = "UNIT")]
    units: Option<String>,
    /// The files' coordinate system, whatever they say, as in EPSG:2283
    #[arg(long, value_name = "CRS")]
    file_crs: Option<String>,
    /// The projection for the scenario [default: the file's own, or its UTM zone]
    #[arg(long, value_name = "CRS")]
    crs: Option<String>,
    /// Close gaps up to this wide, in metres [default: 0.02]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Take the plan's lines as the centre lines of paths of this width, in metres
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    width: Option<f64>,
    /// Take this part of the plan: in metres, or in degrees if the file is
    #[arg(long = "box", value_name = "WEST,SOUTH,EAST,NORTH", value_parser = window, allow_hyphen_values = true)]
    window: Option<[f64; 4]>,
    /// Move the plan by this offset in metres, after --box is applied
    #[arg(long, value_name = "X,Y", value_parser = offset, allow_hyphen_values = true)]
    offset: Option<[f64; 2]>,
    /// Take this layer of a street map in place of the ground: 1 and up for bridges, -1 and down for tunnels
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    level: Option<i8>,
    /// Make obstacles of an IFC model's furniture and fittings
    #[arg(long)]
    furniture: bool,
    /// Write a city, with the plan as its streets
    #[arg(long, conflicts_with_all = ["as_obstacles", "obstacles", "level", "layer"])]
    city: bool,
    /// With --city, a file of the city's buildings
    #[arg(long, value_name = "FILE", requires = "city")]
    buildings: Option<PathBuf>,
}

fn window(text: &str) -> Result<[f64; 4], &'static str> {
    super::input::four_numbers(text).ok_or("write four numbers, as in 24.94,60.16,24.95,60.17")
}

fn offset(text: &str) -> Result<[f64; 2], &'static str> {
    let numbers = text.split_once(',').and_then(|(x, y)| x.trim().parse().ok().zip(y.trim().parse().ok()));
    numbers.map(Into::into).ok_or("write two numbers, as in -30,0")
}

fn print_contents(contents: &[Content]) {
    for file in contents.chunk_by(|a, b| a.source == b.source) {
        let row = |content: &Content| {
            let (verdict, why) = match content.fate {
                Fate::Taken(kind) => (kind, ""),
                Fate::Missed { why, .. } => ("LEFT OUT", why),
                Fate::LeftOut(why) => ("left out", why),
                _ => ("", ""),
            };
            [verdict.into(), content.name.replace(char::is_control, " "), content.count.to_string(), why.into()]
        };
        print::say(format!("{} holds:", file[0].source));
        print::table(&Vec::from_iter(file.iter().map(row)));
    }
    let mut remedies = Vec::new();
    for content in contents {
        if let Fate::Missed { remedy, .. } = content.fate
            && !remedies.contains(&remedy)
        {
            remedies.push(remedy);
        }
    }
    if !remedies.is_empty() {
        print::say(format!("What is LEFT OUT could change the answer: {}", remedies.join("; ")));
    }
}

/// Prints a heading and the first of some lines, if there are any.
fn print_some(heading: &str, lines: &[String]) {
    const MOST_LINES: usize = 40;
    if !lines.is_empty() {
        let more = (lines.len() > MOST_LINES).then(|| format!("and {} more", lines.len() - MOST_LINES));
        print::say(heading);
        lines.iter().take(MOST_LINES).chain(&more).for_each(|line| print::say(format!("  {line}")));
    }
}

fn conclude_model(import: &Import, imported: &Imported) -> ExitCode {
    imported.repairs.iter().for_each(|missed| print::note(format!("warning: {missed}")));
    imported.left_to_do.iter().for_each(|fault| print::note(format!("left to do: {fault}")));
    let folder = imported.picture.parent().unwrap_or(&imported.picture).display();
    let people = imported.people.filter(|_| imported.changes.is_none());
    let counts = people.map_or(String::new(), |people| format!(" (exits: {}, people: {people})", imported.exits));
    print::say(format!(
        "Wrote {}{counts}. {folder} has a picture of each floor, and to-confirm.csv",
        import.to.display()
    ));
    ExitCode::SUCCESS
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    super::input::key_and_value(text).or(Err("write two words with = between them"))
}

pub fn import(arguments: Arguments) -> Result<ExitCode> {
    let mut import = Import::new(arguments.file, arguments.to);
    (import.filter, import.layers, import.obstacles) = (arguments.filter, arguments.layer, arguments.obstacles);
    (import.units, import.file_crs, import.crs) = (arguments.units, arguments.file_crs, arguments.crs);
    (import.is_obstacles, import.tolerance_m) = (arguments.as_obstacles, arguments.tolerance);
    (import.width_m, import.window, import.level) = (arguments.width, arguments.window, arguments.level);
    (import.is_city, import.buildings, import.offset_m) = (arguments.city, arguments.buildings, arguments.offset);
    import.takes_furniture = arguments.furniture;
    let is_model = import.is_model();
    let imported = import.run().inspect_err(|_| {
        if !is_model {
            print::note("note: each key that a remedy names is an option here; see --help")
        }
    })?;
    print_contents(&imported.contents);
    if !imported.floors.is_empty() {
        print::say(format!(
            "It has {} floor{}{}, from the lowest up: {}",
            imported.floors.len(),
            if imported.floors.len() == 1 { "" } else { "s" },
            if is_model { "" } else { " side by side" },
            imported.floors.join(", ")
        ));
    }
    print_some("To confirm:", &imported.guesses);
    match &imported.changes {
        Some(changes) if changes.is_empty() => print::say("Nothing has changed since the last import"),
        changes => print_some("Changes since the last import:", changes.as_deref().unwrap_or_default()),
    }
    if is_model {
        return Ok(conclude_model(&import, &imported));
    }
    (1..).zip(&imported.repairs).for_each(|(number, repair)| print::note(format!("warning {number}: {repair}")));
    if let Some(fault) = imported.fault {
        print::note(format!("error {}: {fault}\nSee {}", imported.repairs.len() + 1, imported.picture.display()));
        return Ok(ExitCode::from(BAD_INPUT));
    }
    imported.left_to_do.iter().for_each(|fault| print::note(format!("left to do: {fault}")));
    let (to, picture) = (import.to.display(), imported.picture.display());
    let counts = match imported.reached {
        Some([reached, all]) => format!("{reached} of {all} buildings can be reached"),
        None => format!("exits: {}, crowds: {}", imported.exits, imported.crowds),
    };
    print::say(format!("Wrote {to} ({counts}), and {picture} to compare with the plan"));
    if let Some(folder) = imported.list.as_deref().and_then(std::path::Path::parent) {
        print::say(format!("{} has a picture of each floor, and to-confirm.csv", folder.display()));
    }
    Ok(ExitCode::SUCCESS)
}
