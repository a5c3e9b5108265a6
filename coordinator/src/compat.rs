//! Released items that today's code has outgrown, as adapters over it. Nothing of ours calls them.

use std::path::PathBuf;

pub use bakeoff_store::{
    Adopted, Cell, ColumnType, Journal, Progress, RESULT_COLUMNS, Reader, Sample, Store,
    StoreError, StoredTask, is_database, merge,
};
use tokio::sync::watch;

use crate::{RunStatus, ShownRun, Snapshot, StatusPage};

/// A run of which only the counts are known.
pub struct Watched {
    pub name: String,
    pub snapshots: watch::Receiver<Snapshot>,
    pub database: PathBuf,
    /// Words the ranking so far. It may be slow: it runs on a thread of its own, and sparingly.
    pub rank: fn(&Reader) -> Result<String, StoreError>,
}

impl StatusPage {
    /// Serves until dropped. After the coordinator has gone, it shows the last snapshot.
    pub async fn serve(self, run: Watched) -> std::io::Result<()> {
        let Watched { name, mut snapshots, database, rank } = run;
        let status =
            |counts: &Snapshot| RunStatus { counts: counts.clone(), ..RunStatus::default() };
        let (sender, statuses) = watch::channel(status(&snapshots.borrow()));
        tokio::spawn(async move {
            while snapshots.changed().await.is_ok() {
                sender.send_replace(status(&snapshots.borrow()));
            }
        });
        let rank = move |reader: Reader| rank(&reader).map_err(|error| error.to_string());
        self.show(ShownRun { name, statuses, database, rank: Box::new(rank) }).await
    }
}
