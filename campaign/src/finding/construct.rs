//! What a shader is made of, by name, and how much each construct says about a bug that needs it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use hlslsmith_gen::Traits;
use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::typed::{Expr, ExprKind, Program, Stmt};
use hlslsmith_machine::{Resource, Shape};

pub(crate) type Constructs = BTreeSet<String>;

/// What a reduced shader often has only to make a loop end or a value show, whatever the bug.
const SCAFFOLDING: &str = "if; else; constant condition; loop; endless loop; loop on false; body that always leaves; \
    loop in loop; loop three deep; [loop]; break; early return; return in loop; dead code; store in loop condition; \
    store as operand; declaration without value; static; array; struct; part of computed value; buffer read; call; \
    call in loop; loop in function; call in loop condition; out argument; inout argument; truncation; aggregate cast; \
    conversion to float; float operation; negation; !; %; &&; ||; ?:; any; comma; vertex; resource store in loop; \
    store to a resource";

/// A stage after the front end sees the same store, whatever the resource and the place in it. A front end does not.
const RESOURCE_STORE: &str = "store to a resource";

/// Stand between the two parts of a nesting's name, and in the name of no trait.
const OF: &str = " of a ";
const INSIDE: &str = " inside a ";

/// Its notable traits, the intrinsics that those do not tell apart, and how its expressions nest.
pub(crate) fn of(program: &Program) -> Constructs {
    let mut constructs = of_traits(Traits::of(program));
    let resources = &program.interface.resources;
    let is_twin = |(at, one): (usize, &Resource)| {
        let is_alike = |other: &Resource| {
            (other.shape, other.is_writable, &other.element) == (one.shape, one.is_writable, &one.element)
        };
        one.count > 1 || resources[..at].iter().any(is_alike)
    };
    // A mistake in binding shows only where there is something to mistake a resource for.
    constructs.extend(resources.iter().enumerate().any(is_twin).then(|| "two like resources".into()));
    let own = program.functions.iter().filter(|function| !function.is_intrinsic);
    let mut statements: Vec<&Stmt> =
        own.flat_map(|function| &function.body).chain(&program.statics).collect();
    while let Some(statement) = statements.pop() {
        statements.extend(statement.children());
        for expression in statement.expressions() {
            expression.walk(&mut |expression| note(program, expression, &mut constructs));
        }
    }
    constructs
}

pub(crate) fn of_traits(traits: Traits) -> Constructs {
    traits.notable().names().map(Into::into).collect()
}

fn note(program: &Program, expression: &Expr, constructs: &mut Constructs) {
    let shape = expression.ty.innermost().resource().map(|resource| resource.kind.shape);
    match &expression.kind {
        ExprKind::Call(id, _) if program.functions[id.0].is_intrinsic => {
            constructs.insert(match program.functions[id.0].name.as_str() {
                // The checker spells out bit-fields with these.
                "GetBits" | "SetBits" => "bit-field".into(),
                name => format!("{name}()"),
            });
        }
        ExprKind::Binary(_, left, right) if [left, right].iter().all(|it| is_truth(unconverted(it))) => {
            constructs.insert(format!("binary operation{OF}bool"));
        }
        ExprKind::Assign(place, _) | ExprKind::Compound(_, place, _) | ExprKind::Step(_, place)
            if is_in_resource(place) =>
        {
            _ = constructs.insert(RESOURCE_STORE.into())
        }
        ExprKind::Access(access, ..) if access.writes() => _ = constructs.insert(RESOURCE_STORE.into()),
        ExprKind::Variable(_) if shape == Some(Shape::Structured) => {
            _ = constructs.insert("structured buffer".into())
        }
        _ => {}
    }
    let Some(outer) = noun(program, expression) else { return };
    let is_part =
        matches!(expression.kind, ExprKind::Index(..) | ExprKind::Member(..) | ExprKind::Swizzle(..));
    let has_subject = is_part
        || matches!(expression.kind, ExprKind::Assign(..) | ExprKind::Compound(..) | ExprKind::Step(..));
    let mut children = expression.children();
    // The subject comes first, in whatever order the children run.
    if let ExprKind::Index(subject, other)
    | ExprKind::Assign(subject, other)
    | ExprKind::Compound(_, subject, other) = &expression.kind
    {
        children = [&**subject, &**other].into_iter().collect();
    }
    for (place, child) in children.into_iter().enumerate() {
        let is_subject = has_subject && place == 0;
        // Elsewhere, a conversion is seldom written, and comes and goes with the types that a reduction leaves.
        let is_cast = is_part && is_subject && matches!(child.kind, ExprKind::Convert(_));
        let inner = if is_cast { Some("cast") } else { noun(program, unconverted(child)) };
        constructs.extend(inner.map(|inner| match is_subject {
            true => format!("{outer}{OF}{inner}"),
            false => format!("{inner}{INSIDE}{outer}"),
        }));
    }
}

fn is_in_resource(place: &Expr) -> bool {
    match &place.kind {
        ExprKind::Index(base, _) | ExprKind::Member(base, ..) | ExprKind::Swizzle(base, ..) => {
            base.ty.resource().is_some() || is_in_resource(base)
        }
        _ => false,
    }
}

fn is_truth(expression: &Expr) -> bool {
    expression.ty.scalar() == Some(Scalar::Bool)
}

fn unconverted(expression: &Expr) -> &Expr {
    match &expression.kind {
        ExprKind::Convert(inner) | ExprKind::Open(_, inner) => unconverted(inner),
        _ => expression,
    }
}

/// Of the expressions that a compiler treats in a way of their own.
fn noun(program: &Program, expression: &Expr) -> Option<&'static str> {
    Some(match &expression.kind {
        ExprKind::Index(base, _) if base.ty.resource().is_some() => "resource element",
        ExprKind::Index(..) => "subscript",
        ExprKind::Member(..) => "field",
        ExprKind::Swizzle(..) => "swizzle",
        ExprKind::Construct(_) => "list",
        ExprKind::Select(..) | ExprKind::Conditional(..) => "conditional",
        ExprKind::Assign(..) => "store",
        ExprKind::Compound(..) => "compound store",
        ExprKind::Step(..) => "step",
        ExprKind::Comma(..) => "comma",
        ExprKind::Call(id, _) if !program.functions[id.0].is_intrinsic => "call",
        ExprKind::Access(..) => "resource method",
        _ => return None,
    })
}

/// It says what an expression works on.
pub(super) fn names_subject(name: &str) -> bool {
    name.contains(OF)
}

fn is_among(name: &str, list: &str) -> bool {
    list.split("; ").any(|other| other == name)
}

/// After a front end, it is plain operations or plain memory.
fn is_lowered(name: &str) -> bool {
    const LOWERED: &str = "matrix; matrix in a buffer; method; bit-field; aggregate store; aggregate argument; aggregate result; \
        aggregate ?:; swizzle of swizzle; vector index; inout conversion; part as inout argument; side effect under && || ?:; \
        conversion from bool; continue with iterator; several targets; input of the user's own; [unroll(n)]";
    name.ends_with("()") || is_among(name, LOWERED)
}

fn is_resource_kind(name: &str) -> bool {
    is_among(name, "structured buffer; typed buffer; byte-address buffer; texture")
}

/// It is a jump or a `switch`, which every stage sees much as it was written.
pub(super) fn is_control(name: &str) -> bool {
    ["continue", "discard", "switch", "fall-through", "stacked labels"].iter().any(|word| name.contains(word))
}

/// Of all that a failure `needs`, what says something of a bug in a stage. `vital` has been shown to.
pub(super) fn telling_in_stage(needs: &Constructs, vital: &Constructs, sees_source: bool) -> Constructs {
    let mut kept = telling(needs);
    // Such an operator ends a loop in few tokens. A bug of its own would need no loop.
    kept.retain(|name| !(needs.contains("loop") && is_among(name, "<<; >>; /; ~")));
    if sees_source {
        // Whatever else it needs has to be done on some kind of resource.
        let has_other = kept.iter().any(|name| !is_resource_kind(name));
        kept.retain(|name| !(has_other && is_resource_kind(name)));
    } else {
        // Only the reading of a texture has ways of its own.
        let stores = needs.get(RESOURCE_STORE);
        kept.retain(|name| {
            !is_lowered(name) && (!is_resource_kind(name) || name == "texture" && stores.is_none())
        });
        // Beside anything else, a store may be only how the wrong value shows.
        let is_alone = kept.iter().all(|name| name == "swizzle store");
        kept.extend(stores.filter(|_| is_alone).cloned());
    }
    kept.extend(vital.intersection(needs).cloned());
    kept
}

/// It says where an expression is used.
pub(super) fn names_use(name: &str) -> bool {
    name.contains(INSIDE)
}

pub(crate) fn total<'a>(names: impl IntoIterator<Item = &'a String>) -> u32 {
    names.into_iter().map(|name| weight(name)).sum()
}

fn weight(name: &str) -> u32 {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| SCAFFOLDING.split("; ").collect());
    match name {
        _ if NAMES.contains(name) => 1,
        _ if names_subject(name) || names_use(name) => 2,
        _ => 4,
    }
}

/// A bug that needs it is in no shader without it. A reduction may bring about a nesting.
pub(crate) fn is_telling(name: &str) -> bool {
    weight(name) > 2
}

pub(crate) fn telling(constructs: &Constructs) -> Constructs {
    constructs.iter().filter(|name| is_telling(name)).cloned().collect()
}

/// The few that say most, as a phrase. Those in `focus` come first.
pub(crate) fn phrase(constructs: &Constructs, focus: &Constructs) -> Option<String> {
    let is_implied =
        |name: &String| constructs.iter().any(|other| other != name && other.contains(name.as_str()));
    let mut names: Vec<&String> = constructs.iter().filter(|name| !is_implied(name)).collect();
    names.sort_by_key(|name| Reverse((focus.contains(*name), weight(name), name.len())));
    let show = |name: &&String| {
        if name.contains(char::is_alphabetic) { name.to_string() } else { format!("`{name}`") }
    };
    let mut shown: Vec<String> = names.iter().take(3).map(show).collect();
    let last = shown.pop()?;
    Some(if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_shows_a_value_or_ends_a_loop_says_nothing_of_a_later_stage() {
        let set = |names: &str| names.split_terminator("; ").map(String::from).collect::<Constructs>();
        for (needs, telling) in [
            ("texture; store to a resource", "store to a resource"),
            ("barrier; store to a resource", "barrier"),
            ("texture; matrix", "texture"),
            ("loop; >>", ""),
            (">>", ">>"),
        ] {
            assert_eq!(telling_in_stage(&set(needs), &set(""), false), set(telling), "{needs}");
        }
    }
}
