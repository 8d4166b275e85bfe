//! Find references, and rename.

use serde_json::Value;

use super::client::Client;
use super::edits::Edits;
use super::project::Project;
use super::protocol::{Location, PositionParams, Range, ReferenceParams, RenameParams};
use super::queries::cursor;
use super::refusal::Refusal;
use crate::diagnostic::{Edit, words};
use crate::ide::{self, Occurrence, Occurrences, Symbol};
use crate::report::graph::file_and_line;
use crate::syntax::is_name;
use crate::terraform::Mode;

impl Project {
    pub fn references(&mut self, params: ReferenceParams) -> Option<Vec<Location>> {
        let symbol = self.symbol(&params.at)?;
        let occurrences = self.occurrences(&symbol);

        let is_wanted = |kind| match kind {
            Occurrence::Header => params.context.include_declaration,
            kind => kind != Occurrence::Unknown,
        };
        let mut places = self.documents.places(self.workspace.sources());
        let wanted = occurrences.all().filter(|&(_, kind)| is_wanted(kind));
        Some(wanted.map(|(span, _)| places.location(span)).collect())
    }

    /// `None` leaves the place to other servers.
    pub fn prepare_rename(&mut self, at: PositionParams) -> Result<Option<Range>, Refusal> {
        let Some(script) = self.script(&at) else { return Ok(None) };
        let written = script.written.ok_or(Refusal::ComputedName)?;
        Ok(Some(self.documents.places(self.workspace.sources()).location(written).range))
    }

    pub fn rename(&mut self, client: &Client, params: RenameParams) -> Result<Value, Refusal> {
        self.read_again();
        let Some(script) = self.script(&params.at) else { return Ok(Value::Null) };
        script.written.ok_or(Refusal::ComputedName)?;

        let name = params.new_name;
        let occurrences = self.occurrences(&script);
        if !is_name(&name) {
            return Err(Refusal::InvalidName);
        } else if occurrences.is_downloaded {
            return Err(Refusal::Downloaded);
        } else if occurrences.is_partial {
            return Err(Refusal::UnreadName);
        } else if name != script.declaration.name && occurrences.taken_names.contains(&name) {
            return Err(Refusal::TakenName(name));
        }

        let mut edits = Vec::new();
        let mut left = Vec::new();
        for (span, kind) in occurrences.all() {
            match reason_to_leave(kind) {
                None => edits.push(Edit { span, text: name.clone() }),
                Some(reason) => {
                    left.push(format!("{} ({reason})", file_and_line(&self.workspace, span)))
                }
            }
        }
        if !left.is_empty() {
            let places = words::count(left.len(), "place");
            let (address, left) = (&script.declaration.address, words::some_of(left.into_iter()));
            self.warnings.push(format!("renaming {address} leaves {places} to you: {left}"));
        }

        let edits = Edits::new(&edits, &mut self.documents.places(self.workspace.sources()));
        Ok(edits.for_client(client, &self.documents, None))
    }

    fn symbol(&mut self, at: &PositionParams) -> Option<Symbol> {
        self.settle();
        let document = self.documents.get(&at.text_document.uri)?;
        ide::symbol_at(&mut self.workspace, &cursor(document, at), &self.settings)
    }

    /// A module call is not renamed, since Terraform would then destroy all that is in it.
    fn script(&mut self, at: &PositionParams) -> Option<Symbol> {
        self.symbol(at).filter(|symbol| symbol.declaration.mode == Mode::Resource)
    }

    fn occurrences(&self, symbol: &Symbol) -> Occurrences {
        ide::occurrences(&self.workspace, symbol, &self.roots(), &self.settings)
    }
}

fn reason_to_leave(occurrence: Occurrence) -> Option<&'static str> {
    match occurrence {
        Occurrence::Header | Occurrence::Use => None,
        Occurrence::Shared => Some("the selector also names a script of another module"),
        Occurrence::Computed => Some("the selector is computed"),
        Occurrence::Unknown => Some("the selectors are not known"),
    }
}
