//! The parameters of whatever is called, built in or declared; and signature help.

use gen_lsp_types::{ActiveParameter, ParameterInformation, SignatureHelp, SignatureInformation};
use ramus_compiler::builtins::{Accepts, Builtin, Form};
use ramus_compiler::hir::{CallableKind, LocalKind, Symbol, Ty};
use ramus_grammar::Tok;

use super::cursor::{Cursor, EACH, Within};
use super::script::Script;
use super::{describe, markdown, words};

/// The name of a parameter that has none.
pub const NAMELESS: &str = "…";

pub struct Signature<'a> {
    /// In Markdown.
    pub doc: String,
    name: String,
    pub params: Vec<Parameter<'a>>,
    /// With its arrow; or the nodes that a tree takes, with their braces.
    result: String,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    /// As it is declared.
    pub text: String,
    /// In Markdown.
    pub doc: String,
    pub wants: Wants,
}

/// What may stand as an argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Wants {
    /// `Ty::Error` if more than one type will do.
    Value(Ty),
    Out(Ty),
    /// A key that takes a message's argument of this type.
    Receiver(Ty),
    /// A `shared` int key.
    Tokens,
    Mode(&'static [&'static str]),
    /// A new name, `in` and a list.
    Each,
    Message,
    Service,
    /// In a test: a task, a label, and perhaps a tree.
    Node {
        trees: bool,
    },
}

/// The arguments that a cursor is among.
pub struct Call<'a> {
    pub signature: Signature<'a>,
    /// The parameter that the cursor's argument is for.
    pub active: Option<usize>,
    /// The parameters that other arguments are for.
    pub given: Vec<usize>,
    /// The index of the first token of the cursor's argument.
    pub start: usize,
    pub is_named: bool,
}

impl<'a> Signature<'a> {
    pub fn of(script: &'a Script, symbol: Symbol) -> Option<Self> {
        let program = &script.program;
        let (params, result) = match symbol {
            Symbol::Builtin(builtin) => return Some(Self::of_builtin(builtin)),
            Symbol::Callable(id) => (&program[id].params[..], program[id].result),
            Symbol::Tree(id) => (&program[id].params[..], Ty::Nothing),
            Symbol::Struct(id) => (&program[id].fields[..], Ty::Nothing),
            Symbol::Message(id) => (program.params_of(id), Ty::Nothing),
            Symbol::Enum(_)
            | Symbol::Variant(..)
            | Symbol::Const(_)
            | Symbol::Board(_)
            | Symbol::Key(_)
            | Symbol::Local(_) => return None,
        };
        let params = params.iter().map(|&id| Parameter {
            name: &program[id].decl.name,
            text: script.files.one_line(program[id].decl.whole),
            doc: describe::doc(script, Symbol::Local(id)),
            wants: if program[id].kind == LocalKind::Out { Wants::Out } else { Wants::Value }(program[id].ty),
        });
        let result = match symbol {
            Symbol::Tree(id) if !program[id].nodes.is_empty() => {
                let nodes: Vec<&str> = program[id].nodes.iter().map(|&node| &*program[node].decl.name).collect();
                format!(" {{ {} }}", nodes.join(", "))
            }
            _ if result == Ty::Nothing => String::new(),
            _ => format!(" -> {}", program.spell(result)),
        };
        Some(Self {
            doc: describe::doc(script, symbol),
            name: script.name(symbol).into(),
            params: params.collect(),
            result,
        })
    }

    fn of_builtin(builtin: Builtin) -> Self {
        let info = builtin.info();
        let params = info.params.iter().map(|param| Parameter {
            name: param.name,
            text: param.to_string(),
            doc: String::new(),
            wants: match param.accepts {
                Accepts::Value(base) => Wants::Value(Ty::plain(base)),
                Accepts::Mode(words) => Wants::Mode(words),
                Accepts::Special(_, Form::Message) => Wants::Message,
                Accepts::Special(_, Form::ServiceCall) => Wants::Service,
                Accepts::Special(_, Form::Task) => Wants::Node { trees: false },
                Accepts::Special(_, Form::TaskOrTree) => Wants::Node { trees: true },
                Accepts::Special(_, Form::Outcome) => Wants::Value(Ty::Result),
                Accepts::Special(_, Form::Values) if param.name == EACH => Wants::Each,
                Accepts::Special(_, Form::Values) if param.name == "to" => Wants::Mode(&["self", "squad"]),
                Accepts::Special(_, Form::Values) if builtin == Builtin::Claim => Wants::Tokens,
                Accepts::Special(_, Form::Values) => Wants::Value(Ty::Error),
            },
        });
        let result = if info.result.is_empty() { String::new() } else { format!(" -> {}", info.result) };
        Self { doc: info.doc.into(), name: info.spelling(), params: params.collect(), result }
    }

    pub fn of_method(script: &Script, owner: Ty, name: &str) -> Option<Self> {
        let (doc, list) = (words::meaning(&[words::LIST_METHODS], name)?, script.program.list(owner)?);
        let param = match name {
            "clear" => None,
            "remove_at" => Some(("index", Ty::INT)),
            _ => Some(("value", Ty::Value(list.element))),
        };
        // Its name cannot be written in a call.
        let params = param.map(|(word, ty)| Parameter {
            name: NAMELESS,
            text: format!("{word}: {}", script.program.spell(ty)),
            doc: String::new(),
            wants: Wants::Value(ty),
        });
        Some(Self { doc: doc.into(), name: name.into(), params: params.into_iter().collect(), result: String::new() })
    }

    pub fn label(&self) -> String {
        let params: Vec<&str> = self.params.iter().map(|param| &*param.text).collect();
        format!("{}({}){}", self.name, params.join(", "), self.result)
    }
}

impl<'a> Cursor<'a> {
    /// The innermost call around the cursor, if what it calls is known.
    pub fn call(&self) -> Option<Call<'a>> {
        let mut calls = self.frames.iter().rev().filter(|frame| frame.within == Within::Arguments);
        let open = calls.next()?.open;
        let name = self.text(open - 1);
        let mut signature = match self.kind(open.wrapping_sub(2)) {
            Tok::At => Signature::of_builtin(Builtin::attachment(name)?),
            Tok::Dot if let Some(tree) = self.agent_before(open - 2) => {
                Signature::of(self.script, self.member_of_agent(tree, open - 1)?)?
            }
            Tok::Dot => Signature::of_method(self.script, self.type_before(open - 2)?, name)?,
            _ => Signature::of(self.script, self.callable(name)?)?,
        };
        let receives = calls.next().is_some_and(|outer| matches!(self.text(outer.open - 1), "on" | "wait_for"));
        if receives && matches!(self.callable(name), Some(Symbol::Message(_))) {
            for param in &mut signature.params {
                if let Wants::Value(ty) = param.wants {
                    param.wants = Wants::Receiver(ty);
                }
            }
        }
        let starts = self.argument_starts(open);
        let is_named = |start: usize| self.kind(start + 1) == Tok::Colon;
        let parameter = |position: usize| match starts[position] {
            start if is_named(start) => signature.params.iter().position(|param| param.name == self.text(start)),
            _ if starts[..position].iter().copied().any(is_named) => None,
            _ if signature.params.first().is_some_and(|param| param.name == NAMELESS) => Some(0),
            _ => Some(position).filter(|&position| position < signature.params.len()),
        };
        let own = starts.partition_point(|&start| start <= self.at) - 1;
        let given = (0..starts.len().min(64)).filter(|&position| position != own).filter_map(parameter).collect();
        Some(Call { active: parameter(own), given, start: starts[own], is_named: is_named(starts[own]), signature })
    }

    /// The type that would fit at the cursor. `Ty::Error` if nothing tells.
    pub fn expected(&self) -> Ty {
        let ty = match self.before() {
            [Tok::Colon, _, Tok::Question, Tok::Assign] => self.named_type(self.text(self.at - 3)),
            [_, Tok::Colon, _, Tok::Assign] => self.named_type(self.text(self.at - 2)),
            [.., Tok::Assign | Tok::Eq | Tok::Ne | Tok::Fallback] => self.type_before(self.at - 1),
            [.., Tok::If | Tok::Expect | Tok::Not | Tok::And | Tok::Or] => Some(Ty::BOOL),
            [.., Tok::Return] => match self.owner() {
                Some(Symbol::Callable(id)) if self.script.program[id].kind != CallableKind::Task => {
                    Some(self.script.program[id].result)
                }
                _ => Some(Ty::Result),
            },
            [.., Tok::Comma] if self.within() == Some(Within::Group) => None,
            [.., Tok::OpenParen | Tok::Comma | Tok::Colon] => self.call().and_then(|call| {
                if let Wants::Value(ty) = call.signature.params[call.active?].wants { Some(ty) } else { None }
            }),
            _ => None,
        };
        ty.unwrap_or(Ty::Error)
    }

    /// The index of the first token of each argument after the parenthesis at `open`, which may never be closed.
    pub fn argument_starts(&self, open: usize) -> Vec<usize> {
        let (mut starts, mut depth, mut chooses) = (vec![open + 1], 0, false);
        for index in open + 1.. {
            match self.kind(index) {
                Tok::Comma if depth == 0 => starts.push(index + 1),
                Tok::If | Tok::Match => chooses |= self.kind(index + 1) != Tok::Colon,
                Tok::OpenBrace | Tok::CloseBrace if !chooses => break,
                kind if kind.is_opener() => depth += 1,
                kind if kind.is_closer() && depth > 0 => depth -= 1,
                kind if kind.is_closer() || kind == Tok::At => break,
                _ if index >= self.tokens.len() => break,
                _ => {}
            }
        }
        starts
    }
}

pub fn help(script: &Script, offset: u32) -> Option<SignatureHelp> {
    let Call { signature, active, given, .. } = Cursor::new(script, offset).call()?;
    let width = |text: &str| text.encode_utf16().count() as u32;
    let mut start = width(&signature.name) + 1;
    let parameters = signature.params.iter().map(|param| {
        let label = (start, start + width(&param.text));
        start = label.1 + 2;
        let documentation = (!param.doc.is_empty()).then(|| markdown::page([param.doc.clone()]).into());
        ParameterInformation { label: label.into(), documentation }
    });
    let doc = signature.doc.clone();
    let information = SignatureInformation {
        label: signature.label(),
        documentation: (!doc.is_empty()).then(|| markdown::page([doc]).into()),
        parameters: Some(parameters.collect()),
        active_parameter: None,
    };
    let count = signature.params.len();
    let active = active.or((0..count).find(|index| !given.contains(index))).unwrap_or(count);
    let active_parameter = Some(ActiveParameter::Int(active as u32));
    Some(SignatureHelp { signatures: vec![information], active_signature: Some(0), active_parameter })
}
