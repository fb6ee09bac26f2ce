//! The DWARF sections that `nvcc -G` writes as lists of numbers and names.

use std::collections::HashMap;

/// An address with this bit is a variable's name. One without is an instruction of a function.
const NAMED: u64 = 1 << 63;

#[derive(Debug, Default)]
pub struct DebugSections {
    pub(super) sections: HashMap<String, Vec<u8>>,
    pub(super) labels: HashMap<String, u64>,
    functions: Vec<String>,
    variables: Vec<String>,
}

/// What an address in the sections stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target<'a> {
    /// A function's name, and an index into its body.
    Instruction(&'a str, usize),
    Variable(&'a str),
}

impl DebugSections {
    /// Such as `.debug_info`. One that is missing is empty.
    pub fn section(&self, name: &str) -> &[u8] {
        let found = self.sections.get(name.trim_start_matches('.'));
        found.map_or(&[], Vec::as_slice)
    }

    pub fn target(&self, address: u64) -> Option<Target<'_>> {
        if address & NAMED != 0 {
            let name = self.variables.get((address ^ NAMED) as usize)?;
            return Some(Target::Variable(name));
        }
        let name = self
            .functions
            .get((address >> 32).checked_sub(1)? as usize)?;
        Some(Target::Instruction(name, address as u32 as usize))
    }

    pub(super) fn add_function<'a>(
        &mut self,
        name: &str,
        labels: impl Iterator<Item = (&'a str, usize)>,
    ) {
        self.functions.push(name.to_owned());
        let start = (self.functions.len() as u64) << 32;
        let addresses = labels.map(|(label, index)| (label.to_owned(), start + index as u64));
        self.labels.extend(addresses);
    }

    /// What a name in the sections stands for, as an address.
    pub(super) fn address(&mut self, name: &str) -> u64 {
        self.labels.get(name).copied().unwrap_or_else(|| {
            self.variables.push(name.to_owned());
            NAMED + self.variables.len() as u64 - 1
        })
    }
}
