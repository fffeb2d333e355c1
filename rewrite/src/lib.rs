//! Changes a shader without changing its meaning.
//!
//! A [`Rewrite`] is a row of one `table`. Its rule looks at a node of the syntax, with what the `survey` knows of types
//! and effects, and gives an `edit` of the text. So comments and layout stay. Rules are right by construction, and a
//! [`Draft`] still holds each result to two checks:
//!
//! - With macros, the edit must give the same tree as it gives on the preprocessed text.
//! - The reference must compute the same on every input set, with no fewer words defined.
//!
//! ```
//! use hlslsmith_hlsl::Dialect;
//! use hlslsmith_rewrite::{Draft, Rewrite};
//!
//! let draft = Draft::from_text("int main() : SV_Target { int a = 1; a += 2; return a; }", Dialect::Fxc).unwrap();
//! let changed = draft.everywhere(Rewrite::named("compound").unwrap()).unwrap();
//! assert!(changed.text().contains("a = a + 2;"));
//! ```
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod draft;
mod edit;
mod effects;
mod layout;
mod meaning;
mod rules;
mod search;
mod survey;
mod table;
mod vary;

pub use draft::{Draft, Form, Refusal, Site};
pub use search::{Cure, Step, Test, smallest_cure};
pub use table::Rewrite;
pub use vary::Variant;
