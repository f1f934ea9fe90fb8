//! The fractions that solve a chain, read off from enough digits and then verified.
//!
//! Doubles solve for the error of the digits so far, which adds some more of them each time.

use dashu_base::BitTest;
use restab_core::Fraction;

use super::{
    chain::Chain,
    real::{Precision, Real, Wide},
};
use crate::{Error, budget::Budget};

/// `None` if the chain is too stiff for doubles to make headway.
pub(super) fn reconstructed(
    chain: &Chain<Fraction>,
    budget: &Budget,
) -> Result<Option<Vec<Fraction>>, Error> {
    /// Room for the size of the values, and for how the chain magnifies a residual.
    const GUARD: usize = 128;
    let mut floats = chain.map(|value| f64::of(value, Precision::DOUBLE));
    let mut values = vec![Wide::ZERO; chain.len()];
    for bits in (7..).map(|doublings| 1usize << doublings) {
        let precision = Precision { bits: bits + 2 * GUARD };
        budget.reserve(chain.entries() * precision.bytes())?;
        let wide = chain.map(|value| Wide::of(value, precision));
        let mut previous = isize::MAX;
        loop {
            let residuals = wide.residuals(&values);
            let magnitude = |value: &Wide| value.repr().exponent() + value.repr().digits() as isize;
            let scale = residuals.iter().filter(|value| **value != Wide::ZERO).map(magnitude).max();
            let Some(scale) = scale.filter(|&scale| scale > -((bits + GUARD) as isize)) else {
                break;
            };
            floats.set_constants(residuals.into_iter().map(|value| (value >> scale).float()));
            let mut errors = vec![0.0; values.len()];
            if scale > previous - 4
                || !floats.solve(&mut errors, 1e-13, Precision::DOUBLE, budget)?
                || !errors.iter().all(|e| e.is_finite())
            {
                return Ok(None);
            }
            for (value, error) in values.iter_mut().zip(errors) {
                *value += Wide::of(&error.fraction(), precision) << scale;
            }
            previous = scale;
        }
        let guess = fractions(&values, bits)
            .filter(|guess| chain.residuals(guess).iter().all(Fraction::is_zero));
        if guess.is_some() {
            return Ok(guess);
        }
    }
    unreachable!("memory runs out first")
}

/// The simplest fractions that agree with the values to so many bits after the point.
/// They mostly share a denominator, so each is sought as a multiple of those before.
fn fractions(values: &[Wide], bits: usize) -> Option<Vec<Fraction>> {
    let error = Fraction::ONE / Fraction::from(dashu_int::UBig::ONE << bits);
    let mut common = Fraction::ONE;
    let fraction = |value: &Wide| {
        let scaled = value.fraction() * &common;
        let error = &error * &common;
        let simplest = Fraction::simplest_in(&scaled - &error, scaled + error);
        let fraction = &simplest / &common;
        common *= Fraction::from(simplest.denominator().clone());
        (2 * common.numerator().bit_len() + 16 < bits).then_some(fraction)
    };
    values.iter().map(fraction).collect()
}
