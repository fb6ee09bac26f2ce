//! One launch, as a whole.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BlockTrace, Buffer, Counters, Line, Printed, SharedArray};
use crate::emulator::Finding;
use crate::emulator::estimate::Estimate;
use crate::emulator::findings::SourceLine;
use crate::emulator::memory::DeviceId;
use crate::geometry::{Shape, ThreadId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// Its place among all of the program's launches, from 0.
    pub number: u64,
    pub kind: LaunchKind,
    /// Given only where there are several.
    pub device: Option<DeviceId>,
    /// The bare name.
    pub kernel: String,
    /// With template arguments and parameter types, such as `void sum<float>(float*)`.
    pub signature: String,
    pub defined_at: Option<SourceLine>,
    pub launched_at: Option<SourceLine>,
    pub shape: Shape,
    pub dynamic_shared: u32,
    pub arguments: Vec<Argument>,
    /// Those that arguments point into, in their order, and then any others that were touched.
    pub buffers: Vec<Buffer>,
    /// The kernel touched more buffers than are listed. The counters still cover them.
    pub more_buffers: bool,
    pub shared: Vec<SharedArray>,
    pub counters: Counters,
    /// Every line that ran, by file and number. A library's own lines count as `launched_at`.
    pub lines: Vec<Line>,
    /// The blocks whose detail was kept, in order: all of a small launch's.
    pub blocks: Vec<Arc<BlockTrace>>,
    /// Whether the memory as it was at this launch is kept, so that any other block can be replayed.
    pub replayable: bool,
    /// Whether a block may see what another wrote. A replay must then run the others too.
    pub blocks_interact: bool,
    /// Its faults and, if checks were asked for, its races and the like.
    pub findings: Vec<Finding>,
    pub printed: Printed,
    pub ending: Ending,
    /// If one was asked for, and the launch finished.
    pub estimate: Option<Estimate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LaunchKind {
    Kernel,
    /// It has arguments and buffers, but no code. One thread stands for all of its work.
    LibraryCall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    /// Some threads stopped at a fault, so the counts miss what they would have done.
    Faulted,
    /// The user stopped it, so the counts cover only its start.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    /// `argument 2` where the source gives none.
    pub name: String,
    /// Such as `const float*`. Empty if it is not known.
    pub type_name: String,
    /// Such as `1000`, `2.5`, `null`, `1000 × float` for a buffer, or `24 bytes` for a structure.
    pub value: String,
    /// The value of an integer, which may be the width of a matrix.
    pub integer: Option<i64>,
    pub pointee: Option<Pointee>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointee {
    /// An index into [`Launch::buffers`].
    pub buffer: usize,
    /// In bytes.
    pub offset: u64,
}

impl Launch {
    pub fn is_library_call(&self) -> bool {
        self.kind == LaunchKind::LibraryCall
    }

    /// The index in `lines` of a line of the source, if it ran.
    pub fn line_at(&self, file: &Path, line: u32) -> Option<usize> {
        let is_it = |at: &SourceLine| at.line == line && at.file == file;
        (self.lines.iter()).position(|it| it.at.as_ref().is_some_and(is_it))
    }

    /// A block's detail, if it was kept. Blocks are numbered as [`crate::geometry::Dim3::linear`] does.
    pub fn block(&self, number: u64) -> Option<&Arc<BlockTrace>> {
        let found = self.blocks.binary_search_by_key(&number, |it| it.block);
        found.ok().map(|index| &self.blocks[index])
    }

    /// The thread with this number in the whole launch, as in [`super::Touch::thread`].
    pub fn thread(&self, number: u64) -> ThreadId {
        let each = self.shape.block.count();
        ThreadId {
            block: self.shape.grid.at(number / each),
            thread: self.shape.block.at(number % each),
        }
    }

    /// By the name of any parameter that points into it.
    pub fn buffer_named(&self, name: &str) -> Option<usize> {
        self.element_named(name, 0).map(|it| it.0)
    }

    /// The buffer and element that the kernel calls `name[index]`.
    pub fn element_named(&self, name: &str, index: u64) -> Option<(usize, u64)> {
        let argument = self.arguments.iter().find(|it| it.name == name);
        let (buffer, origin) = match argument.and_then(|it| it.pointee) {
            Some(Pointee { buffer, offset }) => (
                buffer,
                offset / u64::from(self.buffers[buffer].element.bytes),
            ),
            None => {
                let buffer = self.buffers.iter().position(|it| it.name == name)?;
                (buffer, self.buffers[buffer].origin)
            }
        };
        Some((buffer, origin.saturating_add(index)))
    }

    /// The shared array that holds a byte of the block's shared memory.
    pub fn shared_array_at(&self, offset: u64) -> Option<&SharedArray> {
        self.shared.iter().find(|array| array.holds(offset))
    }
}
