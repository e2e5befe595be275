//! Builds the content of a report's footnotes: source descriptions, quotations, warnings and calculations.

use footnote_domain::{
    CheckedClaim, Evidence, Inline, JudgeLabel, Mode, Operand, OperandSource, Source, Turn, normalize_whitespace,
    remove_tracking_parameters,
};
use itertools::Itertools;
use jiff::tz::TimeZone;

pub struct FootnoteBuilder<'a> {
    pub turn: &'a Turn,
    /// Determines the date on which a source was read.
    pub time_zone: &'a TimeZone,
}

impl FootnoteBuilder<'_> {
    /// Describes source `source_number`, followed by its evidence for `checked_claim` and that claim's warning. Returns
    /// `None` if the turn has no such source.
    pub fn build_citation_footnote(
        &self,
        source_number: u32,
        checked_claim: Option<&CheckedClaim>,
    ) -> Option<Vec<Inline>> {
        let mut footnote = self.describe_source(self.find_source(source_number)?);
        let Some(checked_claim) = checked_claim else { return Some(footnote) };

        let evidence_texts = self.format_evidence(source_number, checked_claim);
        if is_marked(checked_claim) && !evidence_texts.is_empty() {
            let is_contradicting_source = checked_claim.judgement.as_ref().is_some_and(|judgement| {
                let mut named_lines = judgement.evidence.iter().chain(&judgement.further_evidence);
                judgement.label == JudgeLabel::Contradicted
                    && named_lines.any(|evidence| evidence.source_number == source_number)
            });
            let label = if is_contradicting_source { " Contradicting passage:" } else { " Closest passage:" };
            footnote.push(Inline::from_text(label));
        }
        footnote.extend(evidence_texts.iter().map(|text| Inline::from_text(format!(" {text}"))));

        if let Some(warning) = &checked_claim.warning {
            footnote.push(Inline::from_text(" "));
            footnote.push(Inline::Strong { content: vec![Inline::from_text(format!("Warning: {}.", warning.label))] });
            if let Some(reason) = checked_claim.get_warning_reason() {
                footnote.push(Inline::from_text(format!(" {}", normalize_whitespace(reason))));
            }
        }
        Some(footnote)
    }

    /// Lists each calculation step with the origin of its operands. Returns `None` if the claim has no calculation.
    pub fn build_calculation_footnote(&self, checked_claim: &CheckedClaim) -> Option<Vec<Inline>> {
        let mut footnote = Vec::new();
        for step in &checked_claim.claim.calculation_steps {
            let prefix = if footnote.is_empty() { "Calculated" } else { " Then" };
            let expression = normalize_whitespace(&step.expression);
            footnote.push(Inline::from_text(format!("{prefix}: {expression} = {}.", step.value)));
            footnote.extend(step.inputs.iter().flat_map(|operand| self.describe_operand(operand)));
        }
        (!footnote.is_empty()).then_some(footnote)
    }

    fn find_source(&self, source_number: u32) -> Option<&Source> {
        self.turn.sources.iter().find(|source| source.number == source_number)
    }

    fn format_evidence(&self, source_number: u32, checked_claim: &CheckedClaim) -> Vec<String> {
        let mut passages = checked_claim.claim.evidence.iter().filter(|passage| passage.source_number == source_number);
        if self.turn.mode == Mode::Quotes {
            // The answer itself is the quotation, so the footnote adds only the page number.
            let location = passages.next().and_then(Evidence::format_location);
            return location.map_or_default(|location| vec![format!("{}.", location.replacen('p', "P", 1))]);
        }
        passages.map(format_quotation).collect()
    }

    fn describe_source(&self, source: &Source) -> Vec<Inline> {
        let title = source.publication.title.as_ref().unwrap_or(&source.title);
        let site_name = (source.site != *title).then(|| source.site.clone());
        // A reader finds a file by its name, whatever its journal.
        let file_name =
            site_name.clone().filter(|_| source.get_web_url().is_none() && source.publication.journal.is_some());
        let date =
            source.published.map(|date| date.to_string()).or(source.publication.year.map(|year| year.to_string()));
        let fields = [
            Some(title.clone()),
            source.author.clone(),
            source.publication.journal.clone().or(site_name),
            file_name,
            source.origin.format_label(),
            date.map(|date| format!("published {date}")),
            Some(format!("read {}", self.time_zone.to_datetime(source.fetched_at).date())),
            Some(source.format_limitations().join(", ")).filter(|limitations| !limitations.is_empty()),
        ];
        let mut description = vec![Inline::from_text(fields.into_iter().flatten().join(", ") + ".")];
        if let Some(url) = source.get_web_url().map(remove_tracking_parameters) {
            description.push(Inline::from_text(" "));
            description.push(Inline::Link { url: url.to_string(), content: vec![Inline::from_text(url.as_str())] });
        }
        description
    }

    fn describe_operand(&self, operand: &Operand) -> Vec<Inline> {
        let number_text = &operand.number_text;
        match &operand.source {
            OperandSource::Source { evidence } => {
                let mut description = vec![Inline::from_text(format!(" {number_text} is from "))];
                if let Some(source) = self.find_source(evidence.source_number) {
                    description.extend(self.describe_source(source));
                }
                description.push(Inline::from_text(format!(" {}", format_quotation(evidence))));
                description
            }
            OperandSource::User => vec![Inline::from_text(format!(" {number_text} is from the question."))],
            OperandSource::Assumed => vec![Inline::from_text(format!(" {number_text} is assumed."))],
            OperandSource::Calculation | OperandSource::Constant => Vec::new(),
        }
    }
}

/// Whether `checked_claim` has a warning, or had one until the user cleared it.
pub fn is_marked(checked_claim: &CheckedClaim) -> bool {
    checked_claim.warning.is_some() || checked_claim.review.is_some()
}

/// Returns the quotation in quotation marks, preceded by its table headers and followed by its page number.
fn format_quotation(evidence: &Evidence) -> String {
    let text = evidence.table_headers.iter().chain([&evidence.quote]).join(" / ");
    let page_suffix = evidence.format_location().map_or_default(|location| format!(" ({location})"));
    format!("“{}”{page_suffix}", normalize_whitespace(&text))
}
