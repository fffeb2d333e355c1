//! Keeps the lines of a case's header in step with its code.

use hlslsmith_hlsl::syntax::Name;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::walk::{Names, Node, functions, walk};
use hlslsmith_hlsl::{Case, Error, Given};
use hlslsmith_machine::{Semantic, Shape};

/// Makes each input set whole, and gives each resource a line with its size, so that no edit of the code changes them.
pub(crate) fn pin(case: &mut Case, program: &Program) -> Result<(), Error> {
    let mut sets = case.input_sets(program);
    for set in &mut sets {
        let spelled = program.signature().spell_out(&*program.environment(set)?).contents;
        for resource in &program.interface.resources {
            let is_named = set.contents.iter().any(|given| variable_of(given) == root(&resource.name));
            let first = spelled.iter().find(|given| given.name == resource.element_name(0));
            // A fill gives each element of an array of samplers its own modes.
            let is_alike = resource.count == 1 || !matches!(resource.shape, Shape::Sampler { .. });
            if let Some(first) = first.filter(|_| !is_named && is_alike) {
                set.contents.push(Given {
                    name: resource.name.clone(),
                    values: None,
                    counter: None,
                    ..first.clone()
                });
            }
        }
    }
    if !case.inputs.is_empty() || sets.iter().any(|set| *set != Default::default()) {
        case.pin(sets);
    }
    Ok(())
}

/// Drops the lines about what the code no longer has.
pub(crate) fn prune(case: &mut Case) {
    if case.inputs.iter().all(|set| set.contents.is_empty() && set.groups.is_none()) {
        return;
    }
    let (mut names, mut semantics) = (Names::default(), Vec::new());
    walk(&case.unit, &mut |node| match node {
        Node::Buffer(buffer) => _ = names.insert(buffer.name.clone()),
        Node::Declarator(declarator) => {
            names.insert(declarator.name.clone());
            semantics.extend(declarator.semantic.as_ref().map(|semantic| Semantic::new(semantic).base));
        }
        _ => {}
    });
    let is_declared = |given: &Given| {
        let name = variable_of(given);
        name.starts_with('$') || names.contains(name) || semantics.contains(&Semantic::new(name).base)
    };
    let has_groups = functions(&case.unit).flat_map(|it| &it.attributes).any(|it| it.name == "numthreads");
    for set in &mut case.inputs {
        set.contents.retain(is_declared);
        set.groups = set.groups.filter(|_| has_groups);
    }
}

/// The resources whose words come from a fill, and so depend on their names.
pub(crate) fn filled(case: &Case) -> Names {
    let givens = case.inputs.iter().flat_map(|set| &set.contents);
    let filled = givens.filter(|given| given.values.is_none() && given.addressing.is_none());
    filled.map(|given| Name::from(variable_of(given))).collect()
}

/// Puts `words` in the first constant buffer of the first set, and keeps no other set.
pub(crate) fn set_constants(case: &mut Case, words: Vec<u32>) {
    case.inputs.resize(1, Default::default());
    case.inputs[0].constants = words;
}

fn variable_of(given: &Given) -> &str {
    root(&given.name)
}

/// The `lights` of `lights[2].map`.
fn root(name: &str) -> &str {
    name.split(['[', '.']).next().unwrap_or(name)
}
