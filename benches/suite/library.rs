//! What a library user calls directly: samplers, a learner in their own loop, and the report.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use olo_algos::{AdaGradNorm, Ball, Learner, Ongd, RunningAdaGrad, RunningDifference};
use olo_core::random::{Normals, Purpose, SolidBall, Sphere, Uniforms};
use olo_core::{Batch, Real, Width};
use serde_json::json;

use crate::DIMENSIONS;
use crate::simulator::experiment;

pub fn all(criterion: &mut Criterion) {
    for width in Width::available() {
        match width {
            Width::Single => samplers(criterion, 0.0),
            Width::Narrow(zero) => samplers(criterion, zero),
            Width::Wide(zero) => samplers(criterion, zero),
        }
    }
    own_loop(criterion);
    report(criterion);
}

fn samplers<T: Real>(criterion: &mut Criterion, zero: T) {
    let (batch, purpose) = (Batch::new(zero, 0, 0), Purpose::Sampling);
    for dimension in [2, 3, 101] {
        let mut group =
            criterion.benchmark_group(format!("samplers/lanes={}/d={dimension}", T::LANES));
        group.throughput(Throughput::Elements((dimension * T::LANES) as u64));
        let mut out = vec![zero; dimension];
        macro_rules! time {
            ($name:literal, $sampler:ident = $new:expr => $fill:expr) => {
                let mut $sampler = $new;
                group.bench_function($name, |bencher| {
                    bencher.iter(|| {
                        zero.enter(
                            #[inline(always)]
                            || $fill,
                        );
                        black_box(&mut out);
                    })
                });
            };
        }
        time!("normal", normals = Normals::new(batch, purpose) => normals.fill(&mut out));
        time!("sphere", sphere = Sphere::new(batch, purpose, dimension) => sphere.fill(&mut out));
        time!("ball", ball = SolidBall::new(batch, purpose) => ball.fill(&mut out));
        time!("uniform", uniforms = Uniforms::new(batch, purpose) => for u in &mut out { *u = uniforms.draw() });
    }
}

fn own_loop(criterion: &mut Criterion) {
    for dimension in DIMENSIONS {
        let mut group = criterion.benchmark_group(format!("own-loop/d={dimension}"));
        group.throughput(Throughput::Elements(dimension as u64));
        let (start, gradient) = (vec![0.0; dimension], vec![0.5; dimension]);
        let ball = || Ball::new(1e6).expect("a radius");
        macro_rules! time {
            ($name:literal, $learner:ident = $new:expr => $feedback:expr) => {
                let mut $learner = $new.expect("a learner");
                group.bench_function($name, |bencher| {
                    bencher.iter(|| $learner.tell(black_box($feedback)))
                });
            };
        }
        time!("ongd", learner = Ongd::new(&start, ball(), 1e-4) => &gradient);
        time!("adagrad-norm", learner = AdaGradNorm::with_scale(&start, ball(), 1.0) => &gradient);
        time!("running-difference", learner = RunningDifference::new(&start, ball(), 1e-7, 0.1, 0) => learner.ask()[0]);
        time!("running-adagrad", learner = RunningAdaGrad::with_scale(&start, ball(), 1.0, 0) => learner.ask()[0]);
    }
}

fn report(criterion: &mut Criterion) {
    for side in [10, 50] {
        let values: Vec<f64> = (1..=side).map(|i| f64::from(i) / 100.0).collect();
        let noisy = experiment(2, 4, json!({ "horizon": 100, "noise": { "gradient": 0.1 } }));
        let study = noisy
            .sweep("drift.amplitude", &values)
            .and_then(|study| study.sweep("learner.0.step", &values));
        let results = olo_sim::run(study.expect("a study")).expect("a run");
        let name = format!("report/cells={}", results.cells.len());
        criterion
            .bench_function(&name, |bencher| bencher.iter(|| olo_report::study::files(&results)));
    }
}
