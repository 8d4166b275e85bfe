//! Every reference in the files of a module, by what it names.

use rustc_hash::FxHashMap;

use super::Name;
use crate::source::{Sources, Span};
use crate::syntax::{Body, Reference, Step};
use crate::terraform::{Module, parse_configuration};

pub struct Mention {
    /// The name alone, such as `coder_agent.main` of `coder_agent.main[0].token`.
    pub span: Span,
    /// The first attribute after the name.
    pub attribute: Option<String>,
}

/// It lacks what stands in a part that does not parse. [`Module::may_declare`] tells whether such a
/// part holds a name.
pub struct Mentions(FxHashMap<String, Vec<Mention>>);

impl Mentions {
    /// Parses the files again, since a module keeps neither blocks such as `provider` nor what an
    /// override replaces. So it is for the making of edits, and not for every check.
    pub fn of(sources: &Sources, module: &Module) -> Self {
        let mut mentions = Self(FxHashMap::default());
        for &file in &module.files {
            mentions.add_body(&parse_configuration(&sources.get(file)).body);
        }
        mentions
    }

    /// The references to an address such as `local.a`, `var.a` or `data.http.a`.
    pub fn to(&self, address: &str) -> &[Mention] {
        self.0.get(address).map_or(&[], Vec::as_slice)
    }

    fn add_body(&mut self, body: &Body) {
        for argument in &body.attributes {
            argument.value.references().into_iter().for_each(|reference| self.add(reference));
        }
        body.blocks.iter().for_each(|block| self.add_body(&block.body));
    }

    fn add(&mut self, reference: Reference) {
        let Some(name) = Name::of(reference) else { return };
        let attribute = reference.steps[name.steps..].iter().find_map(Step::attribute);
        let mention = Mention { span: name.span, attribute: attribute.map(String::from) };
        self.0.entry(name.address()).or_default().push(mention);
    }
}
