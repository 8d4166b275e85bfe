//! A message about a secret must not quote what its excerpt hides.

use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// This also covers a secret that is a plain word, which cannot be hidden by its value.
pub(super) fn hide_secret(sources: &Sources, finding: &mut Diagnostic) {
    if !sources.is_concealed(finding.span) {
        return;
    }
    let secret = sources.text(finding.span);

    let texts = [&mut finding.message, &mut finding.label].into_iter();
    for text in texts.chain(&mut finding.headline).chain(&mut finding.help) {
        for quote in ["`", "\""] {
            let mut parts: Vec<&str> = text.split(quote).collect();
            for quoted in parts.iter_mut().skip(1).step_by(2) {
                if quoted.contains(char::is_alphanumeric) && secret.contains(*quoted) {
                    *quoted = "***";
                }
            }
            *text = parts.join(quote);
        }
    }
}
