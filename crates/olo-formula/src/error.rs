//! What can be wrong with a formula, and where.

use std::ops::Range;

use olo_core::InvalidParameter;

use crate::{MAX_LENGTH, MAX_NESTING};

/// A mistake in a formula, and its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{mistake}")]
pub struct FormulaError {
    /// The bytes of the text that are at fault. It is empty where something is missing at the end.
    pub span: Range<usize>,
    /// What is wrong with them.
    pub mistake: Mistake,
}

/// The kinds of [`FormulaError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mistake {
    /// The text has more than [`MAX_LENGTH`] bytes.
    #[error("a formula may have at most {MAX_LENGTH} bytes")]
    TooLong,
    /// The text nests deeper than [`MAX_NESTING`].
    #[error("brackets, signs and powers may nest at most {MAX_NESTING} deep")]
    TooDeep,
    /// A character that no formula has.
    #[error("{found:?} cannot appear in a formula{}", did_you_mean(meant))]
    Character {
        /// The character.
        found: char,
        /// What to write in its place.
        meant: Option<String>,
    },
    /// A number that `f64` cannot hold, or that has two points.
    #[error("this is not a finite number")]
    Number,
    /// A comma between digits, where no list can be.
    #[error("decimals take a point and no comma, as in `0.5` or `1000`")]
    DecimalComma,
    /// Two operands side by side, as in `2x`.
    #[error("an operator is missing; a product needs `*`, as in `2*t`")]
    MissingOperator,
    /// Something else should have come here.
    #[error("expected {0}")]
    Expected(&'static str),
    /// A bracket without its partner.
    #[error("this bracket has no partner")]
    Unmatched,
    /// A name that this formula may not use.
    #[error("unknown name `{name}`{}", did_you_mean(meant))]
    UnknownName {
        /// The name, cut short if it is long.
        name: String,
        /// What was probably meant.
        meant: Option<String>,
    },
    /// A function that does not exist.
    #[error("unknown function `{name}`{}", did_you_mean(meant))]
    UnknownFunction {
        /// The name, cut short if it is long.
        name: String,
        /// What was probably meant.
        meant: Option<String>,
    },
    /// A function with the wrong number of arguments.
    #[error("`{function}` takes {takes}")]
    Arguments {
        /// The function.
        function: String,
        /// How many it takes, in words.
        takes: &'static str,
    },
    /// `i` where nothing runs over it.
    #[error("`i` has a value only inside `sum(...)`, `mean`, `prod`, `min` or `max`")]
    IndexOutsideSum,
    /// `x` alone, in more than one dimension.
    #[error("`x` needs an index, as in `x[1]` or `sum(x[i]^2)`")]
    MissingIndex,
    /// An index that is not `a*i + b` for whole numbers `a` and `b`.
    #[error("an index is a whole number such as `2` or `d`, or of the form `i+1` or `2*i-1`")]
    Index,
    /// A coordinate outside `1..=dimension`.
    #[error("there is no coordinate {coordinate}: they count from 1 to {dimension}")]
    NoSuchCoordinate {
        /// The index.
        coordinate: i64,
        /// The number of coordinates.
        dimension: usize,
    },
    /// A sum with no `i` for which all its coordinates exist.
    #[error("this has no terms: for every i, one of its indices is outside 1 to {dimension}")]
    NoTerms {
        /// The number of coordinates.
        dimension: usize,
    },
    /// The parts that depend on `i` but not on `x` need over a gigabyte in this dimension.
    #[error("the formula is too large for so many coordinates")]
    TooLarge,
}

fn did_you_mean(meant: &Option<String>) -> String {
    meant.as_ref().map_or_else(String::new, |meant| format!("; did you mean `{meant}`?"))
}

impl Mistake {
    pub(crate) fn at(self, span: Range<usize>) -> FormulaError {
        FormulaError { span, mistake: self }
    }
}

impl FormulaError {
    /// The error of the parameter `name`, whose formula is `text`. It quotes the place.
    ///
    /// ```
    /// use olo_formula::Expression;
    ///
    /// let text = "1 / sqr(t)";
    /// let error = Expression::parse(text, &["t"]).unwrap_err().in_parameter("step", text);
    /// assert_eq!(
    ///     error.to_string(),
    ///     "`step` has a mistake at character 5: unknown function `sqr`; did you mean `sqrt`?
    ///     1 / sqr(t)
    ///         ^^^"
    /// );
    /// ```
    pub fn in_parameter(&self, name: &str, text: &str) -> InvalidParameter {
        const CONTEXT: usize = 30;
        let characters = |end| text.char_indices().take_while(|&(at, _)| at < end).count();
        let start = characters(self.span.start);
        let marked = characters(self.span.end).saturating_sub(start).clamp(1, CONTEXT);
        let skipped = start.saturating_sub(CONTEXT);
        let mut rest = text.chars().skip(skipped).map(|c| if c.is_control() { ' ' } else { c });
        let quote: String = rest.by_ref().take(start - skipped + marked + CONTEXT).collect();
        let before = if skipped > 0 { "..." } else { "" };
        let after = if rest.next().is_some() { "..." } else { "" };
        let marks = " ".repeat(before.len() + start - skipped) + &"^".repeat(marked);
        let place = start + 1;
        InvalidParameter::new(
            name,
            format!(
                "has a mistake at character {place}: {self}\n    {before}{quote}{after}\n    {marks}"
            ),
        )
    }
}
