//! A city that is stepped from Python, through the same calls as a plan where it has them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use throng::{Activity, City, Resident};

use crate::host::{detached, interruptible, on_device, warn};
use crate::scenario::Scenario;

/// The simulated time from one check for Ctrl-C to the next, in s.
const BETWEEN_CHECKS_S: f64 = 10.0;

#[pyclass(frozen, module = "throng._throng")]
pub struct CitySimulation {
    day: Mutex<Day>,
    head_count: u32,
}

struct Day {
    simulation: throng::CitySimulation,
    /// Those who have not been evacuated, if they have been read back since the last step.
    present: Option<Vec<Resident>>,
}

impl CitySimulation {
    fn locked(&self) -> MutexGuard<'_, Day> {
        self.day.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One value for each person who has not been evacuated.
    fn column<T: Send, C: FromIterator<T> + Send>(&self, python: Python<'_>, value: fn(&Resident) -> T) -> PyResult<C> {
        detached(python, || {
            let Day { simulation, present } = &mut *self.locked();
            let mut residents = present.take().map_or_else(|| simulation.residents(), Ok)?;
            residents.retain(|one| one.activity != Activity::Safe);
            Ok(present.insert(residents).iter().map(value).collect())
        })
    }
}

#[pymethods]
impl CitySimulation {
    #[new]
    fn new(python: Python<'_>, scenario: &Scenario, device: Option<&str>) -> PyResult<Self> {
        let city = detached(python, || City::new(&scenario.0))?;
        warn(python, city.warnings())?;
        let head_count = city.head_count() as u32;
        detached(python, || on_device(device, |gpu| throng::CitySimulation::new(gpu, city)))
            .map(|simulation| Self { day: Day { simulation, present: None }.into(), head_count })
    }

    /// Advances by `steps` time steps, or to the end if `steps` is `None`. A city never goes past its end.
    fn step(&self, python: Python<'_>, steps: Option<u32>) -> PyResult<()> {
        interruptible(python, |stop| {
            let Day { simulation: day, present } = &mut *self.locked();
            *present = None;
            let until_s = steps.map_or(f64::INFINITY, |steps| day.time_s() + f64::from(steps) * day.time_step_s());
            while !day.is_over()
                && day.time_s() + day.time_step_s() / 2.0 < until_s
                && stop.check(|_| Ok(())).is_continue()
            {
                let next_s = until_s.min(day.time_s() + BETWEEN_CHECKS_S);
                day.advance_to(next_s)?;
            }
            Ok(())
        })
    }

    /// As for a plan. Those who have left are the safe of the last census.
    fn progress(&self, python: Python<'_>) -> (String, f64, f64, u32, u32) {
        python.detach(|| {
            let day = &self.locked().simulation;
            let safe = day.censuses().last().map_or(0, |census| census.doing(Activity::Safe));
            (
                if day.is_over() { "complete" } else { "running" }.into(),
                day.time_s(),
                day.time_step_s(),
                self.head_count,
                safe,
            )
        })
    }

    fn motion<'py>(&self, python: Python<'py>) -> PyResult<[Bound<'py, PyBytes>; 3]> {
        let (ids, positions, velocities): (Vec<_>, Vec<_>, Vec<_>) =
            self.column(python, |one| (one.id, one.position, one.velocity.map(|part| part as f32)))?;
        let columns: [&[u8]; 3] =
            [bytemuck::cast_slice(&ids), bytemuck::cast_slice(&positions), bytemuck::cast_slice(&velocities)];
        Ok(columns.map(|bytes| PyBytes::new(python, bytes)))
    }

    fn states(&self, python: Python<'_>) -> PyResult<Vec<&'static str>> {
        self.column(python, |one| one.activity.name())
    }

    fn modes(&self, python: Python<'_>) -> PyResult<Vec<&'static str>> {
        self.column(python, |one| one.mode.unwrap_or_default())
    }

    /// Each person's community, or 0 for none.
    fn communities(&self, python: Python<'_>) -> PyResult<Vec<u32>> {
        self.column(python, |one| one.community.unwrap_or(0))
    }
}
