//! Which resources of two modules are the same: by name, then by place, and then by order.

use hlslsmith_ir::{self as ir, Module, Stmt};
use hlslsmith_machine::{Access, Binding, Class, Kind, Resource, Role, Shape};

use super::joint::ORDINALS;
use super::{kinds, used};

/// An array with no bound gets this many elements.
const UNBOUNDED: u32 = hlslsmith_hlsl::limits::UNBOUNDED as u32;

/// A resource or an array of them, which a module may declare element by element and apart from its counter.
struct Group {
    whole: Resource,
    /// The module's resources, each with the element at which it starts.
    members: Vec<(usize, u32)>,
    is_used: bool,
    /// For each word of an element, how much speaks for a float.
    votes: Vec<i32>,
    /// The most channels that are written at once.
    channels: usize,
}

impl Group {
    fn place(&self) -> Binding {
        self.whole.register.or(self.whole.descriptor).unwrap_or_default()
    }

    /// SPIR-V does not tell all kinds of buffer apart.
    fn sort(&self) -> (Class, Shape) {
        let shape = match self.whole.shape {
            Shape::Raw => Shape::Structured,
            Shape::Sampler { .. } => Shape::Sampler { compares: false },
            shape => shape,
        };
        (self.whole.class(), shape)
    }

    /// Such as `t3`, if it has no name.
    fn label(&self) -> String {
        let (Binding { space, number }, letter) = (self.place(), self.whole.class().letter());
        match (self.whole.name.as_str(), space) {
            ("", 0) => format!("{letter}{number}"),
            ("", _) => format!("{letter}{number}.space{space}"),
            (name, _) => name.replace(|it: char| !it.is_alphanumeric() && !"$_.".contains(it), "_"),
        }
    }
}

fn groups(module: &Module) -> Vec<Group> {
    let (is_used, votes) = (used(module), kinds::votes(module));
    let (mut counts, mut channels) = (vec![false; votes.len()], vec![0; votes.len()]);
    let mut note = |stmt: &Stmt| {
        let Stmt::Access(it) = stmt else { return };
        let index = it.resource.resource.0 as usize;
        counts[index] |= matches!(it.access, Access::Increment | Access::Decrement);
        let value =
            it.argument(Role::Value).filter(|_| matches!(it.access, Access::Write | Access::Atomic(_)));
        channels[index] = channels[index].max(value.map_or(0, |it| it.width.into()));
    };
    module.functions.iter().for_each(|function| ir::walk(&function.body, &mut note));
    let mut order: Vec<_> =
        module.resources.iter().enumerate().filter(|(_, it)| it.shape != Shape::Shared).collect();
    order.sort_by_key(|(_, it)| it.shape == Shape::Counter);
    let mut groups: Vec<Group> = Vec::new();
    for (index, own) in order {
        let split = own.name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        let (name, element) =
            split.and_then(|(name, index)| Some((name, index.parse().ok()?))).unwrap_or((&own.name, 0u32));
        let is_it = |group: &Group| {
            !name.is_empty()
                && group.whole.name == name
                && (own.shape == Shape::Counter || own.shape == group.whole.shape)
        };
        let place = groups.iter().position(is_it).unwrap_or_else(|| {
            let register = own.register.map(|it| Binding { number: it.number.saturating_sub(element), ..it });
            let whole = Resource { name: name.into(), register, count: 0, ..own.clone() };
            let votes = vec![0; own.element.len()];
            groups.push(Group { whole, members: Vec::new(), is_used: false, votes, channels: 0 });
            groups.len() - 1
        });
        let group = &mut groups[place];
        let count = if own.count == u32::MAX { UNBOUNDED } else { own.count };
        group.whole.count = group.whole.count.max(element.saturating_add(count));
        group.whole.has_counter |= counts[index];
        group.members.push((index, element));
        (group.is_used, group.channels) =
            (group.is_used || is_used[index], group.channels.max(channels[index]));
        group.votes.iter_mut().zip(&votes[index]).for_each(|(sum, own)| *sum = sum.saturating_add(*own));
    }
    groups.sort_by_key(Group::place);
    groups
}

type Pair = [Option<Group>; 2];

/// Takes out those that pass `test` with each other and with no other.
fn take_pairs([ours, theirs]: &mut [Vec<Group>; 2], test: impl Fn(&Group, &Group) -> bool) -> Vec<Pair> {
    let (mut pairs, test) = (Vec::new(), |a: &Group, b: &Group| a.sort() == b.sort() && test(a, b));
    for index in (0..ours.len()).rev() {
        let found: Vec<_> = (0..theirs.len()).filter(|&other| test(&ours[index], &theirs[other])).collect();
        if let [other] = found[..]
            && ours.iter().filter(|own| test(own, &theirs[other])).count() == 1
        {
            pairs.push([Some(ours.remove(index)), Some(theirs.remove(other))]);
        }
    }
    pairs
}

/// Gives the resources of both, and names each module's own after those.
pub(super) fn pair_resources(
    modules: &mut [Module; 2],
    remarks: &mut Vec<String>,
) -> Result<Vec<Resource>, String> {
    let mut left = modules.each_ref().map(groups);
    let mut pairs = take_pairs(&mut left, |a, b| !a.whole.name.is_empty() && a.whole.name == b.whole.name);
    let is_placed_alike = |a: &Group, b: &Group| a.whole.register.is_some() == b.whole.register.is_some();
    pairs.extend(take_pairs(&mut left, |a, b| is_placed_alike(a, b) && a.place() == b.place()));
    left.iter_mut().for_each(|groups| groups.retain(|group| group.is_used));
    while let Some(sort) = left.iter().flatten().next().map(Group::sort) {
        let mut alike =
            left.each_mut().map(|groups| groups.extract_if(.., |it| it.sort() == sort).collect::<Vec<_>>());
        if alike[0].len() != alike[1].len() {
            pairs.extend(take_pairs(&mut alike, |a, b| a.place() == b.place()));
        }
        let [ours, theirs] = alike;
        if ours.len() == theirs.len() {
            let guesses = ours.iter().zip(&theirs).filter(|(a, b)| ours.len() > 1 && a.place() != b.place());
            remarks.extend(
                guesses.map(|(a, b)| format!("`{}` is taken for `{}` by their order", a.label(), b.label())),
            );
            pairs.extend(ours.into_iter().zip(theirs).map(|(a, b)| [Some(a), Some(b)]));
        } else if let (Some(a), Some(b)) = (ours.first(), theirs.first()) {
            return Err(format!(
                "cannot tell whether `{}` of the first is `{}` of the second",
                a.label(),
                b.label()
            ));
        } else {
            pairs.extend(
                ours.into_iter().map(|a| [Some(a), None]).chain(theirs.into_iter().map(|b| [None, Some(b)])),
            );
        }
    }
    pairs.retain(|pair| pair.iter().flatten().any(|group| group.is_used));
    pairs.sort_by_key(|pair| pair.iter().flatten().next().map(|group| (group.whole.class(), group.place())));
    modules
        .iter_mut()
        .flat_map(|module| &mut module.resources)
        .filter(|it| it.shape != Shape::Shared)
        .for_each(|it| it.name.clear());
    let mut resources: Vec<Resource> = Vec::new();
    for pair in &pairs {
        let mut joint = joined(pair)?;
        while resources.iter().any(|other| other.name == joint.name) {
            joint.name.push('_');
        }
        if let Some(idle) = pair.iter().position(|group| !group.as_ref().is_some_and(|it| it.is_used)) {
            remarks.push(format!("only the {} uses `{}`", ORDINALS[1 - idle], joint.name));
        }
        for (module, group) in modules.iter_mut().zip(pair) {
            for &(index, element) in group.iter().flat_map(|it| &it.members) {
                module.resources[index].name = joint.element_name(element);
            }
        }
        resources.push(joint);
    }
    Ok(resources)
}

fn joined(pair: &Pair) -> Result<Resource, String> {
    let groups = || pair.iter().flatten();
    let larger = groups()
        .max_by_key(|it| (it.whole.element.len(), it.whole.register.is_some()))
        .expect("there is one");
    let name = groups().find(|it| !it.whole.name.is_empty()).unwrap_or(larger).label();
    let mut joint = Resource { name, ..larger.whole.clone() };
    let strides = groups().filter(|it| it.whole.shape == Shape::Structured).map(|it| it.whole.stride());
    if let Some(other) = strides.filter(|&stride| stride != joint.stride()).find(|&stride| stride > 4) {
        return Err(format!(
            "the elements of `{}` have {other} bytes in one and {} in the other",
            joint.name,
            joint.stride()
        ));
    }
    joint.count = groups().map(|it| it.whole.count).max().unwrap_or(1);
    joint.has_counter = groups().any(|it| it.whole.has_counter);
    if let Shape::Texels { .. } = joint.shape {
        // Direct3D's formats always write four channels.
        let channels = groups().map(|it| it.channels).filter(|&channels| channels > 0).min();
        joint.element.truncate(channels.unwrap_or(4));
    } else {
        for (word, kind) in joint.element.iter_mut().enumerate() {
            let votes: i64 = groups().filter_map(|it| it.votes.get(word)).map(|&it| i64::from(it)).sum();
            *kind = if votes > 0 { Kind::Float } else { Kind::Uint };
        }
    }
    Ok(joint)
}
