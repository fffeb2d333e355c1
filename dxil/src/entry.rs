//! What the metadata says of the entry point: its stage, signatures and resources.

use crate::read::{Metadata, Node};
use crate::{Module, Result, ValueId};

/// The most elements of a signature, and rows of an element.
const MAX_ELEMENTS: usize = 128;
/// The most ranges of resources of one class.
const MAX_RANGES: usize = 4096;

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// A library has none.
    pub function: Option<ValueId>,
    /// As in a profile: `ps`, `vs`, `cs`...
    pub stage: String,
    pub model: (u32, u32),
    pub threads: Option<[u32; 3]>,
    /// Depth and stencil are tested before the shader runs.
    pub tests_early: bool,
    /// Operations name an element by its place here.
    pub inputs: Vec<Element>,
    pub outputs: Vec<Element>,
    pub resources: Vec<Resource>,
}

#[derive(Clone, Debug)]
pub struct Element {
    /// The semantic without its index. Letter case means nothing.
    pub name: String,
    /// The semantic's index for each row.
    pub indices: Vec<u32>,
    /// `None` for one that this crate does not know.
    pub system_value: Option<SystemValue>,
    pub component: Component,
    pub interpolation: Interpolation,
    pub columns: u32,
    /// The register and component where it starts. Some system values are not packed.
    pub start: Option<(u32, u32)>,
}

/// A range of registers.
#[derive(Clone, Debug)]
pub struct Resource {
    pub class: Class,
    /// Its number among those of its class.
    pub id: u32,
    /// Empty if reflection data was stripped.
    pub name: String,
    pub space: u32,
    pub register: u32,
    /// `None` if it is unbounded.
    pub count: Option<u32>,
    pub shape: Shape,
    /// Of a texture or a typed buffer.
    pub component: Option<Component>,
    /// Of a constant buffer, or of an element of a structured one.
    pub bytes: u32,
    pub has_counter: bool,
    /// Of a sampler.
    pub compares: bool,
}

numbered! {
    Class { Read 0 "t", Write 1 "u", Constants 2 "b", Sampler 3 "s", }
}

numbered! {
    Shape {
        Texture1D 1 "Texture1D", Texture2D 2 "Texture2D", Texture2DMs 3 "Texture2DMS", Texture3D 4 "Texture3D",
        TextureCube 5 "TextureCube", Texture1DArray 6 "Texture1DArray", Texture2DArray 7 "Texture2DArray",
        Texture2DMsArray 8 "Texture2DMSArray", TextureCubeArray 9 "TextureCubeArray", Typed 10 "Buffer",
        Raw 11 "ByteAddressBuffer", Structured 12 "StructuredBuffer", Constants 13 "cbuffer",
        Sampler 14 "SamplerState", TextureBuffer 15 "tbuffer", Acceleration 16 "RaytracingAccelerationStructure",
        Feedback 17 "FeedbackTexture2D", FeedbackArray 18 "FeedbackTexture2DArray",
    }
}

numbered! {
    Component {
        Bool 1 "bool", Int16 2 "int16_t", Uint16 3 "uint16_t", Int 4 "int", Uint 5 "uint", Int64 6 "int64_t",
        Uint64 7 "uint64_t", Half 8 "half", Float 9 "float", Double 10 "double", SnormHalf 11 "snorm half",
        UnormHalf 12 "unorm half", Snorm 13 "snorm float", Unorm 14 "unorm float", SnormDouble 15 "snorm double",
        UnormDouble 16 "unorm double", PackedInt8 17 "int8_t4_packed", PackedUint8 18 "uint8_t4_packed",
    }
}

numbered! {
    SystemValue {
        None 0 "none", VertexId 1 "SV_VertexID", InstanceId 2 "SV_InstanceID", Position 3 "SV_Position",
        RenderTargetArrayIndex 4 "SV_RenderTargetArrayIndex", ViewportArrayIndex 5 "SV_ViewportArrayIndex",
        ClipDistance 6 "SV_ClipDistance", CullDistance 7 "SV_CullDistance", PrimitiveId 10 "SV_PrimitiveID",
        SampleIndex 12 "SV_SampleIndex", IsFrontFace 13 "SV_IsFrontFace", Coverage 14 "SV_Coverage",
        Target 16 "SV_Target", Depth 17 "SV_Depth", DepthLessEqual 18 "SV_DepthLessEqual",
        DepthGreaterEqual 19 "SV_DepthGreaterEqual", StencilRef 20 "SV_StencilRef",
    }
}

numbered! {
    Interpolation {
        Undefined 0 "", Constant 1 "nointerpolation", Linear 2 "linear", Centroid 3 "centroid",
        NoPerspective 4 "noperspective", NoPerspectiveCentroid 5 "noperspective centroid", Sample 6 "sample",
        NoPerspectiveSample 7 "noperspective sample",
    }
}

impl Entry {
    pub(crate) fn read(module: &Module, metadata: &Metadata) -> Result<Self> {
        let model = metadata.named(module, "dx.shaderModel").at(0);
        let entry = metadata.named(module, "dx.entryPoints").at(0);
        let (signatures, properties) = (entry.at(2), entry.at(4));
        let threads = |list: Node| Ok([list.at(0).word()?, list.at(1).word()?, list.at(2).word()?]);
        let mut resources = Vec::new();
        for (list, class) in entry.at(3).items().zip((0..).map_while(Class::from_number)) {
            resources.extend(each(list, MAX_RANGES, |node| resource(class, node))?);
        }
        Ok(Self {
            name: entry.at(1).name()?,
            function: entry.at(0).value(),
            stage: model.at(0).name()?,
            model: (model.at(1).word()?, model.at(2).word()?),
            threads: properties.tagged(4).map(threads).transpose()?,
            tests_early: properties.tagged(0).map_or(Ok(0), Node::number)? & 8 != 0,
            inputs: each(signatures.at(0), MAX_ELEMENTS, element)?,
            outputs: each(signatures.at(1), MAX_ELEMENTS, element)?,
            resources,
        })
    }

    pub(crate) fn take_names(&mut self, reflection: Self) {
        let place = |resource: &Resource| (resource.class, resource.space, resource.register);
        let mut names: rustc_hash::FxHashMap<_, _> =
            reflection.resources.into_iter().map(|named| (place(&named), named.name)).collect();
        for resource in self.resources.iter_mut().filter(|resource| resource.name.is_empty()) {
            resource.name = names.remove(&place(resource)).unwrap_or_default();
        }
    }
}

fn each<'a, T>(list: Node<'a>, most: usize, read: impl Fn(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
    if list.items().len() > most {
        unsupported!("a list of more than {most} items");
    }
    list.items().map(read).collect()
}

fn known<T>(node: Node, what: &str, from_number: fn(u64) -> Option<T>) -> Result<T> {
    let number = node.number()?;
    let Some(known) = from_number(number) else { unsupported!("{what} {number}") };
    Ok(known)
}

fn element(node: Node) -> Result<Element> {
    let (name, indices) = (node.at(1).name()?, each(node.at(4), MAX_ELEMENTS, Node::word)?);
    let (rows, columns, register) = (node.at(6).word()?, node.at(7).word()?, node.at(8).word()?);
    require!(rows as usize == indices.len(), "{name} does not have an index for each row");
    require!((1..=4).contains(&columns), "{name} has {columns} columns");
    Ok(Element {
        name,
        indices,
        system_value: SystemValue::from_number(node.at(3).number()?),
        component: known(node.at(2), "component type", Component::from_number)?,
        interpolation: known(node.at(5), "interpolation mode", Interpolation::from_number)?,
        columns,
        start: (register != u32::MAX).then_some((register, node.at(9).word()?)),
    })
}

fn resource(class: Class, node: Node) -> Result<Resource> {
    let mut resource = Resource {
        class,
        id: node.at(0).word()?,
        name: node.at(2).name()?,
        space: node.at(3).word()?,
        register: node.at(4).word()?,
        count: Some(node.at(5).word()?).filter(|&count| count != u32::MAX),
        shape: Shape::Sampler,
        component: None,
        bytes: 0,
        has_counter: class == Class::Write && node.at(8).number()? != 0,
        compares: class == Class::Sampler && node.at(6).number()? == 1,
    };
    match class {
        Class::Sampler => {}
        Class::Constants => (resource.shape, resource.bytes) = (Shape::Constants, node.at(6).word()?),
        Class::Read | Class::Write => {
            let tags = node.at(if class == Class::Read { 8 } else { 10 });
            resource.shape = known(node.at(6), "resource kind", Shape::from_number)?;
            resource.component = tags
                .tagged(0)
                .map(|node| known(node, "component type", Component::from_number))
                .transpose()?;
            resource.bytes = tags.tagged(1).map_or(Ok(0), Node::word)?;
        }
    }
    Ok(resource)
}
