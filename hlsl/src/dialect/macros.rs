//! The macros that compilers define by themselves. Taking one as undefined would judge the wrong branch.

use super::{Profile, StageKind};

/// These tell the compiler, the stage or the output. A dialect that is not one compiler's cannot answer them.
pub(super) const OF_THE_TARGET: &str = "\
    __HLSL__ __HLSL_VERSION __HLSL_ENABLE_16_BIT __HLSL_202x __HLSL_202y __hlsl_dx_compiler __hlsl_clang \
    __DXC_VERSION_MAJOR __DXC_VERSION_MINOR __DXC_VERSION_RELEASE __DXC_VERSION_COMMITS \
    __SHADER_TARGET_MAJOR __SHADER_TARGET_MINOR __SHADER_TARGET_STAGE __SHADER_STAGE_VERTEX __SHADER_STAGE_PIXEL \
    __SHADER_STAGE_GEOMETRY __SHADER_STAGE_HULL __SHADER_STAGE_DOMAIN __SHADER_STAGE_COMPUTE \
    __SHADER_STAGE_LIBRARY __SHADER_STAGE_AMPLIFICATION __SHADER_STAGE_MESH \
    __spirv __spirv__ __SPIRV __SPIRV__ __SPIRV_MAJOR_VERSION__ __SPIRV_MINOR_VERSION__ __VULKAN__ \
    __SLANG__ __SLANG_COMPILER__";

/// What DXC has from clang.
pub(super) const OF_DXC: &str = "\
    __clang__ __clang_major__ __clang_minor__ __clang_patchlevel__ __clang_version__ __llvm__ __VERSION__ \
    __GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__ __GXX_ABI_VERSION __DECIMAL_DIG__ __FLT_RADIX__ \
    __BYTE_ORDER__ __LITTLE_ENDIAN__ __ORDER_BIG_ENDIAN__ __ORDER_LITTLE_ENDIAN__ __ORDER_PDP_ENDIAN__ \
    __FILE__ __BASE_FILE__ __COUNTER__ __DATE__ __TIME__ __TIMESTAMP__ __INCLUDE_LEVEL__ _Pragma \
    __has_attribute __has_builtin __has_cpp_attribute __has_declspec_attribute __has_extension __has_feature \
    __has_include __has_include_next __has_warning __is_identifier";

/// What DXC defines by its release, and by a profile that the shader's options may not state.
pub(super) const OF_A_RUN_OF_DXC: &str = "\
    __DXC_VERSION_MAJOR __DXC_VERSION_MINOR __DXC_VERSION_RELEASE __DXC_VERSION_COMMITS __SHADER_TARGET_MAJOR \
    __SHADER_TARGET_MINOR __SHADER_TARGET_STAGE __SPIRV_MAJOR_VERSION__ __SPIRV_MINOR_VERSION__";

/// A release of DXC, as far as its macros show it.
#[derive(Clone, Copy)]
pub(super) struct Dxc {
    pub(super) version: u32,
    pub(super) writes_spirv: bool,
}

impl Dxc {
    pub(super) fn macros(self, profile: Option<Profile>, has_16_bit_types: bool) -> Vec<(String, u32)> {
        let stages = [
            ("PIXEL", 0),
            ("VERTEX", 1),
            ("GEOMETRY", 2),
            ("HULL", 3),
            ("DOMAIN", 4),
            ("COMPUTE", 5),
            ("LIBRARY", 6),
            ("MESH", 13),
            ("AMPLIFICATION", 14),
        ];
        let mut own = vec![("__hlsl_dx_compiler", 1), ("__HLSL_VERSION", self.version)];
        own.extend(self.writes_spirv.then_some(("__spirv__", 1)));
        own.extend(has_16_bit_types.then_some(("__HLSL_ENABLE_16_BIT", 1)));
        if let Some(Profile { stage, model, .. }) = profile {
            let stage = match stage {
                StageKind::Pixel => 0,
                StageKind::Vertex => 1,
                StageKind::Compute => 5,
            };
            own.push(("__SHADER_TARGET_STAGE", stage));
            own.extend([
                ("__SHADER_TARGET_MAJOR", model.major.into()),
                ("__SHADER_TARGET_MINOR", model.minor.into()),
            ]);
        }
        let stages = stages.map(|(name, number)| (format!("__SHADER_STAGE_{name}"), number));
        own.into_iter().map(|(name, value)| (name.into(), value)).chain(stages).collect()
    }
}

pub(super) const OF_GLSLANG: &str = "VULKAN GL_core_profile";
