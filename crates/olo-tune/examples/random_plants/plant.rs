//! Random plants on the unit box, whose least loss is 0.

use std::f64::consts::TAU;

use olo_core::Batch;
use olo_core::random::{Normals, Purpose, Uniforms};

const KNOBS: [usize; 8] = [1, 2, 2, 3, 4, 6, 10, 30];
/// The loss at a squared distance `q`: a bowl, a cone, a flat bottom, and three peaks with plateaus.
const SHAPES: [fn(f64) -> f64; 6] =
    [|q| q, f64::sqrt, |q| q * q, |q| 1.0 - libm::exp(-q), |q| q / (1.0 + q), libm::log1p];

#[derive(Clone, Copy)]
enum Drift {
    Still,
    Swing { period: f64 },
    Walk { stride: f64 },
    Jumps { every: u64 },
}

#[derive(Clone)]
pub struct Plant {
    shape: fn(f64) -> f64,
    /// The distance from the optimum that makes `q` 1.
    width: f64,
    /// Each knob's weight, and how much it is mixed with the next, which makes slanting valleys.
    weights: Vec<f64>,
    coupling: f64,
    drift: Drift,
    home: Vec<f64>,
    optimum: Vec<f64>,
    noise: f64,
    spike_chance: f64,
    uniforms: Uniforms,
    normals: Normals,
}

impl Plant {
    pub fn draw(seed: u64, index: u64) -> Self {
        let trial = Batch::trial(seed, index);
        let mut uniforms = Uniforms::new(trial, Purpose::Learner);
        let mut between = |low: f64, high: f64| low + (high - low) * uniforms.draw();
        let knobs = KNOBS[between(0.0, KNOBS.len() as f64) as usize];
        let home: Vec<f64> = (0..knobs).map(|_| between(0.25, 0.75)).collect();
        let weights = (0..knobs).map(|_| libm::exp(between(-1.0, 1.0))).collect();
        let drifts = [
            Drift::Still,
            Drift::Swing { period: between(1000.0, 8000.0) },
            Drift::Walk { stride: between(2e-4, 2e-3) },
            Drift::Jumps { every: between(500.0, 2500.0) as u64 },
        ];
        Self {
            shape: SHAPES[between(0.0, SHAPES.len() as f64) as usize],
            width: between(0.15, 0.4) * (knobs as f64).sqrt(),
            weights,
            coupling: between(-0.9, 0.9),
            drift: drifts[between(0.0, drifts.len() as f64) as usize],
            optimum: home.clone(),
            home,
            noise: libm::exp10(between(-3.5, -1.0)),
            spike_chance: between(-0.02, 0.02).max(0.0),
            uniforms,
            normals: Normals::new(trial, Purpose::Noise),
        }
    }

    pub fn knobs(&self) -> usize {
        self.home.len()
    }

    /// Lets the optimum drift, and returns the true loss at `point` and the noise of its reading.
    pub fn tick(&mut self, tick: u64, point: &[f64]) -> (f64, f64) {
        for (knob, (best, home)) in self.optimum.iter_mut().zip(&self.home).enumerate() {
            *best = match self.drift {
                Drift::Swing { period } => {
                    home + 0.15 * libm::sin(TAU * tick as f64 / period + knob as f64)
                }
                Drift::Walk { stride } => (*best + stride * self.normals.draw()).clamp(0.1, 0.9),
                Drift::Jumps { every } if tick.is_multiple_of(every) => {
                    home + 0.3 * (self.uniforms.draw() - 0.5)
                }
                Drift::Jumps { .. } | Drift::Still => *best,
            };
        }
        let offset = |knob: usize| point.get(knob).map_or(0.0, |x| x - self.optimum[knob]);
        let term = |(knob, weight): (usize, &f64)| {
            let distance = weight * (offset(knob) + self.coupling * offset(knob + 1)) / self.width;
            distance * distance
        };
        let loss = (self.shape)(self.weights.iter().enumerate().map(term).sum());
        let size = if self.uniforms.draw() < self.spike_chance { 30.0 } else { 1.0 };
        (loss, size * self.noise * self.normals.draw())
    }
}
