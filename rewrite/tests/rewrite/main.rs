//! Rewrites through their public interface.

mod examples;
mod generated;
mod search;
mod text;

use hlslsmith_hlsl::Dialect;
use hlslsmith_rewrite::{Draft, Rewrite};

fn draft(text: &str) -> Draft {
    Draft::from_text(text, Dialect::Fxc).unwrap()
}

fn named(name: &str) -> Rewrite {
    Rewrite::named(name).unwrap()
}
