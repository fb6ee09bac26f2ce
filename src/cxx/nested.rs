//! Whether device code launches kernels.

use super::lexer::lexemes;

/// Whether `<<<` stands in the body of a function that runs only on the device.
pub fn has_nested_launch(text: &[u8]) -> bool {
    let (mut on_device, mut on_host, mut depth) = (false, false, 0);
    for lexeme in lexemes(text).filter(|it| !it.in_directive) {
        match (&text[lexeme.span], depth) {
            (b"__global__" | b"__device__", 0) => on_device = true,
            (b"__host__", 0) => on_host = true,
            (b"{", 0) if on_device && !on_host => depth = 1,
            (b"{" | b";" | b"}", 0) | (b"}", 1) => (on_device, on_host, depth) = (false, false, 0),
            (b"{", _) => depth += 1,
            (b"}", _) => depth -= 1,
            (b"<<<", 1..) => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_is_nested_only_in_device_code() {
        for text in [
            "template <int N> __global__ void k() { if (a) { } k<N><<<1, 1>>>(); }",
            "namespace n { struct S { __device__ void f() { k<<<1, 1>>>(); } }; }",
        ] {
            assert!(has_nested_launch(text.as_bytes()), "{text}");
        }
        for text in [
            "__global__ void k() { /* k<<<1, 1>>>(); */ } int main() { k<<<1, 1>>>(); }",
            "__global__ void k(); __device__ int a[] = {1}; void f() { k<<<1, 1>>>(); }",
            "__host__ __device__ void f() { k<<<1, 1>>>(); }",
            "void f() { auto g = [] __device__ () { return 1; }; k<<<1, 1>>>(g); }",
        ] {
            assert!(!has_nested_launch(text.as_bytes()), "{text}");
        }
    }
}
