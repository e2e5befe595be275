//! Configures and runs the monty interpreter, and formats its output. This runs in the child process.

use footnote_domain::PythonError;
use monty::MontyRun;
use monty_types::{
    CompileOptions, DateTimeSource, MontyException, MontyObject, OsPolicy, PrintWriter, ResourceLimits,
    ResourceTracker, SleepMode, memory_limit_with_headroom,
};
use serde_json::Value;

use crate::job::{Job, Table};

/// monty enforces its memory limit only through this allocator. In the parent process it only counts bytes.
#[global_allocator]
static ALLOCATOR: monty_alloc::LimitedAllocator = monty_alloc::LimitedAllocator;

pub const MAX_MEMORY_MEGABYTES: usize = 256;
/// Applies separately to the printed text and to the final value or traceback.
const MAX_OUTPUT_BYTES: usize = 8000;
/// The line that is prepended to the code. Building the dicts inside the interpreter lets all rows share one copy of
/// each column name.
const PRELUDE: &str = "rows = [dict(zip(columns, row)) for row in rows]";

pub fn run_job(job: Job) -> Result<String, PythonError> {
    let mut stdout = String::new();
    match evaluate_code(&job.code, job.table, &mut stdout) {
        Ok(value) if value == MontyObject::none() => Ok(format_output(&stdout, "")),
        Ok(value) => Ok(format_output(&stdout, &value.to_string())),
        Err(exception) => {
            let traceback = adjust_line_numbers(&exception.to_string());
            Err(PythonError::Exception { output: format_output(&stdout, &traceback) })
        }
    }
}

fn evaluate_code(code: &str, table: Table, stdout: &mut String) -> Result<MontyObject, MontyException> {
    let columns = MontyObject::list(table.columns.into_iter().map(MontyObject::string));
    let to_tuple = |row: Vec<Value>| MontyObject::tuple(row.into_iter().map(to_python_object));
    let rows = MontyObject::list(table.rows.into_iter().map(to_tuple));

    // The interpreter raises `MemoryError` at `max_memory`. The allocator's limit is slightly higher and terminates the
    // process. Both exclude the memory that is in use at this point.
    let max_memory = MAX_MEMORY_MEGABYTES << 20;
    monty_alloc::set_hard_limit(memory_limit_with_headroom(Some(max_memory), false))
        .expect("LimitedAllocator is the global allocator");
    let tracker = ResourceTracker::new(ResourceLimits::default().max_memory(max_memory));

    // `MontyRun::run` has no host, so `CallHost` raises `NotImplementedError`, as file and environment access does.
    // By default `date.today()` would return the date in UTC, which is not always the user's date.
    let os_policy = OsPolicy { datetime: DateTimeSource::CallHost, sleep: SleepMode::CallHost, ..OsPolicy::default() };
    let input_names = vec!["columns".into(), "rows".into()];
    let program = MontyRun::new(format!("{PRELUDE}\n{code}"), "script.py", input_names, CompileOptions::default())?;
    program.with_os_policy(os_policy).run(vec![columns, rows], tracker, PrintWriter::CollectString(stdout, None))
}

fn to_python_object(cell: Value) -> MontyObject {
    match cell {
        Value::String(text) => MontyObject::string(text),
        Value::Number(number) => match number.as_i64() {
            Some(integer) => MontyObject::int(integer),
            None => MontyObject::float(number.as_f64().unwrap_or_default()),
        },
        _ => MontyObject::none(),
    }
}

/// Decrements each line number in `traceback`, to compensate for [`PRELUDE`].
fn adjust_line_numbers(traceback: &str) -> String {
    const LOCATION_PREFIX: &str = "\"script.py\", line ";
    let decrement_leading_number = |segment: &str| {
        let suffix = segment.trim_start_matches(|c: char| c.is_ascii_digit());
        match segment[..segment.len() - suffix.len()].parse::<u32>() {
            Ok(line_number) => format!("{}{suffix}", line_number.saturating_sub(1)),
            Err(_) => segment.to_owned(),
        }
    };
    traceback.split(LOCATION_PREFIX).map(decrement_leading_number).collect::<Vec<_>>().join(LOCATION_PREFIX)
}

fn format_output(stdout: &str, result_text: &str) -> String {
    [stdout, result_text].map(truncate_output).concat().trim_end().to_owned()
}

fn truncate_output(text: &str) -> String {
    if text.len() <= MAX_OUTPUT_BYTES {
        return text.to_owned();
    }
    format!("{}… (cut: print less)\n", &text[..text.floor_char_boundary(MAX_OUTPUT_BYTES)])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn run_without_table(code: &str) -> Result<String, PythonError> {
        run_job(Job { code: code.into(), table: Table::default() })
    }

    #[test]
    fn exposes_table_as_list_of_dicts() {
        let columns = ["item", "count", "price", "note"].map(String::from).into();
        let table = Table { columns, rows: vec![vec![json!("Oar"), json!(2), json!(1.5), json!(null)]] };
        let output = run_job(Job { code: "print(len(rows))\nrows[0]".into(), table });
        assert_eq!(output.unwrap(), "1\n{'item': 'Oar', 'count': 2, 'price': 1.5, 'note': None}");
    }

    #[test]
    fn reports_line_numbers_of_submitted_code() {
        let output = run_without_table("print('before')\n1 / 0").unwrap_err().to_string();
        assert!(output.starts_with("before\n") && output.contains("\"script.py\", line 2,"), "{output}");
    }

    #[test]
    fn truncates_printed_text_and_keeps_final_value() {
        let expected = format!("{}… (cut: print less)\n42", "é".repeat(MAX_OUTPUT_BYTES / 2));
        assert_eq!(run_without_table("print('é' * 9000)\n42").unwrap(), expected);
    }

    #[test]
    fn denies_access_to_files_environment_and_clock() {
        for code in [
            "open('Cargo.toml').read()",
            "from pathlib import Path\nPath('Cargo.toml').read_text()",
            "import os\nos.getenv('PATH')",
            "from datetime import date\ndate.today()",
            "import time\ntime.sleep(1)",
        ] {
            let output = run_without_table(code).expect_err(code).to_string();
            assert!(output.contains("NotImplementedError"), "{code}: {output}");
        }
    }
}
