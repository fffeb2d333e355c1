//! Turns any bytes into a well-defined HLSL shader and its inputs.
