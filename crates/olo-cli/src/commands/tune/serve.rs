//! `olo tune serve`: one line of JSON in, one out.

use std::io::{self, BufRead, Read};

use olo_tune::StateFile;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{protocol, status};
use crate::{Error, output};

pub const REQUESTS: &str = r#"Requests:
  {"op": "ask"}                          {"id": 7, "point": {"NAME": 1.25}}
  {"op": "tell", "id": 7, "value": 0.3}  {"ok": true}
  {"op": "skip", "id": 7}                {"ok": true}
  {"op": "status"}                       what `status --json` prints
A request that is refused gets {"error": "..."} and changes nothing."#;

/// A request is some 60 bytes long.
const LONGEST_LINE: usize = 1 << 16;

/// Other fields are ignored, so that a client may send back the point with its reading.
#[derive(Deserialize)]
struct Request {
    op: Operation,
    id: Option<u64>,
    value: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Operation {
    Ask,
    Tell,
    Skip,
    Status,
}

/// Serves until the input ends or nobody reads the output.
pub fn serve(state: &mut StateFile) -> Result<(), Error> {
    let unreadable = |cause| Error::Io { action: "read standard input".into(), cause };
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    loop {
        line.clear();
        let mut bounded = input.by_ref().take(LONGEST_LINE as u64);
        if bounded.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            return Ok(());
        }
        let reply = if line.len() == LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
            Err(Error::input(format!("a request must be shorter than {LONGEST_LINE} bytes")))
        } else {
            respond(state, &line)
        };
        let reply = reply.unwrap_or_else(|error| json!({"error": error.to_string()}));
        if !output::print_while_read(format_args!("{reply}\n"))? {
            return Ok(());
        }
    }
}

fn respond(state: &mut StateFile, line: &[u8]) -> Result<Value, Error> {
    // serde would also take an array for the fields in order.
    if !line.trim_ascii_start().starts_with(b"{") {
        return Err(Error::input(r#"a request is a JSON object such as {"op": "ask"}"#));
    }
    let request: Request = serde_json::from_slice(line.trim_ascii_end())
        .map_err(|error| Error::input(format!("malformed request: {error}")))?;
    let id = || request.id.ok_or_else(|| Error::input("`id` is missing"));
    match request.op {
        Operation::Ask => return Ok(protocol::question(state.tuner()?)),
        Operation::Status => return Ok(status::Status::of(state)?.to_json()),
        Operation::Skip => state.skip(id()?)?,
        Operation::Tell => {
            let missing = || Error::input("`value` must be a number; skip a reading that failed");
            state.tell(id()?, request.value.ok_or_else(missing)?)?;
        }
    }
    Ok(json!({"ok": true}))
}
