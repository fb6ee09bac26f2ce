//! NVIDIA's libraries, as far as a course uses them.
//!
//! A call describes each buffer as a `matrix`, and binds it to a `task`, which checks it at once and
//! works on it in the order of its stream. Arithmetic is in complex doubles whatever the `number`s
//! in memory, but for a plain `product`. So each routine is written once for all of its prefixes.

#![allow(clippy::too_many_arguments, reason = "the signatures are NVIDIA's")]

/// Looks `$name` up in rows of prefixes, the rest of the name, and our function. `_` is no prefix.
macro_rules! functions {
    ($name:expr, $library:ident $start:literal:
     $([$($prefix:tt)+] $rest:literal $($symmetry:ident)? => $ours:path,)*) => {
        None$(.or_else(|| {
            const SYMMETRY: Symmetry = functions!(@symmetry $($symmetry)?);
            None$(.or_else(|| {
                struct This;
                impl Entry for This {
                    const NAME: &str = concat!($start, functions!(@text $prefix), $rest);
                    const USES_DEVICE: bool = true;
                    const IS_PER_THREAD: bool = false;

                    fn call(function: impl FnOnce() -> Outcome) -> i32 {
                        let (name, prefix) = (Self::NAME, functions!(@prefix $prefix));
                        Call { name, prefix, symmetry: SYMMETRY }.begin();
                        Library::$library.answer(function())
                    }
                }
                ($name == This::NAME).then(|| $ours.wrap::<This>())
            }))+
        }))*
    };
    (@symmetry) => { Symmetry::Symmetric };
    (@symmetry $given:ident) => { Symmetry::$given };
    (@text _) => { "" };
    (@text $prefix:ident) => { stringify!($prefix) };
    (@prefix _) => { Prefix::S };
    (@prefix $prefix:ident) => { Prefix::$prefix };
}

/// The sizes of a call, or a failure that names the negative one.
macro_rules! counts {
    ($($count:ident),+) => {
        [$(crate::emulator::cudart::libraries::count(stringify!($count), $count.into())?),+]
    };
}

mod blas;
mod fft;
mod handles;
mod matrix;
mod number;
mod operand;
mod product;
mod random;
mod solver;
mod sparse;
mod task;

use std::cell::Cell;

use super::error::{self, Code, Failure, Outcome};
use matrix::Symmetry;
use number::Prefix;

/// What the name of the function under way says.
#[derive(Clone, Copy)]
struct Call {
    name: &'static str,
    prefix: Prefix,
    symmetry: Symmetry,
}

thread_local! {
    static CALL: Cell<Option<Call>> = const { Cell::new(None) };
}

impl Call {
    fn begin(self) {
        CALL.set(Some(self));
    }
}

fn call() -> Call {
    CALL.get().expect("set on the way into each function")
}

#[derive(Clone, Copy)]
enum Library {
    Blas,
    Fft,
    Random,
    Solver,
    Sparse,
}

impl Library {
    fn answer(self, outcome: Outcome) -> i32 {
        let Err(failure) = outcome else { return 0 };
        let (status, name) = self.status(failure.code());
        error::fail_in_library(call().name, &failure, name);
        status
    }

    /// Inside the libraries, the runtime's codes stand for the statuses that are most like them.
    fn status(self, code: Code) -> (i32, &'static str) {
        match (self, code) {
            (Self::Blas, Code::INVALID_HANDLE) => (1, "CUBLAS_STATUS_NOT_INITIALIZED"),
            (Self::Blas, Code::INVALID_VALUE) => (7, "CUBLAS_STATUS_INVALID_VALUE"),
            (Self::Blas, Code::INVALID_DIRECTION) => (11, "CUBLAS_STATUS_MAPPING_ERROR"),
            (Self::Blas, Code::NOT_SUPPORTED) => (15, "CUBLAS_STATUS_NOT_SUPPORTED"),
            (Self::Blas, Code::CAPTURE_UNSUPPORTED) => (14, "CUBLAS_STATUS_INTERNAL_ERROR"),
            (Self::Blas, _) => (13, "CUBLAS_STATUS_EXECUTION_FAILED"),
            (Self::Fft, Code::INVALID_HANDLE) => (1, "CUFFT_INVALID_PLAN"),
            (Self::Fft, Code::NOT_SUPPORTED) => (3, "CUFFT_INVALID_TYPE"),
            (Self::Fft, Code::INVALID_VALUE) => (4, "CUFFT_INVALID_VALUE"),
            (Self::Fft, Code::INVALID_CONFIGURATION) => (8, "CUFFT_INVALID_SIZE"),
            (Self::Fft, _) => (6, "CUFFT_EXEC_FAILED"),
            (Self::Random, Code::INVALID_HANDLE) => (101, "CURAND_STATUS_NOT_INITIALIZED"),
            (Self::Random, Code::NOT_SUPPORTED) => (103, "CURAND_STATUS_TYPE_ERROR"),
            (Self::Random, Code::INVALID_VALUE) => (104, "CURAND_STATUS_OUT_OF_RANGE"),
            (Self::Random, Code::INVALID_CONFIGURATION) => {
                (105, "CURAND_STATUS_LENGTH_NOT_MULTIPLE")
            }
            (Self::Random, _) => (201, "CURAND_STATUS_LAUNCH_FAILURE"),
            (Self::Solver, Code::INVALID_HANDLE) => (1, "CUSOLVER_STATUS_NOT_INITIALIZED"),
            (Self::Solver, Code::INVALID_VALUE) => (3, "CUSOLVER_STATUS_INVALID_VALUE"),
            (Self::Solver, _) => (6, "CUSOLVER_STATUS_EXECUTION_FAILED"),
            (Self::Sparse, Code::INVALID_HANDLE) => (1, "CUSPARSE_STATUS_NOT_INITIALIZED"),
            (Self::Sparse, Code::INVALID_VALUE) => (3, "CUSPARSE_STATUS_INVALID_VALUE"),
            (Self::Sparse, Code::NOT_SUPPORTED) => (10, "CUSPARSE_STATUS_NOT_SUPPORTED"),
            (Self::Sparse, _) => (6, "CUSPARSE_STATUS_EXECUTION_FAILED"),
        }
    }
}

pub fn find(symbol: &str) -> Option<usize> {
    (blas::find(symbol))
        .or_else(|| fft::find(symbol))
        .or_else(|| random::find(symbol))
        .or_else(|| solver::find(symbol))
        .or_else(|| sparse::find(symbol))
}

fn count(name: &str, value: i64) -> Result<usize, Failure> {
    usize::try_from(value).map_err(|_| Failure::invalid(format!("{name} is {value}")))
}

/// The choice that an enumerator of this value stands for.
fn choice<T: Copy>(what: &str, value: u32, choices: &[T]) -> Result<T, Failure> {
    let chosen = choices.get(value as usize).copied();
    chosen.ok_or_else(|| Failure::invalid(format!("{value} is no {what}")))
}

/// Stops the program at an argument that we do not support.
fn unsupported(what: &str) -> ! {
    super::unsupported(&format!("{} with {what}", call().name))
}

/// For a function that changes nothing on the CPU.
fn hint() -> Outcome {
    Ok(())
}
