//! Derives the `Turn` values that the front ends display from the event log.

use std::{collections::BTreeMap, ops::Range};

use footnote_agent::{TurnOutcome, add_ruling_labels, list_heading_claims};
use footnote_claim_check::{apply_review, apply_warning_policy, build_tally};
use footnote_domain::{
    AgentNotice, AnswerVersions, AppError, Attachment, CheckedClaim, Claim, Coverage, EgressRecord, EngineError,
    EngineNotice, Event, Judgement, LogEntry, Mode, Notice, OperandSource, Origin, Source, Taint, Tally, TallySubject,
    Turn, Usage, collect_answer_versions, collect_citations, collect_turn_taints, find_answer_versions, get_last_turn,
    split_turns,
};

use crate::{
    Result,
    corrections::{Corrections, apply_correction, collect_corrections},
};

/// The latest version of each source, keyed by source number.
type SourceMap<'a> = BTreeMap<u32, &'a Source>;

/// The data of the events that name their turn by index. A double-check can append these after later turns.
#[derive(Default)]
struct AuxiliaryResults<'a> {
    usages: Vec<Usage>,
    /// Pairs of a host and a description.
    requests: Vec<(&'a str, &'a str)>,
    versions: AnswerVersions<'a>,
    /// Why the latest run of the judge left claims without a judgement.
    judge_error: Option<&'a AppError>,
}

pub fn build_turns(log: &[LogEntry]) -> Vec<Turn> {
    let mut auxiliary_results_by_turn = collect_auxiliary_results(log);
    let corrections = collect_corrections(log);
    let mut known_sources = SourceMap::new();
    let mut turns = Vec::new();
    for (turn_index, entries) in (0..).zip(split_turns(log)) {
        known_sources.extend(list_shown_sources(entries).map(|source| (source.number, source)));
        let auxiliary_results = auxiliary_results_by_turn.remove(&turn_index).unwrap_or_default();
        turns.push(assemble_turn(turn_index, entries, &known_sources, &corrections, auxiliary_results));
    }
    turns
}

/// `turn_range` is the range of the turn's entries in `log`.
pub fn build_turn(log: &[LogEntry], turn_index: u32, turn_range: Range<usize>) -> Turn {
    let auxiliary_results = collect_auxiliary_results(log).remove(&turn_index).unwrap_or_default();
    let known_sources = list_shown_sources(&log[..turn_range.end]).map(|source| (source.number, source)).collect();
    assemble_turn(turn_index, &log[turn_range], &known_sources, &collect_corrections(log), auxiliary_results)
}

pub fn build_last_turn(log: &[LogEntry]) -> Turn {
    let turn_index = split_turns(log).count().saturating_sub(1);
    let start_index = log.len() - get_last_turn(log).len();
    build_turn(log, turn_index as u32, start_index..log.len())
}

/// Returns the last turn, which is still running, with the answer that is being judged. An amber warning of the rules is
/// left out, because the judge is about to replace it.
pub fn build_provisional_turn(log: &[LogEntry], outcome: TurnOutcome, judgements: &[Judgement]) -> Turn {
    let mut turn = Turn { answer: outcome.answer, ..build_last_turn(log) };
    let judgements = judgements.iter().map(|judgement| (judgement.claim_index, judgement)).collect();
    turn.claims = attach_judgements(&outcome.claims, &judgements);
    for checked_claim in turn.claims.iter_mut().filter(|checked_claim| checked_claim.judgement.is_none()) {
        checked_claim.warning.take_if(|warning| !warning.is_severe);
    }
    if !list_heading_claims(&turn.answer, turn.mode).is_empty() {
        turn.answer = add_ruling_labels(&turn.answer, &turn.claims);
    }
    turn
}

/// Returns the contents of the `TurnEnded` event among `entries`.
pub fn find_stored_outcome(entries: &[LogEntry]) -> Option<TurnOutcome> {
    entries.iter().find_map(|entry| match &entry.event {
        Event::TurnEnded { status, answer, claims, error } => {
            Some(TurnOutcome { status: *status, answer: answer.clone(), claims: claims.clone(), error: error.clone() })
        }
        _ => None,
    })
}

/// Returns the outcome of a finished turn with the current version of its answer. `None` if the turn has not ended.
pub fn find_current_outcome(log: &[LogEntry], turn_index: u32) -> Result<Option<TurnOutcome>> {
    let versions = find_answer_versions(log, turn_index);
    let version = versions.get_current();
    let outcome = find_stored_outcome(&log[find_turn_range(log, turn_index)?]);
    Ok(outcome.map(|outcome| TurnOutcome { answer: version.answer.into(), claims: version.claims.into(), ..outcome }))
}

/// Returns the range of the turn's entries in `log`, or `EngineError::TurnNotFound`.
pub fn find_turn_range(log: &[LogEntry], turn_index: u32) -> Result<Range<usize>> {
    let mut turn_lengths = split_turns(log).map(<[LogEntry]>::len);
    let start_index = turn_lengths.by_ref().take(turn_index as usize).sum();
    let length = turn_lengths.next().ok_or(EngineError::TurnNotFound)?;
    Ok(start_index..start_index + length)
}

pub fn find_turn_taint(log: &[LogEntry], turn_index: u32) -> Result<Taint> {
    Ok(collect_turn_taints(log).into_iter().nth(turn_index as usize).ok_or(EngineError::TurnNotFound)?)
}

/// Yields the source of every `SourceShown` event, so a source can occur more than once.
pub fn list_shown_sources(entries: &[LogEntry]) -> impl Iterator<Item = &Source> {
    entries.iter().filter_map(|entry| match &entry.event {
        Event::SourceShown { source, .. } => Some(source),
        _ => None,
    })
}

/// The result is keyed by turn index.
fn collect_auxiliary_results(log: &[LogEntry]) -> BTreeMap<u32, AuxiliaryResults<'_>> {
    let mut results_by_turn: BTreeMap<u32, AuxiliaryResults> = BTreeMap::new();
    for (turn_index, versions) in collect_answer_versions(log) {
        results_by_turn.entry(turn_index).or_default().versions = versions;
    }
    for entry in log {
        match &entry.event {
            Event::AuxiliaryCallFinished { turn_index, usage, .. } => {
                results_by_turn.entry(*turn_index).or_default().usages.push(*usage);
            }
            Event::RequestSent { host, description, turn_index: Some(turn_index) } => {
                results_by_turn.entry(*turn_index).or_default().requests.push((host, description));
            }
            Event::ClaimsJudged { turn_index, error, .. } => {
                results_by_turn.entry(*turn_index).or_default().judge_error = error.as_ref();
            }
            Event::AnswerEdited { turn_index, .. } => {
                results_by_turn.entry(*turn_index).or_default().judge_error = None
            }
            _ => {}
        }
    }
    results_by_turn
}

/// `known_sources` must include the sources of earlier turns, which this turn may cite.
fn assemble_turn(
    turn_index: u32,
    entries: &[LogEntry],
    known_sources: &SourceMap,
    corrections: &Corrections,
    auxiliary_results: AuxiliaryResults,
) -> Turn {
    let duration_ms = entries.last().map_or(0, |entry| entry.elapsed_ms);
    let mut turn = Turn { index: turn_index, duration_ms, ..Turn::default() };
    for entry in entries {
        apply_entry(&mut turn, entry);
    }
    apply_current_version(&mut turn, &auxiliary_results.versions);
    for (host, description) in auxiliary_results.requests {
        add_egress_record(&mut turn.egress, host, description);
    }
    turn.cited_numbers = collect_cited_numbers(&turn);
    turn.sources = collect_turn_sources(&turn, entries, known_sources);
    turn.sources.iter_mut().for_each(|source| apply_correction(source, corrections));
    turn.notices =
        collect_notices(&turn, entries, auxiliary_results.judge_error).iter().map(Notice::to_string).collect();
    let heading_claims = list_heading_claims(&turn.answer, turn.mode);
    let own_claims =
        (0..).zip(&turn.claims).filter(|(index, _)| !heading_claims.contains(index)).map(|(_, claim)| claim);
    let subject = if turn.mode == Mode::Check { TallySubject::Finding } else { TallySubject::Statement };
    let tally = build_tally(own_claims, subject).map(|tally| Tally { repair_count: turn.repairs.len(), ..tally });
    let tally = tally.filter(|tally| match turn.mode {
        Mode::Quotes => turn.is_edited,
        // The answer opens with its own count of rulings, which a clean tally of the findings would seem to contradict.
        Mode::Check => !tally.is_clean(),
        _ => true,
    });
    turn.tally = tally.map(|tally| tally.to_string());
    if !heading_claims.is_empty() {
        turn.answer = add_ruling_labels(&turn.answer, &turn.claims);
    }
    // An auxiliary call among `entries` may belong to another turn, so those are taken from `auxiliary_results`.
    let main_usages = entries
        .iter()
        .filter(|entry| !matches!(entry.event, Event::AuxiliaryCallFinished { .. }))
        .filter_map(|entry| entry.event.get_usage());
    turn.usage = auxiliary_results.usages.into_iter().chain(main_usages).sum();
    turn.tables = footnote_export::analyze_tables(&turn);
    turn
}

fn apply_entry(turn: &mut Turn, entry: &LogEntry) {
    match &entry.event {
        Event::TurnStarted { question, started_at, mode, attachments, is_web_enabled, .. } => {
            turn.question = question.clone();
            turn.started_at = *started_at;
            turn.mode = *mode;
            turn.is_web_enabled = *is_web_enabled;
            turn.attachment_names = attachments.iter().map(Attachment::get_display_name).collect();
        }
        Event::ContextStarted { model, .. } => turn.model = Some(model.clone()),
        Event::Notice { notice: Notice::Agent(AgentNotice::PrivateTextWithheld { .. }) } => {
            turn.has_withheld_text = true
        }
        Event::PlanUpdated { items } => turn.plan = items.clone(),
        Event::NoteTaken { note } if turn.notes.iter().all(|earlier_note| earlier_note.finding != note.finding) => {
            turn.notes.push(note.clone());
        }
        Event::GuidanceReceived { text } => turn.guidance.push(text.clone()),
        Event::FollowUpsSuggested { questions } => turn.follow_ups = questions.clone(),
        Event::AnswerRevised { repairs, .. } => turn.repairs.extend_from_slice(repairs),
        Event::StructuredAnswerAdded { data } => turn.data = Some(data.clone()),
        Event::RequestSent { host, description, turn_index: None } => {
            add_egress_record(&mut turn.egress, host, description)
        }
        Event::SourceFailed { failed_source } => {
            turn.failed_sources.retain(|earlier_failure| earlier_failure.url != failed_source.url);
            turn.failed_sources.push(failed_source.clone());
        }
        // Reading a page clears its earlier failure. Neither a search snippet nor the snapshot of a missing file does.
        Event::SourceShown { source, .. } if source.coverage != Coverage::Snippet && source.url.scheme() != "file" => {
            turn.failed_sources.retain(|failed_source| failed_source.url != source.url);
        }
        Event::TurnEnded { status, error, .. } => {
            turn.status = *status;
            turn.error = error.clone();
            turn.duration_ms = entry.elapsed_ms;
        }
        _ => {}
    }
}

fn apply_current_version(turn: &mut Turn, versions: &AnswerVersions) {
    let version = versions.get_current();
    turn.answer = version.answer.into();
    turn.is_edited = versions.is_edited();
    turn.claims = attach_judgements(version.claims, &version.judgements);
    for (claim_index, checked_claim) in (0..).zip(&mut turn.claims) {
        checked_claim.is_edited = version.edited_claim_indexes.contains(&claim_index);
        if let Some(review) = version.reviews.get(&claim_index) {
            apply_review(checked_claim, review);
        }
    }
    if turn.is_edited {
        turn.repairs
            .retain(|repair| version.claims.iter().any(|claim| repair.repaired_text.as_ref() == Some(&claim.text)));
    }
}

fn attach_judgements(claims: &[Claim], judgements: &BTreeMap<u32, &Judgement>) -> Vec<CheckedClaim> {
    let attach_judgement =
        |(index, claim): (u32, &Claim)| apply_warning_policy(claim.clone(), judgements.get(&index).copied().cloned());
    (0..).zip(claims).map(attach_judgement).collect()
}

/// Keeps one record per host, without duplicate descriptions.
fn add_egress_record(records: &mut Vec<EgressRecord>, host: &str, description: &str) {
    let description = description.to_owned();
    match records.iter_mut().find(|record| record.host == host) {
        Some(record) if record.descriptions.contains(&description) => {}
        Some(record) => record.descriptions.push(description),
        None => records.push(EgressRecord { host: host.into(), descriptions: vec![description] }),
    }
}

/// Returns the source numbers that the answer cites, followed by those of the operands of its calculations and of
/// the lines that the judge named.
fn collect_cited_numbers(turn: &Turn) -> Vec<u32> {
    let mut cited_numbers = collect_citations(&turn.answer);
    let calculation_steps = turn.claims.iter().flat_map(|checked_claim| &checked_claim.claim.calculation_steps);
    for operand in calculation_steps.flat_map(|step| &step.inputs) {
        if let OperandSource::Source { evidence } = &operand.source
            && !cited_numbers.contains(&evidence.source_number)
        {
            cited_numbers.push(evidence.source_number);
        }
    }
    let judgements = turn.claims.iter().filter_map(|checked_claim| checked_claim.judgement.as_ref());
    for evidence in judgements.flat_map(|judgement| judgement.evidence.iter().chain(&judgement.further_evidence)) {
        if !cited_numbers.contains(&evidence.source_number) {
            cited_numbers.push(evidence.source_number);
        }
    }
    cited_numbers
}

/// Returns the sources that the turn showed, cited or took a note from, ordered by number.
fn collect_turn_sources(turn: &Turn, entries: &[LogEntry], known_sources: &SourceMap) -> Vec<Source> {
    let source_numbers = list_shown_sources(entries)
        .map(|source| source.number)
        .chain(turn.cited_numbers.iter().copied())
        .chain(turn.notes.iter().map(|note| note.evidence.source_number));
    let sources: SourceMap = source_numbers.filter_map(|number| Some((number, *known_sources.get(&number)?))).collect();
    sources.into_values().cloned().collect()
}

/// Returns the recorded notices without duplicates, followed by one for each cited source that has been retracted or
/// is an archived copy, and one for `judge_error` while any claim has no judgement.
fn collect_notices(turn: &Turn, entries: &[LogEntry], judge_error: Option<&AppError>) -> Vec<Notice> {
    let mut notices = Vec::new();
    for entry in entries {
        if let Event::Notice { notice } = &entry.event
            && !notices.contains(notice)
        {
            notices.push(notice.clone());
        }
    }
    for source in turn.sources.iter().filter(|source| turn.cited_numbers.contains(&source.number)) {
        if let Origin::Archive { date } = source.origin {
            notices.push(Notice::Engine(EngineNotice::SourceArchived { source_number: source.number, date }));
        }
        if source.publication.is_retracted {
            notices.push(Notice::Engine(EngineNotice::SourceRetracted { source_number: source.number }));
        }
    }
    let unjudged_count = turn.claims.iter().filter(|checked_claim| checked_claim.judgement.is_none()).count();
    if let Some(cause) = judge_error.filter(|_| unjudged_count > 0) {
        let is_partial = unjudged_count < turn.claims.len();
        notices.push(AgentNotice::MeaningNotChecked { is_partial, cause: cause.clone() }.into());
    }
    notices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deduplicates_notices_in_log_order() {
        let about_me_notice = Notice::Engine(EngineNotice::AboutMeUpdated);
        let error_notice = Notice::Error(EngineError::AboutMeTooLong.into());
        let log = [&about_me_notice, &error_notice, &about_me_notice].map(|notice| LogEntry {
            elapsed_ms: 0,
            agent_id: 0,
            event: Event::Notice { notice: notice.clone() },
        });
        assert_eq!(build_last_turn(&log).notices, [about_me_notice.to_string(), error_notice.to_string()]);
    }
}
