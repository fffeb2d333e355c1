//! Shrinks an HLSL shader while a predicate holds.
