//! Counts the connected graphs on so many nodes, by generating them and doing nothing else.

use std::ops::ControlFlow;

use canonaut::enumerate::{EnumerateOptions, GraphEnumerator};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = EnumerateOptions::new(std::env::args().nth(1).unwrap_or_default().parse()?);
    options.connected = true;
    println!("{}", GraphEnumerator::new(options)?.generate(|_| ControlFlow::Continue(()))?.graphs);
    Ok(())
}
