use olo_core::set::{Ellipsoid, Set};
use olo_core::vector::{distance, dot};

use crate::set_laws::{Points, assert_laws, minus, projected};

#[test]
fn a_matrix_gives_the_turned_ellipsoid() {
    // Semi-axes 5 along (0.6, 0.8) and 10 along (-0.8, 0.6).
    for unit in [1e-150, 1.0, 1e150] {
        let rows =
            [[0.0208, 0.0144], [0.0144, 0.0292]].map(|row| row.map(|a| a / unit / unit).to_vec());
        let set = Ellipsoid::from_matrix(&rows).unwrap();
        let got = projected(&set, &[-4.4 * unit, 10.8 * unit]);
        assert!(distance(&got, &[-4.6 * unit, 7.2 * unit]) < 1e-14 * unit, "{got:?}");
        assert!(
            (set.radius(2).unwrap() / unit - 10.0).abs() + (set.inradius(2) / unit - 5.0).abs()
                < 1e-13
        );
    }
    let diagonal = Ellipsoid::from_matrix(&[vec![1e-40, 0.0], vec![0.0, 4.0]]).unwrap();
    assert_eq!(diagonal, Ellipsoid::new(&[1e20, 0.5]).unwrap());
}

#[test]
fn turned_ellipsoids_obey_the_laws_of_sets() {
    let mut points = Points::new(3);
    for dimension in [1, 2, 5, 40] {
        let factor: Vec<_> = (0..dimension).map(|_| points.draw(2 * dimension, 0.5)).collect();
        let row = |a: &Vec<f64>| factor.iter().map(|b| dot(&a[..], &b[..])).collect();
        let (rows, center): (Vec<Vec<f64>>, _) =
            (factor.iter().map(row).collect(), points.draw(dimension, 0.3));
        let set = Ellipsoid::from_matrix(&rows).unwrap().centered_at(&center).unwrap();
        assert_laws(&set, dimension, |x| {
            let z = minus(x, &center);
            rows.iter().zip(&z).map(|(row, z_i)| z_i * dot(&row[..], &z[..])).sum::<f64>() - 1.0
        });
    }
}

#[test]
fn a_bad_matrix_is_explained() {
    let refusal = |rows: &[&[f64]]| {
        let rows: Vec<_> = rows.iter().map(|row| row.to_vec()).collect();
        Ellipsoid::from_matrix(&rows).unwrap_err().to_string()
    };
    assert!(refusal(&[]).contains("at least one row"));
    assert!(refusal(&[&[1.0, 0.0], &[0.0]]).contains("`matrix.1` has length 1"));
    assert!(refusal(&[&[1.0, 0.5], &[0.0, 1.0]]).contains("(2, 1) and (1, 2) differ"));
    assert!(refusal(&[&[1.0, 1.0], &[1.0, 1.0]]).contains("positive definite"));
    assert!(
        refusal(&[&[1.0, -0.6, -0.6], &[-0.6, 1.0, -0.6], &[-0.6, -0.6, 1.0]]).contains("definite")
    );
}
