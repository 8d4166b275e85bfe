//! The commands that start servers and reach them: processes, ports, and hosts over SSH.

use super::Recorder;
use super::programs::is_program_name;
use crate::effects::arguments::{UNKNOWN, has_any, is_listed};
use crate::effects::flow::Step;
use crate::effects::known::Role;
use crate::effects::server::may_stay;
use crate::effects::tools::Service;
use crate::effects::{ANY_HOST, Effect, Kind, Making, Needing, path};
use crate::shell::Construct;
use crate::shell::flags::Flags;

const LOCAL_HOSTS: &str = "localhost 127.0.0.1 0.0.0.0 [::1]";
/// The flags that tell a server its port, alone or after an address.
const PORT_FLAGS: &str = "-p --port -port --bind -b --bind-addr --listen -l --addr --address \
    --http-port --server.port --ServerApp.port --publish -rfbport -websocketPort";
/// These take their port as an operand.
const PORT_OPERANDS: &str = "http.server runserver websockify";
/// With one of these, a server that is not a job of the shell goes into the background by itself.
const DAEMON_FLAGS: &str = "-D --daemon --daemonize --detach --fork";
/// With one of these, a service's client does not reach the workspace's own server.
const NOT_CLIENT_ARGUMENTS: &str = "--version --help version login context completion config serve";

impl Recorder<'_> {
    /// What any command may do to servers, whatever its role.
    pub(super) fn service(&mut self) {
        let step = self.step();
        let invocation = &step.invocation;
        let (program, words) = (invocation.program.as_str(), &invocation.words);
        if !is_program_name(program) {
            // A job that is told a port is a server, whatever its program is.
            if program.starts_with([UNKNOWN, '$']) && step.setting.is_background {
                self.listen();
            }
            return;
        }

        let is_server = matches!(invocation.role(), None | Some(Role::NeedsPaths))
            && (self.ends_a_job()
                || words.first().is_some_and(|verb| is_listed("serve server", verb))
                || has_any(words, DAEMON_FLAGS)
                || may_stay(invocation)
                || Service::named(program).is_some_and(|_| Service::of_client(program).is_none()));

        if let Some(service) = Service::of_client(program)
            && !has_any(words, NOT_CLIENT_ARGUMENTS)
        {
            self.use_client(service);
        } else if is_server && !step.is_shell {
            let has_port = self.listen();
            self.start(program, has_port);
        }
    }

    /// Whether the step is a job's last work. What the job does before that ends by itself.
    fn ends_a_job(&self) -> bool {
        let command = self.step().command;
        let mut around = self.flow.script.enclosing(command);
        let job = around.find(|scope| matches!(scope.construct, Construct::Background));
        let later = job.map_or(&[][..], |job| &self.flow.steps[self.index + 1..job.commands.end]);

        command.is_background && self.step().may_run() && !later.iter().any(Step::is_work)
    }

    fn use_client(&mut self, service: &Service) {
        let invocation = &self.step().invocation;
        let words = &invocation.words;
        let flags = Flags::parse(words, |flag| is_listed("-h -H --host", flag));
        let is_remote =
            flags.value("-h -H --host").is_some_and(|host| !is_listed(LOCAL_HOSTS, host))
                || words.iter().any(|word| word.contains("://") && local_port(word).is_none())
                || words.iter().any(|word| word.ends_with("_URL}"));
        if !is_remote {
            self.need(Kind::Process, service.process(), Needing::Connects);
            if !has_any(words, "-p -P --port") {
                self.connect_to(&format!("localhost:{}", service.address));
            }
        }

        // A container's port is published before the colon.
        if invocation.program == "docker" && words.first().is_some_and(|verb| verb == "run") {
            let flags = Flags::parse(words, |flag| is_listed("-p --publish", flag));
            for mapping in flags.named("-p --publish").filter_map(|flag| flag.value) {
                self.open(mapping.rsplit(':').nth(1).unwrap_or_default());
            }
        }
    }

    /// Opens the ports that the step names, and returns whether it names any.
    fn listen(&mut self) -> bool {
        let invocation = &self.step().invocation;
        // `npm run dev -- --port 3000` passes the later flags on to the server.
        let words = Vec::from_iter(invocation.words.iter().filter(|word| *word != "--").cloned());
        let flags = Flags::parse(&words, |flag| is_listed(PORT_FLAGS, flag));
        let mut addresses: Vec<&str> =
            flags.named(PORT_FLAGS).filter_map(|flag| flag.value).collect();

        if invocation.is_one_of(PORT_OPERANDS) || has_any(&invocation.words, PORT_OPERANDS) {
            let mut operands = flags.operands.iter().map(|(_, operand)| *operand);
            addresses.extend(operands.find(|operand| port_of(operand).is_some()));
        }
        addresses.iter().for_each(|address| self.open(address));
        !addresses.is_empty()
    }

    fn open(&mut self, address: &str) {
        if let Some(port) = port_of(address) {
            self.make(Kind::Port, port, Making::Starts);
        }
    }

    fn start(&mut self, name: &str, has_port: bool) {
        let Some(service) = Service::named(name) else {
            return self.make(Kind::Process, name, Making::Starts);
        };

        self.make(Kind::Process, service.process(), Making::Starts);
        if service.address.starts_with('/') {
            self.make(Kind::Path, service.address, Making::Starts);
        } else if !has_port {
            self.open(service.address);
        }
    }

    /// `service NAME start`, `systemctl start NAME` or `pg_ctl start`.
    pub(super) fn control_service(&mut self, operands: &[&str]) {
        let invocation = &self.step().invocation;
        let name = match operands.first() {
            _ if invocation.program.starts_with("pg_") => &invocation.program,
            Some(name) => name.trim_end_matches(".service"),
            None => return,
        };

        if has_any(&invocation.words, "start restart --now") && is_program_name(name) {
            // Without its package there is no such service.
            self.need_program(
                Service::named(name).map_or(name, |service| service.process()),
                Needing::Runs,
            );
            self.start(name, false);
        } else if has_any(&invocation.words, "status") {
            self.poll_for_process(name);
        }
    }

    /// `pattern` may be a regular expression, such as `[c]ode-server.*--port`.
    pub(super) fn poll_for_process(&mut self, pattern: &str) {
        let plain = pattern.replace(['[', ']', '^'], "");
        let first = plain.split([' ', '.', '$', '|']).next().unwrap_or_default();
        let name = path::name(first);

        if self.step().poll.is_some_and(|poll| poll.awaits_success) && is_program_name(name) {
            let name = Service::named(name).map_or(name, |service| service.process());
            self.need(Kind::Process, name, Needing::Polls);
        }
    }

    /// `ps aux | grep NAME`, and `ss -l | grep :PORT`.
    pub(super) fn search_of_processes(&mut self, operands: &[&str]) {
        let Some(before) = self.index.checked_sub(1) else { return };
        match (self.flow.steps[before].invocation.program.as_str(), operands) {
            ("ps", [pattern]) => self.poll_for_process(pattern),
            ("ss" | "netstat", [port]) if self.step().poll.is_some() => {
                self.connect_to(&format!("localhost:{}", port.trim_matches([':', ' '])));
            }
            _ => {}
        }
    }

    /// `address` is a URL, or a host and a port.
    pub(super) fn connect_to(&mut self, address: &str) {
        let waits_for_the_end = self.step().poll.is_some_and(|poll| !poll.awaits_success);
        if let Some(port) = local_port(address).filter(|_| !waits_for_the_end) {
            let retries = has_any(&self.step().invocation.words, "--retry-connrefused");
            self.need(Kind::Port, port, if retries { Needing::Polls } else { Needing::Connects });
        }
    }

    pub(super) fn connect_by_ssh(&mut self, url: &str) {
        if let Some(host) = ssh_host(url) {
            self.need(Kind::Host, host, Needing::Connects);
        }
    }

    pub(super) fn scan_hosts(&mut self, hosts: &[&str]) {
        for host in hosts.iter().flat_map(|hosts| hosts.split(',')) {
            let is_known = !host.contains([UNKNOWN, '$']);
            self.make(Kind::Host, if is_known { host } else { ANY_HOST }, Making::Ensures);
            if is_known {
                self.make(Kind::Host, host, Making::Trusts);
            }
        }
    }

    /// Of a file that is written for SSH we do not see which hosts it names.
    pub(super) fn ssh_file(&mut self, file: &str, how: Making) {
        let name = file.strip_prefix("~/.ssh/").or(file.strip_prefix("/etc/ssh/ssh_"));
        let is_for_clients = name.is_some_and(|name| {
            is_listed("config known_hosts", name)
                || (name.starts_with("id_") && !name.contains('.'))
        });
        if is_for_clients && self.step().invocation.program != "touch" {
            self.make(Kind::Host, ANY_HOST, if how.is_evidence() { Making::Trusts } else { how });
        }
    }

    pub(super) fn settle_hosts(&mut self) {
        // A script that scans hosts has said which ones its writes are for.
        let steps = &self.flow.steps;
        if steps.iter().any(|step| step.invocation.role() == Some(Role::ScansHosts)) {
            self.makes.retain(|make| make.how != Making::Trusts || make.item.name != ANY_HOST);
        }

        let is_host = |need: &Effect<Needing>| need.item.kind == Kind::Host;
        let mut words = steps.iter().flat_map(|step| &step.command.words);
        if self.needs.iter().any(is_host)
            && words.any(|word| word.short_text().contains("StrictHostKeyChecking"))
        {
            self.needs.retain(|need| !is_host(need));
        }
    }
}

/// The port in `8080` or `0.0.0.0:8080`.
fn port_of(address: &str) -> Option<&str> {
    address.rsplit(':').next().filter(|port| port.parse::<u16>().is_ok_and(|port| port > 0))
}

fn local_port(address: &str) -> Option<&str> {
    let authority =
        address.split_once("://").map_or(address, |(_, rest)| rest).split('/').next()?;
    let (host, port) = authority.rsplit('@').next()?.rsplit_once(':')?;
    port_of(port).filter(|_| is_listed(LOCAL_HOSTS, host))
}

/// The host of a URL that git reaches over SSH: <https://git-scm.com/docs/git-clone#_git_urls>.
pub fn ssh_host(url: &str) -> Option<&str> {
    let authority = match url.split_once("://") {
        Some(("ssh", rest)) => rest.split(['/', ':']).next()?,
        Some(_) => return None,
        None => url.split_once(':')?.0,
    };
    let host = authority.rsplit('@').next()?;
    Some(host).filter(|host| !host.is_empty() && !host.contains([UNKNOWN, '$', '/']))
}
