//! The `eval` command: runs a suite, prints the report and appends it to the results file.

use std::{fs::OpenOptions, io::Write, num::NonZeroUsize, path::PathBuf};

use clap::Args;
use footnote_domain::CliMessage;
use footnote_engine::{Engine, Result, build_write_error};
use footnote_eval::{Evaluation, LocalCorpus, RunConfig, Suite};

use crate::{
    mode::ModeArg,
    terminal::{print_stderr, print_stdout},
};

#[derive(Args)]
pub struct EvalOptions {
    /// A .toml, .csv or .jsonl file of cases [default: the shipped suite]
    #[arg(value_name = "SUITE")]
    suite_path: Option<PathBuf>,
    /// A .toml file with the model, prompt and tools to try
    #[arg(long = "config", value_name = "FILE", default_value = "current")]
    config_path: PathBuf,
    /// Run two configurations on the same cases. `current` stands for no change
    #[arg(long = "compare", num_args = 2, value_names = ["A", "B"])]
    #[arg(conflicts_with = "config_path", action = clap::ArgAction::Set)]
    comparison_paths: Option<Vec<PathBuf>>,
    #[arg(long, value_enum)]
    mode: Option<ModeArg>,
    /// Search these pages, JSON lines of title and text, instead of the web
    #[arg(long = "corpus", value_name = "FILE")]
    corpus_path: Option<PathBuf>,
    /// The id of a model that marks each answer
    #[arg(long = "judge", value_name = "MODEL")]
    judge_model_id: Option<String>,
    /// The judge's service [default: that of the configured model]
    #[arg(long = "judge-provider", value_name = "ID", requires = "judge_model_id")]
    judge_provider_id: Option<String>,
    /// Only the first cases
    #[arg(long = "limit", value_name = "N")]
    max_cases: Option<NonZeroUsize>,
    /// The file that gets one more line of JSON
    #[arg(long = "results", value_name = "FILE", default_value = "eval-results.jsonl")]
    results_path: PathBuf,
    /// Print that JSON instead of the table
    #[arg(long)]
    json: bool,
}

/// Returns whether every case was run.
pub async fn run_eval(engine: &Engine, options: EvalOptions) -> Result<bool> {
    let mut evaluation = build_evaluation(engine, &options)?;
    let results_path = &options.results_path;
    let to_write_error = |error| build_write_error(results_path, &error);
    // Opened first, so that an unwritable path is reported before any model call is billed.
    let mut results_file = OpenOptions::new().append(true).create(true).open(results_path).map_err(to_write_error)?;

    let stop_reason = tokio::select! {
        result = evaluation.run_suite(print_stderr) => result.err().map(|error| error.to_string()),
        _ = tokio::signal::ctrl_c() => Some(CliMessage::Interrupted.to_string()),
    };
    let report = evaluation.into_report(stop_reason);
    if let Some(stop_reason) = &report.stop_reason {
        print_stderr(format!("{} {stop_reason}", CliMessage::EvaluationStopped));
    }
    if !report.is_empty() {
        let report_json = report.to_json();
        if options.json {
            print_stdout(&report_json);
        } else {
            print_stdout(report.render_table());
        }
        results_file.write_all(format!("{report_json}\n").as_bytes()).map_err(to_write_error)?;
        print_stderr(CliMessage::ResultsAppended { path: results_path.display().to_string() });
    }
    Ok(report.stop_reason.is_none())
}

fn build_evaluation(engine: &Engine, options: &EvalOptions) -> Result<Evaluation> {
    let mut suite = options.suite_path.as_deref().map_or_else(Suite::load_builtin, Suite::from_file)?;
    if let Some(max_cases) = options.max_cases {
        suite.truncate_cases(max_cases.get());
    }
    let corpus = options.corpus_path.as_deref().map(LocalCorpus::from_file).transpose()?;
    let judge_model = match &options.judge_model_id {
        Some(model_id) => engine.resolve_model(options.judge_provider_id.as_deref(), Some(model_id))?,
        None => None,
    };
    let config_paths = options.comparison_paths.as_deref().unwrap_or(std::slice::from_ref(&options.config_path));
    let default_mode = options.mode.map(Into::into);
    let configs = config_paths.iter().map(|path| RunConfig::from_file(path, default_mode)).collect::<Result<_>>()?;
    Evaluation::new(engine, suite, configs, corpus, judge_model)
}
