//! The kinds of token. Every byte of a file is white space or part of one, so lexing cannot fail.

use logos::{Lexer, Logos};

use crate::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Tok,
    pub span: Span,
}

#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\p{White_Space}\u{feff}]+")]
pub enum Tok {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    /// With any suffix; `literal` tells units from mistakes.
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-][0-9])?[0-9A-Za-z_]*")]
    Number,
    #[token("\"", |lexer| quoted(lexer, &['"']))]
    String,
    #[token("//", rest_of_line)]
    LineComment,
    #[token("/*", block_comment)]
    BlockComment,

    #[token("const")] Const, #[token("do")] Do, #[token("else")] Else, #[token("expect")] Expect,
    #[token("extern")] Extern, #[token("failure")] Failure, #[token("false")] False, #[token("fn")] Fn,
    #[token("for")] For, #[token("if")] If, #[token("let")] Let, #[token("none")] None, #[token("on")] On,
    #[token("out")] Out, #[token("return")] Return, #[token("running")] Running, #[token("self")] Myself,
    #[token("success")] Success, #[token("true")] True, #[token("var")] Var, #[token("while")] While,
    #[token("in")] In, #[token("match")] Match,
    /// Kept for later versions of the language.
    #[token("as")] #[token("is")] Reserved,

    // Words that also serve as names.
    #[token("blackboard")] Blackboard, #[token("enum")] Enum, #[token("import")] Import,
    #[token("message")] Message, #[token("mock")] Mock, #[token("service")] Service, #[token("shared")] Shared,
    #[token("struct")] Struct, #[token("task")] Task, #[token("test")] Test, #[token("tree")] Tree,
    #[token("uses")] Uses, #[token("agent")] Agent, #[token("verify")] Verify, #[token("vary")] Vary,
    #[token("always")] Always, #[token("whenever")] Whenever, #[token("within")] Within, #[token("setup")] Setup,

    #[token("(")] OpenParen, #[token(")")] CloseParen, #[token("{")] OpenBrace, #[token("}")] CloseBrace,
    #[token("[")] OpenBracket, #[token("]")] CloseBracket, #[token("=>")] FatArrow, #[token("|")] Pipe,
    #[token(",")] Comma, #[token(";")] Semicolon, #[token(":")] Colon, #[token(".")] Dot, #[token("@")] At,
    #[token("->")] Arrow, #[token("?")] Question, #[token("??")] Fallback, #[token("!")] Not,
    #[token("&&")] And, #[token("||")] Or, #[token("==")] Eq, #[token("!=")] Ne,
    #[token("<")] Lt, #[token("<=")] Le, #[token(">")] Gt, #[token(">=")] Ge,
    #[token("+")] Plus, #[token("-")] Minus, #[token("*")] Star, #[token("/")] Slash, #[token("%")] Percent,
    #[token("=")] Assign, #[token("+=")] PlusAssign, #[token("-=")] MinusAssign,
    #[token("*=")] StarAssign, #[token("/=")] SlashAssign,

    // Mistakes whose meaning is plain. The lexer reports them and hands on what was meant.
    #[regex("[“”„＂]", |lexer| quoted(lexer, &['“', '”', '＂', '"']))]
    #[regex("['‘’]", |lexer| quoted(lexer, &['\'', '‘', '’']))]
    OddString,
    #[token("#", rest_of_line)]
    HashComment,
    #[regex(r"[\u{ff01}\u{ff05}\u{ff06}\u{ff08}-\u{ff20}\u{ff3b}\u{ff3d}\u{ff5b}-\u{ff5d}、。−–—≤≥≠×]+")]
    #[token("&")] #[token("===")] #[token("!==")] #[token("<>")]
    Lookalike,
    /// Anything else. The grammar declares it, so that the parser recovers from it.
    Unknown,
}

impl Tok {
    /// Whether the grammar takes this token as a name.
    pub fn is_name(self) -> bool {
        self == Tok::Name || (Tok::Blackboard as u8..=Tok::Setup as u8).contains(&(self as u8))
    }

    /// Whether this is a word that can never be a name.
    pub fn is_reserved(self) -> bool {
        (Tok::Const as u8..=Tok::Reserved as u8).contains(&(self as u8))
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Tok::Eq | Tok::Ne | Tok::Lt | Tok::Le | Tok::Gt | Tok::Ge)
    }

    pub fn is_opener(self) -> bool {
        matches!(self, Tok::OpenParen | Tok::OpenBracket | Tok::OpenBrace)
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Tok::CloseParen | Tok::CloseBracket | Tok::CloseBrace)
    }

    pub(crate) fn starts_value(self) -> bool {
        use Tok::*;
        self.is_name() || matches!(self, Number | String | True | False | None | Myself | Not | OpenParen | OpenBracket)
    }
}

fn rest_of_line(lexer: &mut Lexer<Tok>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(['\n', '\r']).unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<Tok>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |at| at + 2));
}

/// Takes text up to one of `closers`, or up to the end of the line if there is none.
fn quoted(lexer: &mut Lexer<Tok>, closers: &[char]) {
    let rest = lexer.remainder();
    let mut escaped = false;
    for (at, c) in rest.char_indices() {
        if c == '\n' || c == '\r' {
            return lexer.bump(at);
        }
        if !escaped && closers.contains(&c) {
            return lexer.bump(at + c.len_utf8());
        }
        escaped = !escaped && c == '\\';
    }
    lexer.bump(rest.len());
}
