//! Differential evolution (Storn and Price, 1997) in the unit cube, maximising.
//!
//! Regret is rugged in an instance's numbers, is undefined outside a claim's assumptions, and is
//! often largest on a face of the cube. Comparing scores alone copes with all three.

use olo_core::random::{Batch, Purpose, Uniforms};

/// The generations without progress after which the search has settled.
const PATIENCE: u32 = 25;

pub struct Evolution {
    dimension: usize,
    uniforms: Uniforms,
    /// Points with their scores. A place is empty until a point with a score has been found for it.
    population: Vec<Option<(Vec<f64>, f64)>>,
    record: f64,
    idle_generations: u32,
}

impl Evolution {
    pub fn new(dimension: usize, seed: u64) -> Self {
        let size = if dimension == 0 { 1 } else { (8 * dimension).clamp(32, 96) };
        let uniforms = Uniforms::new(Batch::trial(seed, 0), Purpose::Sampling);
        Self {
            dimension,
            uniforms,
            population: vec![None; size],
            record: f64::NEG_INFINITY,
            idle_generations: 0,
        }
    }

    pub fn has_settled(&self) -> bool {
        self.idle_generations >= PATIENCE
    }

    /// One candidate for each place.
    pub fn propose(&mut self) -> Vec<Vec<f64>> {
        let (ranked, uniforms) = (self.best(usize::MAX), &mut self.uniforms);
        let propose = |(place, member): (usize, &Option<(Vec<f64>, f64)>)| {
            let mut pick = |among: usize| &ranked[(uniforms.draw() * among as f64) as usize];
            // A few places always explore, so that a narrow peak far from the rest can still be found.
            if ranked.len() < 4 || place % 8 == 7 {
                // A fifth of these coordinates land on a face.
                return (0..self.dimension)
                    .map(|_| (1.25 * uniforms.draw() - 0.125).clamp(0.0, 1.0))
                    .collect();
            }
            let (leader, a, b) =
                (pick(ranked.len().div_ceil(4)), pick(ranked.len()), pick(ranked.len()));
            let own = member.as_ref().map_or(a, |(point, _)| point);
            let (reach, surely_moved) =
                (0.4 + 0.6 * uniforms.draw(), (uniforms.draw() * self.dimension as f64) as usize);
            let coordinate = |i: usize| match uniforms.draw() < 0.8 || i == surely_moved {
                true => (own[i] + reach * (leader[i] - own[i] + a[i] - b[i])).clamp(0.0, 1.0),
                false => own[i],
            };
            (0..self.dimension).map(coordinate).collect()
        };
        self.population.iter().enumerate().map(propose).collect()
    }

    /// Each candidate takes its place if it has a score that is no worse.
    pub fn select(&mut self, candidates: Vec<Vec<f64>>, scores: &[Option<f64>]) {
        let best = scores.iter().flatten().fold(f64::NEG_INFINITY, |best, &score| best.max(score));
        for ((member, point), score) in self.population.iter_mut().zip(candidates).zip(scores) {
            if let Some(score) =
                score.filter(|score| member.as_ref().is_none_or(|(_, old)| score >= old))
            {
                *member = Some((point, score));
            }
        }
        if self.dimension == 0 {
            self.idle_generations = PATIENCE;
        } else if best > self.record + 1e-6 {
            (self.record, self.idle_generations) = (best, 0);
        } else if self.record > f64::NEG_INFINITY {
            self.idle_generations += 1;
        }
    }

    /// Up to `count` points, the best first.
    pub fn best(&self, count: usize) -> Vec<Vec<f64>> {
        let mut members: Vec<_> = self.population.iter().flatten().collect();
        members.sort_by(|a, b| b.1.total_cmp(&a.1));
        members.into_iter().take(count).map(|(point, _)| point.clone()).collect()
    }
}
