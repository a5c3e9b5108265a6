//! Data files, fetched from the coordinator and kept within a bound.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc as blocking;
use std::time::Duration;

use bakeoff_data::Dataset;
use bakeoff_learn::Context;
use bakeoff_proto::wire::FetchRequest;
use bakeoff_shared::ContentHash;
use tokio::sync::mpsc;
use tonic::{Code, Status};

use crate::client::Client;

/// The file in use is kept even if it is larger.
const CACHE_BYTES: usize = 256 << 20;
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// How long a thread waits for a file before it asks whether to go on.
const POLL: Duration = Duration::from_millis(50);

type Answer = Result<Arc<Dataset>, Status>;

/// The threads' way to ask for a file. One task answers them in turn, so a file is fetched once.
pub(crate) struct Files(mpsc::UnboundedSender<(ContentHash, blocking::Sender<Answer>)>);

impl Files {
    pub(crate) fn new(client: Client) -> Self {
        let (files, mut requests) = mpsc::unbounded_channel::<(_, blocking::Sender<_>)>();
        let mut cache = FileCache { client, recent: VecDeque::new() };
        tokio::spawn(async move {
            while let Some((content, answer)) = requests.recv().await {
                // Its task may have been cancelled meanwhile.
                let _ = answer.send(cache.get(content).await);
            }
        });
        Self(files)
    }

    /// Blocks, through any absence of the coordinator. `None` if the task is cancelled meanwhile.
    pub(crate) fn get(
        &self,
        content: ContentHash,
        context: &Context,
    ) -> Option<Result<Arc<Dataset>, String>> {
        let (answer, answers) = blocking::channel();
        self.0.send((content, answer.clone())).ok()?;
        loop {
            context.check().ok()?;
            match answers.recv_timeout(POLL) {
                Ok(Ok(dataset)) => return Some(Ok(dataset)),
                Ok(Err(status)) if matches!(status.code(), Code::NotFound | Code::DataLoss) => {
                    return Some(Err(format!("cannot fetch the data: {}", status.message())));
                }
                Ok(Err(_)) => {
                    std::thread::sleep(RETRY_DELAY);
                    self.0.send((content, answer.clone())).ok()?;
                }
                Err(_still_waiting) => {}
            }
        }
    }
}

struct FileCache {
    client: Client,
    /// The most recently used comes first.
    recent: VecDeque<(ContentHash, Arc<Dataset>)>,
}

impl FileCache {
    async fn get(&mut self, content: ContentHash) -> Answer {
        let known = self.recent.iter().position(|&(cached, _)| cached == content);
        let dataset = match known.and_then(|index| self.recent.remove(index)) {
            Some((_, dataset)) => dataset,
            None => Arc::new(self.fetch(content).await?),
        };
        let mut bytes = size(&dataset);
        self.recent.retain(|(_, older)| {
            bytes += size(older);
            bytes <= CACHE_BYTES
        });
        self.recent.push_front((content, dataset.clone()));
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
