use std::sync::Arc;

use footnote_domain::{
    Attachment, ConsentGrant, ContentHash, ErrorCode, Event, Provenance, Taint, TurnInput, list_scoped_turns,
    list_usable_attachments,
};
use parking_lot::Mutex;

use super::{ConsentConfig, ConsentStore};
use crate::{
    agent_context::AgentContext,
    config::TurnConfig,
    event_sink::EventSink,
    model_roles::ModelRoles,
    test_support::{MemorySink, create_agent, create_config, create_model, parse_test_url},
    user_input::UserInput,
};

#[derive(Default)]
struct MemoryConsent(Mutex<Vec<ConsentGrant>>);

impl ConsentStore for MemoryConsent {
    fn has_grant(&self, attachment_id: ContentHash, host: &str) -> bool {
        self.0.lock().iter().any(|grant| grant.attachment_id == attachment_id && grant.host == host)
    }

    fn add_grant(&self, grant: ConsentGrant) {
        self.0.lock().push(grant);
    }

    fn find_attachment(&self, _: &str, _: ContentHash) -> Option<Attachment> {
        Some(build_attachment("diary.txt"))
    }
}

fn build_attachment(name: &str) -> Attachment {
    Attachment::Path { url: parse_test_url(&format!("file:///{name}")) }
}

#[derive(Default)]
struct Fixture {
    sink: Arc<MemorySink>,
    store: Arc<MemoryConsent>,
    should_review_refusals: bool,
}

impl Fixture {
    /// Starts a turn with a remote model, in which the user gives the reply `is_allowed` to each consent request.
    async fn start_turn(&self, question: &str, file_names: &[&str], is_allowed: bool) -> AgentContext {
        self.sink.start_turn(question, file_names.iter().map(|name| build_attachment(name)).collect());
        let user_input = Arc::new(UserInput::new(true));
        *self.sink.automatic_reply.lock() = Some((user_input.clone(), TurnInput::Reply(is_allowed.then(Vec::new))));
        let config = TurnConfig {
            models: Some(Arc::new(ModelRoles::new(create_model("model", 100_000), None, None))),
            consent: ConsentConfig {
                store: Some(self.store.clone()),
                can_ask: true,
                should_review_refusals: self.should_review_refusals,
            },
            user_input,
            ..create_config(Vec::new())
        };
        let agent = create_agent(&self.sink, config);
        agent.turn.admit_private_text().await;
        agent
    }

    fn list_usable_names(&self) -> Vec<String> {
        list_usable_attachments(&self.sink.log.lock()).into_iter().map(Attachment::get_display_name).collect()
    }

    fn list_withheld_flags(&self) -> Vec<bool> {
        list_scoped_turns(&self.sink.log.lock()).iter().map(|turn| turn.is_withheld).collect()
    }
}

async fn find_model_error_code(agent: &AgentContext) -> Option<ErrorCode> {
    let model = agent.turn.get_models().get_primary();
    agent.turn.gate.authorize_model(&model).await.err().map(|error| error.get_code())
}

#[tokio::test]
async fn withholds_a_refused_file_until_it_is_attached_again() {
    let fixture = Fixture::default();
    let agent = fixture.start_turn("first", &["will.txt"], false).await;
    assert_eq!(find_model_error_code(&agent).await, None);
    fixture.start_turn("second", &["lease.txt"], true).await;
    assert_eq!(fixture.list_usable_names(), ["lease.txt"]);
    fixture.start_turn("third", &["will.txt"], true).await;
    assert_eq!(fixture.list_usable_names(), ["will.txt", "lease.txt"]);
}

#[tokio::test]
async fn keeps_a_reviewed_refusal_until_the_user_accepts() {
    let mut fixture = Fixture::default();
    fixture.start_turn("first", &["will.txt"], false).await;
    let host = fixture
        .sink
        .collect_events(|event| match event {
            Event::ConsentRefused { host, .. } => Some(host.clone()),
            _ => None,
        })
        .remove(0);
    // A grant from another conversation does not replace the user's reply.
    let attachment_id = build_attachment("will.txt").compute_id();
    fixture.store.add_grant(ConsentGrant { attachment_name: "will.txt".into(), attachment_id, host });

    for (should_review_refusals, is_allowed, expected_count) in
        [(true, false, 0), (false, true, 0), (true, true, 1), (false, false, 1)]
    {
        fixture.should_review_refusals = should_review_refusals;
        let agent = fixture.start_turn("next", &[], is_allowed).await;
        assert_eq!(find_model_error_code(&agent).await, None);
        assert_eq!(fixture.list_usable_names().len(), expected_count, "{should_review_refusals} {is_allowed}");
    }
}

#[tokio::test]
async fn withholds_the_turns_that_used_a_removed_file() {
    let fixture = Fixture::default();
    fixture.start_turn("public", &[], true).await;
    fixture.start_turn("private", &["will.txt"], true).await;
    fixture.start_turn("derived", &[], true).await;
    fixture.sink.record_event(Event::AttachmentRemoved { attachment_id: build_attachment("will.txt").compute_id() });
    let agent = fixture.start_turn("last", &[], true).await;
    assert_eq!(fixture.list_withheld_flags(), [false, true, true, false]);
    assert!(!agent.turn.gate.has_private_text());
}

#[tokio::test]
async fn treats_every_format_1_turn_after_an_attachment_as_private() {
    let fixture = Fixture::default();
    fixture.sink.start_turn("public", Vec::new());
    fixture.sink.start_turn("private", vec![build_attachment("will.txt")]);
    fixture.sink.start_turn("derived", Vec::new());
    fixture.start_turn("last", &[], false).await;
    assert_eq!(fixture.list_withheld_flags(), [false, true, true, false]);
}

#[tokio::test]
async fn rejects_the_next_call_after_a_withdrawal_during_the_turn() {
    let fixture = Fixture::default();
    let agent = fixture.start_turn("first", &["will.txt"], true).await;
    assert_eq!(find_model_error_code(&agent).await, None);
    fixture.store.0.lock().clear();
    fixture.sink.automatic_reply.lock().as_mut().unwrap().1 = TurnInput::Reply(None);
    assert_eq!(find_model_error_code(&agent).await, Some(ErrorCode::NoConsent));
}

#[tokio::test]
async fn rejects_a_question_that_a_withheld_turn_suggested() {
    let fixture = Fixture::default();
    fixture.start_turn("first", &["will.txt"], true).await;
    fixture.sink.record_event(Event::FollowUpsSuggested { questions: vec!["Who is Ada?".into()] });
    fixture.store.0.lock().clear();
    let agent = fixture.start_turn("Who is Ada?", &[], false).await;
    assert_eq!(find_model_error_code(&agent).await, Some(ErrorCode::NoConsent));
}

#[tokio::test]
async fn omits_the_name_of_a_withheld_recalled_file_from_the_log() {
    let fixture = Fixture::default();
    let agent = fixture.start_turn("first", &[], false).await;
    let taint = Taint::from_iter([Provenance::from(&build_attachment("diary.txt"))]).into_recalled("earlier");
    assert!(!agent.turn.gate.admit_recalled_text(taint, agent.turn.find_primary_model().as_deref()).await);
    assert_eq!(fixture.sink.count_events(|event| matches!(event, Event::Notice { .. })), 1);
    assert!(!format!("{:?}", fixture.sink.log.lock()).contains("diary"));
}

#[tokio::test]
async fn rejects_a_page_request_after_the_turn_has_ended() {
    let fixture = Fixture::default();
    let agent = fixture.start_turn("first", &[], true).await;
    let url = parse_test_url("https://ferry.test/");
    let request_log = agent.turn.gate.open_page_log(&url);
    assert_eq!(request_log.record_request(&url), Ok(()));
    drop(agent);
    assert!(request_log.record_request(&url).is_err());
    assert_eq!(fixture.sink.count_events(|event| matches!(event, Event::RequestSent { .. })), 1);
}
