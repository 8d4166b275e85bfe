//! Brings one module into the cache, from wherever its source leads.

use std::fs::File;
use std::io::{self, Seek};

use sha2::Digest;

use super::cli_config::CliConfig;
use super::contents::Contents;
use super::error::{Error, Fault};
use super::http::{Client, Purpose};
use super::registry::Registries;
use super::store::Store;
use super::wanted::Wanted;
use super::{archive, git, reply};
use crate::limits;
use crate::modules::Cache;
use crate::modules::cache::hash_stream;
use crate::terraform::{Package, RegistryAddress, RemoteSource, SourceError, Version};

pub struct Downloader<'a> {
    cache: &'a Cache,
    client: Client,
    registries: Registries,
}

pub enum Obtained {
    /// With its version, if it comes from a registry.
    New(Option<Version>),
    Unchanged,
}

/// A package as it has arrived.
pub struct Download {
    pub contents: Contents,
    /// Where in it the module is, according to the hosts that led to it.
    pub folder: String,
    pub commit: Option<String>,
    /// Git has said that the `ref` is a tag or a commit, and no branch.
    pub is_pinned: Option<bool>,
}

impl<'a> Downloader<'a> {
    pub fn new(cache: &'a Cache, config: CliConfig) -> Self {
        Self { cache, client: Client::new(config), registries: Registries::default() }
    }

    pub fn config(&self) -> &CliConfig {
        &self.client.config
    }

    pub fn obtain(&self, wanted: &Wanted) -> Result<Obtained, Error> {
        let store = Store::open(self.cache.layout().ok_or(Error::NoCache)?)?;
        if let Package::Registry(address) = &wanted.package {
            return self.obtain_from_registry(&store, address, wanted);
        }

        let was_whole = self.cache.entry(&wanted.package, None).is_ok();
        let source = RemoteSource { package: wanted.package.clone(), folder: String::new() };
        let has_changed = store.put(&wanted.package, None, self.download(&store, source)?)?;
        Ok(if was_whole && !has_changed { Obtained::Unchanged } else { Obtained::New(None) })
    }

    fn obtain_from_registry(
        &self,
        store: &Store,
        address: &RegistryAddress,
        Wanted { package, constraint }: &Wanted,
    ) -> Result<Obtained, Error> {
        let offers = self.registries.offers(&self.client, address)?;
        store.put_offered(package, offers.keys())?;

        let Some(version) = constraint.newest_of(offers.keys()) else {
            return Err(Error::NoVersion(offers.keys().max().cloned()));
        };
        if self.cache.entry(package, Some(version)).is_ok() {
            return Ok(Obtained::Unchanged);
        }

        let source = self.registries.location(&self.client, address, &offers[version])?;
        store.put(package, Some(version), self.download(store, source)?)?;
        Ok(Obtained::New(Some(version.clone())))
    }

    fn download(&self, store: &Store, source: RemoteSource) -> Result<Download, Error> {
        let RemoteSource { package, folder } = self.follow_redirections(source)?;
        match package {
            Package::Git { url, reference } => {
                let download =
                    git::download(&url, reference.as_deref(), store, self.client.silence)?;
                Ok(Download { folder, ..download })
            }
            Package::Archive { url, format, checksum } => {
                let mut file = store.scratch_file()?;
                let reply = self.client.get(&url, Purpose::Archive(&file))?;

                let unwritable = |error| store.unwritable(error);
                if let Some(checksum) = checksum
                    && !has_checksum(&file, &checksum).map_err(unwritable)?
                {
                    return Err(Fault::WrongChecksum.at(&reply.url));
                }

                file.rewind().map_err(unwritable)?;
                let contents = archive::unpack(file, format, store.empty_package())
                    .map_err(|error| Fault::Refused(error).at(&reply.url))?;
                Ok(Download { contents, folder, commit: None, is_pinned: None })
            }
            Package::Redirection { url } => Err(Fault::TooManyRedirects.at(&url)),
            Package::Registry(_) => Err(Error::Source(SourceError::RegistryAgain)),
        }
    }

    /// Asks each plain URL on the way where the module is, as long as the limit allows.
    /// <https://github.com/hashicorp/go-getter/blob/main/get_http.go>
    fn follow_redirections(&self, mut source: RemoteSource) -> Result<RemoteSource, Error> {
        for _ in 0..limits::REDIRECTS {
            let Package::Redirection { url } = &source.package else { break };
            let separator = if url.contains('?') { '&' } else { '?' };
            let page =
                self.client.get(&format!("{url}{separator}terraform-get=1"), Purpose::Page)?;

            let location = page.location.or_else(|| reply::location_in_page(&page.body));
            let location = location.ok_or_else(|| Fault::NoLocation.at(&page.url))?;
            let next =
                reply::source_at(&page.url, &location).map_err(|fault| fault.at(&page.url))?;

            let folder = format!("{}/{}", next.folder, source.folder);
            source =
                RemoteSource { package: next.package, folder: folder.trim_matches('/').into() };
        }
        Ok(source)
    }
}

/// `checksum` is hexadecimal, perhaps after the name of its algorithm, which its length tells too.
fn has_checksum(mut file: &File, checksum: &str) -> io::Result<bool> {
    fn digest<D: Digest>(file: &File) -> io::Result<String> {
        let mut hasher = D::new();
        hash_stream(&mut hasher, file)?;
        Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }

    let expected = checksum.rsplit(':').next().unwrap_or(checksum);
    file.rewind()?;
    let found = match expected.len() {
        32 => digest::<md5::Md5>(file),
        40 => digest::<sha1::Sha1>(file),
        64 => digest::<sha2::Sha256>(file),
        _ => digest::<sha2::Sha512>(file),
    };
    Ok(found?.eq_ignore_ascii_case(expected))
}
