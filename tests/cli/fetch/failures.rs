//! Hosts that fail, and what is said about them.

use super::*;

#[test]
fn a_failure_names_the_module_the_host_and_the_cause_and_stops_no_other() {
    let (server, user) = one_release();
    let host = &server.host;
    user.write("work/web/main.tf", wrapper(&format!("{host}/acme/gone/coder"), "~> 2.1"));

    let output = user.run(&["fetch"]);
    assert_eq!(output.status, 2);
    assert_eq!(
        output.stderr,
        format!(
            "error: cannot fetch module.inner of web ({host}/acme/gone/coder ~> 2.1): \
             {host} answered 404 Not Found\n"
        )
    );
    assert_has(&output.stdout, "2 modules: 1 fetched, 1 failed.");
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn with_the_flag_a_failure_is_a_warning_and_the_check_goes_on() {
    let (server, user) = one_release();
    server.reply(ARCHIVE, Reply::status(404));

    let output = user.check(&["--fetch", "--strict"]);
    assert_eq!(output.status, 0);
    assert_eq!(output.codes(), UNCHECKED);
    assert_has(&output.stderr, "warning: cannot fetch module.it");
}

#[test]
fn a_busy_or_failing_host_and_a_cut_download_are_tried_again() {
    let (server, user) = one_release();
    let busy = Reply::status(429).header("Retry-After", "0");
    server.reply_in_turn(DOWNLOAD, vec![busy, Reply::status(500), Reply::location(ARCHIVE)]);
    let archive = package(&faulty_module());
    server.reply_in_turn(ARCHIVE, vec![archive.clone().cut(), archive]);

    user.fetch();
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn a_lasting_failure_is_given_up_on_and_leaves_nothing() {
    let at_once = |status| Reply::status(status).header("Retry-After", "0");
    for (reply, requests, says) in [
        (Reply::status(401), 1, "answered 401 Unauthorized"),
        (Reply::status(404), 1, "answered 404 Not Found"),
        (at_once(429), 3, "answered 429 Too Many Requests"),
        (Reply::status(429).header("Retry-After", "3600"), 1, "answered 429"),
        (at_once(500), 3, "answered 500 Internal Server Error"),
        (package(&faulty_module()).cut(), 3, "cut the download short"),
        (Reply::redirect("/a.tgz"), 11, "redirected more than 10 times"),
        (Reply::redirect("file:///a.tgz"), 1, "cannot be asked for an address that is no HTTP URL"),
        (Reply::ok("").claiming(1 << 30), 1, "sent more than 128 MiB"),
    ] {
        for server in [Server::http(), Server::tls()] {
            server.reply("/a.tgz", reply.clone());
            let user = User::calling(&server.url("/a.tgz"), "");
            user.fails(&format!("{} {says}", server.host));
            assert_eq!(server.take_requests().len(), requests, "{says}");
            assert_eq!(user.codes(), UNCHECKED);
        }
    }
}

#[test]
fn a_stall_ends() {
    let (server, mut user) = one_release();
    user.set("TF_REGISTRY_CLIENT_TIMEOUT", "1");
    server.reply(ARCHIVE, package(&faulty_module()).stalling());
    user.fails("timed out: it sent nothing for 1 s");

    // This one takes connections and never says a word.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for scheme in ["http", "https"] {
        user.call(&format!("{scheme}://{}/a.zip", listener.local_addr().unwrap()), "");
        user.fails("timed out: it sent nothing for 1 s");
    }
}

#[test]
fn a_reply_outside_the_protocol_is_named() {
    let discovery = "/.well-known/terraform.json";
    for (path, reply, says) in [
        (discovery, Reply::ok("<html>"), "is not a discovery document"),
        (discovery, Reply::json(json!({"login.v1": {}})), "has no module registry"),
        (VERSIONS, Reply::json(json!({"modules": []})), "is not a list of versions"),
        (DOWNLOAD, Reply::status(204), "did not say where the module is"),
        (DOWNLOAD, Reply::location("file:///module.zip"), "gave a location that cannot be fetched"),
        (DOWNLOAD, Reply::location("/a.tar.xz"), "only tar.gz and zip archives"),
    ] {
        let (server, user) = one_release();
        server.reply(path, reply);
        user.fails(says);
    }

    let (server, user) = one_release();
    server.reply(DOWNLOAD, Reply::location(&format!("{}/acme/kit/coder", server.host)));
    user.fails("it is a registry address again");
}

#[test]
fn a_version_cannot_lead_out_of_the_cache() {
    let (server, user) = one_release();
    let listed =
        ["1.0.0", "2.0.0-../../x", "3.0.0+../../x"].map(|version| json!({"version": version}));
    server.reply(VERSIONS, Reply::json(json!({"modules": [{"versions": listed}]})));

    user.call(&format!("{}/acme/kit/coder", server.host), "");
    assert_has(&user.fetch(), "acme/kit/coder 1.0.0");
}

#[test]
fn the_note_names_the_command_only_where_it_could_help() {
    let server = Server::http();
    let user = User::calling(&format!("hg::{}", server.url("/kit")), "");
    assert_has(&user.message(), "; run `terraform init`, or pass");
    user.fails("it is not a registry address, a git repository or an HTTP URL");

    user.call(&format!("{}/acme/kit/coder", server.host), "newest");
    assert!(!user.message().contains("orderlint fetch"));
    user.fails("its `version` is not a known version constraint");

    user.write("work/main.tf", "variable \"s\" {}\nmodule \"it\" {\n  source = var.s\n}\n");
    user.fails("its `source` is not a known string");
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_self_signed_certificate_gets_a_hint_that_works() {
    for (is_ca, hint) in [
        (rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained), "CA:FALSE"),
        (rcgen::IsCa::ExplicitNoCa, "SSL_CERT_FILE can name"),
    ] {
        let mut parameters = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        parameters.distinguished_name.push(rcgen::DnType::CommonName, "corp");
        parameters.is_ca = is_ca;
        let signing_key = rcgen::KeyPair::generate().unwrap();
        let cert = parameters.self_signed(&signing_key).unwrap();
        let pem = cert.pem();

        let server = Server::tls_as(&rcgen::CertifiedKey { cert, signing_key });
        let user = User::calling(&server.publish("kit", &[("1.0.0", &sound_module())]), "");
        user.fails(hint);

        user.write("home/roots.pem", pem);
        assert_eq!(user.run(&["fetch"]).status, if hint == "CA:FALSE" { 2 } else { 0 });
    }
}
