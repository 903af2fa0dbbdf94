//! The machine that a benchmark runs on.

use sysinfo::{CpuRefreshKind, MINIMUM_CPU_UPDATE_INTERVAL, System};

pub fn cpu_name() -> String {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let brand =
        system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    brand.unwrap_or(std::env::consts::ARCH).into()
}

/// The cores' worth of work that others do, and what they leave.
#[derive(Clone, Copy)]
pub struct Load {
    pub busy: f64,
    pub free: f64,
}

impl Load {
    /// Watches for a moment. A load average would still count this program's last run.
    pub fn now() -> Self {
        let mut system = System::new();
        system.refresh_cpu_usage();
        std::thread::sleep(MINIMUM_CPU_UPDATE_INTERVAL);
        system.refresh_cpu_usage();
        let cores = system.cpus().len() as f64;
        let busy = cores * f64::from(system.global_cpu_usage()) / 100.0;
        // A system that lists no cores tells nothing.
        Self { busy, free: if cores > 0.0 { cores - busy } else { f64::MAX } }
    }
}
