//! Checks the user's version of an answer by the rules, and carries the results of unchanged claims over to it.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::Hash,
    sync::Arc,
};

use footnote_claim_check::{CheckedAnswer, build_evidence, check_answer};
use footnote_domain::{
    AnswerContent, AnswerEdit, AnswerVersion, AnswerVersions, AppError, Block, CitedPassage, Claim, EditError, Event,
    Inline, Judgement, LogEntry, Mode, SiteRules, Status, collect_citations, get_last_turn, visit_inlines,
};
use footnote_markdown::{SourceResolver, normalize_answer, parse_markdown, remove_claims};
use footnote_sources::SourceRegistry;
use itertools::Itertools;

use crate::{
    answer_check::AnswerChecker,
    check_mode::{check_sections, normalize_sections, remove_unchecked_sentences},
    checked_text::CheckedText,
    event_sink::{EventSink, SinkLog},
    judge::ClaimInput,
    outcome::TurnOutcome,
};

/// The new version of an answer.
pub enum EditInput {
    Content(AnswerContent),
    Markdown(String),
    /// The answer as it was before any edit.
    Original,
}

/// Returns what the editor shows of `version`, the answer of a turn in `mode`.
pub fn build_answer_content(version: &AnswerVersion, mode: Mode) -> AnswerContent {
    let mut blocks = version.answer.to_vec();
    if mode == Mode::Check {
        remove_unchecked_sentences(&mut blocks);
    }
    AnswerContent { blocks: remove_claims(blocks), passages: version.passages.into() }
}

/// Checks `input` as a new version of the answer of the last turn in the log of `sink`. `sink` must be a temporary copy,
/// because events are recorded in it.
pub fn check_edit(
    sink: Arc<dyn EventSink>,
    versions: &AnswerVersions,
    input: EditInput,
) -> Result<AnswerEdit, AppError> {
    let (mode, question) = sink.read_log(find_mode_and_question);
    let sources = SourceRegistry::new(SinkLog(sink.clone()), SiteRules::default());
    let original_content = build_answer_content(&versions.original, mode);
    let AnswerContent { blocks, passages } = match input {
        EditInput::Content(content) => validate_content(content, &versions.original, &sources)?,
        EditInput::Markdown(markdown) => {
            let markdown = if mode == Mode::Check { normalize_sections(&markdown) } else { markdown };
            AnswerContent { blocks: remove_claims(parse_markdown(&markdown, &sources)), passages: Vec::new() }
        }
        EditInput::Original => original_content.clone(),
    };
    if blocks.is_empty() {
        return Err(EditError::EmptyAnswer.into());
    }
    if passages.is_empty() && blocks == original_content.blocks {
        let AnswerVersion { answer, claims, .. } = versions.original;
        let edit = AnswerEdit { answer: answer.into(), claims: claims.into(), ..AnswerEdit::default() };
        return Ok(carry_results(edit, versions, mode));
    }

    // Of a long document only the shown spans are indexed, and the user can select others.
    for CitedPassage { evidence, .. } in &passages {
        let source = sources.get_source(evidence.source_number);
        if let Some(source) = source.filter(|source| source.snapshot_id == evidence.snapshot_id) {
            sink.record_event(Event::SourceShown { source, shown_spans: vec![evidence.span.clone()] });
        }
    }
    let checker = AnswerChecker { sink: &*sink, sources: &sources, checked_question: None };
    let check_blocks = |blocks| {
        checker.run_check(|context| match mode {
            Mode::Check => check_sections(blocks, context, &CheckedText::new(&question, &sources)),
            _ => check_answer(blocks, context),
        })
    };
    let CheckedAnswer { answer, mut claims } = check_blocks(blocks);
    add_selected_evidence(&answer, &mut claims, &passages);

    let mut edit = AnswerEdit { answer, claims, passages, ..AnswerEdit::default() };
    // Quotes mode stores a passage as one claim, and format 1 a table row, so their claims are split again for comparison.
    let split_original =
        (mode == Mode::Quotes || sink.read_log(is_format_1_turn)).then(|| check_blocks(original_content.blocks));
    let original_version = split_original.as_ref().map_or_else(
        || versions.original.clone(),
        |CheckedAnswer { answer, claims }| AnswerVersion { answer, claims, ..AnswerVersion::default() },
    );
    let original_indexes = ClaimMatcher::new(&edit, mode).match_claims(&original_version);
    edit.edited_claim_indexes = (0..)
        .zip(original_indexes)
        .filter(|(_, original_index)| original_index.is_none())
        .map(|(index, _)| index)
        .collect();
    Ok(carry_results(edit, versions, mode))
}

/// Every turn of a later format has a `PrivateTextAdmitted` event.
fn is_format_1_turn(log: &[LogEntry]) -> bool {
    !get_last_turn(log).iter().any(|entry| matches!(entry.event, Event::PrivateTextAdmitted { .. }))
}

fn find_mode_and_question(log: &[LogEntry]) -> (Mode, String) {
    match get_last_turn(log).first().map(|entry| &entry.event) {
        Some(Event::TurnStarted { mode, question, .. }) => (*mode, question.clone()),
        _ => Default::default(),
    }
}

/// Normalizes `content`, and rebuilds its passages from the snapshots. Fails if it cites a source that the turn cannot use.
fn validate_content(
    content: AnswerContent,
    original: &AnswerVersion,
    sources: &SourceRegistry,
) -> Result<AnswerContent, AppError> {
    let mut original_urls = HashSet::new();
    visit_inlines(original.answer, &mut |inline| {
        if let Inline::Link { url, .. } = inline {
            original_urls.insert(url.as_str());
        }
    });
    let is_known_url = |url: &str| {
        original_urls.contains(url)
            || url
                .parse()
                .ok()
                .and_then(|url| sources.find_linked_url(&url))
                .is_some_and(|linked| linked.as_str() == url)
    };
    let blocks = normalize_answer(content.blocks, &is_known_url);
    if let Some(source_number) = collect_citations(&blocks).into_iter().find(|number| !sources.is_source(*number)) {
        return Err(EditError::UnknownSource { source_number }.into());
    }

    let citations = list_citations(&blocks);
    let passages = content.passages.into_iter().filter_map(|CitedPassage { citation_index, evidence }| {
        let (source_number, _) = *citations.get(citation_index as usize)?;
        let (source, document) = sources.load_source_with_document(source_number)?;
        let is_valid = evidence.snapshot_id == source.snapshot_id && document.text.get(evidence.span.clone()).is_some();
        is_valid.then(|| CitedPassage {
            citation_index,
            evidence: build_evidence(source_number, source.snapshot_id, &document, evidence.span),
        })
    });
    Ok(AnswerContent { passages: passages.collect(), blocks })
}

/// Returns the source number of each citation in document order, with the index of the claim that contains it.
fn list_citations(blocks: &[Block]) -> Vec<(u32, Option<u32>)> {
    let mut citations = Vec::new();
    // The traversal is pre-order, so the citations of a claim are the next ones after its node.
    let mut pending_claim_indexes = Vec::new();
    visit_inlines(blocks, &mut |inline| match inline {
        Inline::Claim { index, content, .. } => {
            let citation_count = list_citations(&[Block::Paragraph { content: content.clone() }]).len();
            pending_claim_indexes = vec![*index; citation_count];
        }
        Inline::Citation { source_number } => citations.push((*source_number, pending_claim_indexes.pop())),
        _ => {}
    });
    citations
}

/// Yields each of `passages` whose citation is in a claim of `answer`, with the index of that claim.
fn assign_passages<'a>(
    answer: &[Block],
    passages: &'a [CitedPassage],
) -> impl Iterator<Item = (usize, &'a CitedPassage)> + use<'a> {
    let citations = if passages.is_empty() { Vec::new() } else { list_citations(answer) };
    passages
        .iter()
        .filter_map(move |passage| Some((citations.get(passage.citation_index as usize)?.1? as usize, passage)))
}

/// Makes each selected passage the first evidence of its claim, in place of the matched passages that it overlaps.
fn add_selected_evidence(answer: &[Block], claims: &mut [Claim], passages: &[CitedPassage]) {
    for (claim_index, CitedPassage { evidence: selected, .. }) in assign_passages(answer, passages) {
        let evidence = &mut claims[claim_index].evidence;
        evidence.retain(|matched| {
            matched.snapshot_id != selected.snapshot_id
                || matched.span.end <= selected.span.start
                || selected.span.end <= matched.span.start
        });
        evidence.insert(0, selected.clone());
    }
}

/// Gives each claim of `edit` the latest judgement that it had in any version, and its review in the current version.
fn carry_results(mut edit: AnswerEdit, versions: &AnswerVersions, mode: Mode) -> AnswerEdit {
    let matcher = ClaimMatcher::new(&edit, mode);
    let current_version = versions.get_current();
    for ((claim_index, claim), previous_index) in (0..).zip(&edit.claims).zip(matcher.match_claims(current_version)) {
        // Other edits can make a figure of an unchanged sentence a new fault, such as a total whose parts changed.
        if let Some(previous_index) = previous_index
            && let Some(review) = current_version.reviews.get(&previous_index)
            && current_version.claims[previous_index as usize].missing_values == claim.missing_values
        {
            edit.reviews.push((claim_index, (*review).clone()));
        }
    }

    let mut judgements: Vec<Option<&Judgement>> = vec![None; edit.claims.len()];
    for version in versions.edits.iter().rev().chain([&versions.original]) {
        if judgements.iter().all(Option::is_some) {
            break;
        }
        for (judgement, earlier_index) in judgements.iter_mut().zip(matcher.match_claims(version)) {
            *judgement = judgement.or_else(|| version.judgements.get(&earlier_index?).copied());
        }
    }
    let judgements = (0..).zip(judgements);
    edit.judgements = judgements
        .filter_map(|(claim_index, judgement)| Some(Judgement { claim_index, ..judgement?.clone() }))
        .collect();
    edit
}

/// What makes a claim the same in two versions of an answer.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ClaimKey {
    text: String,
    citations: Vec<u32>,
    /// The snapshot id and start offset of each passage that the user selected for it.
    selected_offsets: Vec<(u32, usize)>,
}

/// Finds the claims of one version of an answer in other versions.
struct ClaimMatcher {
    mode: Mode,
    /// The key and the context of each claim.
    claims: Vec<(ClaimKey, [String; 2])>,
}

impl ClaimMatcher {
    fn new(edit: &AnswerEdit, mode: Mode) -> Self {
        Self { mode, claims: list_claim_keys(&edit.answer, &edit.claims, &edit.passages, mode) }
    }

    /// Returns the index in `version` of each claim. A sentence that occurs several times is first matched by its context.
    fn match_claims(&self, version: &AnswerVersion) -> Vec<Option<u32>> {
        let other_claims = list_claim_keys(version.answer, version.claims, version.passages, self.mode);
        let mut matches = vec![None; self.claims.len()];
        extend_matches(&mut matches, &self.claims, &other_claims, |claim| claim);
        extend_matches(&mut matches, &self.claims, &other_claims, |(key, _)| key);
        matches
    }
}

fn list_claim_keys(
    answer: &[Block],
    claims: &[Claim],
    passages: &[CitedPassage],
    mode: Mode,
) -> Vec<(ClaimKey, [String; 2])> {
    let outcome = TurnOutcome { status: Status::Answered, answer: answer.into(), claims: claims.into(), error: None };
    let inputs = ClaimInput::list_for_outcome(&outcome, mode).into_iter();
    let mut keys = inputs
        .map(|ClaimInput { text, citations, context, .. }| {
            (ClaimKey { text, citations, selected_offsets: Vec::new() }, [context.section, context.previous_sentence])
        })
        .collect_vec();
    for (claim_index, CitedPassage { evidence, .. }) in assign_passages(answer, passages) {
        if let Some((key, _)) = keys.get_mut(claim_index) {
            key.selected_offsets.push((evidence.snapshot_id, evidence.span.start));
        }
    }
    keys
}

/// Pairs the unmatched items of `left` with the unused items of `right` that have an equal key, in order. `matches` holds
/// an index into `right` for each item of `left`.
fn extend_matches<T, K: Hash + Eq>(matches: &mut [Option<u32>], left: &[T], right: &[T], get_key: fn(&T) -> &K) {
    let used_indexes: HashSet<u32> = matches.iter().flatten().copied().collect();
    let mut indexes_by_key: HashMap<&K, VecDeque<u32>> = HashMap::new();
    for (index, item) in (0..).zip(right).filter(|(index, _)| !used_indexes.contains(index)) {
        indexes_by_key.entry(get_key(item)).or_default().push_back(index);
    }
    for (matched_index, item) in matches.iter_mut().zip(left).filter(|(matched_index, _)| matched_index.is_none()) {
        *matched_index = indexes_by_key.get_mut(get_key(item)).and_then(VecDeque::pop_front);
    }
}
