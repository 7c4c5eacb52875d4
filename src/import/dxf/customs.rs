//! What a layer's name customarily means: to JuPedSim, by the AIA's guidelines, by ISO 13567, or in English or German.

use crate::import::Role;
use crate::import::words::{has_any, words};
use crate::text::folded;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Custom {
    /// A layer with one of JuPedSim's keywords, or of plain walls. It is left out if the scenario names other layers
    /// for the same role.
    Usual(Role),
    /// A layer of doors, columns, glazing or partitions. It is used even if the scenario names other layers as walls.
    Fitting(Role),
    /// A layer with nothing in people's way. The text gives the reason.
    Harmless(&'static str),
    /// A layer of things such as furniture, which may or may not stand in people's way.
    Furniture,
    Unknown,
}

use Custom::{Fitting, Furniture, Harmless, Unknown, Usual};

/// The keywords that JuPedSim's converter looks for anywhere in a layer's name.
const KEYWORDS: [(&str, Role); 6] = [
    ("walkablearea", Role::Walkable),
    ("obstacles", Role::Obstacle),
    ("exits", Role::Exit),
    ("distributions", Role::Start),
    ("waypoints", Role::Waypoint),
    ("journeys", Role::Journey),
];

const GONE: Custom = Harmless("it is to be demolished");
const BELOW: Custom = Harmless("it lies below the floor");
const NOTES: Custom = Harmless("it is annotation");
const ABOVE: Custom = Harmless("it is overhead, or building services");

/// Lists of words in layer names, each with its meaning. The first list that holds a word of the name decides. The
/// words of the last two lists may also occur in the name of a wall layer, so they are tried after the walls' words.
const WORDS: [(Custom, &str); 12] = [
    (GONE, "demo demolish* demolition* removed *abbruch* *abriss* *rückbau* *rueckbau*"),
    (BELOW, "fndn foundation* footing* pile piles *fundament* *gründung* *gruendung*"),
    (
        NOTES,
        "anno annotation* iden dim dims dimension* text texts note notes tag tags label* grid grids cntr centreline* \
         centerline* defpoints title* viewport* vport parameters *bemaßung* *bemassung* \
         *beschriftung* raster achse achsen *stempel* plankopf ansicht*",
    ),
    (
        ABOVE,
        "clng ceiling* ovhd overhead above head lintel* lite lighting hvac duct* powr skylight* rooflight* \
         unterzug unterzüge sturz stürze elektro* lüftung *leuchte* dachfenster* dachflächenfenster* lichtkuppel*",
    ),
    (Fitting(Role::Door), "door* *tür *türen *tuer *tueren tür* tuer* tor tore"),
    (
        Fitting(Role::Column),
        "cols col column* pillar* pier piers *stütze *stützen *stuetze *stuetzen *pfeiler *säule *säulen",
    ),
    (
        Fitting(Role::Glazing),
        "glaz glazing glass glas* window* curtain* curt cwmg facade* *fenster* *verglasung* *fassade*",
    ),
    (
        Fitting(Role::Wall),
        "prtn partition* hral railing* handrail* balustrade* fence* barrier* *geländer *gelaender *zaun *brüstung* *trennwand* *trennwände",
    ),
    (Usual(Role::Wall), "*wall* *wand wand* *wände* *waende* *mauer*"),
    (
        Furniture,
        "furn* eqpm equipment seat* case casework strs stair* evtr lift* elevator* *möbel* *moebel* *einrichtung* *treppe* *aufzug*",
    ),
    (NOTES, "area areas otln room rooms raum räume elev elevation* sect section* border"),
    (ABOVE, "roof beam beams light lights dach decke decken"),
];
const OUTDOORS: &str =
    "site* outdoor* outside plot lot terrain property *gelände *gelaende grundstück* außen* aussen* lageplan";

/// The element codes that ISO 13567 layer names take from DIN 276, CI/SfB and Uniclass.
/// The first list that holds a prefix of the name's code decides.
const ELEMENTS: [(Custom, &str); 7] = [
    (Fitting(Role::Column), "333 343 28 g262 ss203075"),
    (Fitting(Role::Door), "344 32 g322 ss253020"),
    // These element codes stand for doors and windows alike. Such layers count as walls, and their doors are found by
    // their swing arcs.
    (Fitting(Role::Wall), "334 31 ef2530"),
    (Fitting(Role::Glazing), "g321 ss253095"),
    (Usual(Role::Wall), "331 332 341 342 21 22 g25 ef2510 ss251"),
    (BELOW, "16 17 g21 ef2005 ss2005"),
    (Furniture, "24 g23"),
];

pub fn is_outdoors(name: &str) -> bool {
    has_any(&words(name), OUTDOORS)
}

pub fn custom(name: &str) -> Custom {
    // The layers of an external reference have that drawing's name in front.
    let name = name.rsplit(['|', '$']).next().unwrap_or(name);
    let (lower, words) = (folded(name), words(name));
    if let Some(&(_, role)) = KEYWORDS.iter().find(|(keyword, _)| lower.contains(keyword)) {
        return Usual(role);
    }
    let by_words = |words: &[String]| WORDS.iter().find(|(_, list)| has_any(words, list)).map(|&(custom, _)| custom);
    let is_service = |major: &str| matches!(by_words(&[major.into()]), None | Some(Harmless(_)));
    // The AIA's layer names start with a discipline's letter, then four letters for the content, and may end in a
    // status.
    let fields = Vec::from_iter(lower.split('-'));
    match (&fields[..], by_words(&words)) {
        ([discipline, major, .., "d"], _) if discipline.len() <= 2 && major.len() == 4 => GONE,
        // The AIA's electrical, mechanical, plumbing and fire protection layers. The name's second field is checked
        // too, since some offices write E and P for existing and proposed.
        (["e" | "m" | "p" | "f", major, ..], _) if major.len() == 4 && is_service(major) => ABOVE,
        // Such a layer may show walls in elevation, section or detail, or hold the real walls of a lift or a roof
        // terrace, so its name does not tell whether it counts.
        ([_, "elev" | "sect" | "roof" | "detl", ..], Some(Usual(_) | Fitting(_))) => Unknown,
        ([_, "door", ..], Some(Fitting(Role::Door))) => Fitting(Role::Door),
        // On a layer of walls, doors are found by their swings and columns by their size.
        (_, Some(Fitting(Role::Door | Role::Column))) if has_any(&words, "wall walls wand wände waende") => {
            Usual(Role::Wall)
        }
        (_, Some(Fitting(Role::Door))) if has_any(&words, "window* *fenster*") => Fitting(Role::Wall),
        (_, custom) => custom.or_else(|| by_element(&lower)).unwrap_or(Unknown),
    }
}

/// The meaning of a layer's name by ISO 13567, which has two characters for the author, six for the element, two for
/// its presentation, and one for its status.
fn by_element(name: &str) -> Option<Custom> {
    let rest = name.strip_prefix(['a', 's', 'k'])?;
    let code = rest.get(rest.starts_with(|letter: char| !letter.is_ascii_digit()).into()..)?.replace('_', "");
    let &(custom, _) = ELEMENTS.iter().find(|(_, codes)| codes.split(' ').any(|known| code.starts_with(known)))?;
    let is_filled = name.get(7..8).is_some_and(|last| "-_".contains(last)) && name.len() <= 20;
    Some(match name.as_bytes().get(8..).filter(|_| is_filled) {
        Some([_, _, b'r', ..]) => GONE,
        Some([b'a' | b't' | b'd' | b'j' | b'k' | b'g', b'-' | b'_' | b'0'..=b'9', ..]) => NOTES,
        _ => custom,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_names_are_understood() {
        for (expected, names) in [
            (
                Usual(Role::Wall),
                "A-WALL A-WALL-FULL-N Walls ExtWalls drywall Außenwand AUSSENWAENDE Mauerwerk plan$0$A-WALL A-21----E- A-331 A-G251-M A-EF_25_10-M \
                 Walls_and_Doors Wände+Stützen Wall_Section_2 Light_Wall",
            ),
            (
                Fitting(Role::Wall),
                "A-WALL-PRTN Partitions Trennwände A-FLOR-HRAL Doors_and_Windows Fenster+Türen A-31----E-",
            ),
            (Fitting(Role::Glazing), "A-GLAZ E-GLAZ A-GLAZ-SILL Windows Fenster Glasfassade A-WALL-CURT"),
            (Fitting(Role::Column), "S-COLS A-COLS Columns Stützen Stahlstuetze A-28----E-"),
            (Fitting(Role::Door), "A-DOOR A-DOOR-GLAZ doors Türen Innentür Tu\u{308}ren A-32----E- A-344"),
            (BELOW, "S-FOUNDATION-WALL S-FNDN Streifenfundament S-16----E-"),
            (GONE, "A-WALL-DEMO A-WALL-D A-WALL-FULL-D Wand_Abbruch A-22----E-R"),
            (NOTES, "A-WALL-IDEN A-ANNO-DIMS S-GRID Wandbemaßung A-21----T- A-AREA"),
            (ABOVE, "A-WALL-HEAD E-LITE-WALL A-CLNG Unterzug Walls_above Dachfenster Wandleuchten S-BEAM"),
            (Furniture, "A-FURN M-EQPM Möbel A-FLOR-STRS"),
            (Unknown, "0 A-ELEV-WALL outdoor indoor A-100 entranceGates Стены Level21"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(custom(name), expected, "{name}"));
        }
    }
}
