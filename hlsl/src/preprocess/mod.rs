//! Sources to the tokens that the parser reads.

use crate::error::Result;
use crate::lexer::{Lexer, Token};
use crate::{Sources, Span, limits};

pub(crate) fn preprocess(sources: &mut Sources) -> Result<Vec<Token>> {
    limits::SOURCE.check(sources.text().len(), Span::default())?;
    Ok(Lexer::new(sources.text(), 0).collect())
}
