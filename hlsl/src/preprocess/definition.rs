//! What a `#define` line says.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::error::{Result, invalid};
use crate::lexer::{Token, TokenKind};

pub(super) struct Macro {
    /// The number of parameters, if it is like a function.
    pub(super) arity: Option<usize>,
    /// The last parameter is `...`.
    pub(super) is_variadic: bool,
    pub(super) body: Vec<Part>,
    /// Its expansion is being read, so its name does not expand again.
    pub(super) is_active: Cell<bool>,
}

pub(super) enum Part {
    Token(Token),
    Argument(usize),
    /// `#parameter`.
    Quoted(usize),
    /// `##`.
    Paste,
}

impl Macro {
    /// `line` is what follows the name.
    pub(super) fn new(line: &[Token]) -> Result<Self> {
        let (parameters, body) = match line.first() {
            Some(open) if open.text == "(" && !open.follows_space => {
                let Some(close) = line.iter().position(|token| token.text == ")") else {
                    return invalid("this list of parameters is never closed", open.span);
                };
                (Some(parameters(&line[1..=close])?), &line[close + 1..])
            }
            _ => (None, line),
        };
        if let Some(paste) = [body.first(), body.last()].into_iter().flatten().find(|end| end.text == "##") {
            return invalid("`##` needs something on both sides", paste.span);
        }
        let parameter = |token: &Token| parameters.as_ref()?.get(token.text.as_str()).copied();
        let (mut parts, mut tokens) = (Vec::new(), body.iter());
        while let Some(token) = tokens.next() {
            parts.push(match token.text.as_str() {
                "##" => Part::Paste,
                "#" if parameters.is_some() => match tokens.next().and_then(parameter) {
                    Some(index) => Part::Quoted(index),
                    None => return invalid("`#` must be followed by a parameter", token.span),
                },
                _ => parameter(token).map_or_else(|| Part::Token(token.clone()), Part::Argument),
            });
        }
        Ok(Self {
            arity: parameters.as_ref().map(FxHashMap::len),
            is_variadic: parameters.is_some_and(|names| names.contains_key("__VA_ARGS__")),
            body: parts,
            is_active: Cell::new(false),
        })
    }
}

/// Numbers the names in `list`, which ends with its `)`.
fn parameters(list: &[Token]) -> Result<FxHashMap<&str, usize>> {
    let mut names = FxHashMap::default();
    for pair in list.chunks(2).filter(|_| list.len() > 1) {
        let name = match pair {
            [dots, close] if dots.text == "..." && close.text == ")" => "__VA_ARGS__",
            [name, next] if name.kind == TokenKind::Word && matches!(next.text.as_str(), "," | ")") => {
                &name.text
            }
            _ => return invalid("expected a parameter, and then `,` or `)`", pair[0].span),
        };
        if names.insert(name, names.len()).is_some() {
            return invalid(format!("the parameter `{name}` is declared twice"), pair[0].span);
        }
    }
    Ok(names)
}
