//! A generated shader through both back ends and a Vulkan driver.

#![no_main]

mod generated;

use generated::run;
use hlslsmith_campaign::fuzzing::{Fuzzer, Generated, swiftshader_manifest};
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(init: offer_swiftshader(), |input: Generated| -> Corpus { run(Fuzzer::Gpu, input.0) });

fn offer_swiftshader() {
    if let Some(manifest) = swiftshader_manifest() {
        // SAFETY: libFuzzer has started no thread yet.
        unsafe { std::env::set_var("VK_ADD_DRIVER_FILES", manifest) };
    }
}
