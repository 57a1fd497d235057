//! A loss typed as a formula.
//!
//! The text becomes a graph (`build`), to which reverse-mode differentiation adds the gradient
//! (`gradient`). Each node is computed only as often as it changes: once, once a round, or for each
//! query. The nodes of each such pace are ordered into a `program`, which a `machine` runs.

mod build;
mod gradient;
mod graph;
mod machine;
mod program;
mod slope;
mod tile;

use olo_core::{Evaluation, Real, Width, vector};

use crate::{FormulaError, Mistake};
use graph::{Graph, Pace, Place, Terms};
use machine::Machine;
use machine::Products::{Careful, Plain};
use program::{Layout, Output, Program, compile};

/// The most numbers that are kept between queries: a gigabyte.
const MAX_KEPT: usize = 1 << 27;

/// A loss in `x[1]`, `x[i]`, `t`, `T`, `d`, `pi`, `e` and sums over `i`, compiled with its gradient.
///
/// A sum runs over those `i` from 1 to `d` for which all its coordinates exist. At a kink the
/// gradient is a subgradient: `abs` and a norm have the slope 0 at 0, and a tie in `max` is shared.
///
/// ```
/// use olo_formula::Loss;
///
/// let rosenbrock = Loss::parse("sum(100*(x[i+1] - x[i]^2)^2 + (1 - x[i])^2)", 3, 1000)?;
/// let mut evaluator = rosenbrock.evaluator(0.0);
/// let mut gradient = [0.0; 3];
/// assert_eq!(evaluator.value_and_gradient(&[0.0, 1.0, 1.0], &mut gradient), 101.0);
/// assert_eq!(gradient, [-2.0, 200.0, 0.0]);
/// # Ok::<(), olo_formula::FormulaError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loss {
    dimension: usize,
    width: Width,
    constants: Vec<f64>,
    fixed: Vec<f64>,
    round_length: usize,
    round: Program,
    value: Program,
    gradient: Program,
}

impl Loss {
    /// Reads and compiles `text`, with `d = dimension` and `T = horizon`.
    pub fn parse(text: &str, dimension: usize, horizon: u64) -> Result<Self, FormulaError> {
        let too_large = || Mistake::TooLarge.at(0..text.len());
        if dimension > MAX_KEPT {
            return Err(too_large());
        }
        let (mut graph, root) = build::build(text, dimension, horizon)?;
        let outputs = gradient::gradient(&mut graph, root);

        let mut layout = Layout { dimension, starts: Default::default(), lengths: [0; 3] };
        let value = compile(&graph, &mut layout, Pace::Query, Some(root), &[]);
        let gradient = compile(&graph, &mut layout, Pace::Query, Some(root), &outputs);
        let round = keeper(&mut graph, &mut layout, Pace::Round);
        let once = keeper(&mut graph, &mut layout, Pace::Fixed);
        let [constant_length, fixed_length, round_length] = layout.lengths;
        if fixed_length.saturating_add(round_length) > MAX_KEPT {
            return Err(too_large());
        }

        let mut constants = vec![0.0; constant_length];
        for (&id, &start) in &layout.starts {
            graph.as_constant(id).into_iter().for_each(|number| constants[start] = number);
        }
        let width = Width::available().get(1).copied().unwrap_or(Width::Single);
        let (mut fixed, kept) = (vec![0.0; fixed_length], [&constants[..], &[], &[]]);
        if fixed_length > 0 {
            let indices: Vec<f64> = (1..=dimension).map(|i| i as f64).collect();
            Machine::new(&once, 0.0, dimension, width, kept)
                .run(&indices, &kept, &mut fixed, Careful);
        }
        Ok(Self { dimension, width, constants, fixed, round_length, round, value, gradient })
    }

    /// Whether the loss changes with `t`.
    pub fn depends_on_round(&self) -> bool {
        self.round_length > 0
    }

    /// Working memory for one trial, if `zero` is `0.0`, or for a batch like `zero`. It starts in
    /// round 1.
    pub fn evaluator<T: Real>(&self, zero: T) -> Evaluator<'_, T> {
        let round_values = vec![0.0; self.round_length];
        let kept = self.kept(&round_values);
        let machine = |program| Machine::new(program, zero, self.dimension, self.width, kept);
        let mut evaluator = Evaluator {
            loss: self,
            round: Machine::new(&self.round, 0.0, self.dimension, self.width, kept),
            value: machine(&self.value),
            gradient: machine(&self.gradient),
            round_values,
        };
        evaluator.set_round(1);
        evaluator
    }

    #[inline(always)]
    fn kept<'a>(&'a self, round_values: &'a [f64]) -> machine::KeptValues<'a> {
        [&self.constants, &self.fixed, round_values]
    }
}

/// The program that computes what faster programs keep from `pace`.
fn keeper(graph: &mut Graph, layout: &mut Layout, pace: Pace) -> Program {
    let one = graph.constant(1.0);
    let output = |(&id, &start): (&usize, &usize)| {
        let count = if graph[id].indexed { layout.dimension } else { 1 };
        let place = Place { offset: start as i64 - 1, ..Place::OWN };
        let output = Output { terms: Terms { first: 1, count }, place, factors: [id, one] };
        (graph[id].pace == pace).then_some(output)
    };
    let outputs: Vec<Output> = layout.starts.iter().filter_map(output).collect();
    compile(graph, layout, pace, None, &outputs)
}

/// Evaluates a [`Loss`] without allocating. A trial has the same bits alone and in any batch.
///
/// # Panics
///
/// A point or a gradient of the wrong length is a bug in the caller, and panics.
#[derive(Clone, Debug)]
pub struct Evaluator<'a, T: Real = f64> {
    loss: &'a Loss,
    round_values: Vec<f64>,
    round: Machine<'a, f64>,
    value: Machine<'a, T>,
    gradient: Machine<'a, T>,
}

impl<T: Real> Evaluator<'_, T> {
    /// Sets `t`, and computes the parts of the formula that do not depend on `x`.
    #[inline]
    pub fn set_round(&mut self, round: u64) {
        if self.loss.depends_on_round() {
            self.round.run(&[round as f64], &self.loss.kept(&[]), &mut self.round_values, Careful);
            let kept = self.loss.kept(&self.round_values);
            self.value.import(kept, Pace::Round);
            self.gradient.import(kept, Pace::Round);
        }
    }

    /// The loss at `x`.
    #[inline(always)]
    pub fn value(&mut self, x: &[T]) -> T {
        assert_eq!(x.len(), self.loss.dimension);
        self.value.run(x, &self.loss.kept(&self.round_values), &mut [], Careful)
    }

    /// Returns the loss at `x`, and writes its gradient.
    #[inline(always)]
    pub fn value_and_gradient(&mut self, x: &[T], gradient: &mut [T]) -> T {
        self.evaluate(x, gradient).value
    }

    /// Writes the gradient at `x`, and returns the loss and the gradient's squared norm.
    pub fn evaluate(&mut self, x: &[T], gradient: &mut [T]) -> Evaluation<T> {
        assert_eq!([x.len(), gradient.len()], [self.loss.dimension; 2]);
        let kept = self.loss.kept(&self.round_values);
        x[0].enter(
            #[inline(always)]
            || {
                let mut products = Plain;
                loop {
                    let value = self.gradient.run(x, &kept, gradient, products);
                    let squared_gradient = vector::squared_norm(&*gradient);
                    if products == Careful || !T::any(!squared_gradient.equals(squared_gradient)) {
                        return Evaluation { value, squared_gradient };
                    }
                    products = Careful;
                }
            },
        )
    }
}
