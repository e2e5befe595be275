//! The number parser: digits and number words with their scale, unit, sign and qualifier.

mod cell;
mod decimal;
mod number_words;
mod parser;
mod quantity;
mod role;
mod scope;
mod suffix;
mod value;

pub use cell::{CURRENCY_SYMBOLS, NumberParser, contains_price, is_amount, is_quantity, is_year};
pub use parser::{parse_numbers, parse_numbers_in_tokens};
pub use quantity::Quantity;
pub use value::{NumberRole, NumericValue, Qualifier, is_approximately_equal};
