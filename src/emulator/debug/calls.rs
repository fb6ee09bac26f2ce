//! What can be said of an element that a library's call was given, from its trace alone.

use super::model::Cause;
use super::wire::{Cell, History, Inquiry, Until};
use crate::emulator::trace::{Buffer, Launch, Scalar, When};

fn holder(call: &Launch, address: u64) -> Option<&Buffer> {
    (call.buffers.iter()).find(|it| address.wrapping_sub(it.address) < it.bytes)
}

pub fn cell(call: &Launch, address: u64, scalar: Scalar) -> Cell {
    Cell {
        name: holder(call, address)
            .map_or("the element".into(), |it| it.label(it.element_at(address))),
        address,
        bytes: scalar.bytes() as u32,
        scalar: Some(scalar),
        thread: 0,
        value: None,
    }
}

/// A value that the call wrote is followed no further back.
pub fn history(call: &Launch, Inquiry { cell, until }: Inquiry) -> History {
    let (cause, found) = match until {
        Until::End(found) => (writer(call, &cell, found.as_deref()), found),
        Until::Start | Until::Moment(_) => (None, None),
    };
    let found = found.or_else(|| held(call, &cell, When::Before).map(<[u8]>::to_vec));
    History {
        earlier: cause.is_none().then(|| (cell, found.unwrap_or_default())),
        causes: Vec::from_iter(cause),
    }
}

/// None unless the buffer was small enough to copy.
fn held<'a>(call: &'a Launch, cell: &Cell, when: When) -> Option<&'a [u8]> {
    let buffer = holder(call, cell.address)?;
    let start = (cell.address - buffer.address) as usize;
    buffer
        .contents
        .copy(when)?
        .get(start..start + cell.bytes as usize)
}

/// None if the call did not write the cell. `found` is what a later launch found in it.
fn writer(call: &Launch, cell: &Cell, found: Option<&[u8]>) -> Option<Cause> {
    let buffer = holder(call, cell.address)?;
    let element = buffer.element_at(cell.address);
    buffer.writers.at(element.cast_unsigned())?;
    let left = held(call, cell, When::After);
    let at = call
        .launched_at
        .as_ref()
        .map(|at| format!(" at {at}"))
        .unwrap_or_default();
    let (name, author) = (
        &cell.name,
        format!("{}{at} (launch {})", call.kernel, call.number + 1),
    );
    let value = cell
        .scalar
        .zip(left.or(found))
        .map(|(scalar, bytes)| format!(" = {}", scalar.show(bytes)));
    let (value, own) = (value.unwrap_or_default(), buffer.label(element));
    let role = if own == *name {
        String::new()
    } else {
        format!(", as {own}")
    };
    let text = match (left, found) {
        (Some(left), Some(found)) if left != found => {
            format!("{name} came from the host, after {author}")
        }
        (None, Some(_)) => {
            format!("{name}{value} was written by {author}{role}, unless the host has since")
        }
        _ => format!("{name}{value} was written by {author}{role}"),
    };
    Some(Cause {
        text,
        position: None,
    })
}
