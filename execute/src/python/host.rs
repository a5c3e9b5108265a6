//! The requests that `host.py` serves, as calls.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use bakeoff_learn::{Context, Error, Params, Prediction, PythonClass};
use bakeoff_learn::{Result, Scores, Seed};
use ndarray::{Array2, ArrayView2};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::frame::{FrameColumn, Frames};
use super::process::{Patience, Process};

/// Names a fitted estimator in the child.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Handle(u64);

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request<'a> {
    Load {
        name: &'a str,
        source: Option<&'a str>,
        json_params: &'a BTreeSet<String>,
        pandas: bool,
    },
    LoadMeasure {
        name: &'a str,
        source: Option<&'a str>,
        weighted: bool,
    },
    Measure {
        rows: usize,
        classes: &'a [String],
        probable: bool,
        weighted: bool,
    },
    Fit {
        model: Handle,
        shape: (usize, usize),
        weighted: bool,
        columns: Option<&'a [FrameColumn]>,
        params: &'a Params,
        seed: u32,
        forget: Vec<Handle>,
    },
    Predict {
        model: Handle,
        shape: (usize, usize),
        classes: usize,
    },
    Pickle {
        model: Handle,
    },
    Unpickle {
        model: Handle,
    },
}

#[derive(Deserialize)]
struct Reply<T> {
    result: Result<T, Exception>,
    cpu: f64,
}

#[derive(Deserialize)]
struct Exception {
    text: String,
    is_import: bool,
}

/// The rows of one fit.
pub(super) struct Rows<'a> {
    pub(super) x: ArrayView2<'a, f64>,
    pub(super) y: &'a [u32],
    pub(super) weights: Option<&'a [f64]>,
    /// `None` for a plain array.
    pub(super) columns: Option<&'a [FrameColumn]>,
}

pub(super) struct Host {
    pub(super) process: Process,
    /// What the class that was last loaded has since failed to import.
    pub(super) failed_import: Option<String>,
    fits: u64,
    /// Estimators for the child to drop before its next fit.
    forgotten: Vec<Handle>,
}

impl Host {
    pub(super) fn new(process: Process) -> Self {
        Self { process, failed_import: None, fits: 0, forgotten: Vec::new() }
    }

    /// Imports the class that later fits use, and gives the versions of its libraries.
    pub(super) fn load(
        &mut self,
        python: &PythonClass,
        frames: Frames,
        patience: Patience,
    ) -> Result<BTreeMap<String, String>> {
        self.failed_import = None;
        let request = Request::Load {
            name: &python.name,
            source: python.source.as_deref(),
            json_params: &python.json_params,
            pandas: frames != Frames::Never,
        };
        self.call(&request, &[], patience)
    }

    /// Also says whether the fit converged.
    pub(super) fn fit(
        &mut self,
        params: &Params,
        Rows { x, y, weights, columns }: Rows,
        seed: Seed,
        context: &Context,
    ) -> Result<(Handle, bool)> {
        self.fits += 1;
        let (model, forget) = (Handle(self.fits), std::mem::take(&mut self.forgotten));
        // 31 bits, as some libraries keep their seed in a C `int`.
        let seed = (seed.0 >> 33) as u32;
        let mut data = bytes_of(x);
        data.extend(weights.into_iter().flatten().flat_map(|weight| weight.to_ne_bytes()));
        data.extend(y.iter().flat_map(|label| label.to_ne_bytes()));
        let (shape, weighted) = (x.dim(), weights.is_some());
        let request = Request::Fit { model, shape, weighted, columns, params, seed, forget };
        Ok((model, self.work(&request, &data, context)?.0))
    }

    pub(super) fn predict(
        &mut self,
        model: Handle,
        x: ArrayView2<f64>,
        classes: usize,
        context: &Context,
    ) -> Result<Prediction> {
        let request = Request::Predict { model, shape: x.dim(), classes };
        let (are_probabilities, data) = self.work(&request, &bytes_of(x), context)?;
        let (scores, labels) =
            data.split_at(data.len().saturating_sub(x.nrows() * size_of::<u32>()));
        let labels = labels.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        let scores = scores.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect();
        let scores = Array2::from_shape_vec((x.nrows(), classes), scores).map_err(Error::failed)?;
        let kind = if are_probabilities { Scores::Probabilities } else { Scores::Decisions };
        Ok(Prediction { labels, scores: kind(scores) })
    }

    pub(super) fn pickle(&mut self, model: Handle) -> Result<Vec<u8>> {
        Ok(self.work(&Request::Pickle { model }, &[], &Context::default())?.1)
    }

    pub(super) fn unpickle(&mut self, pickle: &[u8]) -> Result<Handle> {
        self.fits += 1;
        let model = Handle(self.fits);
        self.work(&Request::Unpickle { model }, pickle, &Context::default())?;
        Ok(model)
    }

    pub(super) fn forget(&mut self, model: Handle) {
        self.forgotten.push(model);
    }

    /// Asks for something that is no part of a task.
    pub(super) fn call<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        data: &[u8],
        patience: Patience,
    ) -> Result<T> {
        self.ask(request, data, patience)?.0.result.map_err(|raised| Error::Failed(raised.text))
    }

    /// Asks for something that counts towards the task's time.
    fn work(
        &mut self,
        request: &Request,
        data: &[u8],
        context: &Context,
    ) -> Result<(bool, Vec<u8>)> {
        context.check()?;
        let (reply, data) = self.ask(request, data, &|| context.check())?;
        context.charge(Duration::try_from_secs_f64(reply.cpu).unwrap_or_default());
        match reply.result {
            Ok(answer) => Ok((answer, data)),
            Err(Exception { text, is_import }) => {
                if is_import {
                    self.failed_import = Some(text.clone());
                }
                Err(Error::Failed(text))
            }
        }
    }

    fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        data: &[u8],
        patience: Patience,
    ) -> Result<(Reply<T>, Vec<u8>)> {
        let header = serde_json::to_vec(request).map_err(Error::failed)?;
        let [header, data] = self.process.exchange([&header, data], patience)?;
        Ok((serde_json::from_slice(&header).map_err(Error::failed)?, data))
    }
}

pub(super) fn bytes_of(x: ArrayView2<f64>) -> Vec<u8> {
    x.iter().flat_map(|value| value.to_ne_bytes()).collect()
}
