//! `missing-order`: what looks like a need and is none, and the other way round.

use super::{assert_each, messages, pair};

const CLONE: &str = "git clone https://example.com/acme/shop.git ~/shop";

fn is_race(maker: &str, needer: &str) -> bool {
    !messages(&pair(maker, needer, ""), "missing-order").is_empty()
}

#[test]
fn to_prepare_or_clean_a_place_is_not_to_need_it() {
    let needers = [
        "sudo mkdir -p ~/shop; sudo chown -R coder ~/shop; chmod 775 ~/shop",
        "sudo chown coder:coder ~/shop",
        "if [ -d ~/shop ] && [ ! -d ~/shop/.git ]; then rm -rf ~/shop; fi",
        "[ -f ~/shop/.git/index.lock ] && rm ~/shop/.git/index.lock",
        "[ -d ~/shop ] && exit 0; pipx install ruff",
        "find ~ -path ~/shop -prune",
        "claude mcp add files ~/shop",
    ];
    assert_each(&needers, |needer| !is_race(CLONE, needer));
    assert!(!is_race("echo A=1 >~/app.env", "./generate --out ~/app.env; cat ~/app.env"));
}

#[test]
fn a_need_is_seen_behind_a_log_line_or_in_a_session() {
    let needers = [
        "if [ ! -d ~/shop ]; then echo \"$(date): none\" | tee -a log; exit 1; fi; cd ~/shop",
        "[ -d ~/shop ] || exit 0; make -C ~/shop",
        "sudo chown -R coder ~/shop",
        "if [ -d ~/shop ]; then cd ~/shop; else mkdir ~/shop; cd ~/shop; fi",
        "tmux new-session -d -s dev 'cd ~/shop && make'",
        "screen -dmS dev bash -c 'cd ~/shop && make'",
    ];
    assert_each(&needers, |needer| is_race(CLONE, needer));
    assert!(is_race(
        "npm run dev -- --port 3000 &",
        "curl --retry 9 --retry-connrefused localhost:3000"
    ));
    assert!(is_race("sudo apt-get install -y postgresql", "sudo service postgresql start"));
    assert!(is_race("aws s3 cp s3://acme/seed.sql /tmp/seed.sql", "cat /tmp/seed.sql"));
    assert!(is_race("sudo systemctl enable --now docker", "docker run -d web"));
}

#[test]
fn a_script_may_have_its_own_copy_or_another_server() {
    let cases = [
        ("npm install -g npm@latest", "npm ci"),
        ("echo x >~/.kube/config", "KUBECONFIG=/etc/k3s.yaml kubectl get pods"),
        ("python3 -m pip install --upgrade pip", "pip install ruff"),
        ("~/tools/bin/pip install black", "black ."),
        ("pipx install black", ". ~/v/bin/activate; pip install -r dev.txt; black ."),
        ("sudo service postgresql start", "export PGHOST=db.internal; psql"),
        ("sudo service postgresql start", "psql \"$DATABASE_URL\""),
        (
            "ssh-keyscan example.com >> ~/.ssh/known_hosts",
            "GIT_SSH_COMMAND='ssh -o StrictHostKeyChecking=no' git clone git@example.com:shop",
        ),
    ];
    assert_each(&cases, |(maker, needer)| !is_race(maker, needer));
    assert!(is_race("sudo service postgresql start", "export PGHOST=localhost; psql"));
}
