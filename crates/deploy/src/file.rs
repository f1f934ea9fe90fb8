//! A node's TOML file.

use std::{
    collections::BTreeMap,
    fmt::Display,
    net::{SocketAddr, ToSocketAddrs},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

use restab_core::Daemon;
use restab_graph::{Disconnected, Family, Network, Printable};
use restab_net::shown;
use restab_problem::{Error, Graph, Problem, Source, files};
use serde::{Deserialize, Serialize};

const MAX_BYTES: u64 = 1 << 20;

/// Of an algorithm that is saved with its imports.
const MAX_BUNDLE_BYTES: u64 = 1 << 28;

/// Paths count from the file's folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contents {
    pub node: Scalar,
    pub algorithm: String,
    pub graph: String,
    pub daemon: Option<Daemon>,
    pub key: PathBuf,
    pub state: PathBuf,
    pub listen: Option<String>,
    pub pace: Option<Scalar>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trust: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, Scalar>,
    pub addresses: BTreeMap<String, String>,
}

/// Text, which may be written without quotes if it is a number or a Boolean.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Scalar(pub String);

impl TryFrom<toml::Value> for Scalar {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        Ok(Self(match value {
            toml::Value::String(text) => text,
            toml::Value::Integer(number) => number.to_string(),
            toml::Value::Float(number) => number.to_string(),
            toml::Value::Boolean(truth) => truth.to_string(),
            other => return Err(format!("expected text or a number, found {}", other.type_str())),
        }))
    }
}

/// All that one node needs to know.
#[derive(Clone)]
pub struct NodeFile {
    pub(super) path: PathBuf,
    /// Where the file itself lies, also if the path is a symbolic link.
    pub(super) folder: PathBuf,
    pub(super) contents: Contents,
}

impl NodeFile {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let text = files::read(path, MAX_BYTES)?;
        let contents = toml::from_str(&text).map_err(|error| {
            let start = error.span().map(|span| span.start).filter(|&start| start > 0);
            let line = start.map(|start| format!(":{}", text[..start].split('\n').count()));
            let cause = Printable::new(error.message());
            Error::Input(format!("{}{}: {cause}", shown(path), line.unwrap_or_default()))
        })?;
        let target = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
        let folder = target.as_deref().unwrap_or(path).parent().filter(|folder| *folder != "");
        Ok(Self { path: path.into(), folder: folder.unwrap_or(Path::new(".")).into(), contents })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.contents.node.0
    }

    /// Where the node keeps its state and its control socket.
    pub fn directory(&self) -> PathBuf {
        self.folder().join(&self.contents.state)
    }

    pub fn problem(&self) -> Result<Problem, Error> {
        let Contents { algorithm, graph, daemon, parameters, .. } = &self.contents;
        let path = self.folder().join(algorithm);
        let source = match path.extension().map(|extension| extension == "json") {
            Some(true) => {
                serde_json::from_str(&files::read(&path, MAX_BUNDLE_BYTES)?).map_err(|error| {
                    self.wrong(format!("{} is not an algorithm: {error}", shown(&path)))
                })?
            }
            None if !algorithm.contains('/') => Source::find(algorithm)?,
            _ => Source::open(&path)?,
        };
        let path = self.folder().join(graph);
        let is_family = graph.parse::<Family>().is_ok() || graph.contains(':') && !path.exists();
        let name = if is_family { graph.into() } else { path.to_string_lossy() };
        let mut problem = Problem::new(source, Graph::find(&name, Disconnected::Refuse)?);
        let parameters = parameters.iter().map(|(name, value)| (name.clone(), value.0.clone()));
        problem.parameters = parameters.collect();
        problem.daemon = *daemon;
        Ok(problem)
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn trusts(&self) -> bool {
        self.contents.trust
    }

    pub(super) fn process(&self, network: &Network) -> Result<usize, Error> {
        self.find(network, self.name())
    }

    /// Where to listen, and the address behind each port.
    pub(super) fn addresses(
        &self,
        network: &Network,
        p: usize,
    ) -> Result<(SocketAddr, Vec<SocketAddr>), Error> {
        let Contents { addresses, listen, .. } = &self.contents;
        addresses.keys().try_for_each(|name| self.find(network, name).map(drop))?;
        let resolve = |q: usize, given: Option<&String>, like: Option<SocketAddr>| {
            let name = network.name(q);
            let text = given.or(addresses.get(&*network.names().raw(q)));
            let text = text.ok_or_else(|| self.wrong(format!("`addresses` lacks node {name}")))?;
            let wrong = |cause: &dyn Display| {
                let text = Printable::new(text);
                self.wrong(format!("the address `{text}` of node {name} will not do: {cause}"))
            };
            let mut found = text.to_socket_addrs().map_err(|error| wrong(&error))?;
            match found.find(|found| like.is_none_or(|own| own.is_ipv4() == found.is_ipv4())) {
                Some(found) if found.port() == 0 => Err(wrong(&"its port is 0")),
                found => found.ok_or_else(|| wrong(&"neighbors must use the same version of IP")),
            }
        };
        let own = resolve(p, listen.as_ref(), None)?;
        let peers = network.neighbors(p).iter().map(|&q| resolve(q as usize, None, Some(own)));
        Ok((own, peers.collect::<Result<_, _>>()?))
    }

    pub(super) fn pace(&self) -> Result<Duration, Error> {
        let Some(Scalar(text)) = &self.contents.pace else { return Ok(Duration::ZERO) };
        humantime::parse_duration(text).map_err(|error| {
            self.wrong(format!("`pace` must be a time such as \"200ms\": {error}"))
        })
    }

    pub(super) fn secret(&self) -> Result<[u8; 32], Error> {
        let path = self.folder().join(&self.contents.key);
        let refuse = |cause| Error::Input(format!("the key {} {cause}", shown(&path)));
        let text = files::read(&path, MAX_BYTES)?;
        if path.metadata().is_ok_and(|found| found.mode() & 0o077 != 0) {
            return Err(refuse("is open to other users; `chmod 600` closes it"));
        }
        let secret = blake3::Hash::from_hex(text.trim());
        Ok(secret.map_err(|_| refuse("must be 64 hexadecimal digits"))?.into())
    }

    fn find(&self, network: &Network, name: &str) -> Result<usize, Error> {
        let found = (0..network.nodes()).find(|&p| network.names().raw(p) == name);
        found.ok_or_else(|| {
            self.wrong(format!("the network has no node `{}`", Printable::new(name)))
        })
    }

    fn wrong(&self, cause: String) -> Error {
        Error::Input(format!("{}: {cause}", shown(&self.path)))
    }
}
