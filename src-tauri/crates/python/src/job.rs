//! The request that is sent to the child process.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    /// Each cell is a string or a number. Any other value becomes `None`.
    pub rows: Vec<Vec<Value>>,
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub code: String,
    pub table: Table,
}
