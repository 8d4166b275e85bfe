//! `missing-order`: which commands make a path or a program, and which need one.

use super::{assert_each, messages, pair};

const CLONE: &str = "git clone https://example.com/acme/shop.git ~/shop";
const INSTALL: &str = "sudo apt-get install -y jq";

/// Whether the one note says that `b` needs `thing` of `a`.
fn races(maker: &str, needer: &str, thing: &str) -> bool {
    let start = format!("coder_script.b needs `{thing}`, which coder_script.a ");
    matches!(&messages(&pair(maker, needer, ""), "missing-order")[..], [one] if one.starts_with(&start))
}

fn is_quiet(a: &str, b: &str) -> bool {
    messages(&pair(a, b, ""), "missing-order").is_empty()
}

#[test]
fn a_clone_makes_its_folder() {
    let makers = [
        "git clone https://example.com/acme/shop.git",
        "git clone https://example.com/acme/shop/",
        "git clone git@example.com:shop.git",
        "git clone --depth 1 -b main https://example.com/x.git \"$HOME/shop\"",
        "git clone --depth=1 -q https://example.com/x.git /home/coder/shop/",
        "git clone \"$REPO_URL\" ${HOME}/shop",
        "git clone $(cat flags) https://example.com/shop.git",
        "git -C ~ clone https://example.com/shop.git",
        "git -c http.sslVerify=false clone https://example.com/shop.git",
        "gh repo clone acme/shop -- --depth 1",
        "cd /tmp && git clone https://example.com/shop.git /home/$USER/shop",
        "mkdir -p ~/shop && cd ~/shop && git clone https://example.com/x.git .",
        "GIT_TERMINAL_PROMPT=0 sudo -u coder git clone https://example.com/shop.git",
        "DIR=~/shop\nif [ ! -d \"$DIR/.git\" ]; then\n  git clone https://example.com/x.git \"$DIR\"\nfi",
        "[ -d shop ] || git clone https://example.com/shop.git",
        "fetch() { git clone \"https://example.com/$1.git\" \"$HOME/$1\"; }\nfetch shop",
        "for name in docs shop; do git clone https://example.com/$name.git; done",
        "bash -c 'git clone https://example.com/shop.git'",
        "git clone \\\n  https://example.com/shop.git",
    ];
    assert_each(&makers, |maker| races(maker, "cd ~/shop", "~/shop"));
}

#[test]
fn downloads_archives_and_redirections_make_paths() {
    let cases = [
        ("curl -fsSL -o /tmp/a.env https://example.com/x", "/tmp/a.env"),
        ("curl -fsSLo /tmp/a.env https://example.com/x", "/tmp/a.env"),
        ("curl --output=/tmp/a.env https://example.com/x", "/tmp/a.env"),
        ("cd /tmp; curl -LO 'https://example.com/a.env?v=1'", "/tmp/a.env"),
        ("curl https://example.com/x > /tmp/a.env", "/tmp/a.env"),
        ("wget -q https://example.com/a.env", "~/a.env"),
        ("wget -P /tmp https://example.com/a.env", "/tmp/a.env"),
        ("wget -qO /tmp/a.env https://example.com/x", "/tmp/a.env"),
        ("tar -xzf /tmp/x.tgz -C /opt/sdk", "/opt/sdk"),
        ("tar xzf /tmp/x.tgz --directory=/opt/sdk", "/opt/sdk"),
        ("mkdir -p ~/sdk; curl -L https://example.com/x | tar -xz -C ~/sdk", "~/sdk"),
        ("mkdir ~/sdk; cd ~/sdk; tar xf /tmp/1.tar", "~/sdk"),
        ("curl -L https://go.dev/dl/go1.22.tar.gz | sudo tar -C /usr/local -xz", "/usr/local/go"),
        ("unzip -q /tmp/x.zip -d ~/sdk", "~/sdk"),
        ("git clone --bare https://example.com/shop.git", "~/shop.git"),
        ("touch /tmp/ready", "/tmp/ready"),
        ("trap 'touch /tmp/ready' EXIT", "/tmp/ready"),
        (": > /tmp/ready", "/tmp/ready"),
        ("date >> /tmp/ready", "/tmp/ready"),
        ("echo x | sudo tee /etc/app.conf >/dev/null", "/etc/app.conf"),
        ("cat > ~/.npmrc <<END\nx\nEND", "~/.npmrc"),
        ("mv /tmp/incoming ~/app", "~/app"),
        ("cp -r /opt/seed/. ~/app", "~/app"),
        ("cp -a /opt/app /srv/", "/srv/app"),
        ("rsync -a /opt/seed/ ~/app", "~/app"),
        ("python3 -m venv ~/env", "~/env"),
        ("curl -fsSL https://bun.sh/install | bash", "~/.bun"),
        ("{ echo a; echo b; } > $DATA/list", "${DATA}/list"),
    ];
    assert_each(&cases, |(maker, path)| races(maker, &format!("ls {path}"), path));
}

#[test]
fn a_path_is_needed_however_it_is_given() {
    let needers = [
        "cd shop",
        "cd \"${HOME}\"/shop/api && npm ci",
        "pushd /home/dev/shop",
        "cd \"${PROJECT:-$HOME/shop}/api\"",
        "cd ~/other/../shop",
        "git -C ~/shop pull",
        "make -C shop",
        "npm --prefix ~/shop ci",
        "npm install --prefix=$HOME/shop",
        "pip install -r ~/shop/requirements.txt",
        "python3 -m pip install -e ~/shop",
        "docker compose -f ~/shop/compose.yml up -d",
        "~/shop/setup.sh",
        "bash shop/setup.sh",
        ". ~/shop/.env",
        "psql < ~/shop/schema.sql",
        "cp ~/shop/*.json /tmp/",
        "cp /etc/app.env ~/shop/.env",
        "echo A=1 >> ~/shop/.env",
        "sudo chown -R coder ~/shop",
        "nohup code-server ~/shop >/tmp/log 2>&1 &",
        "if [ -d ~/shop ]; then echo yes; fi",
        "version=$(cat ~/shop/VERSION)",
        "ROOT=$HOME/shop\nmain() { cd \"$ROOT\" || exit 1; }\nmain \"$@\"",
        "mkdir -p ~/logs; cd ~/shop",
        "mkdir -p ~/shop; cd ~/shop",
        "[ -d ~/shop ] || mkdir ~/shop",
        "mkdir -p ~/shop/logs",
        "cd ~/shop; mkdir -p build; cd build",
        "cd ~/shop; python3 -m venv .venv; . .venv/bin/activate",
        "docker run -v ~/shop:/app image",
        "git clone ~/shop /tmp/copy",
        "git apply ~/shop/fix.patch",
        "while [ ! -d ~/shop/.git ]; do sleep 1; done",
        "for i in $(seq 60); do [ -d ~/shop ] && break; sleep 1; done",
        "timeout 60 bash -c 'until test -d ~/shop; do sleep 1; done'",
    ];
    assert_each(&needers, |needer| races(CLONE, needer, "~/shop"));
}

#[test]
fn a_program_is_needed_by_what_runs_it_in_turn() {
    let cases = [
        ("coder dotfiles -y https://example.com/dotfiles", "git"),
        ("curl -fsSL https://bun.sh/install | bash", "unzip"),
        ("chsh -s $(which zsh)", "zsh"),
        ("chsh -s /usr/bin/zsh", "zsh"),
    ];
    assert_each(&cases, |(needer, program)| races(&format!("apk add {program}"), needer, program));
    assert!(is_quiet("apk add zsh", "if [ -n \"$(which zsh)\" ]; then echo found; fi"));
}

#[test]
fn to_name_a_path_is_not_to_need_it() {
    let others = [
        "echo \"cd ~/shop\"",
        "printf '%s\\n' ~/shop",
        "# cd ~/shop",
        "cat <<END\ncd ~/shop\nEND",
        "echo 'cd ~/shop' >> ~/.bashrc",
        "export PATH=~/shop/bin:$PATH",
        "git config --global --add safe.directory ~/shop",
        "grep -q ~/shop ~/.bashrc",
        "ln -s ~/shop ~/work",
        "rm -rf ~/shop/cache",
        "ssh build ls ~/shop",
        "docker exec db ls /home/coder/shop",
        "cd ~/shopping",
        "cd ~",
        "cd /srv; cd shop",
        "cd \"$(mktemp -d)\"; cd shop",
        "systemctl start shop",
        "unused() { cd ~/shop; }",
        "if false; then cd ~/shop; fi",
        "while [ -e ~/shop/lock ]; do sleep 1; done",
        "#!/usr/bin/env python3\ncd ~/shop",
    ];
    assert_each(&others, |other| is_quiet(CLONE, other));
}

#[test]
fn a_script_that_makes_a_thing_does_not_need_another_for_it() {
    let cases = [
        ("tar xf /tmp/x.tar -C ~/shop", "mkdir -p ~/shop; cd ~/shop"),
        (CLONE, "mkdir -p ~/shop"),
        (CLONE, "[ -d ~/shop ] || git clone https://example.com/shop.git; cd ~/shop"),
        (CLONE, "if [ ! -d ~/shop ]; then ./restore.sh; fi; cd ~/shop"),
        ("touch /tmp/log", "date > /tmp/log; cat /tmp/log"),
        (INSTALL, "command -v jq >/dev/null || sudo apt-get install -y jq; jq . x"),
        (INSTALL, "if ! which jq; then curl -s https://example.com/i | sh; fi; jq . x"),
        ("sudo apt-get install -y nodejs", "nvm install 22; node app.js"),
    ];
    assert_each(&cases, |(a, b)| is_quiet(a, b));
}

#[test]
fn a_branch_that_is_not_taken_makes_nothing() {
    let needer = "if [ yes = no ]; then apk add jq; coder exp sync start a; fi; jq . x";
    assert!(races(INSTALL, needer, "jq"));
}

#[test]
fn shared_places_and_mere_folders_are_no_evidence() {
    let cases = [
        ("mkdir -p ~/data", "cd ~/data"),
        ("make >/dev/null", "cat /dev/null"),
        ("echo x >> ~/.bashrc", ". ~/.bashrc"),
        ("echo x | sudo tee -a /etc/app.conf", "cat /etc/app.conf"),
        ("tar xf /tmp/sdk.tar -C /tmp", "cat /tmp/other"),
        ("cp -rT /etc/skel /srv/home", "ls /srv/home"),
        ("touch $CODER_SCRIPT_DATA_DIR/x", "cat $CODER_SCRIPT_DATA_DIR/x"),
        ("ln -s /opt/jq/run ~/.local/bin/jq", "/usr/bin/jq . x"),
        ("ln -s /usr/bin/jq ~/.local/bin/jq", "jq . x"),
        ("tar xf /tmp/sdk.tar", "ls ~/other"),
        ("tar czf /tmp/x.tgz -C ~/shop .", "cd ~/shop"),
        ("curl -s https://example.com/a.env", "cat a.env"),
        ("wget -qO- https://example.com/a.env", "cat a.env"),
        ("echo git clone https://example.com/shop.git", "cd ~/shop"),
        ("git clone \"$(cat url)\"", "cd ~/shop"),
        ("sudo apt-get install -y curl tar", "curl https://example.com/x | tar x"),
        ("npm install eslint", "eslint ."),
        ("pip install docker", "docker ps"),
        (". .venv/bin/activate; pip install black", "black ."),
        ("sudo apt-get remove -y jq", "jq . x"),
        ("sudo dpkg -s jq", "jq . x"),
        ("curl -s https://wush.dev/news | less", "wush"),
        (INSTALL, "echo jq; command -v jq"),
        (INSTALL, "jq() { :; }; jq"),
    ];
    assert_each(&cases, |(a, b)| is_quiet(a, b));
}

#[test]
fn packages_and_files_in_a_bin_folder_make_programs() {
    let cases = [
        ("sudo DEBIAN_FRONTEND=noninteractive apt-get -qq install -y tmux jq=1.7", "jq"),
        ("sudo -E env A=1 apt install --yes jq", "jq"),
        ("apt-get -o DPkg::Lock::Timeout=60 install jq", "jq"),
        ("TOOLS='tmux jq'; sudo dnf -y install $TOOLS", "jq"),
        ("tools=(tmux jq); apk add --no-cache \"${tools[@]}\"", "jq"),
        ("command -v jq >/dev/null 2>&1 || brew install jq", "jq"),
        ("sudo apt-get install -y ripgrep", "rg"),
        ("npm i -g pnpm@9", "pnpm"),
        ("npm install --global @anthropic-ai/claude-code@latest", "claude"),
        ("pip3 install --user 'marimo[sql]>=0.9'", "marimo"),
        ("python3.12 -m pip install -U black", "black"),
        ("pipx install poetry", "poetry"),
        ("cargo install --locked just", "just"),
        ("go install github.com/go-delve/delve/cmd/dlv@latest", "dlv"),
        ("go install github.com/mikefarah/yq/v4@latest", "yq"),
        ("sudo curl -Lo /usr/local/bin/kind https://example.com/k", "kind"),
        ("curl -Lo $CODER_SCRIPT_BIN_DIR/kind https://example.com/k", "kind"),
        (". ~/.nvm/nvm.sh; nvm install 22", "npm"),
        ("mise use -g node@22", "node"),
        ("sudo dpkg -i /tmp/glow_2.0_amd64.deb", "glow"),
        ("curl -L https://go.dev/dl/go1.22.tar.gz | sudo tar -C /usr/local -xz", "go"),
        ("curl -fsSL https://get.wush.dev/install.sh | sh", "wush"),
        ("sh -c \"$(curl https://raw.githubusercontent.com/acme/tilt/main/get.sh)\"", "tilt"),
        ("corepack enable", "pnpm"),
        ("sudo mv /tmp/kind /usr/local/bin", "kind"),
        ("install -m 0755 kind-linux ~/.local/bin/kind", "kind"),
        ("ln -sf /opt/kind/run ~/bin/kind", "kind"),
        ("curl -L https://example.com/x.tgz | tar xz -C /usr/local/bin kind", "kind"),
        ("curl -fsSL https://code-server.dev/install.sh | sh", "code-server"),
    ];
    assert_each(&cases, |(maker, program)| races(maker, &format!("{program} --version"), program));
}

#[test]
fn a_program_is_needed_however_it_is_run() {
    let needers = [
        "sleep 20; jq . x",
        "cat x | jq .",
        "name=$(jq -r .name x)",
        "sudo -u coder env A=1 jq . x",
        "nohup setsid jq . x >/dev/null 2>&1 &",
        "/usr/bin/jq . x",
        "TOOL=jq; \"$TOOL\" . x",
        "if command -v jq >/dev/null; then jq . x; fi",
        "command -v jq || { echo missing; exit 1; }",
        "until command -v jq; do sleep 1; done",
        "while ! which jq >/dev/null 2>&1; do sleep 1; done",
        "until [ -x \"$(command -v jq)\" ]; do sleep 1; done",
    ];
    assert_each(&needers, |needer| races(INSTALL, needer, "jq"));
}

/// The one note about `b`, from the thing on.
fn needed(a: &str, b: &str) -> String {
    let found = messages(&pair(a, b, ""), "missing-order");
    found.concat().trim_start_matches("coder_script.b needs ").replace("coder_script.", "")
}

#[test]
fn servers_are_needed_by_polls_and_by_their_clients() {
    const POLLING: &str = "and waits for it by polling";
    let until = |test: &str| format!("until {test}; do sleep 1; done");
    let cases = [
        (
            "./api --port 8100 >log 2>&1 &",
            until("curl -f localhost:8100/up"),
            "port 8100, which a opens",
            POLLING,
        ),
        (
            "./api --bind 0.0.0.0:8100 &",
            until("nc -z 127.0.0.1 8100"),
            "port 8100, which a opens",
            POLLING,
        ),
        (
            "docker run -d -p 81:80 web",
            until("(: </dev/tcp/localhost/81)"),
            "port 81, which a opens",
            POLLING,
        ),
        (
            "nohup Xvfb :1 >log 2>&1 &",
            until("pgrep -x Xvfb"),
            "the process `Xvfb`, which a starts",
            POLLING,
        ),
        (
            "sudo service postgresql start",
            until("pg_isready"),
            "the process `postgres`, which a starts",
            POLLING,
        ),
        (
            "sudo dockerd >log 2>&1 &",
            until("[ -S /var/run/docker.sock ]"),
            "`/var/run/docker.sock`, which a makes",
            POLLING,
        ),
        (
            "sudo systemctl start docker",
            "sleep 10; docker compose up -d".into(),
            "the process `dockerd`, which a starts",
            "and waits for it only by sleeping",
        ),
    ];
    assert_each(&cases, |(a, b, thing, how)| needed(a, b) == format!("{thing}, {how}"));

    let others = [
        ("./api --port 8100 &", until("curl -f localhost:8200")),
        ("./api --port 8100 &", until("curl -f example.com:8100")),
        ("./api --port 8100 &", "while curl -f localhost:8100; do sleep 1; done".into()),
        ("./client --port 8100", until("curl -f localhost:8100")),
        ("Xvfb :1 &", "pgrep Xvfb".into()),
        ("sudo service docker start", "docker --version".into()),
        ("sudo service postgresql start", "psql -h db.example.com".into()),
        ("sudo dockerd &", format!("sudo dockerd & {}", until("docker info"))),
    ];
    assert_each(&others, |(a, b)| is_quiet(a, b));
}

#[test]
fn a_clone_over_ssh_needs_the_hosts_key() {
    const SCAN: &str = "ssh-keyscan -t rsa example.com >> ~/.ssh/known_hosts";
    const CLONE: &str = "git clone git@example.com:acme/shop.git";

    assert!(needed(SCAN, CLONE).starts_with("the host key of `example.com`"));
    assert!(needed(SCAN, "git clone ssh://git@example.com:22/shop").starts_with("the host key"));
    assert!(needed("echo 'Host *' >> ~/.ssh/config", CLONE).starts_with("SSH's settings"));

    let others = [
        "git clone https://example.com/shop.git".to_owned(),
        "git clone git@example.org:shop.git".to_owned(),
        format!("{SCAN}; {CLONE}"),
        format!("git config --global core.sshCommand 'ssh -o StrictHostKeyChecking=no'; {CLONE}"),
    ];
    assert_each(&others, |b| is_quiet(SCAN, b));
}

#[test]
fn a_program_needs_the_settings_that_it_reads_when_it_starts() {
    assert!(races("echo registry=x > ~/.npmrc", "npm ci", "~/.npmrc"));
    assert!(is_quiet("echo registry=x > ~/.npmrc", "npm --version"));
}

#[test]
fn a_poll_for_a_misspelled_marker_gets_a_note() {
    let poll = |path: &str| format!("until [ -e {path} ]; do sleep 1; done");

    for written in ["/tmp/base_done", "~/base.done"] {
        assert_eq!(
            needed(&format!("touch {written}"), &poll("/tmp/base.done")),
            "b polls without end for `/tmp/base.done`, which no script makes"
        );
    }
    assert!(is_quiet("touch /tmp/step1", &poll("/tmp/step2")));
    assert!(is_quiet("touch /tmp/base_done; ./x --marker /tmp/base.done", &poll("/tmp/base.done")));
}

#[test]
fn a_link_needs_its_target_only_when_it_is_run() {
    let races = |more: &str| {
        let link = format!("ln -sf /opt/ide/bin/ide /usr/local/bin/edit\n{more}");
        super::messages(
            &pair("git clone https://example.com/ide /opt/ide", &link, ""),
            "missing-order",
        )
    };
    assert_eq!((races("").len(), races("edit --version").len()), (0, 1));
}

#[test]
fn each_test_of_a_poll_awaits_its_own_outcome() {
    let poll = "while ! jq --version || pgrep git || ! true; do sleep 1; done";
    let found = messages(&pair("apt-get install -y jq", poll, ""), "missing-order");
    assert!(found[0].ends_with("waits for it by polling"), "{found:?}");
}

#[test]
fn no_rule_waits_for_a_script_that_polls_a_cluster() {
    let maker = "apt-get install -y helm\nuntil kubectl get service db; do sleep 5; done";
    let found = super::findings(&pair(maker, "helm install db ./chart", ""), "missing-order");
    assert!(crate::support::text(&found[0]["help"]).contains("polls with `kubectl`"));
}
