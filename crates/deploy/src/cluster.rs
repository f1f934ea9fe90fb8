//! Writing the files of all nodes, for one host.

use std::{
    collections::BTreeMap,
    fs::{self, DirBuilder, File},
    io::Write,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    ops::Range,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
    time::Duration,
};

use restab_graph::{Family, Printable};
use restab_net::{Store, shown};
use restab_problem::{Error, Problem, Setting, Source, files::unwritable};

use crate::{
    Deployment, NodeFile, entropy,
    file::{Contents, Scalar},
    fresh_random,
};

/// Below those that systems hand out by themselves, so a node that is down does not lose its own.
const PORTS: Range<u16> = 10_000..32_000;

const KEY: &str = "key";
const NETWORK: &str = "network.dot";

/// Of a file's name, before its extension.
const STEM_BYTES: usize = 200;

/// The files of all nodes.
#[non_exhaustive]
pub struct Cluster {
    pub setting: Setting,
    pub nodes: Vec<NodeFile>,
    /// Why the nodes give nobody the lock, if that is so.
    pub refusal: Option<String>,
}

impl Cluster {
    /// Writes the files, unless `folder` has this very cluster already. It overwrites nothing.
    pub fn create(
        problem: &Problem,
        folder: &Path,
        pace: Option<Duration>,
        trust: bool,
    ) -> Result<Self, Error> {
        let deployment = Deployment::new(problem.clone())?;
        let network = &deployment.built.network;
        let names: Vec<_> = (0..network.nodes()).map(|p| network.names().raw(p)).collect();
        let mut shared = Vec::new();
        let algorithm = algorithm(&problem.source, &mut shared);
        let mut graph = problem.graph.name().to_owned();
        if graph.parse::<Family>().is_err() || problem.graph.is_largest_component() {
            graph = NETWORK.to_owned();
            shared.push((graph.clone(), problem.graph.network()?.to_dot()));
        }
        let addresses = names.iter().map(|name| name.to_string()).zip(free_addresses(names.len())?);
        let addresses: BTreeMap<_, _> = addresses.collect();
        let parameters =
            || problem.parameters.iter().map(|(name, value)| (name.clone(), Scalar(value.clone())));
        let file = |(p, name): (usize, &str)| NodeFile {
            path: folder.join(format!("{}.toml", stem(p, name))),
            folder: folder.into(),
            contents: Contents {
                node: Scalar(name.to_owned()),
                algorithm: algorithm.clone(),
                graph: graph.clone(),
                daemon: problem.daemon,
                key: KEY.into(),
                state: format!("{}.state", stem(p, name)).into(),
                listen: None,
                pace: pace.map(|pace| Scalar(humantime::format_duration(pace).to_string())),
                trust,
                parameters: parameters().collect(),
                addresses: addresses.clone(),
            },
        };
        let mut nodes: Vec<_> = names.iter().map(|name| &**name).enumerate().map(file).collect();
        if nodes.iter().any(|node| node.path.exists() || node.directory().exists()) {
            nodes =
                nodes.iter().map(|node| existing(node, &deployment)).collect::<Result<_, _>>()?;
        } else {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
            made.map_err(unwritable(folder))?;
            for (name, text) in &shared {
                create(&folder.join(name), text)?;
            }
            create(&folder.join(KEY), &format!("{}\n", blake3::Hash::from(entropy()?)))?;
            for node in &nodes {
                create(&node.path, &toml::to_string(&node.contents).expect("it is plain data"))?;
                Store::create(&node.directory())?;
            }
        }
        let refusal = deployment.refusal(folder, trust)?;
        Ok(Self { setting: problem.setting(&deployment.built), nodes, refusal })
    }
}

/// The file that lies where this one would go, if it says the same but for addresses.
fn existing(wanted: &NodeFile, deployment: &Deployment) -> Result<NodeFile, Error> {
    let gist = |file: &NodeFile| (file.name().to_owned(), file.pace().ok(), file.trusts());
    let is_same = |found: &NodeFile| {
        let other = found.problem().and_then(Deployment::new);
        other.is_ok_and(|other| other.setting == deployment.setting) && gist(found) == gist(wanted)
    };
    NodeFile::open(&wanted.path).ok().filter(is_same).ok_or_else(|| {
        let folder = shown(wanted.folder());
        Error::Input(format!(
            "{folder} holds a different cluster; remove it, or give another --dir"
        ))
    })
}

/// What the files call the algorithm. One that is not built in is copied, so that later edits do not
/// reach a node that restarts.
fn algorithm(source: &Source, shared: &mut Vec<(String, String)>) -> String {
    if source.is_built_in(source.name()) {
        return source.name().to_owned();
    }
    let name = stem(0, source.name());
    shared.push(match source.imports.is_empty() {
        true => (format!("{name}.stab"), source.text.clone()),
        false => (format!("{name}.stab.json"), serde_json::to_string(source).expect("it is text")),
    });
    shared[shared.len() - 1].0.clone()
}

/// A name as one visible file's. Different nodes get different stems.
fn stem(p: usize, name: &str) -> String {
    let mut stem = String::new();
    for character in name.chars() {
        let text = character.to_string();
        let is_plain = Printable::new(&text).to_string() == text
            && !"/\\%".contains(character)
            && !(stem.is_empty() && ".-".contains(character));
        match is_plain {
            true => stem.push(character),
            false => stem.extend(text.bytes().map(|byte| format!("%{byte:02X}"))),
        }
    }
    if stem.is_empty() || stem.len() > STEM_BYTES {
        stem.truncate(stem.floor_char_boundary(STEM_BYTES));
        stem += &format!("%n{p}");
    }
    stem
}

fn free_addresses(count: usize) -> Result<Vec<String>, Error> {
    let start = PORTS.start + fresh_random()?.index(PORTS.len()) as u16;
    let all = (start..PORTS.end).chain(PORTS.start..start);
    let all = all.map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let free = all.filter(|address| UdpSocket::bind(address).is_ok()).take(count);
    Some(Vec::from_iter(free.map(|address| address.to_string())))
        .filter(|free| free.len() == count)
        .ok_or_else(|| Error::Input(format!("there are no {count} free UDP ports on 127.0.0.1")))
}

/// For its owner only. A file that is there must have the same text.
fn create(path: &Path, text: &str) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let file = File::options().write(true).create_new(true).mode(0o600).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(unwritable(path))
}
