//! Advice on valid templates that could start or stop badly.

mod driver;
mod grace;
mod host;
mod implicit_phase;
mod missing_order;
mod prerequisite;
mod proposal;
mod reliance;
mod waits;

use std::rc::Rc;

pub use driver::advise;
pub use proposal::{Proposal, Proposals};

use crate::coder::{Build, Phase, Script, Site};
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{Kind, Type, Value};
use crate::order::plan::SyncEdge;
use crate::order::{Resolved, plan, resolve};
use crate::terraform::{NodeId, Tree};
use reliance::Reliance;
use waits::Waits;

/// What advice for all starts of a template shares.
pub struct Adviser<'a> {
    sites: &'a [Site],
    reliances: Vec<Reliance<'a>>,
    shows: &'a dyn Fn(Code) -> bool,
}

/// The advice for one start.
#[derive(Default)]
pub struct Advice {
    pub findings: Vec<Diagnostic>,
    /// `missing-order`, which is settled only once every start has had its say.
    pub proposals: Vec<Proposal>,
}

/// One start with all its waits resolved.
struct Ordered<'a> {
    build: &'a Build<'a>,
    tree: &'a Tree,
    rules: Vec<(&'a Site, Resolved)>,
    scripts: Vec<Rc<Script>>,
    syncs: Vec<SyncEdge>,
}

impl<'a> Adviser<'a> {
    pub fn new(tree: &'a Tree, sites: &'a [Site], shows: &'a dyn Fn(Code) -> bool) -> Self {
        let reliances =
            if shows(Code::MissingOrder) { reliance::reliances(tree) } else { Vec::new() };
        Self { sites, reliances, shows }
    }

    pub fn advise(&self, build: &Build) -> Advice {
        let rules = self.sites.iter().map(|site| (site, resolve(build, site))).collect();
        let (scripts, syncs) = (build.all_scripts().scripts, plan::edges(build));
        let ordered = Ordered { build, tree: build.template.tree(), rules, scripts, syncs };
        let mut waits = Phase::BOTH.map(|phase| Waits::new(&ordered, phase));
        let mut findings = Vec::new();
        if (self.shows)(Code::NoTimeout) {
            findings.extend(prerequisite::without_timeout(&ordered));
        }
        if (self.shows)(Code::DelaysLogin) {
            findings.extend(prerequisite::delaying_login(&ordered));
        }
        if (self.shows)(Code::GracePeriod) {
            findings.extend(grace::overruns(&ordered, &waits[Phase::Stop as usize]));
        }
        if (self.shows)(Code::ImplicitPhase) {
            findings.extend(implicit_phase::fragile_rules(&ordered));
        }
        let proposals = missing_order::propose(&ordered, &self.reliances, &mut waits);
        // Once the budget is spent everything fails, so any of the above may have been cut short.
        if let Some(last) = ordered.scripts.last()
            && let Err(failure) = build.evaluator.charge(0, last.header)
        {
            let cause = failure.diagnostic();
            let note = Diagnostic::new(
                Code::Unchecked,
                cause.span,
                format!("no advice is given: {}", cause.message),
            );
            return Advice { findings: vec![note], proposals: Vec::new() };
        }
        Advice { findings, proposals }
    }
}

impl Ordered<'_> {
    fn is_remote(&self, node: NodeId) -> bool {
        self.tree.node(node).provenance.remote_call.is_some()
    }

    /// An argument of a script. `None` if we do not know it, or must not tell.
    fn argument(&self, script: &Script, name: &str) -> Option<Value> {
        let value = script
            .opaque
            .is_none()
            .then(|| self.build.evaluator.argument(&script.instance, name).ok())??;
        (value.as_unknown().is_none() && !value.is_secret).then_some(value)
    }

    /// In seconds, where 0 is no timeout.
    fn timeout(&self, script: &Script) -> Option<u64> {
        let value = self.argument(script, "timeout")?;
        if value.is_null() { Some(0) } else { seconds(&value) }
    }

    fn blocks_login(&self, script: &Script) -> Option<bool> {
        let value = self.argument(script, "start_blocks_login")?.convert(&Type::Bool).ok()?;
        Some(matches!(value.kind, Kind::Bool(true)))
    }
}

fn seconds(value: &Value) -> Option<u64> {
    match value.convert(&Type::Number).ok()?.kind {
        Kind::Number(number) if !value.is_secret => number.to_whole()?.try_into().ok(),
        _ => None,
    }
}
