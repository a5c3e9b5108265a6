//! The machine that this worker runs on.

use std::num::NonZeroUsize;

use bakeoff_shared::Machine;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// The CPUs that this process may use: its affinity, its container's quota, and its Slurm job's
/// share, which Slurm does not always enforce.
pub fn allowed_threads() -> NonZeroUsize {
    let available = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let slurm = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"]
        .iter()
        .find_map(|name| std::env::var(name).ok()?.parse().ok());
    slurm.map_or(available, |share| available.min(share))
}

pub(crate) fn describe(name: Option<String>, instance: u64, threads: NonZeroUsize) -> Machine {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let host = System::host_name().unwrap_or_else(|| "unknown".to_owned());
    Machine {
        name: name.unwrap_or_else(|| format!("{host}-{:06x}", instance & 0xff_ffff)),
        host,
        cpu: system.cpus().first().map_or("unknown", |cpu| cpu.brand().trim()).to_owned(),
        threads: threads.get() as u32,
        version: env!("CARGO_PKG_VERSION").to_owned(),
    }
}
