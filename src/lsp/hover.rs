//! The text of a hover.

use indexmap::IndexMap;

use crate::diagnostic::{When, words};
use crate::ide::{Description, Means, Relative, SelectedScript};
use crate::report::text::{clean, code_span};
use crate::workspace::Workspace;

const MOST_ITEMS: usize = 20;
const MOST_SECTIONS: usize = 5;

struct Style {
    is_markdown: bool,
}

/// Templates that say the same share a section.
pub fn text(workspace: &Workspace, descriptions: &[Description], is_markdown: bool) -> String {
    let style = Style { is_markdown };
    let mut sections: IndexMap<String, Vec<String>> = IndexMap::new();
    for description in descriptions {
        let template = style.code(&workspace.shown(&description.template));
        sections.entry(style.section(description)).or_default().push(template);
    }

    let count = sections.len();
    let mut parts = Vec::new();
    for (section, templates) in sections.into_iter().take(MOST_SECTIONS) {
        if count == 1 {
            return section;
        }
        parts.push(format!("In {}: {section}", words::some_of(templates.into_iter())));
    }
    if count > MOST_SECTIONS {
        parts.push("Other templates differ again.".into());
    }
    parts.join("\n\n---\n\n")
}

impl Style {
    fn section(&self, description: &Description) -> String {
        let mut parts = vec![self.scripts(description)];
        for (heading, relatives) in
            [("Waits for:", &description.waits_for), ("Awaited by:", &description.awaited_by)]
        {
            if !relatives.is_empty() {
                parts.push(list(heading, relatives, |one| self.relative(one)));
            }
        }

        if description.is_partial {
            parts.push("Part of the template is not checked, so there may be more.".into());
        } else if parts.len() == 1 && !description.scripts.is_empty() {
            parts.push("Nothing orders it against other scripts.".into());
        }
        parts.join("\n\n")
    }

    fn scripts(&self, description: &Description) -> String {
        let name = words::some_of(description.addresses.iter().map(|address| self.code(address)));
        match &description.scripts[..] {
            [] if description.is_partial => format!("{name}: no script is known."),
            [] => format!("{name}: no script."),
            [only] if description.addresses == [&*only.address] => self.script(only),
            all => {
                let mut heading = format!("{name}:");
                if all.iter().all(|script| script.hidden.is_none()) {
                    heading += &format!(" {}", words::count(all.len(), "script"));
                }
                list(&heading, all, |script| self.script(script))
            }
        }
    }

    fn script(&self, script: &SelectedScript) -> String {
        let mut text = self.code(&script.address);
        if let Some(release) = &script.release {
            text += &format!(" (in {})", self.code(release));
        }

        if let Some(reason) = &script.hidden {
            text += &format!(" has unknown scripts: {}", self.prose(reason));
        } else {
            text += &format!(" {}", script.phases);
            if let Some(runtime) = &script.runtime {
                text += &format!(", on {}", self.code(runtime));
            }
        }
        text + &self.when(&script.when)
    }

    fn relative(&self, relative: &Relative) -> String {
        let means = match &relative.means {
            Means::Rule(Some(requires)) => format!(" (requires {})", requires.name()),
            Means::Rule(None) => String::new(),
            Means::Sync { unit, .. } => format!(" (through the sync unit {})", self.code(unit)),
        };
        [self.code(&relative.address), means, self.when(&relative.when)].concat()
    }

    fn when(&self, when: &Option<When>) -> String {
        when.as_ref().map(|when| format!(", {}", self.prose(&when.in_words()))).unwrap_or_default()
    }

    fn code(&self, text: &str) -> String {
        let text = clean(&words::clip(text)).into_owned();
        if self.is_markdown { code_span(&text) } else { text }
    }

    /// Words with users' text in them. Some editors show a backslash escape as it is, so markup is
    /// fenced in.
    fn prose(&self, text: &str) -> String {
        let is_inert =
            |character: char| character.is_alphanumeric() || " =\",.-".contains(character);
        if text.chars().all(is_inert) && !text.contains("www.") {
            words::clip(text)
        } else {
            self.code(text)
        }
    }
}

fn list<T>(heading: &str, items: &[T], line: impl Fn(&T) -> String) -> String {
    let mut text = heading.to_owned();
    for item in items.iter().take(MOST_ITEMS) {
        text += &format!("\n- {}", line(item));
    }
    if items.len() > MOST_ITEMS {
        text += &format!("\n- and {} more", items.len() - MOST_ITEMS);
    }
    text
}
