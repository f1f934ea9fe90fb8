//! Formats that restab does not read. They are named, so that none is taken for a list of edges.

use std::path::Path;

use super::{Format, format::extension};
use crate::Error;

const UNPACK: &str = "unpack it first";
const AS_CSV: &str = "save the edges or the matrix as CSV";

/// How a file begins, what it then is, and what to do.
const SIGNATURES: [(&[u8], &str, &str); 13] = [
    (b"\x1f\x8b", "compressed with gzip", UNPACK),
    (b"BZh91AY&SY", "compressed with bzip2", UNPACK),
    (b"\xfd7zXZ\0", "compressed with xz", UNPACK),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (b"PK\x03\x04", "a zip archive, as are .xlsx, .ods, .npz and .gephi files", AS_CSV),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook", AS_CSV),
    (b"\x93NUMPY", "a NumPy array", AS_CSV),
    (b"MATLAB 5.0 MAT-file", "a MAT-file", AS_CSV),
    (b"MATLAB 7.3 MAT-file", "a MAT-file", AS_CSV),
    (b"\x89HDF", "HDF5", AS_CSV),
    (b"PAR1\x15", "Parquet", AS_CSV),
    (b"\x80\x04\x95", "a pickle", AS_CSV),
    (b"\x80\x05\x95", "a pickle", AS_CSV),
];

pub(super) fn refuse_binary(bytes: &[u8]) -> Result<(), Error> {
    match SIGNATURES.iter().find(|(signature, ..)| bytes.starts_with(signature)) {
        Some((_, what, advice)) => {
            Err(Error::Foreign(format!("this is {what}, which restab does not read; {advice}")))
        }
        None => Ok(()),
    }
}

pub(super) fn refuse_text(path: &Path, text: &str) -> Result<(), Error> {
    let name = match &*extension(path) {
        "lgl" => Some("LGL"),
        "sif" => Some("SIF"),
        _ => by_beginning(text),
    };
    name.map_or(Ok(()), |name| Err(looks_like(name)))
}

pub(super) fn looks_like(name: &str) -> Error {
    Error::Foreign(format!(
        "this looks like {name}, a format that restab does not read; save the graph as GraphML, \
         or give {} if it is a list of edges",
        Format::EdgeList.option()
    ))
}

fn by_beginning(text: &str) -> Option<&'static str> {
    // The comments of DIMACS start with `c`.
    let is_comment = |line: &&str| {
        line.is_empty()
            || line.starts_with(['#', '%'])
            || line.split_whitespace().next() == Some("c")
    };
    let line = text.split(['\n', '\r']).map(str::trim).find(|line| !is_comment(line))?;
    let line = line[..line.floor_char_boundary(100)].to_ascii_lowercase();
    let begins = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
    let is_count = |word: &str| word.parse::<u64>().is_ok();
    Some(match Vec::from_iter(line.split_whitespace())[..] {
        ["*vertices" | "*network", ..] => "Pajek",
        ["p", "edge" | "edges" | "col" | "sp" | "max" | "min" | "tw", nodes, edges]
            if is_count(nodes) && is_count(edges) =>
        {
            "DIMACS"
        }
        ["dl"] => "UCINET's DL",
        _ if begins(&["dl n=", "dl n =", "dl nr=", "dl nr ="]) => "UCINET's DL",
        ["leda.graph"] => "LEDA",
        ["*node", "data"] | ["*tie", "data"] => "VNA",
        _ if begins(&["nodedef>"]) => "GDF",
        _ if begins(&["(tlp "]) => "Tulip's TLP",
        _ if begins(&["<gexf"]) => "GEXF",
        ["{" | "["] => "JSON",
        _ if begins(&["{\"", "{ \"", "[{", "[["]) => "JSON",
        _ => return None,
    })
}
