//! Tracks what one agent's context already contains: the passages shown and the tool calls made.

use std::collections::HashMap;

use footnote_domain::{Span, ToolCall};

use crate::tools::ToolOutput;

/// The number of identical calls at which the agent is considered to be stuck in a loop.
const MAX_IDENTICAL_CALLS: u32 = 3;

#[derive(Clone, Default)]
pub struct ContextCache {
    /// Keyed by snapshot id.
    pub shown_spans: HashMap<u32, Vec<Span>>,
    /// Keyed by [`build_call_key`].
    calls: HashMap<String, CallRecord>,
}

#[derive(Clone, Default)]
struct CallRecord {
    call_count: u32,
    /// The first successful output.
    output: Option<ToolOutput>,
}

/// The key is independent of the call id and of the order of the arguments.
fn build_call_key(call: &ToolCall) -> String {
    let mut input = call.input.clone();
    input.sort_all_objects();
    format!("{} {input}", call.name)
}

impl ContextCache {
    /// Counts `call`, and returns the cached output of an identical earlier call.
    pub fn register_call(&mut self, call: &ToolCall) -> Option<ToolOutput> {
        let record = self.calls.entry(build_call_key(call)).or_default();
        record.call_count += 1;
        record.output.clone()
    }

    /// Does nothing if an output is already cached for `call`.
    pub fn cache_output(&mut self, call: &ToolCall, output: &ToolOutput) {
        self.calls.entry(build_call_key(call)).or_default().output.get_or_insert_with(|| output.clone());
    }

    pub fn has_repeated_calls(&self) -> bool {
        self.calls.values().any(|record| record.call_count >= MAX_IDENTICAL_CALLS)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::test_support::build_call;

    #[test]
    fn detects_the_third_identical_call_despite_id_and_argument_order() {
        let mut cache = ContextCache::default();
        cache.register_call(&build_call("1", "tool", json!({ "a": 1, "b": 2 })));
        cache.register_call(&build_call("2", "tool", json!({ "b": 2, "a": 1 })));
        cache.register_call(&build_call("3", "tool", json!({ "a": 1, "b": 3 })));
        cache.register_call(&build_call("4", "other_tool", json!({ "a": 1, "b": 2 })));
        assert!(!cache.has_repeated_calls());
        cache.register_call(&build_call("5", "tool", json!({ "a": 1, "b": 2 })));
        assert!(cache.has_repeated_calls());
    }

    #[test]
    fn keeps_the_first_output_of_a_call() {
        let mut cache = ContextCache::default();
        let call = build_call("1", "tool", json!({}));
        assert_eq!(cache.register_call(&call), None);
        cache.cache_output(&call, &ToolOutput::from_text("first"));
        cache.cache_output(&call, &ToolOutput::from_text("second"));
        assert_eq!(cache.register_call(&call), Some(ToolOutput::from_text("first")));
    }
}
