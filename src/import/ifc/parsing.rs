//! From an IFC file to elements with triangles in metres. Only this file names the crates of ifc-lite.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec3;
use ifc_lite_core::{AttributeValue, DecodedEntity, EntityDecoder, EntityIndex, EntityScanner, IfcType};
use ifc_lite_geometry::GeometryRouter;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Class, Element, Model, Storey};
use super::solid::Solid;
use crate::error::{Fault, Place};
use crate::limits;

/// The stack that ifc-lite's own programs give a thread that meshes, in bytes.
const STACK_BYTES: usize = 256 << 20;
/// The elements that one decoder meshes. It keeps all that it has decoded, so it is then replaced.
const BATCH: usize = 128;
const EXPORT_AGAIN: &str = "export the model again, as IFC2X3, IFC4 or IFC4.3";

/// Each class with the entities that belong to it, subtypes included. The first that fits decides.
const CLASSES: [(Class, &[IfcType]); 12] = {
    use IfcType::*;
    [
        (Class::Door, &[IfcDoor]),
        (Class::Opening, &[IfcOpeningElement]),
        (Class::Space, &[IfcSpace]),
        (Class::Railing, &[IfcRailing]),
        (Class::Stairs, &[IfcStair, IfcStairFlight]),
        (Class::Slab, &[IfcSlab, IfcRoof, IfcRamp, IfcRampFlight, IfcPavement]),
        (Class::Covering, &[IfcCovering]),
        (Class::Wall, &[IfcWall, IfcCurtainWall, IfcWindow, IfcPlate, IfcChimney]),
        (Class::Frame, &[IfcColumn, IfcBeam, IfcMember, IfcFooting]),
        (Class::Lift, &[IfcTransportElement]),
        (Class::Terrain, &[IfcSite, IfcGeographicElement]),
        (
            Class::Furniture,
            &[IfcFurnishingElement, IfcBuildingElementProxy, IfcFlowTerminal, IfcEnergyConversionDevice],
        ),
    ]
};

/// How the entities refer to each other, by their numbers in the file.
#[derive(Default)]
struct Relations {
    openings_of_host: FxHashMap<u32, Vec<u32>>,
    /// Each opening that is filled, with its door or window.
    fillings: FxHashMap<u32, u32>,
    whole_of_part: FxHashMap<u32, u32>,
    wholes: FxHashSet<u32>,
    /// Each object's sets of properties.
    properties: FxHashMap<u32, Vec<u32>>,
    products: Vec<(u32, IfcType)>,
}

struct File<'a> {
    bytes: &'a [u8],
    index: Arc<EntityIndex>,
    relations: Relations,
    /// What is taken off all coordinates while they are single precision, in m.
    shift: DVec3,
}

fn class_of(entity: &IfcType) -> Option<Class> {
    let fits = |(_, types): &&(Class, &[IfcType])| types.iter().any(|known| entity.is_subtype_of(known.clone()));
    CLASSES.iter().find(fits).map(|&(class, _)| class)
}

fn text(entity: &DecodedEntity, attribute: usize) -> String {
    entity.get_string(attribute).unwrap_or_default().into()
}

/// Reads a model, with its furniture only if that is wanted.
pub fn parse(bytes: &[u8], takes_furniture: bool, place: &Place) -> Result<Model, Fault> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|cause| place.fault(format!("cannot start to read it: {cause}"), "free some memory"))?;
    pool.install(|| File::open(bytes, place)?.read(takes_furniture, place))
}

impl<'a> File<'a> {
    fn open(bytes: &'a [u8], place: &Place) -> Result<Self, Fault> {
        let index = Arc::new(ifc_lite_core::build_entity_index(bytes));
        let mut file = Self { bytes, index, relations: Relations::default(), shift: DVec3::ZERO };
        let (mut scanner, mut decoder) = (EntityScanner::new(bytes), file.decoder());
        let broken = |start: usize| {
            let line = bytes[..start].iter().filter(|&&byte| byte == b'\n').count() + 1;
            place.at_line(line).fault("this entity is broken", EXPORT_AGAIN)
        };
        while let Some((number, keyword, start, end)) = scanner.next_entity() {
            let entity = ifc_lite_core::ifc_type_from_keyword(keyword);
            if Relations::KINDS.contains(&entity) {
                file.relations.add(&decoder.decode_at_uncached(start, end).map_err(|_| broken(start))?);
            } else if entity.is_subtype_of(IfcType::IfcProduct) {
                decoder.decode_at_uncached(start, end).map_err(|_| broken(start))?;
                file.relations.products.push((number, entity));
            }
        }
        scanner.malformed_record_start().map_or(Ok(()), |start| Err(broken(start)))?;
        if !has_unit_of_length(bytes, &mut decoder) {
            let problem = if file.index.is_empty() { "the model is empty" } else { "the model has no unit of length" };
            return Err(place.fault(problem, EXPORT_AGAIN));
        }
        let _wholes =
            ifc_lite_geometry::propagate_voids_to_parts(&mut file.relations.openings_of_host, bytes, &mut decoder);
        let anchor = GeometryRouter::with_units(bytes, &mut decoder).detect_rtc_anchor_for_file(bytes, &mut decoder);
        file.shift = anchor.map_or(DVec3::ZERO, |anchor| (DVec3::from(anchor) / 1e3).round() * 1e3);
        Ok(file)
    }

    fn decoder(&self) -> EntityDecoder<'a> {
        EntityDecoder::with_arc_index(self.bytes, self.index.clone())
    }

    fn read(&self, takes_furniture: bool, place: &Place) -> Result<Model, Fault> {
        let (mut model, mut wanted, mut decoder) = (Model::default(), Vec::new(), self.decoder());
        let types = FxHashMap::from_iter(self.relations.products.iter().cloned());
        let class_at = |number: &u32| class_of(types.get(number)?);
        let hosts = self.relations.openings_of_host.iter().filter(|(host, _)| class_at(host) == Some(Class::Wall));
        let in_walls = FxHashSet::from_iter(hosts.flat_map(|(_, openings)| openings));
        let router = GeometryRouter::with_units(self.bytes, &mut decoder);
        for (number, entity) in &self.relations.products {
            let whole = self.relations.whole_of_part.get(number).and_then(class_at);
            // A layer of a wall is wall, and whatever stairs are made of may be a tread.
            let class = match (class_of(entity), whole) {
                (Some(own @ (Class::Railing | Class::Door)), _) => Some(own),
                (_, Some(Class::Stairs)) => Some(Class::Stairs),
                (None | Some(Class::Furniture), Some(whole @ (Class::Wall | Class::Slab))) => Some(whole),
                (own, _) => own,
            };
            let filling = self.relations.fillings.get(number);
            match class {
                Some(Class::Opening)
                    if filling.map_or(!in_walls.contains(number), |by| class_at(by) != Some(Class::Door)) => {}
                Some(Class::Furniture) if !takes_furniture => {
                    *model.furniture.entry(entity.name().into()).or_default() += 1
                }
                Some(class) => wanted.push((*number, class)),
                None if [IfcType::IfcBuildingStorey, IfcType::IfcBuilding].contains(entity) => {
                    let Ok(decoded) = decoder.decode_by_id(*number) else { continue };
                    let elevation_m = origin(&router, &decoded, &mut decoder).z;
                    match entity {
                        IfcType::IfcBuilding => model.datum_m = elevation_m,
                        _ => {
                            model.storeys.push(Storey { guid: text(&decoded, 0), name: text(&decoded, 2), elevation_m })
                        }
                    }
                }
                None if entity.is_subtype_of(IfcType::IfcElement) => {
                    *model.others.entry(entity.name().into()).or_default() += 1
                }
                None => {}
            }
        }
        let triangles = AtomicUsize::new(0);
        let batches = wanted.par_chunks(BATCH).flat_map_iter(|batch| self.elements(batch, &triangles));
        model.elements = batches.collect();
        if triangles.into_inner() > limits::MODEL_TRIANGLES {
            let problem = format!("the model has over {} triangles", limits::MODEL_TRIANGLES);
            return Err(place.fault(problem, "export it with less detail, or one building at a time"));
        }
        Ok(model)
    }

    fn elements(&self, batch: &[(u32, Class)], triangles: &AtomicUsize) -> Vec<Element> {
        let mut decoder = self.decoder();
        let router = GeometryRouter::with_units_and_rtc(self.bytes, &mut decoder, self.shift.into());
        let element = |&(number, class): &(u32, Class)| {
            let entity = decoder.decode_by_id(number).ok()?;
            let has_shape = entity.get_ref(6).is_some();
            let meshed =
                || self.mesh(&router, &entity, &mut decoder).filter(|_| router.take_unsupported_items().is_empty());
            let solid = has_shape.then(|| catch_unwind(AssertUnwindSafe(meshed)).ok().flatten()).flatten();
            triangles.fetch_add(solid.as_ref().map_or(0, |solid| solid.triangles.len()), Ordering::Relaxed);
            let is_whole = self.relations.wholes.contains(&number);
            let is_escalator = class == Class::Lift && solid.as_ref().is_some_and(Solid::is_long_incline);
            let long_name = if class == Class::Space { text(&entity, 7) } else { String::new() };
            Some(Element {
                number,
                guid: text(&entity, 0),
                entity: entity.ifc_type.name().into(),
                name: format!("{} {long_name}", text(&entity, 2)).trim().into(),
                class: if is_escalator { Class::Stairs } else { class },
                is_faulty: has_shape && solid.is_none() && !is_whole && class != Class::Terrain,
                origin: origin(&router, &entity, &mut decoder),
                filling: self.relations.fillings.get(&number).copied(),
                people: (class == Class::Space).then(|| self.occupants(number, &mut decoder)).flatten(),
                solid: solid.unwrap_or_default(),
            })
        };
        let has_room = |_: &&_| triangles.load(Ordering::Relaxed) <= limits::MODEL_TRIANGLES;
        batch.iter().take_while(has_room).filter_map(element).collect()
    }

    fn mesh(&self, router: &GeometryRouter, entity: &DecodedEntity, decoder: &mut EntityDecoder<'_>) -> Option<Solid> {
        router.take_unsupported_items();
        let meshes = router.process_element_with_voids_parts(entity, decoder, &self.relations.openings_of_host).ok()?;
        let triangles = meshes.iter().flat_map(|mesh| {
            let (corners, origin) = (mesh.positions.as_chunks::<3>().0, DVec3::from(mesh.origin) + self.shift);
            let corner = move |index: u32| origin + glam::Vec3::from(corners[index as usize]).as_dvec3();
            mesh.indices.as_chunks::<3>().0.iter().map(move |indices| indices.map(corner))
        });
        Solid::new(triangles.collect())
    }

    /// The greater of a space's properties `OccupancyNumber` and `OccupancyNumberPeak`, unless that is 0.
    fn occupants(&self, space: u32, decoder: &mut EntityDecoder<'_>) -> Option<u32> {
        let sets = self.relations.properties.get(&space)?.iter();
        let properties = Vec::from_iter(sets.filter_map(|&set| decoder.decode_by_id(set).ok()?.get_refs(4)).flatten());
        let numbers = properties.into_iter().filter_map(|property| {
            let property = decoder.decode_by_id(property).ok()?;
            let is_wanted = matches!(property.get_string(0)?, "OccupancyNumber" | "OccupancyNumberPeak");
            property.get_float(2).filter(|&number| is_wanted && number >= 1.0)
        });
        numbers.map(|number| number.ceil() as u32).max()
    }
}

/// Whether the project assigns a unit of length. Without one ifc-lite would assume metres.
fn has_unit_of_length(bytes: &[u8], decoder: &mut EntityDecoder<'_>) -> bool {
    let Some(project) = ifc_lite_core::find_project_id(bytes) else { return false };
    let assignment = decoder.decode_by_id(project).ok().and_then(|project| project.get_ref(8));
    let units =
        assignment.and_then(|assignment| decoder.decode_by_id(assignment).ok()?.get_refs(0)).unwrap_or_default();
    let mut units = units.into_iter().filter_map(|unit| decoder.decode_by_id(unit).ok());
    units.any(|unit| unit.get(1).and_then(AttributeValue::as_enum) == Some("LENGTHUNIT"))
        && ifc_lite_core::extract_length_unit_scale(decoder, project).is_ok()
}

fn origin(router: &GeometryRouter, entity: &DecodedEntity, decoder: &mut EntityDecoder<'_>) -> DVec3 {
    let origin = router.resolve_scaled_placement(entity, decoder).map(|matrix| DVec3::from_slice(&matrix[12..]));
    origin.ok().filter(|origin| origin.is_finite()).unwrap_or_default()
}

impl Relations {
    const KINDS: [IfcType; 4] = [
        IfcType::IfcRelVoidsElement,
        IfcType::IfcRelFillsElement,
        IfcType::IfcRelAggregates,
        IfcType::IfcRelDefinesByProperties,
    ];

    /// Each of `KINDS` has its two sides as the attributes 4 and 5.
    fn add(&mut self, relation: &DecodedEntity) {
        let side = |attribute| relation.get_ref(attribute).map(|one| vec![one]).or(relation.get_refs(attribute));
        let (firsts, seconds) = (side(4).unwrap_or_default(), side(5).unwrap_or_default());
        for (&first, &second) in firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
            match relation.ifc_type {
                IfcType::IfcRelVoidsElement => self.openings_of_host.entry(first).or_default().push(second),
                IfcType::IfcRelFillsElement => drop(self.fillings.insert(first, second)),
                IfcType::IfcRelAggregates => {
                    self.whole_of_part.insert(second, first);
                    self.wholes.insert(first);
                }
                _ => self.properties.entry(first).or_default().push(second),
            }
        }
    }
}
