//! Runs outside programs, which may crash, hang, flood their output or leave children behind.
//!
//! A [`Tool`] turns one file into another, and a [`Toolchain`] runs it under [`Limits`]: as a process, as a library
//! that a child keeps loaded, or as a Rust function. What goes wrong comes back as a [`Failure`]. This crate knows
//! nothing of what a shader means. All that depends on the operating system is in `platform`.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod failure;
mod frame;
mod library;
mod message;
mod meter;
pub mod panics;
mod platform;
mod process;
mod runner;
mod scratch;
mod stop;
mod tool;
mod warm;
mod wine;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use failure::{Failure, Symptom};
pub use frame::serve;
pub use library::host;
pub use message::{normalise, tidy};
pub use platform::{command_named, own_program, thread_time, try_lock};
pub use process::{Ended, Excess, Limits, run};
pub use runner::{Job, Toolchain};
pub use stop::{Stop, Stopped};
pub use tool::{Files, Missing, Tool, split};
pub use wine::release_wine;
pub use worker::Pool;

/// A panic in one case must not end the others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
