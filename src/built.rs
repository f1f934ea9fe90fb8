//! An algorithm on its network, whether it was written in the language or in Rust.

use restab_core::{Daemon, Value};
use restab_graph::Network;
use restab_lang::Instance;
use restab_universal::{TokenLayer, Universal};

use crate::Error;

pub(crate) struct Built {
    pub network: Network,
    pub daemon: Daemon,
    pub parameters: Vec<(String, Value)>,
    pub form: Form,
}

pub(crate) type Builder<'a> = Box<dyn Fn(&Network) -> Result<Built, Error> + Sync + 'a>;

pub(crate) enum Form {
    Rules(Instance),
    Universal(Universal),
    Token(TokenLayer),
}

/// Evaluates generic code for the algorithm. Rules get the narrowest of the listed widths, in bytes,
/// that their states fit in, since narrow states are the quickest.
macro_rules! with_algorithm {
    ($built:expr, |$algorithm:ident| $body:expr $(, $bytes:literal)*) => {
        match &$built.form {
            $crate::built::Form::Rules(instance) => {
                $(if let Some($algorithm) = &instance.packed::<$bytes>() { $body } else)* {
                    let $algorithm = &instance.roomy();
                    $body
                }
            }
            $crate::built::Form::Universal($algorithm) => $body,
            $crate::built::Form::Token($algorithm) => $body,
        }
    };
}

pub(crate) use with_algorithm;
