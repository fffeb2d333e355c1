//! What any shader runs on, be it source or compiled code.
//!
//! A shader has an [`Interface`]. An [`Environment`] gives that contents, [`observe`] draws or dispatches a
//! [`Subject`] in it, and the [`Observation`] holds all that was written. Evaluators are written once over a
//! [`Domain`] of values: [`Lanes`] is the domain of 64 concrete invocations, and the prover supplies terms instead.
//! A [`Crowd`] is a larger group whose threads see each other.
//! What an operation means stands once, in [`ops`], and what a use of a resource means in [`Access`].
//!
//! # Widths
//! A component is one [`Value`] whatever its type: up to 64 bits, with zeros above its own. Copies and selects move all
//! of them, and only an operation has a [`Width`]. A domain's plain methods work on 32 bits. For any other,
//! [`domain.at(width)`](Domain::at) has the same `unary`, `binary` and `compare`, all of [`Arithmetic`], `constant` for
//! 64 bits, and `convert`. To fold constants, use [`Operation::apply`], [`Width::float`] and [`Width::rounded`].
//! Resources and varyings hold 32-bit words: [`Domain::join`] and [`Domain::halves`] go between two of them and 64 bits.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod access;
mod arithmetic;
mod at;
mod bounds;
mod coverage;
mod domain;
mod environment;
mod fill;
mod hint;
mod interface;
mod lanes;
mod launch;
mod ledger;
mod memory;
mod observation;
pub mod ops;
mod pipeline;
mod resource;
mod sampling;
mod surfaces;
mod team;
mod trail;
mod width;

pub use access::{Access, Accessed, Atomic, Operands, Request, Role, Update};
pub use arithmetic::Arithmetic;
pub use at::At;
pub use bounds::{Doubt, Shake, observe_with_bounds};
pub use coverage::{Coverage, Skip};
pub use domain::{Domain, Outcome, Split, State, Trip, Value};
pub use environment::{Addressing, Comparison, Contents, Environment, Filter, Sampler, View};
pub use fill::{FILLS, Fill, MOST_FILLS};
pub use hint::{BranchHint, Dependency, LoopHint};
pub use interface::{Interface, Interpolation, Kind, Precision, Semantic, Slot, Stage, Varying};
pub use lanes::{Crowd, Interrupt, LANES, Lanes, SIDE, Word};
pub use launch::{Evaluate, Launch, Subject, observe};
pub use ledger::{Conflict, Visit};
pub use memory::Race;
pub use observation::{Fates, Lane, Observation, Place, Row, Surface};
pub use pipeline::{DepthTest, Merged, Pixel, Primitives, Texel, Topology, Unlinked, Varyings, Written};
pub use resource::{Binding, Class, Dimension, Placing, Resource, Shape};
pub use team::{Barrier, Combine, Exchange, Meeting, Promise, Teamwork, WAVE_SIZES, Wide};
pub use trail::{Landmark, Trail};
pub use width::{Format, Operation, Width};
