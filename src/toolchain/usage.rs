//! Each kernel's registers and shared memory, from what `-res-usage` makes ptxas print.

use cpp_demangle::{DemangleOptions, Symbol};

use crate::geometry::{Capability, Resources};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelUsage {
    /// Without namespaces, template arguments or parameters.
    pub name: String,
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
            name: bare_name(symbol).unwrap_or_else(|| symbol.to_owned()),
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

fn bare_name(symbol: &str) -> Option<String> {
    let options = DemangleOptions::new().no_params().no_return_type();
    let symbol = Symbol::new(symbol.strip_prefix("_Z").and(Some(symbol))?).ok()?;
    let name = symbol.demangle(&options).ok()?;
    Some(name.split('<').next()?.rsplit("::").next()?.to_owned())
}
