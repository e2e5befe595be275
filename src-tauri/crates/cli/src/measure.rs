//! The `measure` command: runs one stage of the production pipeline on JSON Lines, for scoring against labeled data.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use clap::ValueEnum;
use footnote_claim_check::{SourceIndex, check_sentence};
use footnote_domain::{CliError, Document, Origin, ReadError, RecognizedPages};
use footnote_engine::{Result, get_models_directory};
use footnote_extraction::{
    Input, PassageBudget, Ranking, RankingInput, extract_with_scans, is_ocr_installed, parse_plain_text,
    recognize_pages,
};
use footnote_sources::{LoadedDocument, SourceCandidate};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::terminal::print_stdout;

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    /// {id, path, url, content_type} gives {id, text}
    Extract,
    /// {id, path, question, budget} gives {id, passages}
    Passages,
    /// {id, claim, source} gives {id, verdict, quotes}
    Claims,
    /// {id, path, url, content_type} gives {id, reference}
    References,
}

/// The output for one input row. An error is printed as that row's `error` field and does not end the command.
type RowResult<T = Value> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
struct ExtractRow {
    path: PathBuf,
    url: Option<String>,
    content_type: Option<String>,
}

#[derive(Deserialize)]
struct PassagesRow {
    path: PathBuf,
    question: String,
    #[serde(rename = "budget")]
    max_chars: usize,
}

#[derive(Deserialize)]
struct ClaimRow {
    claim: String,
    #[serde(rename = "source")]
    source_text: String,
}

pub fn run_measure(stage: Stage) -> Result<()> {
    for row in serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter::<Value>() {
        let row = row.map_err(|error| CliError::InvalidJsonLines { cause: error.to_string() })?;
        let mut output = process_row(stage, &row).unwrap_or_else(|error| json!({ "error": error.to_string() }));
        output["id"] = row["id"].clone();
        print_stdout(output);
    }
    Ok(())
}

fn process_row(stage: Stage, row: &Value) -> RowResult {
    match stage {
        Stage::Extract => extract_text(ExtractRow::deserialize(row)?),
        Stage::References => build_reference(ExtractRow::deserialize(row)?),
        Stage::Passages => select_passages(PassagesRow::deserialize(row)?),
        Stage::Claims => Ok(check_claim(ClaimRow::deserialize(row)?)),
    }
}

fn read_document(ExtractRow { path, url, content_type }: ExtractRow) -> RowResult<(Url, Document)> {
    let url = url.and_then(|url| url.parse().ok()).or_else(|| to_file_url(&path)).ok_or(CliError::InvalidPath)?;
    let input = Input { body: &fs::read(path)?, content_type: content_type.as_deref(), url: &url };
    let mut pages = RecognizedPages::new();
    let mut document = extract_with_scans(input, &pages, &|_, _| true)?;
    if !document.pending_pages.is_empty() {
        let models_directory = get_models_directory()?;
        if is_ocr_installed(&models_directory) {
            let mut add_page = |page_number, page| pages.insert(page_number, page).is_none();
            recognize_pages(input.body, &document.pending_pages, &models_directory, &|_, _| true, &mut add_page)?;
            document = extract_with_scans(input, &pages, &|_, _| true)?;
        } else if document.parts.is_empty() {
            return Err(ReadError::OcrNotInstalled.into());
        }
    }
    Ok((url, document))
}

fn extract_text(row: ExtractRow) -> RowResult {
    Ok(json!({ "text": read_document(row)?.1.text }))
}

fn build_reference(row: ExtractRow) -> RowResult {
    let (url, document) = read_document(row)?;
    let origin = if url.scheme() == "file" { Origin::File } else { Origin::Web };
    let source = SourceCandidate::from(LoadedDocument::new(url, origin, document)).build_source(1, 1, &[], None);
    Ok(json!({ "reference": footnote_export::build_reference_record(&source) }))
}

fn to_file_url(path: &Path) -> Option<Url> {
    Url::from_file_path(std::path::absolute(path).ok()?).ok()
}

fn select_passages(PassagesRow { path, question, max_chars }: PassagesRow) -> RowResult {
    let document = parse_plain_text(&fs::read_to_string(path)?);
    let inputs = [RankingInput { document: &document, excluded_spans: &[] }];
    let ranking = Ranking::new(&inputs, question.as_str().into());
    let spans = ranking.select_passages(PassageBudget::from_exact_chars(max_chars)).concat();
    let passages: Vec<&str> = spans.into_iter().map(|span| &document.text[span]).collect();
    Ok(json!({ "passages": passages }))
}

fn check_claim(ClaimRow { claim, source_text }: ClaimRow) -> Value {
    const SOURCE_NUMBER: u32 = 1;
    const SNAPSHOT_ID: u32 = 1;
    let document = parse_plain_text(&source_text).into();
    let whole_text = 0..source_text.len();
    let source_index = SourceIndex::new(SOURCE_NUMBER, SNAPSHOT_ID, document, &[whole_text], "");
    let claim = check_sentence(&claim, &[&source_index]);
    let quotes: Vec<_> = claim.evidence.iter().map(|evidence| &evidence.quote).collect();
    json!({ "verdict": claim.verdict, "quotes": quotes, "reason": claim.reason })
}
