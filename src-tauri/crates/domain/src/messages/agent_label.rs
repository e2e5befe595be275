//! The texts other than errors and notices that the agent shows: activity lines, trace summaries and parts of answers.
//!
//! They are stored as plain strings. `thiserror` is used only to derive `Display`.

/// The live activity line of a running turn.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Activity {
    #[error("Thinking…")]
    Thinking,
    #[error("Writing…")]
    Writing,
    #[error("Correcting what the sources do not bear out…")]
    RepairingAnswer,
    #[error("Checking the meaning of each statement…")]
    CheckingMeaning,
    #[error("Checking the rest of the text: part {part_number} of {part_count}…")]
    CheckingTextPart { part_number: usize, part_count: usize },
    #[error("Summarising the conversation so far…")]
    SummarizingHistory,
    #[error("Planning…")]
    Planning,
    #[error("Looking for gaps…")]
    FindingGaps,
    #[error("Weighing approaches…")]
    RankingApproaches,
    #[error("Choosing columns…")]
    ChoosingColumns,
    #[error("Searching for “{query}”…")]
    Searching { query: String },
    #[error("Looking through the sources…")]
    SearchingSources,
    /// `page_count` counts web pages.
    #[error("Reading {}…", if *page_count == 1 { "a page".into() } else { format!("{page_count} pages") })]
    ReadingPages { page_count: usize },
    /// `page_count` counts the pages of one document.
    #[error("Reading page {parsed_pages} of {page_count}…")]
    ParsingPage { parsed_pages: u32, page_count: u32 },
    #[error(
        "Reading {name}{}{}…",
        if *file_count > 1 { format!(" (file {file_number} of {file_count})") } else { String::new() },
        if *page_count > 1 { format!(", page {parsed_pages} of {page_count}") } else { String::new() }
    )]
    ReadingFile { name: String, file_number: usize, file_count: usize, parsed_pages: u32, page_count: u32 },
    #[error("Recognising the text of {name}{}…", format_scan_progress(*done_count, *page_count))]
    RecognizingText { name: String, done_count: u32, page_count: u32 },
    #[error("Checking your files for changes…")]
    CheckingFiles,
    #[error("Indexing your files ({done_count} of {total_count})…")]
    IndexingFiles { done_count: u32, total_count: u32 },
    #[error("Calculating…")]
    Calculating,
    #[error("Looking up the weather…")]
    FetchingWeather,
    #[error("No answer from {provider}. Trying again in {seconds} s…")]
    RetryingModelCall { provider: String, seconds: u64 },
    #[error("No answer from the search engine. Trying again in {seconds} s…")]
    RetryingSearch { seconds: u64 },
}

/// The trace's summary of a tool call.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StepSummary {
    #[error("Searched for “{query}”")]
    WebSearch { query: String },
    /// `location` is a URL or a path.
    #[error("Read {location}")]
    ReadDocument { location: String },
    #[error("Looked through the sources for “{query}”")]
    SearchSources { query: String },
    #[error("Listed {path}")]
    ListDirectory { path: String },
    #[error("Asked to save {path}")]
    WriteFile { path: String },
    #[error("Looked in earlier research for “{query}”")]
    Recall { query: String },
    #[error("Remembered related research")]
    AutomaticRecall,
    #[error("Took a note")]
    TakeNote,
    #[error("Looked up the weather in {location}")]
    Weather { location: String },
    #[error("Calculated {expression}")]
    Calculate { expression: String },
    #[error("Worked out a date from {date}")]
    CalculateDate { date: String },
    #[error("Ran Python")]
    RunPython,
    #[error("Tried to use {tool_name}")]
    InvalidCall { tool_name: String },
}

/// The trace's summary of a model call outside the agent loop.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum CallPurpose {
    #[error("Summarised the conversation")]
    SummarizeHistory,
    #[error("Made a plan")]
    CreatePlan,
    #[error("Looked for gaps")]
    FindGaps,
    #[error("Weighed approaches")]
    RankApproaches,
    #[error("Proposed columns")]
    ProposeColumns,
    #[error("Checked the meaning")]
    CheckMeaning,
    #[error("Proposed corrections")]
    RepairSentences,
    #[error("Replayed a step")]
    ReplayStep,
    /// Scoring in an evaluation.
    #[error("Judged")]
    Judge,
}

/// Text that code, as opposed to a model, puts into an answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum AnswerText {
    // Quotes mode, and the fallback answer of a turn that reached a limit.
    #[error("Footnote found no passage that matches this question. Try other words, or fewer.")]
    NoMatchingPassage,
    #[error("Footnote found no passage that matches this question. This is how the text begins.")]
    OpeningPassagesInstead,
    #[error("No answer was written. These are the closest passages, word for word:")]
    ClosestPassagesInstead,

    // Check mode.
    #[error("✓ Supported")]
    SupportedRuling,
    #[error("✗ Contradicted")]
    ContradictedRuling,
    #[error("~ Partly supported")]
    PartlySupportedRuling,
    #[error("? No evidence")]
    NoEvidenceRuling,
    #[error("– Not a statement of fact")]
    NotAClaimRuling,
    #[error("? Meaning not checked")]
    MissingRuling,
    #[error("The AI that did the research found it contradicted.")]
    DisputedRuling,
    #[error(
        "{supported_count} supported, {contradicted_count} contradicted, {no_evidence_count} without evidence{}{}.",
        format_optional_count(*partly_supported_count, "partly supported"),
        format_optional_count(*unjudged_count, "not checked")
    )]
    RulingTally {
        supported_count: usize,
        contradicted_count: usize,
        no_evidence_count: usize,
        partly_supported_count: usize,
        unjudged_count: usize,
    },
    #[error(
        "Not checked: {sentence_count} of the text’s sentences. The AI saw no fact to check there, or stopped before \
         that point.{}",
        if listed_count < sentence_count { format!(" The first {listed_count}:") } else { String::new() }
    )]
    UncheckedSentences { sentence_count: usize, listed_count: usize },
}

fn format_optional_count(count: usize, label: &str) -> String {
    if count == 0 { String::new() } else { format!(", {count} {label}") }
}

/// The remark on an approach of Explore mode. `rationale` and `reason` are the model's text.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PlanRemark {
    #[error("{score} of 10. {rationale}")]
    Score { score: f32, rationale: String },
    #[error("It led nowhere: {reason}")]
    DeadEnd { reason: String },
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum AgentLabel {
    /// The site name of the attached user guide.
    #[error("Footnote’s user guide")]
    UserGuide,
    /// The name of recalled private text whose attachment is unknown.
    #[error("A file from an earlier conversation")]
    RecalledAttachment,
    /// One entry for several skipped files.
    #[error("{first_name} and {other_count} more")]
    FileGroup { first_name: String, other_count: usize },
    /// A problem of the whole attachment `name`, with its formatted `reason`.
    #[error("“{name}”: {reason}")]
    AttachmentProblem { name: String, reason: String },
    #[error("{page_count} scanned {} not been recognised yet.", if *page_count == 1 { "page has" } else { "pages have" })]
    PendingPages { page_count: usize },
    /// The columns of Table mode if the model proposes none.
    #[error("Name")]
    NameColumn,
    #[error("Details")]
    DetailsColumn,
    /// The logged output of an auxiliary model call that failed or was cancelled.
    #[error("It did not finish.")]
    UnfinishedCall,
}

fn format_scan_progress(done_count: u32, page_count: u32) -> String {
    if page_count > 1 { format!(", page {} of {page_count}", page_count.min(done_count + 1)) } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn omits_the_position_of_a_single_file_or_page() {
        let format_activity = |file_count, page_count| {
            Activity::ReadingFile { name: "a.pdf".into(), file_number: 1, file_count, parsed_pages: 2, page_count }
                .to_string()
        };
        assert_eq!(format_activity(1, 1), "Reading a.pdf…");
        assert_eq!(format_activity(3, 9), "Reading a.pdf (file 1 of 3), page 2 of 9…");
        assert_eq!(Activity::ReadingPages { page_count: 1 }.to_string(), "Reading a page…");
        assert_eq!(Activity::ReadingPages { page_count: 6 }.to_string(), "Reading 6 pages…");
    }
}
