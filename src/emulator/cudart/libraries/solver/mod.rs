//! cuSOLVER's dense factorisations.

mod factors;
mod linear;
mod orthogonal;

pub use linear::{getrf_batched, getri_batched};

use super::handles::{self, Id};
use super::matrix::{Matrix, Symmetry};
use super::number::{DataType, Prefix};
use super::task::Task;
use super::{Call, Library, call};
use crate::emulator::cudart::entry::{Entry, Handler, Out};
use crate::emulator::cudart::error::{Failure, Outcome};

/// The elements of workspace that each routine asks for. None is used, but it must be there.
const WORKSPACE: usize = 64;

pub fn find(name: &str) -> Option<usize> {
    functions! { name, Solver "cusolverDn":
        [_] "Create" => handles::create,
        [_] "Destroy" => handles::destroy,
        [_] "SetStream" => handles::set_stream,
        [_] "GetStream" => handles::stream,
        [S D C Z] "getrf" => linear::getrf,
        [S D C Z] "getrs" => linear::getrs,
        [S D C Z] "potrf" => linear::potrf,
        [S D C Z] "potrs" => linear::potrs,
        [S D C Z] "geqrf" => orthogonal::geqrf,
        [S D] "orgqr" => orthogonal::orgqr,
        [C Z] "ungqr" => orthogonal::orgqr,
        [S D] "ormqr" => orthogonal::ormqr,
        [C Z] "unmqr" => orthogonal::ormqr,
        [S D] "syevd" => orthogonal::syevd,
        [C Z] "heevd" => orthogonal::syevd,
        [S D C Z] "gesvd" => orthogonal::gesvd,
        [S D C Z] "gesvd_bufferSize" => room_after_3,
        [S D C Z] "getrf_bufferSize" => room_after_5,
        [S D C Z] "potrf_bufferSize" => room_after_5,
        [S D C Z] "geqrf_bufferSize" => room_after_5,
        [S D] "orgqr_bufferSize" => room_after_7,
        [C Z] "ungqr_bufferSize" => room_after_7,
        [S D] "syevd_bufferSize" => room_after_7,
        [C Z] "heevd_bufferSize" => room_after_7,
        [S D] "ormqr_bufferSize" => room_after_11,
        [C Z] "unmqr_bufferSize" => room_after_11,
    }
}

/// Declares a function that gives the workspace's size after so many arguments.
macro_rules! room {
    ($name:ident, $($skipped:tt)*) => {
        fn $name(h: Id, $($skipped: u64,)* out: Out<i32>) -> Outcome {
            handles::CONTEXTS.get(h).and_then(|_| out.set(WORKSPACE as i32))
        }
    };
}

room!(room_after_3, _ _);
room!(room_after_5, _ _ _ _);
room!(room_after_7, _ _ _ _ _ _);
room!(room_after_11, _ _ _ _ _ _ _ _ _ _);

fn general(m: i32, n: i32, leading: i32) -> Result<Matrix, Failure> {
    Ok(Matrix::new(
        call().prefix.elements(),
        counts![m, n],
        leading,
    ))
}

/// A task with its workspace checked, and the place of its `devInfo`.
fn solver_task(h: Id, work: Option<u64>, info: u64) -> Result<(Task, Matrix), Failure> {
    let mut task = Task::new(h)?;
    if let Some(work) = work {
        // Some programs count it in bytes, and get away with that where little of it is used.
        task.write(
            "Workspace",
            work,
            Matrix::vector(DataType::INT, WORKSPACE / 4, 1),
        )?;
    }
    let info = task.write("devInfo", info, Matrix::vector(DataType::INT, 1, 1))?;
    Ok((task, info))
}
