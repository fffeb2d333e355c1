//! Which of a source's varyings each port of a module stands for.

use hlslsmith_ir::{Module, Port};
use hlslsmith_machine::{Kind, Semantic, Slot, Stage, Varying};

use super::LinkError;

/// For each port its slot in the source, and the component of that at which it starts.
pub(super) fn places(
    module: &Module,
    ports: &[Port],
    varyings: &[Varying],
    are_inputs: bool,
) -> Result<(Vec<Slot>, Vec<usize>), LinkError> {
    let is_packed = module.stage != Stage::Vertex || !are_inputs;
    let place = |Port { varying: own, .. }: &Port| match own.slot {
        _ if varyings.contains(own) => Ok((own.slot, 0)),
        Slot::User(_) if !own.semantic.is_empty() => {
            let is_named = |other: &&Varying| Semantic::new(&other.semantic) == Semantic::new(&own.semantic);
            Ok((varyings.iter().find(is_named).map_or(own.slot, |it| it.slot), 0))
        }
        Slot::User(_) if module.linkage.is_translated => {
            let is_alike = |other: &Varying| {
                (other.kind == Kind::Float) == (own.kind == Kind::Float) && (own.width <= other.width)
            };
            let mut packed = pack(varyings, is_packed).into_iter();
            let found = packed.find(|(other, place)| *place == Some(own.slot) && is_alike(other));
            found
                .map(|(other, _)| (other.slot, 0))
                .ok_or(LinkError::Varying(own.slot.location().unwrap_or_default().0))
        }
        Slot::User(location) if !are_inputs && module.linkage.leading_results > 0 => {
            let users = varyings.iter().filter(|it| it.slot.location().is_some()).count() as u32;
            let later = location.checked_sub(module.linkage.leading_results);
            let number = later.or_else(|| (users + location).checked_sub(module.linkage.leading_results));
            Ok((Slot::User(number.ok_or(LinkError::Varying(location))?), 0))
        }
        Slot::ClipDistance(number) if own.semantic.is_empty() => {
            Ok(distance(Slot::ClipDistance, number, varyings))
        }
        Slot::CullDistance(number) if own.semantic.is_empty() => {
            Ok(distance(Slot::CullDistance, number, varyings))
        }
        slot => Ok((slot, 0)),
    };
    ports.iter().map(place).collect()
}

/// SPIR-V has one array for the components of all semantics of a kind.
fn distance(slot: fn(u32) -> Slot, number: u32, varyings: &[Varying]) -> (Slot, usize) {
    let present = (0..8).filter_map(|index| varyings.iter().find(|it| it.slot == slot(index)));
    let mut components = present.flat_map(|it| (0..it.width.into()).map(|component| (it.slot, component)));
    components.nth(number as usize).unwrap_or((slot(number.saturating_add(8)), 0))
}

/// The register and the component that Direct3D gives each of the user's varyings: the first with room among those that
/// are interpolated alike.
fn pack(varyings: &[Varying], is_packed: bool) -> Vec<(&Varying, Option<Slot>)> {
    let (mut registers, mut places) = (Vec::<(_, u8)>::new(), Vec::new());
    for varying in varyings {
        let is_user = matches!(varying.slot, Slot::User(_));
        let sort = (is_user && is_packed).then_some(varying.interpolation);
        let has_room = |&(own, used): &(_, u8)| sort.is_some() && own == sort && used + varying.width <= 4;
        let register = registers.iter().position(has_room).unwrap_or_else(|| {
            registers.push((sort, 0));
            registers.len() - 1
        });
        places.extend(is_user.then(|| (varying, Slot::at(register as u32, registers[register].1.into()))));
        registers[register].1 += varying.width;
    }
    places
}
