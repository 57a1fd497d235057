//! Reads a table as a German spreadsheet would save it, and says what became of each part.
#![allow(clippy::print_stdout)]

use olo_data::{Error, Options, Table};

const SAVED: &str = "\u{feff}Pump 3;;;\r\n;;;\r\n\
    Day;Flow;Pressure;Fault\r\n\
    01.03.2024;1.204,5;2,31;no\r\n\
    02.03.2024;1.187,0;#N/A;no\r\n\
    03.03.2024;961,5;1,87;YES\r\n";

fn main() -> Result<(), Error> {
    let mut table = Table::new(SAVED.as_bytes(), &Options::for_target("fault"))?;
    println!("{} from {:?}", table.task(), table.schema().features());
    while let Some(row) = table.next_row()? {
        println!("line {}: {:?} -> {:?}", row.line, row.features, row.label);
    }
    println!("{:?}", table.remarks());
    Ok(())
}
