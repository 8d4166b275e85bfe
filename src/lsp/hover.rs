//! The text of a hover.

use indexmap::IndexMap;

use crate::diagnostic::{When, words};
use crate::ide::{Description, Means, Relative, SelectedScript};
use crate::report::text::clean;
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
        sections
            .entry(style.section(description))
            .or_default()
            .push(style.code(&workspace.shown(&description.template)));
    }
    let count = sections.len();
    let titled = sections.into_iter().take(MOST_SECTIONS).map(|(section, templates)| match count {
        1 => section,
        _ => format!("In {}: {section}", words::some_of(templates.into_iter())),
    });
    let more = (count > MOST_SECTIONS).then(|| "Other templates differ again.".to_owned());
    titled.chain(more).collect::<Vec<_>>().join("\n\n---\n\n")
}

impl Style {
    fn section(&self, description: &Description) -> String {
        let name = words::some_of(description.addresses.iter().map(|address| self.code(address)));
        let mut parts = Vec::new();
        match &description.scripts[..] {
            [] => parts.push(format!(
                "{name}: no script{}.",
                if description.is_partial { " is known" } else { "" }
            )),
            [only] if description.addresses == [&*only.address] => parts.push(self.script(only)),
            all => {
                let count = match all.iter().any(|script| script.hidden.is_some()) {
                    true => String::new(),
                    false => format!(" {}", words::count(all.len(), "script")),
                };
                parts.push(list(&format!("{name}:{count}"), all, |script| self.script(script)));
            }
        }
        for (heading, relatives) in
            [("Waits for:", &description.waits_for), ("Awaited by:", &description.awaited_by)]
        {
            parts.extend(
                (!relatives.is_empty()).then(|| list(heading, relatives, |one| self.relative(one))),
            );
        }
        if description.is_partial {
            parts.push("Part of the template is not checked, so there may be more.".into());
        } else if parts.len() == 1 && !description.scripts.is_empty() {
            parts.push("Nothing orders it against other scripts.".into());
        }
        parts.join("\n\n")
    }

    fn script(&self, script: &SelectedScript) -> String {
        let mut text = self.code(&script.address);
        text.extend(script.release.iter().map(|release| format!(" (in {})", self.code(release))));
        match &script.hidden {
            Some(reason) => text += &format!(" has unknown scripts: {}", self.prose(reason)),
            None => {
                text += &format!(" {}", script.phases);
                text.extend(
                    script.runtime.iter().map(|runtime| format!(", on {}", self.code(runtime))),
                );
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

    /// A code span, with a fence that the text cannot close.
    fn code(&self, text: &str) -> String {
        let text = clean(&words::clip(text)).into_owned();
        let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
        match (self.is_markdown, "`".repeat(longest + 1)) {
            (false, _) => text,
            (true, fence) if longest == 0 => format!("{fence}{text}{fence}"),
            (true, fence) => format!("{fence} {text} {fence}"),
        }
    }

    /// Words with users' text in them. Some editors show a backslash escape as it is, so markup is fenced in.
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
    let more = (items.len() > MOST_ITEMS).then(|| format!("and {} more", items.len() - MOST_ITEMS));
    items
        .iter()
        .take(MOST_ITEMS)
        .map(line)
        .chain(more)
        .fold(heading.to_owned(), |text, line| text + "\n- " + &line)
}
