//! What can be folded: brackets that span lines, and runs of comments or imports.

use gen_lsp_types::{FoldingRange, FoldingRangeKind, Range};
use ramus_grammar::Tok;
use ramus_grammar::ast::ItemKind;

use super::script::Script;

pub fn ranges(script: &Script) -> Vec<FoldingRange> {
    let (file, mut open, mut found) = (script.main(), Vec::new(), Vec::new());
    let mut add = |start_line, end_line, kind| {
        found.extend((start_line < end_line).then(|| FoldingRange {
            start_line,
            end_line,
            kind,
            ..Default::default()
        }));
    };
    for token in &file.syntax.tokens {
        let opener = match token.kind {
            Tok::CloseBrace => Tok::OpenBrace,
            Tok::CloseParen => Tok::OpenParen,
            Tok::CloseBracket => Tok::OpenBracket,
            kind if kind.is_opener() => {
                open.push(*token);
                continue;
            }
            _ => continue,
        };
        // A parenthesis that is still being typed does not take its block's brace.
        while opener == Tok::OpenBrace && open.pop_if(|last| last.kind != Tok::OpenBrace).is_some() {}
        if let Some(first) = open.pop_if(|last| last.kind == opener) {
            // The line of the closer stays in sight.
            let range = script.range(first.span.to(token.span));
            add(range.start.line, range.end.line.saturating_sub(1), None);
        }
    }
    let comments = file.syntax.comments.iter().copied().filter(|&comment| script.indent(comment).is_some());
    let imports =
        file.syntax.items.iter().filter(|item| matches!(item.kind, ItemKind::Import(_))).map(|item| item.span);
    for (spans, kind) in
        [(comments.collect::<Vec<_>>(), FoldingRangeKind::Comment), (imports.collect(), FoldingRangeKind::Imports)]
    {
        let ranges: Vec<Range> = spans.into_iter().map(|span| script.range(span)).collect();
        for run in ranges.chunk_by(|a, b| b.start.line <= a.end.line + 1) {
            add(run[0].start.line, run[run.len() - 1].end.line, Some(kind.clone()));
        }
    }
    found.sort_by_key(|range| range.start_line);
    found
}
