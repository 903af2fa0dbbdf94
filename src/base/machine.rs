//! How much memory this process may have: by the machine, by its cgroups, and by `ulimit`.

use std::sync::LazyLock;

/// What is assumed of a system that does not say.
const ASSUMED_MEMORY: u64 = 2 << 30;

/// The default cap on private memory: half of the least limit.
pub fn usual_memory() -> u64 {
    static LEAST_LIMIT: LazyLock<u64> = LazyLock::new(|| {
        [cgroup::limit(), ulimit()].into_iter().flatten().fold(installed_memory(), u64::min)
    });
    *LEAST_LIMIT / 2
}

fn installed_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    Some(system.total_memory()).filter(|&total| total > 0).unwrap_or(ASSUMED_MEMORY)
}

/// What `ulimit -d` and `ulimit -v` allow.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn ulimit() -> Option<u64> {
    let soft_limit = |resource| rlimit::getrlimit(resource).ok().map(|(soft, _)| soft);
    [rlimit::Resource::DATA, rlimit::Resource::AS].into_iter().filter_map(soft_limit).min()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn ulimit() -> Option<u64> {
    None
}

#[cfg(not(target_os = "linux"))]
mod cgroup {
    pub fn limit() -> Option<u64> {
        None
    }
}

/// Slurm and systemd put their limit on the process's own cgroup, or on one above it. `sysinfo`
/// reads only the topmost.
#[cfg(target_os = "linux")]
mod cgroup {
    use std::fs::read_to_string;
    use std::path::Path;

    use procfs_core::process::MountInfo;
    use procfs_core::{FromBufRead, ProcessCGroup, ProcessCGroups};

    /// In version 2 of cgroups and in version 1. A file without a limit says `max`.
    const LIMIT_FILES: [&str; 3] = ["memory.max", "memory.high", "memory.limit_in_bytes"];

    pub fn limit() -> Option<u64> {
        let read = |name| read_to_string(Path::new("/proc/self").join(name)).ok();
        least_limit(&read("cgroup")?, &read("mountinfo")?)
    }

    fn least_limit(cgroups: &str, mountinfo: &str) -> Option<u64> {
        let ProcessCGroups(cgroups) = ProcessCGroups::from_buf_read(cgroups.as_bytes()).ok()?;
        let mounts = mountinfo.lines().filter(|line| line.contains(" - cgroup"));
        let mounts = mounts.filter_map(|line| MountInfo::from_line(line).ok());
        mounts
            .flat_map(|mount| cgroups.iter().filter_map(move |group| limit_of(group, &mount)))
            .min()
    }

    /// The least limit of `group` and of its ancestors, as far as `mount` shows them.
    fn limit_of(group: &ProcessCGroup, mount: &MountInfo) -> Option<u64> {
        let governs_memory = match &*mount.fs_type {
            "cgroup2" => group.hierarchy == 0,
            _ => {
                mount.super_options.contains_key("memory")
                    && group.controllers.iter().any(|name| name == "memory")
            }
        };
        // A container's mount starts at its own cgroup.
        let below_mount =
            Path::new(&group.pathname).strip_prefix(&mount.root).unwrap_or(Path::new(""));
        let folders = below_mount.ancestors().filter(|_| governs_memory);
        let files = folders
            .flat_map(|folder| LIMIT_FILES.map(|name| mount.mount_point.join(folder).join(name)));
        files.filter_map(|file| read_to_string(file).ok()?.trim().parse().ok()).min()
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn the_least_limit_above_the_process_counts() {
            for (cgroups, file_system, file) in [
                ("0::/slurm/job/step\n", "cgroup2 cgroup2 rw", "memory.max"),
                (
                    "5:cpu:/other\n4:memory:/slurm/job/step\n0::/\n",
                    "cgroup cgroup rw,memory",
                    "memory.limit_in_bytes",
                ),
            ] {
                let top = tempfile::tempdir().unwrap();
                for (folder, limit) in [
                    ("", "9000"),
                    ("slurm", "max"),
                    ("slurm/job", "700"),
                    ("slurm/job/step", "800"),
                    ("other", "5"),
                ] {
                    std::fs::create_dir_all(top.path().join(folder)).unwrap();
                    std::fs::write(top.path().join(folder).join(file), format!("{limit}\n"))
                        .unwrap();
                }
                let limit_seen_from = |root: &str| {
                    let point = top.path().join(root);
                    least_limit(
                        cgroups,
                        &format!("40 36 0:36 /{root} {} rw - {file_system}\n", point.display()),
                    )
                };
                assert_eq!(limit_seen_from(""), Some(700));
                assert_eq!(limit_seen_from("slurm/job/step"), Some(800));
            }
        }
    }
}
