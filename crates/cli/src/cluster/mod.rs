//! Setting up all nodes on this host, and running them while a user watches and meddles.

mod fleet;
mod screen;

use std::{
    io::{self, BufRead},
    path::PathBuf,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use clap::Args;
use restab_deploy as deploy;
use restab_deploy::text;
use restab_net::shown;
use restab_problem::Error;
use serde_json::json;
use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGTERM},
    iterator::Signals,
};

use self::{
    fleet::{Fleet, ORDERS, failed},
    screen::{Screen, is_in_background},
};
use super::{
    arguments::{Subject, note_unused_values},
    console::{Console, notice},
    exit::Status,
    values::duration,
};

const REFRESH: Duration = Duration::from_millis(100);

#[derive(Args)]
#[command(after_help = format!("While it runs, type or pipe in: {ORDERS}."))]
pub(super) struct Cluster {
    #[command(flatten)]
    subject: Subject,

    /// Where the files and the nodes' states go. If it has the same cluster, that one goes on
    /// [default: a temporary folder]
    #[arg(long)]
    dir: Option<PathBuf>,

    /// Only write the files
    #[arg(long)]
    no_start: bool,

    /// The least time between rounds, such as 300ms, to make them slow enough to watch
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pace: Option<Duration>,

    /// Let `restab lock` use an algorithm that is too large to check. The promise is then yours
    #[arg(long)]
    trust: bool,
}

impl Cluster {
    pub fn run(&self, console: &Console) -> Result<Status, Error> {
        let problem = self.subject.problem()?;
        note_unused_values(&problem.graph, None);
        let mut temporary = None;
        let folder = match &self.dir {
            Some(folder) => folder.clone(),
            None => {
                let made = tempfile::Builder::new().prefix("restab-").tempdir();
                temporary.insert(made.map_err(failed("make a temporary folder"))?).path().into()
            }
        };
        let cluster = console
            .watched(|_| deploy::Cluster::create(&problem, &folder, self.pace, self.trust))?;
        let title = text::cluster_title(&cluster.setting, &shown(&folder));
        if self.no_start {
            _ = temporary.map(tempfile::TempDir::keep);
            let files =
                Vec::from_iter(cluster.nodes.iter().map(|node| node.path().to_string_lossy()));
            let dir = folder.to_string_lossy();
            let refusal = &cluster.refusal;
            let result = json!({"dir": dir, "files": files, "lock_refusal": refusal});
            refusal.iter().for_each(|cause| notice(cause));
            return console.print(&result, |_| title).map(|()| Status::Holds);
        }
        let start = Instant::now();
        let orders = orders()?;
        let mut fleet = Fleet::start(cluster.nodes, &console.launcher)?;
        let mut screen = Screen::new(console, title);
        while console.timeout.is_none_or(|timeout| start.elapsed() < timeout) {
            fleet.news()?.iter().for_each(|line| screen.say(line));
            screen.show(&fleet.survey())?;
            let Ok(order) = orders.recv_timeout(REFRESH) else { continue };
            match order.trim() {
                "quit" => return Ok(Status::Holds),
                "" => screen.say(""),
                order => screen.say(&fleet.obey(order).unwrap_or_else(|error| error.to_string())),
            }
        }
        Err(console.timed_out())
    }
}

/// The lines of standard input, whose end changes nothing. A signal to stop comes as `quit`.
fn orders() -> Result<Receiver<String>, Error> {
    let (sender, orders) = mpsc::channel();
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM]).map_err(failed("catch signals"))?;
    let stop = sender.clone();
    thread::spawn(move || signals.forever().try_for_each(|_| stop.send("quit".to_owned())));
    if !is_in_background(io::stdin()) {
        thread::spawn(move || {
            let mut lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into()))
        });
    }
    Ok(orders)
}
