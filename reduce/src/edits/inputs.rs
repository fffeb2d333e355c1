//! Edits of the input sets, and of the uniforms that receive them.

use hlslsmith_hlsl::syntax::{Declaration, Declarator, Expr, ExprKind, Item, Name, TypeName};
use hlslsmith_hlsl::{Case, Scalar};

use super::expressions::smaller_words;
use super::places::{Variable, remove_declarator, variables};
use super::{Edits, WHOLE, change_function, replace_expr};
use crate::header::set_constants;
use crate::shader::Shader;

/// Beyond this many words, shrinking each costs more test runs than a reader gains.
pub(super) const MOST_WORDS_TO_SHRINK: usize = 16;

pub(super) fn propose(edits: &mut Edits) {
    let shader = edits.shader;
    let (sets, words) = (&shader.case.inputs, shader.input_words);
    flatten(edits);
    // Without a set, a fill would choose the contents.
    if words == 0 && sets.iter().all(|set| set.contents.is_empty() && set.groups.is_none()) {
        return edits.case("drop inputs", WHOLE, 0, |case| case.inputs.clear());
    }
    // With one set, more code never runs and more values are constant, so this comes before all else.
    for set in sets {
        edits.case("keep one input set", WHOLE, 3 * shader.weight(shader.unit()), |case| {
            case.inputs = vec![set.clone()]
        });
    }
    edits.case("trim inputs", WHOLE, 0, move |case| {
        case.inputs.iter_mut().for_each(|set| set.constants.truncate(words))
    });
    edits.case("zero inputs", WHOLE, 0, |case| set_constants(case, vec![0]));
    if let [set] = &sets[..]
        && set.constants.len() <= MOST_WORDS_TO_SHRINK.min(words)
    {
        for (index, &word) in set.constants.iter().enumerate() {
            let node = super::Subject::Word(index, word);
            for smaller in smaller_words(word) {
                edits.case("shrink input", node, 0, move |case| case.inputs[0].constants[index] = smaller);
            }
        }
    }
}

/// Proposes to read plain scalar uniforms in place of the constant buffer, and of the entry point's inputs.
fn flatten(edits: &mut Edits) {
    let shader = edits.shader;
    let is_varying = |each: &Variable| {
        each.function.is_some_and(|function| function.name == shader.entry())
            && each.declarator.semantic.is_some()
    };
    for (with_varyings, most_uniforms) in [(true, 1), (false, 1), (true, usize::MAX), (false, usize::MAX)] {
        let mut sources = variables(shader.unit());
        sources.retain(|each| each.is_uniform() || (with_varyings && is_varying(each)));
        let reads: usize = sources.iter().map(|each| each.uses(shader.unit()).len()).sum();
        edits.case("flatten inputs", WHOLE, 10 + 2 * reads, move |case| {
            replace_by_scalars(shader, &sources, most_uniforms, case);
        });
    }
}

/// Reads that gave the same value share a uniform, and all beyond `most_uniforms` share the last.
fn replace_by_scalars(shader: &Shader, sources: &[Variable], most_uniforms: usize, case: &mut Case) {
    let name = |index: usize| Name::from(format!("word{index}"));
    let mut uniforms: Vec<(Scalar, u32)> = Vec::new();
    for read in sources.iter().flat_map(|source| source.uses(shader.unit())) {
        let value = first_component(shader, read);
        if !uniforms.contains(&value) && uniforms.len() < most_uniforms {
            uniforms.push(value);
        }
        let index = uniforms.iter().position(|&other| other == value).unwrap_or(uniforms.len() - 1);
        replace_expr(&mut case.unit, read.id(), &ExprKind::Name(name(index)).into());
    }
    for source in sources {
        remove_declarator(&mut case.unit, source.id());
        if let Some(entry) = source.function {
            change_function(&mut case.unit, entry.id(), |entry| {
                entry.parameters.retain(|parameter| parameter.declarator.id() != source.id());
            });
        }
    }
    let declarations = uniforms.iter().enumerate().map(|(index, &(scalar, _))| uniform(scalar, name(index)));
    case.unit.items.splice(..0, declarations);
    set_constants(case, uniforms.iter().map(|&(_, bits)| bits).collect());
}

pub(super) fn uniform(scalar: Scalar, name: Name) -> Item {
    let declarators = vec![Declarator { name, ..Default::default() }];
    let (ty, span) = (TypeName::Scalar(scalar), Default::default());
    Item::Declaration(Declaration { attributes: Vec::new(), modifiers: Vec::new(), ty, declarators, span })
}

fn first_component(shader: &Shader, read: &Expr) -> (Scalar, u32) {
    match shader.sample(read).and_then(|sample| Some((sample.ty.scalar()?, sample.bits[0]))) {
        Some((Scalar::Bool, bits)) => (Scalar::Int, bits),
        other => other.unwrap_or((Scalar::Int, 0)),
    }
}
