//! The last step: short names in order of declaration, so that equal shaders become equal texts.

use hlslsmith_hlsl::Case;
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Name, TypeName, Unit};
use hlslsmith_hlsl::walk::{Names, Node, NodeMut, mention, nodes, rewrite, walk};
use rustc_hash::FxHashMap;

/// The letters of each class of name. No two classes share one, and no field looks like a swizzle.
const VARIABLES: &str = "abcdeijkpqstuv";
const FUNCTIONS: &str = "fgh";
const FIELDS: &str = "mno";
const TYPES: &str = "STUV";
const BUFFERS: &str = "BC";

#[derive(Default)]
struct Renaming {
    /// The names that stay, and that nothing else may take.
    kept: Names,
    names: FxHashMap<Name, Name>,
    counts: FxHashMap<&'static str, usize>,
}

impl Renaming {
    fn declare(&mut self, old: &Name, letters: &'static str) {
        while !self.kept.contains(old) && !self.names.contains_key(old) {
            let count = self.counts.entry(letters).or_default();
            let (lap, index) = (*count / letters.len(), *count % letters.len());
            *count += 1;
            let letter = &letters[index..=index];
            let new: Name = if lap == 0 { letter.into() } else { format!("{letter}{lap}").into() };
            if !self.kept.contains(&new) {
                self.names.insert(old.clone(), new);
            }
        }
    }
}

/// The names of methods, templates and namespaces, and all that a path leads to.
fn fixed_names(unit: &Unit) -> Names {
    let mut names = Names::from_iter([Name::default()]);
    walk(unit, &mut |node| match node {
        Node::Path(path) => mention(path, &mut names),
        Node::Function(function) if function.name.contains("::") => {
            names.extend(function.name.split("::").map(Name::from))
        }
        Node::Template(template) => names.extend(template.parameters.iter().map(|each| each.name.clone())),
        Node::Namespace(namespace) => _ = names.insert(namespace.name.clone()),
        Node::Unread(unread) => names.extend(unread.text.split(' ').map(Name::from)),
        Node::Type(TypeName::Enum(definition)) => names.extend(definition.name.clone()),
        Node::Type(TypeName::Struct(definition)) => {
            let methods = definition.methods.iter().flat_map(nodes);
            names.extend(
                methods.filter_map(
                    |node| if let Node::Function(it) = node { Some(it.name.clone()) } else { None },
                ),
            );
        }
        _ => {}
    });
    names
}

/// The entry point keeps its name too.
pub(crate) fn rename(case: &mut Case, mut kept: Names) {
    kept.extend(fixed_names(&case.unit));
    kept.insert(case.options.entry_point().name.into());
    let (unit, mut renaming) = (&mut case.unit, Renaming { kept, ..Renaming::default() });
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
                    fields.insert(field.id(), None);
                } else {
                    renaming.declare(&field.name, FIELDS);
                    fields.insert(field.id(), Some(field.name.clone()));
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
            NodeMut::Declarator(each) if fields.get(&each.id()) != Some(&None) => &mut each.name,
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
    for given in case.inputs.iter_mut().flat_map(|set| &mut set.contents) {
        let renamed = |part: &str| {
            let (name, indices) = part.split_at(part.find('[').unwrap_or(part.len()));
            format!("{}{indices}", renaming.names.get(name).map_or(name, Name::as_str))
        };
        given.name = given.name.split('.').map(renamed).collect::<Vec<_>>().join(".");
    }
}
