//! The commands, and the registry protocol.

use super::*;

/// What a registry offers, in no order.
pub const OFFERED: [&str; 8] =
    ["1.2.0", "1.10.0", "v1.2.5", "0.9.0", "2.0.0-rc1", "2.0.0-rc2", "2.1.0+b7", "3.0.0-beta"];

/// Constraints, each with the version that Terraform picks of those, or nothing if it fails.
pub const PICKS: [(&str, &str); 13] = [
    ("", "2.1.0"),
    ("1.2", "1.2.0"),
    ("= 1.2.5", "1.2.5"),
    ("~> 1.2", "1.10.0"),
    ("~> 1.2.0", "1.2.5"),
    ("~> 1", "2.1.0"),
    (">= 1.0, < 2.0, != 1.10.0", "1.2.5"),
    ("< 1", "0.9.0"),
    ("2.0.0-rc1", "2.0.0-rc1"),
    (">= 2.0.0-rc1", "2.1.0"),
    (">= 2.0.0-rc1, < 2.1", ""),
    (">= 3.0.0-beta", ""),
    ("4.0.0", ""),
];

#[test]
fn a_fetched_module_is_checked_offline() {
    let (server, user) = one_release();
    assert_eq!(user.codes(), UNCHECKED);
    assert_has(&user.message(), "run `orderlint fetch`, or pass --module-path");

    let said = user.fetch();
    assert_eq!(
        said,
        format!("Fetched {}/acme/kit/coder 1.0.0\n1 module: 1 fetched.\n", server.host)
    );
    assert_eq!(server.take_targets(), ["/.well-known/terraform.json", VERSIONS, DOWNLOAD, ARCHIVE]);

    drop(server);
    let output = user.check(&[]);
    assert_eq!(output.codes(), PROVEN);
    assert_eq!(output.diagnostics()[0]["file"], "main.tf");
    assert_has(&user.message(), "(in acme/kit 1.0.0)");
}

#[test]
fn nothing_connects_unless_the_command_line_asks() {
    let (server, user) = one_release();
    let why = ["why", "coder_script.a", "module.it"];
    for arguments in [&["check", "--advice"][..], &["--fix"], &["graph"], &why] {
        user.run(arguments);
    }
    user.write("work/.orderlint.toml", "fetch = true\n");
    user.run(&[]);

    assert_eq!(server.connections(), 0);
    assert!(!user.project.path("cache").exists());
}

#[test]
fn the_flag_fetches_for_each_command_that_reads_templates() {
    let why = ["why", "coder_script.a", "module.it", "--fetch"];
    for arguments in
        [&["--fetch"][..], &["check", "main.tf", "--fetch"], &["graph", "--fetch"], &why]
    {
        let (_server, user) = one_release();
        let output = user.run(arguments);
        assert_has(&(output.stdout + &output.stderr), "unorderable-script");
    }
}

#[test]
fn the_flag_fetches_what_standard_input_calls() {
    let (_server, user) = one_release();
    let unsaved = fs::read(user.project.path("work/main.tf")).unwrap();
    user.write("work/main.tf", "");

    let mut check = user.command(&["--format", "json", "--fetch", "--stdin-filename", "main.tf"]);
    assert_eq!(finish(&mut check, &unsaved).codes(), PROVEN);
}

#[test]
fn the_version_is_the_one_that_terraform_picks() {
    let server = Server::tls();
    let module = sound_module();
    let source = server.publish("kit", &OFFERED.map(|version| (version, module.as_str())));

    for (constraint, picked) in PICKS {
        let user = User::calling(&source, constraint);
        if picked.is_empty() {
            user.fails("has no version that fits");
        } else {
            assert_has(&user.fetch(), &format!("acme/kit/coder {picked}\n"));
            assert_eq!(user.codes(), CLEAN, "{constraint}");
        }
    }
}

#[test]
fn a_fault_in_a_floating_version_is_a_warning_that_names_it() {
    let server = Server::tls();
    let source = server.publish("kit", &[("1.0.0", &sound_module()), ("1.1.0", &faulty_module())]);
    let user = User::calling(&source, "~> 1.0");
    user.fetch();
    assert_eq!(user.codes(), ASSUMED);
    assert_has(&user.message(), "assuming acme/kit 1.1.0");

    // So is a fault in the module's own rule, or in its syntax.
    let own_rule = sound_module() + &order("o", r#"["coder_script.s"]"#, r#"["coder_script.no"]"#);
    for (version, main) in [("1.2.0", own_rule), ("1.3.0", sound_module() + "locals {\n")] {
        server.publish("kit", &[(version, &main)]);
        user.run(&["fetch"]);
        assert_eq!(user.check(&[]).status, 0, "{version}");
        assert_has(&user.check(&[]).stdout, &format!("assuming acme/kit {version}"));
    }
}

/// Ways for the registry of `one_release` to say where its module is. It serves what they name.
pub fn locations(server: &Server) -> Vec<Reply> {
    let module = faulty_module();
    server.reply("/v1/acme/kit/coder/1.0.0/near.zip", Reply::ok(zip(&[("main.tf", &module)])));
    server.reply("/v1/acme/kit/coder/up.tgz", package(&module));
    server.reply("/tarball", Reply::ok(tar_gz(&[("kit-51d4629/sub/main.tf", &module)])));
    server.reply("/vanity", Reply::location(&server.url(ARCHIVE)));
    server.reply("/moved/download", Reply::location("./near.zip"));
    vec![
        Reply::location(ARCHIVE),
        Reply::location(&server.url(ARCHIVE)),
        Reply::location("./near.zip"),
        Reply::location("../up.tgz?signature=a%2Fb"),
        Reply::location("/tarball//kit-51d4629/sub?archive=tar.gz"),
        Reply::location(&server.url("/vanity")),
        Reply::redirect("/moved/download"),
    ]
}

#[test]
fn a_location_may_be_relative_a_pattern_or_in_the_body() {
    let (server, _) = one_release();

    // These two are not held against Terraform: see `docs/fetching.md`.
    let in_body = Reply::json(json!({"location": ARCHIVE}));
    let pattern = Reply::location("/tarball//*/sub?archive=tar.gz");

    for (index, reply) in locations(&server).into_iter().chain([in_body, pattern]).enumerate() {
        server.reply(DOWNLOAD, reply);
        let user = User::calling(&format!("{}/acme/kit/coder", server.host), "1.0.0");
        user.fetch();
        assert_eq!(user.codes(), PROVEN, "location {index}");
    }
}

#[test]
fn a_folder_of_the_source_goes_below_that_of_the_location() {
    let (server, user) = one_release();
    let (outer, inner) = (wrapper("../inner", ""), faulty_module());
    let files = [("top/outer/main.tf", &*outer), ("top/inner/main.tf", &inner)];
    server.reply(ARCHIVE, Reply::ok(tar_gz(&files)));
    server.reply(DOWNLOAD, Reply::location(&format!("{ARCHIVE}//top")));

    user.call(&format!("{}/acme/kit/coder//outer", server.host), "1.0.0");
    user.fetch();
    assert_eq!(user.codes(), PROVEN);

    user.call(&format!("{}/acme/kit/coder//other", server.host), "1.0.0");
    user.fails("no Terraform files in //top/other");
    assert!(user.message().ends_with("; correct `source`"), "{}", user.message());
}

#[test]
fn discovery_is_relative_to_where_it_was_redirected() {
    let (server, user) = one_release();
    let front = Server::tls();
    front.reply("/.well-known/terraform.json", Reply::redirect(&server.url("/a/b.json")));
    server.reply("/a/b.json", Reply::json(json!({"modules.v1": "../v1"})));

    user.call(&format!("{}/acme/kit/coder", front.host), "1.0.0");
    user.fetch();
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn the_modules_of_modules_are_fetched_too() {
    let server = Server::tls();
    let deepest = server.publish("deepest", &[("1.0.0", &faulty_module())]);
    server.reply("/middle-1.0.zip", Reply::ok(zip(&[("main.tf", &wrapper(&deepest, "1.0.0"))])));
    let top = server.publish("top", &[("1.0.0", &wrapper(&server.url("/middle-1.0.zip"), ""))]);

    let user = User::calling("./local", "");
    user.write("work/local/main.tf", wrapper(&top, "1.0.0"));
    assert_has(&user.fetch(), "3 modules: 3 fetched.");
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn a_module_that_calls_itself_ends() {
    let server = Server::tls();
    let source = format!("{}/acme/kit/coder", server.host);
    server.publish("kit", &[("1.0.0", &wrapper(&source, "1.0.0"))]);

    let output = User::calling(&source, "1.0.0").check(&["--fetch"]);
    assert_eq!(output.codes(), ["error[module-recursion]"]);
}

#[test]
fn a_mapped_module_is_not_fetched_but_its_calls_are() {
    let (server, user) = one_release();
    let mine = format!("{}/acme/mine/coder", server.host);
    user.call(&mine, "1.0.0");
    user.write("work/.mine/main.tf", wrapper(&format!("{}/acme/kit/coder", server.host), "1.0.0"));

    let output = user.check(&["--fetch", "--module-path", &format!("{mine}=.mine")]);
    assert_eq!((output.codes(), output.stderr), (vec![PROVEN[0].to_owned()], String::new()));
}

#[test]
fn a_floating_version_takes_the_newest_release_of_the_cache_and_the_catalogue() {
    for (cached, is_taken) in [("1.0.0", false), ("1.900.0", true)] {
        let (server, user) = one_release();
        let list = json!({"modules": [{"versions": [{"version": cached}]}]});
        server.reply("/v1/coder/zed/coder/versions", Reply::json(list));
        server.reply(&format!("/v1/coder/zed/coder/{cached}/download"), Reply::location(ARCHIVE));
        user.override_host("registry.coder.com", &server);

        user.call("registry.coder.com/coder/zed/coder", "~> 1.0");
        user.fetch();
        assert_eq!(user.codes() == ASSUMED, is_taken, "{cached}");
    }
}

#[test]
fn the_cache_comes_after_an_install_and_before_the_catalogue() {
    let (server, user) = one_release();
    let list = json!({"modules": [{"versions": [{"version": "1.1.0"}]}]});
    server.reply("/v1/coder/zed/coder/versions", Reply::json(list));
    server.reply("/v1/coder/zed/coder/1.1.0/download", Reply::location(ARCHIVE));
    user.override_host("registry.coder.com", &server);

    let source = "registry.coder.com/coder/zed/coder";
    user.call(source, "1.1.0");
    assert_ne!(user.codes(), PROVEN);
    user.fetch();
    assert_eq!(user.codes(), PROVEN);

    let record = json!({"Key": "it", "Source": source, "Version": "1.1.0", "Dir": ".terraform/it"});
    user.write("work/.terraform/modules/modules.json", json!({"Modules": [record]}).to_string());
    user.write("work/.terraform/it/main.tf", sound_module());
    assert_eq!(user.codes(), CLEAN);
}

#[test]
fn only_the_templates_that_a_path_selects_are_fetched_for() {
    let (server, user) = one_release();
    user.write("work/other/main.tf", scripts(&["a"]));

    for path in ["other", "other/main.tf"] {
        assert_eq!(user.run(&["fetch", path]).stdout, "There is no module to fetch.\n");
    }
    assert_eq!(user.run(&["fetch", "missing"]).status, 2);
    assert_eq!(server.connections(), 0);
}

#[test]
fn downloads_run_side_by_side() {
    let server = Server::http();
    let both_asked = std::sync::Barrier::new(2);
    server.handle("/*", move |_| {
        both_asked.wait();
        package(&sound_module())
    });

    let user = User::calling(&server.url("/a.tgz"), "");
    user.write("work/more.tf", wrapper(&server.url("/b.tgz"), ""));
    assert_has(&user.fetch(), "2 modules: 2 fetched.");
}
