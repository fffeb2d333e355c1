//! Tokens to the syntax tree, by recursive descent. This file holds the cursor and the limit on nesting.

mod declaration;
mod expression;
mod generic;
mod item;
mod literal;
mod names;
mod record;
mod resource;
mod statement;
mod words;

use rustc_hash::FxHashSet;

use self::names::{Meaning, Names};
pub(crate) use self::words::{feature_of_constant, is_idle_attribute};
use crate::error::{Result, invalid, unsupported};
use crate::lexer::{Lexer, Token, TokenKind};
use crate::syntax::{Expr, Function, Item, Name, Unit};
use crate::{CompileOptions, Dialect, Error, Sources, Span, limits};

/// [`parse_as`] fxc does.
pub fn parse(sources: &mut Sources) -> std::result::Result<Unit, Error> {
    parse_as(sources, Dialect::Fxc)
}

/// [`parse_with`] no options.
pub fn parse_as(sources: &mut Sources, dialect: Dialect) -> std::result::Result<Unit, Error> {
    parse_with(sources, dialect, &CompileOptions::default())
}

/// Preprocesses and parses the main file, adding the files that it includes to `sources`.
pub fn parse_with(
    sources: &mut Sources,
    dialect: Dialect,
    options: &CompileOptions,
) -> std::result::Result<Unit, Error> {
    let tokens = crate::preprocess::preprocess(sources, dialect, options)?;
    let mut parser = Parser::new(tokens);
    let items = parser.items()?;
    if parser.peek().kind == TokenKind::End { Ok(Unit { items }) } else { parser.expected("a type") }
}

/// Parses the condition of an `#if`.
pub(crate) fn lone_expression(tokens: Vec<Token>) -> Result<Expr> {
    let mut parser = Parser::new(tokens);
    let expression = parser.expression()?;
    if parser.peek().kind == TokenKind::End { Ok(expression) } else { parser.expected("an operator") }
}

/// Parses a function from the table of intrinsics, where `types` are names of types. Its spans are all the default.
pub(crate) fn built_in_function(text: &str, types: &[&str]) -> Function {
    let mut parser =
        Parser::new(Lexer::new(text, 0).map(|token| Token { span: Span::default(), ..token }).collect());
    types.iter().for_each(|&name| parser.names.declare(&name.into(), Meaning::Type));
    match parser.item() {
        Ok(Item::Function(function)) => function,
        _ => unreachable!("`{text}` is a function"),
    }
}

struct Parser {
    /// Ends with a [`TokenKind::End`].
    tokens: Vec<Token>,
    position: usize,
    names: Names,
    /// Counts towards [`limits::IMPORTS`].
    imported: usize,
    /// The next struct or function is a template.
    is_template_head: bool,
    /// The tokens that have lost a `>`, as they were.
    halved: Vec<(usize, Name)>,
    /// A `>` is no operator.
    is_in_angles: bool,
    /// The names that may follow `struct`.
    structs: FxHashSet<Name>,
    /// The level of the node being parsed.
    depth: usize,
    /// The structs, namespaces and templates around it.
    enclosures: usize,
    /// The level of the lowest leaf of the chain being parsed.
    deepest: usize,
}

impl Parser {
    fn new(mut tokens: Vec<Token>) -> Self {
        let end = tokens.last().map_or(0, |token| token.span.end);
        tokens.push(Token::new(TokenKind::End, Name::default(), Span::new(end, end)));
        Self {
            tokens,
            position: 0,
            names: Names::default(),
            imported: 0,
            halved: Vec::new(),
            is_template_head: false,
            is_in_angles: false,
            structs: FxHashSet::default(),
            depth: 0,
            enclosures: 0,
            deepest: 0,
        }
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.position]
    }

    fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn text(&self) -> &str {
        &self.peek().text
    }

    fn span(&self) -> Span {
        self.peek().span
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position - 1].span)
    }

    fn advance(&mut self) {
        self.position += 1;
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.text() == text;
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    #[cold]
    fn expected<T>(&self, what: &str) -> Result<T> {
        let Token { kind, text, span, .. } = self.peek();
        if let Some(Meaning::Unread(reason)) = self.names.get(text) {
            return Err((**reason).clone());
        }
        match (kind, words::unsupported_feature(text)) {
            (_, Some(feature)) => unsupported(feature, *span),
            _ if text == "'" => unsupported("character literals", *span),
            (TokenKind::End, _) => invalid(format!("expected {what}, found the end of the text"), *span),
            _ => invalid(format!("expected {what}, found `{}`", text.escape_debug()), *span),
        }
    }

    /// Any word, even a keyword.
    fn word(&mut self, what: &str) -> Result<Name> {
        if self.peek().kind != TokenKind::Word {
            return self.expected(what);
        }
        self.advance();
        Ok(self.tokens[self.position - 1].text.clone())
    }

    fn name(&mut self, what: &str) -> Result<Name> {
        if words::is_keyword(self.text()) { self.expected(what) } else { self.word(what) }
    }

    /// Items separated by commas, and then `close`.
    fn separated<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (mut items, outer) = (Vec::new(), std::mem::take(&mut self.is_in_angles));
        while !self.eat(close) {
            if !items.is_empty() {
                if !self.eat(",") {
                    return self.expected(&format!("`,` or `{close}`"));
                }
                if close == "}" && self.eat(close) {
                    break;
                }
            }
            items.push(item(self)?);
        }
        self.is_in_angles = outer;
        Ok(items)
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.names.scopes.open();
        let result = parse(self);
        self.names.scopes.close();
        result
    }

    /// Parses a child of the current node.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        limits::NESTING.check(self.depth, self.span())?;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Parses a struct, a namespace or a template, which take much more stack than other nodes.
    fn enclosed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::DEFINITIONS.check(self.enclosures + 1, self.span())?;
        self.enclosures += 1;
        let result = self.nested(parse);
        self.enclosures -= 1;
        result
    }

    /// Parses something like `a + b + c`, whose tree grows at the root and so gets deeper without recursion.
    fn chain<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = parse(self);
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Takes an operator that puts a new root above the chain so far.
    fn link(&mut self) -> Result<()> {
        self.deepest += 1;
        limits::NESTING.check(self.deepest, self.span())?;
        self.advance();
        Ok(())
    }
}
