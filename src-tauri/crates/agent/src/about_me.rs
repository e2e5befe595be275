//! Adds the About me setting to prompts. Only the settings store it: a logged prompt holds a placeholder instead.

use footnote_domain::ABOUT_ME_PLACEHOLDER;

const LABEL: &str = "The user says of themselves: ";

/// Returns the prompt line for `about_me`, or `None` if it is blank.
pub fn format_about_me(about_me: &str) -> Option<String> {
    let about_me = about_me.trim();
    (!about_me.is_empty()).then(|| format!("{LABEL}{about_me}"))
}

/// Returns `prompt` as it is logged, with the placeholder in place of `about_me`.
pub fn redact_about_me(prompt: &str, about_me: &str) -> String {
    match format_about_me(about_me) {
        Some(line) => prompt.replace(&line, &format!("{LABEL}{ABOUT_ME_PLACEHOLDER}")),
        None => prompt.into(),
    }
}

/// The inverse of [`redact_about_me`]. If `about_me` is blank, the line is removed.
pub fn restore_about_me(logged_prompt: &str, about_me: &str) -> String {
    let line = format_about_me(about_me).unwrap_or_default();
    logged_prompt.replace(&format!("{LABEL}{ABOUT_ME_PLACEHOLDER}"), &line).trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn restores_the_redacted_prompt_byte_for_byte() {
        let prompt = format!("Be brief.\n\n{}", format_about_me(" e\n").unwrap());
        let logged_prompt = redact_about_me(&prompt, " e\n");
        assert_eq!(logged_prompt, format!("Be brief.\n\n{LABEL}{ABOUT_ME_PLACEHOLDER}"));
        assert_eq!(restore_about_me(&logged_prompt, " e\n"), prompt);
        assert_eq!(restore_about_me(&logged_prompt, ""), "Be brief.");
    }
}
