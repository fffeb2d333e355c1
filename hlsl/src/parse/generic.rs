//! Templates, their arguments, and paths such as `Table<int>::size`.

use super::Parser;
use super::names::Meaning;
use crate::error::{Result, invalid, unsupported};
use crate::lexer::TokenKind;
use crate::syntax::{
    Argument, Expr, ExprKind, Item, Literal, Path, Segment, Template, TemplateParameter, TypeName,
};
use crate::{Matrix, Scalar, limits};

impl Parser {
    pub(super) fn template(&mut self) -> Result<Template> {
        let start = self.span();
        self.expect("template")?;
        self.expect("<")?;
        let (parameters, item) = self.scoped(|parser| {
            let parameters = parser.angled(Self::template_parameter)?;
            parser.is_template_head = true;
            let item = parser.enclosed(Self::item);
            parser.is_template_head = false;
            Ok((parameters, item?))
        })?;
        let template = Template { parameters, item, span: self.since(start) };
        let Some((name, _)) = template.subject() else { return unsupported("this kind of template", start) };
        let is_function = matches!(template.item, Item::Function(_));
        self.names.declare(name, if is_function { Meaning::FunctionTemplate } else { Meaning::TypeTemplate });
        Ok(template)
    }

    fn template_parameter(&mut self) -> Result<TemplateParameter> {
        if self.text() == "template" {
            return unsupported("templates as parameters of templates", self.span());
        }
        let is_type =
            matches!(self.text(), "typename" | "class") && !matches!(&*self.ahead(2).text, "::" | "<");
        let ty = if is_type { self.word("a keyword").map(|_| None)? } else { Some(self.type_name()?) };
        let name =
            if self.peek().kind == TokenKind::Word { self.name("a name")? } else { Default::default() };
        self.names.declare(&name, if is_type { Meaning::Type } else { Meaning::Value });
        Ok(TemplateParameter { ty, name, default: self.eat("=").then(|| self.argument()).transpose()? })
    }

    /// Items separated by commas, and then a `>`.
    fn angled<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let outer = std::mem::replace(&mut self.is_in_angles, true);
        let mut items = Vec::new();
        while !self.text().starts_with('>') {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.nested(&item)?);
            limits::TEMPLATE_ARGUMENTS.check(items.len(), self.span())?;
        }
        self.is_in_angles = outer;
        self.close_angle().map(|()| items)
    }

    pub(super) fn template_arguments(&mut self) -> Result<Option<Vec<Argument>>> {
        self.eat("<").then(|| self.angled(Self::argument)).transpose()
    }

    pub(super) fn argument(&mut self) -> Result<Argument> {
        if self.starts_type(0) {
            self.type_with_lengths().map(Argument::Type)
        } else {
            self.assignment().map(Argument::Value)
        }
    }

    /// Takes a `>`, which may be the start of a `>>` or a `>=`.
    pub(super) fn close_angle(&mut self) -> Result<()> {
        match self.text().strip_prefix('>') {
            Some(rest) if !rest.is_empty() => {
                let rest = rest.into();
                self.halved
                    .push((self.position, std::mem::replace(&mut self.tokens[self.position].text, rest)));
            }
            _ => self.expect(">")?,
        }
        Ok(())
    }

    /// Whether the name `distance` tokens ahead is more than one word.
    pub(super) fn is_path(&self, distance: usize) -> bool {
        let (first, second) = (&self.ahead(distance).text, &self.ahead(distance + 1).text);
        first == "::"
            || first == "typename"
            || second == "::"
            || second == "<" && is_template(self.names.get(first))
    }

    /// If a path to a type starts `distance` tokens ahead, the distance to the token after it.
    pub(super) fn type_path_end(&self, mut distance: usize) -> Option<usize> {
        let says_typename = self.ahead(distance).text == "typename";
        distance += usize::from(says_typename);
        distance += usize::from(self.ahead(distance).text == "::");
        let mut owner = None;
        loop {
            let name = &self.ahead(distance).text;
            let meaning = owner.map_or(self.names.get(name), |owner| self.names.member(owner, name));
            distance += 1;
            if is_template(meaning) && self.ahead(distance).text == "<" {
                distance = self.angles_end(distance)?;
            }
            if self.ahead(distance).text != "::" {
                return (says_typename || matches!(meaning, Some(Meaning::Type | Meaning::TypeTemplate)))
                    .then_some(distance);
            }
            (owner, distance) = (Some(name.as_str()), distance + 1);
        }
    }

    /// The distance to the token after the `>` that closes the `<` at `distance`, or to a `>>` that also closes more.
    pub(super) fn angles_end(&self, start: usize) -> Option<usize> {
        let (mut angles, mut brackets) = (0isize, 0isize);
        (start..start + limits::NESTING.maximum * 8).find_map(|distance| {
            match &*self.ahead(distance).text {
                ";" | "{" | "" => return Some(None),
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets -= 1,
                "<" if brackets == 0 => angles += 1,
                closer @ (">" | ">>") if brackets == 0 => angles -= closer.len() as isize,
                _ => {}
            }
            (angles <= 0).then_some(Some(distance + usize::from(angles == 0)))
        })?
    }

    pub(super) fn path(&mut self) -> Result<Path> {
        let (says_typename, is_global) = (self.eat("typename"), self.eat("::"));
        let mut owners: Vec<Segment> = Vec::new();
        loop {
            let (says_template, span) = (!owners.is_empty() && self.eat("template"), self.span());
            let name = self.name("a name")?;
            let meaning =
                owners.last().map_or(self.names.get(&name), |owner| self.names.member(&owner.name, &name));
            if let Some(Meaning::Unread(reason)) = meaning {
                return Err((**reason).clone());
            }
            let arguments =
                if says_template || is_template(meaning) { self.template_arguments()? } else { None };
            let last = Segment { name, arguments };
            if !self.eat("::") {
                return Ok(Path { says_typename, is_global, owners, last });
            }
            if owners.len() == limits::TYPE_DEPTH.maximum {
                return invalid("this name has too many parts", span);
            }
            owners.push(last);
        }
    }

    /// `vector<T, N>` or `matrix<T, R, C>`. Where the arguments are not plain, it stays a template.
    pub(super) fn shaped_type(&mut self) -> Result<TypeName> {
        let (name, arguments) = (self.word("a type")?, self.template_arguments()?);
        let side = |argument: &Argument| match argument {
            Argument::Value(Expr {
                kind: ExprKind::Literal(Literal::Int { value: side @ 1..=4, .. }),
                ..
            }) => Some(*side as u8),
            _ => None,
        };
        let plain = match arguments.as_deref().unwrap_or_default() {
            [] => Some((Scalar::Float, Vec::new())),
            [Argument::Type(TypeName::Scalar(scalar)), sides @ ..] => {
                Some(*scalar).zip(sides.iter().map(side).collect())
            }
            _ => None,
        };
        Ok(match (&*name, plain.as_ref().map(|(scalar, sides)| (*scalar, &sides[..]))) {
            ("vector", Some((scalar, []))) => TypeName::Vector(scalar, 4),
            ("vector", Some((scalar, &[width]))) => TypeName::Vector(scalar, width),
            ("matrix", Some((scalar, []))) => TypeName::Matrix(scalar, Matrix::new(4, 4)),
            ("matrix", Some((scalar, &[rows, columns]))) => {
                TypeName::Matrix(scalar, Matrix::new(rows, columns))
            }
            _ => TypeName::Path(Box::new(Segment { name, arguments }.into())),
        })
    }
}

fn is_template(meaning: Option<&Meaning>) -> bool {
    matches!(meaning, Some(Meaning::TypeTemplate | Meaning::FunctionTemplate))
}
