//! Shrinks a shader while a caller's predicate holds.
//!
//! The reducer knows nothing of compilers. Running the predicate is the cost that matters, so everything that
//! is free comes first: a candidate must be smaller than the best so far, valid, and defined and finished on
//! the reference. The result is the same whatever the number of jobs.
//!
//! `edits` proposes changes, `tidy` removes what each leaves unused, `health` refuses those that break the
//! shader, `descent` decides what to try next and `search` runs the predicate.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod cost;
mod descent;
mod edits;
mod header;
mod health;
mod objection;
mod rename;
mod search;
mod shader;
mod text;
mod tidy;
mod zeros;

use std::ops::ControlFlow;

use hlslsmith_hlsl::{Case, Dialect};

use crate::descent::Descent;
pub use crate::health::Examined;
use crate::search::Search;

/// Whether a text is interesting. It may come with what the reducer has already found out about it.
pub type Test<'a> = &'a (dyn Fn(&str, Option<Examined>) -> bool + Sync);

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The dialect in which every candidate must be valid and defined.
    pub dialect: Dialect,
    /// Variables without an initialiser are zero, so reading them is allowed. The result relies on that only
    /// if the predicate does.
    pub zero_init: bool,
    /// How many candidates are tested at once.
    pub jobs: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { dialect: Dialect::Fxc, zero_init: false, jobs: 1 }
    }
}

/// Where a reduction stands.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The smallest interesting text so far.
    pub text: &'a str,
    pub tokens: usize,
    /// Runs of the predicate so far.
    pub tests: usize,
    /// `text` is new since the last report.
    pub improved: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduced {
    pub text: String,
    pub tokens: usize,
    /// Runs of the predicate, speculative ones included.
    pub tests: usize,
    /// The progress callback ended the reduction early.
    pub stopped: bool,
    /// The predicate holds for a shader that does nothing, so it probably asks too little.
    pub empty_is_interesting: bool,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the input does not pass the test, so there is nothing to reduce")]
    NotInteresting,
    #[error("the input is not a valid shader: {}", .0.message)]
    Invalid(hlslsmith_hlsl::Error),
}

/// Shrinks `case` while `test` holds for its whole text.
///
/// `test` sees only shaders that are as well defined as `case`, and none twice. `progress` is called after
/// every candidate once `case` has passed the test, and may end the reduction with its best result.
pub fn reduce(
    case: &Case,
    settings: &Settings,
    test: Test<'_>,
    progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Reduced, Error> {
    let descent = Descent::new(case, settings).map_err(Error::Invalid)?;
    let mut search = Search::start(case.to_string(), &case.idle(), settings.jobs, test, progress)?;
    descent.run(&mut search);
    Ok(search.finish())
}

/// Shrinks any text by lines, brackets and tokens, for files that the parser cannot read.
///
/// Nothing is known about the candidates that `test` sees.
pub fn reduce_text(
    text: &str,
    jobs: usize,
    test: Test<'_>,
    progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Reduced, Error> {
    let mut search = Search::start(text.to_owned(), "", jobs, test, progress)?;
    text::reduce(&mut search);
    Ok(search.finish())
}
