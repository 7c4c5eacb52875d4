//! A crowd's `groups`: their sizes, and how their members keep together.

use crate::scenario::{Bounds, Entry};
use crate::scenario::{Key, Kind, Section};

const LARGEST: u32 = 100;

pub const CROWD_KEYS: &[Key] = &[Key::new("groups", Kind::Table(&GROUPS), "makes them walk as companions")];

const GROUPS: Section = Section {
    name: "groups",
    about: "See [groups](groups.md). Give one of the first three keys.",
    includes: None,
    keys: &[
        Key::new("size", Kind::Whole, "the size of all groups").within(Bounds::new(1.0, LARGEST as f64, "people")),
        Key::number("poisson", Bounds::new(0.01, 20.0, ""), "the rate of a Poisson distribution of sizes"),
        Key::new("shares", Kind::List(&Kind::Number), "the shares of the sizes from 1 on")
            .within(Bounds::new(0.0, 100.0, "")),
        Key::flag("split", true, "false keeps groups of five to seven whole"),
        Key::new("forces", Kind::Words(&["sgn", "moussaid"]), "how they keep together"),
        Key::new("waiting", Kind::Flag, "whether they wait for each other"),
        Key::number("visual", Bounds::new(0.0, 6.0, "1/(s rad)"), "how hard they slow to see each other").or(4.0),
        Key::number("attraction", Bounds::new(0.0, 10.0, "m/s2"), "the pull towards the group's middle").or(3.0),
        Key::number("repulsion", Bounds::new(0.0, 10.0, "m/s2"), "the push away from a companion who is too near")
            .or(1.0),
        Key::number("field_of_view", Bounds::new(60.0, 360.0, "degrees"), "the angle in which they see").or(180.0),
        Key::number("view_distance", Bounds::new(2.0, 50.0, "m"), "how far they see each other").or(10.0),
        Key::number("social_distance", Bounds::new(0.3, 5.0, "m"), "how near they count as together").or(1.0),
        Key::number("patience", Bounds::new(1.0, 3600.0, "s"), "the longest that they wait").or(60.0),
    ],
};

#[derive(Debug, Clone)]
pub struct Rules {
    /// The shares of the groups of one person, of two, and so on. They add up to 1.
    pub shares: Vec<f64>,
    /// Whether the group forces are those of Moussaïd's model. There a member keeps only the centre of their companions
    /// in view, and not each companion as well.
    pub is_moussaid: bool,
    pub waits: bool,
    /// Whether groups of five to seven walk as pairs and triples.
    pub splits: bool,
    /// How strongly members slow down to keep their companions in view, in 1/(s rad). Times a member's velocity and the
    /// angle by which they must turn their head, it gives their deceleration.
    pub visual: f64,
    /// The pull towards the group's middle, in m/s2.
    pub attraction: f64,
    /// The push away from a companion who is too near, in m/s2.
    pub repulsion: f64,
    pub field_of_view_deg: f64,
    pub view_distance_m: f64,
    pub social_distance_m: f64,
    pub patience_s: f64,
}

impl Rules {
    pub fn read(entry: &Entry<'_>) -> Option<Self> {
        entry.table(|table| {
            let shares = table.one_of(&["size", "poisson", "shares"]).and_then(|(key, sizes)| read_sizes(key, &sizes));
            let forces = table.get("forces").and_then(|forces| forces.word("a kind of forces"));
            let is_moussaid = forces == Some(1);
            let waits = table.given_flag("waiting").unwrap_or(!is_moussaid);
            Some(Self {
                splits: table.flag("split"),
                visual: table.number("visual"),
                attraction: table.number("attraction"),
                repulsion: table.number("repulsion"),
                field_of_view_deg: table.number("field_of_view"),
                view_distance_m: table.number("view_distance"),
                social_distance_m: table.number("social_distance"),
                patience_s: table.number("patience"),
                shares: shares?,
                is_moussaid,
                waits,
            })
        })
    }
}

fn read_sizes(key: &str, entry: &Entry<'_>) -> Option<Vec<f64>> {
    let weights: Vec<f64> = match key {
        "size" => {
            let size = entry.whole()?;
            (1..=size).map(|other| f64::from(other == size)).collect()
        }
        "poisson" => poisson(entry.number()?),
        _ => {
            let shares = entry.list("the shares of the sizes from 1 on, as in shares = [0.6, 0.3, 0.1]")?;
            let shares: Vec<_> = shares.iter().map(Entry::number).collect();
            let shares: Vec<_> = shares.into_iter().collect::<Option<_>>()?;
            entry.check_total(shares.iter().sum(), "[0.6, 0.3, 0.1]")?;
            if shares.len() > LARGEST as usize {
                return entry.refuse("has too many sizes", format!("the limit is {LARGEST}"));
            }
            shares
        }
    };
    let total: f64 = weights.iter().sum();
    Some(weights.iter().map(|weight| weight / total).collect())
}

/// The probabilities of the group sizes from 1 to `LARGEST`, by a Poisson distribution that leaves out size zero.
fn poisson(rate: f64) -> Vec<f64> {
    let next = |weight: &mut f64, size: u32| {
        *weight *= rate / f64::from(size);
        Some(*weight)
    };
    (1..=LARGEST).scan(1.0 / rate.exp_m1(), next).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_in_a_quiet_street() {
        let shares = super::poisson(0.83);
        for (share, expected) in shares.iter().zip([0.6418, 0.2663, 0.0737, 0.0153]) {
            assert!((share - expected).abs() < 1e-4);
        }
        let mean: f64 = (1..).zip(&shares).map(|(size, share)| f64::from(size) * share).sum();
        assert!((mean - 1.472).abs() < 1e-3);
    }
}
