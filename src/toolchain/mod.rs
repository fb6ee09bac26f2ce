//! NVIDIA's tools: arguments out, typed records in.
