//! Templates, their arguments, and paths.

use std::fmt::{self, Display, Formatter, Write};

use super::{expression, separated};
use crate::syntax::{Argument, Item, Modifier, Path, Segment, Template, TemplateParameter};

/// Arguments in angle brackets, or nothing.
pub(super) struct Angled<'a>(pub(super) &'a Option<Vec<Argument>>);

impl Display for Angled<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(arguments) = self.0 else { return Ok(()) };
        f.write_char('<')?;
        let texts: Vec<String> = arguments.iter().map(Argument::to_string).collect();
        separated(f, &texts)?;
        // Older compilers take `>>` for a shift.
        f.write_str(if texts.last().is_some_and(|last| last.ends_with('>')) { " >" } else { ">" })
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(ty) => ty.fmt(f),
            Self::Value(value) => expression::in_angles(f, value),
        }
    }
}

impl Display for Segment {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, Angled(&self.arguments))
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.says_typename { "typename " } else { "" })?;
        f.write_str(if self.is_global { "::" } else { "" })?;
        self.owners.iter().try_for_each(|owner| write!(f, "{owner}::"))?;
        self.last.fmt(f)
    }
}

impl Display for TemplateParameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.ty {
            Some(ty) => write!(f, "{ty} {}", self.name),
            None => write!(f, "typename {}", self.name),
        }?;
        self.default.iter().try_for_each(|default| write!(f, " = {default}"))
    }
}

impl Display for Template {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("template<")?;
        separated(f, &self.parameters)?;
        f.write_str("> ")?;
        match (&self.item, self.subject()) {
            (Item::Declaration(alias), Some((name, _))) if alias.modifiers.contains(&Modifier::Typedef) => {
                write!(f, "using {name} = {};", alias.ty)
            }
            (item, _) => item.fmt(f),
        }
    }
}
