//! A number computed from named numbers.

use olo_core::Real;

use crate::parser::{self, Step, Term};
use crate::{FormulaError, MAX_NESTING};

/// The stack that nearly every formula fits in.
const SHALLOW: usize = 8;
/// Each level of nesting keeps at most an argument, a sum and a product waiting.
const DEEP: usize = 3 * (MAX_NESTING + 2);

/// A formula in named numbers, such as a step rule or a bound. `pi` is always known.
///
/// ```
/// use olo_formula::Expression;
///
/// let bound = Expression::parse("K*sqrt(T*(R^2 + 1.5*R*V))", &["T", "d", "K", "R", "V"])?;
/// assert!(bound.uses(0) && !bound.uses(1));
/// assert_eq!(bound.evaluate(&[100.0, f64::NAN, 3.0, 1.0, 2.0]), 60.0);
/// # Ok::<(), olo_formula::FormulaError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    terms: Vec<Term>,
    shallow: bool,
}

impl Expression {
    /// Reads `text`, in which `names` may appear.
    pub fn parse(text: &str, names: &[&str]) -> Result<Self, FormulaError> {
        let term = |step| if let Step::Term(term) = step { Some(term) } else { None };
        let terms: Vec<_> =
            parser::parse(text, names, false)?.into_iter().filter_map(term).collect();
        let mut height = 0;
        let shallow = terms.iter().all(|term| {
            match term {
                Term::Number(_) | Term::Name(_) => height += 1,
                Term::Binary(_) => height -= 1,
                Term::Unary(_) => {}
            }
            height <= SHALLOW
        });
        Ok(Self { terms, shallow })
    }

    /// Whether the name with this index appears.
    pub fn uses(&self, name_index: usize) -> bool {
        self.terms.contains(&Term::Name(name_index))
    }

    /// The value, given `values` in the order of the names. A missing value counts as NaN.
    /// It allocates nothing, and has the same bits on every machine.
    pub fn evaluate(&self, values: &[f64]) -> f64 {
        if self.shallow {
            self.run(values, &mut [0.0; SHALLOW])
        } else {
            self.run(values, &mut [0.0; DEEP])
        }
    }

    fn run(&self, values: &[f64], stack: &mut [f64]) -> f64 {
        0.0.enter(
            #[inline(always)]
            || {
                // The top of the stack stays in a register.
                let (mut top, mut height) = (0.0, 0);
                for &term in &self.terms {
                    top = match term {
                        Term::Unary(function) => function.apply(top),
                        Term::Binary(operator) => {
                            height -= 1;
                            operator.apply(stack[height], top)
                        }
                        Term::Number(number) => {
                            (stack[height], height) = (top, height + 1);
                            number
                        }
                        Term::Name(index) => {
                            (stack[height], height) = (top, height + 1);
                            values.get(index).copied().unwrap_or(f64::NAN)
                        }
                    };
                }
                top
            },
        )
    }
}
