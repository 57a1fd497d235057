//! olo against the programs in benches/peers, on one core.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use olo_cli::{Error, output};
use olo_report::number::significant;
use olo_report::{Column, Table};
use serde_json::Value;

use super::{Job, Workload, best_times};

const WORKLOADS: [Workload; 9] = [
    Workload::new("bongd", 2, 0.01, 0.01),
    Workload { horizon: 100, ..Workload::new("bongd", 2, 0.01, 0.01) },
    Workload::new("running-difference", 10, 0.005, 0.1),
    Workload::new("running-difference", 100, 0.0005, 0.1),
    Workload::new("running-difference", 3000, 0.00002, 0.1),
    Workload::new("osgd", 10, 0.05, 0.1),
    Workload::new("osgd", 1000, 0.05, 0.1),
    Workload { horizon: 50_000, ..Workload::new("ongd", 2, 0.001, 0.0) },
    Workload { horizon: 5000, ..Workload::new("ongd", 10_000, 0.01, 0.0) },
];

#[derive(serde::Deserialize)]
struct Timing {
    nanoseconds: f64,
    mean: f64,
    stderr: f64,
}

/// Prints the times, and says whether every peer's mean regret agrees with olo's.
pub fn report(python: Option<PathBuf>) -> Result<bool, Error> {
    let folder = crate::workspace().join("benches/peers");
    let python = python.map_or_else(|| install(&folder), Ok)?;
    let numbers = ["NumPy", "JAX", "Numba", "olo", "speed-up"].map(Column::number);
    let mut table =
        Table::new([Column::name("nanoseconds for a round of a trial")].into_iter().chain(numbers));
    let mut all_agree = true;
    for workload in WORKLOADS {
        let alone = workload.learner == "ongd";
        let name = format!(
            "{}, d = {}, T = {}{}",
            workload.learner,
            workload.dimension,
            workload.horizon,
            if alone { ", one trial" } else { "" }
        );
        output::note(format_args!("timing {name}"));
        let printed = run(Command::new(&python)
            .arg(folder.join("time_peers.py"))
            .arg(output::json(&workload)?))?;
        let peers: Vec<Timing> = serde_json::from_slice(&printed).map_err(Error::input)?;

        let trials = if alone { 1 } else { (100_000 / workload.dimension).next_multiple_of(32) };
        let jobs = [Job::from(workload.study(trials, Value::Null)?)];
        let ours = best_times(&jobs)?[0] * 1e9 / (trials as f64 * workload.horizon as f64);
        let results = jobs[0].time()?.1;
        let regret = results.cells[0]
            .metrics
            .values()
            .next()
            .ok_or_else(|| Error::input("every trial failed"))?;
        for peer in &peers {
            if (peer.mean - regret.mean).abs()
                > 5.0 * peer.stderr.hypot(regret.stderr.unwrap_or(0.0)) + 1e-3 * regret.mean
            {
                output::note(format_args!(
                    "a peer's regret is {}, and olo's is {}",
                    peer.mean, regret.mean
                ));
                all_agree = false;
            }
        }
        let times: Vec<f64> = peers.iter().map(|peer| peer.nanoseconds).collect();
        let speed_up = times.iter().copied().fold(f64::INFINITY, f64::min) / ours;
        let figures = times.into_iter().chain([ours]).map(|time| significant(time, 3));
        table.row([name].into_iter().chain(figures).chain([format!("{speed_up:.1}")]));
    }
    output::print(table.to_markdown())?;
    Ok(all_agree)
}

/// Makes a virtual environment with the peers' libraries, and returns its Python.
fn install(peers: &Path) -> Result<PathBuf, Error> {
    let environment = crate::workspace().join("target/peers");
    let python = environment.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    output::note("installing NumPy, JAX and Numba in target/peers");
    run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    run(Command::new(&python)
        .args(["-m", "pip", "install", "--quiet", "--requirement"])
        .arg(peers.join("requirements.txt")))?;
    Ok(python)
}

fn run(command: &mut Command) -> Result<Vec<u8>, Error> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(Error::io("run", Path::new(command.get_program())))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Error::input(format!("{command:?} failed")))
    }
}
