//! Terraform's module registry protocol: discovery, the list of versions, and the location of one.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::error::{Error, Fault};
use super::http::{Client, Purpose};
use super::reply::{self, Offers};
use crate::source::lock;
use crate::terraform::{RegistryAddress, RemoteSource};

/// What the registries have said in this run.
#[derive(Default)]
pub struct Registries {
    /// The base URL of each host's modules.
    services: Answers<String, String>,
    offers: Answers<RegistryAddress, Offers>,
}

/// Each question is asked once, also if several threads have it or the answer is a failure.
struct Answers<K, V>(Mutex<BTreeMap<K, Slot<V>>>);

type Slot<V> = Arc<OnceLock<Result<V, Error>>>;

impl Registries {
    pub fn offers(&self, client: &Client, address: &RegistryAddress) -> Result<Offers, Error> {
        self.offers.get(address, || {
            let url = format!("{}/versions", self.module_url(client, address)?);
            let reply = client.get(&url, Purpose::Registry(&address.host))?;
            reply::versions(&reply.body).map_err(|fault| fault.at(&reply.url))
        })
    }

    /// `version` is spelled as `Offers` has it.
    pub fn location(
        &self,
        client: &Client,
        address: &RegistryAddress,
        version: &str,
    ) -> Result<RemoteSource, Error> {
        let url = format!("{}/{version}/download", self.module_url(client, address)?);
        let reply = client.get(&url, Purpose::Registry(&address.host))?;

        let location = reply.location.or_else(|| reply::location_in_json(&reply.body));
        let location = location.ok_or_else(|| Fault::NoLocation.at(&reply.url))?;

        // Terraform reads a relative location from the URL that it asked for, even after a
        // redirect.
        reply::source_at(&url, &location).map_err(|fault| fault.at(&reply.url))
    }

    fn module_url(&self, client: &Client, address: &RegistryAddress) -> Result<String, Error> {
        let RegistryAddress { host, namespace, name, system } = address;
        let base = self.services.get(host, || discover(client, host))?;
        Ok(format!("{}/{namespace}/{name}/{system}", base.trim_end_matches('/')))
    }
}

fn discover(client: &Client, host: &str) -> Result<String, Error> {
    let url = format!("https://{host}/.well-known/terraform.json");

    // A `host` block stands for the whole discovery document.
    if client.config.is_overridden(host) {
        let service = client.config.modules_service(host).and_then(|own| reply::resolve(&url, own));
        return service.ok_or_else(|| Error::NoOverride(host.into()));
    }

    let reply = client.get(&url, Purpose::Registry(host))?;
    reply::modules_service(&reply.url, &reply.body).map_err(|fault| fault.at(&reply.url))
}

impl<K, V> Default for Answers<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Ord, V: Clone> Answers<K, V> {
    fn get(&self, question: &K, ask: impl FnOnce() -> Result<V, Error>) -> Result<V, Error> {
        let slot = lock(&self.0).entry(question.clone()).or_default().clone();
        slot.get_or_init(ask).clone()
    }
}
