//! Outputs that are no regular files of their own: FIFOs, devices and open descriptors.

use std::{
    fs::{File, Metadata},
    io::{self, Write},
    path::Path,
};

/// A reader that has gone away is no error, since it does not change the verdict.
pub fn print(contents: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout();
    unless_unread(stdout.write_all(contents).and_then(|()| stdout.flush()))
}

pub fn unless_unread(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Whether this is the file, pipe or terminal that standard output goes to.
#[cfg(unix)]
pub(super) fn is_printed(file: &Metadata) -> bool {
    use std::os::{fd::AsFd, unix::fs::MetadataExt};
    let stdout = io::stdout().as_fd().try_clone_to_owned().and_then(|it| File::from(it).metadata());
    stdout.is_ok_and(|stdout| (stdout.dev(), stdout.ino()) == (file.dev(), file.ino()))
}

/// A plain open of a FIFO would wait for a reader for ever. This gives one a few seconds to come.
#[cfg(unix)]
pub fn open(path: &Path) -> io::Result<File> {
    use std::{
        os::unix::fs::{FileTypeExt, OpenOptionsExt},
        thread,
        time::{Duration, Instant},
    };

    use rustix::{
        fs::{OFlags, fcntl_setfl},
        io::Errno,
    };

    const PATIENCE: Duration = Duration::from_secs(3);
    let is_fifo = path.metadata()?.file_type().is_fifo();
    let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32;
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        match File::options().append(true).custom_flags(flags).open(path) {
            Ok(file) => return Ok(fcntl_setfl(&file, OFlags::APPEND).map(|()| file)?),
            Err(error) if is_fifo && Errno::from_io_error(&error) == Some(Errno::NXIO) => {}
            Err(error) => return Err(error),
        }
        thread::sleep(Duration::from_millis(10));
    }
    Err(io::Error::other("nobody reads this FIFO"))
}

#[cfg(not(unix))]
pub(super) fn is_printed(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
pub fn open(path: &Path) -> io::Result<File> {
    File::options().append(true).open(path)
}
