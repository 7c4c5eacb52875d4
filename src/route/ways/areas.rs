//! Divides the mesh into areas, at doors and bottlenecks.

use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::narrows::{Narrow, narrows};
use crate::geometry::Segment;
use crate::route::field::{CLOSED_WITHIN, Mesh, NO_NODE, Planner};

/// In place of an area's number, for a node in a wall or in a row of seats.
pub const NO_AREA: u32 = u32::MAX;
/// Two lines whose ends are this near to each other's, in m, cross the same opening, as at the two faces of a wall.
/// A narrow this near to an exit, a lift or the foot of stairs is likewise part of that.
const SAME_OPENING: f64 = 0.65;

/// A link of the mesh that crosses a line, as its node on the line's left and its node on the right.
type Link = [u32; 2];

/// A line that parts two areas.
pub struct Border {
    pub line: Segment,
    /// The index of the door on this line, if there is one.
    pub door: Option<usize>,
    /// The areas on the line's left and on its right.
    pub areas: [u32; 2],
    /// The nodes next to the line, on its left and on its right.
    pub nodes: [Vec<u32>; 2],
}

pub struct Areas {
    /// The area of each node of the mesh.
    pub of_node: Vec<u32>,
    pub count: usize,
    pub borders: Vec<Border>,
}

impl Areas {
    pub fn new(planner: Planner<'_>, doors: &[Segment]) -> Self {
        let (mesh, cuts) = (planner.mesh, cuts(planner, doors));
        let mut links: Vec<_> = cuts.par_iter().map(|cut| links_across(planner, cut.line)).collect();
        let mut is_cut = vec![0u8; mesh.nodes.len()];
        // A link that crosses several lines belongs to the first of them.
        links.iter_mut().for_each(|links| links.retain(|&link| sever(mesh, &mut is_cut, link)));
        let is_in_row = rows_of_seats(planner);
        links.iter_mut().for_each(|links| links.retain(|link| !link.iter().any(|&node| is_in_row[node as usize])));
        let (mut of_node, cells) = flood(mesh, &is_cut, &is_in_row);
        let (area_of_cell, count) = merged(cells, &cuts, &links, &of_node);
        of_node.iter_mut().filter(|cell| **cell != NO_AREA).for_each(|cell| *cell = area_of_cell[*cell as usize]);

        let areas_of = |link: &Link| link.map(|node| of_node[node as usize]);
        let mut borders = Vec::new();
        for (index, (cut, mut links)) in cuts.iter().zip(links).enumerate() {
            links.retain(|link| areas_of(link)[0] != areas_of(link)[1]);
            links.sort_by_key(areas_of);
            borders.extend(links.chunk_by(|a, b| areas_of(a) == areas_of(b)).map(|links| Border {
                line: cut.line,
                door: (index < doors.len()).then_some(index),
                areas: areas_of(&links[0]),
                nodes: [0, 1].map(|side| links.iter().map(|link| link[side]).collect()),
            }));
        }
        Self { of_node, count, borders }
    }
}

/// The lines along which the mesh is cut: the doors, and then the narrows from the narrowest on, one for each opening.
fn cuts(planner: Planner<'_>, doors: &[Segment]) -> Vec<Narrow> {
    let site = planner.site;
    let grounds = planner.goals.iter().filter_map(|goal| goal.ground).chain(site.cabins());
    let doorways = planner.goals.iter().flat_map(|goal| goal.doorways).map(|doorway| doorway.line);
    let ends =
        grounds.flat_map(|ground| ground.edges()).chain(doorways).chain(site.portals().map(|portal| portal.face));
    let ends = RTree::bulk_load(
        ends.map(|edge| rstar::primitives::Line::<[f64; 2]>::new(edge.a.into(), edge.b.into())).collect(),
    );
    let mut found = narrows(&site.walls);
    found.retain(|narrow| {
        ends.locate_within_distance(narrow.line.middle().into(), SAME_OPENING * SAME_OPENING).next().is_none()
    });
    // The seat backs on the two sides of an aisle face each other, yet narrow nothing.
    found.retain(|narrow| !site.stands.iter().any(|stand| stand.shape.is_in_tier(narrow.line.middle())));
    found.sort_by(|a, b| a.line.along().length().total_cmp(&b.line.along().length()));

    let mut cuts = Vec::from_iter(doors.iter().map(|&line| Narrow { line, is_bottleneck: true, is_in_wall: true }));
    let located = |index: usize, line: Segment| GeomWithData::<[f64; 2], usize>::new(line.middle().into(), index);
    let mut kept = RTree::bulk_load(doors.iter().enumerate().map(|(index, &line)| located(index, line)).collect());
    for narrow in found {
        let near = kept.locate_within_distance(narrow.line.middle().into(), SAME_OPENING * SAME_OPENING);
        let is_alike = |&index: &usize| cuts[index].line.normal().dot(narrow.line.normal()).abs() > 0.9;
        if let Some(same) = near.map(|found| found.data).filter(is_alike).min() {
            cuts[same].is_bottleneck |= narrow.is_bottleneck;
            cuts[same].is_in_wall |= narrow.is_in_wall;
        } else {
            kept.insert(located(cuts.len(), narrow.line));
            cuts.push(narrow);
        }
    }
    cuts
}

/// For each node, whether it lies among rows of seats. Those belong to no area, since nobody can turn back in a row.
fn rows_of_seats(Planner { mesh, terrain, obstruction, .. }: Planner<'_>) -> Vec<bool> {
    let mut is_in_row = vec![false; mesh.nodes.len()];
    for (surface, _) in obstruction.footings.iter().enumerate().filter(|(_, footing)| footing.has_seats) {
        terrain.nodes_of(surface).iter().for_each(|&node| is_in_row[node as usize] = true);
    }
    is_in_row
}

fn is_clear(mesh: &Mesh, node: u32) -> bool {
    node != NO_NODE && mesh.nodes[node as usize].clearance > CLOSED_WITHIN
}

fn links_across(Planner { tiles, mesh, .. }: Planner<'_>, line: Segment) -> Vec<Link> {
    let touched =
        tiles.near(line.bounds()).filter(|&tile| line.distance_to_rectangle(tiles.all[tile].rectangle()) < 1e-6);
    let nodes = touched.flat_map(|tile| mesh.nodes_of(tile)).copied().filter(|&node| is_clear(mesh, node));
    let links = nodes.flat_map(|node| [0, 1].map(|direction| [node, mesh.nodes[node as usize].links[direction]]));
    let crossing = |link: Link| {
        let [from, to] = link.map(|node| mesh.nodes[node as usize].position());
        // A line often runs through nodes. The small shift puts them on one side, whatever the rounding.
        let [start, end] = [from, to].map(|point| line.ahead(point) - 1e-7);
        let crosses = (start > 0.0) != (end > 0.0) && line.is_abreast(from.lerp(to, start / (start - end)), 0.05);
        crosses.then(|| if start > 0.0 { link } else { [link[1], link[0]] })
    };
    links.filter(|link| is_clear(mesh, link[1])).filter_map(crossing).collect()
}

/// Marks a link as cut, with a bit at each of its nodes. Returns false if it already was.
fn sever(mesh: &Mesh, is_cut: &mut [u8], [a, b]: Link) -> bool {
    let before = is_cut[a as usize];
    for (from, to) in [(a, b), (b, a)] {
        let direction = mesh.nodes[from as usize].links.iter().position(|&next| next == to);
        is_cut[from as usize] |= direction.map_or(0, |direction| 1 << direction);
    }
    is_cut[a as usize] != before
}

/// Numbers the cells, which are the parts of the mesh that the cuts leave joined. Returns each node's cell, and the
/// number of cells.
fn flood(mesh: &Mesh, is_cut: &[u8], is_in_row: &[bool]) -> (Vec<u32>, usize) {
    let is_clear = |mesh: &Mesh, node: u32| is_clear(mesh, node) && !is_in_row[node as usize];
    let (mut cells, mut count, mut open) = (vec![NO_AREA; mesh.nodes.len()], 0, Vec::new());
    for first in (0..mesh.nodes.len() as u32).filter(|&node| is_clear(mesh, node)) {
        if cells[first as usize] != NO_AREA {
            continue;
        }
        cells[first as usize] = count;
        open.push(first);
        while let Some(node) = open.pop() {
            for (direction, next) in mesh.nodes[node as usize].links.into_iter().enumerate() {
                if is_cut[node as usize] >> direction & 1 == 0
                    && is_clear(mesh, next)
                    && cells[next as usize] == NO_AREA
                {
                    cells[next as usize] = count;
                    open.push(next);
                }
            }
        }
        count += 1;
    }
    (cells, count as usize)
}

/// Joins cells into areas across the cuts that are no bottlenecks, from the widest on. Returns each cell's area, and
/// the number of areas.
///
/// The two sides of an opening in a wall are never joined. The way round that wall then crosses a border too, and so
/// is a way that people can choose.
fn merged(cells: usize, cuts: &[Narrow], links: &[Vec<Link>], cell_of: &[u32]) -> (Vec<u32>, usize) {
    let sides = |links: &[Link]| {
        let mut pairs = Vec::from_iter(links.iter().map(|link| link.map(|node| cell_of[node as usize] as usize)));
        pairs.dedup();
        pairs
    };
    let (mut parents, mut apart_from) = (Vec::from_iter(0..cells), vec![Vec::new(); cells]);
    for [a, b] in cuts.iter().zip(links).filter(|(cut, _)| cut.is_in_wall).flat_map(|(_, links)| sides(links)) {
        apart_from[a].push(b);
        apart_from[b].push(a);
    }
    for pair in cuts.iter().zip(links).rev().filter(|(cut, _)| !cut.is_bottleneck).flat_map(|(_, links)| sides(links)) {
        let mut roots = pair.map(|cell| root(&mut parents, cell));
        roots.sort_by_key(|&root| apart_from[root].len());
        let [less, more] = roots;
        if less != more && apart_from[less].iter().all(|&cell| root(&mut parents, cell) != more) {
            parents[less] = more;
            let moved = std::mem::take(&mut apart_from[less]);
            apart_from[more].extend(moved);
        }
    }
    let roots = Vec::from_iter((0..cells).filter(|&cell| parents[cell] == cell));
    let areas = (0..cells).map(|cell| {
        let own = root(&mut parents, cell);
        roots.partition_point(|&other| other < own) as u32
    });
    (areas.collect(), roots.len())
}

/// The cell that stands for all the cells that `cell` is joined with.
fn root(parents: &mut [usize], mut cell: usize) -> usize {
    while parents[cell] != cell {
        parents[cell] = parents[parents[cell]];
        cell = parents[cell];
    }
    cell
}
