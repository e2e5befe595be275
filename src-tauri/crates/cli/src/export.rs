//! The `export` command: writes a conversation to a file or to standard output.

use std::{
    io::{self, IsTerminal, Write},
    num::NonZeroU32,
    path::PathBuf,
};

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use footnote_domain::{CitationStyle, CliError, ExportFormat, ExportRequest};
use footnote_engine::{Engine, ExportFile, Result};
use serde::de::DeserializeOwned;

use crate::terminal::{print_stderr, print_stdout};

/// The serialized names of the `ExportFormat` variants.
const FORMAT_NAMES: [&str; 12] =
    ["md", "docx", "html", "ris", "bib", "json", "csv", "xlsx", "apa", "mla", "chicago", "vancouver"];
/// The serialized names of the `CitationStyle` variants.
const STYLE_NAMES: [&str; 4] = ["apa", "mla", "chicago", "vancouver"];

#[derive(Args)]
pub struct ExportOptions {
    #[arg(value_name = "ID")]
    conversation_id: String,
    #[arg(long, default_value = "md", value_parser = build_variant_parser::<ExportFormat>(&FORMAT_NAMES))]
    format: ExportFormat,
    /// For md, docx and html: in-text citations and a reference list instead of evidence footnotes
    #[arg(long, value_name = "STYLE", value_parser = build_variant_parser::<CitationStyle>(&STYLE_NAMES))]
    citations: Option<CitationStyle>,
    /// With --citations: the title [default: the answer's own, or one made from the question]
    #[arg(long, requires = "citations")]
    title: Option<String>,
    /// Only this answer, counted from 1
    #[arg(long = "turn", value_name = "N")]
    turn_number: Option<NonZeroU32>,
    /// For csv and xlsx: which table, counted from 1
    #[arg(long = "table", value_name = "N")]
    table_number: Option<NonZeroU32>,
    /// Write to this file instead of standard output
    #[arg(short, long = "output", value_name = "FILE")]
    output_path: Option<PathBuf>,
}

fn build_variant_parser<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value::<T>(name.into()))
}

pub fn run_export(engine: &Engine, options: ExportOptions) -> Result<()> {
    let to_index = |number: NonZeroU32| number.get() - 1;
    let request = ExportRequest {
        conversation_id: options.conversation_id,
        turn_index: options.turn_number.map(to_index),
        format: options.format,
        citations: options.citations,
        title: options.title,
        table_index: options.table_number.map(to_index),
        table_views: None,
    };
    let ExportFile { bytes, warnings, .. } = engine.export_conversation(&request)?;
    for warning in warnings {
        print_stderr(format!("“{}” {warning}", warning.text));
    }
    if let Some(output_path) = options.output_path {
        return footnote_engine::write_file(&output_path, &bytes);
    }
    if !io::stdout().is_terminal() {
        io::stdout().write_all(&bytes).ok();
    } else if options.format == ExportFormat::Docx {
        return Err(CliError::DocxOnTerminal.into());
    } else if options.format == ExportFormat::Xlsx {
        return Err(CliError::XlsxOnTerminal.into());
    } else {
        print_stdout(String::from_utf8_lossy(&bytes).trim_end());
    }
    Ok(())
}
