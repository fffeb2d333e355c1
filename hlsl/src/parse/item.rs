//! What stands outside functions, and passing over an item that uses a feature which is not supported.

use super::names::Meaning;
use super::{Parser, words};
use crate::error::{Result, unsupported};
use crate::lexer::{Token, TokenKind, count_tokens};
use crate::preprocess::PACK_MATRIX;
use crate::syntax::{Attribute, ConstantBuffer, Declaration, Item, Name, Namespace, Unread};
use crate::{Error, ErrorKind, limits};

impl Parser {
    /// Up to a closing brace or the end.
    pub(super) fn items(&mut self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while !matches!(self.text(), "}" | "") {
            if self.eat(";") || self.assertion()? {
                continue;
            }
            let start = self.position;
            items.push(match self.item() {
                Err(reason) if reason.kind == ErrorKind::Unsupported => {
                    Item::Unread(self.pass_over(start, reason)?)
                }
                item => item?,
            });
        }
        Ok(items)
    }

    pub(super) fn item(&mut self) -> Result<Item> {
        let attributes = self.attributes()?;
        match self.text() {
            "single" if self.ahead(1).text == "cbuffer" => unsupported("effects", self.span()),
            "cbuffer" => self.constant_buffer(attributes).map(Item::ConstantBuffer),
            "namespace" => self.enclosed(Self::namespace).map(Item::Namespace),
            "template" => self.template().map(|template| Item::Template(Box::new(template))),
            PACK_MATRIX => self.pack_matrix().map(Item::Declaration),
            "using" => self.using().map(Item::Declaration),
            _ => {
                let head = self.declaration_head()?;
                if self.at_function() {
                    return self.function(attributes, head).map(Item::Function);
                }
                Ok(Item::Declaration(Declaration { attributes, ..self.declarators(head)? }))
            }
        }
    }

    /// Passes over a `_Static_assert`, which changes nothing that a shader computes.
    pub(super) fn assertion(&mut self) -> Result<bool> {
        let found = self.eat("_Static_assert");
        while found && !self.eat(";") {
            if self.peek().kind == TokenKind::End {
                return self.expected("`;`");
            }
            self.advance();
        }
        Ok(found)
    }

    fn namespace(&mut self) -> Result<Namespace> {
        let start = self.span();
        self.advance();
        let name = if self.text() == "{" { Name::default() } else { self.name("the namespace's name")? };
        if matches!(self.text(), "=" | "::") {
            return unsupported("this way to name a namespace", self.span());
        }
        self.expect("{")?;
        let items = self.scoped(|parser| {
            parser.import(&name)?;
            let items = parser.items()?;
            parser.names.keep_as_members(&name);
            Ok(items)
        })?;
        self.expect("}")?;
        if name.is_empty() {
            self.import(&name)?;
        }
        Ok(Namespace { name, items, span: self.since(start) })
    }

    pub(super) fn import(&mut self, owner: &str) -> Result<()> {
        self.imported += self.names.import(owner);
        limits::IMPORTS.check(self.imported, self.span())
    }

    fn constant_buffer(&mut self, attributes: Vec<Attribute>) -> Result<ConstantBuffer> {
        let start = self.span();
        self.advance();
        let name = self.name("the buffer's name")?;
        let registers = if self.eat(":") { vec![self.register()?] } else { Vec::new() };
        self.annotations()?;
        let (members, others) = self.members()?;
        if let Some(other) = others.first() {
            return unsupported("functions in a `cbuffer`", other.span());
        }
        Ok(ConstantBuffer { attributes, name, registers, members, span: self.since(start) })
    }

    /// Gives `reason` back if the item could matter though nothing mentions it.
    fn pass_over(&mut self, start: usize, reason: Error) -> Result<Unread> {
        self.halved.drain(..).rev().for_each(|(index, text)| self.tokens[index].text = text);
        let outline =
            Outline::of(&self.tokens[start..]).filter(Outline::is_idle).ok_or_else(|| reason.clone())?;
        let tokens = &self.tokens[start..start + outline.length];
        let text = tokens.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ");
        outline
            .names
            .iter()
            .for_each(|name| self.names.declare(name, Meaning::Unread(Box::new(reason.clone()))));
        (self.position, self.is_in_angles) = (start + outline.length, false);
        Ok(Unread { names: outline.names, text, reason, span: self.since(self.tokens[start].span) })
    }
}

/// What the brackets and a few words tell of an item.
#[derive(Default)]
struct Outline {
    length: usize,
    names: Vec<Name>,
    /// It is no uniform, so it moves no other.
    takes_no_room: bool,
    /// Its initialiser may run a function of the shader.
    may_call: bool,
}

impl Outline {
    fn is_idle(&self) -> bool {
        self.takes_no_room && !self.may_call
    }

    fn of(tokens: &[Token]) -> Option<Self> {
        let (mut outline, mut open) = (Self::default(), Vec::new());
        let (mut lists_names, mut needs_semicolon, mut in_value) = (false, false, false);
        for (index, pair) in tokens.windows(2).enumerate() {
            let (text, next) = (&*pair[0].text, &*pair[1].text);
            let is_outer = open.is_empty() || lists_names && open == ["{"];
            let is_name =
                pair[0].kind == TokenKind::Word && !words::is_keyword(text) && !words::is_type_word(text);
            match text {
                // A string that is not closed would swallow what is printed after it.
                _ if text.starts_with('"') && count_tokens(&format!("{text} ;")) != 2 => return None,
                "(" | "[" | "{" => open.push(text),
                ")" | "]" | "}" => _ = open.pop()?,
                "=" if is_outer => (in_value, needs_semicolon) = (true, needs_semicolon || open.is_empty()),
                "," | ";" if is_outer => in_value = false,
                _ if in_value => {
                    outline.may_call |= is_name && next == "(" && !crate::check::is_intrinsic(text)
                }
                // What follows a colon is a semantic or a base.
                _ if !is_outer || index > 0 && tokens[index - 1].text == ":" => {}
                "cbuffer" | "tbuffer" | "enum" => (lists_names, outline.takes_no_room) = (true, true),
                "struct" | "class" | "interface" => needs_semicolon = true,
                _ if words::takes_no_room(text) => outline.takes_no_room = true,
                _ if is_name && matches!(next, "(" | "[" | "{" | "}" | ";" | "," | ":" | "=") => {
                    outline.takes_no_room |= next == "(";
                    outline.names.push(text.into());
                }
                _ => {}
            }
            // A struct that declares no variable.
            outline.takes_no_room |= open.is_empty() && (text, next) == ("}", ";") && !in_value;
            if open.is_empty() && (text == ";" || text == "}" && !needs_semicolon && next != ";") {
                return Some(Self { length: index + 1, ..outline });
            }
        }
        None
    }
}
