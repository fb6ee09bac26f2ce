//! cuSOLVER's dense factorisations.

mod factors;
mod generic;
mod linear;
mod orthogonal;

pub use linear::{getrf_batched, getri_batched, getrs_batched};

use super::handles::{self, Id};
use super::matrix::{Matrix, Symmetry};
use super::number::{DataType, Prefix};
use super::task::Task;
use super::{Call, Library, call, hint};
use crate::emulator::cudart::entry::{Entry, Handler, Out};
use crate::emulator::cudart::error::{Failure, Outcome};

/// The elements of workspace that each routine asks for. None is used, but it must be there.
const WORKSPACE: usize = 64;

pub fn find(name: &str) -> Option<usize> {
    classic(name).or_else(|| with_settings(name))
}

fn classic(name: &str) -> Option<usize> {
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
        [S D C Z] "potri" => linear::potri,
        [S D] "syevj" => orthogonal::syevd,
        [C Z] "heevj" => orthogonal::syevd,
        [S D C Z] "gesvdj" => orthogonal::gesvdj,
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
        [S D C Z] "potri_bufferSize" => room_after_5,
        [S D] "syevj_bufferSize" => room_after_7,
        [C Z] "heevj_bufferSize" => room_after_7,
        [S D C Z] "gesvdj_bufferSize" => room_after_12,
    }
}

fn with_settings(name: &str) -> Option<usize> {
    functions! { name, Solver "cusolverDn":
        [_] "CreateParams" => handles::create,
        [_] "CreateSyevjInfo" => handles::create,
        [_] "CreateGesvdjInfo" => handles::create,
        [_] "DestroyParams" => handles::destroy,
        [_] "DestroySyevjInfo" => handles::destroy,
        [_] "DestroyGesvdjInfo" => handles::destroy,
        [_] "SetAdvOptions" => hint,
        // The results are always sorted, and as exact as their type allows.
        [_] "XsyevjSetTolerance" => hint,
        [_] "XsyevjSetMaxSweeps" => hint,
        [_] "XsyevjSetSortEig" => hint,
        [_] "XgesvdjSetTolerance" => hint,
        [_] "XgesvdjSetMaxSweeps" => hint,
        [_] "XgesvdjSetSortEig" => hint,
        [_] "XsyevjGetSweeps" => of_no_sweeps::<i32>,
        [_] "XgesvdjGetSweeps" => of_no_sweeps::<i32>,
        [_] "XsyevjGetResidual" => of_no_sweeps::<f64>,
        [_] "XgesvdjGetResidual" => of_no_sweeps::<f64>,
        [_] "Xgetrf" => generic::getrf,
        [_] "Xgetrs" => generic::getrs,
        [_] "Xpotrf" => generic::potrf,
        [_] "Xpotrs" => generic::potrs,
        [_] "Xgeqrf" => generic::geqrf,
        [_] "Xsyevd" => generic::syevd,
        [_] "Xgesvd" => generic::gesvd,
        [_] "Xgetrf_bufferSize" => bytes_after_8,
        [_] "Xpotrf_bufferSize" => bytes_after_8,
        [_] "Xgeqrf_bufferSize" => bytes_after_10,
        [_] "Xsyevd_bufferSize" => bytes_after_11,
        [_] "Xgesvd_bufferSize" => bytes_after_18,
    }
}

/// The Jacobi forms use the others' methods here, which make no sweep and leave no residual.
fn of_no_sweeps<T: Default>(_: Id, settings: Id, out: Out<T>) -> Outcome {
    handles::CONTEXTS
        .get(settings)
        .and_then(|_| out.set(T::default()))
}

/// Declares a function that gives the workspace's size after so many arguments.
macro_rules! room {
    (in bytes $name:ident, $($skipped:tt)*) => {
        fn $name(h: Id, $($skipped: u64,)* on_device: Out<usize>, on_host: Out<usize>) -> Outcome {
            handles::CONTEXTS.get(h)?;
            on_device.set(WORKSPACE * size_of::<f64>()).and(on_host.set(0))
        }
    };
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
room!(room_after_12, _ _ _ _ _ _ _ _ _ _ _);
room!(in bytes bytes_after_8, _ _ _ _ _ _ _);
room!(in bytes bytes_after_10, _ _ _ _ _ _ _ _ _);
room!(in bytes bytes_after_11, _ _ _ _ _ _ _ _ _ _);
room!(in bytes bytes_after_18, _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _);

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
