//! Results as a worker holds them, encoded, and their way to the coordinator in parts.

use prost::Message;
use prost::bytes::Bytes;

use crate::wire::{self, finished, worker_message};
use crate::{FinishedTask, MAX_MESSAGE_BYTES, Malformed, require};

const PART_BYTES: usize = 1 << 20;
/// Small outcomes travel together, up to this size.
const GATHERED_BYTES: usize = 256 << 10;
/// Twice what one task's predictions may take, which leaves room for any confusion matrices.
const MAX_RESULTS_BYTES: u64 = 2 * crate::scored::MAX_PREDICTION_BYTES as u64;
const NOT_RESULTS: Malformed = Malformed("parts that are not results");

#[doc(hidden)]
impl wire::Results {
    pub fn byte_count(&self) -> usize {
        self.encoded_len()
    }
}

/// The bytes of a `Results`. Protobuf merges messages that follow one another, so these grow by
/// appending. The thread that ran a task thus frees what it allocated, while that is in its cache.
#[doc(hidden)]
pub struct EncodedResults(Vec<u8>);

impl From<FinishedTask> for EncodedResults {
    fn from(finished: FinishedTask) -> Self {
        Self(wire::Results { sequence: 0, finished: vec![finished.into()] }.encode_to_vec())
    }
}

impl EncodedResults {
    pub fn byte_count(&self) -> usize {
        self.0.len()
    }

    /// Joins the last of `gathered` if both are small, and otherwise follows it.
    pub fn gather(self, gathered: &mut Vec<Self>) {
        match gathered.last_mut() {
            Some(last) if last.0.len() + self.0.len() <= GATHERED_BYTES => last.0.extend(self.0),
            _ => gathered.push(self),
        }
    }

    pub fn set_sequence(&mut self, sequence: u64) {
        self.0.extend(wire::Results { sequence, finished: Vec::new() }.encode_to_vec());
    }

    pub fn parts(&self) -> impl Iterator<Item = worker_message::Kind> {
        let part =
            |data: &[u8]| wire::Part { total_bytes: self.0.len() as u64, data: data.to_vec() };
        self.0.chunks(PART_BYTES).map(part).map(worker_message::Kind::Part)
    }

    /// One message for a coordinator of the first release, which takes no parts.
    pub fn to_single_message(&self) -> worker_message::Kind {
        let mut results = wire::Results::decode(&*self.0).expect("we encoded these ourselves");
        for finished in &mut results.finished {
            if let Some(finished::Outcome::Scored(scored)) = &mut finished.outcome {
                for fold in &mut scored.folds {
                    fold.predictions = None;
                }
            }
            if finished.encoded_len() > MAX_MESSAGE_BYTES / 2 {
                let cause = "the result had more than 8 MiB; upgrade the coordinator".to_owned();
                finished.outcome = Some(finished::Outcome::Failed(cause));
            }
        }
        worker_message::Kind::Results(results)
    }
}

/// Joins the parts of one `Results`.
#[doc(hidden)]
pub struct Assembly {
    total_bytes: usize,
    bytes: Vec<u8>,
}

impl Assembly {
    /// For the results that begin with `first`, which is yet to be added.
    pub fn new(first: &wire::Part) -> Result<Self, Malformed> {
        require(first.total_bytes <= MAX_RESULTS_BYTES, "results of more than 2 GiB")?;
        Ok(Self { total_bytes: first.total_bytes as usize, bytes: Vec::new() })
    }

    pub fn total_bytes(&self) -> usize {
        self.total_bytes
    }

    /// Gives the results once they are whole.
    pub fn add(&mut self, part: wire::Part) -> Result<Option<AssembledResults>, Malformed> {
        let fits = (1..=self.total_bytes - self.bytes.len()).contains(&part.data.len());
        require(fits && part.total_bytes == self.total_bytes as u64, "a part of the wrong size")?;
        if self.bytes.is_empty() {
            self.bytes = part.data;
        } else {
            self.bytes.extend(part.data);
        }
        if self.bytes.len() < self.total_bytes {
            return Ok(None);
        }
        let whole = Bytes::from(std::mem::take(&mut self.bytes));
        AssembledResults::decode(whole).map(Some).map_err(|_| NOT_RESULTS)
    }
}

/// A `Results` whose tasks are still encoded. Each is decoded as it is used, so that hundreds of
/// them pass through the same few bytes of the cache.
#[derive(Message)]
#[doc(hidden)]
pub struct AssembledResults {
    #[prost(uint64, tag = "1")]
    pub sequence: u64,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    finished: Vec<Bytes>,
}

impl AssembledResults {
    pub fn finished(self) -> impl ExactSizeIterator<Item = Result<wire::Finished, Malformed>> {
        let decode = |bytes: Bytes| wire::Finished::decode(&*bytes).map_err(|_| NOT_RESULTS);
        self.finished.into_iter().map(decode)
    }
}
