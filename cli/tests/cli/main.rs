//! Runs the `hlslsmith` program as a user does.

mod artifacts;
mod buffer;
mod campaign;
mod causes;
mod commands;
mod compare;
mod endurance;
mod floats;
mod lanes;
mod library;
mod options;
#[cfg(all(feature = "gpu", feature = "smt"))]
mod oracles;
mod reduce;
mod rewrites;
mod sandbox;
mod search;
mod shader_test;
mod sources;
mod stored;
mod targets;
#[cfg(all(feature = "gpu", feature = "smt"))]
mod verdicts;
mod warm;
