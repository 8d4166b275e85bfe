//! Entry points for the fuzzers. They open no connection and touch no file.

use std::path::{Component, Path};

use super::contents::Contents;
use super::{archive, cli_config, netrc, reply};
use crate::terraform::{ArchiveFormat, Package};

/// Reads any bytes as each kind of archive, in memory. Panics if a file would leave its folder.
pub fn archives(bytes: &[u8]) {
    let unpacked = [
        archive::unpack(bytes, ArchiveFormat::TarGz),
        archive::unpack(bytes, ArchiveFormat::Zip),
        archive::unpack_commit(bytes),
    ];
    for (name, _) in unpacked.iter().flatten().flat_map(Contents::files) {
        let is_inside = Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
        assert!(is_inside && !name.is_empty(), "{name:?}");
    }
}

/// Reads any bytes as each reply of a registry, as a source, and as the user's own files.
pub fn replies(bytes: &[u8]) {
    const URL: &str = "https://registry.test/v1/a/b/c/1.0.0/download";

    let text = String::from_utf8_lossy(bytes);
    _ = reply::modules_service(URL, bytes);
    _ = reply::versions(bytes);
    _ = cli_config::strings(&text);
    _ = netrc::parse(&text);

    let locations = [reply::location_in_json(bytes), reply::location_in_page(bytes)];
    for location in locations.iter().flatten().map(String::as_str).chain([&*text]) {
        if let Ok(source) = reply::source_at(URL, location) {
            assert!(source.folder.split('/').all(|part| part != ".."), "{location:?}");
            if let Package::Git { url, reference } = &source.package {
                assert!(!url.starts_with('-') && !url.starts_with("ext::"), "{url:?}");
                assert!(!reference.as_ref().is_some_and(|it| it.starts_with('-')), "{location:?}");
            }
        }
    }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn no_text_breaks_a_reader(
        text in r#"(git::|ssh://|https?://|\.\./|//|\?ref=|<meta |content=|terraform-get|[-a1.@:%"{}=/ é]){0,16}"#
    ) {
        replies(text.as_bytes());
        archives(text.as_bytes());
    }
}
