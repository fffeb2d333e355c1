//! Macro expansion. A macro's result goes back in front of the input, and the macro is active until it is read.
//!
//! Tokens from a macro's body take the place of its use, so that errors point at the shader's own code.

use std::rc::Rc;

use compact_str::{ToCompactString, format_compact};

use super::definition::{Macro, Part};
use super::{Preprocessor, spell};
use crate::error::{Result, invalid};
use crate::lexer::{Lexer, Token, TokenKind};
use crate::{Span, limits};

#[derive(Default)]
pub(super) struct Input {
    /// The next comes last.
    pending: Vec<Pending>,
    /// The files follow what is pending.
    reads_files: bool,
    /// `defined` is an operator.
    is_condition: bool,
}

enum Pending {
    Token(Token),
    EndOf(Rc<Macro>),
}

impl Input {
    pub(super) fn files() -> Self {
        Self { reads_files: true, ..Self::default() }
    }

    pub(super) fn line(tokens: &[Token]) -> Self {
        Self { pending: tokens.iter().rev().cloned().map(Pending::Token).collect(), ..Self::default() }
    }

    pub(super) fn condition(tokens: &[Token]) -> Self {
        Self { is_condition: true, ..Self::line(tokens) }
    }
}

impl Preprocessor<'_> {
    /// `depth` counts the calls whose arguments this is.
    pub(super) fn expand(&mut self, mut input: Input, depth: usize) -> Result<Vec<Token>> {
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut input)? {
            let Some(definition) = self.macro_named(&token).cloned() else {
                output.push(self.built_in(token, &mut input)?);
                continue;
            };
            let Some(arguments) = self.arguments(&token, &definition, &mut input)? else {
                output.push(token);
                continue;
            };
            limits::MACRO_DEPTH.check(depth, token.span)?;
            let result = self.substitute(&definition, &arguments, token.span, depth)?;
            definition.is_active.set(true);
            input.pending.push(Pending::EndOf(definition));
            input.pending.extend(result.into_iter().rev().map(Pending::Token));
        }
        Ok(output)
    }

    fn macro_named(&self, token: &Token) -> Option<&Rc<Macro>> {
        (token.kind == TokenKind::Word && token.expands).then(|| self.macros.get(&token.text))?
    }

    fn next(&mut self, input: &mut Input) -> Result<Option<Token>> {
        loop {
            match input.pending.pop() {
                Some(Pending::EndOf(definition)) => definition.is_active.set(false),
                Some(Pending::Token(mut token)) => {
                    self.spend(1, token.span)?;
                    token.expands &= !self.macro_named(&token).is_some_and(|known| known.is_active.get());
                    return Ok(Some(token));
                }
                None if input.reads_files => return self.next_in_files(),
                None => return Ok(None),
            }
        }
    }

    fn built_in(&mut self, token: Token, input: &mut Input) -> Result<Token> {
        let number = match token.text.as_str() {
            "__LINE__" => {
                let shift = self.files.last().map_or(0, |file| file.line_shift);
                self.sources.line_number(token.span) as i64 + shift
            }
            "defined" if input.is_condition => self.defined(&token, input)?.into(),
            _ => return Ok(token),
        };
        Ok(Token { kind: TokenKind::Number, text: number.to_compact_string(), ..token })
    }

    fn defined(&mut self, operator: &Token, input: &mut Input) -> Result<bool> {
        let mut name = self.next(input)?;
        if name.as_ref().is_some_and(|open| open.text == "(") {
            name = self.next(input)?;
            if self.next(input)?.is_none_or(|close| close.text != ")") {
                return invalid("expected `defined(NAME)`", operator.span);
            }
        }
        self.is_defined(super::macro_name(operator, name.as_slice())?)
    }

    /// `None` if the macro is like a function but is not called.
    fn arguments(
        &mut self,
        name: &Token,
        called: &Macro,
        input: &mut Input,
    ) -> Result<Option<Vec<Vec<Token>>>> {
        let Some(arity) = called.arity else { return Ok(Some(Vec::new())) };
        let open = self.next(input)?;
        if open.as_ref().is_none_or(|open| open.text != "(") {
            input.pending.extend(open.map(Pending::Token));
            return Ok(None);
        }
        let (mut arguments, mut current, mut level) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(token) = self.next(input)? else {
                return invalid(format!("this call of `{}` is never closed", name.text), name.span);
            };
            match token.text.as_str() {
                ")" if level == 0 => break,
                "," if level == 0 && !(called.is_variadic && arguments.len() + 1 == arity) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => level += 1,
                ")" => level -= 1,
                _ => {}
            }
            current.push(token);
        }
        if arity > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if called.is_variadic && arguments.len() + 1 == arity {
            arguments.push(Vec::new());
        }
        if arguments.len() != arity {
            let message = format!("`{}` is given {} arguments, not {arity}", name.text, arguments.len());
            return invalid(message, name.span);
        }
        Ok(Some(arguments))
    }

    fn substitute(
        &mut self,
        called: &Macro,
        arguments: &[Vec<Token>],
        span: Span,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let is_paste = |index: usize| matches!(called.body.get(index), Some(Part::Paste));
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        // `##` with an empty argument on one side leaves the other side alone.
        let (mut output, mut has_left) = (Vec::<Token>::new(), false);
        for (index, part) in called.body.iter().enumerate() {
            let joins_left = index > 0 && is_paste(index - 1);
            let made;
            let mut tokens = match *part {
                Part::Paste => &[],
                Part::Token(ref token) => {
                    made = [Token { span, ..token.clone() }];
                    &made[..]
                }
                Part::Quoted(which) => {
                    made = [self.quote(&arguments[which], span)?];
                    &made
                }
                Part::Argument(which) if joins_left || is_paste(index + 1) => &arguments[which],
                Part::Argument(which) => match &mut expanded[which] {
                    Some(tokens) => tokens,
                    empty => empty.insert(self.expand(Input::line(&arguments[which]), depth + 1)?),
                },
            };
            self.spend(1 + tokens.iter().map(weight).sum::<usize>(), span)?;
            let pastes = joins_left && has_left;
            has_left = !tokens.is_empty() || (has_left && (joins_left || is_paste(index)));
            if let (true, [right, rest @ ..]) = (pastes, tokens) {
                let left = output.pop().expect("something stands on the left");
                self.spend(weight(&left), span)?;
                let text = format_compact!("{}{}", left.text, right.text);
                output.extend(Lexer::new(&text, 0).map(|token| Token { span, ..token }));
                (tokens, has_left) = (rest, !output.is_empty());
            }
            output.extend_from_slice(tokens);
        }
        Ok(output)
    }

    fn quote(&mut self, argument: &[Token], span: Span) -> Result<Token> {
        self.spend(argument.iter().map(weight).sum(), span)?;
        let text = format_compact!("\"{}\"", spell(argument).replace('"', "\\\""));
        Ok(Token::new(TokenKind::String, text, span))
    }
}

/// A long token counts as several, since pasting can double its length at every step.
fn weight(token: &Token) -> usize {
    1 + token.text.len() / 32
}
