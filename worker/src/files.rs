//! Data files, fetched from the coordinator and kept within a bound.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bakeoff_data::Dataset;
use bakeoff_learn::Context;
use bakeoff_proto::wire::FetchRequest;
use bakeoff_shared::ContentHash;
use tokio::runtime::Handle;
use tokio::sync::Mutex;
use tonic::{Code, Status};

use crate::client::Client;

/// The file in use is kept even if it is larger.
const CACHE_BYTES: usize = 256 << 20;
const RETRY_DELAY: Duration = Duration::from_millis(500);

pub(crate) struct Files {
    client: Client,
    runtime: Handle,
    /// The most recently used comes first. It stays locked during a fetch, so that many threads
    /// that want one file fetch it once.
    cache: Mutex<VecDeque<(ContentHash, Arc<Dataset>)>>,
}

impl Files {
    pub(crate) fn new(client: Client) -> Self {
        Self { client, runtime: Handle::current(), cache: Mutex::default() }
    }

    /// Blocks, through any absence of the coordinator. `None` if the task is cancelled meanwhile.
    pub(crate) fn get(
        &self,
        content: ContentHash,
        context: &Context,
    ) -> Option<Result<Arc<Dataset>, String>> {
        loop {
            context.check().ok()?;
            match self.runtime.block_on(self.cached(content)) {
                Ok(dataset) => return Some(Ok(dataset)),
                Err(status) if matches!(status.code(), Code::NotFound | Code::DataLoss) => {
                    return Some(Err(format!("cannot fetch the data: {}", status.message())));
                }
                Err(_) => std::thread::sleep(RETRY_DELAY),
            }
        }
    }

    async fn cached(&self, content: ContentHash) -> Result<Arc<Dataset>, Status> {
        let mut cache = self.cache.lock().await;
        let known = cache
            .iter()
            .position(|&(cached, _)| cached == content)
            .and_then(|index| cache.remove(index));
        let dataset = match known {
            Some((_, dataset)) => dataset,
            None => Arc::new(self.fetch(content).await?),
        };
        let mut bytes = size(&dataset);
        cache.retain(|(_, older)| {
            bytes += size(older);
            bytes <= CACHE_BYTES
        });
        cache.push_front((content, dataset.clone()));
        Ok(dataset)
    }

    async fn fetch(&self, content: ContentHash) -> Result<Dataset, Status> {
        let mut chunks = self
            .client
            .clone()
            .fetch(FetchRequest { content: content.0.to_vec() })
            .await?
            .into_inner();
        let mut bytes = Vec::new();
        while let Some(chunk) = chunks.message().await? {
            bytes.extend(chunk.data);
        }
        if ContentHash::of(&bytes) != content {
            return Err(Status::data_loss("it does not match its hash"));
        }
        Dataset::from_bytes(&bytes).map_err(|error| Status::data_loss(error.to_string()))
    }
}

fn size(dataset: &Dataset) -> usize {
    dataset.features.len() * size_of::<f64>() + size_of_val(&*dataset.labels)
}
