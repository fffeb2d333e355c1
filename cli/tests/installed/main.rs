//! Tests against the compilers that `scripts/test` installs: DXC, fxc, Slang, and in `conda` those from conda-forge.

#[allow(dead_code, reason = "the other tests of the command use the rest")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod sources;
mod targets;
mod types;

mod batch;
mod bugs;
mod devices;
mod dialects;
mod dxil;
mod interface;
mod intrinsics;
mod lanes;
mod mocks;
mod options;
mod translators;
mod workarounds;

use std::env;
use std::path::PathBuf;

use sandbox::Sandbox;

/// The folder that `scripts/install-targets` was given.
fn targets() -> PathBuf {
    let data = env::var_os("XDG_DATA_HOME")
        .map_or_else(|| env::home_dir().unwrap().join(".local/share"), PathBuf::from);
    let folder = data.join("hlslsmith/targets");
    assert!(folder.join("bin/dxc").exists(), "DXC and fxc are missing: run scripts/test");
    folder
}

/// A sandbox with the installed programs first on `PATH`.
fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.programs = Some(targets().join("bin"));
    sandbox
}
