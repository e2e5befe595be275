//! The registry of running turns. It allows one operation per conversation at a time, and routes cancellation and user
//! input to it.

use std::{collections::HashMap, sync::Arc};

use footnote_agent::UserInput;
use footnote_domain::{EngineError, TurnInput};
use footnote_history::is_private;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::Result;

/// Where a turn's input requests are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Frontend {
    Window,
    Terminal,
    /// No user is available, so every input request is declined.
    Headless,
}

#[derive(Clone)]
pub struct TurnHandle {
    pub cancellation: CancellationToken,
    pub user_input: Arc<UserInput>,
}

#[derive(Default)]
pub struct ActiveTurns {
    /// Keyed by conversation id.
    handles: Mutex<HashMap<String, TurnHandle>>,
}

/// Exclusive use of one conversation, released on drop.
pub struct TurnGuard<'a> {
    active_turns: &'a ActiveTurns,
    pub conversation_id: String,
    pub handle: TurnHandle,
    pub frontend: Frontend,
}

impl TurnGuard<'_> {
    /// Whether the conversation's libraries go on being refreshed after the turn.
    pub fn has_background_refresh(&self) -> bool {
        self.frontend == Frontend::Window && !is_private(&self.conversation_id)
    }
}

impl Drop for TurnGuard<'_> {
    fn drop(&mut self) {
        self.active_turns.handles.lock().remove(&self.conversation_id);
    }
}

impl ActiveTurns {
    /// Fails with `EngineError::ConversationBusy` while another guard for `conversation_id` exists.
    pub fn lock_conversation(&self, conversation_id: &str, frontend: Frontend) -> Result<TurnGuard<'_>> {
        let mut handles = self.handles.lock();
        if handles.contains_key(conversation_id) {
            return Err(EngineError::ConversationBusy.into());
        }
        let is_interactive = frontend != Frontend::Headless;
        let handle =
            TurnHandle { cancellation: CancellationToken::new(), user_input: UserInput::new(is_interactive).into() };
        handles.insert(conversation_id.into(), handle.clone());
        Ok(TurnGuard { active_turns: self, conversation_id: conversation_id.into(), handle, frontend })
    }

    pub fn is_empty(&self) -> bool {
        self.handles.lock().is_empty()
    }

    pub fn cancel_turn(&self, conversation_id: &str) {
        if let Some(handle) = self.handles.lock().get(conversation_id) {
            handle.cancellation.cancel();
        }
    }

    pub fn send_input(&self, conversation_id: &str, input: TurnInput) {
        if let Some(handle) = self.handles.lock().get(conversation_id) {
            handle.user_input.submit_input(input);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locks_conversation_until_guard_is_dropped() {
        let active_turns = ActiveTurns::default();
        let guard = active_turns.lock_conversation("a", Frontend::Headless).unwrap();
        let error = active_turns.lock_conversation("a", Frontend::Headless).err();
        assert_eq!(error, Some(EngineError::ConversationBusy.into()));
        drop(guard);
        assert!(active_turns.is_empty());
    }

    #[test]
    fn cancels_only_the_named_conversation() {
        let active_turns = ActiveTurns::default();
        let guards = ["a", "b"].map(|id| active_turns.lock_conversation(id, Frontend::Headless).unwrap());
        active_turns.cancel_turn("b");
        assert_eq!(guards.each_ref().map(|guard| guard.handle.cancellation.is_cancelled()), [false, true]);
    }
}
