//! Exits that open and close, and the routes that change with them.

use super::simulation::Simulation;
use super::tables::exit_set;
use crate::route::Route;

impl Simulation {
    pub(super) fn next_event_tick(&self) -> Option<u32> {
        self.scene().events.get(self.events_done).map(|event| self.scene().clock.ticks(event.at_s))
    }

    /// Opens and closes the exits that are due, and plans the routes that this changes.
    pub(super) fn apply_events(&mut self) {
        let (scene, was_open) = (self.machine.scene.clone(), self.is_open.clone());
        while self.next_event_tick().is_some_and(|tick| tick <= self.tick) {
            let event = &scene.events[self.events_done];
            event.exits.iter().for_each(|&exit| self.is_open[exit] = event.opens);
            self.events_done += 1;
            self.be_patient_from(self.tick);
        }
        self.reroute(&was_open);
    }

    /// Opens or closes an exit now, just as an event at this time would.
    #[cfg(feature = "view")]
    pub(crate) fn set_exit(&mut self, exit: usize, opens: bool) {
        let was_open = self.is_open.clone();
        self.is_open[exit] = opens;
        self.be_patient_from(self.tick);
        self.stuck.clear();
        self.reroute(&was_open);
    }

    fn reroute(&mut self, was_open: &[bool]) {
        let scene = self.machine.scene.clone();
        if self.is_open == was_open {
            return;
        }
        let is_changed =
            |(_, route): &(usize, &Route)| route.exits.iter().any(|&exit| self.is_open[exit] != was_open[exit]);
        let open_part = |route: &Route| {
            Route::new(route.exits.iter().copied().filter(|&exit| self.is_open[exit]).collect(), route.radius)
        };
        let (indices, routes): (Vec<_>, Vec<_>) =
            scene.routes.iter().enumerate().filter(is_changed).map(|(index, route)| (index, open_part(route))).unzip();
        let (gpu, buffers) = (&self.machine.gpu, &self.machine.buffers);
        for ((index, route), field) in indices.into_iter().zip(&routes).zip(scene.solve(&routes)) {
            let tables = &scene.tables;
            buffers.tables.write(gpu, tables.field_start(&scene, index), &field.words);
            buffers.tables.write(
                gpu,
                tables.offsets.routes as usize + index,
                &tables.route_record(&scene, index, &field),
            );
            buffers.tables.write(gpu, tables.exit_set_start(&scene, index), &exit_set(&scene, &route.exits));
            self.fields[index] = field;
        }
        self.machine.reorient(true);
    }
}
