//! The ids of conversations and projects, which name their namespaces.

use crate::keys::SPENDING_NAMESPACE;

const PRIVATE_PREFIX: &str = "private-";
const PROJECT_PREFIX: &str = "project-";

pub fn generate_conversation_id(is_private: bool) -> String {
    format!("{}{}", if is_private { PRIVATE_PREFIX } else { "" }, uuid::Uuid::new_v4().simple())
}

/// Whether `text` has the form of a stored conversation's id: 32 lowercase hexadecimal digits.
pub fn is_stored_conversation_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

pub fn generate_project_id() -> String {
    format!("{PROJECT_PREFIX}{}", uuid::Uuid::new_v4().simple())
}

pub fn is_project_id(text: &str) -> bool {
    text.strip_prefix(PROJECT_PREFIX).is_some_and(is_stored_conversation_id)
}

pub fn is_conversation_namespace(namespace: &str) -> bool {
    namespace != SPENDING_NAMESPACE && !is_project_id(namespace)
}

/// A private conversation is kept in memory and never written to disk.
pub fn is_private(conversation_id: &str) -> bool {
    conversation_id.starts_with(PRIVATE_PREFIX)
}
