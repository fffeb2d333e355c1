//! Words with a fixed meaning: keywords, built-in types, and the names of features that are not supported.

use crate::preprocess::PACK_MATRIX;
use crate::syntax::{Modifier, TypeName};
use crate::{Matrix, ResourceKind, Scalar};

/// Whether `word` can never be a name.
pub(super) fn is_keyword(word: &str) -> bool {
    let is_modifier = Modifier::from_spelling(word).is_some_and(|modifier| !is_contextual(modifier));
    is_modifier
        || matches!(word, "if" | "else" | "switch" | "case" | "default" | "for" | "while" | "do")
        || matches!(word, "break" | "continue" | "discard" | "return" | "true" | "false")
        || matches!(word, "void" | "struct" | "cbuffer" | "register" | "packoffset" | "vector" | "matrix")
        || matches!(word, "unsigned" | "signed" | "char" | "short" | "long" | "auto" | "goto" | "union")
        || matches!(word, "class" | "enum" | "namespace" | "template" | "typename" | "operator" | "sizeof")
        || matches!(word, "this" | "new" | "delete" | "try" | "catch" | "throw" | "using" | "virtual")
        || matches!(word, "public" | "private" | "protected" | "friend" | "explicit" | "mutable")
        || matches!(word, "const_cast" | "static_cast" | "dynamic_cast" | "reinterpret_cast")
}

/// Whether the modifier's word can also be a name.
pub(super) fn is_contextual(modifier: Modifier) -> bool {
    matches!(modifier, Modifier::Precise)
}

/// `float`, `uint3` and so on.
pub(super) fn numeric_type(word: &str) -> Option<TypeName> {
    let scalar = |word: &str| match word {
        "dword" | "uint32_t" | "uint8_t4_packed" | "int8_t4_packed" => Some(Scalar::Uint),
        "int32_t" => Some(Scalar::Int),
        "float32_t" => Some(Scalar::Float),
        "float64_t" => Some(Scalar::Double),
        _ => Scalar::from_spelling(word),
    };
    match word.as_bytes() {
        [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            Some(TypeName::Matrix(scalar(&word[..word.len() - 3])?, Matrix::new(rows - b'0', columns - b'0')))
        }
        [.., width @ b'1'..=b'4'] => Some(TypeName::Vector(scalar(&word[..word.len() - 1])?, width - b'0')),
        _ => scalar(word).map(TypeName::Scalar),
    }
}

/// Also the few names that fxc takes in any case, unless the shader declares them.
pub(super) fn built_in_type(word: &str) -> Option<TypeName> {
    let any_case = [
        ("dword", TypeName::Scalar(Scalar::Uint)),
        ("float", TypeName::Scalar(Scalar::Float)),
        ("vector", TypeName::Vector(Scalar::Float, 4)),
        ("matrix", TypeName::Matrix(Scalar::Float, Matrix::new(4, 4))),
    ];
    numeric_type(word)
        .or_else(|| Some(any_case.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?.1))
}

/// Whether the language gives `word` to a type, be that supported or not.
pub(super) fn is_type_word(word: &str) -> bool {
    built_in_type(word).is_some()
        || ResourceKind::from_spelling(word).is_some()
        || unsupported_feature(word).is_some()
}

/// Whether a global whose declaration has this word is surely not in a constant buffer.
pub(super) fn takes_no_room(word: &str) -> bool {
    const OBJECTS: [&str; 9] = [
        "Texture",
        "texture",
        "sampler",
        "Buffer",
        "Raytracing",
        "RootSignature",
        "HitGroup",
        "State",
        "technique",
    ];
    matches!(word, "static" | "groupshared" | "typedef" | "string" | "template" | "using")
        || is_type_word(word) && OBJECTS.iter().any(|part| word.contains(part))
}

/// Whether an attribute of a variable or a field is obeyed, or changes nothing that the shader computes.
pub(crate) fn is_idle_attribute(name: &str) -> bool {
    !matches!(
        name,
        "vk::offset" | "vk::builtin" | "vk::ext_builtin_input" | "vk::ext_builtin_output" | "vk::index"
    )
}

/// The feature that a constant of the language belongs to. A shader may also declare these names.
pub(crate) fn feature_of_constant(name: &str) -> Option<&'static str> {
    const RAYS: [&str; 6] =
        ["RAY_FLAG_", "RAYQUERY_FLAG_", "RAYTRACING_PIPELINE_FLAG_", "COMMITTED_", "CANDIDATE_", "HIT_KIND_"];
    match name {
        "UAV_MEMORY"
        | "GROUP_SHARED_MEMORY"
        | "NODE_INPUT_MEMORY"
        | "NODE_OUTPUT_MEMORY"
        | "ALL_MEMORY"
        | "GROUP_SYNC"
        | "GROUP_SCOPE"
        | "DEVICE_SCOPE" => Some("`Barrier`"),
        "SAMPLER_FEEDBACK_MIN_MIP" | "SAMPLER_FEEDBACK_MIP_REGION_USED" => Some("sampler feedback"),
        _ => RAYS.iter().any(|start| name.starts_with(start)).then_some("ray tracing"),
    }
}

/// The feature that `word` belongs to, if it is one that is not supported.
pub(super) fn unsupported_feature(word: &str) -> Option<&'static str> {
    Some(match word {
        _ if word.eq_ignore_ascii_case("texture") => "shader models 1 to 3",
        "row_major" | "column_major" => "the order of a matrix in a cast or in angle brackets",
        "texture1D" | "texture2D" | "texture3D" | "textureCUBE" | "sampler1D" | "sampler2D" | "sampler3D"
        | "samplerCUBE" => "shader models 1 to 3",
        "Texture2DMS" | "Texture2DMSArray" | "RWTexture2DMS" | "RWTexture2DMSArray" => "multisampling",
        "FeedbackTexture2D" | "FeedbackTexture2DArray" => "sampler feedback",
        "ResourceDescriptorHeap" | "SamplerDescriptorHeap" => "descriptor heaps",
        "RaytracingAccelerationStructure"
        | "RayQuery"
        | "RayDesc"
        | "BuiltInTriangleIntersectionAttributes" => "ray tracing",
        "tbuffer" | "TextureBuffer" => "texture buffers",

        "snorm" | "unorm" => "normalised floats",
        "sample" => "multisampling",
        "string" => "strings",
        PACK_MATRIX => "`#pragma pack_matrix` within a declaration or an expression",
        "interface" => "interfaces",
        "operator" => "conversion operators",
        "auto" | "__decltype" => "deduced types",
        "GlobalRootSignature"
        | "LocalRootSignature"
        | "TriangleHitGroup"
        | "ProceduralPrimitiveHitGroup"
        | "RaytracingShaderConfig"
        | "RaytracingPipelineConfig"
        | "StateObjectConfig"
        | "SubobjectToExportsAssociation" => "ray tracing",
        "vk" => "the namespace `vk`",
        "SubpassInput" | "SubpassInputMS" => "subpass inputs",
        "InputPatch" | "OutputPatch" => "tessellation",
        "PointStream" | "LineStream" | "TriangleStream" | "point" | "line" | "triangle" | "lineadj"
        | "triangleadj" => "geometry shaders",
        "shared" | "technique" | "technique10" | "technique11" | "compile" | "NULL" | "PixelShader"
        | "VertexShader" | "pixelshader" | "vertexshader" | "BlendState" | "DepthStencilState"
        | "RasterizerState" => "effects",
        _ => return None,
    })
}
