//! Lenient accessors for providers' JSON, in which any field may be absent or have an unexpected type.

use footnote_domain::ToolCall;
use serde_json::{Value, json};
use uuid::Uuid;

/// Yields nothing if `value` is not an array.
pub fn iterate_array(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn get_non_empty_str(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// Appends `delta` to the string `target`, or replaces `target` if that is not a string. A `delta` that is not a string
/// is ignored.
pub fn append_string(target: &mut Value, delta: &Value) {
    let Some(delta) = delta.as_str() else { return };
    match target {
        Value::String(text) => text.push_str(delta),
        _ => *target = delta.into(),
    }
}

/// Returns 0 unless `value` is a non-negative integer. Saturates at `u32::MAX`.
pub fn parse_token_count(value: &Value) -> u32 {
    value.as_u64().map_or(0, |count| count.try_into().unwrap_or(u32::MAX))
}

/// `arguments` is an object or a string of JSON. Returns `None` if that JSON is truncated or `name` is missing. A
/// missing `id` is generated.
pub fn parse_tool_call(id: &Value, name: &Value, arguments: &Value) -> Option<ToolCall> {
    let input = match arguments {
        Value::String(text) if !text.trim().is_empty() => serde_json::from_str(text).ok()?,
        Value::Object(_) => arguments.clone(),
        _ => json!({}),
    };
    let id = get_non_empty_str(id).map_or_else(|| format!("call_{}", Uuid::new_v4().simple()), str::to_owned);
    Some(ToolCall { id, name: name.as_str()?.into(), input })
}
