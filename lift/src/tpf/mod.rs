//! Reads a DXBC file into the IR, and validates it on the way.
//!
//! Each instruction becomes a few IR statements that read all of its sources and then write its destinations.
//! A file is called invalid only if it certainly breaks the format. Compilers are lax about much that drivers
//! ignore, such as the order of declarations and the flags on them, and so is this reader.

mod access;
mod arithmetic;
mod blocks;
mod declarations;
mod doubles;
mod interface;
mod modifiers;
mod operands;
mod resources;
mod subroutines;
mod team;

use hlslsmith_ir::Module;
use hlslsmith_machine::Stage;
use hlslsmith_tpf::{self as tpf, Instruction, Opcode, Program, Shader};

use crate::ReadError;
use crate::builder::Builder;
use crate::tidy::tidy;
use blocks::Block;
use declarations::Declarations;
use interface::Varyings;
use subroutines::Subroutines;

type Result<T = ()> = std::result::Result<T, ReadError>;

/// Reads a pixel, vertex or compute shader of model 4.0 to 5.1.
pub fn read_tpf(bytes: &[u8]) -> std::result::Result<Module, ReadError> {
    let shader = Shader::read(bytes)?;
    let instructions = &shader.program.instructions;
    let mut reader = Reader {
        shader: &shader,
        code: Builder::new(Module::new(stage(&shader.program)?)),
        bindings: shader.bindings()?,
        declared: Declarations::default(),
        varyings: Varyings::default(),
        blocks: Vec::new(),
        subroutines: Subroutines::find(instructions)?,
    };
    reader.declare_signatures()?;
    for declaration in instructions.iter().filter(|instruction| instruction.opcode.is_declaration()) {
        reader.declare(declaration).map_err(|error| within(error, declaration))?;
    }
    for instruction in instructions.iter().filter(|instruction| !instruction.opcode.is_declaration()) {
        reader.instruction(instruction).map_err(|error| within(error, instruction))?;
    }
    reader.end_function()?;
    reader.subroutines.check_depth()?;
    tidy(&mut reader.code.module);
    Ok(reader.code.module)
}

struct Reader<'a> {
    shader: &'a Shader,
    code: Builder,
    bindings: Vec<tpf::Binding>,
    declared: Declarations<'a>,
    varyings: Varyings,
    /// The blocks that are open, outermost first.
    blocks: Vec<Block>,
    subroutines: Subroutines,
}

impl Reader<'_> {
    fn instruction(&mut self, instruction: &Instruction) -> Result {
        use Opcode::*;
        self.check_modifiers(instruction)?;
        if instruction.opcode != Nop && !matches!(instruction.opcode, Case | Default | EndSwitch) {
            self.check_reachable()?;
        }
        match instruction.opcode {
            Nop => Ok(()),
            Sync => self.sync(instruction),
            If | Loop | Switch => self.open(instruction),
            Else => self.otherwise(),
            Case | Default => self.case(instruction),
            EndIf | EndLoop | EndSwitch => self.close(instruction.opcode),
            Break | BreakC | Continue | ContinueC | Ret | RetC | Call | CallC | Discard => {
                self.jump(instruction)
            }
            Label => self.end_function(),
            Ld | LdRaw | LdStructured | LdUavTyped => self.load(instruction),
            StoreRaw | StoreStructured | StoreUavTyped => self.store(instruction),
            ImmAtomicAlloc | ImmAtomicConsume => self.count(instruction),
            BufInfo => self.measure_buffer(instruction),
            ResInfo => self.measure_texture(instruction),
            opcode if opcode.samples() => self.sample(instruction),
            Unknown(46 | 110 | 111 | 203..=205) => unsupported("multisampling"),
            opcode if opcode.is_atomic() => self.atomic(instruction),
            DerivRtx | DerivRty | DerivRtxCoarse | DerivRtxFine | DerivRtyCoarse | DerivRtyFine => {
                self.derivative(instruction)
            }
            Unknown(108) => unsupported("`lod`"),
            Unknown(_) => unsupported("the opcode"),
            opcode if [opcode.form().reads, opcode.form().writes].contains(&tpf::Data::Double) => {
                self.on_doubles(instruction)
            }
            _ => self.arithmetic(instruction),
        }
    }
}

fn stage(program: &Program) -> Result<Stage> {
    let (major, minor) = program.model;
    if !matches!(program.model, (4 | 5, 0 | 1)) {
        return unsupported(format!("shader model {major}.{minor}"));
    }
    match program.stage {
        tpf::Stage::Pixel => Ok(Stage::Pixel),
        tpf::Stage::Vertex => Ok(Stage::Vertex),
        tpf::Stage::Compute => {
            let group = program.instructions.iter().find(|found| found.opcode == Opcode::DclThreadGroup);
            match group.and_then(|group| group.words.first_chunk()) {
                Some(&[x @ 1..=1024, y @ 1..=1024, z @ 1..=64]) if x * y * z <= 1024 => {
                    Ok(Stage::Compute { threads: [x, y, z] })
                }
                _ => invalid("a group needs from 1 to 1024 threads, and at most 64 along z"),
            }
        }
        tpf::Stage::Geometry => unsupported("geometry shaders"),
        tpf::Stage::Hull | tpf::Stage::Domain => unsupported("tessellation shaders"),
        other => unsupported(format!("the stage {other}")),
    }
}

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(ReadError::Invalid(message.into()))
}

fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(ReadError::Unsupported(what.into()))
}

fn within(mut error: ReadError, instruction: &Instruction) -> ReadError {
    let (ReadError::Invalid(message) | ReadError::Unsupported(message)) = &mut error;
    *message = format!("{message}, in `{:.200}`", instruction.to_string());
    error
}

impl From<tpf::Error> for ReadError {
    fn from(error: tpf::Error) -> Self {
        match error {
            tpf::Error::Malformed(message) => Self::Invalid(message),
            tpf::Error::Unsupported(what) => Self::Unsupported(what),
        }
    }
}
