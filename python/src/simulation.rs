//! A simulation that is stepped from Python. Arrays cross as bytes, so that the wheel fits every version of numpy.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use throng::{Gpu, Motion, Person, Progress, Scene, Summary};

use crate::host::{detached, interruptible, on_device, warn};
use crate::scenario::Scenario;
use pyo3::types::PyBytes;

/// A simulation behind a lock. The lock is only taken with the GIL released, since the thread that holds the lock asks
/// for the GIL to check for Ctrl-C.
#[pyclass(frozen, module = "throng._throng")]
pub struct Simulation(Mutex<throng::Simulation>, Gpu);

impl Simulation {
    fn locked(&self) -> MutexGuard<'_, throng::Simulation> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(
        python: Python<'_>,
        scenario: &Scenario,
        goals: Option<Vec<String>>,
        device: Option<&str>,
    ) -> PyResult<Self> {
        let goals = goals.as_ref().map(|goals| Vec::from_iter(goals.iter().map(String::as_str)));
        let start = |gpu: &Gpu| {
            Ok((throng::Simulation::new(gpu, Scene::with_goals(&scenario.0, gpu, goals.as_deref())?)?, gpu.clone()))
        };
        let (simulation, gpu) = detached(python, || on_device(device, start))?;
        warn(python, simulation.scene().warnings())?;
        Ok(Self(simulation.into(), gpu))
    }

    /// A new simulation of the same scene, at its start.
    fn again(&self, python: Python<'_>) -> PyResult<Self> {
        let simulation = detached(python, || throng::Simulation::new(&self.1, self.locked().scene().clone()))?;
        Ok(Self(simulation.into(), self.1.clone()))
    }

    /// Each floor's name, with its ground as WKT.
    fn walkable_areas(&self, python: Python<'_>) -> Vec<(String, String)> {
        python.detach(|| {
            self.locked().scene().walkable_areas().into_iter().map(|(name, wkt)| (name.into(), wkt)).collect()
        })
    }

    /// Advances by `steps` time steps, or to the end of the run if `steps` is `None`.
    fn step(&self, python: Python<'_>, steps: Option<u32>) -> PyResult<()> {
        interruptible(python, |stop| {
            let on_progress = |_| stop.check(|_| Ok(()));
            match steps {
                Some(steps) => self.locked().step_while(steps, on_progress).map(drop),
                None => self.locked().finish_while(on_progress).map(drop),
            }
        })
    }

    /// The status, the simulated time in s, the time step in s, and the numbers of people who have entered and left.
    fn progress(&self, python: Python<'_>) -> (String, f64, f64, u32, u32) {
        python.detach(|| {
            let simulation = self.locked();
            let Progress { time_s, entered, left, .. } = simulation.progress();
            (simulation.status().to_string(), time_s, simulation.scene().time_step_s(), entered, left)
        })
    }

    fn motion<'py>(&self, python: Python<'py>) -> PyResult<[Bound<'py, PyBytes>; 3]> {
        let Motion { ids, positions, velocities, .. } = detached(python, || self.locked().motion())?;
        let columns: [&[u8]; 3] =
            [bytemuck::cast_slice(&ids), bytemuck::cast_slice(&positions), bytemuck::cast_slice(&velocities)];
        Ok(columns.map(|bytes| PyBytes::new(python, bytes)))
    }

    /// The name of each person's crowd, and the name of each person's floor.
    fn labels(&self, python: Python<'_>) -> PyResult<(Vec<String>, Vec<String>)> {
        detached(python, || {
            Ok(self.locked().people()?.iter().map(|person| (person.crowd.to_owned(), person.floor.to_owned())).unzip())
        })
    }

    /// Each person's heading, radius and group, which is 0 for someone alone.
    fn bodies<'py>(&self, python: Python<'py>) -> PyResult<[Bound<'py, PyBytes>; 3]> {
        let body = |person: &Person<'_>| (person.heading, person.radius, person.group.unwrap_or(0));
        let (headings, radii, groups): (Vec<_>, Vec<_>, Vec<_>) =
            detached(python, || Ok(self.locked().people()?.iter().map(body).collect()))?;
        let columns: [&[u8]; 3] =
            [bytemuck::cast_slice(&headings), bytemuck::cast_slice(&radii), bytemuck::cast_slice(&groups)];
        Ok(columns.map(|bytes| PyBytes::new(python, bytes)))
    }

    fn states(&self, python: Python<'_>) -> PyResult<Vec<String>> {
        detached(python, || {
            Ok(self.locked().states()?.into_iter().map(|state| state.unwrap_or_default().into()).collect())
        })
    }

    /// Adds people to a crowd at these positions, and returns the id of the first new person.
    fn add(&self, python: Python<'_>, crowd: &str, positions: Vec<[f64; 2]>) -> PyResult<u32> {
        let added = detached(python, || self.locked().add(crowd, &positions))?;
        warn(python, &added.warnings).map(|()| added.ids.start)
    }

    fn remove(&self, python: Python<'_>, ids: Vec<u32>) -> PyResult<()> {
        detached(python, || self.locked().remove(&ids))
    }

    fn set_goal(&self, python: Python<'_>, ids: Vec<u32>, exit: &str) -> PyResult<()> {
        detached(python, || self.locked().set_goal(&ids, exit))
    }

    fn set_goal_point(&self, python: Python<'_>, ids: Vec<u32>, point: Option<[f64; 2]>) -> PyResult<()> {
        detached(python, || self.locked().set_goal_point(&ids, point))
    }

    fn set_speed(&self, python: Python<'_>, ids: Vec<u32>, speed: f64) -> PyResult<()> {
        detached(python, || self.locked().set_speed(&ids, speed))
    }

    fn set_open(&self, python: Python<'_>, name: &str, is_open: bool) -> PyResult<()> {
        detached(python, || self.locked().set_open(name, is_open))
    }

    /// The summary of the run so far, as JSON.
    fn summary(&self, python: Python<'_>) -> PyResult<String> {
        detached(python, || {
            Ok(serde_json::to_string(&Summary::of(&self.locked())?).expect("numbers and text make valid JSON"))
        })
    }
}
