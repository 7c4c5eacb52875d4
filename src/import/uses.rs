//! What a room's name suggests that it is used for, in English, German, French, Dutch or Spanish.

use super::words::{has_any, words};

/// The use that is assumed for a room whose name tells nothing.
pub const USUAL: &str = "office";

const LIFTS: &str = "lift lifts elev elevator* *aufzug* fahrstuhl* ascenseur* ascensor*";

/// Each use with its words. The first list that holds a word of the name decides, so "office corridor" is a corridor.
const USES: [(&str, &str); 17] = [
    ("none", "shaft* riser duct chase void plenum roof crawl* *schacht* luftraum dach gaine* vide cubierta"),
    ("none", LIFTS),
    ("none", "balcony terrace patio deck *balkon* *terrasse* loggia balcon balcón terraza"),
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
        "stor storage storeroom closet* cupboard* utility plant mech mechanical elec electrical boiler server janitor* \
         jan archive* garage attic loft *lager* *technik* abstell* archiv* *heiz* putz* *anschluss* *verteilung* keller \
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
        "auditorium theatre theater cinema lecture assembly event* chapel *saal veranstaltung* amphi* zaal auditorio",
    ),
    (
        "dwelling",
        "bedroom* bed living dorm* apartment* flat guest* *schlaf* wohn* kind kinder* gast* chambre* séjour slaapkamer* woonkamer dormitorio* salón",
    ),
    ("dining", "cafe café cafeteria canteen restaurant dining kantine mensa speise* cantine comedor"),
    // The codes give a commercial kitchen about the area per person of a dwelling.
    ("dwelling", "kitchen* *küche* *kueche* cuisine keuken cocina"),
    ("library", "library reading biblio* lesesaal"),
    ("shop", "shop retail sales laden verkauf* magasin boutique winkel tienda"),
    ("factory", "factory workshop lab labs laborator* labor werkstatt* produktion* atelier werkplaats taller"),
    ("office", "office* workspace study reception *büro* *buero* sekretariat bureau* kantoor* oficina* despacho*"),
];

/// The use that a room's name suggests, if any.
pub fn by_name(name: &str) -> Option<&'static str> {
    let words = words(name);
    // A shop is sometimes a store, a hall a corridor, and a gallery a landing. Such words tell nothing.
    USES.iter().find(|(_, list)| has_any(&words, list)).map(|&(purpose, _)| purpose)
}

/// Whether a room's name is that of a lift's shaft.
pub fn is_lift(name: &str) -> bool {
    has_any(&words(name), LIFTS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::rooms::Occupancy;

    #[test]
    fn usual_names_give_uses_that_the_tables_have() {
        assert!(USES.iter().all(|(purpose, _)| Occupancy::default().per_person_m2(purpose).is_some()));
        for (name, purpose) in [
            ("Office corridor 2", Some("circulation")),
            ("Gruppenbüro 4", Some("office")),
            ("Master Bedroom", Some("dwelling")),
            ("Lager2", Some("storage")),
            ("Salle de réunion", Some("meeting")),
            ("Aufzug West", Some("none")),
            ("Hall", None),
            ("会議室", None),
        ] {
            assert_eq!(by_name(name), purpose, "{name}");
        }
    }
}
