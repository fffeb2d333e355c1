//! Words with a fixed meaning: keywords, built-in types, and the names of features that are not supported.

use crate::Scalar;
use crate::syntax::{Modifier, TypeName};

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
        "dword" | "uint32_t" => Some(Scalar::Uint),
        "int32_t" => Some(Scalar::Int),
        "float32_t" => Some(Scalar::Float),
        _ => Scalar::from_spelling(word),
    };
    match word.as_bytes() {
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
    ];
    numeric_type(word)
        .or_else(|| Some(any_case.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?.1))
}

/// The feature that `word` belongs to, if it is one that is not supported.
pub(super) fn unsupported_feature(word: &str) -> Option<&'static str> {
    let (stem, is_matrix) = match word.as_bytes() {
        [.., b'1'..=b'4', b'x', b'1'..=b'4'] => (&word[..word.len() - 3], true),
        [.., b'1'..=b'4'] => (&word[..word.len() - 1], false),
        _ => (word, false),
    };
    Some(match stem {
        "double" | "float64_t" => "doubles",
        "int64_t" | "uint64_t" => "64-bit integers",
        "int16_t" | "uint16_t" | "float16_t" => "16-bit types",
        "min16float" | "min10float" | "min16int" | "min12int" | "min16uint" => "minimum-precision types",
        _ if is_matrix && numeric_type(stem).is_some() => "matrices",
        _ => return unsupported_word(word),
    })
}

fn unsupported_word(word: &str) -> Option<&'static str> {
    let resource = word.strip_prefix("RW").or_else(|| word.strip_prefix("RasterizerOrdered")).unwrap_or(word);
    Some(match resource {
        _ if word.eq_ignore_ascii_case("matrix") => "matrices",
        _ if word.eq_ignore_ascii_case("texture") => "textures",
        "row_major" | "column_major" => "matrices",
        "texture1D" | "texture2D" | "texture3D" | "textureCUBE" | "Texture1D" | "Texture1DArray"
        | "Texture2D" | "Texture2DArray" | "Texture2DMS" | "Texture2DMSArray" | "Texture3D"
        | "TextureCube" | "TextureCubeArray" => "textures",
        "sampler"
        | "sampler1D"
        | "sampler2D"
        | "sampler3D"
        | "samplerCUBE"
        | "SamplerState"
        | "SamplerComparisonState" => "samplers",
        "Buffer"
        | "ByteAddressBuffer"
        | "StructuredBuffer"
        | "AppendStructuredBuffer"
        | "ConsumeStructuredBuffer"
        | "tbuffer"
        | "TextureBuffer" => "buffers other than RWStructuredBuffer",
        "ConstantBuffer" => "ConstantBuffer<T>",
        "groupshared" => "groupshared memory",
        "globallycoherent" => "coherent memory",
        "snorm" | "unorm" => "normalised floats",
        "sample" => "per-sample interpolation",
        "string" => "strings",
        "class" | "interface" | "this" => "classes",
        "enum" => "enumerations",
        "namespace" | "using" | "::" => "namespaces",
        "template" | "typename" => "templates",
        "operator" => "operator overloading",
        "sizeof" => "sizeof",
        "InputPatch" | "OutputPatch" => "tessellation",
        "PointStream" | "LineStream" | "TriangleStream" | "point" | "line" | "triangle" | "lineadj"
        | "triangleadj" => "geometry shaders",
        "shared" | "technique" | "technique10" | "technique11" | "compile" | "NULL" | "PixelShader"
        | "VertexShader" | "pixelshader" | "vertexshader" | "BlendState" | "DepthStencilState"
        | "RasterizerState" => "effects",
        _ => return None,
    })
}
