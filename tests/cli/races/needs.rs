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
        (CLONE, "mkdir -p ~/shop; cd ~/shop"),
        (CLONE, "mkdir -p ~/shop/logs; ls ~/shop"),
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
fn shared_places_and_mere_folders_are_no_evidence() {
    let cases = [
        ("mkdir -p ~/data", "cd ~/data"),
        ("make >/dev/null", "cat /dev/null"),
        ("echo x >> ~/.bashrc", ". ~/.bashrc"),
        ("echo x | sudo tee -a /etc/app.conf", "cat /etc/app.conf"),
        ("tar xf /tmp/sdk.tar -C /tmp", "cat /tmp/other"),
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
        "command -v jq || { echo missing; exit 1; }; jq . x",
        "until command -v jq; do sleep 1; done",
        "while ! which jq >/dev/null 2>&1; do sleep 1; done",
        "until [ -x \"$(command -v jq)\" ]; do sleep 1; done",
    ];
    assert_each(&needers, |needer| races(INSTALL, needer, "jq"));
}
