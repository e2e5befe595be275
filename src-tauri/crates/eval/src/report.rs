//! The results of an evaluation, and their rendering as JSON and as a text table.

use std::collections::{BTreeMap, BTreeSet};

use footnote_domain::{ErrorSummary, Usage};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    score::{Metric, Scores},
    statistics::{PairedDifference, compute_mean, compute_paired_difference},
};

/// A difference whose p-value is below this is reported as significant.
const SIGNIFICANCE_LEVEL: f64 = 0.05;
/// A case that scores 0 on one of these is listed above the table.
const PASS_FAIL_METRICS: [Metric; 3] = [Metric::Completion, Metric::ToolSelection, Metric::AnswerMatch];

#[derive(Serialize)]
pub struct Report {
    #[serde(rename = "at")]
    pub(crate) started_at: Timestamp,
    pub(crate) version: &'static str,
    #[serde(rename = "suite")]
    pub(crate) suite_name: String,
    #[serde(rename = "judge")]
    pub(crate) judge_model_id: Option<String>,
    /// Why the evaluation ended early, if it did.
    #[serde(rename = "stopped")]
    pub stop_reason: Option<String>,
    /// One per configuration.
    pub(crate) runs: Vec<RunResult>,
}

#[derive(Serialize)]
pub struct RunResult {
    #[serde(rename = "name")]
    pub config_name: String,
    pub cases: Vec<CaseResult>,
}

#[derive(Serialize)]
pub struct CaseResult {
    pub id: String,
    pub question: String,
    pub answer: String,
    pub model: Option<String>,
    #[serde(rename = "tools")]
    pub called_tools: Vec<String>,
    pub error: Option<ErrorSummary>,
    pub scores: Scores,
    #[serde(rename = "judge")]
    pub judge_reason: Option<String>,
    pub judge_usage: Option<Usage>,
}

#[derive(Serialize)]
struct MetricMean {
    mean: f64,
    /// The number of cases that have a score for the metric.
    #[serde(rename = "cases")]
    case_count: usize,
}

impl RunResult {
    fn compute_means(&self) -> BTreeMap<Metric, MetricMean> {
        let mut scores_by_metric: BTreeMap<Metric, Vec<f64>> = BTreeMap::new();
        for (metric, score) in self.cases.iter().flat_map(|case| &case.scores) {
            scores_by_metric.entry(*metric).or_default().push(*score);
        }
        scores_by_metric
            .into_iter()
            .filter_map(|(metric, scores)| {
                Some((metric, MetricMean { mean: compute_mean(&scores)?, case_count: scores.len() }))
            })
            .collect()
    }

    /// Returns one line for each case that failed one of `PASS_FAIL_METRICS`.
    fn format_failures(&self) -> impl Iterator<Item = String> {
        self.cases.iter().filter_map(|case| {
            let failed_metrics = PASS_FAIL_METRICS
                .into_iter()
                .filter(|metric| case.scores.get(metric) == Some(&0.0))
                .map(format_metric_name)
                .join(", ");
            if failed_metrics.is_empty() {
                return None;
            }
            let tools = if case.called_tools.is_empty() { "no tool".into() } else { case.called_tools.join(", ") };
            Some(format!("{}, case {}: missed {failed_metrics} (used {tools})", self.config_name, case.id))
        })
    }
}

impl Report {
    pub(crate) fn new(suite_name: &str, judge_model_id: Option<String>, runs: Vec<RunResult>) -> Self {
        Self {
            started_at: Timestamp::now(),
            version: env!("CARGO_PKG_VERSION"),
            suite_name: suite_name.into(),
            judge_model_id,
            stop_reason: None,
            runs,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.iter().all(|run| run.cases.is_empty())
    }

    /// Returns the second run's scores minus the first's. The map is empty unless there are exactly two runs.
    fn compare_runs(&self) -> BTreeMap<Metric, PairedDifference> {
        let [first_run, second_run] = &self.runs[..] else { return BTreeMap::new() };
        let compare_metric = |metric| {
            let case_pairs = first_run.cases.iter().zip(&second_run.cases);
            let differences: Vec<f64> = case_pairs
                .filter_map(|(first, second)| Some(second.scores.get(&metric)? - first.scores.get(&metric)?))
                .collect();
            Some((metric, compute_paired_difference(&differences)?))
        };
        first_run.compute_means().into_keys().filter_map(compare_metric).collect()
    }

    pub fn to_json(&self) -> Value {
        let mut report = json!(self);
        for (run_index, run) in self.runs.iter().enumerate() {
            report["runs"][run_index]["means"] = json!(run.compute_means());
        }
        let comparison = self.compare_runs();
        report["comparison"] = if comparison.is_empty() { Value::Null } else { json!(comparison) };
        report
    }

    /// Renders the failed cases, then a table with one row per metric and one column per run.
    pub fn render_table(&self) -> String {
        let means_by_run: Vec<_> = self.runs.iter().map(RunResult::compute_means).collect();
        let comparison = self.compare_runs();

        let mut lines: Vec<String> = self.runs.iter().flat_map(RunResult::format_failures).collect();
        lines.push(String::new());

        let mut headers: Vec<String> = self.runs.iter().map(|run| format!("{} (cases)", run.config_name)).collect();
        if !comparison.is_empty() {
            headers.push("second less first (95% interval)".into());
        }
        lines.push(format_row("", &headers));

        let metrics: BTreeSet<Metric> = means_by_run.iter().flat_map(BTreeMap::keys).copied().collect();
        for metric in metrics {
            let mut cells: Vec<String> =
                means_by_run.iter().map(|means| format_mean(metric, means.get(&metric))).collect();
            cells.extend(comparison.get(&metric).map(|difference| format_difference(metric, difference)));
            lines.push(format_row(&format_metric_name(metric), &cells));
        }
        lines.join("\n")
    }
}

fn format_row(label: &str, cells: &[String]) -> String {
    let padded_cells: String = cells.iter().map(|cell| format!("{cell:<20}  ")).collect();
    format!("{label:<14}{padded_cells}").trim_end().to_owned()
}

/// Returns the serialized name of `metric`, so that the table and the JSON agree.
fn format_metric_name(metric: Metric) -> String {
    json!(metric).as_str().unwrap_or_default().into()
}

fn format_score(metric: Metric, score: f64) -> String {
    match metric {
        Metric::CostUsd => format!("{score:.4}"),
        Metric::TokenCount => format!("{score:.0}"),
        Metric::JudgeAccuracy | Metric::JudgeCompleteness | Metric::JudgeCitations | Metric::DurationSeconds => {
            format!("{score:.2}")
        }
        _ => format!("{:.0}%", score * 100.0),
    }
}

fn format_mean(metric: Metric, metric_mean: Option<&MetricMean>) -> String {
    match metric_mean {
        Some(MetricMean { mean, case_count }) => format!("{} ({case_count})", format_score(metric, *mean)),
        None => "unknown".into(),
    }
}

fn format_difference(metric: Metric, difference: &PairedDifference) -> String {
    let PairedDifference { mean_difference, confidence_interval, p_value, .. } = *difference;
    let mean_difference = format_score(metric, mean_difference);
    let [lower_bound, upper_bound] = confidence_interval.map(|bound| format_score(metric, bound));
    let significance = if p_value < SIGNIFICANCE_LEVEL { "clear" } else { "may be chance" };
    format!("{mean_difference} ({lower_bound} to {upper_bound}), p {p_value:.3}: {significance}")
}
