//! Daily spending. It is stored apart from the conversations, so deleting one does not lower the monthly total.

use footnote_domain::{AppError, Spending};
use jiff::{ZonedDateTime, civil::Date};

use crate::{
    history::History,
    keys::{SPENDING_NAMESPACE, SPENDING_PREFIX},
};

impl History {
    /// The days of the current month that have any spending, in order.
    pub fn load_month_spending(&self) -> Result<Vec<(Date, Spending)>, AppError> {
        let month_prefix = format!("{SPENDING_PREFIX}{}", ZonedDateTime::now().strftime("%Y-%m-"));
        let records = self.store.read_records(SPENDING_NAMESPACE, &month_prefix)?;
        let days = records.iter().filter_map(|(key, bytes)| {
            let date = key.strip_prefix(SPENDING_PREFIX)?.parse().ok()?;
            Some((date, self.decode_record(SPENDING_NAMESPACE, key, bytes)?))
        });
        Ok(days.collect())
    }

    /// Adds `amount` to today's total. The caller holds the lock that serializes read-modify-write updates.
    pub(crate) fn add_spending(&self, amount: Spending) -> Result<(), AppError> {
        if amount.to_budget_usd() <= 0.0 {
            return Ok(());
        }
        let key = format!("{SPENDING_PREFIX}{}", ZonedDateTime::now().date());
        let total: Spending = self.load_value(SPENDING_NAMESPACE, &key)?.into_iter().chain([amount]).sum();
        self.save_value(SPENDING_NAMESPACE, key, &total)
    }
}
