//! SwiftShader and spirv-val, for the tests that ask them. `scripts/test` installs both.

use std::io::Write;
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, Sources, check};
use hlslsmith_lift::read_spirv;
use hlslsmith_machine::{Fill, Lane};
use hlslsmith_oracle::gpu::{self, Gpu, GpuError, Job};
use hlslsmith_oracle::interp;
use hlslsmith_reference::{self as reference, Settings};

pub(crate) fn swiftshader() -> MutexGuard<'static, Gpu> {
    static GPU: LazyLock<Mutex<Gpu>> = LazyLock::new(|| {
        let manifest = gpu::swiftshader_manifest().expect("SwiftShader is missing: run scripts/test");
        // SAFETY: only the Vulkan loader reads the environment from C here, and it first runs on the next line.
        unsafe { std::env::set_var("VK_ADD_DRIVER_FILES", manifest) };
        Mutex::new(Gpu::open(Some("swiftshader")).unwrap())
    });
    GPU.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first surface that SwiftShader gives, for each set of words in the first constant buffer.
pub(crate) fn draw(program: &Program, spirv: &[u8], inputs: &[Vec<u32>]) -> Result<Vec<Vec<Lane>>, GpuError> {
    let interface = &program.interface;
    let environments =
        inputs.iter().map(|words| Fill::default().environment(interface, words, None)).collect();
    let job = Job { shader: gpu::Shader::new(spirv, interface, None)?, environments };
    let written = swiftshader().run(&job)?;
    Ok(written
        .iter()
        .zip(&job.environments)
        .map(|(it, start)| it.observation(interface, start).lanes())
        .collect())
}

pub(crate) fn program(source: &str) -> Program {
    let mut sources = Sources::new("test.hlsl", source);
    let checked = Case::parse(&mut sources).and_then(|case| check(&case.unit, Dialect::Portable));
    checked.unwrap_or_else(|error| panic!("{}", sources.render(&error)))
}

/// Runs a tool on a file, and gives what it wrote to `{out}`.
pub(crate) fn tool(command: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    let [mut source, result] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
    source.write_all(input).unwrap();
    let mut words = command.split(' ').map(|word| match word {
        "{in}" => source.path().as_os_str(),
        "{out}" => result.path().as_os_str(),
        _ => word.as_ref(),
    });
    let output = Command::new(words.next().unwrap()).args(words).output();
    let output = output.unwrap_or_else(|error| panic!("{command}: {error}; run scripts/test"));
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned());
    }
    Ok(std::fs::read(result.path()).unwrap())
}

pub(crate) fn validate(spirv: &[u8]) -> Result<(), String> {
    tool("spirv-val --target-env vulkan1.1 {in}", spirv).map(drop)
}

/// Compares the words that `expected` has.
pub(crate) fn compare(expected: &[Lane], actual: &[Lane]) -> Result<(), String> {
    assert_eq!(expected.len(), actual.len());
    let agree = |(expected, actual): (&Lane, &Lane)| match (expected, actual) {
        (Lane::Value(expected), Lane::Value(actual)) => {
            expected.iter().zip(actual).all(|(expected, actual)| expected.is_none() || expected == actual)
        }
        _ => expected == actual,
    };
    match expected.iter().zip(actual).position(|pair| !agree(pair)) {
        Some(lane) => Err(format!("lane {lane}: expected {:?}, got {:?}", expected[lane], actual[lane])),
        None => Ok(()),
    }
}

/// Checks that `spirv` is valid, and that the interpreter and SwiftShader compute with it what the reference does with `program`.
pub(crate) fn judge(program: &Program, spirv: &[u8], inputs: &[Vec<u32>]) -> Result<(), String> {
    validate(spirv)?;
    let runs: Vec<_> =
        inputs.iter().map(|inputs| reference::run(program, inputs, Settings::default())).collect();
    assert!(
        !runs.is_empty() && runs.iter().all(|run| gpu::objection(run).is_none()),
        "these inputs cannot go to a GPU"
    );
    let module = read_spirv(spirv).map_err(|error| error.to_string())?;
    for (run, inputs) in runs.iter().zip(inputs) {
        let interpreted = interp::run(&module, inputs, Settings::default().fuel);
        compare(&run.lanes(), &interpreted.lanes())
            .map_err(|error| format!("interpreter, inputs {inputs:?}, {error}"))?;
    }
    let drawn = draw(program, spirv, inputs).map_err(|error| error.to_string())?;
    assert_eq!(drawn.len(), runs.len());
    runs.iter().zip(drawn).zip(inputs).try_for_each(|((run, drawn), inputs)| {
        compare(&run.lanes(), &drawn).map_err(|error| format!("SwiftShader, inputs {inputs:?}, {error}"))
    })
}
