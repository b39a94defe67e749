//! No two top-level modules of a crate use each other, however indirectly.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

fn sources(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The words that follow `crate::` in a module's code, alone or in braces.
fn mentions(text: &str) -> BTreeSet<String> {
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let word = |text: &str| text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let words = |rest: &str| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(word).collect(),
        None => vec![word(rest)],
    };
    code.split("crate::").skip(1).flat_map(words).collect()
}

#[test]
fn modules_form_no_circle() {
    for root in ["grammar/src", "runtime/src", "compiler/src", "verify/src", "import/src", "capi/src", "cli/src", "src"]
    {
        let paths = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path());
        let named =
            paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), mentions(&sources(&path))));
        let mut left: BTreeMap<_, _> = named.collect();
        let is_free = |left: &BTreeMap<String, BTreeSet<String>>, name: &String| {
            left[name].iter().all(|used| used == name || !left.contains_key(used))
        };
        while let Some(free) = left.keys().find(|name| is_free(&left, name)).cloned() {
            left.remove(&free);
        }
        assert!(left.is_empty(), "in {root}, these lie on or above a circle: {left:?}");
    }
}
