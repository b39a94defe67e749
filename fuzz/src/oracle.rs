//! What must hold for any text. The property tests use this too.

use std::path::Path;

use ramus_compiler::render::render;
use ramus_compiler::{Analysis, Subject};
use ramus_grammar::{FileId, Tok, format, parse};

/// The tokens but for separators, then the comments.
fn substance(text: &str) -> Vec<String> {
    let file = parse(FileId(0), text);
    let words =
        file.tokens.iter().filter(|token| !matches!(token.kind, Tok::Comma | Tok::Semicolon)).map(|token| token.span);
    words
        .chain(file.comments.iter().copied())
        .map(|span| text[span.range()].lines().map(str::trim_end).collect())
        .collect()
}

fn analyse(text: &str) -> Analysis {
    Analysis::new(&[("main.bt", text)][..], Path::new("main.bt")).expect("the file is there")
}

/// The code of every tree and test, which is all that the script means.
fn meaning(analysis: &Analysis) -> Vec<String> {
    let trees = analysis.program.roots().into_iter().map(Subject::Mocked);
    let tests = analysis.program.tests.iter().enumerate().flat_map(|(index, test)| {
        let others = test.agents.iter().filter_map(move |agent| Some(Subject::Agents(index, agent.tree?)));
        std::iter::once(Subject::Test(index)).chain(others)
    });
    let subjects = trees.chain(tests).filter(|_| !analysis.has_errors());
    let code = |subject| {
        let plan = analysis.plan(subject);
        let test = if let Subject::Test(index) = subject { Some(&analysis.program.tests[index]) } else { None };
        let modules = [plan.lower(false), plan.lower(true)].into_iter().chain(test.map(|test| plan.lower_test(test).0));
        modules.map(|module| module.to_string()).collect()
    };
    subjects.take(4).map(code).collect()
}

/// Panics if a promise is broken, and says whether the text is free of errors.
pub fn examine(text: &str) -> bool {
    let analysis = analyse(text);
    let file = &analysis.files[FileId(0)];
    for diagnostic in analysis.diagnostics.iter().take(20) {
        assert!(render(&analysis.files, diagnostic, false).contains(diagnostic.code.id));
        assert!(
            diagnostic.fix.iter().flat_map(|fix| &fix.edits).all(|edit| file.text.get(edit.span.range()).is_some())
        );
    }
    if let Some(formatted) = format(&file.text, &file.syntax) {
        assert_eq!(substance(&formatted), substance(&file.text), "formatting changed the words:\n{formatted}");
        let again = analyse(&formatted);
        let twice = format(&formatted, &again.files[FileId(0)].syntax).unwrap_or_default();
        let change = formatted.lines().zip(twice.lines()).find(|(once, twice)| once != twice);
        assert!(twice == formatted, "a second run changes {change:?} in:\n{formatted}");
        assert!(meaning(&again) == meaning(&analysis), "formatting changed the meaning:\n{formatted}");
    }
    !analysis.has_errors()
}
