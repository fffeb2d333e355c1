//! Turns a panic into its message, and keeps that from being printed.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Once;

#[derive(Debug, Default)]
pub struct Panic {
    /// One line, with the place.
    pub message: String,
    /// The source file that panicked.
    pub file: PathBuf,
}

thread_local! {
    /// Set during [`catch`]. A panic is left here.
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

pub fn catch<T>(run: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let file = info.location().map(|place| place.file().into()).unwrap_or_default();
            let caught = Panic { message: info.to_string().replace('\n', " "), file };
            if CAUGHT.with_borrow_mut(|slot| slot.as_mut().map(|slot| *slot = caught)).is_none() {
                earlier(info);
            }
        }));
    });
    let outer = CAUGHT.replace(Some(Panic::default()));
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    let caught = CAUGHT.replace(outer).unwrap_or_default();
    result.map_err(|_| caught)
}

#[cfg(test)]
mod tests {
    use super::catch;

    #[test]
    fn each_level_gets_its_own_message() {
        let outer = catch(|| {
            let inner = catch(|| panic!("first")).unwrap_err();
            panic!("second after {}", inner.message.ends_with("first"));
        });
        assert!(outer.unwrap_err().message.ends_with("second after true"));
    }
}
