//! `--format sarif`: one SARIF 2.1.0 log.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ramus_compiler::diagnostics::{Code, Diagnostic};
use ramus_compiler::source::Files;
use ramus_grammar::Span;
use serde_json::{Value, json};

use super::fields::{Region, full_message, severity};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Default)]
pub struct Log {
    rules: Vec<&'static Code>,
    results: Vec<Value>,
}

/// Braces would be placeholders (section 3.11.5), and `[text](target)` a link (3.11.6).
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    let linkless = || text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": if text.contains("](") { linkless() } else { text } })
}

fn rule(code: &Code) -> Value {
    let examples = [("Wrong", code.wrong), ("Right", code.right)].into_iter().filter(|(_, script)| !script.is_empty());
    let examples: String = examples.map(|(heading, script)| format!("\n\n{heading}:\n\n{script}")).collect();
    json!({
        "id": code.id,
        "shortDescription": message(code.title),
        "fullDescription": message(code.explanation),
        "help": message(&format!("{}{examples}", code.explanation)),
    })
}

fn artifact(file: &str) -> Value {
    let relative = || utf8_percent_encode(&file.replace(std::path::MAIN_SEPARATOR, "/"), ESCAPED).to_string();
    json!({ "uri": url::Url::from_file_path(Path::new(file)).map_or_else(|()| relative(), String::from) })
}

fn region(files: &Files, span: Span) -> Value {
    let Region { start, end, .. } = Region::of(files, span);
    json!({ "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 })
}

fn location(files: &Files, span: Span) -> Value {
    json!({ "artifactLocation": artifact(&files[span.file].name), "region": region(files, span) })
}

impl Log {
    pub fn add(&mut self, files: &Files, diagnostic: &Diagnostic) {
        let known = self.rules.iter().position(|rule| rule.id == diagnostic.code.id);
        let rule = known.unwrap_or(self.rules.len());
        self.rules.extend(known.is_none().then_some(diagnostic.code));
        let related = diagnostic.related.iter().enumerate();
        let related = related.map(|(id, (span, text))| json!({ "id": id, "physicalLocation": location(files, *span), "message": message(text) }));
        let fixes = diagnostic.fix.iter().map(|fix| {
            let edits = fix.edits.iter().map(|edit| json!({ "deletedRegion": region(files, edit.span), "insertedContent": { "text": edit.text } }));
            let file = &files[fix.edits[0].span.file].name;
            json!({ "artifactChanges": [{ "artifactLocation": artifact(file), "replacements": edits.collect::<Value>() }] })
        });
        self.results.push(json!({
            "ruleId": diagnostic.code.id,
            "ruleIndex": rule,
            "level": severity(diagnostic, "note"),
            "message": message(&full_message(diagnostic)),
            "locations": [{ "physicalLocation": location(files, diagnostic.span) }],
            "relatedLocations": related.collect::<Value>(),
            "fixes": fixes.collect::<Value>(),
        }));
    }

    pub fn finish(self) -> Value {
        let driver = json!({ "name": "ramus", "version": env!("CARGO_PKG_VERSION"), "rules": self.rules.into_iter().map(rule).collect::<Value>() });
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": self.results }],
        })
    }
}
