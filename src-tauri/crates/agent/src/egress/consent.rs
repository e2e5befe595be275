//! The interface to the engine's record of consent, and the recipient that consent is given for.

use std::sync::Arc;

use footnote_domain::{Attachment, ConsentGrant, ContentHash, RecipientKind};
use url::{Position, Url};

pub trait ConsentStore: Send + Sync {
    fn has_grant(&self, attachment_id: ContentHash, host: &str) -> bool;

    fn add_grant(&self, grant: ConsentGrant);

    /// Returns an attachment of another conversation, or `None` if that was deleted.
    fn find_attachment(&self, conversation_id: &str, attachment_id: ContentHash) -> Option<Attachment>;
}

/// The default has no grants and does not ask, so it allows no private text.
#[derive(Clone, Default)]
pub struct ConsentConfig {
    pub store: Option<Arc<dyn ConsentStore>>,
    /// Whether a missing grant is requested from the user. If not, the text is withheld.
    pub can_ask: bool,
    /// Whether consent is requested again for what the user refused in earlier turns.
    pub should_review_refusals: bool,
}

/// A service outside this computer.
pub struct Recipient {
    pub kind: RecipientKind,
    pub service_name: &'static str,
    /// See `ConsentGrant::host`.
    pub host: String,
}

impl Recipient {
    pub fn new(kind: RecipientKind, service_name: &'static str, base_url: &Url) -> Self {
        Self { kind, service_name, host: base_url[Position::BeforeHost..Position::AfterPort].into() }
    }
}
