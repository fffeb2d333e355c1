//! The last step: short names in order of declaration, so that equal shaders become equal texts.

use hlslsmith_hlsl::syntax::{Expr, ExprKind, Name, TypeName, Unit};
use rustc_hash::FxHashMap;

use crate::tidy::ENTRY_POINT;
use crate::tree::{Node, NodeMut, rewrite, walk};

/// The letters of each class of name. No two classes share one, and no field looks like a swizzle.
const VARIABLES: &str = "abcdeijkpqstuv";
const FUNCTIONS: &str = "fgh";
const FIELDS: &str = "mno";
const TYPES: &str = "STUV";
const BUFFERS: &str = "BC";

#[derive(Default)]
struct Renaming {
    names: FxHashMap<Name, Name>,
    counts: FxHashMap<&'static str, usize>,
}

impl Renaming {
    fn declare(&mut self, old: &Name, letters: &'static str) {
        if old == ENTRY_POINT || self.names.contains_key(old) {
            return;
        }
        let count = self.counts.entry(letters).or_default();
        let (lap, index) = (*count / letters.len(), *count % letters.len());
        *count += 1;
        let letter = &letters[index..=index];
        self.names
            .insert(old.clone(), if lap == 0 { letter.into() } else { format!("{letter}{lap}").into() });
    }
}

pub(crate) fn rename(unit: &mut Unit) {
    let mut renaming = Renaming::default();
    // A name that could be a swizzle stays if a field has it, since `v.x` does not show which it is.
    let mut fields = FxHashMap::default();
    walk(&*unit, &mut |node| match node {
        Node::Buffer(buffer) => renaming.declare(&buffer.name, BUFFERS),
        Node::Function(function) => renaming.declare(&function.name, FUNCTIONS),
        Node::Declarator(declarator) => renaming.declare(&declarator.name, VARIABLES),
        Node::Type(TypeName::Struct(definition)) => {
            definition.name.iter().for_each(|name| renaming.declare(name, TYPES));
            for field in definition.fields.iter().flat_map(|field| &field.declarators) {
                if field.name.len() <= 4 && field.name.chars().all(|letter| "xyzwrgba".contains(letter)) {
                    fields.insert(field.span, None);
                } else {
                    renaming.declare(&field.name, FIELDS);
                    fields.insert(field.span, Some(field.name.clone()));
                }
            }
        }
        _ => {}
    });
    let is_renamed_field = |name: &Name| fields.values().flatten().any(|field| field == name);
    rewrite(unit, &mut |node| {
        let name = match node {
            NodeMut::Buffer(buffer) => &mut buffer.name,
            NodeMut::Function(function) => &mut function.name,
            NodeMut::Declarator(each) if fields.get(&each.span) != Some(&None) => &mut each.name,
            NodeMut::Type(TypeName::Named(name))
            | NodeMut::Expr(Expr { kind: ExprKind::Name(name) | ExprKind::Call(name, _), .. }) => name,
            NodeMut::Expr(Expr { kind: ExprKind::Member(_, name), .. }) if is_renamed_field(name) => name,
            NodeMut::Type(TypeName::Struct(definition)) => match &mut definition.name {
                Some(name) => name,
                None => return,
            },
            _ => return,
        };
        if let Some(new) = renaming.names.get(name) {
            name.clone_from(new);
        }
    });
}
