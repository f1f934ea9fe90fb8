//! Runs work on other threads, while the thread that called waits without the GIL.
//!
//! Only that thread ever enters Python. It looks for Ctrl-C, and does for the work whatever needs the
//! interpreter. So any exception ends the call, and work that is slow to stop can be left behind.

use std::{
    panic::{self, AssertUnwindSafe},
    process,
    sync::{
        Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use pyo3::{prelude::*, types::PyBytes};
use rayon::{ThreadPool, ThreadPoolBuilder};
use restab::{Error, Limit, Watch, remote::Workers};
use restab_cli::values::MAX_THREADS;
use restab_problem::limits::{Ceiling, TICK};

use crate::{InputError, LimitError, Notice, exception};

/// How long stopped work is waited for, so that its memory and files are usually free on return.
const GRACE: Duration = Duration::from_millis(200);

/// The same at a limit, where nobody is waiting at a keyboard and a survey has its sizes to hand in.
const GRACE_AT_LIMIT: Duration = Duration::from_secs(2);

/// No less than the main thread of the command has.
const STACK: usize = 16 << 20;

/// Past the two frames of the package, to the user's line.
const STACK_LEVEL: u32 = 3;

/// Each call has a pool to itself, or a thread that waits in one call could take up another.
/// With a pool are the process that made it, since a fork copies no threads, and its size.
static IDLE: Mutex<Vec<(u32, usize, ThreadPool)>> = Mutex::new(Vec::new());

/// How to make a call.
#[derive(Default)]
pub struct Caller<'py> {
    /// By default, all cores.
    pub threads: Option<usize>,
    pub timeout: Option<Duration>,
    /// The most that this process may hold.
    pub memory: Option<u64>,
    /// A `restab._dask.Workers`.
    pub workers: Option<Bound<'py, PyAny>>,
    /// It is called again and again, and stops the work by raising.
    pub poll: Option<Bound<'py, PyAny>>,
}

/// What the work has of its caller.
pub struct Context {
    pub watch: Watch,
    width: Option<usize>,
    requests: Sender<Request>,
}

enum Request {
    Notice(String),
    Submit(usize, Vec<u8>),
    Receive(Sender<Option<(usize, Vec<u8>)>>),
}

impl<'py> Caller<'py> {
    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&Context) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let width = self.workers.as_ref().map(|it| it.getattr("width")?.extract()).transpose()?;
        let watch = Watch::default().with_memory(self.memory);
        let (requests, mut inbox) = mpsc::channel();
        let context = Context { watch: watch.quiet(), width, requests };
        let threads = self.threads.unwrap_or(0);
        let (done, result) = mpsc::channel();
        let ceiling = self.memory.map(Ceiling::new);
        let pool = take_pool(threads.min(MAX_THREADS))?;
        // The end of the context closes the inbox, which is how the caller learns of the result.
        let work = move || context.watch.interrupting(|| work(&context))?;
        pool.2.spawn(move || _ = done.send(panic::catch_unwind(AssertUnwindSafe(work))));
        if let Err(error) = self.serve(py, &mut inbox, ceiling) {
            watch.stop();
            drop(inbox);
            let grace = if error.is_instance_of::<LimitError>(py) { GRACE_AT_LIMIT } else { GRACE };
            py.detach(move || drop(result.recv_timeout(grace)));
            return Err(error);
        }
        IDLE.lock().unwrap_or_else(PoisonError::into_inner).push(pool);
        let result: thread::Result<_> = result.recv().expect("the work has ended");
        result.unwrap_or_else(|cause| panic::resume_unwind(cause)).map_err(exception)
    }

    /// Returns when the work has ended.
    fn serve(
        &self,
        py: Python<'py>,
        inbox: &mut Receiver<Request>,
        ceiling: Option<Ceiling>,
    ) -> PyResult<()> {
        let start = Instant::now();
        loop {
            let inbox = &mut *inbox;
            let pause = ceiling.map_or(Ok(TICK), Ceiling::check);
            let pause = pause.map_err(|limit| exception(limit.into()))?;
            match (py.detach(move || inbox.recv_timeout(pause)), &self.workers) {
                (Err(RecvTimeoutError::Disconnected), _) => return Ok(()),
                (Ok(Request::Notice(text)), _) => {
                    let arguments = (text, py.get_type::<Notice>(), STACK_LEVEL);
                    py.import("warnings")?.call_method1("warn", arguments)?;
                }
                (Ok(Request::Submit(number, piece)), Some(workers)) => {
                    workers.call_method1("submit", (number, PyBytes::new(py, &piece)))?;
                }
                (Ok(Request::Receive(reply)), Some(workers)) => {
                    _ = reply.send(workers.call_method0("receive")?.extract()?);
                }
                _ => {}
            }
            py.check_signals()?;
            self.poll.as_ref().map(|poll| poll.call0()).transpose()?;
            if let Some(timeout) = self.timeout.filter(|&timeout| start.elapsed() >= timeout) {
                return Err(exception(Error::timed_out(timeout)));
            }
        }
    }
}

/// To rayon, no threads means one for each core.
fn take_pool(threads: usize) -> PyResult<(u32, usize, ThreadPool)> {
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let pid = process::id();
    idle.retain(|pool| pool.0 != pid || pool.1 == threads);
    if let Some(at) = idle.iter().position(|pool| pool.0 == pid) {
        return Ok(idle.swap_remove(at));
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build();
    let pool = pool.map_err(|error| InputError::new_err(format!("cannot start threads: {error}")));
    Ok((pid, threads, pool?))
}

impl Context {
    pub fn workers(&self) -> Option<&dyn Workers> {
        self.width.map(|_| self as &dyn Workers)
    }

    /// Each becomes a Python warning.
    pub fn notify(&self, notices: impl IntoIterator<Item = impl ToString>) {
        notices.into_iter().for_each(|text| _ = self.ask(Request::Notice(text.to_string())));
    }

    fn ask(&self, request: Request) -> Result<(), Limit> {
        self.requests.send(request).map_err(|_| Limit::Stopped)
    }
}

impl Workers for Context {
    fn width(&self) -> usize {
        self.width.unwrap_or(1)
    }

    fn submit(&self, number: usize, piece: Vec<u8>) -> Result<(), Error> {
        Ok(self.ask(Request::Submit(number, piece))?)
    }

    fn receive(&self) -> Result<(usize, Vec<u8>), Error> {
        loop {
            let (reply, answer) = mpsc::channel();
            self.ask(Request::Receive(reply))?;
            if let Some(received) = answer.recv().map_err(|_| Limit::Stopped)? {
                return Ok(received);
            }
        }
    }
}
