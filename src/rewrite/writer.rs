//! Turns the proposals for one template into rules, and rules into fixes.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::agent::Move;
use super::home::Home;
use super::{NewRule, Refusal, floor, joint};
use crate::coder::{Barrier, FIRST_WITH_RULES, Phase, Requires, Template, barriers_to_rules};
use crate::diagnostic::{Edit, Fix, Rewrite, Touches, words};
use crate::limits;
use crate::order::plan::{Form, Plan, Proposal, Script};
use crate::source::{Reader, Span, relative};
use crate::terraform::NodeId;

const OLD_CODER: &str =
    "rules need Coder 2.39 or later; an older Coder ignores them and does not say so";

pub struct Writer<'t> {
    template: &'t Template<'t>,
    barrier: OnceCell<Option<Refusal>>,
    homes: FxHashMap<NodeId, Arc<Home>>,
    /// The edits that raise the provider's lower bound in a module's folder and in the template.
    floors: FxHashMap<PathBuf, Vec<Edit>>,
    /// By the header of the agent.
    moves: FxHashMap<(Span, Phase), Result<Arc<Move>, Refusal>>,
    /// How many fixes were made, and the bytes of their edits.
    fixes: usize,
    bytes: usize,
}

impl<'t> Writer<'t> {
    pub fn new(template: &'t Template<'t>) -> Self {
        Self {
            template,
            barrier: OnceCell::new(),
            homes: FxHashMap::default(),
            floors: FxHashMap::default(),
            moves: FxHashMap::default(),
            fixes: 0,
            bytes: 0,
        }
    }

    /// `proposal` is one of `plan`. `reason` is a sentence for the comment above the rule.
    pub fn rule(
        &mut self,
        plan: &Plan,
        proposal: &Proposal,
        requires: Requires,
        mut reason: String,
    ) -> Result<NewRule, Refusal> {
        if !proposal.is_certain {
            return Err(Refusal::Uncertain);
        }
        let home = self.home(plan, proposal.module)?;

        let mut moves: Vec<Arc<Move>> = Vec::new();
        for script in proposal.sides.iter().flatten().flatten().map(|&index| &plan.scripts[index]) {
            if script.form == Form::Agent {
                let moved = self.moved(script, proposal.phase)?;
                if !moves.iter().any(|known| Arc::ptr_eq(known, &moved)) {
                    moves.push(moved);
                }
            }
        }

        let selector = |proposed: &String| {
            let mut here = moves.iter().filter(|moved| moved.module.folder == home.module.folder);
            let moved = here.find(|moved| moved.old_address() == *proposed);
            moved.map_or_else(|| proposed.clone(), |moved| moved.new_address())
        };
        let sides: [BTreeSet<String>; 2] =
            [&proposal.run, &proposal.after].map(|side| side.iter().map(selector).collect());

        // The comment stands inside the module, and names scripts as they will be known there.
        let steps = plan.modules[proposal.module].steps.iter();
        reason = reason.replace(&steps.map(|step| step.block() + ".").collect::<String>(), "");
        for moved in &moves {
            reason = reason.replace(&moved.old_address(), &moved.new_address());
        }

        Ok(NewRule {
            home,
            sides,
            phase: proposal.phase,
            states_phase: proposal.needs_phase,
            requires: if proposal.needs_completion { Requires::Completion } else { requires },
            reasons: vec![reason],
            moves,
        })
    }

    /// Why the template's provider cannot have rules, if it cannot.
    pub fn barrier(&self) -> Option<&Refusal> {
        self.barrier.get_or_init(|| barrier(self.template)).as_ref()
    }

    /// The fix that writes `rules` and makes `edits`, which are to the text of scripts.
    pub fn fix(
        &mut self,
        title: impl Into<String>,
        rules: Vec<NewRule>,
        mut edits: Vec<Edit>,
    ) -> Result<Fix, Refusal> {
        if let Some(refusal) = self.barrier() {
            return Err(refusal.clone());
        }
        if rules.iter().any(|rule| rule.home.last.is_none()) {
            return Err(Refusal::NoFile);
        }
        if self.fixes >= limits::REWRITES || self.bytes >= limits::REWRITE_BYTES {
            return Err(Refusal::TooMuchWork);
        }

        let (tree, sources) = (self.template.tree(), self.template.sources());
        let mut cautions = vec![OLD_CODER.to_owned()];
        for rule in &rules {
            let floor = self.floors.entry(rule.home.module.folder.clone()).or_insert_with(|| {
                let mut floor = floor::raise_in(sources, &rule.home.module);
                if !Arc::ptr_eq(&rule.home.module, tree.root()) {
                    floor.extend(floor::raise_in(sources, tree.root()));
                }
                floor
            });
            if !floor.is_empty() {
                cautions
                    .push(format!("the Coder provider must now be {FIRST_WITH_RULES} or later"));
            }
            edits.extend(floor.iter().cloned());
            cautions.extend(rule.moves.iter().map(|moved| moved.caution()));
        }
        let rewrite = Rewrite { rules: rules.iter().map(NewRule::wanted).collect(), edits };

        let mut seen = FxHashSet::default();
        let mut edits = rewrite.edits.clone();
        edits.retain(|edit| seen.insert(edit.span));
        let edits = joint::with_rules(sources, edits, rules);
        self.fixes += 1;
        self.bytes += edits.iter().map(|edit| edit.text.len()).sum::<usize>();

        let fix = Fix::to_review(title, edits).touching(Touches::Order);
        Ok(Fix { cautions, rewrite: Some(Arc::new(rewrite)), ..fix })
    }

    fn home(&mut self, plan: &Plan, module: usize) -> Result<Arc<Home>, Refusal> {
        let (tree, sources) = (self.template.tree(), self.template.sources());
        let reader = self.template.context.reader;
        let node = plan.modules[module].instance.node;
        let module = tree.node(node).module().ok_or(Refusal::NoFile)?;

        let entry = self.homes.entry(node);
        Ok(entry
            .or_insert_with(|| {
                Arc::new(Home::new(sources, module, is_linted(reader, &module.folder)))
            })
            .clone())
    }

    fn moved(&mut self, script: &Script, phase: Phase) -> Result<Arc<Move>, Refusal> {
        let module = self.template.tree().node(script.instance.node).module();
        let (Some(module), Some(agent)) = (module, &script.instance.declaration) else {
            return Err(Refusal::Unorderable(words::clip(&script.address)));
        };

        let sources = self.template.sources();
        let entry = self.moves.entry((agent.block.header, phase));
        entry
            .or_insert_with(|| {
                let moved = Move::new(module, agent, phase);
                moved.check(sources).map(|()| Arc::new(moved))
            })
            .clone()
    }
}

fn barrier(template: &Template) -> Option<Refusal> {
    let in_words = |barrier| match barrier {
        Barrier::Lock { version, .. } => {
            format!(".terraform.lock.hcl holds it at {version} (run `terraform init -upgrade`)")
        }
        Barrier::Pin { constraint, .. } => {
            let file = template.sources().get(constraint.span.file);
            format!(
                "{}:{} holds it to \"{}\" (write `version = \">= {FIRST_WITH_RULES}\"` there)",
                relative(&file.path, &template.tree().root().folder),
                file.position(constraint.span.start).line,
                words::clip(constraint.as_str().unwrap_or_default()),
            )
        }
    };

    let barriers: Vec<String> = barriers_to_rules(template).into_iter().map(in_words).collect();
    (!barriers.is_empty()).then_some(Refusal::Provider(barriers))
}

/// Whether a `.tflint.hcl` is in a folder or above it, within its repository.
fn is_linted(reader: &Reader, folder: &Path) -> bool {
    for folder in folder.ancestors() {
        if reader.is_file(&folder.join(".tflint.hcl")) {
            return true;
        }
        if reader.is_folder(&folder.join(".git")) || reader.is_file(&folder.join(".git")) {
            break;
        }
    }
    false
}
