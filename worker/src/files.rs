//! Data files, fetched from the coordinator and kept within a bound.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc as blocking;
use std::time::Duration;

use bakeoff_data::{Dataset, StoredError, Supplement};
use bakeoff_execute::TaskFiles;
use bakeoff_learn::Context;
use bakeoff_proto::wire::FetchRequest;
use bakeoff_shared::ContentHash;
use tokio::sync::mpsc;
use tonic::{Code, Status};

use crate::client::Client;

/// For data sets, and again for supplements. The one in use is kept even if it is larger.
const CACHE_BYTES: usize = 256 << 20;
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// How long a thread waits for a file before it asks whether to go on.
const POLL: Duration = Duration::from_millis(50);

type Answer = Result<TaskFiles, Status>;

/// The hashes of a data set, and of any supplement to it.
type Wanted = (ContentHash, Option<ContentHash>);

/// The threads' way to ask for a file. One task answers them in turn, so a file is fetched once.
pub(crate) struct Files(mpsc::UnboundedSender<(Wanted, blocking::Sender<Answer>)>);

impl Files {
    pub(crate) fn new(client: Client) -> Self {
        let (files, mut requests) = mpsc::unbounded_channel::<(_, blocking::Sender<_>)>();
        let mut cache = FileCache {
            client,
            datasets: Recent(VecDeque::new()),
            supplements: Recent(VecDeque::new()),
        };
        tokio::spawn(async move {
            while let Some((wanted, answer)) = requests.recv().await {
                // Its task may have been cancelled meanwhile.
                let _ = answer.send(cache.get(wanted).await);
            }
        });
        Self(files)
    }

    /// Blocks, through any absence of the coordinator. `None` if the task is cancelled meanwhile.
    pub(crate) fn get(
        &self,
        wanted: Wanted,
        context: &Context,
    ) -> Option<Result<TaskFiles, String>> {
        let (answer, answers) = blocking::channel();
        self.0.send((wanted, answer.clone())).ok()?;
        loop {
            context.check().ok()?;
            match answers.recv_timeout(POLL) {
                Ok(Ok(files)) => return Some(Ok(files)),
                Ok(Err(status)) if matches!(status.code(), Code::NotFound | Code::DataLoss) => {
                    return Some(Err(format!("cannot fetch the data: {}", status.message())));
                }
                Ok(Err(_)) => {
                    std::thread::sleep(RETRY_DELAY);
                    self.0.send((wanted, answer.clone())).ok()?;
                }
                Err(_still_waiting) => {}
            }
        }
    }
}

struct FileCache {
    client: Client,
    datasets: Recent<Dataset>,
    supplements: Recent<Supplement>,
}

impl FileCache {
    async fn get(&mut self, (content, supplement): Wanted) -> Answer {
        let dataset = Some(self.datasets.get(&self.client, content, Dataset::from_bytes).await?);
        let supplement = match supplement {
            Some(hash) => {
                Some(self.supplements.get(&self.client, hash, Supplement::from_bytes).await?)
            }
            None => None,
        };
        Ok(TaskFiles { dataset, supplement, ..TaskFiles::default() })
    }
}

/// Each with its hash and its stored size. The most recently used comes first.
struct Recent<T>(VecDeque<(ContentHash, usize, Arc<T>)>);

impl<T> Recent<T> {
    async fn get(
        &mut self,
        client: &Client,
        content: ContentHash,
        parse: fn(&[u8]) -> Result<T, StoredError>,
    ) -> Result<Arc<T>, Status> {
        let known = self.0.iter().position(|&(cached, ..)| cached == content);
        let (size, parsed) = match known.and_then(|index| self.0.remove(index)) {
            Some((_, size, parsed)) => (size, parsed),
            None => {
                let bytes = fetch(client.clone(), content).await?;
                let parsed = parse(&bytes).map_err(|error| Status::data_loss(error.to_string()))?;
                (bytes.len(), Arc::new(parsed))
            }
        };
        let mut total = size;
        self.0.retain(|(_, older, _)| {
            total += older;
            total <= CACHE_BYTES
        });
        self.0.push_front((content, size, parsed.clone()));
        Ok(parsed)
    }
}

async fn fetch(mut client: Client, content: ContentHash) -> Result<Vec<u8>, Status> {
    let mut chunks = client.fetch(FetchRequest { content: content.0.to_vec() }).await?.into_inner();
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.message().await? {
        bytes.extend(chunk.data);
    }
    if ContentHash::of(&bytes) != content {
        return Err(Status::data_loss("it does not match its hash"));
    }
    Ok(bytes)
}
