//! Looking for the point that needs the worst constant.

use olo_core::random::{Normals, Purpose, Uniforms};
use olo_core::set::Set;
use olo_core::vector::{self, distance};
use olo_core::{Batch, InvalidParameter};

use super::measure::{Gauge, between};
use super::{Checker, Estimate, Finding, Property, Witness};

/// How many of the worst sampled points are climbed from.
const CLIMBERS: usize = 3;
/// A gradient with a larger relative error is wrong.
const GRADIENT_TOLERANCE: f64 = 1e-6;

#[derive(Clone)]
struct Candidate {
    x: Vec<f64>,
    /// Empty unless the property compares two points.
    y: Vec<f64>,
    /// The constant that they need, with the sign that makes larger worse.
    badness: f64,
}

pub struct Search<'c, 'a> {
    gauge: Gauge<'c, 'a>,
    property: Property,
    /// The minimiser, or else the centre of the set.
    anchor: Vec<f64>,
    bounded: bool,
    normals: Normals,
    uniforms: Uniforms,
}

impl<'c, 'a> Search<'c, 'a> {
    pub fn new(checker: &'c mut Checker<'a>, property: Property) -> Result<Self, InvalidParameter> {
        let center = checker.minimiser.as_deref().or(checker.set.center());
        let anchor = center.map_or_else(|| vec![0.0; checker.dimension], <[f64]>::to_vec);
        let radius = checker.set.radius(checker.dimension);
        let mut search = Self {
            normals: Normals::new(Batch::trial(checker.seed, 0), Purpose::Sampling),
            uniforms: Uniforms::new(Batch::trial(checker.seed, 1), Purpose::Sampling),
            gauge: Gauge { checker, typical: [0.0; 2], length: radius.unwrap_or(1.0) },
            property,
            anchor,
            bounded: radius.is_some(),
        };
        let mut sizes = Vec::new();
        for _ in 0..32 {
            let reach = search.gauge.length * search.uniforms.draw();
            let x = search.step_from(search.anchor.clone(), reach);
            sizes.extend(search.gauge.sizes(&x));
        }
        if sizes.is_empty() {
            return Err(InvalidParameter::new("loss", "is not finite at any of the points tried"));
        }
        for which in 0..2 {
            sizes.sort_by(|a, b| a[which].total_cmp(&b[which]));
            search.gauge.typical[which] = sizes[sizes.len() / 2][which];
        }
        Ok(search)
    }

    /// Spends half of the samples on looking around, and half on climbing.
    pub fn run(mut self) -> Result<Finding, InvalidParameter> {
        let half = self.gauge.checker.samples.div_ceil(2).max(16);
        let mut worst = Vec::with_capacity(CLIMBERS + 1);
        for _ in 0..half {
            worst.extend(self.sample());
            worst.sort_by(|a: &Candidate, b| b.badness.total_cmp(&a.badness));
            worst.truncate(CLIMBERS);
        }
        let climbed = worst.into_iter().map(|candidate| self.climb(candidate, half / CLIMBERS));
        let Some(mut worst) = climbed.max_by(|a, b| a.badness.total_cmp(&b.badness)) else {
            return Ok(Finding::Estimate(Estimate { worst: self.without_evidence() }));
        };
        let fails = match self.property {
            Property::Smoothness | Property::HolderSmoothness { .. } => self.diverges(&mut worst),
            Property::Gradient => worst.badness > GRADIENT_TOLERANCE,
            Property::AcuteAngle | Property::QuasarConvexity => worst.badness > 0.0,
            _ => worst.badness == f64::INFINITY,
        };
        let worst = Witness {
            property: self.property,
            point: worst.x,
            other_point: self.property.compares_two_points().then_some(worst.y),
            needed: self.property.direction() * worst.badness,
        };
        Ok(if fails { Finding::Fails(worst) } else { Finding::Estimate(Estimate { worst }) })
    }

    /// No point said anything, as in a set of one point, so any constant will do.
    fn without_evidence(self) -> Witness {
        let needed = if self.property.direction() > 0.0 { 0.0 } else { f64::INFINITY };
        Witness { property: self.property, point: self.anchor, other_point: None, needed }
    }

    fn measure(&mut self, x: Vec<f64>, y: Vec<f64>) -> Option<Candidate> {
        let badness = self.property.direction() * self.gauge.needed(self.property, &x, &y)?;
        Some(Candidate { x, y, badness })
    }

    /// A number between `10^low` and `10^high`, with every scale as likely.
    fn any_scale(&mut self, low: f64, high: f64) -> f64 {
        libm::exp10(low + (high - low) * self.uniforms.draw())
    }

    /// A random vector of this length. Extremes like axes and diagonals, so it is often along one.
    fn offset(&mut self, length: f64) -> Vec<f64> {
        let mut offset = vec![0.0; self.anchor.len()];
        let style = self.uniforms.draw();
        if style < 0.4 {
            for _ in 0..if style < 0.2 { 1 } else { 2 } {
                let i = (self.uniforms.draw() * offset.len() as f64) as usize;
                offset[i] = self.normals.draw();
            }
        } else {
            self.normals.fill(&mut offset);
        }
        if style > 0.85 {
            offset.iter_mut().for_each(|v| *v = v.signum());
        }
        let scale = length / vector::norm(&offset[..]).max(f64::MIN_POSITIVE);
        offset.iter_mut().for_each(|v| *v *= scale);
        offset
    }

    fn shifted(&self, mut x: Vec<f64>, offset: &[f64]) -> Vec<f64> {
        x.iter_mut().zip(offset).for_each(|(x, offset)| *x += offset);
        self.gauge.checker.set.pull_in(&mut x);
        x
    }

    fn step_from(&mut self, x: Vec<f64>, length: f64) -> Vec<f64> {
        let offset = self.offset(length);
        self.shifted(x, &offset)
    }

    fn sample(&mut self) -> Option<Candidate> {
        // A step of several radii, once projected, reaches the far side of the set.
        let radii = match self.uniforms.draw() < 0.5 {
            true => 2.5 * self.uniforms.draw(),
            false => self.any_scale(-7.0, if self.bounded { 1.0 } else { 3.0 }),
        };
        let reach = radii * self.gauge.length;
        let x = self.step_from(self.anchor.clone(), reach);
        if !self.property.compares_two_points() {
            return self.measure(x, Vec::new());
        }
        let apart = reach
            * self.any_scale(-4.0, if self.property == Property::Gradient { -1.0 } else { 0.5 });
        let y = self.step_from(x.clone(), apart);
        self.measure(x, y)
    }

    /// Random steps that grow after a success and shrink after a failure.
    fn climb(&mut self, mut best: Candidate, steps: usize) -> Candidate {
        let mut stride = 0.3;
        for _ in 0..steps {
            let (mut x, mut y) = (best.x.clone(), best.y.clone());
            if y.is_empty() || self.uniforms.draw() < 0.5 {
                let reach = distance(&x, &self.anchor).min(1e3 * self.gauge.length);
                let offset = self.offset(stride * reach);
                x = self.shifted(x, &offset);
                y = if y.is_empty() { y } else { self.shifted(y, &offset) };
            } else {
                y = self.step_from(y, stride * distance(&best.x, &best.y));
            }
            let in_range = self.bounded || distance(&x, &self.anchor) <= 1e3;
            match self
                .measure(x, y)
                .filter(|candidate| in_range && candidate.badness > best.badness)
            {
                Some(candidate) => (best, stride) = (candidate, (stride * 1.5).min(1.0)),
                None => stride = if stride < 1e-5 { 0.3 } else { stride * 0.9 },
            }
        }
        best
    }

    /// Brings a pair ever closer, and says whether the constant that it needs is still soaring when
    /// `f64` can see no further: the mark of a kink.
    fn diverges(&mut self, worst: &mut Candidate) -> bool {
        let resolution = 1e-13 * (self.gauge.length + vector::norm(&worst.x[..]));
        let (mut pair, mut history) = (worst.clone(), vec![worst.badness]);
        // Climbing may have left the two points too close to show a trend.
        while distance(&pair.x, &pair.y) < 4096.0 * resolution && pair.x != pair.y {
            let apart: Vec<f64> = pair.x.iter().zip(&pair.y).map(|(x, y)| x - y).collect();
            let back: Vec<f64> = apart.iter().map(|v| -v).collect();
            let (x, y) =
                (self.shifted(pair.x.clone(), &apart), self.shifted(pair.y.clone(), &back));
            match self.measure(x, y) {
                Some(wider) if distance(&wider.x, &wider.y) > 1.5 * distance(&pair.x, &pair.y) => {
                    pair = wider
                }
                _ => break,
            }
        }
        while distance(&pair.x, &pair.y) > resolution && history.len() < 64 {
            let middle = between(&pair.x, &pair.y);
            let closer = [
                (between(&pair.x, &self.anchor), between(&pair.y, &self.anchor)),
                (pair.x, middle.clone()),
                (middle, pair.y),
            ];
            let candidates = closer.into_iter().filter_map(|(x, y)| self.measure(x, y));
            let Some(next) = candidates.max_by(|a, b| a.badness.total_cmp(&b.badness)) else {
                return false;
            };
            history.push(next.badness);
            if next.badness > worst.badness {
                worst.clone_from(&next);
            }
            pair = next;
        }
        matches!(history[1..], [.., before, _, _, _, _, _, _, _, _, _, last] if last > 8.0 * before && before > 0.0)
    }
}
