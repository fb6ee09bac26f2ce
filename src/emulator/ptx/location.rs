//! Finds the user's own source line for an instruction.

use std::collections::HashMap;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    /// No line of the user's leads here, as in a kernel of Thrust's.
    pub in_library: bool,
}

/// Whether a file belongs to the CUDA toolkit or the system, and so is not the user's to mend.
pub fn is_library_header(path: &str) -> bool {
    const FOLDERS: [&str; 9] = [
        "/include/c++/",
        "/include/cccl/",
        "/include/cooperative_groups",
        "/include/crt/",
        "/include/cub/",
        "/include/cuda/",
        "/include/thrust/",
        "-linux/include/",
        "/lib/gcc/",
    ];
    // nvcc names its own headers relative to its executable.
    let beside_nvcc = path.contains("/bin/../") && path.contains("/include/");
    beside_nvcc
        || path.starts_with("/usr/include/")
        || FOLDERS.iter().any(|folder| path.contains(folder))
}

/// One `.loc` directive of a module.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position(usize);

/// A file's number, a line and a column.
pub type Point = [u32; 3];

#[derive(Debug, Default)]
pub struct SourceMap {
    files: HashMap<u32, (Arc<str>, bool)>,
    /// Each point, with the call that it was inlined at.
    points: Vec<(Point, Option<Position>)>,
    latest: HashMap<Point, Position>,
}

impl SourceMap {
    pub fn add_file(&mut self, number: u32, path: &str) {
        let file = (path.into(), is_library_header(path));
        self.files.insert(number, file);
    }

    /// `inlined_at` names only the direct caller, whose own caller is in the latest `.loc` for it.
    pub fn add(&mut self, point: Point, inlined_at: Option<Point>) -> Position {
        let caller = inlined_at.map(|caller| match self.latest.get(&caller) {
            Some(&position) => position,
            None => self.add(caller, None),
        });
        let position = Position(self.points.len());
        self.points.push((point, caller));
        self.latest.insert(point, position);
        position
    }

    /// The innermost line of the user's in the chain of inlined calls, or else the innermost line.
    pub fn locate(&self, position: Position) -> Option<Location> {
        let chain = std::iter::successors(Some(position), |at| self.points[at.0].1);
        let locations = chain.filter_map(|at| {
            let [file, line, column] = self.points[at.0].0;
            let (file, in_library) = self.files.get(&file)?.clone();
            (line != 0).then_some(Location {
                file,
                line,
                column,
                in_library,
            })
        });
        locations.min_by_key(|location| location.in_library)
    }
}
