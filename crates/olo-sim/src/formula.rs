//! A user's formula in an instance's constants.

use olo_core::{Constant, Constants, InvalidParameter, MissingConstant};
use olo_formula::Expression;

/// The names that a formula may use, and their values.
#[derive(Clone, Debug)]
pub struct Scope {
    names: Vec<String>,
    values: Vec<Result<f64, MissingConstant>>,
}

impl Scope {
    /// Every constant, and `V` for `drift`.
    pub fn new(constants: &Constants, drift: Constant) -> Self {
        let named = Constant::ALL
            .iter()
            .map(|&constant| (constant.symbol(), constant))
            .chain([("V", drift)]);
        let (names, values) =
            named.map(|(name, constant)| (name.to_owned(), constants.require(constant))).unzip();
        Self { names, values }
    }

    /// With one more name, which hides a constant of the same name.
    pub fn with(mut self, name: &str, value: f64) -> Self {
        if let Some(hidden) = self.names.iter().position(|known| known == name) {
            self.names.remove(hidden);
            let _ = self.values.remove(hidden);
        }
        self.names.push(name.to_owned());
        self.values.push(Ok(value));
        self
    }

    /// Parses the formula that is the value of `key`. The inner error is a constant that it needs in vain.
    pub fn bind(
        &self,
        key: &str,
        text: &str,
    ) -> Result<Result<Formula, MissingConstant>, InvalidParameter> {
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        let expression =
            Expression::parse(text, &names).map_err(|error| error.in_parameter(key, text))?;
        let values = self
            .values
            .iter()
            .enumerate()
            .map(|(i, &value)| if expression.uses(i) { value } else { Ok(f64::NAN) });
        Ok(values.collect::<Result<_, _>>().map(|values| Formula { expression, values }))
    }
}

/// A formula with a value for every name in it.
#[derive(Debug)]
pub struct Formula {
    expression: Expression,
    values: Vec<f64>,
}

impl Formula {
    pub fn value(&self) -> f64 {
        self.expression.evaluate(&self.values)
    }

    /// Whether it uses the name that was added last.
    pub fn uses_last(&self) -> bool {
        self.expression.uses(self.values.len() - 1)
    }

    /// Its value when the name that was added last stands for `last`. This allocates nothing.
    pub fn with_last(&self, last: f64) -> f64 {
        let mut values = [0.0; Constant::ALL.len() + 8];
        let values = &mut values[..self.values.len()];
        values.copy_from_slice(&self.values);
        values[values.len() - 1] = last;
        self.expression.evaluate(values)
    }
}
