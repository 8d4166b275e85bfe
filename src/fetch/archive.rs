//! Reads tar and zip archives. No name in one reaches the disk here.

use std::io::{self, BufRead, BufReader, Read, Seek};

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

pub fn unpack(
    file: impl Read + Seek,
    format: ArchiveFormat,
    mut contents: Contents,
) -> Result<Contents, PackageError> {
    let file = BufReader::new(file);
    match format {
        ArchiveFormat::TarGz => read_tar_gz(file, &mut contents)?,
        ArchiveFormat::Zip => read_zip(file, &mut contents)?,
    }
    contents.finish()
}

/// Adds the tar that git has made of a commit. A repository holds more than its modules, so a link
/// out of it is only left out.
pub fn add_commit(tar: impl Read, contents: &mut Contents) -> Result<(), PackageError> {
    read_tar(BufReader::new(tar), OuterLinks::Skip, contents)
}

pub fn is_gzip(stream: &mut impl BufRead) -> io::Result<bool> {
    Ok(stream.fill_buf()?.first() == Some(&0x1F))
}

fn read_tar_gz(mut file: impl BufRead, contents: &mut Contents) -> Result<(), PackageError> {
    // Some servers call the archive's own compression its `Content-Encoding`, so it arrives undone.
    if !is_gzip(&mut file).map_err(|_| DAMAGED_TAR)? {
        let is_tar = file.fill_buf().is_ok_and(|start| start.get(257..262) == Some(b"ustar"));
        return if is_tar {
            read_tar(file, OuterLinks::Refuse, contents)
        } else {
            Err(DAMAGED_TAR)
        };
    }

    // Headers and padding are bounded too, since a long name is read whole.
    let mut stream = MultiGzDecoder::new(file).take(limits::PACKAGE_BYTES);
    let read = read_tar(&mut stream, OuterLinks::Refuse, contents);

    // The checksum comes after the last entry. Some tools pad the file with zeros after that.
    let ending = read.and_then(|()| match io::copy(&mut stream, &mut io::sink()) {
        Ok(_) => Ok(()),
        Err(_) if is_padding(stream.get_mut().get_mut()) => Ok(()),
        Err(_) => Err(DAMAGED_TAR),
    });
    if stream.limit() == 0 { Err(PackageError::TooLarge) } else { ending }
}

fn is_padding(rest: &mut impl BufRead) -> bool {
    let mut bytes = rest.bytes().peekable();
    bytes.peek().is_some() && bytes.all(|byte| matches!(byte, Ok(0)))
}

fn read_tar(
    stream: impl Read,
    outer_links: OuterLinks,
    contents: &mut Contents,
) -> Result<(), PackageError> {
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
    Ok(())
}

fn read_zip(file: impl Read + Seek, contents: &mut Contents) -> Result<(), PackageError> {
    const LONGEST_TARGET: u64 = 4096;

    let mut archive = zip::ZipArchive::new(file).map_err(|_| DAMAGED_ZIP)?;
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
    Ok(())
}
