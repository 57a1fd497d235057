//! What the constants need to know of a path.

use olo_core::Constants;
use olo_core::set::Set;
use olo_core::vector::distance;

use crate::{Setting, stated};

/// Some of a path's moves: how many, and bounds on the sums of their lengths and of the squares.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moves {
    pub count: u64,
    pub length: f64,
    pub squared: f64,
}

impl Moves {
    pub fn equal(count: u64, each: f64) -> Self {
        Self { count, length: each * count as f64, squared: each * each * count as f64 }
    }
}

#[derive(Clone, Debug)]
pub struct Survey {
    pub moves: Vec<Moves>,
    /// A bound on the distance from `u_t` to the centre of the set.
    pub farthest: f64,
    pub stays_inside: bool,
}

impl Survey {
    /// For a path that visits each of `corners` and stays in their convex hull.
    pub fn within_hull<P: AsRef<[f64]>>(
        moves: Vec<Moves>,
        corners: impl Iterator<Item = P>,
        setting: &Setting,
    ) -> Self {
        let center = setting.center();
        let mut survey = Self { moves: condensed(moves), farthest: 0.0, stays_inside: true };
        for corner in corners {
            survey.farthest = survey.farthest.max(distance(corner.as_ref(), &center));
            survey.stays_inside &= setting.set.contains(corner.as_ref());
        }
        survey
    }

    /// `path_length`, `variation` and `W`, given the most that a shift can `change` the loss.
    ///
    /// That bound is concave in the length, and so its square is concave in the squared length.
    /// By Jensen's inequality a group of moves changes the loss most when they are equal.
    pub fn constants(&self, change: &dyn Fn(f64) -> Option<f64>) -> Constants {
        let total = |of_group: &dyn Fn(&Moves, f64) -> Option<f64>| {
            let mut groups = self.moves.iter().filter(|moves| moves.length > 0.0);
            groups.try_fold(0.0, |sum, moves| Some(sum + of_group(moves, moves.count as f64)?))
        };
        stated::informative(Constants {
            path_length: total(&|moves, _| Some(moves.length)),
            variation: total(&|moves, count| Some(count * change(moves.length / count)?)),
            squared_variation: total(&|moves, count| {
                change((moves.squared / count).sqrt()).map(|change| count * change * change)
            }),
            ..Constants::default()
        })
    }
}

/// Merges groups of similar moves until there are few enough to go through for every learner.
fn condensed(mut moves: Vec<Moves>) -> Vec<Moves> {
    const MOST_GROUPS: usize = 1024;
    moves.retain(|moves| moves.count > 0);
    let each = |moves: &Moves| moves.length / moves.count as f64;
    moves.sort_by(|a, b| each(a).total_cmp(&each(b)));
    let merge = |a: Moves, b: &Moves| Moves {
        count: a.count + b.count,
        length: a.length + b.length,
        squared: a.squared + b.squared,
    };
    let groups = moves.chunks(moves.len().div_ceil(MOST_GROUPS).max(1));
    groups.map(|group| group.iter().fold(Moves::default(), merge)).collect()
}
