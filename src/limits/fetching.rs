//! Limits on fetching.

use std::time::Duration;

/// How long a host may send nothing. `TF_REGISTRY_CLIENT_TIMEOUT` changes it.
pub const FETCH_SILENCE: Duration = Duration::from_secs(15);
/// How long one request or one git command may take, however steadily data arrives.
pub const FETCH_TIME: Duration = Duration::from_secs(300);
/// Tries of a request that a host is too busy for, fails on or cuts off.
pub const FETCH_ATTEMPTS: u32 = 3;
/// The longest `Retry-After` that is waited for.
pub const RETRY_WAIT: Duration = Duration::from_secs(10);
/// HTTP redirects of one request, and `X-Terraform-Get` redirections of one source.
pub const REDIRECTS: usize = 10;
/// Bytes in a reply that is not an archive.
pub const REPLY_BYTES: u64 = 16 << 20;
/// Bytes in an archive as it is downloaded, and once any `Content-Encoding` is undone.
pub const ARCHIVE_BYTES: u64 = 128 << 20;
/// Bytes in the files of one package. What git downloads for it is held to the same.
pub const PACKAGE_BYTES: u64 = 256 << 20;
/// Files, folders and links in one package.
pub const PACKAGE_ENTRIES: usize = 50_000;
/// Folders on the way to a file in a package.
pub const PACKAGE_DEPTH: usize = 64;
/// Links in a package that are followed one after another.
pub const PACKAGE_LINKS: usize = 4;
/// Different sources and versions that one run asks for.
pub const FETCHED_MODULES: usize = 2_000;
/// Downloads that run side by side.
pub const PARALLEL_DOWNLOADS: usize = 8;
/// How long `--fetch` takes a floating version to mean what it meant.
pub const FLOATING_AGE: Duration = Duration::from_secs(24 * 60 * 60);
/// Git submodules of one package, at all depths.
pub const SUBMODULES: usize = 50;
/// Bytes of one package that are held in memory. The rest waits on the disk.
pub const SPOOL_BYTES: usize = 4 << 20;
