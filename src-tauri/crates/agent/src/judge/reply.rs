//! Parses the judge's reply, and validates the evidence that it names against the request.

use std::collections::BTreeMap;

use footnote_domain::{Evidence, JudgeLabel, Judgement, JudgementReason, normalize_whitespace};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::{claim_input::ClaimInput, request::JudgeRequest};
use crate::{json::extract_json_values, truncate::truncate_text};

const MAX_REASON_BYTES: usize = 600;
const MAX_EVIDENCE_LINES: usize = 4;

/// One JSON object of the reply.
#[derive(Deserialize)]
struct Ruling {
    /// One-based. Small models also write it as a string.
    #[serde(rename = "claim")]
    claim_number: Value,
    #[serde(rename = "ruling")]
    label_text: String,
    #[serde(default)]
    evidence: Value,
    reason: Option<String>,
}

/// Returns the valid judgements in `reply`, keyed by index into `request.claims`. Of several for one claim the most
/// severe counts, so that a ruling echoed from a source cannot clear a claim.
pub fn parse_reply(request: &JudgeRequest, reply: &str) -> BTreeMap<usize, Judgement> {
    // A local model can write its reasoning, with tentative rulings, before the reply.
    let is_reasoning = reply.trim_start().starts_with("<think>");
    let reply = if is_reasoning { reply.rsplit_once("</think>").map_or("", |(_, text)| text) } else { reply };
    let judgements = extract_json_values(reply).filter_map(|ruling: Ruling| {
        let index = ruling.claim_number.to_string().trim_matches('"').parse::<usize>().ok()?.checked_sub(1)?;
        Some((index, validate_ruling(request, request.claims.get(index)?, ruling)?))
    });
    judgements.sorted_by_key(|(_, judgement)| judgement.label).collect()
}

/// `Supported` and `Contradicted` need a line of a source that `claim` cites. Without one, the first is discarded and
/// the second becomes `NoEvidence`. The result's `claim_index` is 0.
fn validate_ruling(request: &JudgeRequest, claim: &ClaimInput, ruling: Ruling) -> Option<Judgement> {
    let (cited_lines, other_lines): (Vec<_>, Vec<_>) = find_named_lines(request, &ruling.evidence)
        .into_iter()
        .partition(|line| claim.citations.is_empty() || claim.citations.contains(&line.source_number));
    let mut reason = normalize_whitespace(&truncate_text(&ruling.reason.unwrap_or_default(), MAX_REASON_BYTES));
    let has_grounds = !cited_lines.is_empty() || !claim.calculations.is_empty();
    let label_text = ruling.label_text.trim().to_lowercase().replace([' ', '-'], "_");
    let label = match serde_json::from_value(Value::String(label_text)).ok()? {
        JudgeLabel::Supported if !has_grounds => {
            reason = JudgementReason::OtherSource { source_number: other_lines.first()?.source_number }.to_string();
            JudgeLabel::NoEvidence
        }
        JudgeLabel::Contradicted if !has_grounds => JudgeLabel::NoEvidence,
        label => label,
    };
    let line_count = if label == JudgeLabel::NotAClaim { 0 } else { MAX_EVIDENCE_LINES };
    let mut lines = cited_lines.into_iter().take(line_count);
    Some(Judgement { claim_index: 0, label, reason, evidence: lines.next(), further_evidence: lines.collect() })
}

/// Accepts ids in any JSON shape and punctuation, such as `["(3.14)"]`, `"3.14, 3.15"` or `[3.14]`.
fn find_named_lines(request: &JudgeRequest, evidence: &Value) -> Vec<Evidence> {
    match evidence {
        Value::Array(items) => items
            .iter()
            .flat_map(|item| find_named_lines(request, item))
            .unique_by(|line| (line.snapshot_id, line.span.start))
            .collect(),
        Value::String(text) => {
            let ids = text.split(|character: char| !character.is_ascii_digit() && character != '.');
            ids.filter_map(|id| request.find_evidence(id)).collect()
        }
        // As numbers, 3.1 and 3.10 are equal, so both lines are taken.
        Value::Number(number) => {
            ["", "0"].iter().filter_map(|zero| request.find_evidence(&format!("{number}{zero}"))).collect()
        }
        _ => Vec::new(),
    }
}
