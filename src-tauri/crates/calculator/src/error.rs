//! The crate's result type. The error variants and their texts are in `footnote_domain`.

pub use footnote_domain::CalculatorError;

pub type Result<T> = std::result::Result<T, CalculatorError>;
