//! The state of one process, and how it is written down.

use restab_core::{Value, text};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::{Label, Role, Tree, role::Reading};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct State {
    pub(crate) color: u32,
    pub(crate) view: Tree,
    /// A function of `view`, kept because guards read it often.
    pub(crate) reading: Option<Reading>,
    pub(crate) critical: bool,
    pub(crate) registers: Box<[Register]>,
}

/// What a process writes at one port, for the neighbor there to read.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Register {
    pub color: u32,
    pub view: Tree,
    pub port: u32,
    #[serde(skip)]
    pub counter: u32,
}

impl Register {
    pub(crate) fn publishing(color: u32, view: &Tree, port: usize, counter: u32) -> Self {
        Self { color, view: view.clone(), port: port as u32, counter }
    }
}

impl State {
    pub fn view(&self) -> &Tree {
        &self.view
    }

    pub fn role(&self) -> &Role {
        self.reading.as_ref().map_or(&Role::Undecided, |reading| &reading.role)
    }

    pub fn is_critical(&self) -> bool {
        self.critical
    }

    /// Whether each register has the color, the view and its own port.
    pub(crate) fn is_published(&self) -> bool {
        (0..).zip(&self.registers).all(|(port, register)| {
            (register.color, &register.view, register.port) == (self.color, &self.view, port)
        })
    }

    /// Unless `whole`, a digest stands for each tree.
    pub(crate) fn value(&self, variable: &str, whole: bool) -> Value {
        match variable {
            "color" => self.color.into(),
            "view" if whole => json!(self.view),
            "view" => format!("{:?}", self.view).into(),
            "role" => self.role().to_string().into(),
            "critical" => self.critical.into(),
            "counters" => self.registers.iter().map(|register| register.counter).collect(),
            _ if self.is_published() => "current".into(),
            _ if whole => json!({"state": "stale", "ports": self.registers}),
            _ => "stale".into(),
        }
    }
}

pub(crate) fn field<T: DeserializeOwned>(name: &str, value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| format!("`{name}` cannot be {}: {error}", text(value)))
}

/// `none` is a tree of one node.
pub(crate) fn view(value: &Value, label: Label) -> Result<Tree, String> {
    Ok(field::<Option<Tree>>("view", value)?.unwrap_or_else(|| Tree::new(label, [])))
}

/// One for each port, or one for all.
pub(crate) fn counters(value: &Value, degree: usize, modulus: u32) -> Result<Vec<u32>, String> {
    let counters = match value {
        Value::Array(_) => field("counters", value)?,
        _ => vec![field("counters", value)?; degree],
    };
    let fits = counters.len() == degree && counters.iter().all(|&counter| counter < modulus);
    let cause = || format!("`counters` needs {degree} values below {modulus}, not {}", text(value));
    fits.then_some(counters).ok_or_else(cause)
}

/// `None` stands for those that the process would publish.
pub(crate) fn registers(value: &Value, degree: usize) -> Result<Option<Vec<Register>>, String> {
    if value == "current" {
        return Ok(None);
    }
    let listed = value.get("ports").map(|ports| field::<Vec<_>>("registers", ports)).transpose()?;
    let cause = || format!("`registers` must be `current`, or list {degree} of them as `ports`");
    listed.filter(|listed| listed.len() == degree).map(Some).ok_or_else(cause)
}
