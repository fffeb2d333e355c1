//! vkd3d's `.shader_test` files. Draws are only recorded, and a probe shades just the pixels that it looks at.

mod command;
mod draw;
mod file;
mod judge;
mod probe;
mod qualifier;
mod resource;
mod runner;
mod stages;
mod state;
mod target;
mod vertices;
mod words;

use anyhow::{Result, ensure};

use super::{Event, Settings};

pub(super) fn run(name: &str, text: &str, settings: &Settings) -> Result<Vec<Event>> {
    let mut runner = runner::Runner::new(name, settings);
    let sections = file::sections(name, text)?;
    ensure!(!sections.is_empty(), "{name} has no sections");
    sections.iter().try_for_each(|section| runner.section(section))?;
    Ok(runner.events)
}
