//! The part of the OptiX 8.0 ABI that weft uses.
