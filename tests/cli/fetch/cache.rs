//! When a module is fetched again, and what the cache lives through.

use std::process::Stdio;
use std::sync::mpsc::channel;
use std::time::{Duration, SystemTime};

use super::*;

fn let_a_day_pass(user: &User) {
    let then = SystemTime::now() - Duration::from_secs(25 * 60 * 60);
    for file in user.cached_files() {
        fs::File::options().write(true).open(file).unwrap().set_modified(then).unwrap();
    }
}

#[test]
fn an_exact_version_is_fetched_once() {
    let (server, user) = one_release();
    user.fetch();
    server.take_requests();

    let_a_day_pass(&user);
    assert_eq!(user.fetch(), "1 module: 1 up to date.\n");
    assert_eq!(user.check(&["--fetch"]).codes(), PROVEN);
    assert_eq!(server.take_targets(), CLEAN);
}

#[test]
fn the_command_resolves_a_range_again_and_the_flag_once_a_day() {
    let server = Server::tls();
    let (sound, faulty) = (sound_module(), faulty_module());
    let releases = [("1.0.0", &*sound), ("1.1.0", &faulty), ("1.2.0", &sound)];
    let user = User::calling(&server.publish("kit", &releases[..1]), "~> 1.0");
    assert_eq!(user.check(&["--fetch"]).codes(), CLEAN);

    server.publish("kit", &releases[..2]);
    server.take_requests();
    assert_eq!(user.check(&["--fetch"]).codes(), CLEAN);
    assert_eq!(server.take_targets(), CLEAN);
    let_a_day_pass(&user);
    assert_eq!(user.check(&["--fetch"]).codes(), ASSUMED);

    server.publish("kit", &releases);
    user.fetch();
    assert_eq!(user.codes(), CLEAN);

    // A release that is withdrawn gives way to the one before, which is still here.
    server.publish("kit", &releases[..2]);
    assert_eq!(user.fetch(), "1 module: 1 up to date.\n");
    assert_eq!(user.codes(), ASSUMED);
}

#[test]
fn a_release_that_many_calls_mean_is_downloaded_once() {
    let (server, user) = one_release();
    let source = format!("{}/acme/kit/coder", server.host);
    for (folder, version) in [("a", "1.0.0"), ("b", "~> 1.0"), ("c", "")] {
        user.write(&format!("work/{folder}/main.tf"), wrapper(&source, version));
    }

    assert_has(&user.fetch(), "1 module: 1 fetched.");
    assert_eq!(server.take_requests().len(), 4);
}

#[test]
fn a_refresh_that_fails_keeps_what_was_there() {
    let (server, user) = one_release();
    user.call(&format!("{}/acme/kit/coder", server.host), "~> 1.0");
    user.fetch();

    server.publish("kit", &[("1.0.0", &faulty_module()), ("1.1.0", "")]);
    server.reply("/files/kit-1.1.0.tar.gz", Reply::status(404));
    user.fails("404");
    assert_has(&user.message(), "assuming acme/kit 1.0.0");
}

#[test]
fn damage_to_any_file_is_noticed_or_harmless_and_is_repaired() {
    let (server, user) = one_release();
    let module = faulty_module();
    server.reply(ARCHIVE, Reply::ok(tar_gz(&[("main.tf", &module), ("run.sh", "true")])));
    user.fetch();

    let kinds: [fn(&PathBuf); 3] = [
        |file| _ = fs::remove_file(file),
        |file| fs::write(file, "").unwrap(),
        |file| fs::write(file, "#".repeat(fs::read(file).unwrap_or_default().len())).unwrap(),
    ];
    for file in user.cached_files() {
        for damage in kinds {
            damage(&file);
            let is_needed =
                ["main.tf", "run.sh", "1.0.0.json"].iter().any(|name| file.ends_with(name));
            assert_eq!(user.codes(), if is_needed { UNCHECKED } else { PROVEN }, "{file:?}");
            assert_eq!(user.check(&["--fetch"]).codes(), PROVEN, "{file:?}");
        }
    }
}

#[test]
fn a_run_that_is_killed_leaves_a_cache_that_works() {
    let (server, user) = one_release();
    let (sender, asked) = channel();
    server.handle(ARCHIVE, move |_| {
        _ = sender.send(());
        package(&faulty_module()).stalling()
    });

    let mut child = user.command(&["fetch"]).stdout(Stdio::null()).spawn().unwrap();
    asked.recv_timeout(Duration::from_secs(120)).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(user.codes(), UNCHECKED);

    server.reply(ARCHIVE, package(&faulty_module()));
    user.fetch();
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn runs_at_once_all_succeed() {
    const RUNS: usize = 4;

    let (server, user) = one_release();
    let all_asked = std::sync::Barrier::new(RUNS);
    server.handle(ARCHIVE, move |_| {
        all_asked.wait();
        package(&faulty_module())
    });

    std::thread::scope(|scope| {
        for _ in 0..RUNS {
            scope.spawn(|| assert_eq!(user.check(&["--fetch"]).codes(), PROVEN));
        }
    });
    assert_eq!(user.cached_files().iter().filter(|file| file.ends_with("main.tf")).count(), 1);
}

#[cfg(unix)]
#[test]
fn a_disk_without_room_leaves_no_part_of_a_module() {
    let (server, user) = one_release();
    let (module, large) = (faulty_module(), "x".repeat(100_000));
    server.reply(ARCHIVE, Reply::ok(tar_gz(&[("main.tf", &module), ("z.txt", &large)])));

    // A limit on the size of files makes a write fail halfway, as a full disk does.
    let limited = "trap '' XFSZ; ulimit -f 8; exec \"$0\" fetch";
    let output =
        finish(user.program("sh").args(["-c", limited, env!("CARGO_BIN_EXE_orderlint")]), b"");
    assert_eq!(output.status, 2);
    assert_has(&output.stderr, "cannot be written");
    assert!(!user.cache_holds("coder_script"));

    user.fetch();
    assert_eq!(user.codes(), PROVEN);
}

#[test]
fn a_cache_inside_the_repository_holds_no_templates() {
    let (_server, mut user) = one_release();
    user.set("ORDERLINT_CACHE_DIR", "modules");
    user.fetch();

    let output = user.check(&[]);
    assert_eq!(output.json()["summary"]["templates"], 1);
    assert_eq!(output.codes(), PROVEN);
}

#[cfg(target_os = "linux")]
#[test]
fn the_cache_is_in_the_platforms_folder_unless_one_is_named() {
    let (_server, mut user) = one_release();
    user.set("ORDERLINT_CACHE_DIR", "");
    user.fetch();
    assert!(user.project.path("home/.cache/orderlint").is_dir());

    user.set("XDG_CACHE_HOME", &user.path("elsewhere"));
    user.fetch();
    assert!(user.project.path("elsewhere/orderlint").is_dir());
}
