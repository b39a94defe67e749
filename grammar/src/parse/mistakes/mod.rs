//! Tells from the place where the parser stumbled what its author meant. Each guess is a method;
//! the first that fits wins, and the last resort names the one thing that belongs there.

mod control;
mod data;
mod events;
mod testing;

use super::Source;
use crate::diagnostic::{Diagnostic, closest};
use crate::errors::{self, GRAMMAR, HABIT};
use crate::{Span, Tok};

const DECLARATIONS: [&str; 15] = [
    "import",
    "const",
    "enum",
    "struct",
    "message",
    "blackboard",
    "extern",
    "task",
    "service",
    "fn",
    "mock",
    "tree",
    "test",
    "setup",
    "verify",
];

const COMPOSITES: [&str; 9] = [
    "sequence",
    "selector",
    "parallel",
    "simple_parallel",
    "race",
    "random_selector",
    "random_sequence",
    "utility_selector",
    "uninterruptible",
];

pub(super) fn diagnose(source: Source, index: usize, expected: &[String]) -> Diagnostic {
    let at = Stumble { source, index, expected };
    let guesses = [
        Stumble::character,
        Stumble::verifying,
        Stumble::testing,
        Stumble::list_type,
        Stumble::data,
        Stumble::variable,
        Stumble::repetition,
        Stumble::state,
        Stumble::event,
        Stumble::arm,
        Stumble::choice,
        Stumble::word_operator,
        Stumble::equals,
        Stumble::number,
        Stumble::declaration,
        Stumble::keyword,
        Stumble::node,
        Stumble::expression,
        Stumble::signature,
    ];
    guesses.iter().find_map(|guess| guess(&at)).unwrap_or_else(|| at.last_resort())
}

struct Stumble<'a> {
    source: Source<'a>,
    /// The token that did not fit; one past the last if the declaration ended too soon.
    index: usize,
    expected: &'a [String],
}

impl Stumble<'_> {
    fn kind(&self, offset: isize) -> Tok {
        self.source.kind(self.index.wrapping_add_signed(offset))
    }

    fn text(&self, offset: isize) -> &str {
        self.source.tokens.get(self.index.wrapping_add_signed(offset)).map_or("", |token| self.source.text(token))
    }

    fn span(&self, offset: isize) -> Span {
        let tokens = self.source.tokens;
        let end = || tokens.last().map_or(Span::new(self.source.file, 0, 0), |last| last.span.after());
        tokens.get(self.index.wrapping_add_signed(offset)).map_or_else(end, |token| token.span)
    }

    fn expects(&self, token: &str) -> bool {
        self.expected.iter().any(|expected| expected.trim_matches('"') == token)
    }

    fn ended(&self) -> bool {
        self.index >= self.source.tokens.len()
    }

    fn on_new_line(&self) -> bool {
        self.ended() || self.source.starts_line(self.index)
    }

    /// The index of the innermost bracket that is open here.
    fn opener(&self) -> Option<usize> {
        let mut depth = 0;
        self.source.tokens[..self.index].iter().rposition(|token| {
            depth += i32::from(token.kind.is_closer()) - i32::from(token.kind.is_opener());
            depth < 0
        })
    }

    fn expects_statement(&self) -> bool {
        self.expects("expect")
    }

    /// Whether this is directly inside a tree's own braces.
    fn at_top_of_tree(&self) -> bool {
        let first_brace = self.source.tokens.iter().position(|token| token.kind == Tok::OpenBrace);
        matches!(self.source.kind(0), Tok::Tree | Tok::At) && first_brace.is_some() && self.opener() == first_brace
    }

    fn character(&self) -> Option<Diagnostic> {
        let c = self.text(0).chars().next().filter(|_| matches!(self.kind(0), Tok::Unknown | Tok::Lookalike))?;
        Some(errors::unknown_character(self.span(0), c))
    }

    fn word_operator(&self) -> Option<Diagnostic> {
        // `and` can begin a statement and `not` a value, so the parser may stumble one token late.
        [-1, 0].into_iter().find_map(|offset| {
            let word = self.text(offset);
            let symbol = errors::operator_for(word).filter(|_| self.kind(offset + 1).starts_value())?;
            if symbol != "!" {
                return Some(errors::word_operator(self.span(offset), word, symbol, true));
            }
            // `not a == b` is not `!a == b`.
            let mut rest = (offset + 1..).map(|ahead| self.kind(ahead));
            let end = rest.find(|&kind| !kind.is_name() && !matches!(kind, Tok::OpenParen | Tok::Dot));
            let certain = matches!(
                end,
                Some(Tok::CloseParen | Tok::Comma | Tok::OpenBrace | Tok::CloseBrace | Tok::And | Tok::Or)
            );
            Some(errors::word_operator(self.span(offset).to(self.span(offset + 1).before()), word, symbol, certain))
        })
    }

    fn equals(&self) -> Option<Diagnostic> {
        let span = self.span(0);
        if self.kind(0) == Tok::Eq && self.expects("=") {
            return Some(HABIT.at(span, "`==` compares; it does not assign").help("write `=`").suggest(span, "="));
        }
        if self.kind(0) == Tok::FatArrow && self.expects(">=") {
            return Some(HABIT.at(span, "`=>` belongs in a `match`").help("compare with `>=`").suggest(span, ">="));
        }
        if self.kind(0) != Tok::Assign {
            return None;
        }
        let condition = self.kind(-2) == Tok::OpenParen && matches!(self.text(-3), "when" | "check");
        if self.expects(":") && self.expects(")") && !condition {
            let error = HABIT.at(span, "an argument is named with `:`, not `=`");
            let error = error.help(format!("write `{}: …` to name it, or `==` to compare", self.text(-1)));
            return Some(error.suggest(self.span(-1).after().to(span), ":"));
        }
        let compares = self.expects("==") && !self.expects("}");
        compares.then(|| HABIT.at(span, "`=` assigns; it does not compare").help("write `==`").fix(span, "=="))
    }

    fn number(&self) -> Option<Diagnostic> {
        let joined = self.span(-1).to(self.span(0));
        if self.kind(-1) == Tok::Number && matches!(self.text(0), "s" | "ms" | "min") {
            let whole = format!("{}{}", self.text(-1), self.text(0));
            return Some(errors::respell_number(joined, "a unit follows its number without a space", whole));
        }
        if self.kind(0) == Tok::Dot && self.kind(1) == Tok::Number && self.expects("NUMBER") {
            let span = self.span(0).to(self.span(1));
            return Some(errors::respell_number(
                span,
                "a number needs a digit before its point",
                format!("0.{}", self.text(1)),
            ));
        }
        (self.kind(-2) == Tok::Number && self.kind(-1) == Tok::Dot && !self.text(-2).contains('.')).then(|| {
            let span = self.span(-2).to(self.span(-1));
            errors::respell_number(span, "a number needs a digit after its point", format!("{}.0", self.text(-2)))
        })
    }

    fn declaration(&self) -> Option<Diagnostic> {
        let (span, word) = (self.span(0), self.text(0));
        if self.kind(-1) == Tok::Import {
            let error = GRAMMAR.at(span, "`import` takes a path in quotes");
            return Some(error.help("write it like `import \"common.bt\"`"));
        }
        if self.kind(-1) == Tok::Test && self.opener().is_none() {
            return Some(
                GRAMMAR
                    .at(span, "a test needs a title in quotes")
                    .help("write `test \"what it shows\" for Tree { … }`"),
            );
        }
        if self.kind(0) == Tok::OpenBrace && self.source.kind(0) == Tok::Extern {
            let error = GRAMMAR.at(span, "an `extern` has no body: the game supplies it");
            return Some(error.help("drop `extern` to write it here, or give it a `mock` for tests"));
        }
        if self.expects("tree") && self.expects("@") && !self.expects("fn") && self.opener().is_none() {
            let error = GRAMMAR.at(span, "outside a tree, an attachment must be followed by `tree`");
            return Some(error.help("attach it to a node inside a tree"));
        }
        if !self.expects("const") || self.ended() || self.kind(0) == Tok::Colon {
            return None;
        }
        let error = GRAMMAR.at(span, format!("`{}` cannot begin a declaration", errors::shorten(word)));
        let meant = match word {
            "def" | "func" | "function" => Some(("fn", true)),
            "let" | "var" => Some(("const", false)),
            "class" | "record" => Some(("struct", false)),
            "action" => Some(("task", false)),
            "include" | "use" => Some(("import", false)),
            _ => closest(word, DECLARATIONS),
        };
        Some(match meant {
            Some((meant, certain)) => error.help(format!("did you mean `{meant}`?")).edit(span, meant, certain),
            None => error
                .help("a file declares things such as a `blackboard`, a `task` or a `tree`; nodes go inside a tree"),
        })
    }

    fn keyword(&self) -> Option<Diagnostic> {
        let (span, word) = (self.span(0), self.text(0));
        let as_name = matches!(self.kind(1), Tok::Colon | Tok::Assign)
            || !["}", "NUMBER", "do"].iter().any(|token| self.expects(token));
        let error = match self.kind(0) {
            kind if kind.is_reserved() && self.expects("NAME") && as_name => errors::reserved_word(span, word),
            Tok::Colon | Tok::Assign if matches!(self.kind(-1), Tok::For | Tok::In | Tok::Match) => {
                errors::reserved_word(self.span(-1), self.text(-1))
            }
            Tok::Var if self.expects_statement() => HABIT
                .at(span, "inside a block, a variable is declared with `let`")
                .help("write `let`; a `var` stands beside the hooks, and keeps its value between them")
                .suggest(span, "let"),
            Tok::Let if self.expects("on") => HABIT
                .at(span, "beside the hooks, a variable is declared with `var`")
                .help("write `var`")
                .fix(span, "var"),
            Tok::Return if self.expects("mock") && self.expects("let") && self.expects("var") => {
                GRAMMAR.at(span, "a test has nothing to return")
            }
            Tok::Reserved => errors::reserved_word(span, word),
            _ if matches!(self.text(-1), "elif" | "elseif" | "elsif") => HABIT
                .at(self.span(-1), format!("`{}` is spelt `else if`", self.text(-1)))
                .help("write `else if`")
                .fix(self.span(-1), "else if"),
            _ if self.kind(-1) == Tok::Extern && self.kind(0).is_name() && self.expects("fn") => GRAMMAR
                .at(span, "`extern` is followed by `task`, `service` or `fn`")
                .help("a key that the game writes is declared inside a `blackboard`"),
            _ if self.kind(-2) == Tok::Extern && self.kind(-1) == Tok::Shared => {
                let both = self.span(-2).to(self.span(-1));
                GRAMMAR
                    .at(both, "`shared` comes before `extern`")
                    .help("write `shared extern`")
                    .fix(both, "shared extern")
            }
            _ => return None,
        };
        Some(error)
    }

    fn node(&self) -> Option<Diagnostic> {
        let (name, at) = if self.kind(-1) == Tok::String { (self.text(-2), -2) } else { (self.text(-1), -1) };
        let in_tree = matches!(self.source.kind(0), Tok::Tree | Tok::At) && self.opener().is_some();
        if in_tree && self.kind(at).is_name() && self.expects("{") && !self.expects("==") && !self.expects("@") {
            let span = self.span(at);
            return Some(if COMPOSITES.contains(&name) {
                GRAMMAR
                    .at(span, format!("`{name}` needs braces around its children"))
                    .help(format!("write `{name} {{ … }}`"))
            } else if matches!(self.kind(0), Tok::Assign | Tok::PlusAssign | Tok::MinusAssign) {
                HABIT
                    .at(span, "a tree holds nodes, not statements")
                    .help(format!("put it in a `do` block: `do {{ {name} = … }}`"))
            } else if matches!(self.kind(0), Tok::Dot | Tok::OpenBracket) && self.span(0).start == span.end {
                HABIT.at(span, "a tree holds nodes, not statements").help("put it in a `do { … }` block")
            } else {
                let certain =
                    self.on_new_line() || matches!(self.kind(0), Tok::CloseBrace | Tok::Comma | Tok::Semicolon);
                errors::missing_parentheses(span, name, certain)
            });
        }
        let span = self.span(0);
        if self.expects("do") {
            return match self.kind(0) {
                Tok::If => Some(
                    HABIT
                        .at(span, "a tree has no `if`")
                        .help("guard a branch with `@when(condition)`, in a `selector` to choose between branches"),
                ),
                Tok::OpenBrace if !self.expects("}") && !self.expects("var") => Some(
                    GRAMMAR
                        .at(span, "an attachment applies to one node, not to a block")
                        .help("write `sequence` before the `{`")
                        .suggest(span.before(), "sequence "),
                ),
                Tok::CloseBrace if self.expects("var") => Some(
                    GRAMMAR.at(self.span(-1).to(span), "this tree has no node").help("give it one, such as `idle()`"),
                ),
                Tok::CloseBrace | Tok::Comma | Tok::Semicolon if !self.expects("}") => Some(
                    GRAMMAR
                        .at(self.span(-1), "an attachment needs a node after it")
                        .help("it applies to the node that follows, so move it above one"),
                ),
                _ => None,
            };
        }
        let another = self.kind(0).is_name() || matches!(self.kind(0), Tok::At | Tok::Do);
        (another && self.expects("}") && self.at_top_of_tree()).then(|| {
            GRAMMAR
                .at(span, "a tree has exactly one top node")
                .label("this is a second")
                .help("put them in a `sequence { … }` or a `selector { … }`")
        })
    }

    fn expression(&self) -> Option<Diagnostic> {
        let span = self.span(0);
        let in_list = self.opener().is_some_and(|index| self.source.kind(index) != Tok::OpenBrace);
        let error = match self.kind(0) {
            kind if (kind.is_comparison() || kind == Tok::In) && self.expects("&&") => {
                HABIT.at(span, "comparisons cannot be chained").help("write `a < b && b < c`")
            }
            Tok::Question if self.expects("&&") => HABIT
                .at(span, "there is no `?` operator")
                .help("choose with `if c { a } else { b }`, or give an optional a fallback with `??`"),
            Tok::Plus | Tok::Minus if self.kind(1) == self.kind(0) && self.expects("+=") => {
                let (both, meant) = (span.to(self.span(1)), format!(" {}= 1", self.text(0)));
                HABIT
                    .at(both, format!("there is no `{0}{0}`", self.text(0)))
                    .help(format!("write `{}{meant}`", self.text(-1)))
                    .fix(both, meant)
            }
            Tok::Colon if self.kind(1) == Tok::Colon => {
                let both = span.to(self.span(1));
                HABIT.at(both, "a variant follows its enum after `.`").help("write `.`").fix(both, ".")
            }
            kind if (kind.starts_value() || kind == Tok::Out)
                && self.expects(",")
                && (in_list || self.source.kind(0) == Tok::Enum) =>
            {
                let gap = self.span(-1).after();
                GRAMMAR.at(gap, "a `,` is missing here").help("put `,` between the entries of a list").suggest(gap, ",")
            }
            _ if self.expects("}")
                && !self.expects("NAME")
                && !self.expects("on")
                && !self.expects("const")
                && self.follows_return() =>
            {
                GRAMMAR.at(span, "nothing can follow `return` in its block").label("this would never run")
            }
            _ => return None,
        };
        Some(error)
    }

    fn follows_return(&self) -> bool {
        let block = &self.source.tokens[self.opener().unwrap_or(0)..self.index];
        block.iter().rev().take_while(|token| token.kind != Tok::CloseBrace).any(|token| token.kind == Tok::Return)
    }

    fn signature(&self) -> Option<Diagnostic> {
        let (name, gap) = (self.text(-1), self.span(-1).after());
        let only = |token| self.expected.len() == 1 && self.expects(token);
        if only("(") {
            let certain = self.on_new_line() || matches!(self.kind(0), Tok::OpenBrace | Tok::Arrow);
            return Some(errors::missing_parentheses(self.span(-1), name, certain));
        }
        if only(":")
            || self.expected.len() == 2
                && self.expects(":")
                && self.expects("=")
                && self.kind(-2) != Tok::Let
                && self.source.kind(0) == Tok::Blackboard
        {
            let error = GRAMMAR.at(self.span(-1), format!("`{name}` needs a `:` and a type after it"));
            return Some(error.help("the name comes first, as in `health: int`"));
        }
        if self.kind(0) == Tok::OpenParen && self.kind(-3) == Tok::Mock {
            return Some(
                GRAMMAR
                    .at(self.span(0), "a mock has no parameter list")
                    .help("it takes the parameters of its `extern`; drop these"),
            );
        }
        if self.kind(0) == Tok::Colon && self.expects("->") {
            let error = HABIT.at(self.span(0), "a function's result follows `->`").help("write `->`");
            return Some(error.fix(gap.to(self.span(0)), " ->"));
        }
        (self.expects("uses")
            && self.expects("{")
            && !self.expects("}")
            && self.kind(1).is_name()
            && self.kind(2) == Tok::OpenBrace)
            .then(|| {
                let error = GRAMMAR.at(self.span(0), "a tree names its blackboard after `uses`").help("write `uses`");
                error.fix(gap.to(self.span(0)), " uses")
            })
    }

    fn last_resort(&self) -> Diagnostic {
        let wanted = [
            ("NUMBER", "a value"),
            ("expect", "a statement"),
            ("on", "a hook such as `on tick { … }`, or a `var`"),
            ("do", "a node"),
            ("+=", "`=` or `(`"),
            ("for", "`for` and a tree's name"),
            ("=>", "`=>`"),
            ("{", "`{`"),
            ("extern", "a key such as `health: int`"),
            ("NAME", if matches!(self.kind(-1), Tok::Colon | Tok::Arrow | Tok::Lt) { "a type" } else { "a name" }),
            (")", "`)`"),
            ("]", "`]`"),
            ("=", "`=` and a value"),
            ("}", "`}`"),
            (">", "`>`"),
            ("task", "`task`, `service` or `fn`"),
        ];
        let wanted = wanted.iter().find(|(token, _)| self.expects(token)).map_or("something else", |(_, words)| words);
        let (previous, found) = (errors::shorten(self.text(-1)), errors::shorten(self.text(0)));
        // What is missing at the end of a line was forgotten there, not at the start of the next.
        if self.index > 0 && (self.ended() || self.on_new_line() && !self.expects("}")) {
            return GRAMMAR.at(self.span(-1), format!("`{previous}` must be followed by {wanted}"));
        }
        GRAMMAR.at(self.span(0), format!("`{found}` does not belong here")).label(format!("this should be {wanted}"))
    }
}
