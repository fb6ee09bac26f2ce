//! The texture and surface objects that exist, by their handles.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use foldhash::fast::FixedState;

use super::{Geometry, Level, Lookup, Texels, Texture};
use crate::locks::lock;

/// Handles fit an `int`, as a GPU's do, and are unlike the numbers that a kernel is usually given.
const FIRST_HANDLE: u64 = 0x7e00_0001;

#[derive(Debug)]
pub enum Object {
    Texture(Texture),
    Surface(Level),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ObjectKind {
    Texture,
    Surface,
}

impl Object {
    pub fn kind(&self) -> ObjectKind {
        match self {
            Self::Texture(_) => ObjectKind::Texture,
            Self::Surface(_) => ObjectKind::Surface,
        }
    }

    pub fn levels(&self) -> &[Level] {
        match self {
            Self::Texture(texture) => &texture.levels,
            Self::Surface(level) => std::slice::from_ref(level),
        }
    }
}

/// Why a thread cannot use a handle as it tries to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Misuse {
    Unknown,
    Destroyed,
    /// A texture for a surface, or the reverse.
    OtherKind,
    /// The function is for another kind of texture.
    Lookup {
        lookup: Lookup,
        texels: Texels,
        is_linear: bool,
    },
    /// Floats were asked of a texture that gives integers, or the reverse.
    Type {
        wants_floats: bool,
        texels: Texels,
    },
    Geometry {
        used_as: Geometry,
        texels: Texels,
    },
    /// `at` has x in bytes.
    Outside {
        at: [i32; 3],
        texels: Texels,
    },
    Misaligned {
        x: i32,
        size: u32,
    },
}

/// No handle is given out twice, so one always means the same texels.
#[derive(Debug, Default)]
pub struct Objects(Mutex<Table>);

#[derive(Debug, Default)]
struct Table {
    live: HashMap<u64, Arc<Object>, FixedState>,
    made: u64,
}

impl Objects {
    pub fn add(&self, object: Object) -> u64 {
        let mut table = lock(&self.0);
        let handle = FIRST_HANDLE + table.made;
        table.made += 1;
        table.live.insert(handle, Arc::new(object));
        handle
    }

    pub fn remove(&self, handle: u64) {
        lock(&self.0).live.remove(&handle);
    }

    pub fn get(&self, handle: u64) -> Result<Arc<Object>, Misuse> {
        let number = handle.checked_sub(FIRST_HANDLE).ok_or(Misuse::Unknown)?;
        let table = lock(&self.0);
        match table.live.get(&handle) {
            Some(object) => Ok(Arc::clone(object)),
            None if number < table.made => Err(Misuse::Destroyed),
            None => Err(Misuse::Unknown),
        }
    }

    /// Puts the address of its texels in place of each handle among a launch's arguments, and
    /// returns what they are over.
    pub fn resolve(&self, params: &mut [u8]) -> Vec<Level> {
        let mut levels = Vec::new();
        for word in params.as_chunks_mut().0 {
            if let Ok(object) = self.get(u64::from_le_bytes(*word)) {
                *word = object.levels()[0].address.to_le_bytes();
                levels.extend(object.levels());
            }
        }
        levels
    }
}
