//! Runs a CUDA program on the CPU: its PTX, behind our own CUDA runtime.
