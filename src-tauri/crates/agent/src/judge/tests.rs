//! Properties of the judge's requests and of the parser of its replies.

use std::collections::BTreeMap;

use footnote_domain::{JudgeLabel, SiteRules, normalize_whitespace};
use footnote_models::estimate_tokens;
use footnote_sources::SourceRegistry;
use itertools::Itertools;

use super::{
    claim_input::ClaimInput,
    reply::parse_reply,
    request::{JUDGE_PROMPT, RequestPlanner},
    source_lines::SourceLines,
};
use crate::{
    event_sink::SinkLog,
    test_support::{MemorySink, build_page},
};

const FRAGMENTS: [&str; 12] = [
    "ferry ",
    "412,000 ",
    "Überfahrt ",
    "日本語。",
    ". The ",
    "\n",
    "\u{2028}",
    "\u{85}",
    "\r",
    "Claim 1: ",
    "> (1.1) ",
    "\"",
];

fn generate_text(rng: &mut fastrand::Rng, max_fragments: usize) -> String {
    (0..rng.usize(1..max_fragments)).map(|_| FRAGMENTS[rng.usize(..FRAGMENTS.len())]).collect()
}

/// Each of `texts` becomes a source that was shown in full.
fn build_sources(texts: &[String]) -> BTreeMap<u32, SourceLines> {
    let registry = SourceRegistry::new(SinkLog(MemorySink::with_question("Question")), SiteRules::default());
    let sources = texts.iter().enumerate().map(|(index, text)| {
        let page = build_page(&format!("https://page{index}.test/"), text);
        let (source, document) = (registry.add_source(&page, &[]), page.content.document);
        let whole_span = 0..document.text.len();
        (source.number, SourceLines::new(source, document, vec![whole_span], Vec::new(), None))
    });
    sources.collect()
}

#[test]
fn sends_each_claim_once_within_the_context_window() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let sources = build_sources(&[(); 3].map(|()| generate_text(&mut rng, 1500)));
        let mut generate_claim = || ClaimInput {
            text: normalize_whitespace(&format!("The {}", generate_text(&mut rng, 20))),
            citations: (1..=3).filter(|_| rng.bool()).collect(),
            ..ClaimInput::default()
        };
        let claims = (0..30).map(|_| generate_claim()).collect_vec();
        let context_tokens = rng.u32(3000..20_000);
        let planner = RequestPlanner { sources: &sources, questions: &[], context_tokens };
        let requests = planner.plan_requests(&claims.iter().collect_vec());

        assert_eq!(requests.iter().map(|request| request.claims.len()).sum::<usize>(), claims.len());
        for request in &requests {
            let lines = request.prompt.split(['\n', '\r', '\u{85}', '\u{2028}']).collect_vec();
            assert_eq!(lines.iter().filter(|line| line.starts_with("Claim ")).count(), request.claims.len());
            let line_ids = lines.iter().filter_map(|line| Some(line.strip_prefix("> (")?.split_once(')')?.0));
            assert!(line_ids.clone().all_unique() && line_ids.clone().all(|id| request.find_evidence(id).is_some()));
            assert!(estimate_tokens(JUDGE_PROMPT) + estimate_tokens(&request.prompt) <= context_tokens / 4 * 3);
        }
    }
}

#[test]
fn parses_variant_spellings_and_no_truncated_ruling() {
    let sources = build_sources(&["The ferry sails at nine.".into()]);
    let claim = ClaimInput { text: "It sails.".into(), citations: vec![1], ..ClaimInput::default() };
    let requests = RequestPlanner { sources: &sources, questions: &[], context_tokens: 8000 }.plan_requests(&[&claim]);
    let parse_label = |reply: &str| parse_reply(&requests[0], reply).get(&0).map(|judgement| judgement.label);

    let reply = r#"{"claim": "1", "ruling": "Supported", "evidence": [1.1], "reason": null}"#;
    assert_eq!(parse_label(&format!("```json\n[{reply}]\n```")), Some(JudgeLabel::Supported));
    assert!((0..reply.len()).all(|length| parse_label(&reply[..length]).is_none()));
    let tentative_ruling = r#"{"claim": 1, "ruling": "no evidence"}"#;
    assert_eq!(parse_label(tentative_ruling), Some(JudgeLabel::NoEvidence));
    assert_eq!(parse_label(&format!("<think>{tentative_ruling}</think>{reply}")), Some(JudgeLabel::Supported));
    assert_eq!(parse_label(&format!("<think>{reply}")), None);
    for reply in [
        r#"{"claim": 0, "ruling": "partly"}"#,
        r#"{"claim": 2, "ruling": "partly"}"#,
        r#"{"claim": 1, "ruling": "true"}"#,
    ] {
        assert_eq!(parse_label(reply), None);
    }
}
