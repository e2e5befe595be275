//! Scores an answer with a judge model. The prompt does not identify the configuration that produced the answer.

use std::ops::RangeInclusive;

use footnote_domain::{ModelChoice, Turn, Usage};
use footnote_engine::{Engine, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{score::Metric, suite::Case};

const SYSTEM_PROMPT: &str = include_str!("../judge.txt");
const SCORE_RANGE: RangeInclusive<f64> = 1.0..=5.0;

#[derive(Deserialize)]
pub struct JudgeScores {
    #[serde(default)]
    pub reason: String,
    accuracy: f64,
    completeness: f64,
    citations: f64,
}

impl JudgeScores {
    pub fn to_metrics(&self) -> [(Metric, f64); 3] {
        [
            (Metric::JudgeAccuracy, self.accuracy),
            (Metric::JudgeCompleteness, self.completeness),
            (Metric::JudgeCitations, self.citations),
        ]
    }

    fn is_in_range(&self) -> bool {
        self.to_metrics().iter().all(|(_, score)| SCORE_RANGE.contains(score))
    }
}

/// Scores `turn`, the answer to `case`. `earlier_cases` precede it in the same conversation. The scores are `None` if
/// the reply is malformed or a score is outside `SCORE_RANGE`.
pub async fn judge_answer(
    engine: &Engine,
    judge_model: &ModelChoice,
    earlier_cases: &[Case],
    case: &Case,
    turn: &Turn,
) -> Result<(Option<JudgeScores>, Usage)> {
    let claims = turn.claims.iter().map(|checked_claim| {
        let passages: Value = checked_claim.claim.evidence.iter().map(|evidence| evidence.quote.as_str()).collect();
        json!({ "claim": checked_claim.claim.text, "passages": passages })
    });
    let prompt = json!({
        "earlier_questions": earlier_cases.iter().map(|case| case.question.as_str()).collect::<Value>(),
        "question": case.question,
        "reference": case.reference_answer,
        "answer": footnote_markdown::render_markdown(&turn.answer),
        "claims": claims.collect::<Value>(),
    });
    let (scores, usage) = engine.call_judge_model(judge_model.clone(), SYSTEM_PROMPT, prompt.to_string()).await?;
    Ok((scores.filter(JudgeScores::is_in_range), usage))
}
