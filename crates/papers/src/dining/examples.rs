//! The configurations that the paper works through.

use restab_problem::Error;

use super::{
    Alphabet, Annotated,
    Letter::{self, *},
    bond_lists,
    descent::{lucky, outcomes},
};
use crate::claim::{Claim, list, ring};

pub(super) fn claims() -> Result<[Claim; 3], Error> {
    let lists = bond_lists(&[WL, WR, WR, H, H, SR]).len();
    let computed = format!("WL WR WR H H SR has {lists}");
    let unique =
        Claim::new("Bond list in Figure A.1", "it is unique", computed, "n = 6", lists == 1);
    Ok([examples(), figure()?, unique])
}

/// The paper counts positions from 1.
fn printed(letters: &[Letter], bonds: &[usize], anti_bonds: &[usize]) -> Annotated {
    let [bonds, anti_bonds] = [bonds, anti_bonds].map(|list| list.iter().map(|i| i - 1).collect());
    Annotated { letters: letters.to_vec(), bonds, anti_bonds }
}

fn examples() -> Claim {
    let first = [WL, WR, SL, WL, H, DR];
    let second = [WR, H, SL, DR, WR, WL, DL];
    let cases = [
        (printed(&first, &[1, 4], &[2, 6]), [4, 5, 1, 4, 4, 5, 7]),
        (printed(&first, &[1, 5], &[2]), [4, 7, 1, 5, 3, 3, 7]),
        (printed(&second, &[3, 7], &[1, 5]), [5, 7, 0, 7, 0, 9, 7]),
        (printed(&second, &[3, 7], &[2, 5]), [5, 7, 0, 6, 1, 8, 7]),
    ];
    let digits = |measure: [i64; 7]| measure.map(|part| part.to_string()).concat();
    let says = format!("Delta is {}", list(cases.iter().map(|case| digits(case.1))));
    let computed = list(cases.iter().map(|case| digits(case.0.measure())));
    Claim::new(
        "The two examples",
        &says,
        computed,
        "n = 6, 7",
        cases.iter().all(|(x, delta)| x.is_valid() && x.measure() == *delta),
    )
}

fn figure() -> Result<Claim, Error> {
    const MOVERS: [usize; 15] = [3, 3, 4, 5, 5, 4, 4, 3, 4, 4, 2, 3, 4, 3, 3];
    const LOWERED: [usize; 15] = [5, 6, 5, 2, 2, 6, 4, 7, 6, 5, 2, 6, 6, 5, 6];
    let instance = ring("dining", 6)?.instance()?;
    let algorithm = &instance.roomy();
    let alphabet = Alphabet::new(algorithm)?;
    let mut now = printed(&[WL, WR, DL, DL, DL, SR], &[1, 5], &[2]);
    let mut lowered = Vec::new();
    for i in MOVERS.map(|mover| mover - 1) {
        let letter = lucky(&now, i, &outcomes(algorithm, &alphabet, &now.letters, i)?);
        let Some(next) = letter.and_then(|letter| now.after(i, letter).pop()) else { break };
        let old = now.measure();
        let new = next.measure();
        lowered.extend(
            (0..7).find(|&part| old[part] != new[part]).filter(|_| new < old).map(|part| part + 1),
        );
        now = next;
    }
    let holds = lowered == LOWERED && now.letters == [WL, SR, WL, WL, WL, SR];
    Ok(Claim::new(
        "Figure A.1",
        &format!("the parts that fall are {}", list(LOWERED)),
        list(lowered),
        "n = 6",
        holds,
    ))
}
