//! The parser's position in the token list, with lookahead.

use crate::{functions::find_function, lexer::Token};

/// In every method, `offset` counts tokens from the current one.
pub struct TokenCursor {
    tokens: Vec<Token>,
    position: usize,
}

impl TokenCursor {
    pub fn new(tokens: Vec<Token>) -> Self {
        Self { tokens, position: 0 }
    }

    pub fn peek_token(&self, offset: usize) -> Option<&Token> {
        self.tokens.get(self.position + offset)
    }

    /// Empty past the end of the input.
    pub fn peek_text(&self, offset: usize) -> &str {
        self.peek_token(offset).map_or("", |token| &token.text)
    }

    /// Whether the token starts an operand that has no sign.
    pub fn is_operand_start(&self, offset: usize) -> bool {
        self.peek_token(offset).is_some_and(|token| {
            token.number.is_some()
                || matches!(&*token.text, "(" | "√" | "pi" | "e")
                || find_function(&token.text).is_some()
        })
    }

    pub fn has_leading_space(&self, offset: usize) -> bool {
        self.peek_token(offset).is_some_and(|token| token.has_leading_space)
    }

    pub fn skip_tokens(&mut self, count: usize) {
        self.position += count;
    }

    pub fn rewind_token(&mut self) {
        self.position -= 1;
    }

    /// Skips the current token if it equals `text`, ignoring ASCII case. Returns whether it did.
    pub fn consume_token(&mut self, text: &str) -> bool {
        let is_match = self.peek_text(0).eq_ignore_ascii_case(text);
        if is_match {
            self.position += 1;
        }
        is_match
    }
}
