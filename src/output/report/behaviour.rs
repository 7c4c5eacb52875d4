//! The report's tables of groups, errands, contacts and exposure.

use super::{Table, figure};
use crate::analysis::Spread;
use crate::output::Summary;

pub const NO_PREDICTION: &str =
    "Doses and risks serve to compare layouts and rules. They do not predict how many people would fall ill.";

pub fn tables(Summary { groups, errands, contacts, exposure, .. }: &Summary) -> impl Iterator<Item = Table> {
    let groups = groups.iter().map(|(size, all)| {
        let shares = [all.coherent_percent, all.partially_social_percent, all.totally_social_percent];
        [
            &[size.clone(), all.count.to_string()][..],
            &shares.map(|share| figure(share, 0)),
            &[figure(all.mean_speed_m_per_s, 2)],
        ]
        .concat()
    });
    let errands = errands.iter().flat_map(|all| {
        [("Goals met", format!("{} of {}", all.met, all.goals)), ("Routes planned afresh", all.replans.to_string())]
    });
    let met = contacts.iter().flat_map(|all| {
        [
            ("Distance", format!("under {} m", all.distance_m)),
            ("Episodes", all.episodes.to_string()),
            ("Time of all pairs", format!("{:.0} s", all.pair_s)),
        ]
    });
    let infectious = exposure.iter().map(|all| ("Infectious people", all.infectious.to_string()));
    let spreads = [
        ("Time in contact, s", contacts.as_ref().and_then(|all| all.per_person_s), 1.0),
        ("Dose, particles", exposure.as_ref().and_then(|all| all.dose), 1.0),
        ("Risk, %", exposure.as_ref().and_then(|all| all.risk), 100.0),
    ];
    let spreads = spreads.into_iter().filter_map(|(name, spread, scale)| {
        let Spread { mean, median, p95, max, .. } = spread?;
        Some([&[name.into()][..], &[mean, median, p95, max].map(|value| figure(scale * value, 2))].concat())
    });
    let pair = |(name, value): (&str, String)| vec![name.into(), value];
    let tables = [
        Table::new(
            "Groups",
            &["Size", "Groups", "Coherent, %", "Partially social, %", "Totally social, %", "Speed, m/s"],
            groups,
        ),
        Table::new("Errands", &[], errands.map(pair)),
        Table::new("Contacts and air", &[], met.chain(infectious).map(pair)),
        Table::new("Exposure", &["Per person", "Mean", "Median", "95th percentile", "Highest"], spreads),
    ];
    tables.into_iter().flatten()
}
