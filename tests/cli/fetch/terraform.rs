//! Holds the servers and expectations of these tests to real Terraform, so that they are not just
//! our own reading of the protocol. With `terraform` on the PATH, on Linux:
//!
//! ```sh
//! cargo test --test cli fetch::terraform -- --ignored
//! ```

use super::registry::{OFFERED, PICKS, locations};
use super::*;

/// The version that `terraform get` installs for `module.it`, or what it says if it fails.
fn get(user: &User) -> Result<String, String> {
    let output = finish(
        user.program("terraform").args(["get", "-no-color"]).env("CHECKPOINT_DISABLE", "1"),
        b"",
    );
    if output.status != 0 {
        return Err(output.stderr);
    }

    let manifest = fs::read(user.project.path("work/.terraform/modules/modules.json")).unwrap();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap();
    let record =
        manifest["Modules"].as_array().unwrap().iter().find(|module| module["Key"] == "it");
    Ok(text(&record.unwrap()["Version"]).split('+').next().unwrap().into())
}

#[test]
#[ignore = "needs Terraform"]
fn terraform_picks_the_same_versions() {
    let server = Server::tls();
    let module = sound_module();
    let source = server.publish("kit", &OFFERED.map(|version| (version, module.as_str())));

    let pick = |constraint| get(&User::calling(&source, constraint)).unwrap_or_default();
    let picks = PICKS.map(|(constraint, _)| (constraint, pick(constraint)));
    assert_eq!(picks, PICKS.map(|(constraint, version)| (constraint, version.to_owned())));
}

#[test]
#[ignore = "needs Terraform"]
fn terraform_follows_the_same_locations() {
    let (server, _) = one_release();
    for (index, reply) in locations(&server).into_iter().enumerate() {
        server.reply(DOWNLOAD, reply);
        let user = User::calling(&format!("{}/acme/kit/coder", server.host), "1.0.0");
        assert_eq!(get(&user), Ok("1.0.0".into()), "location {index}");
        assert_eq!(user.codes(), PROVEN, "location {index}");
    }
}

#[test]
#[ignore = "needs Terraform"]
fn terraform_reads_the_same_configurations_and_sends_its_token_with_the_same_requests() {
    for text in super::credentials::configurations() {
        let (server, mut user) = one_release();
        let unused = Server::tls();
        user.call(&format!("{}/acme/kit/coder", unused.host), "1.0.0");
        let text = text.trim_start_matches('\u{feff}');
        user.write(
            "ci.tfrc",
            text.replace("HOST", &unused.host).replace("URL", &server.url("/v1/")),
        );
        user.set("TF_CLI_CONFIG_FILE", &user.path("ci.tfrc"));
        let ignored = json!({"credentials": {&unused.host: {"token": "another"}}});
        user.write("home/.terraform.d/credentials.tfrc.json", ignored.to_string());

        // Terraform first asks for an archive's headers alone.
        let requests = || {
            let requests = server.take_requests().into_iter();
            let mut sent: Vec<_> =
                requests.map(|request| (request.target, request.authorization)).collect();
            sent.dedup();
            sent
        };
        user.fetch();
        let ours = requests();
        assert_eq!(get(&user), Ok("1.0.0".into()), "{text}");
        assert_eq!(requests(), ours, "{text}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs Terraform"]
fn terraform_takes_the_same_commits() {
    let repository = super::git::Repository::new(Server::http());
    let tagged = &repository.tagged;
    for reference in ["", "main", "v1.0.0", tagged, &tagged[..8]] {
        let user = User::calling(&repository.source(reference), "");
        let ours = user.check(&["--fetch"]).codes();

        fs::remove_dir_all(user.project.path("cache")).unwrap();
        assert_eq!(get(&user), Ok(String::new()), "{reference}");
        assert_eq!(user.codes(), ours, "{reference}");
    }
}
