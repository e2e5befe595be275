//! The machine-readable class of an error, documented as `error.code` in the command line's JSON.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    BadInput,
    BadKey,
    Budget,
    Busy,
    Certificate,
    #[serde(rename = "cut_short")]
    Truncated,
    Deadline,
    Interrupted,
    Keychain,
    KeyInQuestion,
    MonthlyBudget,
    NoConsent,
    NoCredit,
    NoModel,
    NotFound,
    NoTools,
    Offline,
    Proxy,
    RateLimited,
    Refused,
    Service,
    StepLimit,
    Storage,
    TooLong,
    #[serde(rename = "unfit_data")]
    SchemaMismatch,
    UnknownModel,
}
