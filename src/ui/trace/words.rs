//! Launches, threads and accesses, as the pictures name them.

use crate::app::trace::buffer_of;
use crate::emulator::trace::{Access, ElementType, Launch, Operation, Place, Scalar};
use crate::geometry::ThreadId;

pub(in crate::ui) fn launch(launch: &Launch) -> String {
    let device = launch
        .device
        .map(|it| format!("{it}: "))
        .unwrap_or_default();
    match launch.is_library_call() {
        true => device + &launch.kernel,
        false => format!("{device}{}{}", launch.kernel, launch.shape),
    }
}

pub(in crate::ui) fn thread(launch: &Launch, id: ThreadId) -> String {
    let (thread, block) = (
        id.thread.label(launch.shape.block.rank()),
        id.block.label(launch.shape.grid.rank()),
    );
    format!("thread {thread} of block {block}")
}

pub(super) fn verb(operation: Operation) -> &'static str {
    match operation {
        Operation::Load => "read",
        Operation::Store => "wrote",
        Operation::Atomic => "updated",
    }
}

fn element_type(launch: &Launch, place: Place, address: u64) -> Option<&ElementType> {
    match place {
        Place::Shared => Some(&launch.shared_array_at(address)?.element),
        _ => Some(&launch.buffers[buffer_of(place)?].element),
    }
}

/// `out[12]` or `tile[3][4]`.
pub(super) fn element(launch: &Launch, place: Place, address: u64) -> String {
    let shared = launch
        .shared_array_at(address)
        .filter(|_| place == Place::Shared);
    match (shared, buffer_of(place).map(|it| &launch.buffers[it])) {
        (Some(array), _) => array.label(address),
        (_, Some(buffer)) => buffer.label(buffer.element_at(address)),
        _ if place == Place::Shared => format!("shared byte {address}"),
        _ => format!("{address:#x}"),
    }
}

/// The name of the array that an access fell in.
pub(super) fn array(launch: &Launch, access: &Access) -> String {
    let lane = access.lanes.trailing_zeros() as usize % 32;
    let label = element(launch, access.place, access.addresses[lane]);
    label.split('[').next().unwrap_or_default().to_owned()
}

/// `out[12] = 2.5`, for one lane.
pub(super) fn value(launch: &Launch, access: &Access, lane: usize) -> String {
    let address = access.addresses[lane];
    let kind = element_type(launch, access.place, address).map(|it| it.scalar);
    let fits = |scalar: &Scalar| (access.size as usize).is_multiple_of(scalar.bytes());
    let scalar = kind
        .filter(fits)
        .unwrap_or(Scalar::Bits(access.size.min(4) as u8));
    let name = element(launch, access.place, address);
    match (access.previous_value(lane), access.value(lane)) {
        (_, None) => format!("{name}, out of range"),
        (Some(old), Some(new)) => format!("{name} {} → {}", scalar.show(old), scalar.show(new)),
        (None, Some(value)) => format!("{name} = {}", scalar.show(value)),
    }
}

/// An average, with a decimal only if it has one.
pub(super) fn each(total: u64, count: u64) -> String {
    ((total as f64 / count.max(1) as f64 * 10.0).round() / 10.0).to_string()
}
