//! The program's own objects, which graphs keep alive.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::sync::{Arc, Mutex, Weak};

use crate::emulator::cudart::capturing::state;
use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Failure, Outcome, known_flags};
use crate::emulator::cudart::handle::Handle;
use crate::emulator::cudart::job::HostParams;
use crate::emulator::cudart::nodes::{UserObject, unknown};
use crate::locks::lock;

struct Entry {
    object: Weak<UserObject>,
    /// The program's own references, if it has any.
    own: Option<(Arc<UserObject>, u32)>,
}

static OBJECTS: Mutex<BTreeMap<Handle, Entry>> = Mutex::new(BTreeMap::new());

fn find(handle: Handle) -> Result<Arc<UserObject>, Failure> {
    let found = lock(&OBJECTS)
        .get(&handle)
        .and_then(|it| it.object.upgrade());
    found.ok_or_else(|| unknown("user object"))
}

pub fn create(
    out: Out<Handle>,
    data: usize,
    function: Option<extern "C" fn(usize)>,
    count: u32,
    flags: u32,
) -> Outcome {
    if function.is_none() || count == 0 || flags != 1 {
        let cause = "it needs a destructor, a reference and cudaUserObjectNoDestructorSync";
        return Err(Failure::invalid(cause));
    }
    let (handle, object) = (
        Handle::issue(),
        Arc::new(UserObject(HostParams { function, data })),
    );
    let entry = Entry {
        object: Arc::downgrade(&object),
        own: Some((object, count)),
    };
    let mut objects = lock(&OBJECTS);
    objects.retain(|_, it| it.object.strong_count() > 0);
    objects.insert(handle, entry);
    out.set(handle)
}

fn change(handle: Handle, by: i64) -> Outcome {
    let (object, mut objects) = (find(handle)?, lock(&OBJECTS));
    let entry = (objects.get_mut(&handle)).ok_or_else(|| unknown("user object"))?;
    let count = u32::try_from(entry.own.as_ref().map_or(0, |it| i64::from(it.1)) + by);
    let count = count.map_err(|_| Failure::invalid("the program has not that many references"))?;
    entry.own = (count > 0).then(|| (Arc::clone(&object), count));
    Ok(())
}

pub fn retain(handle: Handle, count: u32) -> Outcome {
    change(handle, count.into())
}

pub fn release(handle: Handle, count: u32) -> Outcome {
    change(handle, -i64::from(count))
}

pub fn retain_in(graph: Handle, handle: Handle, count: u32, flags: u32) -> Outcome {
    let (object, mut state) = (find(handle)?, state());
    let graph = state.graphs.get_mut(graph)?;
    if known_flags(flags, 1)? == 1 {
        release(handle, count)?;
    }
    (graph.objects).extend(repeat_n((handle, object), count as usize));
    Ok(())
}

pub fn release_in(graph: Handle, handle: Handle, count: u32) -> Outcome {
    let mut state = state();
    let objects = &mut state.graphs.get_mut(graph)?.objects;
    for _ in 0..count {
        let place = objects.iter().position(|it| it.0 == handle);
        objects.remove(
            place.ok_or_else(|| Failure::invalid("the graph has not that many references"))?,
        );
    }
    Ok(())
}
