//! The answer of Check mode. The model writes a section for each claim of the checked text: the claim as a heading, a
//! proposed ruling, and its findings. Each heading becomes a claim for the judge, whose ruling the user is shown.

use footnote_claim_check::{CheckContext, CheckedAnswer, check_answer, check_sentence};
use footnote_domain::{
    AnswerText, Block, CheckedClaim, Claim, Inline, JudgeLabel, Mode, collect_citations, normalize_whitespace,
    to_plain_text,
};
use itertools::Itertools;

use crate::checked_text::CheckedText;

const MAX_LISTED_SENTENCES: usize = 30;
/// The keywords that `prompts/check_text.txt` tells the model to write after each heading.
const RULING_KEYWORDS: [(JudgeLabel, &str); 3] = [
    (JudgeLabel::Supported, "Supported"),
    (JudgeLabel::Contradicted, "Contradicted"),
    (JudgeLabel::NoEvidence, "No evidence"),
];

/// Removes the numbering of headings, and moves each ruling keyword that follows a heading into a paragraph of its own,
/// whatever its emphasis or punctuation.
pub fn normalize_sections(markdown: &str) -> String {
    let mut output = String::new();
    let mut is_after_heading = false;
    let mut previous_number = 0;
    for line in markdown.lines() {
        if let Some((keyword, explanation)) = split_ruling_keyword(line).filter(|_| is_after_heading) {
            output.extend([keyword, "\n\n", explanation, "\n"]);
        // Any other number, as in "3. Oktober", is part of the claim.
        } else if let Some((number, heading)) =
            split_heading_number(line).filter(|(number, _)| [1, previous_number + 1].contains(number))
        {
            previous_number = number;
            output.extend([heading.as_str(), "\n"]);
        } else {
            output.extend([line, "\n"]);
        }
        is_after_heading = line.starts_with('#') || (is_after_heading && line.trim().is_empty());
    }
    output
}

/// Splits a heading such as `### 2. Text` or `### **Claim 2:** Text` into its number and the heading without it.
fn split_heading_number(line: &str) -> Option<(u32, String)> {
    let (marker, text) = line.split_once(' ').filter(|_| line.starts_with('#'))?;
    let text = text.replace("**", "");
    let (number, text) = text.trim_start().trim_prefix("Claim ").split_once(['.', ')', ':'])?;
    Some((number.parse().ok()?, format!("{marker} {}", text.strip_prefix(' ')?)))
}

/// Splits `line` into the canonical spelling of its leading keyword and the remaining text.
fn split_ruling_keyword(line: &str) -> Option<(&'static str, &str)> {
    let line = line.trim_start_matches(['*', '_', ' ']);
    RULING_KEYWORDS.iter().find_map(|&(_, keyword)| {
        let (prefix, explanation) = line.split_at_checked(keyword.len())?;
        let explanation = explanation.trim_start_matches(['*', '_', ' ', '.', ':', '—', '–', '-']);
        prefix.eq_ignore_ascii_case(keyword).then_some((keyword, explanation))
    })
}

fn parse_ruling(block: &Block) -> Option<JudgeLabel> {
    let Block::Paragraph { content } = block else { return None };
    let text = to_plain_text(content);
    RULING_KEYWORDS.iter().find(|(_, keyword)| text == *keyword).map(|(ruling, _)| *ruling)
}

/// A section runs from one heading to the next.
fn continues_section(_: &Block, next_block: &Block) -> bool {
    !matches!(next_block, Block::Heading { .. })
}

/// Checks the findings of `answer`, and makes each heading that has a ruling or a citation a claim, which cites the
/// independent sources of its section. Appends the sentences of `checked_text` that no heading covers.
pub fn check_sections(mut answer: Vec<Block>, context: &CheckContext, checked_text: &CheckedText) -> CheckedAnswer {
    // The headings are the text under test, so they are neither findings nor context for one.
    let heading_contents = list_heading_contents(&mut answer).map(std::mem::take).collect_vec();
    let CheckedAnswer { mut answer, mut claims } = check_answer(answer, context);
    for (content, original_content) in list_heading_contents(&mut answer).zip(heading_contents) {
        *content = original_content;
    }

    let mut claim_texts = Vec::new();
    for section in answer.chunk_by_mut(continues_section) {
        let citations = collect_citations(section);
        let [Block::Heading { content, .. }, body @ ..] = section else { continue };
        if citations.is_empty() && body.first().and_then(parse_ruling).is_none() {
            continue;
        }
        let text = normalize_whitespace(&to_plain_text(content));
        let independent_sources = citations.into_iter().filter(|number| checked_text.is_independent(*number, &text));
        let source_indexes = independent_sources.filter_map(context.get_source_index).collect_vec();
        let index = claims.len() as u32;
        claims.push(Claim { is_remark: false, ..check_sentence(&text, &source_indexes) });
        *content = vec![Inline::Claim { index, shows_warning: false, content: std::mem::take(content) }];
        claim_texts.push(text);
    }
    let sentences = checked_text.list_unchecked_sentences(&claim_texts);
    if !answer.is_empty() && !sentences.is_empty() {
        let listed_count = sentences.len().min(MAX_LISTED_SENTENCES);
        let label = AnswerText::UncheckedSentences { sentence_count: sentences.len(), listed_count };
        let items = sentences[..listed_count]
            .iter()
            .map(|sentence| vec![Block::Paragraph { content: vec![Inline::from_text(sentence)] }]);
        answer.extend([
            Block::Rule,
            build_label_paragraph(label, None),
            Block::List { start: None, items: items.collect() },
        ]);
    }
    CheckedAnswer { answer, claims }
}

/// Removes the list that [`check_sections`] appends. Unlike a list that a model or the user wrote, it has no claims.
pub fn remove_unchecked_sentences(answer: &mut Vec<Block>) {
    if let [.., Block::Rule, Block::Paragraph { content }, Block::List { .. }] = &answer[..]
        && matches!(content[..], [Inline::Strong { .. }])
    {
        answer.truncate(answer.len() - 3);
    }
}

fn list_heading_contents(answer: &mut [Block]) -> impl Iterator<Item = &mut Vec<Inline>> {
    answer.iter_mut().filter_map(|block| match block {
        Block::Heading { content, .. } => Some(content),
        _ => None,
    })
}

fn find_heading_claim(block: &Block) -> Option<u32> {
    let Block::Heading { content, .. } = block else { return None };
    let [Inline::Claim { index, .. }] = content[..] else { return None };
    Some(index)
}

/// Returns the indexes of the claims that are statements of the checked text. Outside Check mode there are none.
pub fn list_heading_claims(answer: &[Block], mode: Mode) -> Vec<u32> {
    answer.iter().filter(|_| mode == Mode::Check).filter_map(find_heading_claim).collect()
}

/// Returns `answer` as it is shown: with each proposed ruling replaced by the judge's, and a tally as its first
/// paragraph. This is not stored, so that Double-check can change it.
pub fn add_ruling_labels(answer: &[Block], claims: &[CheckedClaim]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut rulings = Vec::new();
    for section in answer.chunk_by(continues_section) {
        let Some(claim) = find_heading_claim(&section[0]).and_then(|index| claims.get(index as usize)) else {
            blocks.extend_from_slice(section);
            continue;
        };
        let proposed_ruling = section.get(1).and_then(parse_ruling);
        let (ruling, reason) = resolve_ruling(claim, proposed_ruling);
        rulings.push(ruling);
        blocks.extend([section[0].clone(), build_label_paragraph(select_label(ruling), reason)]);
        blocks.extend_from_slice(&section[if proposed_ruling.is_some() { 2 } else { 1 }..]);
    }
    let count_rulings = |label| rulings.iter().filter(|ruling| **ruling == label).count();
    let tally = AnswerText::RulingTally {
        supported_count: count_rulings(Some(JudgeLabel::Supported)),
        contradicted_count: count_rulings(Some(JudgeLabel::Contradicted)),
        no_evidence_count: count_rulings(Some(JudgeLabel::NoEvidence)),
        partly_supported_count: count_rulings(Some(JudgeLabel::Partly)),
        unjudged_count: count_rulings(None),
    };
    blocks.insert(0, build_label_paragraph(tally, None));
    blocks
}

/// Returns the ruling to show and its reason. A claim is supported only if the judge says so, its sources have its
/// figures, and the researching model did not find it contradicted.
fn resolve_ruling(
    checked_claim: &CheckedClaim,
    proposed_ruling: Option<JudgeLabel>,
) -> (Option<JudgeLabel>, Option<String>) {
    let CheckedClaim { claim, judgement, .. } = checked_claim;
    let dispute = (proposed_ruling == Some(JudgeLabel::Contradicted)).then(|| AnswerText::DisputedRuling.to_string());
    match judgement {
        None if claim.citations.is_empty() => (Some(JudgeLabel::NoEvidence), None),
        None => (None, dispute),
        Some(judgement) if judgement.label != JudgeLabel::Supported => {
            (Some(judgement.label), Some(judgement.reason.clone()).filter(|reason| !reason.is_empty()))
        }
        Some(_) if !claim.missing_values.is_empty() => (Some(JudgeLabel::NoEvidence), claim.reason.clone()),
        Some(_) if dispute.is_some() => (Some(JudgeLabel::Partly), dispute),
        Some(_) => (Some(JudgeLabel::Supported), None),
    }
}

fn select_label(ruling: Option<JudgeLabel>) -> AnswerText {
    match ruling {
        Some(JudgeLabel::Supported) => AnswerText::SupportedRuling,
        Some(JudgeLabel::Contradicted) => AnswerText::ContradictedRuling,
        Some(JudgeLabel::Partly) => AnswerText::PartlySupportedRuling,
        Some(JudgeLabel::NoEvidence) => AnswerText::NoEvidenceRuling,
        Some(JudgeLabel::NotAClaim) => AnswerText::NotAClaimRuling,
        None => AnswerText::MissingRuling,
    }
}

fn build_label_paragraph(label: AnswerText, reason: Option<String>) -> Block {
    let mut content = vec![Inline::Strong { content: vec![Inline::from_text(label.to_string())] }];
    content.extend(reason.map(|reason| Inline::from_text(format!(". {reason}"))));
    Block::Paragraph { content }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separates_a_keyword_only_directly_after_a_heading() {
        let markdown = "## Claim\n\n**supported** — it is so.\nSupported by others.";
        assert_eq!(normalize_sections(markdown), "## Claim\n\nSupported\n\nit is so.\nSupported by others.\n");
        assert_eq!(normalize_sections("# Claim\n日本語のテキスト"), "# Claim\n日本語のテキスト\n");
    }

    #[test]
    fn removes_only_numbers_that_count_the_headings() {
        let markdown = "### 1. A\n### **Claim 2:** B\n### 3.5 million came\n### 9. November 1989\n### 3) C\n1. Item";
        assert_eq!(
            normalize_sections(markdown),
            "### A\n### B\n### 3.5 million came\n### 9. November 1989\n### C\n1. Item\n"
        );
    }
}
