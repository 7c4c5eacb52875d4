//! The output of NIST's Fire Dynamics Simulator, as channels of a fire. Only the planes that the ground needs are read,
//! one frame at a time.

mod index;
mod planes;
mod slice_file;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use self::index::{Index, Slice};
use self::planes::{OFF_HEIGHT_M, Plane, Probe};
use self::slice_file::SliceFile;
use super::{Cells, Channel, FRAME_S, MOST_VALUES, Source, Stencil, thresholds};
use crate::error::{Diagnostics, Fault, Place, excerpt, rounded};
use crate::geometry::Rectangle;
use crate::scenario::fire::FireKeys;
use crate::scenario::{Hazard, Labelled};
use crate::site::Site;
use crate::site::lattice::show;
use crate::{limits, text};

/// The extinction coefficient of soot, in m2/kg, that FDS uses unless it is told another.
const SOOT_M2_PER_KG: f32 = 8700.0;
/// The integrated intensity of radiation in a room at 20 C, in kW/m2.
const AMBIENT_INTENSITY: f32 = 1.675;
/// FDS gives no visibility above this, in m.
const FARTHEST_SIGHT_M: f32 = 30.0;

/// From a value in FDS's unit to one in the unit of its hazard.
type Conversion = fn(f32) -> f32;

/// The ends of the names of FDS's quantities. Of several for one hazard, the first that the case has is used.
const QUANTITIES: [(&str, Hazard, Conversion); 18] = [
    ("EXTINCTION COEFFICIENT", Hazard::Extinction, |same| same),
    ("OPTICAL DENSITY", Hazard::Extinction, |density| std::f32::consts::LN_10 * density),
    ("SOOT DENSITY", Hazard::Extinction, |density| SOOT_M2_PER_KG * density),
    (
        "VISIBILITY",
        Hazard::Extinction,
        |sight_m| if sight_m < FARTHEST_SIGHT_M { 1.0 / sight_m.max(1e-3) } else { 0.0 },
    ),
    ("TEMPERATURE", Hazard::Temperature, |same| same),
    ("INTEGRATED INTENSITY", Hazard::Radiation, |intensity| intensity - AMBIENT_INTENSITY),
    ("CARBON MONOXIDE VOLUME FRACTION", Hazard::Co, in_ppm),
    ("CARBON DIOXIDE VOLUME FRACTION", Hazard::Co2, |share| 100.0 * share),
    ("OXYGEN VOLUME FRACTION", Hazard::O2, |share| 100.0 * share),
    ("HYDROGEN CYANIDE VOLUME FRACTION", Hazard::Hcn, in_ppm),
    ("NITRIC OXIDE VOLUME FRACTION", Hazard::No, in_ppm),
    ("NITROGEN DIOXIDE VOLUME FRACTION", Hazard::No2, in_ppm),
    ("HYDROGEN CHLORIDE VOLUME FRACTION", Hazard::Hcl, in_ppm),
    ("HYDROGEN BROMIDE VOLUME FRACTION", Hazard::Hbr, in_ppm),
    ("HYDROGEN FLUORIDE VOLUME FRACTION", Hazard::Hf, in_ppm),
    ("SULFUR DIOXIDE VOLUME FRACTION", Hazard::So2, in_ppm),
    ("ACROLEIN VOLUME FRACTION", Hazard::Acrolein, in_ppm),
    ("FORMALDEHYDE VOLUME FRACTION", Hazard::Formaldehyde, in_ppm),
];

fn in_ppm(share: f32) -> f32 {
    1e6 * share
}

/// The slices of one quantity.
pub struct Slices {
    /// The quantity, as FDS names it.
    pub quantity: String,
    hazard: Hazard,
    convert: Conversion,
    /// A factor on the converted values.
    scale: f32,
    planes: Arc<Vec<Plane>>,
    /// Each file, with the range of `planes` that lie in it.
    files: Vec<(SliceFile, std::ops::Range<usize>)>,
    /// The time in the FDS case at which the run starts, in s.
    start_s: f64,
}

/// What an FDS case gives.
pub struct Case {
    pub channels: Vec<Channel>,
    /// When its data end, on the run's clock, in s.
    pub end_s: f64,
    /// Each file that was read, with a text that identifies its contents.
    pub files: Vec<(PathBuf, String)>,
    /// For each floor, the lowest and the highest height above its level ground at which it is read, in m.
    pub heights_m: Vec<Option<[f64; 2]>>,
}

/// Whether a slice is of the quantity whose name has this end. Only those of smoke have a species before that.
fn is_of(slice: &Slice, (name, hazard, _): &(&str, Hazard, Conversion)) -> bool {
    slice.quantity == *name || (*hazard == Hazard::Extinction && slice.quantity.ends_with(&format!(" {name}")))
}

/// Reads the case whose index is at `path`. `needs_no_slice` tells that of the spot with an index.
pub fn read(
    (path, named): (&Path, &Labelled<String>),
    keys: &FireKeys,
    (site, cells): (&Site, &Cells),
    needs_no_slice: impl Fn(usize) -> bool,
    diagnostics: &Diagnostics,
) -> Result<Case, Fault> {
    let bytes = text::read_bytes(File::open(path), path, &named.label.place, limits::FILE_BYTES)?;
    let (text, folder) = (String::from_utf8_lossy(&bytes), path.parent().unwrap_or(path));
    let index = Index::parse(&text, &Place::whole(path.display()))?;
    let probes = Vec::from_par_iter(cells.spots.par_iter().map(|&spot| {
        let (elevation_m, floor_m) = (site.elevation_m(spot), site.floors[site.atlas.floor_at(spot)].elevation_m);
        let at = site.origin_at(spot).in_plan(spot).extend(elevation_m + keys.height_m) - keys.offset_m;
        Probe { at, is_on_stairs: elevation_m != floor_m }
    }));
    let is_in_sight = |spot: usize, aside: DVec2| !site.walls.hide(cells.spots[spot], cells.spots[spot] + aside);
    let mut case = Case {
        channels: Vec::new(),
        end_s: f64::INFINITY,
        files: Vec::new(),
        heights_m: vec![None; site.floors.len()],
    };
    case.files.push((path.into(), text.to_string()));
    // Quantities whose slices lie alike share their planes and stencils.
    let mut laid_out = Vec::<(Vec<_>, Arc<Vec<Plane>>, Arc<Vec<Stencil>>)>::new();
    for quantity @ &(_, hazard, convert) in &QUANTITIES {
        let slices = Vec::from_iter(index.slices.iter().filter(|slice| is_of(slice, quantity)));
        if slices.is_empty() || case.channels.iter().any(|channel| channel.hazard == hazard) {
            continue;
        }
        let layout = Vec::from_iter(slices.iter().map(|slice| (slice.mesh, slice.is_in_cells, slice.range)));
        let known = laid_out.iter().position(|known| known.0 == layout).unwrap_or_else(|| {
            let (planes, stencils) = planes::stencils(&index, &slices, &probes, is_in_sight);
            laid_out.push((layout, planes.into(), stencils.into()));
            laid_out.len() - 1
        });
        let (_, planes, stencils) = laid_out[known].clone();
        let Some(count) = planes.last().map(|last| last.start + last.count) else { continue };
        if count > MOST_VALUES {
            let problem =
                format!("has {count} values of {} over the plan, and the limit is {MOST_VALUES}", slices[0].quantity);
            return Err(named.label.fault(problem, "write horizontal slices, and only where people walk"));
        }
        note_heights(&mut case.heights_m, (site, cells), &probes, (&planes, &stencils), keys.height_m);
        let quantity = slices[0].quantity.clone();
        // The case does not tell its factor of visibility. With that of the signs, the limit applies to FDS's own values.
        let scale = if quantity.ends_with("VISIBILITY") { keys.sign_factor as f32 } else { 1.0 };
        let mut source = Slices { quantity, hazard, convert, scale, planes, files: Vec::new(), start_s: keys.start_s };
        let reached_s = source.scan(folder, &slices, thresholds(hazard, keys))?;
        let first_s = source.files.iter().map(|(file, _)| file.frames[0].0).fold(f64::NEG_INFINITY, f64::max);
        if first_s > keys.start_s + FRAME_S {
            let (problem, first_s) = (format!("has no data of {} before", source.quantity), rounded(first_s));
            return Err(named
                .label
                .fault(format!("{problem} {first_s} s"), format!("give start = {first_s} or later")));
        }
        case.end_s = case.end_s.min(source.end_s()? - keys.start_s);
        case.files.extend(source.files.iter().map(|(file, _)| (file.path.clone(), format!("{:x}", file.fingerprint))));
        case.channels.push(Channel { hazard, stencils, count, reached_s, source: Source::Slices(source) });
    }
    for floor in (0..site.floors.len()).filter(|&floor| case.heights_m[floor].is_none()) {
        let is_own = |&spot: &usize| site.atlas.floor_at(cells.spots[spot]) == floor && !probes[spot].is_on_stairs;
        let own = (0..probes.len()).filter(|&spot| !needs_no_slice(spot)).filter(is_own).map(|spot| &probes[spot]);
        if let Some(fault) = wrong_height(&index, own, &site.floors[floor].name, named) {
            diagnostics.refuse(fault);
        }
    }
    if case.channels.is_empty() && !diagnostics.has_faults() {
        return Err(no_data(&index, &probes, keys.offset_m, named));
    }
    if case.end_s <= 0.0 {
        let problem = format!("ends at {} s, before the run starts", rounded(case.end_s + keys.start_s));
        return Err(named.label.fault(problem, "let FDS run on, or lower `start`"));
    }
    Ok(case)
}

fn note_heights(
    heights_m: &mut [Option<[f64; 2]>],
    (site, cells): (&Site, &Cells),
    probes: &[Probe],
    (planes, stencils): (&[Plane], &[Stencil]),
    wanted_m: f64,
) {
    for ((&spot, probe), &stencil) in cells.spots.iter().zip(probes).zip(stencils) {
        if let Some((value, _)) = super::weighted(stencil).next().filter(|_| !probe.is_on_stairs) {
            let height_m = planes[planes.partition_point(|plane| plane.start <= value) - 1].z_m - probe.at.z + wanted_m;
            let [low_m, high_m] = heights_m[site.atlas.floor_at(spot)].get_or_insert([height_m; 2]);
            (*low_m, *high_m) = (low_m.min(height_m), high_m.max(height_m));
        }
    }
}

fn usable(index: &Index) -> Vec<&Slice> {
    Vec::from_iter(index.slices.iter().filter(|slice| QUANTITIES.iter().any(|quantity| is_of(slice, quantity))))
}

/// The fault of a floor that has no data, if it lies within a mesh that has slices at other heights.
fn wrong_height<'a>(
    index: &Index,
    mut probes: impl Iterator<Item = &'a Probe>,
    floor: &str,
    named: &Labelled<String>,
) -> Option<Fault> {
    let slices = usable(index);
    let planes = planes::planes(index, &slices);
    probes.find_map(|Probe { at, .. }| {
        let is_in_mesh = |plane: &&Plane| {
            let zs = &index.meshes[slices[plane.slice].mesh].nodes[2];
            plane.lies_over(at.truncate()) && (zs[0]..=zs[zs.len() - 1]).contains(&at.z)
        };
        let nearest_m = planes.iter().filter(is_in_mesh).map(|plane| plane.z_m).min_by(|a, b| (a - at.z).abs().total_cmp(&(b - at.z).abs()))?;
        let (floor, wanted_m) = (excerpt(floor), rounded(at.z));
        ((nearest_m - at.z).abs() > OFF_HEIGHT_M[0]).then(|| named.label.fault(
            format!("has no slice for the floor \"{floor}\" at z = {wanted_m} m: the nearest is at {} m", rounded(nearest_m)),
            format!("add &SLCF PBZ={wanted_m} to the case, check `height`, `offset` and the floor's `elevation`, or list the floor as `unaffected`"),
        ))
    })
}

fn no_data(index: &Index, probes: &[Probe], offset_m: DVec3, named: &Labelled<String>) -> Fault {
    let slices = usable(index);
    let (planes, wanted_m) = (planes::planes(index, &slices), probes.first().map_or(2.0, |probe| rounded(probe.at.z)));
    if planes.is_empty() {
        let remedy = format!("add &SLCF PBZ={wanted_m}, QUANTITY='EXTINCTION COEFFICIENT' / and the like to the case");
        return named.label.fault("has no horizontal slice of smoke, temperature or a gas", remedy);
    }
    let corners = index.meshes.iter().flat_map(|mesh| {
        let [xs, ys, _] = &mesh.nodes;
        [DVec2::new(xs[0], ys[0]), DVec2::new(xs[xs.len() - 1], ys[ys.len() - 1])]
    });
    let [meshes, plan] =
        [Rectangle::around(corners), Rectangle::around(probes.iter().map(|probe| probe.at.truncate()))].map(|bounds| {
            [bounds.min, bounds.max].map(|corner| show((corner + offset_m.truncate()).round())).join(" to ")
        });
    let heights = [f64::min, f64::max]
        .map(|pick| rounded(planes.iter().map(|plane| plane.z_m).fold(f64::NAN, pick) + offset_m.z));
    let wanted_m = rounded(wanted_m + offset_m.z);
    named.label.fault(
        format!(
            "has no slice over the plan: with its offset, its meshes span {meshes} with slices at z = {} to {} m, and the plan spans {plan} at z = {wanted_m} m",
            heights[0], heights[1]
        ),
        "give the `offset` that moves the case onto the plan",
    )
}

impl Slices {
    fn make_severities(&self, values: &mut [f32]) {
        let (clean, sign) =
            (self.hazard.severity(0.0) as f32, (self.hazard.severity(1.0) - self.hazard.severity(0.0)) as f32);
        values.iter_mut().for_each(|value| *value = clean + sign * self.scale * (self.convert)(*value));
    }

    /// Opens and checks the files. Returns when each value first reaches each threshold, on the run's clock.
    fn scan(&mut self, folder: &Path, slices: &[&Slice], thresholds: [f32; 2]) -> Result<Vec<[f32; 2]>, Fault> {
        let possible = self.hazard.possible_severities();
        let scan = |planes: &[Plane]| {
            let (mut file, count) = (SliceFile::open(folder, slices[planes[0].slice])?, planes[0].count);
            let mut reached_s = vec![[f32::INFINITY; 2]; planes.len() * count];
            let (mut before, mut before_s) = (vec![0.0; reached_s.len()], vec![f64::INFINITY; planes.len()]);
            file.scan(&Vec::from_iter(planes.iter().map(|plane| plane.layer)), |plane, time_s, values| {
                self.make_severities(values);
                // The first frame, and the first of a restart, follow no earlier one.
                let span_s = (time_s - std::mem::replace(&mut before_s[plane], time_s)).max(0.0) as f32;
                let own = reached_s[plane * count..].iter_mut().zip(&mut before[plane * count..]);
                for ((first_s, before), &value) in own.zip(&*values) {
                    for kind in (0..2).filter(|&kind| value >= thresholds[kind]) {
                        let ago_s = span_s * ((value - thresholds[kind]) / (value - *before).max(1e-12)).min(1.0);
                        first_s[kind] = first_s[kind].min(((time_s - self.start_s) as f32 - ago_s).max(0.0));
                    }
                    *before = value;
                }
                values.iter().all(|value| possible.contains(value))
            })?;
            Ok((file, planes.len(), reached_s))
        };
        let scanned = Vec::from_par_iter(self.planes.par_chunk_by(|a, b| a.slice == b.slice).map(scan));
        let mut all = Vec::new();
        for outcome in scanned {
            let (file, count, reached_s): (_, usize, _) = outcome?;
            let first = self.files.last().map_or(0, |(_, planes)| planes.end);
            self.files.push((file, first..first + count));
            all.extend(reached_s);
        }
        Ok(all)
    }

    /// When the first of the files ends, in s. One that ends well before the others has been cut.
    fn end_s(&self) -> Result<f64, Fault> {
        let mut files = Vec::from_iter(self.files.iter().map(|(file, _)| file));
        files.sort_by(|a, b| a.end_s().total_cmp(&b.end_s()));
        let (shortest, longest) = (files[0], files[files.len() - 1]);
        if longest.frames.iter().filter(|frame| frame.0 > shortest.end_s()).count() > 2 {
            let [own_s, others_s] = [shortest, longest].map(|file| rounded(file.end_s()));
            let problem =
                format!("the file is cut short: it ends at {own_s} s, and those of other meshes at {others_s} s");
            return Err(
                Place::whole(shortest.path.display()).fault(problem, "let FDS finish, and copy all its files again")
            );
        }
        Ok(shortest.end_s())
    }

    /// Writes the severities of all planes at a time on the run's clock. Before the first frame and after the last they
    /// are that frame's.
    pub fn fill(&self, time_s: f64, values: &mut [f32]) -> Result<(), Fault> {
        let (time_s, mut later) = (time_s + self.start_s, Vec::new());
        for (file, planes) in &self.files {
            let (mut reader, next) = (file.reader()?, file.frames.partition_point(|frame| frame.0 <= time_s));
            let [before, after] =
                [next.saturating_sub(1), next.min(file.frames.len() - 1)].map(|frame| file.frames[frame]);
            for Plane { layer, start, count, .. } in &self.planes[planes.clone()] {
                let values = &mut values[*start..][..*count];
                reader.layer(before.1, *layer, values)?;
                if after.0 > before.0 && time_s > before.0 {
                    later.resize(*count, 0.0);
                    reader.layer(after.1, *layer, &mut later)?;
                    let share = ((time_s - before.0) / (after.0 - before.0)) as f32;
                    values.iter_mut().zip(&later).for_each(|(value, later)| *value += share * (later - *value));
                }
                self.make_severities(values);
            }
        }
        Ok(())
    }
}
