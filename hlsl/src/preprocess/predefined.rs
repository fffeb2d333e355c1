//! The macros that compilers define by themselves. Taking one as undefined would judge the wrong branch.

use crate::Dialect;

/// These tell the compiler, the stage or the output. A shader that asks has no one meaning in any dialect.
const OF_THE_TARGET: &str = "\
    __HLSL__ __HLSL_VERSION __HLSL_ENABLE_16_BIT __HLSL_202x __HLSL_202y __hlsl_dx_compiler __hlsl_clang \
    __DXC_VERSION_MAJOR __DXC_VERSION_MINOR __DXC_VERSION_RELEASE __DXC_VERSION_COMMITS \
    __SHADER_TARGET_MAJOR __SHADER_TARGET_MINOR __SHADER_TARGET_STAGE __SHADER_STAGE_VERTEX __SHADER_STAGE_PIXEL \
    __SHADER_STAGE_GEOMETRY __SHADER_STAGE_HULL __SHADER_STAGE_DOMAIN __SHADER_STAGE_COMPUTE \
    __SHADER_STAGE_LIBRARY __SHADER_STAGE_AMPLIFICATION __SHADER_STAGE_MESH \
    __spirv __spirv__ __SPIRV __SPIRV__ __SPIRV_MAJOR_VERSION__ __SPIRV_MINOR_VERSION__ __VULKAN__ \
    __SLANG__ __SLANG_COMPILER__";

/// What DXC has from clang.
const OF_DXC: &str = "\
    __clang__ __clang_major__ __clang_minor__ __clang_patchlevel__ __clang_version__ __llvm__ __VERSION__ \
    __GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__ __GXX_ABI_VERSION __DECIMAL_DIG__ __FLT_RADIX__ \
    __BYTE_ORDER__ __LITTLE_ENDIAN__ __ORDER_BIG_ENDIAN__ __ORDER_LITTLE_ENDIAN__ __ORDER_PDP_ENDIAN__ \
    __FILE__ __BASE_FILE__ __COUNTER__ __DATE__ __TIME__ __TIMESTAMP__ __INCLUDE_LEVEL__ _Pragma \
    __has_attribute __has_builtin __has_cpp_attribute __has_declspec_attribute __has_extension __has_feature \
    __has_include __has_include_next __has_warning __is_identifier";

const OF_GLSLANG: &str = "VULKAN GL_core_profile";

pub(super) fn is_predefined(name: &str, dialect: Dialect) -> bool {
    let own: &[&str] = match dialect {
        Dialect::Fxc | Dialect::Vkd3d | Dialect::Vkd3d1 => &[],
        Dialect::Glslang => &[OF_GLSLANG],
        Dialect::Slang => &["__FILE__"],
        Dialect::Dxc2018 | Dialect::Dxc2021 => &[OF_DXC],
        Dialect::Portable => &[OF_DXC, OF_GLSLANG],
    };
    own.iter().chain([&OF_THE_TARGET]).any(|names| names.split(' ').any(|known| known == name))
}
