use olo_data::{Dataset, Error, Options};

fn points(text: &str) -> Result<Vec<Vec<f64>>, Error> {
    let data = Dataset::points(text.as_bytes(), &Options::default())?;
    Ok(data.rows().map(|(point, _)| point.to_vec()).collect())
}

#[test]
fn a_header_is_optional() {
    for text in [
        "0.5,1\n-2,3\n",
        "0.5,1,\n-2,3,\n",
        "u1,u2\n0.5,1\n-2,3\n",
        "Drift of run 3\n\nu1;u2\r\n0,5;1\r\n-2;3\r\n",
        "Drift\n0.5\t1\n-2\t3\n",
        "# u1 u2\n 5.0e-01  1.0e+00\n-2.0e+00  3.0e+00\n",
        ",u1,u2\n0,0.5,1\n1,-2,3\n",
        "day,u1,u2\n2024-03-01,0.5,1\n2024-03-02,-2,3\n",
    ] {
        assert_eq!(points(text).unwrap(), [[0.5, 1.0], [-2.0, 3.0]], "{text:?}");
    }
    assert_eq!(points("u\n0.5\n-2\n").unwrap(), [[0.5], [-2.0]]);
    assert_eq!(points("u\n0,5\n-2,5\n").unwrap(), [[0.5], [-2.5]]);
}

#[test]
fn a_gap_is_refused() {
    let message = |text| points(text).unwrap_err().to_string();
    assert_eq!(message("u1,u2\n1,2\n3,\n"), "line 3: column `u2` has no value");
    assert_eq!(message("u1,u2\n,\nNA,NA\n1,2\n"), "line 3: column `u1` has no value");
    assert_eq!(message("1,2\n3,4,5\n"), "line 2: expected 2 cells, but found 3");
}
