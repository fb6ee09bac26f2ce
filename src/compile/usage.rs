//! Each kernel's registers and shared memory, from what `-res-usage` makes ptxas print.

use crate::emulator::findings::bare_name;
use crate::geometry::{Capability, Resources};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelUsage {
    /// Without namespaces, template arguments or parameters.
    pub name: String,
    pub symbol: String,
    /// Stored to local memory for want of registers.
    pub spilled_bytes: u32,
    pub capability: Capability,
    pub resources: Resources,
}

impl KernelUsage {
    pub fn read(log: &str) -> Vec<Self> {
        let entries = log.split("Compiling entry function '").skip(1);
        entries.filter_map(Self::read_entry).collect()
    }

    fn read_entry(entry: &str) -> Option<Self> {
        let (symbol, rest) = entry.split_once("' for 'sm_")?;
        let sm = rest.split(|it: char| !it.is_ascii_digit()).next()?;
        let figures = rest.split_once(": Used ")?.1.lines().next()?;
        let figure = |unit: &str| {
            let mut parts = figures.split(", ").map(str::trim_end);
            let number = parts.find_map(|part| part.strip_suffix(unit))?;
            number.trim_start_matches("used ").parse().ok()
        };
        Some(Self {
            name: bare_name(symbol),
            symbol: symbol.to_owned(),
            spilled_bytes: spilled_bytes(rest).unwrap_or(0),
            capability: Capability::from_sm(sm.parse().ok()?),
            resources: Resources {
                registers: figure(" registers")?,
                static_shared: figure(" bytes smem").unwrap_or(0),
                barriers: figure(" barriers").unwrap_or(0),
                dynamic_shared_opt_in: None,
            },
        })
    }
}

fn spilled_bytes(entry: &str) -> Option<u32> {
    entry
        .split_once(" bytes spill stores")?
        .0
        .rsplit(' ')
        .next()?
        .parse()
        .ok()
}
