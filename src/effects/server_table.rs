//! The commands that stay, and those that end at once.

/// A command that stays in the foreground until it is killed.
pub struct Server {
    /// The program and the words that must follow it. `a|b` is either.
    pub words: &'static str,
    /// It stays only if it has one of these arguments, if there are any.
    pub with: &'static str,
    /// It ends, or goes into the background, if it has one of these.
    pub unless: &'static str,
    /// It serves nothing, and only keeps the script from ending.
    pub is_idle: bool,
}

const fn server(words: &'static str, unless: &'static str) -> Server {
    Server { words, with: "", unless, is_idle: false }
}

pub const SERVERS: &[Server] = &[
    Server { is_idle: true, ..server("sleep infinity|inf", "") },
    Server { is_idle: true, with: "-f -F --follow", ..server("tail", "--pid") },
    Server { is_idle: true, with: "-f --follow", ..server("journalctl", "") },
    Server { is_idle: true, ..server("watch", "-g --chgexit -e --errexit -q --equexit") },
    server("python http.server|SimpleHTTPServer", ""),
    server("python manage.py runserver", ""),
    server("manage.py|django-admin runserver", ""),
    server(
        "code-server|openvscode-server",
        "--install-extension --uninstall-extension --list-extensions --locate-extension \
        --update-extensions -r --reuse-window -n --new-window -v",
    ),
    server("code serve-web", ""),
    server("code tunnel", "service status kill restart rename prune unregister user"),
    server("mlflow ui|server", ""),
    server("opencode serve|web", ""),
    server("agentapi|minio server", ""),
    server("rclone serve", ""),
    server("ngrok http|tcp", ""),
    server("airflow webserver|scheduler|standalone", "-D --daemon -n --num-runs"),
    Server { with: "--logdir", ..server("tensorboard", "--inspect") },
    Server { with: "*,fork *,fork,reuseaddr", ..server("socat", "") },
    server(
        "jupyter lab|notebook|server",
        "build clean list stop password paths path extension \
        workspaces licenses --paths --generate-config --show-config --show-config-json",
    ),
    server(
        "jupyter-lab|jupyter-notebook",
        "build clean list stop password paths path workspaces \
        licenses --paths --generate-config --show-config --show-config-json",
    ),
    server("marimo edit|run", ""),
    server("streamlit|flask|caddy run", ""),
    server("uvicorn", ""),
    server("gunicorn", "-D --daemon -c --config --check-config --print-config"),
    server("rails s|server", "-d --daemon"),
    server("php artisan serve", ""),
    Server { with: "-S", ..server("php", "") },
    server("next dev|start", ""),
    server("vite", "build optimize -v"),
    server("http-server|Xvfb", "-v"),
    server("ttyd", "-v -o --once -q --exit-no-conn"),
    server("kubectl proxy|port-forward", ""),
    server("postgres", "-V -C --single --describe-config"),
    server(
        "mysqld|mariadbd",
        "-D --daemonize --initialize --initialize-insecure --bootstrap -I -V",
    ),
    server("hugo server|serve", ""),
    server("mkdocs|ollama|jekyll serve", "-B --detach"),
    server("filebrowser", "users config cmds rules hash upgrade completion"),
    server("websockify", "-D --daemon --run-once --timeout --idle-timeout"),
    server("dockerd|tailscaled", "--validate --cleanup -v install-system-daemon"),
    server("redis-server", "--daemonize *.conf *.cfg -v --test-memory --check-system"),
    server("mongod", "--fork --shutdown --repair --sysinfo --outputConfig -f --config"),
    Server { with: "-D", ..server("sshd", "-t -T") },
    Server { with: "-n --nodaemon", ..server("supervisord", "") },
    Server { with: "*off;", ..server("nginx", "-t -T -v -V -s") },
];

/// Commands that usually start a project's server, though only the project's files can tell.
pub const LIKELY_SERVERS: &[Server] = &[
    Server {
        with: "dev start serve server watch preview *:dev *:start *:serve",
        ..server("npm|pnpm|yarn|bun|make|just|task", "install i add")
    },
    Server {
        with: "*server.js *app.js *index.js *server.py *app.py *main.py",
        ..server("node|bun|python", "")
    },
    Server { with: "-jar", ..server("java", "") },
    Server { with: "up", ..server("docker|docker-compose|podman", "-d --detach --wait") },
    Server { with: "-p --publish", ..server("docker|podman run", "-d --detach") },
    Server { with: "logs", ..server("docker|docker-compose|podman|kubectl", "") },
    server("ng serve", ""),
    server("dev|dev.sh|start.sh|serve.sh|remote-dev-server.sh|air|sidekiq|pm2-runtime", ""),
    server("tilt|skaffold|foreman|fastapi|mix up|dev|start|run|phx.server", ""),
    server("cloudflared tunnel", "create list route"),
    Server { with: "worker", ..server("celery", "") },
    Server { with: "-m --monitor", ..server("inotifywait", "") },
    Server { with: "-w --web", ..server("gh auth login", "") },
    server("go|cargo run", ""),
    server("dotnet watch|run", ""),
    server("mvn|mvnw spring-boot:run", ""),
    server("gradle|gradlew bootRun", ""),
];
pub const KILLERS: [&str; 4] = ["kill", "pkill", "killall", "kill-port"];
/// A command with one of these may end a server that the script has started.
pub const STOP_ARGUMENTS: [&str; 6] =
    ["stop", "--stop", "shutdown", "SHUTDOWN", "quit", "--shutdown"];
/// With one of these, any server only prints something.
pub const HELP_ARGUMENTS: &str =
    "--help -help --help-all --version help version --print-defaults --validate-config";
/// Commands that run the program that follows them.
pub const LAUNCHERS: &[&str] = &["npx", "bunx", "uvx", "bundle exec", "uv run", "poetry run"];
/// The flags of servers that take a value, so that an unknown word after one hides no other flag.
pub const VALUE_FLAGS: &str = "-p --port -P -b --bind --bind-addr --host -H --ip --address --listen \
    --auth --app-name --cert --cert-key --user-data-dir --extensions-dir --proxy-domain --socket \
    --dir --root -r --notebook-dir -w --workers --password --requirepass --data-root --state";
/// A loop around one of these may be waiting for a job.
pub const WATCHERS: [&str; 7] = ["kill", "ps", "pgrep", "pidof", "jobs", "lsof", "fuser"];
/// These wait for a job, as `tail --pid` does too.
pub const WAITERS: &str = "wait fg pidwait";
/// These ask about things that any script may have made outside the workspace.
pub const REMOTE_CLIENTS: &str = "aws az gcloud helm kubectl oc";
/// The flags that give a program's longest time, in seconds.
pub const TIME_LIMITS: &[(&str, &str)] =
    &[("curl", "-m --max-time"), ("wget", "-T --timeout"), ("nc", "-w"), ("ping", "-w")];
pub const DETACHING_FLAGS: [&str; 3] = ["--daemon", "--daemonize", "--detach"];
/// These end at once, or hand their work to a process that has other output.
pub const BRIEF_PROGRAMS: &str = ": [ [[ test true false echo printf cd exit return export set \
    command which date mkdir touch rm mv cp ln chmod chown cat tee grep sed kill pkill disown \
    source . eval trap wait break continue shift unset read pgrep pidof ls id dirname basename \
    base64 tr head wc pwd whoami hostname uname umask type tmux screen service systemctl pm2 vncserver";
