//! The buffers that one launch uses, which its workers list together.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::elements::Table;
use super::marks::Marks;
use crate::emulator::exec::{Access, Launch};
use crate::emulator::findings::SourceLine;
use crate::emulator::memory::{Allocation, Kind};
use crate::emulator::texture::{Array, Level};
use crate::emulator::trace::{Buffer, Description, Detail, Run};
use crate::locks::lock;

/// Besides those that arguments point into.
const MOST_BUFFERS: usize = 32;

pub struct Buffers<'a> {
    launch: &'a Launch<'a>,
    /// The launch's, with textures and surfaces as pointers to their texels.
    pub params: Vec<u8>,
    /// What those are over.
    levels: Vec<Level>,
    description: Arc<Description>,
    pub detail: Detail,
    /// How many elements of each are followed.
    element_limit: u64,
    tables: Mutex<Vec<Arc<Table>>>,
    has_more: AtomicBool,
}

impl<'a> Buffers<'a> {
    pub fn new(
        launch: &'a Launch<'a>,
        description: Arc<Description>,
        detail: Detail,
        element_limit: u64,
    ) -> Self {
        let mut params = launch.params.to_vec();
        Self {
            levels: launch.memory.objects().resolve(&mut params),
            params,
            launch,
            description,
            detail,
            element_limit,
            tables: Mutex::default(),
            has_more: AtomicBool::new(false),
        }
    }

    /// Whether the kernel touched some that are not listed.
    pub fn has_more(&self) -> bool {
        self.has_more.load(Relaxed)
    }

    /// None if the list is full.
    pub fn table(&self, allocation: &Allocation, access: Option<&Access>) -> Option<Arc<Table>> {
        let mut tables = lock(&self.tables);
        if let Some(table) = tables.iter().find(|it| it.allocation.id == allocation.id) {
            return Some(Arc::clone(table));
        }
        let params = &self.params;
        if tables.len() >= MOST_BUFFERS
            && self.description.pointer_into(allocation, params).is_none()
        {
            self.has_more.store(true, Relaxed);
            return None;
        }
        let level = self.level_in(allocation);
        let element = match level {
            Some(level) => level.texels.format.into(),
            None => self.description.element(allocation, params, access),
        };
        let mut table = Table::new(allocation, element, self.element_limit);
        table.extents = level.map_or(table.extents, |it| it.extents());
        tables.push(Arc::new(table));
        tables.last().cloned()
    }

    /// The texels of an array, or of memory that an argument's texture starts at.
    fn level_in(&self, allocation: &Allocation) -> Option<Level> {
        match allocation.kind {
            Kind::Array(array) => Some(array.at(allocation.address)),
            _ => self
                .levels
                .iter()
                .copied()
                .find(|it| it.address == allocation.address),
        }
    }

    /// Those of the arguments, touched or not, and then the others by age.
    fn ordered_tables(&self) -> Vec<Arc<Table>> {
        let parameters = self.description.parameters.iter();
        let pointers: Vec<_> = parameters
            .filter_map(|it| it.address(&self.params))
            .collect();
        for allocation in pointers
            .iter()
            .filter_map(|&it| self.launch.memory.find(it))
        {
            self.table(&allocation, None);
        }
        let mut tables = std::mem::take(&mut *lock(&self.tables));
        tables.sort_by_key(|table| {
            let argument = pointers
                .iter()
                .position(|&it| table.allocation.distance(it) == 0);
            (argument.unwrap_or(usize::MAX), table.allocation.id)
        });
        tables
    }

    /// Also whether blocks may have passed data to each other through them. `marks` are by the
    /// allocation's id, and `bytes` is the room for who touched each element.
    pub fn finish(
        &self,
        mut marks: BTreeMap<u64, Vec<Marks>>,
        name_of: fn(&Allocation) -> String,
        lines: &[Option<SourceLine>],
        bytes: u64,
    ) -> (Vec<Buffer>, bool) {
        let tables = self.ordered_tables();
        let mut room = bytes as usize / size_of::<Run>();
        let mut interact = self.element_limit == 0 || self.has_more();
        let each = tables.iter().enumerate().map(|(index, table)| {
            let allocation = &table.allocation;
            let name = match (self.description).pointer_into(allocation, &self.params) {
                Some((parameter, address)) => (parameter.name.clone(), address),
                None => match allocation.kind {
                    Kind::Array(Array {
                        level: Some(level), ..
                    }) => (
                        format!("{} level {level}", name_of(allocation)),
                        allocation.address,
                    ),
                    _ => (name_of(allocation), allocation.address),
                },
            };
            let mut all = Marks::new(table.extent, self.detail);
            let own = marks.remove(&allocation.id).unwrap_or_default();
            own.into_iter().for_each(|it| all.absorb(it));
            let mut share = room / (tables.len() - index);
            room -= share;
            let buffer = table.buffer(name, &all, lines, &mut share);
            room += share;
            let is_in_place = buffer.totals.read > 0 && buffer.totals.written > 0;
            interact |= is_in_place
                && (!table.is_whole() || all.crosses_blocks(self.launch.threads_per_block()));
            buffer
        });
        (each.collect(), interact)
    }
}
