//! A launch whose buffers are on a device.

use anyhow::Context;

use super::contents;
use super::devices::Device;
use super::setup::{ArrayFile, Buffer, Fill, Packed, Setup};
use crate::arrays::Array;
use crate::emulator::trace::declare_extents;

/// Dropping it frees the buffers.
pub struct Loaded<'a, D: Device> {
    pub device: D,
    pub setup: &'a Setup,
    /// Of each of the setup's buffers.
    pub addresses: Vec<u64>,
    /// The bytes of each argument.
    pub arguments: Vec<Vec<u8>>,
    /// What variables that the file leaves alone start with.
    initial: Vec<(usize, Vec<u8>)>,
    /// Where each captured buffer lay and where it lies now, in the order of the first.
    moves: Vec<(std::ops::Range<u64>, u64)>,
}

impl<'a, D: Device> Loaded<'a, D> {
    /// Allocates and fills the buffers.
    pub fn new(device: D, setup: &'a Setup) -> anyhow::Result<Self> {
        let mut loaded = Self {
            device,
            setup,
            addresses: Vec::new(),
            arguments: Vec::new(),
            initial: Vec::new(),
            moves: Vec::new(),
        };
        for (index, buffer) in setup.buffers.iter().enumerate() {
            let address = match &buffer.variable {
                Some(symbol) => loaded.device.variable(symbol),
                None if buffer.bytes() == 0 => Ok(0),
                None => loaded.device.allocate(&buffer.name, buffer.bytes()),
            };
            let address =
                address.with_context(|| format!("{} ({} bytes)", buffer.name, buffer.bytes()))?;
            loaded.addresses.push(address);
            declare_extents(address, &buffer.shape);
            (loaded.moves).extend(
                buffer
                    .address
                    .map(|old| (old..old + buffer.bytes(), address)),
            );
            if matches!(buffer.fill, Fill::Initial) {
                let bytes = loaded.read(index)?.bytes;
                loaded.initial.push((index, bytes));
            }
        }
        loaded.moves.sort_by_key(|(old, _)| old.start);
        loaded.arguments = setup
            .arguments
            .iter()
            .map(|it| loaded.unpack(&it.value))
            .collect();
        loaded.restore()?;
        Ok(loaded)
    }

    /// What a buffer holds before the launch.
    pub fn first_contents(&self, index: usize) -> anyhow::Result<Vec<u8>> {
        let buffer = &self.setup.buffers[index];
        Ok(match &buffer.fill {
            Fill::Initial => {
                let found = self.initial.iter().find(|it| it.0 == index);
                found.map(|it| it.1.clone()).unwrap_or_default()
            }
            Fill::Zeros => vec![0; buffer.bytes() as usize],
            Fill::Range { start, step } => contents::range(buffer, *start, *step),
            Fill::Random { seed, low, high } => contents::random(buffer, *seed, *low, *high),
            Fill::File(file) => self.file(buffer, file)?,
            Fill::Values(packed) => self.unpack(packed),
        })
    }

    /// Fills every buffer as it was before the launch.
    pub fn restore(&mut self) -> anyhow::Result<()> {
        for index in 0..self.addresses.len() {
            let bytes = self.first_contents(index)?;
            if !bytes.is_empty() {
                self.device.write(self.addresses[index], &bytes)?;
            }
        }
        Ok(())
    }

    pub fn launch(&mut self) -> anyhow::Result<()> {
        self.device.launch(self.setup, &self.arguments)
    }

    pub fn read(&mut self, index: usize) -> anyhow::Result<Array> {
        let buffer = &self.setup.buffers[index];
        let mut bytes = vec![0; buffer.bytes() as usize];
        if !bytes.is_empty() {
            self.device.read(self.addresses[index], &mut bytes)?;
        }
        let header = buffer.header();
        Ok(Array { header, bytes })
    }

    pub(super) fn file(&self, buffer: &Buffer, file: &ArrayFile) -> anyhow::Result<Vec<u8>> {
        let mut bytes = contents::of_file(buffer, file)
            .with_context(|| format!("{}: cannot read {}", buffer.name, file.path.display()))?;
        if buffer.is_relocated {
            self.relocate(&mut bytes);
        }
        Ok(bytes)
    }

    pub(super) fn unpack(&self, packed: &Packed) -> Vec<u8> {
        let mut bytes = packed.bytes.clone();
        for stretch in &packed.relocated {
            self.relocate(&mut bytes[stretch.clone()]);
        }
        for pointer in &packed.pointers {
            let index = self
                .setup
                .buffers
                .iter()
                .position(|it| it.name == pointer.buffer);
            let address = index.map_or(0, |it| {
                self.addresses[it].wrapping_add_signed(pointer.offset)
            });
            bytes[pointer.at..][..8].copy_from_slice(&address.to_le_bytes());
        }
        bytes
    }

    /// Each aligned word that pointed into a captured buffer, or just past it, is made to again.
    fn relocate(&self, bytes: &mut [u8]) {
        for place in bytes.as_chunks_mut::<8>().0 {
            let word = u64::from_le_bytes(*place);
            let below = &self.moves[..self.moves.partition_point(|(old, _)| old.start <= word)];
            if let Some((old, new)) = below.last().filter(|(old, _)| word <= old.end) {
                *place = (new + (word - old.start)).to_le_bytes();
            }
        }
    }
}

impl<D: Device> Drop for Loaded<'_, D> {
    fn drop(&mut self) {
        for (buffer, address) in self.setup.buffers.iter().zip(&self.addresses) {
            if buffer.variable.is_none() && *address != 0 {
                self.device.free(*address);
            }
        }
    }
}
