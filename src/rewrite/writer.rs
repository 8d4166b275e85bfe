//! Turns the proposals for one template into rules, and rules into fixes.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::agent::Move;
use super::home::Home;
use super::joint::Rewrite;
use super::{Joint, NewRule, Refusal};
use crate::coder::{Barrier, Phase, Requires, Template, barriers_to_rules};
use crate::diagnostic::{Edit, Fix, Intent, Touches, words};
use crate::limits;
use crate::order::plan::{Form, Plan, Proposal, Script};
use crate::source::{Span, relative};
use crate::terraform::NodeId;

const CAUTIONS: [&str; 2] = [
    "rules need Coder 2.39 or later; an older Coder ignores them and does not say so",
    "`tflint --fix` deletes a `coder_script_order` as unused, unless its file starts with \
     `# tflint-ignore-file: terraform_unused_declarations`",
];

pub struct Writer<'t> {
    template: &'t Template<'t>,
    /// Why the template's provider cannot have rules, if it cannot.
    barrier: OnceCell<Option<Refusal>>,
    homes: FxHashMap<NodeId, Arc<Home>>,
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
            let mut here = moves.iter().filter(|it| it.module.folder == home.module.folder);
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

    /// The fix that writes `rules` and makes `edits`, which are to the text of scripts.
    pub fn fix(
        &mut self,
        title: impl Into<String>,
        rules: Vec<NewRule>,
        mut edits: Vec<Edit>,
    ) -> Result<Fix, Refusal> {
        if let Some(refusal) = self.barrier.get_or_init(|| barrier(self.template)) {
            return Err(refusal.clone());
        }
        if rules.iter().any(|rule| rule.home.last.is_none()) {
            return Err(Refusal::NoFile);
        }
        if self.fixes >= limits::REWRITES || self.bytes >= limits::REWRITE_BYTES {
            return Err(Refusal::TooMuchWork);
        }

        let mut cautions = Vec::from(CAUTIONS.map(String::from));
        for rule in &rules {
            edits.extend(rule.home.floor.iter().cloned());
            cautions.extend(rule.moves.iter().map(|moved| moved.caution()));
        }
        let rewrite = Rewrite { rules, edits };

        let sources = self.template.sources();
        let mut alone = Joint::default();
        alone.take(sources, &rewrite);
        let edits = alone.edits(sources);
        self.fixes += 1;
        self.bytes += edits.iter().map(|edit| edit.text.len()).sum::<usize>();

        let fix = Fix::to_review(title, edits).touching(Touches::Order);
        Ok(Fix { cautions, intent: Some(Intent(Arc::new(rewrite))), ..fix })
    }

    fn home(&mut self, plan: &Plan, module: usize) -> Result<Arc<Home>, Refusal> {
        let (tree, sources) = (self.template.tree(), self.template.sources());
        let node = plan.modules[module].instance.node;
        let module = tree.node(node).module().ok_or(Refusal::NoFile)?;

        let entry = self.homes.entry(node);
        Ok(entry.or_insert_with(|| Arc::new(Home::new(tree, sources, module))).clone())
    }

    fn moved(&mut self, script: &Script, phase: Phase) -> Result<Arc<Move>, Refusal> {
        let module = self.template.tree().node(script.instance.node).module();
        let (Some(module), Some(agent)) = (module, &script.instance.declaration) else {
            return Err(Refusal::Unorderable(words::clip(&script.address)));
        };

        let sources = self.template.sources();
        let entry = self.moves.entry((agent.block.header, phase));
        entry.or_insert_with(|| Move::new(sources, module, agent, phase).map(Arc::new)).clone()
    }
}

fn barrier(template: &Template) -> Option<Refusal> {
    let tree = template.tree();

    Some(match barriers_to_rules(template).into_iter().next()? {
        Barrier::Lock { version, .. } => Refusal::Locked(version.to_string()),
        Barrier::Pin { constraint, .. } => {
            let file = template.sources().get(constraint.span.file);
            let line = file.position(constraint.span.start).line;
            Refusal::Pinned {
                constraint: words::clip(constraint.as_str().unwrap_or_default()),
                place: format!("{}:{line}", relative(&file.path, &tree.root().folder)),
            }
        }
    })
}
