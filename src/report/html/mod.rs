//! `report.html`: one file that needs no network. This module holds what a page can contain.

mod behaviour;
mod case;
pub(crate) mod chart;
mod comparison;
mod ensemble;
mod operation;
mod options;
mod player;
mod recording;
pub(crate) mod run;
mod sections;
mod table;

use std::path::Path;

use base64::Engine;
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

use self::case::TitlePage;
pub use self::case::is_safety_case;
pub(crate) use self::chart::Chart;
pub use self::comparison::{Exhibit, comparison_page};
use self::player::Player;
pub use self::recording::{Analyzed, contrast_page, recording_page};
pub use self::run::run_page;
pub use self::table::Table;
use super::results::Results;
use crate::error::{Result, Writing};

/// The size limit of `report.html`, in bytes. Mail servers often refuse larger files.
const MOST_BYTES: usize = 19_000_000;

/// The content of `report.html`. Its text is plain, since the template escapes all of it.
#[derive(Serialize)]
pub struct Page {
    pub title: String,
    /// What a safety case has on its first page, besides the headline and the facts.
    pub title_page: Option<TitlePage>,
    pub headline: String,
    /// Whether the headline is bad news.
    pub is_alarming: bool,
    pub facts: Vec<Fact>,
    /// What a reader must know before trusting the figures.
    pub cautions: Vec<String>,
    pub sections: Vec<Section>,
}

#[derive(Serialize)]
pub struct Fact {
    pub label: &'static str,
    pub value: String,
    pub detail: String,
}

#[derive(Default, Serialize)]
pub struct Section {
    pub title: &'static str,
    /// The user's name for what the section is about, which follows its title.
    pub name: String,
    /// Whether it starts a new page in print, and has its pictures one below another.
    pub is_sheet: bool,
    pub text: String,
    pub points: Vec<String>,
    pub tables: Vec<Table>,
    pub charts: Vec<Chart>,
    pub pictures: Vec<Picture>,
    pub player: Option<Player>,
    pub listings: Vec<String>,
}

#[derive(Serialize)]
pub struct Picture {
    pub title: &'static str,
    pub caption: &'static str,
    /// The PNG file in Base64.
    pub png: String,
}

pub fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

/// A number as text with `decimals` places, or a dash if there is no value.
pub fn figure(value: impl Into<Option<f64>>, decimals: usize) -> String {
    value.into().map_or("–".into(), |value| format!("{value:.decimals$}"))
}

impl Section {
    fn has_content(&self) -> bool {
        self.tables.len() + self.charts.len() + self.pictures.len() + self.points.len() > 0 || self.player.is_some()
    }
}

impl Page {
    /// Writes the page. If it has a replay of `results`, the replay's frames are thinned until the file fits
    /// `MOST_BYTES`.
    pub fn write(mut self, path: &Path, results: Option<&Results<'_>>) -> Result<()> {
        self.sections.retain(Section::has_content);
        for section in &mut self.sections {
            section.tables = std::mem::take(&mut section.tables).into_iter().flat_map(Table::in_bands).collect();
        }
        let mut html = self.render();
        if let Some(results) = results.filter(|_| html.len() > MOST_BYTES) {
            let mut replay = results.replay.clone();
            while html.len() > MOST_BYTES && replay.interval_s < results.measures.end_s - replay.start_s {
                replay.thin();
                self.sections
                    .iter_mut()
                    .flat_map(|section| &mut section.player)
                    .for_each(|player| *player = Player::new(results, &replay));
                html = self.render();
            }
        }
        std::fs::write(path, html).writing(path)
    }

    fn render(&self) -> String {
        let (style, script, cues) = (include_str!("style.css"), include_str!("player.js"), include_str!("cues.js"));
        let (page, mut environment) =
            (minijinja::context! { page => Serde(self), style, script, cues }, Environment::new());
        environment.add_test("unbroken", |text: &str| table::longest_word(text) > table::LONGEST_WORD);
        // The template's name ends in `.html`, which turns minijinja's escaping on.
        environment.render_named_str("page.html", include_str!("page.html"), page).expect("the template is valid")
    }
}
