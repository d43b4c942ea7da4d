//! Migrates a table to shorter attribute names with a parallel scan that is interrupted and resumed.
//!
//! `cargo run -p dynojson-examples --features aws --bin backfill [ENDPOINT]`

mod aws;

use std::path::{Path, PathBuf};
use std::{fs, io};

use dynojson::expr::Backfill;
use dynojson::sdk::{Cursor, Table};
use dynojson::{Dyno, Item, TableSchema};
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;

use crate::aws::ExampleResult;

const SEGMENT_COUNT: u16 = 4;
const ITEMS_PER_CHECKPOINT: usize = 20;

/// The item format before the migration.
#[derive(Serialize)]
struct LegacyPage {
    url: String,
    view_count: u32,
}

#[derive(Dyno)]
struct Page {
    #[dyno(partition_key)]
    url: String,
    #[dyno(rename = "v")]
    view_count: u32,
}

/// The scan progress of one segment.
#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    cursor: Option<Cursor>,
    finished: bool,
}

impl Checkpoint {
    fn load(path: &Path) -> ExampleResult<Checkpoint> {
        match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Checkpoint::default()),
            text => Ok(serde_json::from_slice(&text?)?),
        }
    }

    /// Writes a temporary file and renames it to `path`, so a crash cannot leave a partial checkpoint.
    fn save(&self, path: &Path) -> ExampleResult {
        let temporary_path = path.with_extension("tmp");
        fs::write(&temporary_path, serde_json::to_vec(self)?)?;
        Ok(fs::rename(temporary_path, path)?)
    }
}

/// Resumes `segment` for at most `max_checkpoints` pages, and returns the number of migrated items.
///
/// A checkpoint is saved after its items are migrated. Repeating a page after a crash is safe,
/// because `Table::backfill` skips items that are already migrated.
async fn backfill_segment(
    table: Table,
    segment: u16,
    path: PathBuf,
    max_checkpoints: usize,
) -> ExampleResult<usize> {
    let mut checkpoint = Checkpoint::load(&path)?;
    let mut migrated_count = 0;
    for _ in 0..max_checkpoints {
        if checkpoint.finished {
            break;
        }
        let scan = table.scan::<Item>().consistent().segment(segment, SEGMENT_COUNT).after(checkpoint.cursor);
        let page = scan.up_to(ITEMS_PER_CHECKPOINT).await?;
        for item in &page.items {
            migrated_count += usize::from(table.backfill::<Page>(item).await?);
        }
        checkpoint = Checkpoint { finished: page.cursor.is_none(), cursor: page.cursor };
        checkpoint.save(&path)?;
    }
    Ok(migrated_count)
}

async fn backfill_table(
    table: &Table,
    checkpoint_directory: &Path,
    max_checkpoints: usize,
) -> ExampleResult<usize> {
    let checkpoint_path = |index| checkpoint_directory.join(format!("{index}-of-{SEGMENT_COUNT}.json"));
    let segments: JoinSet<_> = (0..SEGMENT_COUNT)
        .map(|index| backfill_segment(table.clone(), index, checkpoint_path(index), max_checkpoints))
        .collect();
    segments.join_all().await.into_iter().sum()
}

async fn print_progress(table: &Table, stage: &str) -> ExampleResult {
    let items = table.scan::<Item>().consistent().await?;
    let pending_count = items.iter().filter_map(Backfill::of::<Page>).count();
    let bytes: usize = items.iter().map(dynojson::item_size).sum::<Result<_, _>>()?;
    let views: u32 = table.scan::<Page>().consistent().await?.iter().map(|page| page.view_count).sum();
    println!("{stage}: {pending_count} of {} items to migrate, {bytes} bytes, {views} views", items.len());
    Ok(())
}

async fn run_example(table: Table) -> ExampleResult {
    table
        .batch()
        .put_all((0..300).map(|index| LegacyPage { url: format!("/{index}"), view_count: index }))
        .await?;
    print_progress(&table, "at the start").await?;

    let checkpoint_directory = tempfile::tempdir()?;
    let migrated_count = backfill_table(&table, checkpoint_directory.path(), 2).await?;
    print_progress(&table, &format!("stopped after {migrated_count}")).await?;
    let migrated_count = backfill_table(&table, checkpoint_directory.path(), usize::MAX).await?;
    print_progress(&table, &format!("resumed for {migrated_count}")).await
}

#[tokio::main]
async fn main() -> ExampleResult {
    aws::with_table(TableSchema::new().entity::<Page>(), "dynojson-example-pages", run_example).await
}
