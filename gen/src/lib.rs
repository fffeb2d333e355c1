//! Turns any bytes into a well-defined HLSL shader and its inputs.
//!
//! Nothing is run while generating. Each guarantee holds by construction:
//!
//! - **It ends**, for all inputs and also if `discard` only demotes: a loop counts towards a bounded limit,
//!   and nothing else may write its counter (`loops`, `counter`).
//! - **No open order of evaluation matters**: an operand may not touch what an unsequenced one
//!   writes (`scope`).
//! - **Every operation is defined**: indices, shift counts and divisors are built in range (`integer`), an `int`
//!   overflows only where it wraps (`overflow`), and floats stay on a grid where nothing rounds (`float`).
//! - **Nothing races**: a lane has its own share of each resource that can be written (`resource`).
//! - **Lanes meet only where that is defined**, at every size of wave (`team`).
//! - **Mistakes show**: paths and final values are hashed into the output (`trace`).
//!
//! `features` is the table of all that can be built, and each case draws its own subset of it (`swarm`).
//!
//! ```
//! let case = hlslsmith_gen::from_seed(1, 0, &hlslsmith_gen::Options::default());
//! assert!(case.to_string().contains("main("));
//! ```
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod aggregate;
mod algebra;
mod attribute;
mod bit_field;
mod boolean;
mod branch;
mod call;
mod choices;
mod class;
mod counter;
mod declaration;
mod ending;
mod entry;
mod enumeration;
mod expression;
mod features;
mod float;
mod function;
mod generator;
mod inputs;
mod integer;
mod intrinsic;
mod loops;
mod matrix;
mod mutate;
mod options;
mod overflow;
mod packing;
mod place;
mod resource;
mod rounded;
mod scope;
mod shader;
mod sized;
mod skeleton;
mod spelling;
mod statement;
mod stats;
mod swarm;
mod team;
mod trace;
mod traits;
mod tree;
mod types;

use arbitrary::Unstructured;
use hlslsmith_hlsl::Case;

pub use features::Feature;
pub use mutate::{cross_over, mutate};
pub use options::{Features, Options, Size};
pub use skeleton::{Skeleton, Skeletons};
pub use stats::{Share, Stats};
pub use traits::Traits;

/// Builds a case from the front of `bytes`. Any bytes will do, and so will none.
pub fn generate(bytes: &mut Unstructured<'_>, options: &Options) -> Case {
    let choices = choices::Choices::new(std::mem::replace(bytes, Unstructured::new(&[])));
    let mut generator = generator::Generator::new(choices, options);
    let case = generator.case(options);
    *bytes = generator.choices.into_rest();
    case
}

/// Case number `index` of the campaign with this seed.
pub fn from_seed(seed: u64, index: u64, options: &Options) -> Case {
    generate(&mut Unstructured::new(&seed_bytes(seed, index, options.size)), options)
}

/// The bytes that [`from_seed`] hands to [`generate`]: a good start for a fuzzer's corpus.
pub fn seed_bytes(seed: u64, index: u64, size: Size) -> Vec<u8> {
    let campaign = fastrand::Rng::with_seed(seed).u64(..);
    let case = fastrand::Rng::with_seed(campaign ^ index).u64(..);
    choices::random_records(&mut fastrand::Rng::with_seed(case), size.limits().records)
}
