//! Checks on what a caller passes in, and the error that names the culprit.

/// A parameter that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` {problem}")]
pub struct InvalidParameter {
    /// The parameter, spelt as in an experiment file: `step`, or `learner.0.step`.
    pub name: String,
    /// The rest of a sentence that starts with the name.
    pub problem: String,
}

impl InvalidParameter {
    /// The error "`name` `problem`".
    pub fn new(name: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { name: name.into(), problem: problem.into() }
    }

    /// The same error, for a parameter inside `parent`: `radius` becomes `set.radius`.
    #[must_use]
    pub fn within(self, parent: &str) -> Self {
        Self { name: format!("{parent}.{}", self.name), ..self }
    }
}

/// Returns `value` if `accepted`; otherwise says that it must be `requirement`.
pub fn require(
    name: &str,
    value: f64,
    accepted: bool,
    requirement: &str,
) -> Result<f64, InvalidParameter> {
    if accepted {
        Ok(value)
    } else {
        Err(InvalidParameter::new(name, format!("must be {requirement}, but is {value:?}")))
    }
}

/// Refuses NaN and the infinities.
pub fn finite(name: &str, value: f64) -> Result<f64, InvalidParameter> {
    require(name, value, value.is_finite(), "finite")
}

/// Accepts a finite number above zero.
pub fn positive(name: &str, value: f64) -> Result<f64, InvalidParameter> {
    require(name, value, value.is_finite() && value > 0.0, "positive and finite")
}

/// Accepts a finite number that is not negative.
pub fn non_negative(name: &str, value: f64) -> Result<f64, InvalidParameter> {
    require(name, value, value.is_finite() && value >= 0.0, "finite and not negative")
}

/// Accepts a probability that is neither 0 nor 1.
pub fn probability(name: &str, value: f64) -> Result<f64, InvalidParameter> {
    require(name, value, 0.0 < value && value < 1.0, "between 0 and 1")
}

/// Accepts a length that equals the dimension.
pub fn length(name: &str, length: usize, dimension: usize) -> Result<(), InvalidParameter> {
    if length == dimension {
        return Ok(());
    }
    Err(InvalidParameter::new(
        name,
        format!("has length {length}, but the dimension is {dimension}"),
    ))
}

/// Accepts `dimension` finite coordinates, and at least one.
pub fn point(name: &str, point: &[f64], dimension: usize) -> Result<(), InvalidParameter> {
    length(name, point.len(), dimension)?;
    if point.is_empty() {
        return Err(InvalidParameter::new(name, "needs at least one coordinate"));
    }
    match point.iter().position(|x| !x.is_finite()) {
        None => Ok(()),
        Some(i) => Err(InvalidParameter::new(
            name,
            format!("must be finite, but coordinate {} is {}", i + 1, point[i]),
        )),
    }
}
