//! olo-algos through its public interface.

mod by_hand;
mod contract;
mod trajectories;

fn assert_close(got: &[f64], want: &[f64], tolerance: f64) {
    let close = got.len() == want.len()
        && got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance);
    assert!(close, "{got:?} against {want:?}");
}
