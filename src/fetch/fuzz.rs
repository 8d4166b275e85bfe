//! Entry points for the fuzzers. They open no connection and touch no file.

use std::io::Cursor;
use std::path::{Component, Path};

use super::contents::Contents;
use super::{archive, cli_config, netrc, reply};
use crate::terraform::{ArchiveFormat, Package};

/// Reads any bytes as each kind of archive, in memory. Panics if a file would leave its folder.
pub fn archives(bytes: &[u8]) {
    let empty = || Contents::new(tempfile::spooled_tempfile(usize::MAX));
    let mut commit = empty();
    let unpacked = [
        archive::unpack(Cursor::new(bytes), ArchiveFormat::TarGz, empty()),
        archive::unpack(Cursor::new(bytes), ArchiveFormat::Zip, empty()),
        archive::add_commit(bytes, &mut commit).and_then(|()| commit.finish()),
    ];

    for contents in unpacked.into_iter().flatten() {
        _ = contents.drain(|name, _| {
            let mut parts = Path::new(name).components();
            assert!(parts.all(|part| matches!(part, Component::Normal(_))), "{name:?}");
            assert!(!name.is_empty());
            Ok(())
        });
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
                assert!(
                    !reference.as_ref().is_some_and(|name| name.starts_with('-')),
                    "{location:?}"
                );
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
