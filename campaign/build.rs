//! Puts the listed bugs into the program. `corpus` holds links, which `cargo package` replaces by their files.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, error, fs};

fn main() -> Result<(), Box<dyn error::Error>> {
    let (root, mut rows) = (PathBuf::from(env::var("CARGO_MANIFEST_DIR")?), String::new());
    for folder in ["corpus/bugs", "corpus/known-bugs"] {
        println!("cargo::rerun-if-changed={folder}");
        let entries = fs::read_dir(root.join(folder))?.map(|entry| entry.map(|entry| entry.path()));
        let mut paths = entries.collect::<Result<Vec<_>, _>>()?;
        paths.sort();
        for path in paths {
            let name = path.file_name().unwrap_or_default();
            writeln!(
                rows,
                "File {{ folder: {folder:?}, name: {name:?}, bytes: include_bytes!({path:?}) }},"
            )?;
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("listed.rs"), format!("&[\n{rows}]"))?)
}
