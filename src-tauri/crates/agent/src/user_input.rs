//! The user's input to a running turn: replies to input requests, guidance, and "Answer now".

use std::mem::DropGuard;

use footnote_domain::{TurnInput, UserInputRequest, normalize_whitespace};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::{budget::Budget, event_sink::EventSink};

/// The lines that the user entered, or `None` if the user declined.
type UserReply = Option<Vec<String>>;

#[derive(Default)]
pub struct UserInput {
    /// Whether a user is present to reply. If not, every request is declined.
    pub(crate) is_interactive: bool,
    reply_sender: Mutex<Option<oneshot::Sender<UserReply>>>,
    /// Serializes the requests of concurrent tool calls.
    request_lock: tokio::sync::Mutex<()>,
    pending_guidance: Mutex<Vec<String>>,
    /// Cancelled when the user presses "Answer now".
    pub(crate) answer_now: CancellationToken,
}

impl UserInput {
    pub fn new(is_interactive: bool) -> Self {
        Self { is_interactive, ..Self::default() }
    }

    pub fn submit_input(&self, input: TurnInput) {
        match input {
            TurnInput::Reply(reply) => {
                if let Some(sender) = self.reply_sender.lock().take() {
                    // Sending fails only if the request was cancelled.
                    sender.send(reply).ok();
                }
            }
            TurnInput::Guidance(text) => self.pending_guidance.lock().push(text),
            TurnInput::AnswerNow => self.answer_now.cancel(),
        }
    }

    pub(crate) fn take_pending_guidance(&self) -> Vec<String> {
        std::mem::take(&mut *self.pending_guidance.lock())
    }

    /// Calls [`Self::wait_for_reply`] with the clock of `budget` paused.
    pub(crate) async fn request_reply(
        &self,
        request: UserInputRequest,
        sink: &dyn EventSink,
        budget: &Budget,
    ) -> UserReply {
        let _pause_guard = budget.pause_clock();
        self.wait_for_reply(request, sink).await
    }

    /// Shows `request` and waits for the reply. Returns the non-blank lines of the reply, or `None` if the user
    /// declines or the session is not interactive.
    pub async fn wait_for_reply(&self, request: UserInputRequest, sink: &dyn EventSink) -> UserReply {
        if !self.is_interactive {
            return None;
        }
        let _request_guard = self.request_lock.lock().await;
        let (sender, receiver) = oneshot::channel();
        *self.reply_sender.lock() = Some(sender);
        sink.set_input_request(Some(request));
        // Also dismisses the request if this future is dropped.
        let _dismiss_guard = DropGuard::new(sink, |sink| sink.set_input_request(None));
        let lines = receiver.await.ok()??;
        Some(lines.iter().map(|line| normalize_whitespace(line)).filter(|line| !line.is_empty()).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use footnote_domain::Limits;
    use futures_util::FutureExt;

    use super::*;
    use crate::test_support::MemorySink;

    fn build_request(question: &str) -> UserInputRequest {
        UserInputRequest::Clarify { question: question.into() }
    }

    fn create_sink_and_budget() -> (Arc<MemorySink>, Budget) {
        let sink = Arc::new(MemorySink::default());
        (sink.clone(), Budget::new(sink, Limits::default()))
    }

    #[tokio::test]
    async fn declines_without_waiting_in_a_non_interactive_session() {
        let (sink, budget) = create_sink_and_budget();
        assert_eq!(
            UserInput::new(false).request_reply(build_request("Which?"), &*sink, &budget).now_or_never(),
            Some(None)
        );
    }

    #[tokio::test]
    async fn shows_one_request_at_a_time_and_normalizes_the_reply() {
        let (sink, budget) = create_sink_and_budget();
        let user_input = UserInput::new(true);
        let mut first_reply = user_input.request_reply(build_request("First?"), &*sink, &budget).boxed();
        let mut second_reply = user_input.request_reply(build_request("Second?"), &*sink, &budget).boxed();
        assert_eq!((&mut first_reply).now_or_never(), None);
        assert_eq!((&mut second_reply).now_or_never(), None);
        assert_eq!(*sink.input_request.lock(), Some(build_request("First?")));

        user_input.submit_input(TurnInput::Reply(Some(vec![" two\t words ".into(), " ".into()])));
        assert_eq!(first_reply.await, Some(vec!["two words".into()]));
        assert_eq!((&mut second_reply).now_or_never(), None);
        assert_eq!(*sink.input_request.lock(), Some(build_request("Second?")));

        drop(second_reply);
        assert_eq!(*sink.input_request.lock(), None, "dropping the future must dismiss the request");
    }
}
