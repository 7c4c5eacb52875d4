//! What a room's name suggests that it is used for, in English, German, French, Dutch or Spanish.

use super::words::{has_any, words};
use crate::scenario::rooms::Occupancy;

/// The use that is assumed for a room whose name tells nothing.
pub const USUAL: &str = "office";

const LIFTS: &str = "lift lifts elev elevator* *aufzug* fahrstuhl* ascenseur* ascensor*";

/// Each use with its words. Those with several meanings, such as "store" and "gallery", are in no list.
const USES: [(&str, &str); 19] = [
    ("none", "shaft* riser duct chase void plenum crawl* *schacht* luftraum gaine* vide"),
    ("none", LIFTS),
    (
        "toilet",
        "wc toilet* restroom* washroom* lavatory bath bathroom* shower* bad badezimmer dusche* sanit* badkamer baño aseo*",
    ),
    (
        "circulation",
        "corridor* corr hallway* passage* lobby foyer vestibule entry entrance circulation stair* landing atrium *flur* \
         gang diele windfang *treppe* *eingang* schleuse couloir* escalier* palier dégagement trap* overloop entree \
         pasillo* escalera* vestíbulo",
    ),
    ("warehouse", "warehouse* lagerhalle* entrepôt* magazijn*"),
    (
        "storage",
        "stor storage storeroom closet* cupboard* utility boiler janitor* \
         jan archive* garage *lager* *technik* abstell* archiv* *heiz* putz* *anschluss* *verteilung* \
         dachboden dachraum speicher rlt nshv bmz edv rangement* stockage technique berging opslag almacén trastero",
    ),
    (
        "meeting",
        "meeting* conference* conf boardroom* lounge* waiting *besprechung* konferenz* sitzung* réunion* vergader* reunion*",
    ),
    (
        "classroom",
        "class classroom* seminar* training teaching klasse* unterricht* schulung* classe* klas* leslokaal aula*",
    ),
    (
        "hall",
        "auditorium concert* function aula theatre theater cinema lecture assembly event* chapel *saal veranstaltung* amphi* zaal auditorio",
    ),
    (
        "dwelling",
        "bedroom* bed living dorm* apartment* flat guest* *schlaf* wohn* kind kinder* gast* chambre* séjour slaapkamer* woonkamer dormitorio* salón",
    ),
    ("dining", "cafe café cafeteria canteen restaurant dining kantine mensa speise* cantine comedor"),
    ("kitchen", "kitchen* *küche* *kueche* cuisine keuken cocina"),
    ("standing", "bar pub nightclub club disco* dance* ballroom* *tanz* kneipe"),
    ("museum", "museum exhibit* *ausstellung* exposition* exposición"),
    ("sports", "gym* sport* fitness* turnhalle*"),
    ("library", "library reading biblio* lesesaal"),
    ("shop", "shop department supermarket* retail sales laden verkauf* magasin boutique winkel tienda"),
    ("factory", "factory workshop lab labs laborator* labor werkstatt* produktion* atelier werkplaats taller"),
    ("office", "office* workspace study reception *büro* *buero* sekretariat bureau* kantoor* oficina* despacho*"),
];

/// Words that tell where a room is or what it is about, and so its use only if nothing else does, as in "roof restaurant".
const WEAK: [(&str, &str); 2] = [
    ("none", "roof dach cubierta balcony terrace patio deck *balkon* *terrasse* loggia balcon balcón terraza"),
    ("storage", "plant mech mechanical elec electrical server attic loft keller"),
];

/// The uses that a room's name suggests. The one with the most people comes first, which errs on the safe side.
pub fn by_name(name: &str) -> Vec<&'static str> {
    let words = words(name);
    let of = |lists: &[(&'static str, &str)]| {
        let mut found =
            Vec::from_iter(lists.iter().filter(|(_, list)| has_any(&words, list)).map(|&(purpose, _)| purpose));
        let table = Occupancy::default();
        found.sort_by(|a, b| table.per_person_m2(a).partial_cmp(&table.per_person_m2(b)).expect("loads are numbers"));
        found.dedup();
        Some(found).filter(|found| !found.is_empty())
    };
    of(&USES).or_else(|| of(&WEAK)).unwrap_or_default()
}

/// Whether a room's name is that of a use in which people stay.
pub fn is_lived_in(name: &str) -> bool {
    by_name(name).first().is_some_and(|purpose| !["none", "toilet", "circulation", "storage"].contains(purpose))
}

/// Whether a name calls a room a hall, which is a passage in a house and a place of assembly elsewhere.
pub fn is_hall(name: &str) -> bool {
    has_any(&words(name), "hall halle hal")
}

/// Whether a room's name is that of a lift's shaft.
pub fn is_lift(name: &str) -> bool {
    has_any(&words(name), LIFTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_names_give_uses_that_the_tables_have() {
        assert!(USES.iter().all(|(purpose, _)| Occupancy::default().per_person_m2(purpose).is_some()));
        for (name, purpose) in [
            ("Corridor 2", Some("circulation")),
            ("Lobby Bar", Some("standing")),
            ("Gruppenbüro 4", Some("office")),
            ("Master Bedroom", Some("dwelling")),
            ("Lager2", Some("storage")),
            ("Salle de réunion", Some("meeting")),
            ("Aufzug West", Some("none")),
            ("Roof restaurant", Some("dining")),
            ("Lecture theatre (plant science)", Some("hall")),
            ("Plant room", Some("storage")),
            ("Hall", None),
            ("会議室", None),
        ] {
            assert_eq!(by_name(name).first().copied(), purpose, "{name}");
        }
    }
}
