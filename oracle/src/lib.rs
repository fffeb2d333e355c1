//! What compiled shaders compute: TPF and SPIR-V readers, interpreter, GPU and prover.
