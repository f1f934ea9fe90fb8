//! A node with a UDP socket, a directory and a clock, on one thread.

use std::{
    convert::Infallible,
    io::{self, ErrorKind, Read},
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
    Answer, Demand, Error, Hold, MAX_DATAGRAM, Node, Output, Request, Status, Store,
    control::{listen, tell},
};

/// More wait to be accepted. It is below the least common limit on open files.
const MAX_CLIENTS: usize = 200;

/// Datagrams that are read in a row, so that a flood does not shut out the rest.
const BURST: usize = 256;

/// How often to look whether a hold has ended, once its client is gone.
const ORPHAN_CHECK: Duration = Duration::from_millis(20);

enum Client {
    New,
    Following(Option<Box<Status>>),
    Waiting,
    Holding,
}

pub struct Driver<'a, A: Algorithm> {
    node: Node<'a, A>,
    store: Store,
    socket: UdpSocket,
    peers: Vec<SocketAddr>,
    listener: UnixListener,
    /// Why nobody gets the lock, if that is so.
    refusal: Option<String>,
    /// In order of arrival.
    clients: Vec<(UnixStream, Client)>,
    /// Whether a hold may last, perhaps from before a restart.
    held: bool,
    started: Instant,
}

impl<'a, A: Algorithm> Driver<'a, A> {
    /// The node must have been made at time zero. `peers` has the address behind each port.
    pub fn new(
        node: Node<'a, A>,
        store: Store,
        address: SocketAddr,
        peers: Vec<SocketAddr>,
        refusal: Option<String>,
    ) -> Result<Self, Error> {
        let socket = UdpSocket::bind(address)
            .and_then(|socket| socket.set_nonblocking(true).map(|()| socket))
            .map_err(|cause| Error::Io { doing: format!("listen on {address}"), cause })?;
        let directory = store.directory();
        let listener = listen(directory).map_err(Error::at("make a socket in", directory))?;
        let (clients, started) = (Vec::new(), Instant::now());
        Ok(Self { node, store, socket, peers, listener, refusal, clients, held: true, started })
    }

    /// There is nothing to shut down: the process may be killed at any moment.
    pub fn run(mut self) -> Result<Infallible, Error> {
        loop {
            if self.is_orphaned() {
                self.held = Hold::take(self.store.directory())?.is_none();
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
            if ready[1]
                && let Ok((stream, _)) = self.listener.accept()
                && stream.set_nonblocking(true).is_ok()
            {
                self.clients.push((stream, Client::New));
            }
        }
    }

    fn is_orphaned(&self) -> bool {
        self.held && !self.clients.iter().any(|(_, client)| matches!(client, Client::Holding))
    }

    fn next_waiter(&self) -> Option<usize> {
        self.clients.iter().position(|(_, client)| matches!(client, Client::Waiting))
    }

    fn demand(&self) -> Demand {
        match (self.held, self.next_waiter()) {
            (true, _) => Demand::Holding,
            (false, Some(_)) => Demand::Waiting,
            (false, None) => Demand::Nothing,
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
                    _ = self.socket.send_to(&datagram, self.peers[port]);
                }
                Output::Grant => self.grant()?,
            }
        }
        Ok(())
    }

    fn grant(&mut self) -> Result<(), Error> {
        self.held = true;
        if let Some((at, hold)) = self.next_waiter().zip(Hold::take(self.store.directory())?) {
            self.clients[at].1 = Client::Holding;
            if !tell(&self.clients[at].0, &Answer::Granted, Some(&hold)) {
                self.clients.remove(at);
            }
        }
        Ok(())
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

    /// After its request, all that a client can say is that it is gone.
    fn serve(&mut self, at: usize) -> Result<(), Error> {
        let (mut byte, (stream, client)) = ([0], &mut self.clients[at]);
        let request = match (stream.read(&mut byte), &client) {
            (Ok(1), Client::New) => Request::of(byte[0]),
            (Err(error), _) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
            _ => None,
        };
        let answer = match (request, &self.refusal) {
            (None, _) => None,
            (Some(Request::Lock), Some(cause)) => Some(Answer::Refused(cause.clone())),
            (Some(lasting @ (Request::Lock | Request::Follow)), _) => {
                let locks = lasting == Request::Lock;
                *client = if locks { Client::Waiting } else { Client::Following(None) };
                return Ok(());
            }
            (Some(Request::Status), _) => Some(Answer::Status(self.status())),
            (Some(fault), _) => {
                let forged = match fault {
                    Request::Scramble => self.node.scramble()?,
                    _ => self.node.corrupt().map(|()| Vec::new())?,
                };
                self.perform(forged)?;
                // Polling as if held keeps the list of clients as it is.
                let outputs = self.node.poll(Demand::Holding, self.started.elapsed())?;
                self.perform(outputs)?;
                Some(Answer::Status(self.status()))
            }
        };
        let (stream, _) = self.clients.remove(at);
        answer.inspect(|answer| _ = tell(&stream, answer, None));
        Ok(())
    }
}
