use std::path::PathBuf;

use anyhow::Result;
use hlslsmith_check::{Dialect, Run, Shader, show_lane, show_words};
use hlslsmith_machine::{Interface, Lane, Place, Row, Surface};
use serde_json::json;

use crate::shader_options::ShaderOptions;
use crate::status::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    file: PathBuf,
    /// [default: the file's, or else fxc]
    #[arg(long, value_name = "NAME")]
    dialect: Option<Dialect>,
    /// Read unset variables as zero
    #[arg(long)]
    zero_init: bool,
    /// Print one JSON object for each input set
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    shader: ShaderOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let mut target = args.shader.reader(args.dialect)?;
    target.options_mut().into_iter().for_each(|options| options.zero_init = args.zero_init);
    let shader = Shader::read(&args.file, &target)?;
    let interface = &shader.program.interface;
    for Run { inputs, expected, .. } in &shader.runs {
        let others = expected.surfaces[1..].iter().filter(|surface| surface.place != Place::Threads);
        if args.json {
            let mut object = json!(inputs);
            object["lanes"] = json!(lanes(&expected.surfaces[0]));
            others
                .for_each(|surface| object["outputs"][surface.place.name(interface)] = json!(lanes(surface)));
            say!("{object}")?;
            continue;
        }
        say!("inputs: {}", show_words(&inputs.constants))?;
        inputs.details().try_for_each(|line| say!("{line:.200}"))?;
        let is_alone = others.clone().next().is_none();
        for surface in expected.surfaces[..1].iter().chain(others) {
            if !is_alone {
                say!("{}:", surface.place.name(interface))?;
            }
            show(surface, interface)?;
        }
    }
    if let Some(why) = shader.why_undefined() {
        note!("some lanes cannot be compared: {why}");
    }
    Ok(Status::Clean)
}

fn lanes(surface: &Surface) -> Vec<Lane> {
    surface.rows.iter().map(Row::rounded).collect()
}

fn show(surface: &Surface, interface: &Interface) -> Result<()> {
    let show = |(row, lane): (usize, &Lane)| show_lane(lane, surface.place.kinds(interface, row));
    let (texts, mut first) = (lanes(surface).iter().enumerate().map(show).collect::<Vec<_>>(), 0);
    for alike in texts.chunk_by(|a, b| a == b) {
        let last = first + alike.len() - 1;
        let place = if first == last { format!("lane {first}:") } else { format!("lanes {first}-{last}:") };
        say!("  {place:<13}{}", alike[0])?;
        first = last + 1;
    }
    Ok(())
}
