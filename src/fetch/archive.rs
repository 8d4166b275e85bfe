//! Reads tar and zip archives into memory. Nothing here touches the disk.

use std::io::{self, Cursor, Read};

use flate2::bufread::MultiGzDecoder;
use tar::EntryType;

use super::contents::{Contents, Link};
use super::error::PackageError;
use crate::limits;
use crate::terraform::ArchiveFormat;

const DAMAGED_TAR: PackageError = PackageError::Damaged("tar.gz");
const DAMAGED_ZIP: PackageError = PackageError::Damaged("zip");

/// What a link that leads out of the package does to it.
#[derive(Clone, Copy, PartialEq)]
enum OuterLinks {
    Refuse,
    Skip,
}

pub fn unpack(bytes: &[u8], format: ArchiveFormat) -> Result<Contents, PackageError> {
    match format {
        ArchiveFormat::TarGz => read_tar_gz(bytes),
        ArchiveFormat::Zip => read_zip(bytes),
    }
}

/// The tar that git has made of a commit. A repository holds more than its modules, so a link out
/// of it is only left out.
pub fn unpack_commit(tar: &[u8]) -> Result<Contents, PackageError> {
    read_tar(tar, OuterLinks::Skip)
}

fn read_tar_gz(bytes: &[u8]) -> Result<Contents, PackageError> {
    // Headers and padding are bounded too, since a long name is read whole.
    let mut stream = MultiGzDecoder::new(bytes).take(limits::PACKAGE_BYTES);
    let contents = read_tar(&mut stream, OuterLinks::Refuse);

    // The checksum comes after the last entry. Some tools pad the file with zeros after that.
    let ending = contents.and_then(|contents| match io::copy(&mut stream, &mut io::sink()) {
        Ok(_) => Ok(contents),
        Err(_) if is_padding(stream.get_ref().get_ref()) => Ok(contents),
        Err(_) => Err(DAMAGED_TAR),
    });
    if stream.limit() == 0 { Err(PackageError::TooLarge) } else { ending }
}

fn is_padding(rest: &[u8]) -> bool {
    !rest.is_empty() && rest.iter().all(|&byte| byte == 0)
}

fn read_tar(stream: impl Read, outer_links: OuterLinks) -> Result<Contents, PackageError> {
    let mut contents = Contents::default();
    let mut archive = tar::Archive::new(stream);
    for entry in archive.entries().map_err(|_| DAMAGED_TAR)? {
        let entry = entry.map_err(|_| DAMAGED_TAR)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let target = entry.link_name_bytes().unwrap_or_default();
        let target = String::from_utf8_lossy(&target).into_owned();

        let added = match entry.header().entry_type() {
            // It describes the archive, under a name that means nothing.
            EntryType::XGlobalHeader => Ok(()),
            EntryType::Symlink => contents.add_link(&name, &target, Link::Symbolic),
            EntryType::Link => contents.add_link(&name, &target, Link::Hard),
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse
                if !name.ends_with('/') =>
            {
                contents.add_file(&name, entry, &DAMAGED_TAR)
            }
            _ => contents.add_other(&name),
        };
        match added {
            Err(PackageError::LinkOutside(_)) if outer_links == OuterLinks::Skip => {}
            added => added?,
        }
    }
    contents.finish()
}

fn read_zip(bytes: &[u8]) -> Result<Contents, PackageError> {
    const LONGEST_TARGET: u64 = 4096;

    let mut contents = Contents::default();
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|_| DAMAGED_ZIP)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|_| DAMAGED_ZIP)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();

        if entry.is_dir() {
            contents.add_other(&name)?;
        } else if entry.is_symlink() {
            let target = io::read_to_string(entry.take(LONGEST_TARGET)).map_err(|_| DAMAGED_ZIP)?;
            contents.add_link(&name, &target, Link::Symbolic)?;
        } else {
            contents.add_file(&name, entry, &DAMAGED_ZIP)?;
        }
    }
    contents.finish()
}
