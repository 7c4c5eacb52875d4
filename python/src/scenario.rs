//! Scenarios from files and from dicts.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use toml::Value;

use crate::host::raised;

#[pyclass(module = "throng._throng")]
pub struct Scenario(pub throng::Scenario);

/// Converts a Python value to TOML. `python/throng/_scenario.py` has already reduced the value to dicts, lists, text,
/// flags and numbers.
fn as_toml(value: &Bound<'_, PyAny>) -> PyResult<Value> {
    if let Ok(table) = value.cast::<PyDict>() {
        return table
            .iter()
            .map(|(key, value)| Ok((key.extract()?, as_toml(&value)?)))
            .collect::<PyResult<_>>()
            .map(Value::Table);
    }
    match value {
        _ if value.is_instance_of::<PyBool>() => value.extract().map(Value::Boolean),
        _ if value.is_instance_of::<PyInt>() => {
            value.extract().map(Value::Integer).or_else(|_: PyErr| value.extract().map(Value::Float))
        }
        _ if value.is_instance_of::<PyFloat>() => value.extract().map(Value::Float),
        _ if value.is_instance_of::<PyString>() => value.extract().map(Value::String),
        _ => value.cast::<PyList>()?.iter().map(|item| as_toml(&item)).collect::<PyResult<_>>().map(Value::Array),
    }
}

#[pymethods]
impl Scenario {
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        throng::Scenario::load(path).map(Self).map_err(raised)
    }

    #[staticmethod]
    fn of(table: &Bound<'_, PyDict>) -> PyResult<Self> {
        let text = as_toml(table)?.as_table().map(ToString::to_string).unwrap_or_default();
        throng::Scenario::parse(&text).map(Self).map_err(raised)
    }

    /// A value as it would be typed after `--set KEY=`.
    #[staticmethod]
    fn spell(value: &Bound<'_, PyAny>) -> PyResult<String> {
        as_toml(value).map(|value| value.to_string())
    }

    fn set(&mut self, key: &str, value: &str) -> PyResult<()> {
        self.0.set(key, value).map_err(raised)
    }

    fn is_city(&self) -> bool {
        self.0.is_city()
    }

    fn allow_sql(&mut self) {
        self.0.allow_sql();
    }

    fn set_model(&mut self, name: &str) -> PyResult<()> {
        self.0.set_model(name).map_err(raised)
    }
}
