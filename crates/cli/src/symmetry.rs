use std::{path::PathBuf, time::Duration};

use clap::Args;
use restab_core::{Daemon, Watch, in_order};
use restab_html::{Gallery, Page};
use restab_problem::{Error, Graph, Symmetries, text};
use restab_symmetry::Unfolding;

use crate::{
    arguments::{Reading, print_notices},
    console::{Console, notice, save},
    exit::Status,
    landmarks::Landmarks,
    page::Html,
    values::duration,
};

#[derive(Args)]
pub(super) struct Symmetry {
    /// A file or a family, or many networks as in connected:2..6
    graph: String,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    landmarks: Landmarks,

    /// Search each network for this long, and then give bounds and exit status 3
    #[arg(long, value_name = "TIME", value_parser = duration)]
    #[arg(default_value = humantime::format_duration(Symmetries::USUAL_BUDGET).to_string())]
    budget: Duration,

    /// Save the network as DOT, with the ports that defeat every algorithm
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,

    /// The daemon that the saved ports are for
    #[arg(long, short, requires = "witness", default_value_t)]
    daemon: Daemon,

    /// Print the view of this process instead
    #[arg(long, value_name = "NODE", conflicts_with = "witness")]
    view: Option<String>,

    /// Of the view
    #[arg(long, requires = "view", default_value_t = 2)]
    depth: usize,

    #[command(flatten)]
    html: Html,
}

impl Symmetry {
    pub fn run(&self, console: &Console) -> Result<Status, Error> {
        self.landmarks.refuse_all()?;
        let graph = console.watched(|_| self.landmarks.on(&self.reading.find(&self.graph)?))?;
        console.prepare([&self.witness, &self.html.path])?;
        if graph.count() != 1 && self.view.is_none() && self.witness.is_none() {
            let mut gallery = Gallery::default();
            let status =
                console.watched(|watch| self.survey(&graph, &mut gallery, console, watch))?;
            return self.html.save(console, None, |_| Ok(Page::gallery(&gallery))).map(|()| status);
        }
        let network = graph.network()?;
        if let Some(name) = &self.view {
            let p = network.node(name);
            let unknown = || Error::Input(format!("{graph} has no node `{}`", name.escape_debug()));
            let view = Unfolding::new(&network, p.ok_or_else(unknown)?, self.depth)?;
            console.print(&view, |view| text::view(view, network.names()))?;
            self.html.save(console, None, |_| Page::view(&graph, &view))?;
            return Ok(Status::Holds);
        }
        let found =
            console.watched(|watch| Symmetries::of(&graph, &network, self.budget, watch))?;
        console.print(&found, text::symmetry)?;
        if let Some(path) = &self.witness {
            match &found.symmetry.under(self.daemon).witness {
                Some(witness) => save(path, witness.apply(&network).to_dot().as_bytes())?,
                None => notice(&format!(
                    "no ports were found that defeat the {} daemon, so nothing is saved",
                    self.daemon
                )),
            }
        }
        self.html.save(console, None, |_| Page::symmetry(&graph, &found))?;
        Ok(if found.symmetry.is_exact() { Status::Holds } else { Status::Limit })
    }

    /// A line for each of many networks, in their order.
    fn survey(
        &self,
        graphs: &Graph,
        gallery: &mut Gallery,
        console: &Console,
        watch: &Watch,
    ) -> Result<Status, Error> {
        let count = graphs.count();
        let mut tally = text::SymmetryTally::default();
        let size = (count / 256).clamp(1, 256);
        let lines = |first: usize| {
            let mut lines = String::new();
            let mut tally = text::SymmetryTally::default();
            let mut kept = Vec::new();
            for index in first..count.min(first + size) {
                let graph = graphs.get(index).inspect(print_notices)?;
                let found = graph.symmetry(self.budget, watch)?;
                lines += &console.render(&found, text::symmetry_line);
                tally.add(&found.symmetry);
                kept.extend(self.html.is_wanted().then_some((graph, found)));
            }
            watch.advance(size as u64)?;
            Ok::<_, Error>((lines, tally, kept))
        };
        watch.begin("networks", Some(count as u64));
        for first in (0..count).step_by(64 * size) {
            let tasks = (count - first).div_ceil(size).min(64);
            for (lines, part, kept) in in_order(tasks, |task| lines(first + task * size))? {
                console.write(&lines)?;
                tally.merge(&part);
                kept.iter().try_for_each(|(graph, found)| gallery.add(graph, found))?;
            }
        }
        if !console.json {
            console.write(&tally.to_string())?;
        }
        Ok(if tally.open == 0 { Status::Holds } else { Status::Limit })
    }
}
