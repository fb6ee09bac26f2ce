//! Copies of vectors and matrices between the host and the device.

use crate::emulator::cudart::error::{Code, Failure, Outcome};
use crate::emulator::cudart::layout::{Extent, Pitched};
use crate::emulator::cudart::libraries::call;
use crate::emulator::cudart::streams::Handle;
use crate::emulator::cudart::transfer::{self, Direction, Timing};

/// Each side is an address, and how many elements apart its columns are.
fn copy(
    [rows, columns, size]: [i32; 3],
    from: (u64, i32),
    to: (u64, i32),
    timing: Timing,
) -> Outcome {
    let [rows, columns, size] = counts![rows, columns, size].map(|it| it as u64);
    if size == 0 || from.1 <= 0 || to.1 <= 0 {
        return Err(Failure::invalid(
            "the element's size, and each increment or leading dimension, must be above 0",
        ));
    }
    let direction = match call().name.starts_with("cublasSet") {
        true => Direction::TO_DEVICE,
        false => Direction::TO_HOST,
    };
    let extent = match [from.1, to.1] == [rows as i32; 2] {
        true => Extent::flat((rows * size).saturating_mul(columns), 1),
        false => Extent::flat(rows * size, columns),
    };
    let pitch = |step: i32| {
        if extent.height == 1 {
            extent.width
        } else {
            step as u64 * size
        }
    };
    let [from, to] = [from, to].map(|(address, step)| Pitched::flat(address, pitch(step)));
    transfer::copy(to, from, extent, direction, timing)
        .map_err(|it| it.with_code(Code::INVALID_DIRECTION))
}

pub fn vector(n: i32, size: i32, x: u64, incx: i32, y: u64, incy: i32) -> Outcome {
    copy([1, n, size], (x, incx), (y, incy), Timing::Blocking)
}

pub fn vector_in(n: i32, size: i32, x: u64, incx: i32, y: u64, incy: i32, on: Handle) -> Outcome {
    copy([1, n, size], (x, incx), (y, incy), Timing::In(on))
}

pub fn matrix(m: i32, n: i32, size: i32, a: u64, lda: i32, b: u64, ldb: i32) -> Outcome {
    copy([m, n, size], (a, lda), (b, ldb), Timing::Blocking)
}

pub fn matrix_in(
    m: i32,
    n: i32,
    size: i32,
    a: u64,
    lda: i32,
    b: u64,
    ldb: i32,
    on: Handle,
) -> Outcome {
    copy([m, n, size], (a, lda), (b, ldb), Timing::In(on))
}
