//! Migrates one stored item.

use super::error::{Error, Result};
use super::table::Table;
use super::transaction::Transaction;
use crate::expr::{Backfill, Key};
use crate::{Dyno, Item};

/// Maximum number of retries after a failed condition, which indicates a concurrent write.
const MAX_CONFLICTS: usize = 20;

impl Table {
    /// Rewrites the legacy names, forms and keys in the stored `item`, and returns whether it wrote anything.
    ///
    /// It leaves another entity than `T` unchanged. `item` may be out of date: if it has changed, this
    /// continues from the item as it is now. If the item's fields produce another primary key, a transaction
    /// moves it there. See [`Backfill`].
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// let mut scan = table.scan::<dynojson::Item>();
    /// while let Some(page) = scan.next_page().await? {
    ///     for item in &page.items {
    ///         table.backfill::<Order>(item).await?;
    ///     }
    /// }
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if `item` lacks the table's key or has a value that cannot be converted.
    /// [`Error::Condition`] if the new key is in use, or if concurrent writes persist for 20 retries. For
    /// the other errors, see [`Write::send`](super::Write::send).
    pub async fn backfill<T: Dyno>(&self, item: &Item) -> Result<bool> {
        let mut latest = None;
        let mut has_written = false;
        let mut conflict_count = 0;
        while let Some(backfill) = Backfill::of::<T>(latest.as_ref().unwrap_or(item)) {
            let key = self.key_of(latest.as_ref().unwrap_or(item))?;
            if backfill.get_move().is_some() && latest.is_none() {
                // A move copies the item, so it must not start from a projection of it.
                latest = Some(self.get(&key).consistent().await?.unwrap_or_default());
                continue;
            }
            latest = Some(match self.apply_backfill(&key, backfill).await {
                Ok(migrated) => {
                    has_written = true;
                    migrated
                }
                Err(Error::Condition(failed))
                    if conflict_count < MAX_CONFLICTS && failed.key == *key.attributes() =>
                {
                    conflict_count += 1;
                    match failed.stored {
                        Some(stored) => stored,
                        None => self.get(&key).consistent().await?.unwrap_or_default(),
                    }
                }
                Err(error) => return Err(error),
            });
        }
        Ok(has_written)
    }

    /// Applies `backfill` to the item at `key`, and returns the result.
    async fn apply_backfill(&self, key: &Key<Item>, backfill: Backfill) -> Result<Item> {
        let Some((moved, is_unchanged)) = backfill.get_move() else {
            return self.update_with(key, |expressions| expressions.backfill(backfill)).return_new().await;
        };
        let delete = self.delete(key).condition(is_unchanged);
        Transaction::new(self.client()).and(delete).and(self.put(moved).if_absent()).await?;
        Ok(moved.clone())
    }
}
