//! The progress bar and the timeout, on a thread beside the work.

use std::{
    convert::Infallible,
    io::{self, IsTerminal},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use restab_core::{Progress, Watch};
use restab_problem::{Error, limits::beside};

use crate::exit::{complain, end_once};

const TICK: Duration = Duration::from_millis(100);

/// Short work shows no bar.
const QUIET: Duration = Duration::from_millis(500);

/// Runs `work`, with a bar on standard error if that is a terminal.
///
/// `grace` after the timeout, the process ends whatever it is doing, as it does on Ctrl-C.
pub(super) fn watched<T>(
    watch: &Watch,
    timeout: Option<Duration>,
    grace: Duration,
    work: impl FnOnce(&Watch) -> T,
) -> Result<T, Error> {
    if timeout.is_none() && !io::stderr().is_terminal() {
        return Ok(work(watch));
    }
    let start = Instant::now();
    let timeout = timeout.unwrap_or(Duration::MAX);
    let mut bar = None;
    let look = || {
        let Some(left) = timeout.saturating_add(grace).checked_sub(start.elapsed()) else {
            bar.iter().for_each(ProgressBar::finish_and_clear);
            end_once(|| complain(&Error::timed_out(timeout)));
        };
        if start.elapsed() > QUIET {
            draw(bar.get_or_insert_with(ProgressBar::no_length), watch.progress());
        }
        Ok::<_, Infallible>(TICK.min(left))
    };
    let (result, _) = beside(look, || work(watch))?;
    bar.iter().for_each(ProgressBar::finish_and_clear);
    Ok(result)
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
