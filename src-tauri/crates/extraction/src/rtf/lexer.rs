//! Splits RTF into tokens.

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    GroupStart,
    GroupEnd,
    /// A control word or a control symbol, without its backslash, and its numeric parameter.
    Control(&'a str, Option<i32>),
    /// Bytes in the encoding of the current font.
    Text(&'a [u8]),
    /// A byte of text that is written as `\'hh`, `\\`, `\{` or `\}`.
    EscapedByte(u8),
}

/// Holds the remaining input.
pub struct Lexer<'a>(pub &'a [u8]);

impl<'a> Lexer<'a> {
    fn take_bytes(&mut self, count: usize) -> &'a [u8] {
        let bytes;
        (bytes, self.0) = self.0.split_at(count.min(self.0.len()));
        bytes
    }

    fn take_matching_bytes(&mut self, is_match: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take_bytes(self.0.iter().take_while(|byte| is_match(byte)).count())
    }

    /// The backslash has been consumed.
    fn read_control(&mut self) -> Option<Token<'a>> {
        let to_str = |bytes| str::from_utf8(bytes).unwrap_or_default();
        let name = to_str(self.take_matching_bytes(u8::is_ascii_alphabetic));
        if name.is_empty() {
            return Some(match self.take_bytes(1) {
                [] => return None,
                b"'" => Token::EscapedByte(u8::from_str_radix(to_str(self.take_bytes(2)), 16).unwrap_or(b'?')),
                [byte @ (b'\\' | b'{' | b'}')] => Token::EscapedByte(*byte),
                b"\r" | b"\n" => Token::Control("par", None),
                symbol => Token::Control(to_str(symbol), None),
            });
        }
        let sign_length = usize::from(matches!(self.0, [b'-', b'0'..=b'9', ..]));
        let digit_count = self.0[sign_length..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let parameter = to_str(self.take_bytes(sign_length + digit_count)).parse().ok();
        self.0 = self.0.strip_prefix(b" ").unwrap_or(self.0);
        if name == "bin" {
            self.take_bytes(parameter.and_then(|length| usize::try_from(length).ok()).unwrap_or(0));
        }
        Some(Token::Control(name, parameter))
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.take_matching_bytes(|byte| matches!(byte, b'\r' | b'\n' | 0));
        let text = self.take_matching_bytes(|byte| !matches!(byte, b'{' | b'}' | b'\\' | b'\r' | b'\n' | 0));
        if !text.is_empty() {
            return Some(Token::Text(text));
        }
        match self.take_bytes(1).first()? {
            b'{' => Some(Token::GroupStart),
            b'}' => Some(Token::GroupEnd),
            _ => self.read_control(),
        }
    }
}
