//! The words and numbers of one line, in all the ways that vkd3d's releases have spelt them.

use anyhow::{Context, Result, bail};

/// What is left of a line.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(pub(super) &'a str);

impl<'a> Words<'a> {
    /// Takes `phrase` if it comes next. Each of its spaces may be written as a hyphen.
    pub(super) fn eat(&mut self, phrase: &str) -> bool {
        let mut rest = self.0;
        for word in phrase.split(' ') {
            let next = rest.trim_start().trim_start_matches('-').strip_prefix(word);
            match next
                .filter(|next| !next.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_'))
            {
                Some(next) => rest = next,
                None => return false,
            }
        }
        self.0 = rest;
        true
    }

    /// Takes the first of these phrases that comes next.
    pub(super) fn one_of<T: Copy>(&mut self, table: &[(&'static str, T)]) -> Option<(&'static str, T)> {
        table.iter().copied().find(|(phrase, _)| self.eat(phrase))
    }

    pub(super) fn three_of<T: Copy>(&mut self, table: &[(&'static str, T)]) -> Option<[T; 3]> {
        Some([self.one_of(table)?.1, self.one_of(table)?.1, self.one_of(table)?.1])
    }

    /// A comment ends the line.
    pub(super) fn word(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start();
        let word;
        (word, self.0) = text.split_at(text.find([' ', '\t', '(', '%', '#', ';']).unwrap_or(text.len()));
        (!word.is_empty()).then_some(word)
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        count(self.word().context("expected a number")?)
    }

    /// The number of `rtv 1` or `rtv-1`.
    pub(super) fn slot(&mut self) -> Result<u32> {
        self.0 = self.0.trim_start_matches('-');
        Ok(self.count()? as u32)
    }

    /// What stands between the parentheses that come next.
    pub(super) fn parenthesised(&mut self) -> Result<&'a str> {
        let inside;
        (inside, self.0) = (self.0.trim_start().strip_prefix('(').context("expected `(`")?.split_once(')'))
            .context("expected `)`")?;
        Ok(inside)
    }

    pub(super) fn list(&mut self) -> Result<Vec<&'a str>> {
        Ok(self.parenthesised()?.split(',').map(str::trim).collect())
    }

    pub(super) fn rest(mut self) -> Vec<&'a str> {
        std::iter::from_fn(|| self.word()).collect()
    }
}

pub(super) fn count(text: &str) -> Result<usize> {
    Ok(text.parse::<u32>().ok().with_context(|| format!("`{text}` is not a count"))? as usize)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    F32,
    I32,
    U32,
    F64,
    /// Signed or not.
    I64,
}

impl Number {
    /// One word for each of `texts`, or two, the low one first.
    pub(super) fn words(self, texts: &[&str]) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        for text in texts {
            let bits = match self {
                Self::F32 => float::<f32>(text).map(|value| value.to_bits().into()),
                Self::F64 => float::<f64>(text).map(f64::to_bits),
                Self::I32 | Self::U32 => integer(text, 32),
                Self::I64 => integer(text, 64),
            };
            let Some(bits) = bits else { bail!("`{text}` is not a number of this type") };
            words.push(bits as u32);
            words.extend(self.is_wide().then_some((bits >> 32) as u32));
        }
        Ok(words)
    }

    pub(super) fn is_wide(self) -> bool {
        matches!(self, Self::F64 | Self::I64)
    }
}

fn float<T: std::str::FromStr>(text: &str) -> Option<T> {
    // C reads a whole number in hexadecimal as its value.
    if let Some(hex) = text.strip_prefix("0x") {
        return u64::from_str_radix(hex, 16).ok()?.to_string().parse().ok();
    }
    text.parse().or_else(|_| text.trim_end_matches('f').parse()).ok()
}

/// As C reads it, with `0x` for hexadecimal and `0` for octal.
fn integer(text: &str, bits: u32) -> Option<u64> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let magnitude = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let magnitude = magnitude.ok().filter(|magnitude| magnitude.leading_zeros() >= 64 - bits)?;
    Some(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}
