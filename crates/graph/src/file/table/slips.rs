//! A list declares no nodes, so a slip in a name quietly makes a new one.

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::{
    file::{keys::Keys, quoted},
    names::number,
};

/// Notices about names that may be slips.
pub(super) fn slips(keys: &Keys) -> impl Iterator<Item = String> {
    let words = || keys.all.iter().filter(|key| number(key).is_none());
    let mut plainly = HashMap::new();
    let alike = words().find_map(|key| {
        let plain = plain(key)?;
        let known = keys.find(&plain).map(|p| keys.all.get(p as usize));
        let other = known.or_else(|| plainly.insert(plain, key))?;
        Some(format!("{} and {} are different nodes", quoted(other), quoted(key)))
    });
    let stray = words().next().filter(|_| alike.is_none() && 4 * words().count() < keys.all.len());
    let stray = stray.map(|key| format!("{} is a node, though most are numbers", quoted(key)));
    alike.into_iter().chain(stray)
}

/// The name without what the eye passes over, if it has any of that.
fn plain(key: &str) -> Option<String> {
    let lower = match key.is_ascii() {
        true => key.to_ascii_lowercase(),
        false => key.nfkc().flat_map(char::to_lowercase).collect(),
    };
    let word =
        lower.trim_end_matches('.').trim_matches(|c: char| c.is_whitespace() || c.is_control());
    let whole = word.strip_suffix(".0").unwrap_or(word).parse::<u64>();
    match whole {
        Ok(number) => Some(number.to_string()).filter(|plain| plain != key),
        Err(_) => (word != key).then(|| word.to_owned()),
    }
}
