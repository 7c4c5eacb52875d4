//! Imports a street map as a first draft of a city scenario.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::draft::Draft;
use super::{Import, Imported};
use crate::city::keys::CITY_SCENARIO;
use crate::city::keys::CitySpec;
use crate::city::network::Network;
use crate::city::results::pictures;
use crate::city::results::write_unreachable;
use crate::error::{Diagnostics, Place, Result, Writing};
use crate::import::{Projection, read_map};
use crate::report::{Command, OutputFile};
use crate::scenario::{Entry, Home, Label, Node};

const PEOPLE: u32 = 1000;

impl Import {
    pub(super) fn write_city(&self, folder: &Path) -> Result<Imported> {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let (name, tables) = (name.split('.').next().unwrap_or_default(), self.tables(folder));
        let text = |crs: Option<&str>| Draft::new(name, crs).city(&tables, PEOPLE);
        let (node, diagnostics) =
            (Node::parse(&text(self.crs.as_deref()), &Place::whole("import"))?, Diagnostics::default());
        let spec = Entry::root(&node, &CITY_SCENARIO, &diagnostics).table(CitySpec::read);
        let (mut spec, _) = diagnostics.conclude(spec)?;
        for (file, path) in [&mut spec.map, &mut spec.buildings]
            .into_iter()
            .flatten()
            .zip(std::iter::once(&self.file).chain(&self.buildings))
        {
            file.label = Label { place: Place::whole(path.display()), subject: "the map".into() };
        }

        let (file, mut notes) = (spec.map.as_ref().expect("the draft names one"), Vec::new());
        let mut projection = Projection::new(spec.crs.as_ref())?;
        let (map, inventories) =
            read_map(file, spec.buildings.as_ref(), &Home::trusted(folder), &mut projection, &mut notes)?;
        let network = Network::new(map, &file.label)?;
        let (picture, list) = (self.to.with_extension("plan.png"), self.to.with_extension("unreachable.csv"));
        let table =
            (!network.cut_off.is_empty()).then(|| OutputFile::claim(&list, Command::Import, &[])).transpose()?;
        OutputFile::claim(&picture, Command::Import, &[])?.write(pictures::network(&network, name))?;
        let mut repairs = Vec::from_iter(notes.into_iter().map(|note| note.fault));
        if let Some(table) = table {
            write_unreachable(&table.partial(), &network)?;
            table.publish(false)?;
            repairs.push(network.stranded(&file.label, &list.to_string_lossy()));
        }
        let text = text(projection.name.as_deref());
        File::create_new(&self.to).and_then(|mut file| file.write_all(text.as_bytes())).writing(&self.to)?;
        let reached = Some([network.buildings.len(), network.buildings.len() + network.cut_off.len()]);
        Ok(Imported {
            contents: self.contents(&inventories),
            repairs,
            picture,
            reached,
            left_to_do: network.check(&file.label).err().into_iter().collect(),
            ..Imported::default()
        })
    }
}
