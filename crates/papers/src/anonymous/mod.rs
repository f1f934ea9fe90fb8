//! Kakugawa and Yamashita on election and mutual exclusion in anonymous networks.

mod adversary;
mod printed;

use std::time::Duration;

use restab_core::{Algorithm, Daemon, Watch, in_order};
use restab_graph::{Disconnected, Network, Random};
use restab_problem::{Error, Graph};
use restab_sim as sim;
use restab_sim::{Ending, Run, Simulation};
use restab_symmetry::Symmetry;
use restab_universal::{Layer, State, Universal};

pub use self::adversary::Adversary;
use crate::claim::{Claim, list};

const GRAPHS: &str = "connected:1..6";

/// Port labelings tried on each graph, besides its witness.
const LABELINGS: u64 = 6;

/// What became of one layer on one graph, under one daemon.
struct Trial {
    solvable: bool,
    /// On every labeling, a run succeeded if its class size is 1, and else as the daemon allows.
    follows_ports: bool,
    /// All runs succeeded, or else the adversary kept one from it.
    follows_sigma: bool,
}

pub(super) fn claims(watch: &Watch) -> Result<Vec<Claim>, Error> {
    let graphs = Graph::find(GRAPHS, Disconnected::Refuse)?;
    let networks = graphs.each().map(|graph| graph?.network()).collect::<Result<Vec<_>, _>>()?;
    let trials =
        |layer, daemon| in_order(networks.len(), |at| trial(&networks[at], layer, daemon, watch));
    let [leader, mutex] =
        [Layer::Leader, Layer::Mutex].map(|layer| trials(layer, Daemon::FairDistributed));
    let leader = leader?;
    let mutex = mutex?;
    let sizes =
        format!("{GRAPHS}, with one corrupted run on each of {LABELINGS} sampled port labelings");
    let theorem = |claim, says, trials: &[Trial]| {
        let count = |solvable| {
            let these = trials.iter().filter(move |trial| trial.solvable == solvable);
            format!(
                "{} of {}",
                these.clone().filter(|trial| trial.follows_sigma).count(),
                these.count()
            )
        };
        let computed = format!(
            "solved on {} graphs with sigma = 1; the adversary keeps symmetry on {} others",
            count(true),
            count(false)
        );
        Claim::new(claim, says, computed, &sizes, trials.iter().all(|trial| trial.follows_sigma))
    };
    let corollary = |claim, says, agrees: &dyn Fn(usize) -> bool| {
        let agreeing = (0..networks.len()).filter(|&at| agrees(at)).count();
        let computed = format!("true on {agreeing} of {} graphs", networks.len());
        Claim::new(claim, says, computed, &sizes, agreeing == networks.len())
    };
    let all =
        networks.iter().map(|network| symmetry(network, watch)).collect::<Result<Vec<_>, _>>()?;
    let exhaustive = |claim: Claim| Claim { sizes: GRAPHS.to_owned(), ..claim };
    let central_leader = trials(Layer::Leader, Daemon::FairCentral)?;
    Ok(vec![
        printed::figure_1(watch)?,
        theorem(
            "Theorem 1",
            "a distributed daemon allows election on all ports iff sigma_d = 1",
            &leader,
        ),
        theorem("Theorem 2", "it allows mutual exclusion on all ports iff sigma_d = 1", &mutex),
        corollary("Corollary 1", "the two problems are solvable on the same networks", &|at| {
            leader[at].follows_sigma && mutex[at].follows_sigma
        }),
        corollary("Corollary 2", "given ports allow election iff s_f = 1", &|at| {
            leader[at].follows_ports
        }),
        corollary("Corollary 3", "they allow mutual exclusion iff s_f = 1", &|at| {
            mutex[at].follows_ports
        }),
        printed::definition_2(watch)?,
        exhaustive(corollary("Property 1", "sigma_c <= sigma_d", &|at| {
            all[at].central.any_ports.upper <= all[at].distributed.any_ports.lower
        })),
        lemma_1(watch)?,
        exhaustive(corollary(
            "Lemma 2",
            "if one class of a stable coloring has two members, all have",
            &|at| {
                let classes = all[at].classes();
                classes.iter().all(|class| class.len() == classes[0].len())
            },
        )),
        corollary(
            "Figure 2, Lemma 3",
            "with colors in the views, a central daemon allows election if s_f^c = 1",
            &|at| central_leader[at].follows_ports,
        ),
        theorem(
            "Theorem 3",
            "a central daemon allows election on all ports iff sigma_c = 1",
            &central_leader,
        ),
        theorem(
            "Theorem 4",
            "it allows mutual exclusion on all ports iff sigma_c = 1",
            &trials(Layer::Mutex, Daemon::FairCentral)?,
        ),
        prime_rings(watch)?,
    ])
}

fn trial(network: &Network, layer: Layer, daemon: Daemon, watch: &Watch) -> Result<Trial, Error> {
    let mut random = Random::new(0, 0);
    let mut follows_ports = true;
    let mut all_solved = true;
    for _ in 0..LABELINGS {
        let network = network.with_random_ports(&mut random);
        let algorithm = Universal::new(&network, layer, daemon)?;
        let start = (0..network.nodes()).map(|p| algorithm.arbitrary(p, &mut random)).collect();
        let solved = succeeds(&run(&algorithm, daemon, Some(start), watch)?);
        let solvable = symmetry(&network, watch)?.under(daemon).given_ports.upper == 1;
        // A sampled central daemon may break a tie that the adversary would keep.
        follows_ports &= solved == solvable || solved && daemon.is_central();
        all_solved &= solved;
    }
    let Some(witness) = symmetry(network, watch)?.under(daemon).witness.clone() else {
        return Ok(Trial { solvable: true, follows_ports, follows_sigma: all_solved });
    };
    let algorithm = Universal::new(&witness.apply(network), layer, daemon)?;
    let adversary = Adversary(&witness);
    let start = adversary.start(&algorithm, &mut random);
    let quiet = watch.quiet();
    let simulation = Simulation::new(&algorithm, daemon, Some(start), &Default::default(), &quiet)?;
    let follows_sigma = simulation.under(&adversary).run(0)?.explanation.is_some();
    Ok(Trial { solvable: false, follows_ports, follows_sigma })
}

/// A run to the target and, where there is a lock, for some laps beyond.
fn run(
    algorithm: &Universal,
    daemon: Daemon,
    start: Option<Vec<State>>,
    watch: &Watch,
) -> Result<Run, Error> {
    let mut options = sim::Options::default();
    options.service =
        algorithm.specification().critical.map(|_| 9 * algorithm.network().nodes() as u64);
    Ok(Simulation::new(algorithm, daemon, start, &options, &watch.quiet())?.run(0)?)
}

fn succeeds(run: &Run) -> bool {
    run.ending == Ending::Converged
        && !run.fails()
        && run.service.is_none_or(|service| service.unserved == 0)
}

fn symmetry(network: &Network, watch: &Watch) -> Result<Symmetry, Error> {
    Ok(Symmetry::of(network, Duration::MAX, watch)?)
}

fn lemma_1(watch: &Watch) -> Result<Claim, Error> {
    let ring = Graph::from("ring:4").network()?;
    let mut solvable = 0;
    for flips in 0..16 {
        let ports =
            (0..4).flat_map(|p| [0, 1].map(|port| ring.neighbors(p)[port ^ (flips >> p & 1)]));
        let labeled = ring.with_ports(ports.collect()).expect("the ports are its links");
        solvable += usize::from(symmetry(&labeled, watch)?.central.given_ports.upper == 1);
    }
    let sigma = symmetry(&ring, watch)?.central.any_ports.lower;
    let computed = format!(
        "sigma_c = {sigma}, and s_f^c = 1 on {solvable} of 16 labelings; read as \"some labeling\", it is Theorem 3"
    );
    let says = "if sigma_c > 1, election is unsolvable for any labeling";
    Ok(Claim::new("Lemma 1", says, computed, "ring:4", sigma == 1 || solvable == 0))
}

fn prime_rings(watch: &Watch) -> Result<Claim, Error> {
    const MOST: usize = 20;
    let mut solved = Vec::new();
    for n in 2..=MOST {
        let ring = Graph::from(format!("ring:{n}")).network()?;
        let trial = trial(&ring, Layer::Mutex, Daemon::FairCentral, watch)?;
        solved.extend((trial.solvable == trial.follows_sigma).then_some(n));
    }
    let primes = (2..=MOST).filter(|n| (2..*n).all(|divisor| n % divisor != 0));
    let computed =
        format!("solved for n = {}; the adversary keeps symmetry on the rest", list(&solved));
    let says = "a central daemon allows both on a ring of prime size";
    Ok(Claim::new("Corollary 4", says, computed, &format!("n = 2..{MOST}"), primes.eq(solved)))
}
