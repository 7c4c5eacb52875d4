//! Crowds that start in the seats of a stand, or go to them.

use super::crowd::{Amount, Crowd};
use super::fittings::append_unique;
use super::item::{Replica, choose, named};
use super::journey::{Step, Stop, StopKind};
use super::node::Value;
use super::quantity::Quantity;
use super::reader::{Entry, Table};
use super::spec::Spec;

/// The least room that a row leaves beside a body, in m.
const ROOM_IN_ROW_M: f64 = 0.15;

impl Spec {
    /// Makes each stand a stop, so that journeys can name it.
    pub(super) fn offer_seats(&mut self, top: &Table<'_>) {
        for (index, stand) in self.building.stands.iter().enumerate() {
            let seat = Stop { kind: Some(StopKind::Seat { stand: index }), time: Quantity::fixed(0.0) };
            append_unique(top, &mut self.stops, [stand.part(seat)]);
        }
    }

    /// Drops those stops again if no journey leads to any.
    pub(super) fn withdraw_unsought_seats(&mut self) {
        let mut goals = self.crowds.iter().flat_map(|crowd| &crowd.via).flat_map(Step::goals);
        if !goals.any(|stop| self.stops[stop].stand().is_some()) {
            self.stops.retain(|stop| stop.stand().is_none());
        }
    }

    /// The step to a seat, if a crowd's `goal` is the name of a stand and of no exit.
    pub(super) fn seat_as_goal(&self, goal: &Entry<'_>) -> Option<Step> {
        let name = goal.node.text().filter(|name| named(name, &self.exits).is_empty())?;
        let stop = named(name, &self.stops).into_iter().find(|&stop| self.stops[stop].stand().is_some())?;
        Some(Step::Any(vec![stop]))
    }

    /// Notes in which stand a crowd has its seats, and refuses a journey or a body that does not go with them.
    pub(super) fn reserve_seats(&self, crowd: &mut Crowd, table: &Table<'_>) -> Option<()> {
        for (index, step) in crowd.via.iter().enumerate() {
            let Some(sought) = step.goals().into_iter().find_map(|stop| self.stops[stop].stand()) else { continue };
            let (stand, is_last) = (&self.building.stands[sought], crowd.stays_seated && index + 1 == crowd.via.len());
            let (problem, remedy) = if step.goals().len() > 1 || crowd.stand.is_some_and(|own| own != sought) {
                ("and to others too", "give each stand a crowd of its own")
            } else if !stand.has_entrances() {
                ("which has no way in", "give the stand a `concourse`, or open_front = true")
            } else if !is_last && stand.release_s.is_none() {
                ("and would leave it at once", "give the stand a `release`, or make it the crowd's `goal`")
            } else {
                crowd.stand = Some(sought);
                continue;
            };
            return table.refuse(format!("goes to the stand \"{}\", {problem}", stand.name), remedy);
        }
        let seating = &self.building.stands[crowd.stand?].seating;
        let widest_m = (seating.row.depth_m - super::SEAT_BACK_M - ROOM_IN_ROW_M) / 2.0;
        let takes_steps = |profile: usize| self.profiles[profile].access.takes_steps;
        let unfit = crowd.parts.iter().find(|part| part.radius.highest > widest_m || !takes_steps(part.profile))?;
        let problem = format!(
            "has people of the profile \"{}\", who cannot get along a row of seats",
            self.profiles[unfit.profile].name
        );
        table.refuse(problem, "give them a crowd of their own, with an `area` on the floor or on a gangway")
    }

    /// The copies of a crowd for the stands that its key `seats` chooses. Without a `count` they take all free seats.
    pub(super) fn seated(
        &self,
        crowd: &Crowd,
        seats: &Entry<'_>,
        table: &mut Table<'_>,
    ) -> Option<Vec<Replica<Crowd>>> {
        let (stands, count) = (&self.building.stands, table.get("count"));
        let chosen = match seats.node.value {
            _ if stands.is_empty() => return seats.refuse("needs a stand", "add [[stands]]"),
            Value::Flag(true) => (0..stands.len()).collect(),
            _ => choose(seats, "a stand", stands)?,
        };
        let amount = match &count {
            Some(count) if chosen.len() > 1 => {
                return count.refuse("is for one stand", "give each stand a crowd of its own");
            }
            Some(count) => count.labelled(Amount::Count(count.whole()?)),
            None => seats.labelled(Amount::FreeSeats),
        };
        let copy = |stand: usize| {
            let mut own =
                Crowd { amount: Some(amount.clone()), stand: Some(stand), starts_seated: true, ..crowd.clone() };
            self.reserve_seats(&mut own, table);
            (stands[stand].name.clone(), stands[stand].floor, own)
        };
        Some(chosen.into_iter().map(copy).collect())
    }
}
