//! The reasons, warning labels and tally line of the claim check.

use std::fmt;

use crate::claim::Repair;

/// The explanation of a verdict, formatted into `Claim::reason`. A `source_text` or `claim_text` is verbatim.
#[derive(Debug, Clone, PartialEq)]
pub enum ClaimReason {
    NoCitation,
    /// `values` is `Claim::missing_values`. `detail` is shown as a second sentence.
    MissingValues {
        values: Vec<String>,
        detail: Option<Box<ClaimReason>>,
    },
    /// A number is absent from the source, but can be the writer's own count or result.
    DerivedNumber {
        claim_text: String,
    },
    /// The source has a number that the claim's may be a conversion or a rounding of.
    ConvertedNumber {
        source_text: String,
        claim_text: String,
    },
    /// The source has the number, but with none of the claim's words.
    NumberOutOfContext {
        claim_text: String,
    },
    UserValue {
        claim_text: String,
    },
    /// The value is in a source other than those whose citation the claim inherits.
    ValueInOtherSource {
        claim_text: String,
    },
    InexactQuotation {
        claim_text: String,
    },
    /// A name, a date, a host or a run of words is absent from the source.
    NotMentioned {
        claim_text: String,
    },
    AssumedOperands {
        operands: Vec<String>,
    },
    DifferentLanguage,
    TranslatedQuotation,
    UnrelatedSource,
    LooseMatch,
    /// Another number in the source matches the claim's words better.
    CompetingNumber {
        source_text: String,
    },
    /// One number is a lower bound and the other is an upper bound.
    OppositeBound {
        source_text: String,
    },
    DifferentThreshold {
        source_text: String,
    },
    OppositeSign {
        source_text: String,
    },
    DifferentPeriod {
        period: PeriodKind,
    },
    NegationMismatch,
    DifferentWord {
        source_text: String,
        claim_text: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PeriodKind {
    Year,
    Month,
    /// "Third", "3rd" or the 3 of "Q3".
    Ordinal,
}

impl fmt::Display for ClaimReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCitation => write!(formatter, "It cites no source."),
            Self::MissingValues { values, detail } => {
                write!(formatter, "The cited text does not have {}.", values.join(" or "))?;
                detail.as_ref().map_or(Ok(()), |detail| write!(formatter, " {detail}"))
            }
            Self::DerivedNumber { claim_text } => {
                write!(formatter, "The cited text does not give {claim_text}. It may have been counted or worked out.")
            }
            Self::ConvertedNumber { source_text, claim_text } => {
                write!(formatter, "The source has {source_text}, from which {claim_text} may be converted or rounded.")
            }
            Self::NumberOutOfContext { claim_text } => {
                write!(formatter, "The source has {claim_text}, but perhaps for something else.")
            }
            Self::UserValue { claim_text } => {
                write!(formatter, "“{claim_text}” is from your question, not from the cited text.")
            }
            Self::ValueInOtherSource { claim_text } => {
                write!(formatter, "“{claim_text}” is in a source that this statement does not cite.")
            }
            Self::InexactQuotation { claim_text } => {
                write!(formatter, "The cited text does not have the exact words “{claim_text}”.")
            }
            Self::NotMentioned { claim_text } => write!(formatter, "The cited text does not mention “{claim_text}”."),
            Self::AssumedOperands { operands } => write!(
                formatter,
                "The calculation assumes {}, which is from neither a source nor you.",
                operands.join(" and ")
            ),
            Self::DifferentLanguage => {
                write!(formatter, "The source is in another language, so only figures were compared.")
            }
            Self::TranslatedQuotation => write!(formatter, "The quotation seems to be a translation."),
            Self::UnrelatedSource => write!(formatter, "Nothing in the cited text is about this."),
            Self::LooseMatch => write!(formatter, "The closest passage is only a loose match."),
            Self::CompetingNumber { source_text } => {
                write!(formatter, "For this, the source seems to give {source_text}.")
            }
            Self::OppositeBound { source_text } => {
                write!(formatter, "The source has {source_text}, which is the opposite bound.")
            }
            Self::DifferentThreshold { source_text } => {
                write!(formatter, "The source has {source_text}, which is another limit.")
            }
            Self::OppositeSign { source_text } => {
                write!(formatter, "The source has {source_text}, which is the opposite sign.")
            }
            Self::DifferentPeriod { period } => {
                let period_name = match period {
                    PeriodKind::Year => "year",
                    PeriodKind::Month => "month",
                    PeriodKind::Ordinal => "quarter or place in order",
                };
                write!(formatter, "The closest passage is about another {period_name}.")
            }
            Self::NegationMismatch => {
                write!(formatter, "One of the statement and its closest passage denies what the other says.")
            }
            Self::DifferentWord { source_text, claim_text } => {
                write!(formatter, "The source says “{source_text}” where this says “{claim_text}”.")
            }
        }
    }
}

/// Formatted into `Warning::label`.
#[derive(Debug, Clone, PartialEq)]
pub enum WarningLabel {
    /// `value` is the claim's only missing number or quotation.
    ValueNotFound {
        value: String,
    },
    QuotationNotFound,
    NumbersNotFound,
    ClaimNotFound,
    Contradicted,
    PartlySupported,
    Unsupported,
    Uncited,
    Unclear,
}

impl fmt::Display for WarningLabel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ValueNotFound { value } => write!(formatter, "{value} not found in source"),
            Self::QuotationNotFound => write!(formatter, "quotation not found in source"),
            Self::NumbersNotFound => write!(formatter, "figures not found in source"),
            Self::ClaimNotFound => write!(formatter, "not found in source"),
            Self::Contradicted => write!(formatter, "contradicted by source"),
            Self::PartlySupported => write!(formatter, "only partly supported"),
            Self::Unsupported => write!(formatter, "not supported by source"),
            Self::Uncited => write!(formatter, "no source cited"),
            Self::Unclear => write!(formatter, "worth a look"),
        }
    }
}

/// Which claims the tally line counts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum TallySubject {
    #[default]
    Statement,
    /// For Check mode, where the claims are the model's findings and not the statements of the user's text.
    Finding,
}

/// The claims of an answer counted by result. It is formatted into `Turn::tally`, as in "11 of 12 statements matched to
/// their sources; 1 figure not found". If `unjudged_count` is not 0, the line opens with that.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    pub subject: TallySubject,
    pub claim_count: usize,
    /// The claims without a warning.
    pub matched_count: usize,
    /// This and `missing_quotation_count` count values, of which one claim can have several.
    pub missing_number_count: usize,
    pub missing_quotation_count: usize,
    pub contradicted_count: usize,
    pub partly_supported_count: usize,
    pub unsupported_count: usize,
    pub uncited_count: usize,
    pub unclear_count: usize,
    /// The part of `matched_count` that has calculation steps.
    pub calculated_count: usize,
    pub repair_count: usize,
    /// The claims whose warning the user cleared. They are in no other count except `claim_count`.
    pub reviewed_count: usize,
    /// The claims without a ruling of the judge, each of which is in another count too.
    pub unjudged_count: usize,
}

impl Tally {
    /// Whether every claim has a ruling of the judge and no warning, and none was repaired.
    pub fn is_clean(&self) -> bool {
        self.matched_count == self.claim_count && self.unjudged_count == 0 && self.repair_count == 0
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { claim_count, matched_count, .. } = *self;
        match self.unjudged_count {
            0 => {}
            count if count == claim_count => write!(formatter, "Meaning not checked. By words and figures only, ")?,
            count => {
                let noun = select_plural(count, "statement", "statements");
                write!(formatter, "Meaning of {count} {noun} not checked. ")?;
            }
        }
        let noun = select_plural(claim_count, "statement", "statements");
        let scope = match self.subject {
            TallySubject::Statement => "",
            TallySubject::Finding => " in the AI’s explanations",
        };
        let sources = select_plural(claim_count, "its source", "their sources");
        write!(formatter, "{matched_count} of {claim_count} {noun}{scope} matched to {sources}")?;
        if self.calculated_count > 0 {
            write!(formatter, " ({} calculated)", self.calculated_count)?;
        }

        let categories = [
            (
                self.missing_number_count,
                select_plural(self.missing_number_count, "figure not found", "figures not found"),
            ),
            (
                self.missing_quotation_count,
                select_plural(self.missing_quotation_count, "quotation not found", "quotations not found"),
            ),
            (self.contradicted_count, "contradicted"),
            (self.partly_supported_count, "partly supported"),
            (self.unsupported_count, "not supported"),
            (self.uncited_count, "with no source"),
            (self.unclear_count, "worth a look"),
            (self.reviewed_count, "checked by hand"),
            (self.repair_count, "corrected after checking"),
        ];
        for (count, label) in categories {
            if count > 0 {
                write!(formatter, "; {count} {label}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { original_text, repaired_text, reason } = self;
        write!(formatter, "Corrected: the answer first said “{original_text}”")?;
        if let Some(repaired_text) = repaired_text {
            write!(formatter, " and now says “{repaired_text}”")?;
        }
        if reason.is_empty() { Ok(()) } else { write!(formatter, " ({reason})") }
    }
}

/// The reason of a ruling that code gave or changed, formatted into `Judgement::reason`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum JudgementReason {
    #[error("This is in source {source_number}, which the statement does not cite.")]
    OtherSource { source_number: u32 },
    #[error("No independent source was found for it.")]
    NoIndependentSource,
}

fn select_plural(count: usize, singular: &'static str, plural: &'static str) -> &'static str {
    if count == 1 { singular } else { plural }
}
