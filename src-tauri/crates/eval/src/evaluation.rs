//! Runs the cases of a suite. The configurations alternate after each conversation, so that a change on the web
//! affects them equally.

use std::sync::Arc;

use footnote_domain::{AppError, AskRequest, ErrorCode, EvalMessage, Mode, ModelChoice};
use footnote_engine::{Corpus, Engine, Frontend, Result};

use crate::{
    config::RunConfig,
    corpus::LocalCorpus,
    judge::judge_answer,
    report::{CaseResult, Report, RunResult},
    score::compute_scores,
    suite::{Case, Suite},
};

pub struct Evaluation {
    suite: Suite,
    /// One per configuration, in the order of `report.runs`.
    runners: Vec<CaseRunner>,
    /// Updated after every case, so that a cancelled evaluation keeps the results that were already billed.
    report: Report,
}

/// Runs cases with one configuration.
struct CaseRunner {
    engine: Engine,
    model: Option<ModelChoice>,
    mode: Option<Mode>,
    judge_model: Option<ModelChoice>,
}

impl Evaluation {
    pub fn new(
        engine: &Engine,
        suite: Suite,
        configs: Vec<RunConfig>,
        corpus: Option<LocalCorpus>,
        judge_model: Option<ModelChoice>,
    ) -> Result<Self> {
        let corpus = corpus.map(|corpus| Arc::new(corpus) as Arc<dyn Corpus>);
        let mut runners = Vec::new();
        let mut runs = Vec::new();
        for config in configs {
            runners.push(CaseRunner {
                model: engine.resolve_model(config.provider_id.as_deref(), config.model_id.as_deref())?,
                engine: engine.with_eval_config(config.prompt_variant, corpus.clone())?,
                mode: config.mode,
                judge_model: judge_model.clone(),
            });
            runs.push(RunResult { config_name: config.name, cases: Vec::new() });
        }
        let report = Report::new(&suite.name, judge_model.map(|model| model.id), runs);
        Ok(Self { suite, runners, report })
    }

    /// Calls `on_progress` before each case. Fails at the first error that would affect every later case.
    pub async fn run_suite(&mut self, on_progress: impl Fn(EvalMessage)) -> Result<()> {
        for conversation_cases in self.suite.cases.chunk_by(|_, next_case| next_case.is_follow_up) {
            for (runner, run) in self.runners.iter().zip(&mut self.report.runs) {
                let mut conversation_id = None;
                for (case_index, case) in conversation_cases.iter().enumerate() {
                    on_progress(EvalMessage::Progress {
                        config_name: run.config_name.clone(),
                        case_number: run.cases.len() + 1,
                        case_count: self.suite.cases.len(),
                    });
                    let earlier_cases = &conversation_cases[..case_index];
                    runner.run_case(earlier_cases, case, &mut conversation_id, &mut run.cases).await?;
                }
                if let Some(conversation_id) = conversation_id {
                    runner.engine.delete_private_conversation(&conversation_id);
                }
            }
        }
        Ok(())
    }

    /// `stop_reason` says why the evaluation ended early, if it did.
    pub fn into_report(self, stop_reason: Option<String>) -> Report {
        Report { stop_reason, ..self.report }
    }
}

impl CaseRunner {
    /// Asks `case` in the private conversation `conversation_id`, creating it if it is `None`. The result is appended
    /// to `results` before the judge is called, so that it is kept if that call fails or is cancelled.
    async fn run_case(
        &self,
        earlier_cases: &[Case],
        case: &Case,
        conversation_id: &mut Option<String>,
        results: &mut Vec<CaseResult>,
    ) -> Result<()> {
        let request = AskRequest {
            question: case.question.clone(),
            conversation_id: conversation_id.clone(),
            mode: self.mode,
            model: self.model.clone(),
            is_private: true,
            ..AskRequest::default()
        };
        let (turn_conversation_id, turn) = self.engine.ask_question(request, Frontend::Headless, drop).await?;
        if let Some(error) = &turn.error
            && is_fatal_error(error)
        {
            return Err(error.clone());
        }
        let conversation_id = conversation_id.insert(turn_conversation_id);
        let (_, called_tools) = self.engine.list_turns_with_tools(conversation_id)?.pop().unwrap_or_default();
        let result = results.push_mut(CaseResult {
            id: case.id.clone(),
            scores: compute_scores(case, &turn, &called_tools),
            question: case.question.clone(),
            answer: footnote_markdown::render_markdown(&turn.answer),
            model: turn.model.clone(),
            error: turn.error.as_ref().map(AppError::to_summary),
            called_tools,
            judge_reason: None,
            judge_usage: None,
        });

        let Some(judge_model) = &self.judge_model else { return Ok(()) };
        let (judge_scores, usage) = judge_answer(&self.engine, judge_model, earlier_cases, case, &turn).await?;
        result.judge_usage = Some(usage);
        match judge_scores {
            Some(judge_scores) => {
                result.scores.extend(judge_scores.to_metrics());
                result.judge_reason = Some(judge_scores.reason);
            }
            None => result.judge_reason = Some(EvalMessage::InvalidJudgeScores.to_string()),
        }
        Ok(())
    }
}

/// Whether `error` is independent of the configuration, and would make every later case score 0.
fn is_fatal_error(error: &AppError) -> bool {
    matches!(
        error.get_code(),
        ErrorCode::BadKey
            | ErrorCode::NoCredit
            | ErrorCode::MonthlyBudget
            | ErrorCode::Keychain
            | ErrorCode::UnknownModel
            | ErrorCode::Offline
            | ErrorCode::Proxy
            | ErrorCode::Certificate
            | ErrorCode::RateLimited
            | ErrorCode::Storage
    )
}
