//! What a user has the game do: the writes of `--set` and the messages of `--send`, or those of the live viewer.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ramus::{Disk, Sources};
use ramus_compiler::Analysis;
use ramus_compiler::diagnostics::closest;
use ramus_compiler::hir::{Expr, Statement, StatementKind, Test};
use ramus_runtime::schema::Schema;
use ramus_runtime::value::{Base, Entity, Type, Value};

use crate::cast::Cast;
use crate::console::{Failure, Result, printable};

pub struct Write {
    pub key: String,
    pub value: Value,
    pub time: Duration,
    /// By number. They all run one tree.
    pub agents: Range<u32>,
}

pub struct Message {
    pub name: String,
    args: Vec<(String, Value)>,
    pub time: Duration,
    pub agents: Range<u32>,
}

/// Reads a value as the language does. `declarations` gives it the enums that it needs.
fn constant(declarations: &str, ty: &str, text: &str) -> Option<Value> {
    let script = format!("{declarations}\nconst VALUE: {ty} = ({text}\n)");
    let analysis = Analysis::without_lints(&[("value", script)][..], Path::new("value"))
        .ok()
        .filter(|analysis| !analysis.has_errors())?;
    let [constant] = &analysis.program.consts[..] else { return None };
    Some(constant.value.clone())
}

/// Reads `7` or `entity(7)`.
pub fn entity(text: &str) -> Option<Entity> {
    text.strip_prefix("entity(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(text).parse().ok().map(Entity)
}

pub fn time(text: &str) -> std::result::Result<Duration, String> {
    match constant("", "duration", text) {
        Some(Value::Duration(nanos @ 0..)) => Ok(Duration::from_nanos(nanos as u64)),
        _ => Err(format!("`{}` is not a time, such as 100ms, 0.5s or 2min", printable(text))),
    }
}

/// Takes `@TIME` off the end, unless that `@` stands in a string.
fn timed(text: &str) -> std::result::Result<(&str, Duration), String> {
    match text.rsplit_once('@').filter(|(_, when)| !when.contains('"')) {
        Some((rest, when)) => Ok((rest.trim(), time(when)?)),
        None => Ok((text.trim(), Duration::ZERO)),
    }
}

pub fn timed_message(text: &str) -> std::result::Result<(Duration, String), String> {
    timed(text).map(|(message, time)| (time, message.into()))
}

fn guess<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    closest(word, known).map(|(meant, _)| format!("; did you mean `{meant}`?")).unwrap_or_default()
}

impl Message {
    pub fn parse(whole: &str, time: Duration, analysis: &Analysis, cast: &Cast) -> Result<Self> {
        let refuse = |reason| Failure::Call(printable(&format!("--send {whole}: {reason}")));
        // Every tree of a script knows all its messages.
        let ((agents, text), schema) = (cast.addressed(whole).map_err(refuse)?, cast.groups[0].schema());
        let index = find_message(text, schema).map_err(|problem| Failure::Call(format!("--send: {problem}")))?;
        let args = arguments(text, index, analysis, schema).map_err(refuse)?;
        Ok(Self { name: schema.messages[index].clone(), args, time, agents })
    }

    pub fn args(&self) -> Vec<(&str, Value)> {
        self.args.iter().map(|(name, value)| (&**name, value.clone())).collect()
    }
}

/// Which message a text such as `Hit(damage: 30)` is of.
pub fn find_message(text: &str, schema: &Schema) -> std::result::Result<usize, String> {
    let name = text.split('(').next().unwrap_or_default().trim_end();
    schema.messages.iter().position(|known| known == name).ok_or_else(|| {
        format!("there is no message `{}`{}", printable(name), guess(name, schema.messages.iter().map(String::as_str)))
    })
}

/// The arguments in such a text.
pub fn arguments(
    text: &str,
    message: usize,
    analysis: &Analysis,
    schema: &Schema,
) -> std::result::Result<Vec<(String, Value)>, String> {
    let name = &schema.messages[message];
    let payload = match schema.payloads[message] {
        None if text == name => Ok(Value::None),
        _ => in_test(analysis, &schema.tree, &format!("send({text}\n)"), |test| match &test.block[..] {
            [Statement { kind: StatementKind::Evaluate(send), .. }] => Some(send.args.first()),
            _ => None,
        }),
    };
    Ok(match payload.map_err(|reason| reason.unwrap_or_else(|| format!("write it as {name}(ARGUMENTS)")))? {
        Value::Struct(payload) => payload.fields().map(|(name, value)| (name.into(), value.clone())).collect(),
        _ => Vec::new(),
    })
}

impl Write {
    /// One write for each tree that has the key, among those of the agents that are addressed.
    pub fn parse(text: &str, analysis: &Analysis, cast: &Cast) -> std::result::Result<Vec<Self>, String> {
        let (agents, text) = cast.addressed(text)?;
        let (key, rest) = text.split_once('=').ok_or("write it as KEY=VALUE, or KEY=VALUE@TIME")?;
        let (key, mut writes) = (key.trim(), Vec::new());
        for (group, agents) in cast.among(agents.clone()) {
            let schema = group.schema();
            let Some(index) = schema.key(key) else { continue };
            let (value, time) = timed(rest.trim())?;
            let value = Self::value(value, schema.keys[index as usize].ty, analysis, schema)?;
            writes.push(Self { key: key.into(), value, time, agents });
        }
        if !writes.is_empty() {
            return Ok(writes);
        }
        let schemas: Vec<_> = cast.among(agents).map(|(group, _)| group.schema()).collect();
        let guess = guess(key, schemas.iter().flat_map(|schema| &schema.keys).map(|key| &*key.name));
        let program = &analysis.program;
        Err(match schemas[..] {
            _ if program.derived.iter().any(|&derived| program[derived].decl.name == key) => {
                format!("`{key}` is derived from other keys; set those")
            }
            [only] => format!("`{}` has no key `{key}`{guess}", only.tree),
            _ => format!("none of the trees has a key `{key}`{guess}"),
        })
    }

    pub fn value(value: &str, ty: Type, analysis: &Analysis, schema: &Schema) -> std::result::Result<Value, String> {
        let spelling = schema.types.spell(ty);
        let parsed = match ty.base {
            _ if value == "none" && ty.optional => Some(Value::None),
            Base::Entity => entity(value).map(Value::Entity),
            Base::Name if !value.starts_with('"') => Some(Value::Name(value.into())),
            Base::Enum(_) => constant(&schema.types.declaration(ty.base).unwrap_or_default(), &spelling, value),
            Base::Struct(_) | Base::List(_) => {
                let variable = format!("var value: {spelling} = ({value}\n)");
                match in_test(analysis, &schema.tree, &variable, |test| match (&test.variables[..], &test.block[..]) {
                    ([(_, value)], []) => Some(Some(value)),
                    _ => None,
                }) {
                    Err(Some(reason)) => return Err(reason),
                    found => found.ok(),
                }
            }
            Base::Name | Base::Bool | Base::Int | Base::Float | Base::Duration | Base::Vec3 => {
                constant("", &spelling, value)
            }
        };
        parsed.ok_or_else(|| format!("`{value}` is not a value of the key's type, `{spelling}`"))
    }
}

/// Reads a constant from the body of a test, where the script's declarations and `entity(7)` can be named. `find`
/// gives nothing if the test has the wrong shape, and otherwise the constant, if there is to be one.
/// The error is why it could not, if the checker says so.
fn in_test(
    analysis: &Analysis,
    tree: &str,
    body: &str,
    find: fn(&Test) -> Option<Option<&Expr>>,
) -> std::result::Result<Value, Option<String>> {
    let main = &analysis.files.0[0];
    let test = format!("test \"\" for {tree} {{ {body} }}");
    let (extended, index) = extend(analysis, &test, Analysis::with_bare_entities).ok_or(None)?;
    // The test lacks the arguments of its tree, which is no fault of the value.
    let start = main.text.len() + extended.files.0[0].text[main.text.len()..].find('{').unwrap_or(0);
    if let Some(error) = extended.diagnostics.iter().find(|error| error.span.end as usize > start) {
        return Err(Some(error.message.clone()));
    }
    match index.and_then(|index| find(&extended.program.tests[index])).ok_or(None)? {
        Some(value) => value.constant().cloned().ok_or(Some("it is not a constant".into())),
        None => Ok(Value::None),
    }
}

/// The program with a test at the end of its first file, and the index of that test if it was understood.
pub fn with_test(analysis: &Analysis, test: &str) -> Option<(Analysis, Option<usize>)> {
    extend(analysis, test, Analysis::without_lints)
}

fn extend<'a>(
    analysis: &'a Analysis,
    test: &str,
    check: fn(&Extended<'a>, &Path) -> io::Result<Analysis>,
) -> Option<(Analysis, Option<usize>)> {
    let main = &analysis.files.0[0];
    let extended = check(&Extended { analysis, test: format!("\n{test}") }, &main.path).ok()?;
    let is_new = |test: &Test| test.decl.span.file.0 == 0 && test.decl.span.start as usize > main.text.len();
    let index = extended.program.tests.iter().position(is_new);
    Some((extended, index))
}

/// A program as it was read, with a test at the end of its first file.
struct Extended<'a> {
    analysis: &'a Analysis,
    test: String,
}

impl Sources for Extended<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (files, identity) = (&self.analysis.files.0, self.identity(path));
        let index = files.iter().position(|file| file.identity == identity).ok_or(io::ErrorKind::NotFound)?;
        Ok([&*files[index].text, if index == 0 { &self.test } else { "" }].concat().into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        // The first file need not be on a disk.
        let main = &self.analysis.files.0[0];
        if path == main.path { main.identity.clone() } else { Disk.identity(path) }
    }
}
