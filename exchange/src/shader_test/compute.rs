//! A `RWStructuredBuffer`, and the dispatches that change it. Each engine keeps its own copy.

use std::rc::Rc;

use hlslsmith_hlsl::typed::{Slot, Stage, Storage};
use hlslsmith_reference::LANES;

use super::Skip;
use super::probe::{Point, Seen, Trouble};
use super::resource::Description;
use super::shader::{Engine, Shader, supply};

/// Of threads in a dispatch, and of words in a buffer.
const MOST: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct Dispatch {
    pub(super) shader: Rc<Shader>,
    pub(super) uniforms: Vec<u32>,
    pub(super) groups: [u32; 3],
}

pub(super) struct Buffer {
    /// For each engine.
    contents: [Result<Contents, Trouble>; 3],
    /// The only dispatch so far, if the buffer was all zeros before it.
    pub(super) only_dispatch: Option<Dispatch>,
    is_blank: bool,
}

#[derive(Clone)]
struct Contents {
    words: Vec<Option<u32>>,
    doubt: Option<&'static str>,
}

impl Buffer {
    pub(super) fn new(description: Description) -> Self {
        let length = description.width * description.channels;
        let contents = match description.unsupported {
            Some(reason) => Err(reason),
            None if !description.is_buffer => Err("textures are not supported".into()),
            None if length > MOST => Err(format!("the buffer has more than {MOST} words")),
            None => {
                let words =
                    (0..length).map(|address| Some(description.data.get(address).copied().unwrap_or(0)));
                Ok(Contents { words: words.collect(), doubt: None })
            }
        };
        let is_blank = description.data.iter().all(|&word| word == 0);
        Self {
            contents: Engine::ALL.map(|_| contents.clone().map_err(Trouble::Skip)),
            only_dispatch: None,
            is_blank,
        }
    }

    /// Something that we did not run may have changed it.
    pub(super) fn spoil(&mut self, reason: &Skip) {
        self.contents.fill(Err(Trouble::Skip(reason.clone())));
    }

    pub(super) fn dispatch(&mut self, dispatch: Dispatch) {
        for (engine, contents) in Engine::ALL.into_iter().zip(&mut self.contents) {
            *contents = contents.clone().and_then(|before| dispatch.run(engine, before));
        }
        self.only_dispatch = std::mem::take(&mut self.is_blank).then_some(dispatch);
    }

    pub(super) fn length(&self) -> Result<usize, Trouble> {
        self.contents[0].as_ref().map(|contents| contents.words.len()).map_err(Trouble::clone)
    }

    /// As in vkd3d, a probe of `width` words counts its place in steps of `width`.
    pub(super) fn read(&self, engine: Engine, points: &[Point], width: usize) -> Result<Seen, Trouble> {
        let Contents { words, doubt } = self.contents[engine as usize].as_ref().map_err(Trouble::clone)?;
        let texel = |&(x, _): &Point| std::array::from_fn(|k| *words.get(x * width + k)?);
        Ok(Seen { texels: points.iter().map(texel).collect(), doubt: *doubt })
    }
}

impl Dispatch {
    /// The `u` register of the shader's buffer.
    pub(super) fn register(&self) -> Option<usize> {
        self.shader.program.variables.iter().find_map(|variable| match variable.storage {
            Storage::Buffer(register) => Some(register as usize),
            _ => None,
        })
    }

    /// Threads run 64 at a time whatever their groups, which share nothing.
    fn run(&self, engine: Engine, before: Contents) -> Result<Contents, Trouble> {
        let Stage::Compute { threads } = self.shader.program.entry.stage else {
            unreachable!("it was checked as one")
        };
        let group_size = threads.iter().product::<u32>() as usize;
        let total =
            self.groups.iter().fold(group_size, |total, &groups| total.saturating_mul(groups as usize));
        if total > MOST {
            return Err(Trouble::Skip(format!("the dispatch has more than {MOST} threads")));
        }
        let unfold = |index: usize, [x, y, _]: [u32; 3]| {
            [index as u32 % x, index as u32 / x % y, index as u32 / x / y, 0]
        };
        let Contents { mut words, mut doubt } = before;
        for first in (0..total).step_by(LANES) {
            let count = LANES.min(total - first);
            let mut lanes =
                engine.lanes(Stage::Compute { threads: [LANES as u32, 1, 1] }, &self.uniforms, count);
            lanes.set_buffer(&words.iter().map(|word| word.unwrap_or(0)).collect::<Vec<_>>());
            let index = |lane: usize| (first + lane) % group_size;
            let group = |lane: usize| unfold((first + lane) / group_size, self.groups);
            let within = |lane: usize| unfold(index(lane), threads);
            supply(&mut lanes, Slot::GroupIndex, count, |lane| [index(lane) as u32; 4]);
            supply(&mut lanes, Slot::GroupId, count, group);
            supply(&mut lanes, Slot::GroupThreadId, count, within);
            supply(&mut lanes, Slot::DispatchThreadId, count, |lane| {
                std::array::from_fn(|k| group(lane)[k] * threads[k % 3] + within(lane)[k])
            });
            doubt = doubt.or(self.shader.run(engine, &mut lanes)?.doubt);
            doubt =
                doubt.or(lanes.buffer_misused().then_some("threads race, or write past the buffer's end"));
            words = (0..words.len()).map(|address| lanes.buffer_word(address)).collect();
        }
        Ok(Contents { words, doubt })
    }
}
