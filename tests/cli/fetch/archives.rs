//! Archives and redirections over HTTP, and what an archive may not hold.

use sha2::Digest;

use super::*;

/// A server with these bytes at `path`, and a user who calls that.
fn serving(path: &str, archive: Vec<u8>) -> (Server, User) {
    let server = Server::http();
    server.reply(path.split(['?']).next().unwrap().split("//").next().unwrap(), Reply::ok(archive));
    let user = User::calling(&server.url(path), "");
    (server, user)
}

fn in_each_format(entries: &[(&str, &str)]) -> [(Server, User); 2] {
    [serving("/a.tar.gz", tar_gz(entries)), serving("/a.zip", zip(entries))]
}

#[test]
fn an_archive_is_known_by_its_extension_or_by_a_parameter() {
    let module = faulty_module();
    let (top, below) = ([("./main.tf", &*module)], [("a/b/main.tf", &*module)]);
    let padded = [tar_gz(&top), vec![0; 512]].concat();
    for (path, archive, asked) in [
        ("/a.tar.gz", tar_gz(&top), "/a.tar.gz"),
        ("/a.tgz?x=1", padded, "/a.tgz?x=1"),
        ("/a.zip//a/b", zip(&below), "/a.zip"),
        ("/get?id=7&archive=zip", zip(&top), "/get?id=7"),
        ("/a.zip//*/b?archive=tar.gz", tar_gz(&below), "/a.zip"),
    ] {
        let (server, user) = serving(path, archive);
        user.fetch();
        assert_eq!(server.take_targets(), [asked]);
        assert_eq!(user.codes(), PROVEN, "{path}");
    }
}

#[test]
fn a_plain_url_says_in_a_header_or_a_page_where_the_module_is() {
    let (server, user) = serving("/a.zip", zip(&[("x/y/main.tf", &faulty_module())]));
    let source = server.url("/a.zip//x?k=1&amp;l=2");
    let page = format!("<html><meta name=a>\n<META content='{source}' name=\"terraform-get\" />");
    server.reply("/page", Reply::ok(page));
    server.reply("/header", Reply::location("/page"));

    user.call(&server.url("/header//y?team=a"), "");
    user.fetch();
    let asked = ["/header?team=a&terraform-get=1", "/page?terraform-get=1", "/a.zip?k=1&l=2"];
    assert_eq!(server.take_targets(), asked);
    assert_eq!(user.codes(), ASSUMED);

    server.reply("/page", Reply::location("/header"));
    user.fails("redirected more than 10 times");
}

#[test]
fn a_checksum_is_held_against_the_archive() {
    let archive = zip(&[("main.tf", &faulty_module())]);
    let sum: String =
        sha2::Sha256::digest(&archive).iter().map(|byte| format!("{byte:02x}")).collect();

    let (server, user) = serving(&format!("/a.zip?checksum=sha256:{sum}"), archive);
    user.fetch();
    user.call(&server.url(&format!("/a.zip?checksum=sha256:{}", "0".repeat(64))), "");
    user.fails("does not match its `checksum`");
}

#[test]
fn an_entry_that_would_land_outside_refuses_the_whole_archive() {
    let module = faulty_module();
    let outside = Project::empty();
    let absolute = outside.path("x").display().to_string();
    let link = format!("-> {}", outside.path("").display());
    for entry in [
        ("../x", "text"),
        ("a/../../x", "text"),
        ("..\\x", "text"),
        ("C:\\x", "text"),
        (&absolute, "text"),
        ("out", "-> .."),
        ("out", &link),
    ] {
        for (_server, user) in in_each_format(&[("main.tf", &module), entry, ("out/x", "text")]) {
            user.fails("outside its folder");
            assert_eq!(user.codes(), UNCHECKED);
            assert!(!user.cache_holds("text") && !outside.path("x").exists());
        }
    }
}

#[test]
fn a_link_inside_becomes_a_copy() {
    let module = faulty_module();
    let entries = [
        ("main.tf", "-> linked/real.txt"),
        ("linked", "-> shared/folder"),
        ("shared/folder/real.txt", "-> ../module.txt"),
        ("shared/module.txt", &module),
        ("shared/above", "-> .."),
        ("nowhere", "-> missing"),
    ];
    for (_server, user) in in_each_format(&entries) {
        user.fetch();
        assert_eq!(user.codes(), PROVEN);
        assert!(!user.cached_files().iter().any(|file| file.is_symlink()));
    }
}

#[test]
fn a_module_reads_its_own_files_and_calls_no_folder_outside_its_package() {
    let by_file =
        sound_module() + &order("o", "[file(\"${path.module}/run\")]", r#"["coder_script.s"]"#);
    let (server, user) =
        serving("/a.zip", zip(&[("main.tf", &by_file), ("run", "coder_script.s")]));
    user.fetch();
    assert_eq!(user.codes(), ["error[self-dependency]"]);

    user.write("work/.mine/main.tf", faulty_module());
    let leaving = wrapper("../../../../work/.mine", "");
    server.reply("/a.zip", Reply::ok(zip(&[("main.tf", &leaving)])));
    user.fetch();
    assert_eq!(user.codes(), UNCHECKED);
}

#[test]
fn a_fix_never_edits_the_cache() {
    let rule = order("o", "[file(\"${path.module}/../run\")]", r#"["coder_script.s"]"#);
    let main = sound_module() + &script("install", "agent_id = var.agent_id") + &rule;
    let archive = zip(&[("m/main.tf", &main), ("run", "coder_script.instal")]);
    let (_server, user) = serving("/a.zip//m", archive);
    user.fetch();

    let output = user.check(&["--fix", "--unsafe-fixes"]);
    assert_eq!(output.codes(), ["error[unknown-selector]"]);
    assert_eq!(output.diagnostics()[0]["file"], "main.tf");
}

#[test]
fn an_archive_that_is_not_whole_is_refused() {
    let module = faulty_module();
    let entries = [("main.tf", &*module)];
    for (path, whole) in [("/a.tgz", tar_gz(&entries)), ("/a.zip", zip(&entries))] {
        for broken in [&whole[..whole.len() - 6], &whole[..whole.len() / 2], b"<html>", b""] {
            serving(path, broken.to_vec()).1.fails("it is not a whole");
        }
    }
}

#[test]
fn an_archive_is_held_to_limits_on_size_entries_and_depth() {
    let deep = "a/".repeat(65) + "main.tf";
    serving("/a.zip", zip(&[(&deep, "")])).1.fails("nested more than 64 deep");

    // Links make much of little.
    let (large, names) = ("x".repeat(4 << 20), (0..250).map(|n| n.to_string()).collect::<Vec<_>>());
    let files: Vec<String> = names.iter().map(|name| format!("d/{name}")).collect();
    let links = || names.iter().map(|name| (name.as_str(), "-> d"));

    let many: Vec<_> = files.iter().map(|name| (name.as_str(), "")).chain(links()).collect();
    serving("/a.tgz", tar_gz(&many)).1.fails("more than 50000 entries");
    let big: Vec<_> = links().chain([("d", &*large)]).collect();
    serving("/a.tgz", tar_gz(&big)).1.fails("larger than 256 MiB");
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_is_accepted_and_an_archive_may_come_with_or_without_that_encoding() {
    let archive = tar_gz(&[("main.tf", &faulty_module())]);
    let encoded = |body: Vec<u8>| Reply::ok(body).header("Content-Encoding", "gzip");

    for reply in [Reply::ok(archive.clone()), encoded(gzip(&archive)), encoded(archive.clone())] {
        let (server, user) = one_release();
        let versions = json!({"modules": [{"versions": [{"version": "1.0.0"}]}]}).to_string();
        server.reply(VERSIONS, encoded(gzip(versions.as_bytes())));
        server.reply(ARCHIVE, reply);

        user.fetch();
        assert_eq!(user.codes(), PROVEN);
        assert!(server.take_requests().iter().all(|request| request.accepts_gzip));
    }
}

#[test]
fn the_limit_holds_for_what_a_reply_is_decoded_to() {
    let (server, user) = one_release();
    let large = gzip(&[b' '; 1 << 20]).repeat(17);
    server.reply(VERSIONS, Reply::ok(large).header("Content-Encoding", "gzip"));
    user.fails("sent more than 16 MiB");
}

#[test]
fn a_password_in_a_url_is_sent_without_its_escapes() {
    let (server, user) = serving("/a.zip", zip(&[("main.tf", &faulty_module())]));
    user.call(&format!("http://me%40corp:p%2Fw%3F@{}/a.zip", server.host), "");
    user.fetch();

    // `me@corp:p/w?`
    assert_eq!(server.take_requests()[0].authorization.as_deref(), Some("Basic bWVAY29ycDpwL3c/"));
}
