//! The socket in a node's directory. A client sends a few bytes, and gets lines of JSON.

use std::{
    fs::{self, File, Permissions},
    io::{self, ErrorKind, IoSlice, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    os::{
        fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd},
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

use crate::{Error, Mark, Status, mark::Marked};

const SOCKET: &str = "socket";

/// What a client says when it has taken on the mark of an offer. Its process id follows.
const ACCEPT: u8 = b'a';

/// What a holder says when every process of its command has ended.
const RELEASE: u8 = b'r';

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
    /// A refusal, or an offer and then a grant. Closing the connection withdraws the request.
    Lock = b'l',
}

/// All that a client can say.
pub(crate) enum Message {
    Request(Request),
    Accept {
        pid: u32,
    },
    Release,
    /// The end of the connection, or nonsense.
    Gone,
}

impl Message {
    /// Each is written at once, and the next only after an answer, so one read gives one whole.
    pub fn read(mut stream: &UnixStream) -> Option<Self> {
        use Request::*;
        let mut bytes = [0; 8];
        let length = match stream.read(&mut bytes) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return None,
            other => other.unwrap_or(0),
        };
        Some(match bytes[..length] {
            [ACCEPT, a, b, c, d] => Self::Accept { pid: u32::from_le_bytes([a, b, c, d]) },
            [RELEASE] => Self::Release,
            [byte] => [Status, Follow, Corrupt, Scramble, Lock]
                .into_iter()
                .find(|request| *request as u8 == byte)
                .map_or(Self::Gone, Self::Request),
            _ => Self::Gone,
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Status(Box<Status>),
    Refused(String),
    /// It is the client's turn, if it is awake to [accept](Control::accept).
    Offered(Mark),
    /// [`Control::hold`] has it.
    Granted,
}

/// A client's connection.
pub struct Control {
    /// These two come first so that they are dropped first, and the node that wakes up finds them gone.
    hold: Option<OwnedFd>,
    marked: Option<Marked>,
    stream: UnixStream,
    unread: Vec<u8>,
}

impl Control {
    pub fn ask(directory: &Path, request: Request) -> io::Result<Self> {
        let mut stream = at_socket(directory, UnixStream::connect)?;
        stream.write_all(&[request as u8])?;
        Ok(Self { hold: None, marked: None, stream, unread: Vec::new() })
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

    /// Answers an offer. The mark comes before the grant, so no hold is ever without one.
    pub fn accept(&mut self, mark: Mark) -> io::Result<()> {
        self.marked = Some(Marked::new(mark)?);
        self.stream.write_all(&[&[ACCEPT][..], &std::process::id().to_le_bytes()].concat())
    }

    /// The locked file of a grant. Children inherit it.
    pub fn hold(&self) -> Option<BorrowedFd<'_>> {
        self.hold.as_ref().map(AsFd::as_fd)
    }

    /// Ends a hold of which no other process is left. After a mere drop, the node has to search.
    pub fn release(mut self) {
        self.hold = None;
        self.marked = None;
        _ = self.stream.write_all(&[RELEASE]);
    }

    fn receive(&mut self) -> io::Result<usize> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut passed = RecvAncillaryBuffer::new(&mut space);
        let mut bytes = [0; 4096];
        let into = &mut [IoSliceMut::new(&mut bytes)];
        let length = recvmsg(&self.stream, into, &mut passed, RecvFlags::empty())?.bytes;
        if let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = passed.drain().next() {
            self.hold = descriptors.next();
        }
        self.unread.extend(&bytes[..length]);
        Ok(length)
    }
}

/// Replaces the socket of a node that is gone. The directory keeps others out until the mode is set.
pub(crate) fn listen(directory: &Path) -> Result<UnixListener, Error> {
    let listen = || {
        _ = fs::remove_file(directory.join(SOCKET));
        let listener = at_socket(directory, UnixListener::bind)?;
        fs::set_permissions(directory.join(SOCKET), Permissions::from_mode(0o600))?;
        listener.set_nonblocking(true)?;
        Ok(listener)
    };
    listen().map_err(Error::at("make a socket in", directory))
}

/// Tells whether the whole answer went out without waiting.
pub(crate) fn tell(stream: &UnixStream, answer: &Answer, hold: Option<&File>) -> bool {
    let line = serde_json::to_string(answer).expect("it is plain data") + "\n";
    let descriptors = Vec::from_iter(hold.map(File::as_fd));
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
