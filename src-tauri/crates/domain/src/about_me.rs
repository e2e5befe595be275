//! How logged prompts refer to the About me setting, whose text only the settings store.

use crate::Event;

/// Stands for the About me text in a logged prompt.
pub const ABOUT_ME_PLACEHOLDER: &str = "[About me, from Settings]";

/// In format 1, About me ended the system prompt, and preceded the question in the prompt of a planning call.
const FORMAT_1_SYSTEM_LABEL: &str = "\n\nThe user says of themselves: ";
const FORMAT_1_PLANNING_LABEL: &str = "\nAbout the user: ";
const FORMAT_1_QUESTION_LABEL: &str = "\nQuestion: ";

/// Replaces the copy of About me in an `event` of storage format 1 with the placeholder. Returns whether it has
/// either. Idempotent.
pub fn redact_format_1_about_me(event: &mut Event) -> bool {
    let find_end = |text: &str, label: &str| text.find(label).map(|offset| offset + label.len());
    let (text, span) = match event {
        Event::ContextStarted { system_prompt, .. } => {
            let span = find_end(system_prompt, FORMAT_1_SYSTEM_LABEL).map(|start| start..system_prompt.len());
            (system_prompt, span)
        }
        Event::AuxiliaryCallFinished { input, .. } => {
            let span = find_end(input, FORMAT_1_PLANNING_LABEL)
                .and_then(|start| Some(start..start + input[start..].find(FORMAT_1_QUESTION_LABEL)?));
            (input, span)
        }
        _ => return false,
    };
    let Some(span) = span else { return false };
    text.replace_range(span, ABOUT_ME_PLACEHOLDER);
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redacts_a_planning_prompt_up_to_the_question() {
        let build_event = |about_me: &str| Event::AuxiliaryCallFinished {
            turn_index: 0,
            purpose: String::new(),
            input: format!("Plan.\n\nAbout the user: {about_me}\nQuestion: Pears?"),
            output: Ok(String::new()),
            usage: Default::default(),
            duration_ms: 0,
        };
        let mut event = build_event("I grow pears.\nI use metric.");
        for _ in 0..2 {
            assert!(redact_format_1_about_me(&mut event));
            assert_eq!(event, build_event(ABOUT_ME_PLACEHOLDER));
        }
    }
}
