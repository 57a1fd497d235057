//! Grouping, and choosing what to show when there is too much.

use std::collections::BTreeMap;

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
