//! The report of `throng demand`.

use super::Scale;
use super::results::Demanded;
use crate::error::{Fault, excerpt};
use crate::report::html::{Fact, Page, Picture, Section, Table, base64, figure};

const BIAS: &str = "Photos and check-ins show those who post them, and not all traffic. They give proportions, and never a number of people.";
const ASSOCIATIONS: &str = "Support is the share of all visitors who came to both regions, at any time. Lift is how many times as many they are as by chance.";

/// Builds the report. `maps` has the radius in m and the flow map, as PNG, of each scale that has a region.
pub fn demand_page(name: &str, found: &Demanded, maps: &[(f64, Vec<u8>)]) -> Page {
    let fact = |label, value: usize, detail: String| Fact { label, value: value.to_string(), detail };
    let counts = found.scales.iter().map(|scale| {
        let moves = scale.flows.iter().map(|flow| flow.moves as usize).sum();
        let counts = [scale.regions.len(), scale.flows.len(), moves, scale.hidden_moves as usize];
        [scale.scale_m.to_string()].into_iter().chain(counts.map(|count| count.to_string())).collect()
    });
    let lead =
        found.trips_scale().or(found.scales.iter().max_by_key(|scale| scale.regions.len())).expect("there is a scale");
    let pictures = |is_lead: bool| {
        let chosen = maps.iter().filter(|&&(scale_m, _)| (scale_m == lead.scale_m) == is_lead);
        chosen.map(|(_, png)| Picture { title: "Regions and flows", caption: "", png: base64(png) }).collect()
    };
    let warnings = found.warnings.iter().map(Fault::as_caution);
    let hiding = format!("Regions, names and flows of fewer than {} people are hidden.", found.min_users);
    Page {
        title: excerpt(name),
        headline: format!(
            "{} regions and {} flows at a scale of {} m",
            lead.regions.len(),
            lead.flows.len(),
            lead.scale_m
        ),
        title_page: None,
        is_alarming: lead.regions.is_empty(),
        facts: vec![
            fact("Rows", found.rows, format!("{} unusable", found.unusable)),
            fact(
                "Kept",
                found.rows - found.unusable - found.duplicates,
                format!("{} duplicates removed", found.duplicates),
            ),
            fact("People", found.users, "who posted them".into()),
        ],
        cautions: [BIAS.into(), hiding].into_iter().chain(warnings).collect(),
        sections: vec![
            Section { title: "Map", pictures: pictures(true), ..Section::default() },
            Section {
                title: "Regions and flows",
                text: ASSOCIATIONS.into(),
                tables: tables(lead),
                ..Section::default()
            },
            Section {
                title: "The fitted city",
                tables: found
                    .city
                    .iter()
                    .filter_map(|city| {
                        let rows = city.likeness.figures().map(|(name, value)| vec![name.into(), figure(value, 3)]);
                        Table::new("Its simulated day against the later weeks; 0 is best", &[], rows)
                    })
                    .collect(),
                listings: found.city.iter().map(|city| city.scenario.clone()).collect(),
                ..Section::default()
            },
            Section {
                title: "Other scales",
                tables: Table::new(
                    "All scales",
                    &["Scale, m", "Regions", "Flows", "Moves in them", "Hidden moves"],
                    counts,
                )
                .into_iter()
                .collect(),
                pictures: pictures(false),
                ..Section::default()
            },
        ],
    }
}

fn tables(scale: &Scale) -> Vec<Table> {
    let name = |number: usize| scale.region(number).name.clone();
    let regions = scale.regions.iter().map(|region| {
        let [longitude, latitude] = region.centre.map(|degrees| figure(degrees, 4));
        vec![
            region.name.clone(),
            region.users.to_string(),
            region.points.to_string(),
            figure(region.area_m2 / 1e4, 1),
            latitude,
            longitude,
        ]
    });
    let flows = scale.flows.iter().map(|flow| {
        vec![
            name(flow.from),
            name(flow.to),
            flow.moves.to_string(),
            flow.users.to_string(),
            figure(100.0 * flow.transition, 0),
            figure(flow.net.map(|net| net as f64), 0),
        ]
    });
    let associations = scale.associations.iter().map(|one| {
        vec![
            name(one.regions[0]),
            name(one.regions[1]),
            one.users.to_string(),
            figure(100.0 * one.support, 1),
            figure(one.lift, 2),
        ]
    });
    let tables = [
        Table::new("Regions", &["Region", "People", "Points", "Area, ha", "Latitude", "Longitude"], regions),
        Table::new("Flows", &["From", "To", "Moves", "People", "Of those leaving, %", "Net"], flows),
        Table::new("Associations", &["Region", "And", "People", "Support, %", "Lift"], associations),
    ];
    tables.into_iter().flatten().collect()
}
