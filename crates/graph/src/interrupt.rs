//! Leaving long work on a network midway.
//!
//! A diameter is asked for deep inside an expression, where no caller could pass an error on. So
//! the loops that can run for minutes unwind instead, once the thread's flag is raised.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

thread_local! {
    static STOP: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

struct Interrupted;

/// Gives `None` if `stop` was raised while this thread listed networks or sought a diameter.
///
/// The thread must take up no unrelated tasks meanwhile, as one of a shared pool would.
pub fn interruptible<T>(stop: Arc<AtomicBool>, work: impl FnOnce() -> T) -> Option<T> {
    let outer = STOP.replace(Some(stop));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    STOP.set(outer);
    match result {
        Err(cause) if !cause.is::<Interrupted>() => panic::resume_unwind(cause),
        result => result.ok(),
    }
}

pub(crate) fn checkpoint() {
    let is_stopped = STOP.with_borrow(|stop| stop.as_ref().is_some_and(|stop| stop.load(Relaxed)));
    if is_stopped && cfg!(panic = "unwind") {
        panic::resume_unwind(Box::new(Interrupted));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Census, Family};

    #[test]
    fn stopped_work_ends_and_can_be_done_again() {
        let network = "torus:4x6".parse::<Family>().unwrap().build().unwrap();
        let flag = |raised| Arc::new(AtomicBool::new(raised));
        assert_eq!(interruptible(flag(true), || crate::distance::diameter(&network)), None);
        assert!(interruptible(flag(true), || Census::new("connected:10")).is_none());
        assert_eq!(crate::distance::diameter(&network), 5);
        assert_eq!(interruptible(flag(false), || network.diameter()), Some(5));
    }
}
