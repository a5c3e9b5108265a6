//! The workers that are connected, and what each is doing.

use std::collections::BTreeMap;
use std::time::Instant;

use bakeoff_proto::wire::coordinator_message::Kind;
use bakeoff_proto::{Activity, Handshake, Lack};
use bakeoff_shared::Campaign;

use crate::connection::Outbox;
use crate::scheduler::{Barred, Blocked, Obstacle, WorkerId};
use crate::status::describe;
use crate::{RunningTask, WaitReason, WaitingModel, WorkerView};

const RUNNING_SHOWN: usize = 20;

pub(crate) struct Peer {
    pub(crate) connection: u64,
    pub(crate) handshake: Handshake,
    pub(crate) is_local: bool,
    pub(crate) outbox: Outbox,
    pub(crate) view: WorkerView,
    /// As of `heard`. A worker of the first release reports no activities.
    activities: Vec<(String, Activity)>,
    heard: Instant,
}

impl Peer {
    pub(crate) fn new(
        connection: u64,
        handshake: Handshake,
        is_local: bool,
        outbox: Outbox,
    ) -> Self {
        let (view, activities) = (WorkerView::new(&handshake.machine), Vec::new());
        Self { connection, handshake, is_local, outbox, view, activities, heard: Instant::now() }
    }

    pub(crate) fn barred(&self, campaign: &Campaign) -> Barred {
        let lacks = campaign.named_models().iter();
        let lacks = lacks.map(|model| self.handshake.capabilities.lack_in(campaign, model));
        (0..).zip(lacks).filter_map(|(model, lack)| Some((model, Obstacle::Lacks(lack?)))).collect()
    }

    pub(crate) fn note_running(
        &mut self,
        campaign: &Campaign,
        running: Vec<(u32, Option<Activity>)>,
    ) {
        (self.view.running, self.activities, self.heard) = (Vec::new(), Vec::new(), Instant::now());
        for (position, activity) in running.into_iter().take(self.view.threads as usize) {
            let Some((_, address)) = campaign.plan().get(position) else { continue };
            self.view.running.push(describe(&address));
            self.activities.extend(activity.map(|activity| (describe(&address), activity)));
        }
    }
}

#[derive(Default)]
pub(crate) struct Peers(pub(crate) BTreeMap<WorkerId, Peer>);

impl Peers {
    pub(crate) fn send(&self, worker: WorkerId, message: Kind) {
        if let Some(peer) = self.0.get(&worker) {
            peer.outbox.send(message);
        }
    }

    pub(crate) fn name(&self, worker: WorkerId) -> &str {
        self.0.get(&worker).map_or("one that has left", |peer| &peer.view.name)
    }

    pub(crate) fn views(&self) -> Vec<WorkerView> {
        self.0.values().map(|peer| peer.view.clone()).collect()
    }

    pub(crate) fn oldest_running(&self) -> Vec<RunningTask> {
        let mut running = Vec::new();
        for peer in self.0.values() {
            let silence = peer.heard.elapsed();
            let age = |activity: &Activity| activity.elapsed.saturating_add(silence);
            running
                .extend(peer.activities.iter().map(|(task, it)| (age(it), task, it.phase, peer)));
        }
        running.sort_by_key(|&(age, ..)| std::cmp::Reverse(age));
        let shown =
            running.into_iter().take(RUNNING_SHOWN).map(|(age, task, phase, peer)| RunningTask {
                task: task.clone(),
                worker: peer.view.name.clone(),
                seconds: age.as_secs_f64(),
                phase,
            });
        shown.collect()
    }

    pub(crate) fn explain(&self, campaign: &Campaign, blocked: Blocked) -> WaitingModel {
        WaitingModel {
            model: campaign.named_models()[blocked.model as usize].name.clone(),
            tasks: blocked.tasks,
            worker: self.name(blocked.worker).to_owned(),
            reason: match blocked.obstacle.clone() {
                Obstacle::Lacks(Lack::Python) => WaitReason::NeedsPython,
                Obstacle::Lacks(Lack::Feature(feature)) => WaitReason::Lacks(feature),
                Obstacle::Declined(cause) => WaitReason::Unable(cause),
                Obstacle::SetAside => WaitReason::SetAside,
            },
        }
    }
}
