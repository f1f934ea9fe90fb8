use restab::{
    Daemon, Problem, Source, Watch,
    papers::dining::{self, Alphabet, Descent, Letter, Malicious},
    sim::{Options, Simulation, Summary},
};

#[test]
fn proposition_5_covers_every_annotated_configuration() {
    for (n, annotated, moves) in [(2, 42, 76), (3, 342, 930), (4, 2306, 8392), (5, 15846, 72030)] {
        let found = dining::descent(n, &Watch::default()).unwrap();
        assert_eq!(found, Descent { annotated, moves, ..Descent::default() });
    }
}

#[test]
fn the_malicious_scheduler_can_be_simulated() {
    let mut problem = Problem::new(Source::find("dining").unwrap(), "ring:6");
    let one_waiter = |i, s| {
        format!(
            "all(p in processes: p.s == (if p.id < {i} then SR else if p.id == {i} then {s} else SL))"
        )
    };
    problem.scope.to = Some(format!("{} or {}", one_waiter(4, "WR"), one_waiter(1, "WL")));
    let (instance, options, watch) =
        (problem.instance().unwrap(), Options::default(), Watch::default());
    let algorithm = &instance.roomy();
    let daemon = Malicious(Alphabet::new(algorithm).unwrap());
    let start = daemon.0.states(&[Letter::SR; 6]);
    let simulation =
        Simulation::new(algorithm, Daemon::Central, Some(start), &options, &watch).unwrap();
    let steps = Summary::new(&simulation.under(&daemon).runs(0..4000).unwrap()).steps.unwrap();
    assert!((steps.mean - 55.0).abs() < 4.0 * steps.stderr.unwrap(), "{steps:?}");
}

#[test]
fn the_malicious_scheduler_follows_the_corrected_formulas() {
    for n in 4..=40 {
        let time = |start: &[_]| dining::steps_to_end(start, &Watch::default()).unwrap();
        let scale: u64 = (4 - n as u64 % 2) << ((n - 1) / 2 + 2);
        let second = [vec![Letter::SR; n - 2], vec![Letter::WL, Letter::SL]].concat();
        assert_eq!(time(&vec![Letter::SR; n]), (scale - 9).into());
        assert_eq!(time(&second), (scale - 24).into());
    }
}
