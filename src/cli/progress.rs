//! The progress bar and the timeout, on a thread beside the work.

use std::{
    io::{self, IsTerminal},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use restab_core::{Progress, Watch};

const TICK: Duration = Duration::from_millis(100);

/// Short work shows no bar.
const QUIET: Duration = Duration::from_millis(500);

/// Runs `work`, with a bar on standard error if that is a terminal.
///
/// At the timeout it calls `overrun`. Ctrl-C keeps its default action, and so ends the process at once.
pub(super) fn watched<T>(
    timeout: Option<Duration>,
    overrun: impl FnOnce() + Send,
    work: impl FnOnce(&Watch) -> T,
) -> T {
    let watch = &Watch::default();
    if timeout.is_none() && !io::stderr().is_terminal() {
        return work(watch);
    }
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let start = Instant::now();
            let left =
                || timeout.map_or(Duration::MAX, |timeout| timeout.saturating_sub(start.elapsed()));
            let mut bar = None;
            while finished.recv_timeout(TICK.min(left())) == Err(RecvTimeoutError::Timeout) {
                if left().is_zero() {
                    bar.iter().for_each(ProgressBar::finish_and_clear);
                    return overrun();
                }
                if start.elapsed() > QUIET {
                    draw(bar.get_or_insert_with(ProgressBar::no_length), watch.progress());
                }
            }
            bar.iter().for_each(ProgressBar::finish_and_clear);
        });
        let _running = running;
        work(watch)
    })
}

fn draw(bar: &ProgressBar, Progress { stage, done, total }: Progress) {
    let template = match total {
        Some(_) => "{elapsed_precise} {msg} {wide_bar} {percent}%",
        None => "{elapsed_precise} {msg} {spinner} {human_pos}",
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    bar.update(|state| {
        state.set_len(total.unwrap_or(u64::MAX));
        state.set_pos(done);
    });
    bar.set_message(if stage.is_empty() { "preparing" } else { stage });
}
