//! Uniform, push-constant and storage blocks. The module's own offsets and strides say where everything is.

use hlslsmith_ir::{Fallout, Handle, Memory, Op};
use hlslsmith_machine::{Access, Atomic, Kind, Resource, Shape, Width};
use rspirv::spirv::{Decoration, StorageClass};
use smallvec::smallvec;

use super::Translator;
use super::descriptors::Usage;
use super::memory::{Base, Pointer};
use crate::builder::{Scalar, Scalars};
use crate::spirv::Result;
use crate::spirv::binary::Id;
use crate::spirv::types::Type;

/// Direct3D's limit on a constant buffer.
const MAX_CONSTANT_ROWS: u64 = 4096;
/// Past the end of any buffer, yet far from wrapping.
const MAX_BYTES: u32 = 1 << 28;
const ROW: u32 = 16;

/// Where in a block a pointer leads. What its indices come to is added to this.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) handle: Scalar,
    pub(super) block: Id,
    layout: Layout,
    byte: u32,
    /// For [`Layout::Structures`], which one.
    structure: Scalar,
    steps: Steps,
}

/// The bytes between the parts of the vectors and matrices in a member. The member's decorations say, and no type does.
#[derive(Clone, Copy)]
struct Steps {
    /// Missing if the member holds no matrix.
    column: Option<u32>,
    /// Missing if they lie side by side.
    component: Option<u32>,
}

impl Steps {
    const PLAIN: Self = Self { column: None, component: None };
}

/// How a block is addressed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// Constants whose arrays and matrices all step by whole rows of four words.
    Rows,
    /// Any other constants.
    Constants,
    /// A storage block that is one run-time array, with this stride.
    Structures(u32),
    /// Any other storage block.
    Raw,
}

impl Place {
    fn is_constant(self) -> bool {
        matches!(self.layout, Layout::Rows | Layout::Constants)
    }

    /// The bytes that a pointer's row counts in.
    fn unit(self) -> u32 {
        if self.layout == Layout::Rows { ROW } else { 1 }
    }
}

impl Translator<'_> {
    /// The start of a block.
    pub(super) fn place(&mut self, handle: Scalar, class: StorageClass, block: Id) -> Result<Place> {
        let layout = match self.layouts.get(&(block, class)) {
            Some(&layout) => layout,
            None => self.layout(class, block)?,
        };
        self.layouts.insert((block, class), layout);
        Ok(Place { handle, block, layout, byte: 0, structure: Scalar::Constant(0), steps: Steps::PLAIN })
    }

    fn layout(&self, class: StorageClass, block: Id) -> Result<Layout> {
        let types = &self.module.types;
        let is_storage = self.module.decoration(block, None, Decoration::BufferBlock).is_some();
        if !is_storage && class != StorageClass::StorageBuffer {
            return Ok(if self.steps_by_rows(block, Steps::PLAIN)? {
                Layout::Rows
            } else {
                Layout::Constants
            });
        }
        if let Type::Struct { members: &[array] } = types.get(block)?
            && let Type::Array { element, length: None } = types.get(array)?
            && self.offset(block, 0)? == 0
            && (1..=self.stride(array)?.into()).contains(&self.span(element, self.steps(block, 0)?)?)
        {
            return Ok(Layout::Structures(self.stride(array)?));
        }
        Ok(Layout::Raw)
    }

    fn steps_by_rows(&self, ty: Id, steps: Steps) -> Result<bool> {
        match self.module.types.get(ty)? {
            Type::Array { element, .. } => {
                Ok(self.stride_in(ty, steps)? % ROW == 0 && self.steps_by_rows(element, steps)?)
            }
            Type::Struct { members } => members.iter().zip(0..).try_fold(true, |all, (&member, index)| {
                Ok(all && self.steps_by_rows(member, self.steps(ty, index)?)?)
            }),
            _ => Ok(true),
        }
    }

    /// The resource that a variable with this block is, but for its name and place.
    pub(super) fn block(&self, variable: Id, class: StorageClass, block: Id) -> Result<Resource> {
        let is_read_only =
            |target, member| self.module.decoration(target, member, Decoration::NonWritable).is_some();
        let mut members = 0..self.module.types.count(block)?.unwrap_or(0);
        let is_writable = !is_read_only(variable, None) && !members.all(|it| is_read_only(block, Some(it)));
        let (shape, is_writable, bytes) = match self.layout(class, block)? {
            Layout::Structures(stride) => (Shape::Structured, is_writable, stride),
            Layout::Raw => (Shape::Raw, is_writable, 4),
            Layout::Rows | Layout::Constants => match self.extent(block)?.div_ceil(ROW.into()).max(1) {
                rows @ ..=MAX_CONSTANT_ROWS => (Shape::Constants, false, ROW * rows as u32),
                _ => unsupported!("a uniform block of more than {MAX_CONSTANT_ROWS} rows"),
            },
        };
        Ok(Resource::new(shape, is_writable, vec![Kind::Uint]).with_stride(bytes))
    }

    /// How many bytes a type with explicit layout spans. A run-time array counts as endless.
    pub(super) fn extent(&self, ty: Id) -> Result<u64> {
        self.span(ty, Steps::PLAIN)
    }

    fn span(&self, ty: Id, steps: Steps) -> Result<u64> {
        match self.module.types.get(ty)? {
            Type::Array { element, length } => {
                let last = length.map_or(MAX_BYTES, |length| length - 1);
                Ok(u64::from(last) * u64::from(self.stride_in(ty, steps)?) + self.span(element, steps)?)
            }
            Type::Struct { members } => members.iter().zip(0..).try_fold(0, |end, (&member, index)| {
                Ok(end.max(u64::from(self.offset(ty, index)?) + self.span(member, self.steps(ty, index)?)?))
            }),
            Type::Vector { width, .. } => {
                Ok((u32::from(width - 1) * steps.component.unwrap_or(self.bytes(ty)) + self.bytes(ty)).into())
            }
            _ => Ok(self.module.types.size(ty)?.scalars as u64 * u64::from(self.bytes(ty))),
        }
    }

    /// Of one component.
    fn bytes(&self, ty: Id) -> u32 {
        self.module.types.bits(ty).bits() / 8
    }

    /// Moves a place from the start of the vector that `pointer` leads to.
    pub(super) fn component_of(&self, pointer: &Pointer, place: Place, index: u32) -> Place {
        Place {
            byte: place.byte + index * place.steps.component.unwrap_or(self.bytes(pointer.pointee)),
            ..place
        }
    }

    /// Moves a place from the start of a struct to a member.
    pub(super) fn block_member(&self, place: Place, ty: Id, member: u32) -> Result<Place> {
        Ok(Place { byte: place.byte + self.offset(ty, member)?, steps: self.steps(ty, member)?, ..place })
    }

    fn steps(&self, ty: Id, member: u32) -> Result<Steps> {
        let (types, stated) = (&self.module.types, |it| self.module.decoration(ty, Some(member), it));
        let mut inner = types.part(ty, member)?.0;
        while let (None, Type::Array { element, .. }) = (types.matrix(inner), types.get(inner)?) {
            inner = element;
        }
        // DXC also decorates the arrays that it makes of integer matrices, where that means nothing.
        if types.matrix(inner).is_none() {
            return Ok(Steps::PLAIN);
        }
        let Some(bytes) = stated(Decoration::MatrixStride) else {
            invalid!("a matrix in a buffer has no MatrixStride")
        };
        let stride = layout_bytes(Some(bytes))?;
        Ok(match stated(Decoration::RowMajor) {
            Some(_) => Steps { column: Some(self.bytes(inner)), component: Some(stride) },
            None => Steps { column: Some(stride), component: None },
        })
    }

    /// The bytes between the elements of an array, or the columns of a matrix.
    fn stride_in(&self, ty: Id, steps: Steps) -> Result<u32> {
        steps.column.filter(|_| self.module.types.matrix(ty).is_some()).map_or_else(|| self.stride(ty), Ok)
    }

    fn offset(&self, ty: Id, member: u32) -> Result<u32> {
        layout_bytes(self.module.decoration(ty, Some(member), Decoration::Offset))
    }

    fn stride(&self, ty: Id) -> Result<u32> {
        layout_bytes(self.module.decoration(ty, None, Decoration::ArrayStride))
    }

    /// Moves a pointer to an array in a block on to an element, but leaves its type.
    pub(super) fn block_element(
        &mut self,
        mut pointer: Pointer,
        place: Place,
        length: Option<u32>,
        index: Scalar,
    ) -> Result<Pointer> {
        if let (Layout::Structures(_), None) = (place.layout, length) {
            pointer.base = Base::Block(Place { structure: index, ..place });
            return Ok(pointer);
        }
        let stride = self.stride_in(pointer.pointee, place.steps)?;
        let further = self.builder.compute_scalar(Op::Mul, [index, Scalar::Constant(stride / place.unit())]);
        pointer.row = self.builder.compute_scalar(Op::Add, [pointer.row, further]);
        pointer.bounds.push((index, length.unwrap_or(MAX_BYTES / stride.max(1))));
        Ok(pointer)
    }

    fn address(&mut self, pointer: &Pointer, place: Place) -> Scalars {
        let bytes = self.builder.compute_scalar(Op::Mul, [pointer.row, Scalar::Constant(place.unit())]);
        let bytes = self.builder.compute_scalar(Op::Add, [bytes, Scalar::Constant(place.byte)]);
        let mut address = smallvec![self.checked(pointer, bytes, u32::MAX)];
        if let Layout::Structures(_) = place.layout {
            address.push(place.structure);
        }
        address
    }

    /// The width of what `pointer` leads to, which must be aligned to that or to a word.
    fn aligned(&self, pointer: &Pointer, place: Place) -> Result<Width> {
        let stride = if let Layout::Structures(stride) = place.layout { stride } else { 0 };
        if !(place.byte | stride).is_multiple_of(self.bytes(pointer.pointee).min(4)) {
            unsupported!("a number in a buffer that is not aligned");
        }
        Ok(self.module.types.bits(pointer.pointee))
    }

    pub(super) fn load_numbers(&mut self, pointer: &Pointer, place: Place, count: usize) -> Result<Scalars> {
        if count > 1 && place.steps.component.is_some() {
            let load =
                |index| Ok(self.load_numbers(pointer, self.component_of(pointer, place, index), 1)?[0]);
            return (0..count as u32).map(load).collect();
        }
        let width = self.aligned(pointer, place)?;
        self.with_resource((place.handle, place.block), Usage::Plain, count, &mut |this, handle| {
            let resource = this.builder.module.resource(handle.resource);
            let (bytes, unit) = (resource.stride(), width.bits() / 8);
            if place.layout == Layout::Rows && resource.count == 1 {
                let (first, end) = (place.byte / 4, (place.byte + count as u32 * unit).div_ceil(4));
                let words = this.load_rows(pointer, handle, first, (end - first) as usize, bytes / ROW);
                let numbers = this.builder.regroup(Width::Bits32, width, &words);
                return Ok(numbers[(place.byte % 4 / unit) as usize..][..count].into());
            }
            let address = this.address(pointer, place);
            let loaded = this.builder.load_numbers(handle, &address, width, count);
            Ok(if place.is_constant() { this.within_constants(address[0], bytes, loaded) } else { loaded })
        })
    }

    fn load_rows(
        &mut self,
        pointer: &Pointer,
        handle: Handle,
        word: u32,
        width: usize,
        rows: u32,
    ) -> Scalars {
        let end = word + width as u32;
        let pieces = (word / 4..end.div_ceil(4)).flat_map(|further| {
            let (from, to) = (word.max(4 * further), end.min(4 * further + 4));
            let row = self.builder.compute_scalar(Op::Add, [pointer.row, Scalar::Constant(further)]);
            let row = self.checked(pointer, row, rows);
            let memory = Memory::Constants(handle.resource);
            let loaded = self.builder.load(memory, row, from as usize % 4, (to - from) as usize);
            self.within_constants(row, rows, loaded)
        });
        pieces.collect()
    }

    /// The IR reads zero past the constants, where Vulkan promises no value.
    fn within_constants(&mut self, address: Scalar, end: u32, loaded: Scalars) -> Scalars {
        match self.builder.compute_scalar(Op::UGe, [address, Scalar::Constant(end)]) {
            Scalar::Constant(0) => loaded,
            is_outside => self.builder.mark(Fallout::Poison, &[is_outside], &loaded),
        }
    }

    pub(super) fn store_numbers(&mut self, pointer: &Pointer, place: Place, values: &[Scalar]) -> Result {
        require!(!place.is_constant(), "a uniform is stored to");
        if values.len() > 1 && place.steps.component.is_some() {
            return values.chunks(1).zip(0..).try_for_each(|(value, index)| {
                self.store_numbers(pointer, self.component_of(pointer, place, index), value)
            });
        }
        let (width, address) = (self.aligned(pointer, place)?, self.address(pointer, place));
        self.with_resource((place.handle, place.block), Usage::Plain, 0, &mut |this, handle| {
            let is_writable = this.builder.module.resource(handle.resource).is_writable;
            require!(is_writable, "a NonWritable buffer is stored to");
            this.builder.store_numbers(handle, &address, width, values);
            Ok(Scalars::new())
        })?;
        Ok(())
    }

    /// How many elements of a block's run-time array fit in its buffer.
    pub(super) fn array_length(&mut self, block: Id, member: u32) -> Result<Scalars> {
        let block = self.pointer(block)?;
        let array = self.member(block, member)?;
        let (place, stride) = match (array.base, self.stride(array.pointee)?) {
            (Base::Block(place), stride @ 1..) if !place.is_constant() => (place, stride),
            _ => unsupported!("the length of this array"),
        };
        let size =
            self.with_resource((place.handle, place.block), Usage::Plain, 1, &mut |this, handle| {
                Ok(this.builder.access(Access::Measure, handle, None, &[], 1))
            })?;
        if place.layout != Layout::Raw {
            return Ok(size);
        }
        let start = Scalar::Constant(place.byte);
        let end = self.builder.compute_scalar(Op::UMax, [size[0], start]);
        let bytes = self.builder.compute_scalar(Op::Sub, [end, start]);
        Ok(smallvec![self.builder.compute_scalar(Op::UDiv, [bytes, Scalar::Constant(stride)])])
    }

    /// Gives the words that were there.
    pub(super) fn update_in_block(
        &mut self,
        pointer: &Pointer,
        place: Place,
        atomic: Atomic,
        operands: [&[Scalar]; 2],
    ) -> Result<Scalars> {
        require!(!place.is_constant(), "a uniform is stored to");
        self.aligned(pointer, place)?;
        let mut address = self.address(pointer, place);
        if let Some(index) = pointer.component {
            self.builder.bound(index, self.module.types.count(pointer.pointee)?.unwrap_or(1));
            let further = self.builder.with(
                Op::Mul,
                index,
                place.steps.component.unwrap_or(self.bytes(pointer.pointee)),
            );
            let moved = self.builder.compute_scalar(Op::Add, [address[0], further]);
            // An address that is out of range stays so.
            address[0] = self.builder.compute_scalar(Op::UMax, [address[0], moved]);
        }
        self.with_resource(
            (place.handle, place.block),
            Usage::Plain,
            operands[0].len(),
            &mut |this, handle| {
                require!(
                    this.builder.module.resource(handle.resource).is_writable,
                    "a NonWritable buffer is stored to"
                );
                Ok(this.builder.atomic(atomic, handle, &address, operands))
            },
        )
    }

    /// No buffer of the source has room for just one word, so such a block counts, as does one that is named so.
    pub(super) fn is_counter(&mut self, place: Place) -> Result<bool> {
        Ok(place.layout == Layout::Raw && self.extent(place.block)? == 4
            || self.is_named_counter(place.handle, place.block)?)
    }

    /// An atomic operation on a counter, which gives what that held before.
    pub(super) fn count(
        &mut self,
        pointer: &Pointer,
        place: Place,
        atomic: Atomic,
        step: &[Scalar],
    ) -> Result<Scalars> {
        use Scalar::Constant;
        let is_at_start = place.byte == 0
            && [place.structure, pointer.row] == [Constant(0); 2]
            && pointer.component.is_none();
        let goes_up = match (atomic, step) {
            (Atomic::Add, &[Constant(step @ (1 | u32::MAX))]) if is_at_start => step == 1,
            _ => unsupported!("an atomic operation on a counter, other than counting by one"),
        };
        let access = if goes_up { Access::Increment } else { Access::Decrement };
        let count =
            self.with_resource((place.handle, place.block), Usage::Counting, 1, &mut |this, handle| {
                Ok(this.builder.access(access, handle, None, &[], 1))
            })?;
        Ok(self.builder.compute(Op::Add, &[&count, &[Constant((!goes_up).into())]]))
    }
}

/// Checks an offset or a stride. The limit keeps all sums and products of them far from wrapping.
fn layout_bytes(bytes: Option<u32>) -> Result<u32> {
    match bytes {
        Some(bytes) if bytes % 2 == 0 && bytes <= 1 << 16 => Ok(bytes),
        Some(bytes) => unsupported!("an offset or a stride of {bytes} bytes"),
        None => invalid!("a buffer's type lacks an Offset or ArrayStride decoration"),
    }
}
