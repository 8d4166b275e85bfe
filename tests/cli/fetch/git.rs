//! Git sources, against repositories served on loopback.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Stdio;

use super::*;

/// A repository whose tag `v1.0.0` has a faulty module in `kit`, and whose `main` has a sound one.
pub struct Repository {
    project: Project,
    pub server: Server,
    /// The hash of the tagged commit.
    pub tagged: String,
}

fn git(folder: &Path, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut command = Command::new("git");
    command.current_dir(folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.env("GIT_CONFIG_NOSYSTEM", "1").args([
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@a.test",
    ]);

    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap().stdout
}

impl Repository {
    pub fn new(server: Server) -> Self {
        Self::with_hash(server, "sha1")
    }

    fn with_hash(server: Server, hash: &str) -> Self {
        let project = Project::empty().file(".gitattributes", "* export-ignore\n");
        let mut repository = Self { project, server, tagged: String::new() };
        repository.git(&["init", "--quiet", "--initial-branch=main", "--object-format", hash]);
        symlink("../elsewhere", repository.project.path("outside")).unwrap();
        repository.tagged = repository.commit(&faulty_module());
        repository.git(&["tag", "--annotate", "--message=release", "v1.0.0"]);
        repository.commit(&sound_module());

        let folder = repository.project.path("");
        repository.server.handle("/kit.git/*", move |request| upload_pack(&folder, request));
        repository
    }

    fn git(&self, arguments: &[&str]) -> String {
        String::from_utf8(git(&self.project.path(""), arguments, b"")).unwrap().trim().into()
    }

    fn commit(&self, module: &str) -> String {
        fs::create_dir_all(self.project.path("kit")).unwrap();
        fs::write(self.project.path("kit/main.tf"), module).unwrap();
        self.git(&["add", "."]);
        self.git(&["commit", "--quiet", "--message=change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn source(&self, reference: &str) -> String {
        let query = if reference.is_empty() { String::new() } else { format!("?ref={reference}") };
        format!("git::{}//kit{query}", self.server.url("/kit.git"))
    }
}

/// Git's protocol over HTTP.
fn upload_pack(folder: &Path, request: &server::Request) -> Reply {
    if request.body.is_empty() {
        let refs = git(folder, &["upload-pack", "--stateless-rpc", "--advertise-refs", "."], b"");
        return Reply::ok([b"001e# service=git-upload-pack\n0000", &refs[..]].concat())
            .header("Content-Type", "application/x-git-upload-pack-advertisement");
    }
    Reply::ok(git(folder, &["upload-pack", "--stateless-rpc", "."], &request.body))
        .header("Content-Type", "application/x-git-upload-pack-result")
}

fn write_program(user: &User, name: &str, body: &str) {
    user.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(user.project.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_tag_or_a_commit_proves_a_fault_and_is_fetched_once() {
    let repository = Repository::new(Server::http());
    for reference in ["v1.0.0", &repository.tagged, &repository.tagged[..8]] {
        let user = User::calling(&repository.source(reference), "");
        user.fetch();
        assert_eq!(user.codes(), PROVEN, "{reference}");

        repository.server.take_requests();
        user.fetch();
        assert_eq!(repository.server.take_targets(), CLEAN);
    }
}

#[test]
fn a_branch_floats() {
    for reference in ["", "main"] {
        let repository = Repository::new(Server::http());
        let user = User::calling(&repository.source(reference), "");
        user.fetch();
        assert_eq!(user.fetch(), "1 module: 1 up to date.\n");

        let commit = repository.commit(&faulty_module());
        assert_eq!(user.check(&["--fetch"]).codes(), CLEAN);
        user.fetch();
        assert_eq!(user.codes(), ASSUMED);
        assert_has(&user.message(), &format!("assuming kit at {}", &commit[..7]));
    }
}

#[test]
fn git_and_not_its_name_says_whether_a_reference_floats() {
    let repository = Repository::new(Server::http());
    repository.git(&["tag", "stable", &repository.tagged]);
    let user = User::calling(&repository.source("stable"), "");
    user.fetch();
    assert_eq!(user.codes(), PROVEN);

    for branch in ["v2", "release-2.1", "20240101"] {
        repository.git(&["branch", branch, &repository.tagged]);
        let user = User::calling(&repository.source(branch), "");
        user.fetch();
        assert_eq!(user.codes(), ASSUMED, "{branch}");

        repository.git(&["branch", "--force", branch, "main"]);
        user.fetch();
        assert_eq!(user.codes(), CLEAN, "{branch}");
    }
}

#[test]
fn a_repository_may_use_sha_256() {
    let repository = Repository::with_hash(Server::http(), "sha256");
    for reference in ["v1.0.0", &repository.tagged, &repository.tagged[..8]] {
        let user = User::calling(&repository.source(reference), "");
        user.fetch();
        assert_eq!(user.codes(), PROVEN, "{reference}");
    }
}

/// The user of a module that only calls `kit` in its submodule, which is at `url`.
fn with_submodule(url: impl Fn(&Repository) -> String) -> ([Repository; 2], User) {
    let (outer, inner) = (Repository::new(Server::http()), Repository::new(Server::http()));
    let folder = inner.project.path("");
    outer.server.handle("/inner.git/*", move |request| upload_pack(&folder, request));

    let settings = format!("[submodule \"a.b\"]\npath = vendor/tools\nurl = {}\n", url(&inner));
    fs::write(outer.project.path(".gitmodules"), settings).unwrap();
    outer.commit(&wrapper("../vendor/tools/kit", ""));
    outer.git(&["update-index", "--add", "--cacheinfo", "160000", &inner.tagged, "vendor/tools"]);
    outer.git(&["commit", "--quiet", "--message=submodule"]);

    let user = User::calling(&outer.source("main"), "");
    ([outer, inner], user)
}

#[test]
fn submodules_come_with_their_module_at_their_commit() {
    for is_relative in [true, false] {
        let url = |inner: &Repository| {
            if is_relative { "../inner.git".into() } else { inner.server.url("/kit.git") }
        };
        let (_repositories, user) = with_submodule(url);
        user.fetch();
        assert_eq!(user.codes(), ASSUMED);
    }
}

#[test]
fn a_submodule_is_held_to_the_rules_of_a_source() {
    let (_repositories, user) = with_submodule(|_| "ext::false".into());
    user.fails("has no git URL");

    let (_repositories, user) =
        with_submodule(|inner| inner.project.path("").display().to_string());
    user.fails("transport 'file' not allowed");
}

#[test]
fn a_registry_may_point_at_a_repository() {
    let repository = Repository::new(Server::http());
    let (server, user) = one_release();
    server.reply(DOWNLOAD, Reply::location(&repository.source("v1.0.0")));
    user.fetch();
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn a_plain_file_server_will_do() {
    let repository = Repository::new(Server::http());
    repository.git(&["update-server-info"]);
    let folder = repository.project.path(".git");
    repository.server.handle("/kit.git/*", move |request| {
        let name = request.target["/kit.git/".len()..].split('?').next().unwrap();
        fs::read(folder.join(name)).map_or(Reply::status(404), Reply::ok)
    });

    let user = User::calling(&repository.source("v1.0.0"), "");
    user.fetch();
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn the_users_settings_and_credentials_are_used_and_nothing_is_asked() {
    let repository = Repository::new(Server::tls());
    let folder = repository.project.path("");
    repository.server.handle("/kit.git/*", move |request| match request.authorization.as_deref() {
        Some("Basic bWU6aHVudGVy") => upload_pack(&folder, request),
        _ => Reply::status(401).header("WWW-Authenticate", "Basic realm=\"git\""),
    });

    // The shorthand is led to this server, and so is any connection that misses that.
    let mut user = User::calling("github.com/acme/kit//kit?ref=v1.0.0", "");
    let proxy = Server::proxy_to(&repository.server);
    let settings = format!(
        "[url \"{}\"]\ninsteadOf = https://github.com/acme/\n[http]\nproxy = {}\n",
        repository.server.url("/"),
        proxy.url("")
    );
    user.write("home/.gitconfig", &settings);
    user.set("GIT_SSL_CAINFO", &user.path("home/roots.pem"));
    user.fails("terminal prompts disabled");

    let helper = "[credential]\nhelper = \"!printf 'username=me\\\\npassword=hunter\\\\n'; :\"\n";
    user.write("home/.gitconfig", settings + helper);
    user.fetch();
    assert_eq!(user.codes(), PROVEN);
    assert!(!user.cache_holds("hunter"));
}

#[test]
fn ssh_is_the_users_own_and_cannot_ask() {
    let repository = Repository::new(Server::http());
    let mut user = User::calling("git@127.0.0.1:acme/kit.git//kit?ref=v1.0.0", "");
    user.set("GIT_SSH_COMMAND", &user.path("ssh"));

    write_program(&user, "ssh", "echo \"Permission denied ($SSH_ASKPASS_REQUIRE).\" >&2; exit 255");
    user.fails("127.0.0.1 failed in git: Permission denied (force).");

    let folder = repository.project.path("");
    write_program(&user, "ssh", &format!("exec git upload-pack '{}'", folder.display()));
    user.fetch();
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn a_local_repository_needs_the_users_leave_as_a_submodule_does() {
    let repository = Repository::new(Server::http());
    let path = repository.project.path(".git").display().to_string();
    for url in [format!("file://{path}"), path] {
        let user = User::calling(&format!("git::{url}//kit?ref=v1.0.0"), "");
        user.fails("transport 'file' not allowed");

        user.write("home/.gitconfig", "[protocol \"file\"]\nallow = always\n");
        user.fetch();
    }
}

#[test]
fn a_source_that_git_could_take_for_a_command_or_an_option_never_reaches_it() {
    let (server, mut user) = one_release();
    write_program(&user, "bin/git", &format!(": > '{}'", user.path("ran")));
    user.set("PATH", &user.path("bin"));

    let url = server.url("/kit.git");
    for source in [
        "git::ext::true".to_owned(),
        "git::fd::7".into(),
        "git::helper://127.0.0.1/a".into(),
        "git::--upload-pack=true".into(),
        "git::-u:a".into(),
        "git::127.0.0.1:-a".into(),
        "git::ssh://-oProxyCommand=true/a".into(),
        "git::ssh://%2DoProxyCommand=true/a".into(),
        "git::ssh://-l@127.0.0.1/a".into(),
        "git::ssh://`true`/a".into(),
        "git@-oProxyCommand=true:a".into(),
        format!("git::{url}?ref=--upload-pack=true"),
        format!("git::{url}?ref=%2D-upload-pack=true"),
        format!("git::{url}?ref=main:refs/heads/a"),
        format!("git::{url}//../a"),
    ] {
        user.call(&source, "");
        user.fails("cannot fetch module.it: its ");

        server.reply(DOWNLOAD, Reply::location(&source));
        user.call(&format!("{}/acme/kit/coder", server.host), "1.0.0");
        user.fails("gave a location that cannot be fetched");
    }
    assert!(!user.project.path("ran").exists());
}

#[test]
fn inside_a_commit_hook_the_users_repository_is_left_alone() {
    let repository = Repository::new(Server::http());
    let mut user = User::calling(&repository.source("v1.0.0"), "");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"] {
        user.set(variable, &user.path("work/.git"));
    }

    user.fetch();
    assert_eq!(fs::read_dir(user.project.path("work/.git")).unwrap().count(), 1);
}

#[test]
fn compare_fetches_for_the_revision_too() {
    if Command::new("git").arg("--version").output().is_err() {
        return;
    }
    let server = Server::tls();
    let older = sound_module();
    let newer = sound_module() + &script("more", "agent_id = var.agent_id");
    let source = server.publish("kit", &[("1.0.0", &older), ("2.0.0", &newer)]);

    let user = User::calling(&source, "1.0.0");
    for arguments in [&["init", "--quiet"][..], &["add", "."], &["commit", "--message=first"]] {
        git(&user.project.path("work"), arguments, b"");
    }
    user.call(&source, "2.0.0");

    let changes = user.run(&["compare", "HEAD", "--fetch", "--format", "json"]).stdout;
    assert_has(&changes, "module.it.coder_script.more");
    assert!(!changes.contains("\"module.it.coder_script.s\""), "{changes}");
    assert!(server.take_targets().iter().any(|target| target == ARCHIVE));
}

#[test]
fn what_git_fails_on_is_named() {
    let repository = Repository::new(Server::http());
    let mut user = User::calling(&repository.source("v9.0.0"), "");
    user.fails("failed in git: couldn't find remote ref v9.0.0");
    user.call(&repository.source("abcdef0"), "");
    user.fails("there is no commit abcdef0");

    user.call(&format!("git::http://me:hunter@{}/gone.git", repository.server.host), "");
    assert!(!user.fails("not found").contains("hunter"));

    repository.server.reply("/gone.git/*", Reply::ok("some bytes").stalling());
    user.set("TF_REGISTRY_CLIENT_TIMEOUT", "1");
    user.fails("timed out");

    user.set("PATH", &user.path("home"));
    user.fails("git cannot be run: it is not on the PATH");
}
