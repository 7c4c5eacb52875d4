//! The parts that gate lines, queues and moving walkways are built from.

use geo::Polygon;
use glam::DVec2;

use super::access::Bars;
use super::area::Area;
use super::building::{Building, Door, Gate};
use super::item::{Item, named};
use super::reader::{Labelled, Table};
use super::stairs::Belt;
use crate::geometry::Segment;

/// The thickness of a railing or a fence, in m.
pub const FENCE_M: f64 = 0.05;

/// Ground on which people keep close, as they do where a machine sets their flow.
#[derive(Debug, Clone)]
pub struct Lane {
    pub area: Labelled<Area>,
    /// The way that people go, as a unit vector.
    pub way: DVec2,
    pub kind: LaneKind,
}

#[derive(Debug, Clone, Copy)]
pub enum LaneKind {
    /// Open ground before or behind a gate or a belt, which may be crossed in any direction.
    Apron,
    OneWay,
    /// A moving walkway along this centre line.
    Belt {
        belt: Belt,
        axis: Segment,
        width_m: f64,
    },
}

impl<T> Item<T> {
    /// Something that this item brings with it, under its name and on its floor.
    pub(super) fn part<U>(&self, value: U) -> Item<U> {
        let Self { name, family, floor, label, .. } = self;
        Item { name: name.clone(), family: family.clone(), floor: *floor, label: label.clone(), value }
    }

    /// Like [`Self::part`], with more words after the name.
    pub(super) fn part_named<U>(&self, ending: impl std::fmt::Display, value: U) -> Item<U> {
        Item { name: format!("{} {ending}", self.name), ..self.part(value) }
    }

    /// A polygon in the plan as an area, whose faults are this item's.
    pub fn area_of(&self, polygon: Polygon) -> Labelled<Area> {
        Labelled { value: Area::Polygons([polygon].into()), label: self.label.clone() }
    }

    /// A door across `line`, whose `forward` is `way`.
    pub(super) fn door_across(&self, line: Segment, way: DVec2, max_flow_per_s: Option<f64>) -> Door {
        let Segment { a, b } = if line.normal().dot(way) > 0.0 { line.reversed() } else { line };
        Door {
            wall_m: None,
            ends: Labelled { value: [a, b], label: self.label.clone() },
            gate: Gate { is_open: true, max_flow_per_s, closes_after: None },
            width_m: None,
            bars: Bars::default(),
        }
    }
}

impl Building {
    pub(super) fn add_barrier<T>(&mut self, owner: &Item<T>, outline: Polygon) {
        self.barriers.push(owner.part(owner.area_of(outline)));
    }

    pub(super) fn add_lane<T>(&mut self, owner: &Item<T>, outline: Polygon, way: DVec2, kind: LaneKind) {
        self.lanes.push(owner.part(Lane { area: owner.area_of(outline), way, kind }));
    }
}

/// Appends the parts of one table to a list, and refuses them if one has a name that is taken.
pub fn append_unique<T>(top: &Table<'_>, list: &mut Vec<Item<T>>, parts: impl IntoIterator<Item = Item<T>>) {
    let parts = Vec::from_iter(parts);
    let is_taken = |part: &&Item<T>| {
        let is_other = |&index: &usize| list[index].name == part.name || list[index].family != part.family;
        [&part.name, &part.family].into_iter().any(|name| named(name, list).iter().any(is_other))
    };
    if let Some(part) = parts.iter().find(is_taken) {
        top.note(
            part.label.fault(format!("needs the name \"{}\", which is taken", part.name), "rename one of the two"),
        );
    }
    list.extend(parts);
}
