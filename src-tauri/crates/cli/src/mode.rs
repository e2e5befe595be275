//! The values of the `--mode` option, which `ask`, `chat` and `eval` share.

use clap::ValueEnum;
use footnote_domain::Mode;

#[derive(Clone, Copy, ValueEnum)]
pub enum ModeArg {
    /// A model researches and writes the answer
    Quick,
    /// The best passages word for word, with no model
    Quotes,
    /// Research each claim of the text that is given as the question
    Check,
    /// A plan, sub-questions side by side, and a report
    Deep,
    /// Three approaches to an open problem, the best first
    Explore,
    /// A table in which every cell is cited
    Table,
}

impl From<ModeArg> for Mode {
    fn from(argument: ModeArg) -> Self {
        match argument {
            ModeArg::Quick => Self::Quick,
            ModeArg::Quotes => Self::Quotes,
            ModeArg::Check => Self::Check,
            ModeArg::Deep => Self::Deep,
            ModeArg::Explore => Self::Explore,
            ModeArg::Table => Self::Table,
        }
    }
}
