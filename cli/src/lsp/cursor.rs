//! Where a cursor stands. It is read off the tokens, since the syntax tree drops the very line that is being typed.

use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::CallableKind;
use ramus_grammar::{Span, Tok, Token};

use super::script::{MAIN, Script};

/// The first parameter of a query.
pub const EACH: &str = "each";

pub struct Cursor<'a> {
    pub script: &'a Script,
    pub tokens: &'a [Token],
    /// What has been typed of a word. It ends at the cursor.
    pub word: Span,
    /// How many tokens lie before the word.
    pub at: usize,
    /// The index of the latest declaration's keyword.
    pub declaration: Option<usize>,
    /// The brackets that are open, innermost last.
    pub frames: Vec<Frame>,
    /// Each `if`, `for` and `match` whose `{` has not come yet.
    heads: Vec<Head>,
    /// The `@each` whose node is being passed.
    pub each: Option<Each>,
    /// The index of the last closer, and what it closed.
    closed: Option<(usize, Within)>,
}

struct Head {
    /// The index of the word.
    word: usize,
    /// How many brackets are open there.
    depth: usize,
    gives_value: bool,
}

pub struct Each {
    pub element: Element,
    /// How many brackets are open at its node.
    depth: usize,
    /// Whether the name of its node has come.
    pub begun: bool,
}

pub struct Frame {
    pub within: Within,
    /// The index of the bracket.
    pub open: usize,
    /// The names of the `let`s, `var`s and agents so far.
    pub locals: Vec<Span>,
    /// The names that its loop or query gives.
    pub elements: Vec<Element>,
}

/// Both are indices of tokens.
#[derive(Clone, Copy)]
pub struct Element {
    pub name: usize,
    /// What follows the list. `None` for a loop's index.
    pub after_list: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Arguments,
    Parameters,
    /// Any other brackets that hold values.
    Group,
    /// The `<…>` of a list's type.
    TypeArguments,
    /// Those of a `match`, and whether they are values.
    Arms(bool),
    /// The arms of a `match` that is a node.
    States,
    Keys,
    Fields,
    Variants,
    Hooks(CallableKind),
    /// The index of the composite's name, or `None` directly inside a tree.
    Nodes(Option<usize>),
    Statements,
    Test,
}

pub fn is_word(kind: Tok) -> bool {
    kind.is_name() || kind.is_reserved()
}

pub fn precedes_value(kind: Tok) -> bool {
    let operators = Tok::Fallback as u8..=Tok::SlashAssign as u8;
    operators.contains(&(kind as u8)) || matches!(kind, Tok::If | Tok::In | Tok::Match | Tok::Expect | Tok::Return)
}

fn declares(kind: Tok) -> bool {
    use Tok::*;
    matches!(
        kind,
        Import | Const | Enum | Struct | Message | Blackboard | Task | Service | Fn | Tree | Test | Setup | Verify
    )
}

impl<'a> Cursor<'a> {
    pub fn new(script: &'a Script, offset: u32) -> Self {
        let syntax = &script.main().syntax;
        let tokens = &syntax.tokens[..];
        let begun = tokens[..tokens.partition_point(|token| token.span.start < offset)].last();
        let typed = begun.filter(|token| is_word(token.kind) && offset <= token.span.end);
        let word = Span::new(MAIN, typed.map_or(offset, |token| token.span.start), offset);
        let at = tokens.partition_point(|token| token.span.end <= word.start);
        let mut cursor = Self {
            script,
            tokens,
            word,
            at,
            declaration: None,
            frames: Vec::new(),
            heads: Vec::new(),
            each: None,
            closed: None,
        };
        // The parser knows best where a declaration begins after one whose brackets do not match.
        let from = syntax.items.iter().map(|item| item.span.start).rfind(|&start| start <= word.start).unwrap_or(0);
        (tokens.partition_point(|token| token.span.start < from)..at).for_each(|index| cursor.pass(index));
        cursor
    }

    /// `Unknown` outside the file.
    pub fn kind(&self, index: usize) -> Tok {
        self.tokens.get(index).map_or(Tok::Unknown, |token| token.kind)
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| self.script.files.text(token.span))
    }

    /// The kinds of the last tokens before the word.
    pub fn before<const N: usize>(&self) -> [Tok; N] {
        std::array::from_fn(|index| self.kind((self.at + index).wrapping_sub(N)))
    }

    pub fn within(&self) -> Option<Within> {
        self.frames.last().map(|frame| frame.within)
    }

    /// Whether the token before the word needs a value after it.
    pub fn follows_operator(&self) -> bool {
        self.is_operator(self.at.wrapping_sub(1))
    }

    fn is_operator(&self, index: usize) -> bool {
        precedes_value(self.kind(index)) && self.closed != Some((index, Within::TypeArguments))
    }

    /// Whether the word stands where the case of an arm belongs.
    pub fn is_case(&self) -> bool {
        let is_attached =
            || self.before() == [Tok::At] || self.kind(self.name_before(self.at).wrapping_sub(1)) == Tok::At;
        let among_arms = match self.within() {
            Some(Within::States) => !is_attached(),
            within => matches!(within, Some(Within::Arms(_))),
        };
        among_arms && !self.follows_operator() && self.before() != [Tok::FatArrow]
    }

    pub fn in_declaration(&self, keyword: Tok) -> bool {
        self.declaration.is_some_and(|index| self.kind(index) == keyword)
    }

    pub fn starts_line(&self) -> bool {
        let previous = self.tokens[..self.at].last();
        previous.is_none_or(|token| self.script.files.text(token.span.after().to(self.word)).contains('\n'))
    }

    fn pass(&mut self, index: usize) {
        let (kind, previous) = (self.kind(index), self.kind(index.wrapping_sub(1)));
        self.follow_each(kind, previous);
        let within = match kind {
            Tok::OpenBrace => return self.open_brace(index),
            Tok::OpenBracket => Within::Group,
            Tok::OpenParen if previous == Tok::On => Within::Arguments,
            Tok::OpenParen if !previous.is_name() => Within::Group,
            Tok::OpenParen if self.frames.is_empty() && self.declaration == index.checked_sub(2) && index >= 2 => {
                Within::Parameters
            }
            Tok::OpenParen => Within::Arguments,
            Tok::Lt if self.ends_list_name(index) => Within::TypeArguments,
            Tok::Gt | Tok::Ge if self.within() == Some(Within::TypeArguments) => return self.close(index, Tok::Lt),
            Tok::CloseParen => return self.close(index, Tok::OpenParen),
            Tok::CloseBracket => return self.close(index, Tok::OpenBracket),
            Tok::CloseBrace => return self.close(index, Tok::OpenBrace),
            Tok::At => return self.leave_to(Tok::OpenBrace),
            Tok::If | Tok::Match if self.kind(index + 1) != Tok::Colon => return self.head(index),
            Tok::For if !self.frames.is_empty() => return self.head(index),
            Tok::Comma => return self.bind_query(index),
            _ => {
                let is_a_name = declares(previous) || matches!(previous, Tok::Uses | Tok::For | Tok::Colon | Tok::At);
                match self.frames.last_mut() {
                    Some(frame) if matches!(previous, Tok::Let | Tok::Var) => {
                        frame.locals.push(self.tokens[index].span)
                    }
                    Some(frame) if frame.within == Within::Test && previous == Tok::Agent && kind.is_name() => {
                        frame.locals.push(self.tokens[index].span)
                    }
                    None if declares(kind) && !is_a_name => self.declaration = Some(index),
                    _ => {}
                }
                return;
            }
        };
        let each = self.each.as_ref().filter(|each| each.depth == self.frames.len());
        let each = each.filter(|each| each.begun || previous == Tok::Service);
        let elements = each.map(|each| each.element).into_iter().collect();
        self.frames.push(Frame { within, open: index, locals: Vec::new(), elements });
    }

    /// Notes where the node of an `@each` begins, and where one without braces has ended.
    fn follow_each(&mut self, kind: Tok, previous: Tok) {
        let depth = self.frames.len();
        let in_subject = self.heads.last().is_some_and(|head| head.depth == depth);
        let Some(each) = self.each.as_mut().filter(|each| each.depth == depth && !in_subject) else { return };
        let is_node = is_word(kind) && previous != Tok::At;
        if kind == Tok::CloseBrace || each.begun && (is_node || kind == Tok::At) {
            self.each = None;
        } else {
            each.begun |= is_node;
        }
    }

    /// Whether the type `list` stands before this token.
    fn ends_list_name(&self, index: usize) -> bool {
        let is_type = match self.kind(index.wrapping_sub(2)) {
            Tok::Colon | Tok::Arrow => self.within() != Some(Within::Arguments),
            Tok::Lt => self.within() == Some(Within::TypeArguments),
            _ => false,
        };
        is_type && self.text(index - 1) == "list"
    }

    /// Leaves the brackets that were never closed, as far as a brace or the one that is wanted.
    fn leave_to(&mut self, opener: Tok) {
        let is_other = |frame: &mut Frame| ![opener, Tok::OpenBrace].contains(&self.tokens[frame.open].kind);
        while self.frames.pop_if(is_other).is_some() {}
        while self.heads.pop_if(|head| head.depth > self.frames.len()).is_some() {}
    }

    fn close(&mut self, index: usize, opener: Tok) {
        self.leave_to(opener);
        let frame = self.frames.pop_if(|frame| self.tokens[frame.open].kind == opener);
        if let Some(Frame { open, .. }) = frame
            && [open.wrapping_sub(2), open + 2].map(|index| self.kind(index)) == [Tok::At, Tok::In]
            && self.text(open - 1) == EACH
        {
            let after_list = Some(self.argument_starts(open).get(1).map_or(index, |second| second - 1));
            let element = Element { name: open + 1, after_list };
            self.each = Some(Each { element, depth: self.frames.len(), begun: false });
        }
        self.closed = frame.map(|frame| (index, frame.within));
        while self.heads.pop_if(|head| head.depth > self.frames.len()).is_some() {}
    }

    /// Whether the token before this one is the `else` of an `if` that gives a value.
    fn goes_on_choosing(&self, index: usize) -> bool {
        self.kind(index.wrapping_sub(1)) == Tok::Else && self.closed == Some((index.wrapping_sub(2), Within::Group))
    }

    fn head(&mut self, word: usize) {
        let among_statements = matches!(self.within(), Some(Within::Statements | Within::Test));
        let gives_value = !among_statements || self.is_operator(word - 1) || self.goes_on_choosing(word);
        self.heads.push(Head { word, depth: self.frames.len(), gives_value });
    }

    fn open_brace(&mut self, open: usize) {
        let mut elements = Vec::new();
        let within = if self.goes_on_choosing(open) {
            Within::Group
        } else {
            if self.heads.last().is_none_or(|head| head.depth < self.frames.len()) {
                self.leave_to(Tok::OpenBrace);
            }
            match self.heads.pop_if(|head| head.depth == self.frames.len()) {
                Some(Head { word, .. }) if self.kind(word) == Tok::For => {
                    let has_index = self.kind(word + 2) == Tok::Comma;
                    elements.extend(has_index.then_some(Element { name: word + 1, after_list: None }));
                    elements.push(Element { name: word + if has_index { 3 } else { 1 }, after_list: Some(open) });
                    elements.retain(|element| self.kind(element.name).is_name());
                    Within::Statements
                }
                Some(Head { word, gives_value, .. }) if self.kind(word) == Tok::Match => match self.within() {
                    Some(Within::Nodes(_) | Within::States) if !self.is_operator(word - 1) => Within::States,
                    _ => Within::Arms(gives_value),
                },
                Some(Head { gives_value: true, .. }) => Within::Group,
                Some(_) => Within::Statements,
                None => self.block(open),
            }
        };
        elements.extend(self.each.take_if(|each| each.depth == self.frames.len()).map(|each| each.element));
        self.frames.push(Frame { within, open, locals: Vec::new(), elements });
    }

    /// The first comma of a query ends its list.
    fn bind_query(&mut self, comma: usize) {
        let Some(frame) = self.frames.last() else { return };
        if frame.elements.iter().any(|element| element.name > frame.open) {
            return;
        }
        if frame.within == Within::Arguments && self.is_query(frame.open) {
            let element = Element { name: frame.open + 1, after_list: Some(comma) };
            self.frames.last_mut().into_iter().for_each(|frame| frame.elements.push(element));
        }
    }

    /// Whether the arguments at `open` are those of a query, and begin with a name and `in`.
    pub fn is_query(&self, open: usize) -> bool {
        let takes_each = |builtin: Builtin| builtin.info().params.first().is_some_and(|param| param.name == EACH);
        self.kind(open + 1).is_name()
            && self.kind(open + 2) == Tok::In
            && Builtin::callable(self.text(open.wrapping_sub(1))).is_some_and(takes_each)
    }

    /// What the brace at `open` holds, if it is not that of an `if`, a `for` or a `match`.
    fn block(&self, open: usize) -> Within {
        let keyword = match self.within() {
            None => self.declaration.map_or(Tok::Unknown, |index| self.kind(index)),
            Some(Within::Test) if self.is_mock(open) => self.kind(open - 2),
            Some(Within::Nodes(_) | Within::States) => {
                let name = self.name_before(open - if self.kind(open - 1) == Tok::String { 1 } else { 0 });
                return if self.kind(name) == Tok::Do { Within::Statements } else { Within::Nodes(Some(name)) };
            }
            Some(_) => Tok::Unknown,
        };
        match keyword {
            Tok::Blackboard => Within::Keys,
            Tok::Enum => Within::Variants,
            Tok::Struct => Within::Fields,
            Tok::Task => Within::Hooks(CallableKind::Task),
            Tok::Service => Within::Hooks(CallableKind::Service),
            Tok::Tree => Within::Nodes(None),
            Tok::Test | Tok::Verify => Within::Test,
            _ => Within::Statements,
        }
    }

    /// Whether the brace at `open` begins the body of a mock.
    pub fn is_mock(&self, open: usize) -> bool {
        self.kind(open.wrapping_sub(3)) == Tok::Mock && self.kind(open) == Tok::OpenBrace
    }

    /// The index of the token before `end`, or of the name before it if it ends a list of arguments.
    pub fn name_before(&self, end: usize) -> usize {
        let mut depth = 0;
        let found = (0..end).rfind(|&index| {
            let outside = depth == 0 && self.kind(index) != Tok::CloseParen;
            depth += i32::from(self.kind(index) == Tok::CloseParen) - i32::from(self.kind(index) == Tok::OpenParen);
            outside
        });
        found.unwrap_or(0)
    }
}
