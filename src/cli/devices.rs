//! `throng devices`.

use std::process::ExitCode;

use throng::{Adapter, Result};

use super::print;

pub fn devices() -> Result<ExitCode> {
    let row = |(index, adapter): (usize, Adapter)| {
        let (mark, limit) = (if index == 0 { "*" } else { "" }, format!("{} MiB", adapter.buffer_limit_bytes >> 20));
        [mark.into(), adapter.name, adapter.kind.into(), adapter.backend.into(), limit, adapter.driver]
    };
    let mut rows = vec![["", "name", "kind", "backend", "largest buffer", "driver"].map(String::from)];
    rows.extend(throng::adapters()?.into_iter().enumerate().map(row));
    print::table(&rows);
    print::say("`throng run` picks the one marked *; choose another with --device NAME");
    Ok(ExitCode::SUCCESS)
}
