//! The instructions that read, write and sample images, each as an [`Access`] and its operands.

use hlslsmith_machine::{Access, Role};
use rspirv::spirv::{ImageOperands, Op};
use smallvec::{SmallVec, smallvec};

use super::Result;
use super::binary::{Id, Instruction};
use super::module::Module;

pub(super) struct ImageUse {
    pub(super) access: Access,
    /// A sampled image if the access samples.
    pub(super) image: Id,
    pub(super) operands: SmallVec<[(Role, Id); 4]>,
    /// An array with an offset for each texel of a gather.
    pub(super) offsets: Option<Id>,
}

/// The image operands that have ids, in the order of those.
const ROLES: [(ImageOperands, &[Role]); 7] = [
    (ImageOperands::BIAS, &[Role::Bias]),
    (ImageOperands::LOD, &[Role::Level]),
    (ImageOperands::GRAD, &[Role::Across, Role::Down]),
    (ImageOperands::CONST_OFFSET, &[Role::Offset]),
    (ImageOperands::OFFSET, &[Role::Offset]),
    (ImageOperands::CONST_OFFSETS, &[Role::Offset]),
    (ImageOperands::MIN_LOD, &[Role::Least]),
];

/// These come last, and change nothing for words that one invocation has to itself.
const IDLE: ImageOperands = ImageOperands::MAKE_TEXEL_AVAILABLE
    .union(ImageOperands::MAKE_TEXEL_VISIBLE)
    .union(ImageOperands::NON_PRIVATE_TEXEL)
    .union(ImageOperands::VOLATILE_TEXEL)
    .union(ImageOperands::SIGN_EXTEND)
    .union(ImageOperands::ZERO_EXTEND)
    .union(ImageOperands::NONTEMPORAL);

impl ImageUse {
    /// Whether [`Self::new`] takes this.
    pub(super) fn is(op: Op) -> bool {
        form(op).is_some()
    }

    pub(super) fn new(module: &Module, instruction: Instruction) -> Result<Self> {
        let Some((access, roles)) = form(instruction.op) else { unsupported!("Op{:?}", instruction.op) };
        let (image, mut rest) = (instruction.operands[0], instruction.operands[1..].iter().copied());
        let mut it = Self { access, image, operands: smallvec![], offsets: None };
        it.operands.extend(roles.iter().copied().zip(rest.by_ref()));
        if instruction.op == Op::ImageGather {
            let Some(channel @ 0..4) = rest.next().and_then(|id| module.constant(id)) else {
                unsupported!("a gather whose channel is not a plain constant from 0 to 3")
            };
            it.access = Access::Gather(channel as u8);
        }
        let mut flags = ImageOperands::from_bits_retain(rest.next().unwrap_or(0)).difference(IDLE);
        for (flag, roles) in ROLES {
            for &role in roles.iter().filter(|_| flags.contains(flag)) {
                let Some(id) = rest.next() else { invalid!("{instruction} lacks an image operand") };
                require!(it.operands.iter().all(|own| own.0 != role), "{instruction} has an operand twice");
                if flag == ImageOperands::CONST_OFFSETS {
                    require!(matches!(access, Access::Gather(_)), "{instruction} cannot have four offsets");
                    it.offsets = Some(id);
                } else {
                    it.operands.push((role, id));
                }
            }
            flags.remove(flag);
        }
        if !flags.is_empty() {
            unsupported!("the image operands {flags:?}");
        }
        Ok(it)
    }
}

/// The access, and the roles of the operands that always follow the image.
fn form(op: Op) -> Option<(Access, &'static [Role])> {
    use Role::{Address, Level, Reference, Value};
    Some(match op {
        Op::ImageFetch | Op::ImageRead => (Access::Fetch, &[Address]),
        Op::ImageWrite => (Access::Write, &[Address, Value]),
        Op::ImageQuerySize | Op::ImageQueryLevels => (Access::Measure, &[]),
        Op::ImageQuerySizeLod => (Access::Measure, &[Level]),
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => (Access::Sample, &[Address]),
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => {
            (Access::Sample, &[Address, Reference])
        }
        Op::ImageGather => (Access::Gather(0), &[Address]),
        Op::ImageDrefGather => (Access::Gather(0), &[Address, Reference]),
        _ => return None,
    })
}
