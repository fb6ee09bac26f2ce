//! A kernel as its source writes it.

use warpdeck::geometry::source::{Kernel, kernel_bodies, kernel_body};

#[test]
fn kernels_read_together_are_as_those_read_alone() {
    let text = "constexpr int kSide = 16;
        __device__ int place() { return blockIdx.x * kSide + threadIdx.x; }
        __global__ void a(float* x, int n) { using T = char; int i = place(); if (i < n) x[i] = sizeof(T); }
        template <typename T> __global__ void b(T* x) { x[sizeof(T) * threadIdx.x] = 0; }
        __global__ void a(int* y) { for (int i = place(); i < 64; i += kSide) y[i] = y[i + 1]; }";
    let all = kernel_bodies(text, &|_| None);
    assert_eq!(all.len(), 3);
    for (Kernel { name, line }, body) in all {
        assert!(!body.accesses.is_empty());
        let alone = kernel_body(text, &|_| None, &name, line, &[]).unwrap();
        assert_eq!(format!("{body:?}"), format!("{alone:?}"));
    }
}
