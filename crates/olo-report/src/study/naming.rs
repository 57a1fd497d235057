//! How metrics, keys and cells are named, grouped and chosen for showing.

use std::collections::BTreeMap;

use olo_sim::statistics::Interval;
use olo_sim::{CellResult, Judgement, Metric, Of, Results, Study, Verdict};

use crate::number::{short, significant, with_error};
use crate::{Cell, Column, Tone};

pub fn metric_name(metric: Metric) -> String {
    metric.name().replace('_', " ")
}

/// A swept key as tables head it. The same key of different learners has one symbol.
pub fn symbol(key: &str) -> &str {
    match key {
        "horizon" => "T",
        "dimension" => "d",
        _ => key_within_learner(key).unwrap_or(key),
    }
}

/// The key for which a [`symbol`] stands, as far as it can be told.
pub fn spelt_out(symbol: &str) -> &str {
    match symbol {
        "T" => "horizon",
        "d" => "dimension",
        _ => symbol,
    }
}

pub fn key_within_learner(key: &str) -> Option<&str> {
    Some(key.strip_prefix("learner.")?.split_once('.')?.1)
}

/// A cell's swept keys and their values, in the order of the sweeps.
pub fn swept<'a>(study: &'a Study, cell: &'a CellResult) -> impl Iterator<Item = (&'a str, f64)> {
    study.sweeps.iter().filter_map(|sweep| Some((sweep.key.as_str(), *cell.swept.get(&sweep.key)?)))
}

/// The value in a cell of the swept key that has the symbol `wanted`.
pub fn value_of(cell: &CellResult, wanted: &str) -> Option<f64> {
    cell.swept.iter().find(|(key, _)| symbol(key) == wanted).map(|(_, &value)| value)
}

/// Such as `T = 1000, d = 2`.
pub fn assignments<'a>(values: impl Iterator<Item = (&'a str, f64)>) -> String {
    let values = values.map(|(key, value)| format!("{} = {}", symbol(key), short(value)));
    values.collect::<Vec<_>>().join(", ")
}

/// The learner's name, followed by those of the cell's swept values whose keys are `shown`.
pub fn label(study: &Study, cell: &CellResult, shown: impl Fn(&str) -> bool) -> String {
    let values = assignments(swept(study, cell).filter(|(key, _)| shown(key)));
    if values.is_empty() { cell.name.clone() } else { format!("{}, {values}", cell.name) }
}

/// The columns that say where on the grid a cell lies.
pub struct GridColumns<'a>(Vec<&'a str>);

impl<'a> GridColumns<'a> {
    pub fn of(study: &'a Study) -> Self {
        Self(distinct(study.sweeps.iter().map(|sweep| symbol(&sweep.key))))
    }

    pub fn retain(&mut self, keep: impl Fn(&'a str) -> bool) {
        self.0.retain(|symbol| keep(symbol));
    }

    pub fn symbols(&self) -> &[&'a str] {
        &self.0
    }

    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.0.iter().map(|&symbol| Column::number(symbol))
    }

    pub fn values(&self, cell: &CellResult) -> impl Iterator<Item = Option<f64>> {
        self.0.iter().map(|symbol| value_of(cell, symbol))
    }

    pub fn entries(&self, cell: &CellResult) -> impl Iterator<Item = Cell> {
        self.values(cell).map(|value| value.map(short).unwrap_or_default().into())
    }
}

/// The metric that says most about some cells: the one that is judged, if any is.
pub fn headline(cells: &[&CellResult]) -> Option<Metric> {
    let judged = cells.iter().filter(|cell| cell.claim.is_some() || cell.bound.metric.is_some());
    judged.chain(cells).find_map(|cell| cell.headline())
}

/// `metric`, and with local regret the loss: a learner stuck on a plateau has little local regret.
pub fn with_companion(metric: Metric) -> Vec<Metric> {
    let rewards_plateaus = matches!(metric, Metric::LocalRegret | Metric::SmoothedRegret);
    if rewards_plateaus { vec![metric, Metric::Loss] } else { vec![metric] }
}

/// The metrics that get figures, slopes and comparisons: those asked for, or else the headlines.
pub fn featured_metrics(results: &Results) -> Vec<Metric> {
    let by_learner = group_by(&results.cells, |cell| &cell.name);
    let headlines = by_learner.iter().filter_map(|cells| headline(cells));
    let asked_for = results.study.experiment.metrics.iter().flatten().copied();
    let mut metrics = distinct(headlines.chain(asked_for).flat_map(with_companion));
    metrics.sort();
    metrics
}

/// A value with half the width of its interval.
pub fn estimate(value: f64, interval: Option<Interval>) -> String {
    with_error(value, interval.map_or(0.0, |interval| interval.high / 2.0 - interval.low / 2.0))
}

pub fn optional(value: Option<f64>, digits: usize) -> Cell {
    value.map(|value| significant(value, digits)).unwrap_or_default().into()
}

pub fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Holds => Tone::Good,
        Verdict::Violated => Tone::Bad,
        Verdict::Undecided | Verdict::Vacuous | Verdict::NotApplicable => Tone::Neutral,
    }
}

pub fn badge(verdict: Verdict) -> Cell {
    Cell::badge(verdict.to_string(), tone(verdict))
}

/// What is held to a bound, such as "the worst trial's dynamic regret".
pub fn judged_quantity(judgement: &Judgement) -> Option<String> {
    let metric = metric_name(judgement.metric?);
    Some(match judgement.of? {
        Of::Mean => format!("the mean {metric}"),
        Of::EveryPath => format!("the worst trial's {metric}"),
        Of::Quantile => format!("a quantile of the {metric}"),
    })
}

/// Groups in the order in which they first appear.
pub fn group_by<T, K: Ord>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (BTreeMap::new(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(places.len(), Vec::new);
        groups[place].push(item);
    }
    groups
}

/// The first of each value, in order.
pub fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    group_by(items, T::clone).into_iter().filter_map(|mut equal| equal.pop()).collect()
}

/// At most `most` of the items, evenly spread. The last is always among them.
pub fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    let last = items.len().saturating_sub(1);
    (0..count).rev().map(move |k| &items[last - k * last / (count - 1).max(1)])
}

/// At most `most` of the items, in their order: the `urgent` ones, and a spread of the others.
pub fn choose<T: Copy>(items: &[T], most: usize, urgent: impl Fn(T) -> bool) -> Vec<T> {
    let (first, others): (Vec<_>, Vec<_>) = (0..items.len()).partition(|&i| urgent(items[i]));
    let room = most.saturating_sub(first.len());
    let mut places: Vec<_> = spread(&first, most).chain(spread(&others, room)).collect();
    places.sort();
    places.into_iter().map(|&place| items[place]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selection_keeps_what_is_urgent_and_both_ends_of_the_rest() {
        let items: Vec<_> = (0..10).collect();
        assert_eq!(choose(&items, 4, |item| item == 2), [0, 2, 5, 9]);
        assert_eq!(choose(&items, 1, |_| false), [9]);
        assert_eq!(choose(&items, 99, |item| item > 4), items);
    }
}
