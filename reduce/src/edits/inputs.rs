//! Edits of the input sets, and of the uniforms that receive them.

use hlslsmith_hlsl::syntax::{Declaration, Declarator, Expr, ExprKind, Item, Name, TypeName};
use hlslsmith_hlsl::{Case, Scalar};

use super::expressions::smaller_words;
use super::places::{Variable, remove_declarator, variables};
use super::{Edits, WHOLE, change_function, replace_expr};
use crate::shader::Shader;
use crate::tidy::ENTRY_POINT;
use crate::tree::Label;

/// Beyond this many words, shrinking each costs more test runs than a reader gains.
const MOST_WORDS_TO_SHRINK: usize = 16;

pub(super) fn propose(edits: &mut Edits) {
    let shader = edits.shader;
    let (sets, words) = (&shader.case.inputs, shader.input_words);
    flatten(edits);
    if words == 0 {
        return edits.case("drop inputs", WHOLE, 0, |case| case.inputs.clear());
    }
    // With one set, more code never runs and more values are constant, so this comes before all else.
    for set in sets {
        edits.case("keep one input set", WHOLE, 3 * shader.weight(shader.unit()), |case| {
            case.inputs = vec![set.clone()]
        });
    }
    edits.case("trim inputs", WHOLE, 0, move |case| {
        case.inputs.iter_mut().for_each(|set| set.truncate(words))
    });
    edits.case("zero inputs", WHOLE, 0, |case| case.inputs = vec![vec![0]]);
    if let [set] = &sets[..]
        && set.len() <= MOST_WORDS_TO_SHRINK.min(words)
    {
        for (index, &word) in set.iter().enumerate() {
            let node = Label { start: index as u32, end: word };
            for smaller in smaller_words(word) {
                edits.case("shrink input", node, 0, move |case| case.inputs[0][index] = smaller);
            }
        }
    }
}

/// Proposes to read plain scalar uniforms in place of the constant buffer, and of the entry point's inputs.
fn flatten(edits: &mut Edits) {
    let shader = edits.shader;
    let is_varying = |each: &Variable| {
        each.function.is_some_and(|function| function.name == ENTRY_POINT)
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
        replace_expr(&mut case.unit, read.span, &ExprKind::Name(name(index)).into());
    }
    for source in sources {
        remove_declarator(&mut case.unit, source.label());
        if let Some(entry) = source.function {
            change_function(&mut case.unit, entry.span, |entry| {
                entry.parameters.retain(|parameter| parameter.declarator.span != source.label());
            });
        }
    }
    let declarations = uniforms.iter().enumerate().map(|(index, &(scalar, _))| uniform(scalar, name(index)));
    case.unit.items.splice(..0, declarations);
    case.inputs = vec![uniforms.iter().map(|&(_, bits)| bits).collect()];
}

pub(super) fn uniform(scalar: Scalar, name: Name) -> Item {
    let declarators = vec![Declarator { name, ..Default::default() }];
    let (ty, span) = (TypeName::Scalar(scalar), Label::default());
    Item::Declaration(Declaration { modifiers: Vec::new(), ty, declarators, span })
}

fn first_component(shader: &Shader, read: &Expr) -> (Scalar, u32) {
    match shader.sample(read).and_then(|sample| Some((sample.ty.scalar()?, sample.bits[0]))) {
        Some((Scalar::Bool, bits)) => (Scalar::Int, bits),
        other => other.unwrap_or((Scalar::Int, 0)),
    }
}
