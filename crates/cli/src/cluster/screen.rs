//! The nodes' states: a table that is redrawn on a terminal, and elsewhere a line for each change.

use std::{
    env,
    io::{self, IsTerminal, Write},
};

use restab_deploy::text;
use restab_graph::Printable;
use restab_net::Status;
use restab_problem::Error;
use rustix::{
    process::getpgrp,
    termios::{tcgetpgrp, tcgetwinsize},
};
use serde_json::json;

use super::fleet::ORDERS;
use crate::console::{Console, notice};

/// The alternate screen, without wrapping, and the way back.
const ENTER: &str = "\x1b[?1049h\x1b[?7l\x1b[2J";
const LEAVE: &str = "\x1b[?7h\x1b[?1049l";

/// The lines that are not nodes: title, heading, a spare one, message, prompt, and one for Enter.
const MARGIN: usize = 7;

pub(super) struct Screen<'a> {
    console: &'a Console,
    is_live: bool,
    title: String,
    message: String,
    /// Whether the prompt must be drawn anew, which wipes what is being typed.
    prompts: bool,
    last: Vec<(String, Option<Status>)>,
}

impl<'a> Screen<'a> {
    pub fn new(console: &'a Console, title: String) -> Self {
        let is_live = !console.json
            && io::stdout().is_terminal()
            && !is_in_background(io::stdout())
            && env::var_os("TERM").is_some_and(|name| name != "dumb");
        if is_live {
            draw(ENTER)
        } else {
            notice(&title)
        }
        let message = format!("Type {ORDERS}.");
        Self { console, is_live, title, message, prompts: true, last: Vec::new() }
    }

    pub fn say(&mut self, message: &str) {
        if !self.is_live && !message.is_empty() {
            notice(message);
        }
        self.message = message.lines().next().unwrap_or("").to_owned();
        self.prompts = true;
    }

    pub fn show(&mut self, nodes: &[(String, Option<Status>)]) -> Result<(), Error> {
        let changed = |p: usize| match (self.last.get(p).map(|last| &last.1), &nodes[p].1) {
            (Some(Some(old)), Some(new)) => !old.is_like(new),
            (old, new) => old.is_some_and(Option::is_some) != new.is_some(),
        };
        let changes: Vec<_> = (0..nodes.len()).filter(|&p| changed(p)).collect();
        self.last = nodes.to_vec();
        if !self.is_live {
            return changes.into_iter().try_for_each(|p| match &nodes[p] {
                (_, Some(status)) => self.console.print(status, text::node_status),
                (name, None) => self.console.print(&json!({"node": name, "down": true}), |_| {
                    format!("node {}  down", Printable::new(name))
                }),
            });
        }
        if self.prompts || !changes.is_empty() {
            self.redraw();
        }
        Ok(())
    }

    fn redraw(&mut self) {
        let height = tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_row.into());
        let room = if height == 0 { usize::MAX } else { usize::max(height, MARGIN + 1) - MARGIN };
        let (shown, hidden) = self.last.split_at(room.min(self.last.len()));
        let more =
            if hidden.is_empty() { "".into() } else { format!("  and {} more", hidden.len()) };
        let page = format!("{}\n\n{}{more}\n{}\n", self.title, text::cluster(shown), self.message);
        let page = format!("\x1b[H{}", page.replace('\n', "\x1b[K\n"));
        draw(&match std::mem::take(&mut self.prompts) {
            true => format!("{page}\x1b[J> "),
            false => format!("\x1b7{page}\x1b8"),
        });
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        if self.is_live {
            draw(LEAVE);
        }
    }
}

fn draw(text: &str) {
    _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
}

/// A job in the background must leave its terminal alone: reading would stop it, and the nodes too.
pub(super) fn is_in_background(terminal: impl std::os::fd::AsFd) -> bool {
    tcgetpgrp(terminal).is_ok_and(|foreground| foreground != getpgrp())
}
