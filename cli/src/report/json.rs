//! `--format json`. Its fields are promised for good; more may be added.

use ramus_compiler::diagnostics::Diagnostic;
use ramus_compiler::source::Files;
use ramus_grammar::Span;
use serde_json::{Value, json};

use super::fields::Region;

/// Adds to an object the fields that say where a span is.
pub fn placed(files: &Files, span: Span, mut object: Value) -> Value {
    let Region { file, start, end } = Region::of(files, span);
    object["file"] = json!(file);
    for (name, number) in [("line", start.0), ("column", start.1), ("end_line", end.0), ("end_column", end.1)] {
        object[name] = json!(number);
    }
    object
}

pub fn object(files: &Files, diagnostic: &Diagnostic) -> Value {
    let head = json!({ "code": diagnostic.code.id, "severity": diagnostic.code.severity().word(), "message": diagnostic.message });
    let mut object = placed(files, diagnostic.span, head);
    object["label"] = json!(Some(&diagnostic.label).filter(|label| !label.is_empty()));
    object["help"] = json!(diagnostic.help);
    object["related"] =
        diagnostic.related.iter().map(|(span, text)| placed(files, *span, json!({ "message": text }))).collect();
    object["fix"] = json!(diagnostic.fix.as_ref().map(|fix| {
        let edits: Value =
            fix.edits.iter().map(|edit| placed(files, edit.span, json!({ "text": edit.text }))).collect();
        json!({ "certain": fix.certain, "edits": edits })
    }));
    object
}
