//! `lit`'s conditions over the features of a configuration, such as `Clang && (Metal || !Vulkan)`.

use anyhow::{Context, Result, ensure};

const DEEPEST: usize = 64;

struct Reader<'a> {
    rest: &'a str,
    has: &'a dyn Fn(&str) -> bool,
}

pub(crate) fn holds(condition: &str, has: &dyn Fn(&str) -> bool) -> Result<bool> {
    let mut reader = Reader { rest: condition, has };
    let value = reader.any(0).and_then(|value| {
        ensure!(reader.rest.trim().is_empty(), "expected `&&` or `||`");
        Ok(value)
    });
    value.with_context(|| format!("in the condition `{condition}`"))
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self, depth: usize) -> Result<bool> {
        let (mut any, mut all) = (false, self.term(depth)?);
        loop {
            if self.eat("&&") {
                all &= self.term(depth)?;
            } else if self.eat("||") {
                (any, all) = (any | all, self.term(depth)?);
            } else {
                return Ok(any | all);
            }
        }
    }

    fn term(&mut self, depth: usize) -> Result<bool> {
        ensure!(depth < DEEPEST, "it is nested more than {DEEPEST} deep");
        if self.eat("!") {
            return Ok(!self.term(depth + 1)?);
        }
        if self.eat("(") {
            let value = self.any(depth + 1)?;
            ensure!(self.eat(")"), "expected `)`");
            return Ok(value);
        }
        let (text, name) =
            (self.rest.trim_start(), |letter: char| !letter.is_whitespace() && !"&|!()".contains(letter));
        let feature;
        (feature, self.rest) = text.split_at(text.find(|letter| !name(letter)).unwrap_or(text.len()));
        ensure!(!feature.is_empty(), "expected a feature");
        Ok(matches!(feature, "*" | "true") || (self.has)(feature))
    }
}
