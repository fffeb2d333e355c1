//! What compilers call resources and varyings, turned back into what the source called them.

use hlslsmith_machine::{Binding, Class};

/// The number in a module's header that stands for vkd3d, which translates from Direct3D's bytecode.
pub(super) const VKD3D: u32 = 18;

/// Those of glslang, DXC and rspirv, which leave a buffer its name.
const KEEP_NAMES: [u32; 3] = [8, 14, 15];

/// The source's name for a resource.
pub(super) fn resource(name: &str) -> &str {
    match name {
        // glslang's, and then Slang's.
        "$Global" | "globalParams" => "$Globals",
        "entryPointParams" => "$Params",
        // Slang makes an append buffer a struct of two.
        _ => name.strip_suffix(".elements").unwrap_or(name),
    }
}

/// The buffer whose counter has this name.
pub(super) fn counted(name: &str, generator: u32) -> Option<&str> {
    // The last may also be the source's own.
    let suffixes = &["@count", ".counter", "_counter"][..3 - usize::from(KEEP_NAMES.contains(&generator))];
    let suffixed = || suffixes.iter().find_map(|suffix| name.strip_suffix(suffix));
    name.strip_prefix("counter.var.").or_else(suffixed)
}

/// The semantic in DXC's name for an input or an output.
pub(super) fn semantic(name: &str) -> Option<&str> {
    name.strip_prefix("in.var.").or_else(|| name.strip_prefix("out.var."))
}

/// The register in vkd3d's name for a resource, such as `t3` or `cb0_2`. The name has no space.
pub(super) fn register(name: &str) -> Option<(Class, Binding)> {
    let (class, number) = match name.strip_prefix("cb") {
        Some(numbers) => (Class::Constants, numbers.rsplit('_').next()?),
        None => Class::ALL.into_iter().find_map(|class| Some((class, name.strip_prefix(class.letter())?)))?,
    };
    Some((class, Binding { space: 0, number: number.parse().ok()? }))
}
