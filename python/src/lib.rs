//! The native half of the Python package. `python/throng/_throng.pyi` declares its types, and the Python modules in
//! that folder wrap it.

mod calibration;
mod city;
#[path = "../../src/cli/mod.rs"]
mod cli;
mod host;
mod runs;
mod scenario;
mod simulation;

use pyo3::prelude::*;

#[pymodule]
mod _throng {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::calibration::calibrate;
    #[pymodule_export]
    use crate::city::CitySimulation;
    #[pymodule_export]
    use crate::runs::{Distributed, perform, run, study};
    #[pymodule_export]
    use crate::scenario::Scenario;
    #[pymodule_export]
    use crate::simulation::Simulation;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The `throng` command. Returns its exit status.
    #[pyfunction]
    fn main(python: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let code = python.detach(|| crate::cli::main(arguments));
        (0..=u8::MAX).find(|&status| ExitCode::from(status) == code).unwrap_or(1)
    }
}
