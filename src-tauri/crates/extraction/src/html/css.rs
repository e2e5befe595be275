//! Adapts `cssparser`: splits CSS into rules, selectors and declarations, and parses simple values.
//!
//! Selectors and values are kept as source text until they are needed, because most of them never are.

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, Delimiter, ParseError, Parser, ParserState, QualifiedRuleParser,
    RuleBodyItemParser, RuleBodyParser, StyleSheetParser, Token,
};

type ParseResult<T> = Result<T, ParseError<()>>;

pub struct Rule<'a> {
    /// The argument for [`parse_selectors`].
    pub selector_list: &'a str,
    pub declarations: &'a [Declaration<'a>],
    /// Whether the rule is inside another rule or an at-rule such as `@media`, and so may not apply.
    pub is_nested: bool,
}

pub struct Declaration<'i> {
    /// In lowercase.
    pub property: CowRcStr<'i>,
    pub value: Value<'i>,
}

/// The source text of a declaration's value, without `!important`.
#[derive(Clone, Copy)]
pub struct Value<'i>(pub &'i str);

pub struct Dimension {
    /// As written: 50 for `50%`.
    pub number: f32,
    /// In lowercase. It is `%` for a percentage and empty for a plain number.
    pub unit: String,
}

pub enum SelectorName<'i> {
    Class(CowRcStr<'i>),
    Id(CowRcStr<'i>),
}

/// The classes and ids of a selector, except those in the arguments of a pseudo-class such as `:not()`.
#[derive(Default)]
pub struct Selector<'i> {
    /// The names before the last combinator.
    pub context_names: Vec<SelectorName<'i>>,
    /// The names after the last combinator, which belong to the element that is styled.
    pub subject_names: Vec<SelectorName<'i>>,
    /// Whether the selector is one class or id and nothing else.
    pub is_single_name: bool,
    /// Whether it has a pseudo-class or a pseudo-element.
    pub has_pseudo: bool,
}

/// Calls `visit_rule` for each style rule of `style_sheet`, including nested ones. Invalid rules are skipped.
pub fn visit_rules(style_sheet: &str, visit_rule: &mut dyn FnMut(Rule)) {
    let mut block_parser = BlockParser { visit_rule, declarations: Vec::new(), is_nested: false };
    StyleSheetParser::new(&mut Parser::new(style_sheet), &mut block_parser).for_each(drop);
}

/// Parses the value of a `style` attribute. Invalid declarations are skipped.
pub fn parse_declarations(declaration_list: &str) -> Vec<Declaration<'_>> {
    parse_block_contents(&mut Parser::new(declaration_list), &mut |_| {})
}

/// Returns the declarations of a block, and calls `visit_rule` for the rules nested in it.
/// `cssparser` limits the nesting depth, and with it the depth of this recursion.
fn parse_block_contents<'i>(input: &mut Parser<'i>, visit_rule: &mut dyn FnMut(Rule)) -> Vec<Declaration<'i>> {
    let mut block_parser = BlockParser { visit_rule, declarations: Vec::new(), is_nested: true };
    RuleBodyParser::new(input, &mut block_parser).for_each(drop);
    block_parser.declarations
}

/// Consumes the remainder of `input` and returns its source text.
fn consume_source_text<'i>(input: &mut Parser<'i>) -> ParseResult<&'i str> {
    let start = input.position();
    while input.next().is_ok() {}
    Ok(input.slice_from(start))
}

/// Receives the items of a style sheet or of one `{}` block.
struct BlockParser<'i, 'v> {
    visit_rule: &'v mut dyn FnMut(Rule),
    declarations: Vec<Declaration<'i>>,
    is_nested: bool,
}

impl<'i> DeclarationParser<'i> for BlockParser<'i, '_> {
    type Declaration = ();
    type Error = ();

    fn parse_value(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>, _: &ParserState) -> ParseResult<()> {
        let value = input.parse_until_before(Delimiter::Bang | Delimiter::CurlyBracketBlock, consume_source_text)?;
        while let Ok(token) = input.next() {
            // `a:hover {}` starts like a declaration. After this error it is parsed again as a nested rule.
            if *token == Token::CurlyBracketBlock {
                return Err(ParseError::unexpected_token());
            }
        }
        let has_uppercase = name.bytes().any(|byte| byte.is_ascii_uppercase());
        let property = if has_uppercase { name.to_ascii_lowercase().into() } else { name };
        self.declarations.push(Declaration { property, value: Value(value) });
        Ok(())
    }
}

impl<'i> QualifiedRuleParser<'i> for BlockParser<'i, '_> {
    type Prelude = &'i str;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> ParseResult<&'i str> {
        consume_source_text(input)
    }

    fn parse_block(&mut self, selector_list: &'i str, _: &ParserState, input: &mut Parser<'i>) -> ParseResult<()> {
        let declarations = parse_block_contents(input, self.visit_rule);
        (self.visit_rule)(Rule { selector_list, declarations: &declarations, is_nested: self.is_nested });
        Ok(())
    }
}

impl<'i> AtRuleParser<'i> for BlockParser<'i, '_> {
    type Prelude = ();
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, _name: CowRcStr<'i>, input: &mut Parser<'i>) -> ParseResult<()> {
        consume_source_text(input).map(drop)
    }

    fn parse_block(&mut self, _prelude: (), _: &ParserState, input: &mut Parser<'i>) -> ParseResult<()> {
        parse_block_contents(input, self.visit_rule);
        Ok(())
    }
}

impl<'i> RuleBodyItemParser<'i, (), ()> for BlockParser<'i, '_> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}

pub fn parse_selectors(selector_list: &str) -> Vec<Selector<'_>> {
    Parser::new(selector_list).parse_comma_separated_ignoring_errors(parse_selector)
}

fn parse_selector<'i>(input: &mut Parser<'i>) -> ParseResult<Selector<'i>> {
    let mut selector = Selector::default();
    let mut component_count = 0;
    // Whitespace is a combinator only if another component follows it.
    let mut follows_combinator = false;
    while let Ok(token) = input.next_including_whitespace().cloned() {
        if matches!(token, Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~')) {
            follows_combinator = true;
            continue;
        }
        if follows_combinator {
            selector.context_names.append(&mut selector.subject_names);
            follows_combinator = false;
        }
        component_count += 1;
        match token {
            Token::Delim('.') => selector.subject_names.push(SelectorName::Class(input.expect_ident_cloned()?)),
            Token::IDHash(id) => selector.subject_names.push(SelectorName::Id(id)),
            Token::Colon => selector.has_pseudo = true,
            _ => {}
        }
    }
    selector.is_single_name = component_count == 1 && selector.subject_names.len() == 1;
    Ok(selector)
}

impl Value<'_> {
    /// Whether the whole value is `keyword`, ignoring case.
    pub fn is_keyword(self, keyword: &str) -> bool {
        let mut input = Parser::new(self.0);
        input.expect_ident_matching(keyword).is_ok() && input.is_exhausted()
    }

    /// Whether any component of the value is `keyword`, ignoring case.
    pub fn contains_keyword(self, keyword: &str) -> bool {
        let mut input = Parser::new(self.0);
        while let Ok(token) = input.next() {
            if matches!(token, Token::Ident(name) if name.eq_ignore_ascii_case(keyword)) {
                return true;
            }
        }
        false
    }

    /// Returns `None` unless the whole value is one number, with or without a unit.
    pub fn parse_dimension(self) -> Option<Dimension> {
        let mut input = Parser::new(self.0);
        parse_next_dimension(&mut input).filter(|_| input.is_exhausted())
    }

    pub fn parse_leading_dimension(self) -> Option<Dimension> {
        parse_next_dimension(&mut Parser::new(self.0))
    }

    /// The arguments, if the whole value is one call of the function `name`.
    pub fn parse_function_arguments(self, name: &str) -> Option<Self> {
        let mut input = Parser::new(self.0);
        input.expect_function_matching(name).ok()?;
        let arguments = input.parse_nested_block(consume_source_text).ok()?;
        input.is_exhausted().then_some(Self(arguments))
    }
}

fn parse_next_dimension(input: &mut Parser) -> Option<Dimension> {
    match input.next().ok()? {
        Token::Number { value, .. } => Some(Dimension { number: *value, unit: String::new() }),
        Token::Percentage { unit_value, .. } => Some(Dimension { number: unit_value * 100.0, unit: "%".into() }),
        Token::Dimension { value, unit, .. } => Some(Dimension { number: *value, unit: unit.to_ascii_lowercase() }),
        _ => None,
    }
}
