//! Answers with a required format: the correction loop, and JSON that satisfies the user's schema.

use std::fmt::Display;

use footnote_domain::{
    AgentError, AppError, Block, Claim, Event, Reply, SchemaError, SchemaViolation, Status, get_last_turn,
    normalize_whitespace,
};
use footnote_markdown::SourceResolver;
use itertools::Itertools;
use jsonschema::Validator;
use serde_json::Value;

use crate::{agent_context::AgentContext, agent_loop::AgentLoop, json::extract_json, outcome::TurnOutcome};

const MAX_CORRECTIONS: usize = 2;
/// A longer string is a description and not a name.
const MAX_SUBJECT_BYTES: usize = 80;
/// The number of format violations that one correction request lists.
pub const MAX_REPORTED_VIOLATIONS: usize = 5;

/// Asks the model to rewrite `reply` until `validate_reply` accepts it, at most [`MAX_CORRECTIONS`] times. Returns the
/// last reply and its validation result.
pub async fn request_corrections<T, Violation: Display>(
    agent_loop: &mut AgentLoop<'_>,
    mut reply: Reply,
    validate_reply: impl Fn(&Reply) -> Result<T, Violation>,
) -> Result<(Reply, Result<T, Violation>), AppError> {
    for _ in 0..MAX_CORRECTIONS {
        let Err(violation) = validate_reply(&reply) else { break };
        agent_loop.add_instruction(&format!("That does not fit: {violation}\nWrite the whole answer again."));
        reply = agent_loop.run_until_answer().await?;
    }
    let result = validate_reply(&reply);
    Ok((reply, result))
}

/// References to other files and URLs are not resolved.
pub fn compile_schema(schema: &Value) -> Result<Validator, AppError> {
    jsonschema::validator_for(schema).map_err(|error| AgentError::InvalidSchema { cause: error.to_string() }.into())
}

pub async fn finish_structured_answer(
    agent: &AgentContext,
    mut agent_loop: AgentLoop<'_>,
    reply: Reply,
    schema: &Value,
) -> Result<TurnOutcome, AppError> {
    let validator = compile_schema(schema)?;
    let validate_reply = |reply: &Reply| parse_structured_reply(&validator, &reply.text);
    let (_, result) = request_corrections(&mut agent_loop, reply, validate_reply).await?;
    let data = result.map_err(|cause| AgentError::SchemaMismatch { cause })?;

    let answer = vec![Block::Code { language: "json".into(), text: format!("{data:#}") }];
    let claims = check_values(agent, &data);
    agent.sink.record_event(Event::StructuredAnswerAdded { data });
    let status = if agent_loop.limit_error.is_some() { Status::Partial } else { Status::Answered };
    Ok(TurnOutcome { status, answer, claims, error: agent_loop.limit_error })
}

/// Returns a claim for each value of `data`. JSON has no citations, so each cites every source that the turn was shown
/// or, if there are none, those of the earlier turns.
fn check_values(agent: &AgentContext, data: &Value) -> Vec<Claim> {
    let mut source_numbers = agent.sink.read_log(|log| {
        let numbers = get_last_turn(log).iter().filter_map(|entry| match &entry.event {
            Event::SourceShown { source, .. } => Some(source.number),
            _ => None,
        });
        numbers.sorted().dedup().collect_vec()
    });
    if source_numbers.is_empty() {
        let sources = &agent.turn.sources;
        source_numbers.extend((1..=sources.count_sources() as u32).filter(|number| sources.is_source(*number)));
    }
    if source_numbers.is_empty() {
        return Vec::new();
    }
    let mut values = Vec::new();
    collect_labeled_values(data, "", &mut values);
    agent.turn.create_answer_checker().check_values(&values, &source_numbers)
}

/// Appends `(label, value)` for each string, number and boolean in `data`. A label is the path of keys. It includes the
/// first string of each enclosing object, which usually names what the other values are about.
fn collect_labeled_values(data: &Value, label: &str, values: &mut Vec<(String, String)>) {
    match data {
        Value::Null => {}
        Value::Array(items) => items.iter().for_each(|item| collect_labeled_values(item, label, values)),
        Value::Object(fields) => {
            let subject = fields.iter().find_map(|(key, value)| {
                Some((key, value.as_str().filter(|text| (1..=MAX_SUBJECT_BYTES).contains(&text.len()))?))
            });
            for (key, value) in fields {
                let subject_text = subject.filter(|(subject_key, _)| *subject_key != key).map(|(_, text)| text);
                let key_text = key.replace('_', " ");
                let parts = [label, subject_text.unwrap_or_default(), &key_text];
                collect_labeled_values(value, &parts.iter().filter(|part| !part.is_empty()).join(", "), values);
            }
        }
        Value::String(text) if text.trim().is_empty() => {}
        Value::String(text) => values.push((normalize_whitespace(label), normalize_whitespace(text))),
        Value::Bool(_) | Value::Number(_) => values.push((normalize_whitespace(label), data.to_string())),
    }
}

fn parse_structured_reply(validator: &Validator, reply: &str) -> Result<Value, SchemaError> {
    // Prose before a code fence can contain a citation such as `[1]`, which is valid JSON.
    let fenced_text = reply.split_once("```").map_or(reply, |(_, fenced_text)| fenced_text);
    let data: Value =
        serde_json::from_str(reply).ok().or_else(|| extract_json(fenced_text)).ok_or(SchemaError::NotJson)?;
    let violations: Vec<SchemaViolation> = validator
        .iter_errors(&data)
        .take(MAX_REPORTED_VIOLATIONS)
        .map(|error| SchemaViolation { cause: error.to_string(), path: error.instance_path().to_string() })
        .collect();
    if violations.is_empty() { Ok(data) } else { Err(SchemaError::Violations { violations }) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn labels_each_value_with_its_keys_and_subject() {
        let mut values = Vec::new();
        let data = json!({ "ferries": [{ "name": "Skarvik", "seat_count": 90, "stops": [null, ""] }] });
        collect_labeled_values(&data, "", &mut values);
        let lines = values.iter().map(|(label, value)| format!("{label}: {value}")).collect_vec();
        assert_eq!(lines, ["ferries, name: Skarvik", "ferries, Skarvik, seat count: 90"]);
    }

    #[test]
    fn validates_fenced_json_and_reports_the_path_of_a_violation() {
        let validator =
            compile_schema(&json!({ "type": "object", "properties": { "age": { "type": "integer" } } })).unwrap();
        let parse_reply = |reply| parse_structured_reply(&validator, reply);
        assert_eq!(parse_reply("From [1]:\n```json\n{\"age\": 3}\n```"), Ok(json!({ "age": 3 })));
        assert_eq!(parse_reply("Three."), Err(SchemaError::NotJson));
        assert!(parse_reply("{\"age\": \"three\"}").unwrap_err().to_string().ends_with("at “/age”"));
    }
}
