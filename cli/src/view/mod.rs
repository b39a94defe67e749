//! Makes a web page of a recording. `page.html` is built from `viewer/`, and gets the recording as JSON.

mod read;

use ramus::recording;
use ramus_runtime::schema::{Part, PartId, PartKind};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::picture;
pub use read::{Recording, read};

const PAGE: &str = include_str!("page.html");

/// As `viewer/src/recording.ts` declares it.
#[derive(Serialize)]
struct Data<'a> {
    name: &'a str,
    dropped: u64,
    cut_off: bool,
    failure: &'a Option<recording::Failure>,
    trees: Vec<Json>,
    events: &'a [recording::Event],
}

pub fn page(name: &str, recording: &Recording) -> String {
    let Recording { dropped, cut_off, ref failure, ref events, ref trees, .. } = *recording;
    let data = Data { name, dropped, cut_off, failure, trees: trees.iter().map(tree).collect(), events };
    let data = serde_json::to_string(&data).expect("a recording can be written as JSON");
    // Without a `<`, no text can end the element that holds it.
    PAGE.replacen("{{recording}}", &data.replace('<', r"\u003c"), 1)
}

/// A tree's line as the page takes it: with its picture, and with each part's title and text.
pub fn tree(tree: &recording::Tree) -> Json {
    let parts: Vec<Part> = tree.parts.iter().map(part).collect();
    let mut object = json!(tree);
    object["svg"] = picture::svg(&tree.name, &parts).into();
    for (id, part) in parts.iter().enumerate() {
        object["parts"][id]["title"] = part.title().into();
        object["parts"][id]["text"] = part.text().into();
    }
    object
}

fn part(part: &recording::Part) -> Part {
    Part {
        index: part.index.clone(),
        kind: match part.kind {
            recording::PartKind::Composite => PartKind::Composite,
            recording::PartKind::Task => PartKind::Task,
            recording::PartKind::Call => PartKind::Call,
            recording::PartKind::Decorator => PartKind::Decorator,
            recording::PartKind::Service => PartKind::Service,
        },
        name: part.name.clone(),
        args: part.args.clone(),
        subject: part.subject.clone(),
        label: part.label.clone(),
        parent: part.parent.map(PartId),
        observer: part.observer,
        // Only its title and its text are wanted here.
        trigger: None,
        polled: part.polled,
        reads: part.reads.clone(),
        needs: part.needs.clone(),
        shown: Vec::new(),
        file: part.file.as_str().into(),
        line: part.line,
        column: part.column,
    }
}
