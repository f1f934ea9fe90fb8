//! A node with a UDP socket, a directory and a clock, on one thread.

use std::{
    convert::Infallible,
    io::{self, ErrorKind},
    net::{SocketAddr, UdpSocket},
    os::{
        fd::AsFd,
        unix::net::{UnixListener, UnixStream},
    },
    time::{Duration, Instant},
};

use restab_core::Algorithm;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::{
    Answer, Demand, Error, MAX_DATAGRAM, Mark, Node, Output, Request, Status, Store,
    control::{Message, listen, tell},
    hold::Holds,
    shown,
};

/// More wait to be accepted. It is below the least common limit on open files.
const MAX_CLIENTS: usize = 200;

/// Datagrams that are read in a row, so that a flood does not shut out the rest.
const BURST: usize = 256;

/// How often to look whether a hold has ended, once its client is gone.
const ORPHAN_CHECK: Duration = Duration::from_millis(20);

/// How long a client may take to accept an offer. One that is stopped would block everyone.
const OFFER_LIFE: Duration = Duration::from_millis(500);

/// The least time between two looks at whether the node's files are still there.
const FILE_CHECK: Duration = Duration::from_millis(100);

enum Client {
    New,
    Following(Option<Box<Status>>),
    Waiting,
    Offered { until: Instant },
    Holding { pid: u32 },
}

/// Where a node is, and what it tells the world.
pub struct Site<'a> {
    pub address: SocketAddr,
    /// The address behind each port.
    pub peers: Vec<SocketAddr>,
    pub mark: Mark,
    /// Why nobody gets the lock, if that is so.
    pub refusal: Option<String>,
    /// It is told of files that were lost, and of clients that were passed over.
    pub log: &'a dyn Fn(&str),
}

pub struct Driver<'a, A: Algorithm> {
    node: Node<'a, A>,
    store: Store,
    site: Site<'a>,
    socket: UdpSocket,
    listener: UnixListener,
    /// In order of arrival.
    clients: Vec<(UnixStream, Client)>,
    holds: Holds,
    /// Whether a hold may last, perhaps from before a restart.
    held: bool,
    started: Instant,
    mended_at: Instant,
}

impl<'a, A: Algorithm> Driver<'a, A> {
    /// The node must have been made at time zero.
    pub fn new(node: Node<'a, A>, store: Store, site: Site<'a>) -> Result<Self, Error> {
        let socket = UdpSocket::bind(site.address)
            .and_then(|socket| socket.set_nonblocking(true).map(|()| socket))
            .map_err(|cause| Error::Io { doing: format!("listen on {}", site.address), cause })?;
        let directory = store.directory();
        let has_lost_hold = !store.is_empty() && !Holds::path(directory).exists();
        let driver = Self {
            listener: listen(directory)?,
            holds: Holds::new(directory, site.mark)?,
            clients: Vec::new(),
            held: true,
            started: Instant::now(),
            mended_at: Instant::now(),
            node,
            store,
            site,
            socket,
        };
        if has_lost_hold {
            driver.log_lost_hold();
        }
        Ok(driver)
    }

    /// There is nothing to shut down: the process may be killed at any moment.
    pub fn run(mut self) -> Result<Infallible, Error> {
        loop {
            if self.mended_at.elapsed() >= FILE_CHECK {
                self.mend()?;
            }
            if self.is_orphaned() {
                self.held = self.holds.lasts()?;
            }
            self.step()?;
            self.update_followers();
            let ready = self.wait().map_err(|cause| Error::Io { doing: "wait".into(), cause })?;
            if ready[0] {
                self.receive();
            }
            for at in (0..self.clients.len()).rev().filter(|at| ready[2 + at]) {
                self.serve(at)?;
            }
            self.withdraw_offer();
            if ready[1]
                && let Ok((stream, _)) = self.listener.accept()
                && stream.set_nonblocking(true).is_ok()
            {
                self.clients.push((stream, Client::New));
            }
        }
    }

    /// A running node still knows all that its files held, so it can write them anew.
    fn mend(&mut self) -> Result<(), Error> {
        self.mended_at = Instant::now();
        let has_lost_state = self.store.mend()?;
        let has_lost_hold = self.holds.mend()?;
        if has_lost_state || has_lost_hold {
            self.listener = listen(self.store.directory())?;
        }
        if has_lost_state {
            self.node.store_again();
            let directory = shown(self.store.directory());
            (self.site.log)(&format!("the state in {directory} was lost, and is written anew"));
        } else if has_lost_hold {
            self.log_lost_hold();
        }
        Ok(())
    }

    fn log_lost_hold(&self) {
        let path = shown(&Holds::path(self.store.directory()));
        (self.site.log)(&format!(
            "{path} was lost; nobody gets the lock while a command of this node still runs"
        ));
    }

    fn is_orphaned(&self) -> bool {
        self.held && self.holder().is_none()
    }

    fn holder(&self) -> Option<u32> {
        self.clients.iter().find_map(|(_, client)| match client {
            Client::Holding { pid } => Some(*pid),
            _ => None,
        })
    }

    /// Which client has an offer, and until when.
    fn offer(&self) -> Option<(usize, Instant)> {
        self.clients.iter().enumerate().find_map(|(at, (_, client))| match client {
            Client::Offered { until } => Some((at, *until)),
            _ => None,
        })
    }

    fn next_waiter(&self) -> Option<usize> {
        self.clients.iter().position(|(_, client)| matches!(client, Client::Waiting))
    }

    fn demand(&self) -> Demand {
        if self.held {
            Demand::Holding { pid: self.holder().or(self.holds.bearer()) }
        } else if self.offer().is_some() {
            Demand::Offering
        } else if self.next_waiter().is_some() {
            Demand::Waiting
        } else {
            Demand::Nothing
        }
    }

    fn status(&self) -> Box<Status> {
        self.node.status(self.demand(), self.started.elapsed()).into()
    }

    fn step(&mut self) -> Result<(), Error> {
        let outputs = self.node.poll(self.demand(), self.started.elapsed())?;
        self.perform(outputs)
    }

    fn perform(&mut self, outputs: Vec<Output>) -> Result<(), Error> {
        for output in outputs {
            match output {
                Output::Moved { .. } => {}
                Output::Store(record) => self.store.write(&record)?,
                // A datagram that cannot be sent is one more that is lost.
                Output::Send { port, datagram } => {
                    _ = self.socket.send_to(&datagram, self.site.peers[port]);
                }
                Output::Grant => self.make_offer(),
            }
        }
        Ok(())
    }

    /// A client that cannot be told is gone, which the next wait finds.
    fn make_offer(&mut self) {
        if let Some(at) = self.next_waiter() {
            self.clients[at].1 = Client::Offered { until: Instant::now() + OFFER_LIFE };
            tell(&self.clients[at].0, &Answer::Offered(self.site.mark), None);
        }
    }

    /// The client finds its connection closed when it wakes up, and asks again.
    fn withdraw_offer(&mut self) {
        if let Some((at, _)) = self.offer().filter(|(_, until)| *until <= Instant::now()) {
            self.clients.remove(at);
            (self.site.log)("a waiting client does not answer, and is passed over");
        }
    }

    /// Tells whether the client has the lock.
    fn grant(&mut self, at: usize, pid: u32) -> Result<bool, Error> {
        self.mend()?;
        self.held = true;
        self.clients[at].1 = Client::Holding { pid };
        let hold = self.holds.begin()?;
        Ok(hold.is_some_and(|hold| tell(&self.clients[at].0, &Answer::Granted, Some(&hold))))
    }

    /// A follower that does not keep up is cut off, rather than waited for.
    fn update_followers(&mut self) {
        if !self.clients.iter().any(|(_, client)| matches!(client, Client::Following(_))) {
            return;
        }
        let status = self.status();
        self.clients.retain_mut(|(stream, client)| match client {
            Client::Following(last) if !last.as_ref().is_some_and(|last| last.is_like(&status)) => {
                *last = Some(status.clone());
                tell(stream, &Answer::Status(status.clone()), None)
            }
            _ => true,
        });
    }

    /// Which are ready: the UDP socket, the listener, and each client.
    fn wait(&self) -> io::Result<Vec<bool>> {
        let mut patience = self.node.deadline().saturating_sub(self.started.elapsed());
        if self.is_orphaned() {
            patience = patience.min(ORPHAN_CHECK);
        }
        if let Some((_, until)) = self.offer() {
            patience = patience.min(until.saturating_duration_since(Instant::now()));
        }
        let clients = self.clients.iter().map(|(stream, _)| stream.as_fd());
        let all = [self.socket.as_fd(), self.listener.as_fd()].into_iter().chain(clients);
        let mut all: Vec<_> = all.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        if self.clients.len() >= MAX_CLIENTS {
            all[1] = PollFd::new(&self.listener, PollFlags::empty());
        }
        match poll(&mut all, Timespec::try_from(patience).ok().as_ref()) {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error.into()),
            _ => Ok(all.iter().map(|fd| !fd.revents().is_empty()).collect()),
        }
    }

    fn receive(&mut self) {
        let mut buffer = [0; MAX_DATAGRAM + 1];
        for _ in 0..BURST {
            let Ok(length) = self.socket.recv(&mut buffer) else { return };
            self.node.handle_datagram(&buffer[..length], self.started.elapsed());
        }
    }

    fn serve(&mut self, at: usize) -> Result<(), Error> {
        let (stream, client) = &self.clients[at];
        let Some(message) = Message::read(stream) else { return Ok(()) };
        let stays = match (message, client) {
            (Message::Request(request), Client::New) => self.answer(at, request)?,
            (Message::Accept { pid }, Client::Offered { .. }) => self.grant(at, pid)?,
            (Message::Release, Client::Holding { .. }) => {
                self.holds.release();
                false
            }
            _ => false,
        };
        if !stays {
            self.clients.remove(at);
        }
        Ok(())
    }

    /// Tells whether the client has more to come.
    fn answer(&mut self, at: usize, request: Request) -> Result<bool, Error> {
        let answer = match (request, &self.site.refusal) {
            (Request::Lock, Some(cause)) => Answer::Refused(cause.clone()),
            (Request::Lock, None) => {
                self.clients[at].1 = Client::Waiting;
                return Ok(true);
            }
            (Request::Follow, _) => {
                self.clients[at].1 = Client::Following(None);
                return Ok(true);
            }
            (Request::Status, _) => Answer::Status(self.status()),
            (Request::Corrupt | Request::Scramble, _) => {
                let forged = match request {
                    Request::Scramble => self.node.scramble()?,
                    _ => self.node.corrupt().map(|()| Vec::new())?,
                };
                self.perform(forged)?;
                // This poll stores the state, and makes no move that would hide it.
                let outputs = self.node.poll(Demand::Offering, self.started.elapsed())?;
                self.perform(outputs)?;
                Answer::Status(self.status())
            }
        };
        tell(&self.clients[at].0, &answer, None);
        Ok(false)
    }
}
