//! A fuzzer's bytes as a generated shader: a short header, and then the generator's records.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use fastrand::Rng;
use hlslsmith_compiler::Options;
use hlslsmith_gen::{self as generator, Feature, Size};

use super::{Input, fill};
use hlslsmith_check::{Dialect, Oracle, Target};

/// A byte for the dialect, one for the size, and two for the compiler's options.
const HEADER: usize = 4;
/// Edits that are tried before one that changes nothing is let through.
const ATTEMPTS: usize = 16;

/// `Debug` prints the HLSL, which is what `cargo fuzz fmt` shows.
#[derive(Clone, Copy)]
pub struct Generated<'a>(pub &'a [u8]);

impl<'a> Generated<'a> {
    fn header(self) -> [u8; HEADER] {
        std::array::from_fn(|index| self.0.get(index).copied().unwrap_or(0))
    }

    fn records(self) -> &'a [u8] {
        self.0.get(HEADER..).unwrap_or_default()
    }

    fn size(self) -> Size {
        match self.header()[1] {
            0..112 => Size::Small,
            112..248 => Size::Medium,
            _ => Size::Large,
        }
    }

    pub(super) fn input(self) -> Input {
        self.build().0
    }

    /// Also says how many of the bytes were read.
    fn build(self) -> (Input, usize) {
        let [dialect, _, low, high] = self.header();
        let options = Options::varied(u16::from_le_bytes([low, high]).into());
        let dialect = Dialect::ALL[usize::from(dialect) % Dialect::ALL.len()];
        let mut wanted = generator::Options { dialect, size: self.size(), ..Default::default() };
        wanted.features.force(Feature::UnsetReads, options.zero_init);
        let mut rest = Unstructured::new(self.records());
        let text = generator::generate(&mut rest, &wanted).to_string();
        let mut target = Target::builtin(None);
        *target.options_mut().expect("it is the in-house compiler") = options;
        (Input { text, target, oracle: Oracle::Interp }, self.0.len() - rest.len())
    }
}

impl<'a> Arbitrary<'a> for Generated<'a> {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        bytes.bytes(bytes.len()).map(Self)
    }
}

impl fmt::Debug for Generated<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.input().text)
    }
}

/// libFuzzer's custom mutator: edits the first `size` bytes of `buffer`, and gives their new number.
///
/// Generating is far cheaper than judging, so edits are drawn until one changes the shader or the options.
pub fn mutate(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let old = Generated(&buffer[..size]);
    let before = old.input();
    let mut bytes = Vec::new();
    for _ in 0..ATTEMPTS {
        bytes = edit(old, &mut rng);
        bytes.truncate(most);
        let (after, read) = Generated(&bytes).build();
        bytes.truncate(read);
        if after.text != before.text || after.target != before.target {
            break;
        }
    }
    fill(&mut buffer[..most], &bytes)
}

fn edit(old: Generated<'_>, rng: &mut Rng) -> Vec<u8> {
    let mut header = old.header();
    let records = match rng.u8(..32) {
        // One record at a time would take too long to get from nothing to a shader.
        choice if choice == 0 || old.records().is_empty() => {
            rng.fill(&mut header);
            generator::seed_bytes(rng.u64(..), 0, Generated(&header).size())
        }
        ..4 => {
            header[rng.usize(..HEADER)] = rng.u8(..);
            old.records().to_vec()
        }
        _ => generator::mutate(old.records(), rng.u64(..)),
    };
    [&header[..], &records].concat()
}

/// libFuzzer's custom crossover: writes a mixture of two inputs to `out`, and gives its size.
pub fn cross_over(bytes: &[u8], donor: &[u8], out: &mut [u8], seed: u32) -> usize {
    let (own, donor) = (Generated(bytes), Generated(donor));
    let records = generator::cross_over(own.records(), donor.records(), seed.into());
    fill(out, &[&own.header()[..], &records].concat())
}
