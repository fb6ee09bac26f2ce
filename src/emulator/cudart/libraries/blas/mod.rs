//! cuBLAS and cuBLASLt.

mod batches;
mod copies;
mod gemm;
mod level1;
mod level2;
mod level3;
mod lt;
mod rotations;

use std::ffi::c_char;

use super::matrix::Symmetry;
use super::number::Prefix;
use super::{Call, Library, handles, hint, solver};
use crate::emulator::cudart::entry::{Entry, Handler};
use crate::emulator::cudart::error::Outcome;

pub fn find(symbol: &str) -> Option<usize> {
    symbol.starts_with("cublas").then_some(())?;
    match symbol.strip_suffix("_v2") {
        // With no suffix, these are the legacy functions, which take no handle.
        Some(name) => vectors(name).or_else(|| matrices(name)),
        None if symbol == "cublasGetStatusName" => Some(status_name as *const () as usize),
        None if symbol == "cublasGetStatusString" => Some(status_text as *const () as usize),
        None => extensions(symbol).or_else(|| lt::find(symbol)),
    }
}

fn vectors(name: &str) -> Option<usize> {
    functions! { name, Blas "cublas":
        [_] "Create" => handles::create,
        [_] "Destroy" => handles::destroy,
        [_] "GetVersion" => handles::version,
        [_] "SetStream" => handles::set_stream,
        [_] "GetStream" => handles::stream,
        [_] "SetPointerMode" => handles::set_pointer_mode,
        [_] "GetPointerMode" => handles::pointer_mode,
        [_] "SetWorkspace" => hint,
        [Is Id Ic Iz] "amax" => level1::greatest,
        [Is Id Ic Iz] "amin" => level1::least,
        [S D Sc Dz] "asum" => level1::sum,
        [S D Sc Dz] "nrm2" => level1::norm,
        [S D C Z] "axpy" => level1::axpy,
        [S D C Z] "copy" => level1::copy,
        [S D C Z] "swap" => level1::swap,
        [S D C Z Cs Zd] "scal" => level1::scale,
        [S D] "dot" => level1::dot,
        [C Z] "dotu" => level1::dot,
        [C Z] "dotc" Hermitian => level1::dot,
        [S D C Z Cs Zd] "rot" => rotations::rotate,
        [S D C Z] "rotg" => rotations::make,
        [S D] "rotm" => rotations::rotate_modified,
        [S D] "rotmg" => rotations::make_modified,
    }
}

fn matrices(name: &str) -> Option<usize> {
    functions! { name, Blas "cublas":
        [S D C Z] "gemv" => level2::gemv,
        [S D C Z] "gbmv" => level2::gbmv,
        [S D C Z] "symv" => level2::symv,
        [C Z] "hemv" Hermitian => level2::symv,
        [S D] "sbmv" => level2::sbmv,
        [C Z] "hbmv" Hermitian => level2::sbmv,
        [S D] "spmv" => level2::spmv,
        [C Z] "hpmv" Hermitian => level2::spmv,
        [S D] "ger" => level2::ger,
        [C Z] "geru" => level2::ger,
        [C Z] "gerc" Hermitian => level2::ger,
        [S D C Z] "syr" => level2::syr,
        [C Z] "her" Hermitian => level2::syr,
        [S D] "spr" => level2::spr,
        [C Z] "hpr" Hermitian => level2::spr,
        [S D C Z] "syr2" => level2::syr2,
        [C Z] "her2" Hermitian => level2::syr2,
        [S D] "spr2" => level2::spr2,
        [C Z] "hpr2" Hermitian => level2::spr2,
        [S D C Z] "trmv" => level2::whole_triangle::<level2::Multiply>,
        [S D C Z] "tbmv" => level2::banded_triangle::<level2::Multiply>,
        [S D C Z] "tpmv" => level2::packed_triangle::<level2::Multiply>,
        [S D C Z] "trsv" => level2::whole_triangle::<level2::Solve>,
        [S D C Z] "tbsv" => level2::banded_triangle::<level2::Solve>,
        [S D C Z] "tpsv" => level2::packed_triangle::<level2::Solve>,
        [S D C Z] "gemm" => gemm::plain,
        [S D C Z] "symm" => level3::symm,
        [C Z] "hemm" Hermitian => level3::symm,
        [S D C Z] "syrk" => level3::syrk,
        [C Z] "herk" Hermitian => level3::syrk,
        [S D C Z] "syr2k" => level3::syr2k,
        [C Z] "her2k" Hermitian => level3::syr2k,
        [S D C Z] "trmm" => level3::trmm,
        [S D C Z] "trsm" => level3::trsm,
    }
}

fn extensions(name: &str) -> Option<usize> {
    functions! { name, Blas "cublas":
        [_] "SetMathMode" => handles::set_math_mode,
        [_] "GetMathMode" => handles::math_mode,
        [_] "SetAtomicsMode" => hint,
        [_] "SetVector" => copies::vector,
        [_] "GetVector" => copies::vector,
        [_] "SetMatrix" => copies::matrix,
        [_] "GetMatrix" => copies::matrix,
        [_] "SetVectorAsync" => copies::vector_in,
        [_] "GetVectorAsync" => copies::vector_in,
        [_] "SetMatrixAsync" => copies::matrix_in,
        [_] "GetMatrixAsync" => copies::matrix_in,
        [_] "AxpyEx" => level1::axpy_typed,
        [_] "ScalEx" => level1::scale_typed,
        [_] "Nrm2Ex" => level1::norm_typed,
        [_] "DotEx" => level1::dot_typed,
        [_] "DotcEx" Hermitian => level1::dot_typed,
        [S D C Z] "geam" => level3::geam,
        [S D C Z] "dgmm" => level3::dgmm,
        [H] "gemm" => gemm::plain,
        [C Z] "gemm3m" => gemm::plain,
        [H S D C Z] "gemmBatched" => gemm::batched,
        [H S D C Z] "gemmStridedBatched" => gemm::strided,
        [S C] "gemmEx" => gemm::mixed_in_floats,
        [_] "GemmEx" => gemm::mixed,
        [_] "GemmBatchedEx" => gemm::mixed_batched,
        [_] "GemmStridedBatchedEx" => gemm::mixed_strided,
        [S D C Z] "syrkx" => level3::syrkx,
        [C Z] "herkx" Hermitian => level3::syrkx,
        [S D C Z] "gemvBatched" => batches::gemv,
        [S D C Z] "gemvStridedBatched" => batches::gemv_strided,
        [S D C Z] "trsmBatched" => batches::trsm,
        [S D C Z] "getrsBatched" => solver::getrs_batched,
        [S D C Z] "getrfBatched" => solver::getrf_batched,
        [S D C Z] "getriBatched" => solver::getri_batched,
    }
}

#[rustfmt::skip]
fn texts(status: i32) -> [&'static std::ffi::CStr; 2] {
    match status {
        0 => [c"CUBLAS_STATUS_SUCCESS", c"success"],
        1 => [c"CUBLAS_STATUS_NOT_INITIALIZED", c"the library was not initialized"],
        3 => [c"CUBLAS_STATUS_ALLOC_FAILED", c"the resource allocation failed"],
        7 => [c"CUBLAS_STATUS_INVALID_VALUE", c"an unsupported value or parameter was passed to the function"],
        8 => [c"CUBLAS_STATUS_ARCH_MISMATCH", c"the function requires an architectural feature absent from the device"],
        11 => [c"CUBLAS_STATUS_MAPPING_ERROR", c"an access to GPU memory space failed"],
        13 => [c"CUBLAS_STATUS_EXECUTION_FAILED", c"the function failed to launch on the GPU"],
        14 => [c"CUBLAS_STATUS_INTERNAL_ERROR", c"an internal operation failed"],
        15 => [c"CUBLAS_STATUS_NOT_SUPPORTED", c"the requested functionality is not supported"],
        16 => [c"CUBLAS_STATUS_LICENSE_ERROR", c"the license check failed"],
        _ => [c"unrecognized status"; 2],
    }
}

extern "C" fn status_name(status: i32) -> *const c_char {
    texts(status)[0].as_ptr()
}

extern "C" fn status_text(status: i32) -> *const c_char {
    texts(status)[1].as_ptr()
}
