//! What kernels call back when the caller lists the actions and holds the coin.

use restab_core::{Action, Coin, Odds};

pub(super) struct Caller<'a> {
    /// The one to fire.
    pub action: Action,
    pub enabled: &'a mut Vec<Action>,
    pub coin: Option<&'a mut dyn Coin>,
}

pub(super) extern "C" fn offer(caller: &mut Caller, rule: u64, argument: i64) -> u64 {
    caller.enabled.push(Action { rule: rule as u32, argument });
    0
}

pub(super) extern "C" fn rule(caller: &mut Caller) -> u64 {
    caller.action.rule.into()
}

pub(super) extern "C" fn argument(caller: &mut Caller) -> i64 {
    caller.action.argument
}

pub(super) extern "C" fn uniform(caller: &mut Caller, sides: u64) -> u64 {
    caller.coin.as_mut().map_or(0, |coin| coin.uniform(sides))
}

pub(super) extern "C" fn weighted(caller: &mut Caller, odds: &Odds) -> usize {
    caller.coin.as_mut().map_or(0, |coin| coin.weighted(odds))
}
