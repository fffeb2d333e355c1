//! Turns a panic into its message, and keeps that from being printed.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Set during [`catch`]. A panic leaves its message here.
    static MESSAGE: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(crate) fn catch<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if MESSAGE.with_borrow_mut(|slot| slot.as_mut().map(|text| *text = info.to_string())).is_none() {
                earlier(info);
            }
        }));
    });
    let outer = MESSAGE.replace(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    let message = MESSAGE.replace(outer).unwrap_or_default();
    result.map_err(|_| message.replace('\n', " "))
}

#[cfg(test)]
mod tests {
    use super::catch;

    #[test]
    fn each_level_gets_its_own_message() {
        let outer = catch(|| {
            let inner = catch(|| panic!("first")).unwrap_err();
            panic!("second after {}", inner.ends_with("first"));
        });
        assert!(outer.unwrap_err().ends_with("second after true"));
    }
}
