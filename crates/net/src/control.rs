//! The socket in a node's directory. A client sends one byte, and gets lines of JSON.

use std::{
    fs::{self, File, Permissions},
    io::{self, ErrorKind, IoSlice, IoSliceMut, Write},
    mem::MaybeUninit,
    os::{
        fd::{AsFd, AsRawFd},
        unix::{
            fs::PermissionsExt,
            net::{SocketAddr, UnixListener, UnixStream},
        },
    },
    path::{Path, PathBuf},
    time::Duration,
};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize};

use crate::{Hold, Status};

const SOCKET: &str = "socket";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Request {
    Status = b's',
    /// The status, now and whenever more than its traffic changes.
    Follow = b'f',
    /// An arbitrary state of the algorithm, and then the status.
    Corrupt = b'c',
    /// The same, and arbitrary counters, caches and datagrams too.
    Scramble = b'x',
    /// A grant or a refusal. Closing the connection withdraws the request.
    Lock = b'l',
}

impl Request {
    pub(crate) fn of(byte: u8) -> Option<Self> {
        let all = [Self::Status, Self::Follow, Self::Corrupt, Self::Scramble, Self::Lock];
        all.into_iter().find(|request| *request as u8 == byte)
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Status(Box<Status>),
    Refused(String),
    /// [`Control::hold`] has it.
    Granted,
}

/// A client's connection.
pub struct Control {
    /// It comes first so that it is dropped first, and the node that wakes up finds it gone.
    hold: Option<Hold>,
    stream: UnixStream,
    unread: Vec<u8>,
}

impl Control {
    pub fn ask(directory: &Path, request: Request) -> io::Result<Self> {
        let mut stream = at_socket(directory, UnixStream::connect)?;
        stream.write_all(&[request as u8])?;
        Ok(Self { hold: None, stream, unread: Vec::new() })
    }

    /// The next answer, or `None` if none came in time. It is an error that the node is gone.
    pub fn answer(&mut self, patience: Duration) -> io::Result<Option<Answer>> {
        self.stream.set_read_timeout(Some(patience.max(Duration::from_millis(1))))?;
        loop {
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                let line: Vec<_> = self.unread.drain(..=end).collect();
                return Ok(Some(serde_json::from_slice(&line)?));
            }
            match self.receive() {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
                _ => {}
            }
        }
    }

    pub fn hold(&self) -> Option<&Hold> {
        self.hold.as_ref()
    }

    fn receive(&mut self) -> io::Result<usize> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (mut bytes, mut passed) = ([0; 4096], RecvAncillaryBuffer::new(&mut space));
        let into = &mut [IoSliceMut::new(&mut bytes)];
        let length = recvmsg(&self.stream, into, &mut passed, RecvFlags::empty())?.bytes;
        if let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = passed.drain().next() {
            self.hold = descriptors.next().map(|descriptor| Hold(descriptor.into()));
        }
        self.unread.extend(&bytes[..length]);
        Ok(length)
    }
}

/// Replaces the socket of a node that is gone. The directory keeps others out until the mode is set.
pub(crate) fn listen(directory: &Path) -> io::Result<UnixListener> {
    _ = fs::remove_file(directory.join(SOCKET));
    let listener = at_socket(directory, UnixListener::bind)?;
    fs::set_permissions(directory.join(SOCKET), Permissions::from_mode(0o600))?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Tells whether the whole answer went out without waiting.
pub(crate) fn tell(stream: &UnixStream, answer: &Answer, hold: Option<&Hold>) -> bool {
    let line = serde_json::to_string(answer).expect("it is plain data") + "\n";
    let descriptors = Vec::from_iter(hold.map(|hold| hold.0.as_fd()));
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut passed = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        passed.push(SendAncillaryMessage::ScmRights(&descriptors));
    }
    sendmsg(stream, &[IoSlice::new(line.as_bytes())], &mut passed, SendFlags::empty())
        == Ok(line.len())
}

/// A socket's address has about 100 bytes. On Linux, an open directory has a short name.
fn at_socket<T>(directory: &Path, open: impl Fn(PathBuf) -> io::Result<T>) -> io::Result<T> {
    let path = directory.join(SOCKET);
    if SocketAddr::from_pathname(&path).is_ok() || !cfg!(target_os = "linux") {
        return open(path);
    }
    let directory = File::open(directory)?;
    open(format!("/proc/self/fd/{}/{SOCKET}", directory.as_raw_fd()).into())
}
