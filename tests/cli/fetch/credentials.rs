//! Tokens, host overrides, proxies and certificates.

use super::*;

const TOKEN: &str = "s3cret.token";
const FOLDER: &str = if cfg!(windows) { "home/terraform.d" } else { "home/.terraform.d" };

fn give_token(user: &User, host: &str, token: &str) {
    let file = json!({"credentials": {host: {"token": token}}});
    user.write(&format!("{FOLDER}/credentials.tfrc.json"), file.to_string());
}

/// For each request since the last time, whether it had the token. It may have no other.
fn had_token(server: &Server) -> Vec<bool> {
    let headers = server.take_requests().into_iter().map(|request| request.authorization);
    let bearer = format!("Bearer {TOKEN}");
    headers.map(|header| header.inspect(|sent| assert_eq!(*sent, bearer)).is_some()).collect()
}

#[test]
fn a_token_goes_with_the_protocol_and_is_never_kept_or_shown() {
    let (server, user) = one_release();
    give_token(&user, &server.host, TOKEN);

    assert!(!user.fetch().contains(TOKEN));
    assert_eq!(had_token(&server), [true, true, true, false]);
    assert!(!user.cache_holds(TOKEN));
}

#[test]
fn a_denial_says_what_to_do_and_shows_no_token() {
    let (server, mut user) = one_release();
    server.reply(VERSIONS, Reply::status(401));
    user.override_host("my-registry.test", &server);
    user.call("my-registry.test/acme/kit/coder", "1.0.0");
    user.fails("answered 401 Unauthorized; set TF_TOKEN_my__registry_test, or run");

    user.set("TF_TOKEN_my__registry_test", TOKEN);
    assert!(!user.fails("the token for my-registry.test was not accepted").contains(TOKEN));
    user.set("TF_TOKEN_my__registry_test", &format!("{TOKEN}\nmore"));
    assert!(!user.fails("not fit for a header").contains(TOKEN));
}

#[test]
fn the_environment_wins_and_an_override_may_ask_for_plain_http() {
    let server = Server::http();
    server.publish("kit", &[("1.0.0", &faulty_module())]);
    let mut user = User::calling("My-Registry.test/acme/kit/coder", "1.0.0");
    user.override_host("my-registry.test", &server);
    give_token(&user, "my-registry.test", "older");
    user.set("TF_TOKEN_my__registry_test", TOKEN);

    user.fetch();
    assert_eq!(had_token(&server), [true, true, false]);
}

/// Configurations that lead `HOST` to `URL` with the token, as people write them.
pub fn configurations() -> [String; 3] {
    [
        "\u{feff}# mine\r\nplugin_cache_dir = \"${HOME}\"\r\ncredentials \"HOST\" {\r\n\ttoken = \"TOKEN\"\r\n}\r\n\
         host \"HOST\" {\r\n  services = {\r\n    \"modules.v1\" = \"URL\", // mirror\r\n  }\r\n}",
        "/* } */ disable_checkpoint = true\nprovider_installation { direct { exclude = [\"a/b\"] } }\n\
         host \"HOST\" { services { \"modules.v1\" = \"URL\" } }\ncredentials \"HOST\" { token = \"TOKEN\" }",
        r#"{"host": {"HOST": {"services": {"modules.v1": "URL"}}}, "credentials": {"HOST": {"token": "TOKEN"}}}"#,
    ]
    .map(|text| text.replace("TOKEN", TOKEN))
}

#[test]
fn a_named_configuration_is_read_as_hcl_or_json_in_place_of_the_others() {
    for text in configurations() {
        let (server, mut user) = one_release();
        let unused = Server::tls();
        user.call(&format!("{}/acme/kit/coder", unused.host), "1.0.0");
        give_token(&user, &unused.host, "another");
        user.write(
            "ci.tfrc",
            text.replace("HOST", &unused.host).replace("URL", &server.url("/v1/")),
        );
        user.set("TF_CLI_CONFIG_FILE", &user.path("ci.tfrc"));

        user.fetch();
        assert_eq!(had_token(&server), [true, true, false], "{text}");
        assert_eq!(unused.connections(), 0);
    }
}

#[test]
fn a_broken_configuration_is_named_and_not_quoted() {
    let (_server, mut user) = one_release();
    user.write("ci.tfrc", format!("credentials \"a.test\" {{ token = \"{TOKEN}"));
    user.set("TF_CLI_CONFIG_FILE", &user.path("ci.tfrc"));

    let said = user.run(&["fetch"]).stderr;
    assert_has(&said, "ci.tfrc is not used");
    assert!(!said.contains(TOKEN));
}

#[test]
fn a_token_follows_no_redirect_discovery_or_location_to_another_host() {
    for other in [Server::tls(), Server::http()] {
        other.publish("kit", &[("1.0.0", &faulty_module())]);
        for (path, reply) in [
            ("/.well-known/terraform.json", Reply::json(json!({"modules.v1": other.url("/v1/")}))),
            (VERSIONS, Reply::redirect(&other.url(VERSIONS))),
            (DOWNLOAD, Reply::redirect(&other.url(DOWNLOAD))),
            (DOWNLOAD, Reply::location(&other.url(ARCHIVE))),
        ] {
            let (server, user) = one_release();
            give_token(&user, &server.host, TOKEN);
            server.reply(path, reply);

            user.fetch();
            assert_eq!(had_token(&other).into_iter().max(), Some(false), "{path}");
        }
    }
}

#[test]
fn one_registry_cannot_call_up_the_token_of_another() {
    let ((server, user), (other, _)) = (one_release(), one_release());
    give_token(&user, &other.host, TOKEN);
    server.reply(VERSIONS, Reply::redirect(&other.url(VERSIONS)));

    user.fetch();
    assert_eq!(had_token(&other), [false]);
}

#[test]
fn a_token_stays_through_a_redirect_on_its_own_host() {
    let (server, user) = one_release();
    give_token(&user, &server.host, TOKEN);
    server.reply(DOWNLOAD, Reply::redirect("/moved"));
    server.reply("/moved", Reply::location(ARCHIVE));

    user.fetch();
    assert_eq!(had_token(&server), [true, true, true, true, false]);
}

#[test]
fn a_token_goes_neither_over_plain_http_nor_to_a_url_of_a_template() {
    let (server, user) = one_release();
    let plain = Server::http();
    plain.publish("kit", &[("1.0.0", &faulty_module())]);
    give_token(&user, &plain.host, TOKEN);
    server.reply(VERSIONS, Reply::redirect(&plain.url(VERSIONS)));
    user.fetch();
    assert_eq!(had_token(&plain), [false]);

    give_token(&user, &server.host, TOKEN);
    server.take_requests();
    user.call(&server.url(ARCHIVE), "");
    user.fetch();
    assert_eq!(had_token(&server), [false]);
}

#[test]
fn a_login_in_a_url_or_in_netrc_goes_only_to_its_host() {
    let (server, mut user) = one_release();
    let other = Server::tls();
    other.reply(ARCHIVE, package(&faulty_module()));
    server.reply("/a.tgz", Reply::redirect(&other.url(ARCHIVE)));
    let assert_sent_once = || {
        assert_eq!(server.take_requests()[0].authorization.as_deref(), Some("Basic bWU6aHVudGVy"));
        assert_eq!(other.take_requests()[0].authorization, None);
    };

    user.call(&format!("https://me:hunter@{}/a.tgz?key=hunter", server.host), "");
    assert!(!user.fetch().contains("hunter") && !user.cache_holds("hunter"));
    assert_sent_once();

    let netrc =
        format!("machine {} login me password hunter\ndefault login a password b", server.host);
    user.write("logins", netrc);
    user.set("NETRC", &user.path("logins"));
    user.call(&server.url("/a.tgz"), "");
    user.fetch();
    assert_sent_once();
}

#[test]
fn a_certificate_that_the_system_does_not_trust_is_refused() {
    let (server, user) = one_release();
    let stranger = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    user.write("home/roots.pem", stranger.cert.pem());

    user.fails(&format!("{} is not trusted", server.host));
    assert!(server.take_requests().is_empty());
}

#[test]
fn each_scheme_has_its_proxy_unless_the_host_is_excepted() {
    for (server, own, other) in [
        (Server::tls(), "HTTPS_PROXY", "HTTP_PROXY"),
        (Server::http(), "http_proxy", "https_proxy"),
    ] {
        server.reply("/a.tgz", package(&faulty_module()));
        let (proxy, unused) = (Server::proxy_to(&server), Server::proxy_to(&server));
        let mut user = User::calling(&server.url("/a.tgz"), "");
        user.set(own, &proxy.url(""));
        user.set(other, &unused.url(""));

        user.fetch();
        assert_eq!(proxy.take_targets(), [&*server.host]);

        user.set("NO_PROXY", "corp.test, 127.0.0.0/8");
        user.fetch();
        assert_eq!((proxy.connections(), unused.connections()), (1, 0));

        user.set("NO_PROXY", "");
        user.set(own, &format!("socks5://{}", proxy.host));
        user.fails("it is not the URL of an HTTP proxy");
    }
}
