//! Terraform's module registry protocol: discovery, the list of versions, and the location of one.
//!
//! <https://developer.hashicorp.com/terraform/internals/module-registry-protocol>
//! <https://developer.hashicorp.com/terraform/internals/remote-service-discovery>

use super::error::{Error, Fault};
use super::http::{Client, Purpose};
use super::reply::{self, Offers};
use crate::source::OnceMap;
use crate::terraform::{RegistryAddress, RemoteSource};

/// What the registries have said in this run. Each question is asked once, also if it fails.
#[derive(Default)]
pub struct Registries {
    /// The base URL of each host's modules.
    services: OnceMap<String, Result<String, Error>>,
    offers: OnceMap<RegistryAddress, Result<Offers, Error>>,
}

impl Registries {
    pub fn offers(&self, client: &Client, address: &RegistryAddress) -> Result<Offers, Error> {
        self.offers.get(address.clone(), || {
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
        let base = self.services.get(host.clone(), || discover(client, host))?;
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
