//! All that the crowd knows about a compiled tree: its keys, its externs, its parts and where they lie in the state.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::abi::{OUT_KEY, task};
use crate::error::{Error, ErrorKind};
pub use crate::ids::PartId;
use crate::place::{Place, Space, Width};
use crate::value::{Type, Types};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    pub tree: String,
    /// Equal fingerprints mean the same tree, with the same parts and fields.
    pub fingerprint: u64,
    /// In order of execution index.
    pub parts: Vec<Part>,
    /// The name and the text of each file that holds a part, for recordings. An object file leaves them out.
    #[serde(skip)]
    pub sources: Vec<(Arc<str>, Arc<str>)>,
    pub keys: Vec<Key>,
    pub types: Types,
    /// The names that the code mentions, by id.
    pub names: Vec<Arc<str>>,
    pub messages: Vec<String>,
    /// For each message that has parameters, the struct of its name that holds them.
    pub payloads: Vec<Option<Type>>,
    /// Those that the code calls.
    pub externs: Vec<Extern>,
    /// The host's table, from [`crate::abi::hook::FIRST_EXTERN`] on: an extern and one of its hooks.
    pub hooks: Vec<(u32, Hook)>,
    /// The types of each `log` call's arguments.
    pub logs: Vec<Vec<Type>>,
    /// Each `push` in the code.
    pub pushes: Vec<Push>,
    /// The tree's own lane is the first.
    pub lanes: Vec<Lane>,
    /// What a snapshot saves beside the keys.
    pub fields: Vec<Field>,
    /// A new agent's block.
    pub state: Vec<u8>,
    /// A new squad's block.
    pub shared: Vec<u8>,
    /// Where the random generator lies, if the tree draws.
    pub generator: Option<u32>,
    /// Where the time of the next timer lies, if the tree has any.
    pub alarm: Option<Place>,
    /// Where an agent keeps the last shared epoch that it saw, if it observes a shared key.
    pub seen_epoch: Option<Place>,
    pub writes_shared: bool,
    /// Each key that a `@claim` names, and where an agent counts the tokens that it holds of it.
    pub tokens: Vec<(u32, Place)>,
}

/// The name of such a count among the [`Field`]s is this and the key's. Snapshots depend on it.
pub const TOKENS: &str = "tokens ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Composite,
    Task,
    Call,
    Decorator,
    Service,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    /// The execution index, such as `4` or `12/3`. Empty for a decorator of the tree's own top node, and for one that
    /// only tells its node's parent something.
    pub index: String,
    pub kind: PartKind,
    /// `selector`, `when`, `MoveTo`.
    pub name: String,
    /// What stands between its parentheses, on one line.
    pub args: String,
    /// The first of those: a condition, a time, a count.
    pub subject: String,
    pub label: Option<String>,
    /// The node that it is attached to, or that holds it.
    pub parent: Option<PartId>,
    /// Whether it is a decorator that can abort.
    pub observer: bool,
    /// What it tests, if it is a decorator that tests anything.
    pub trigger: Option<Trigger>,
    /// Whether its condition can change while no key does.
    pub polled: bool,
    /// The keys that a condition reads, or the scores that a `utility_selector` watches.
    pub reads: Vec<u32>,
    /// The optionals in a task's arguments without which it cannot start.
    pub needs: Vec<String>,
    /// The names and types of the values that a trace shows when this task starts.
    pub shown: Vec<(Arc<str>, Type)>,
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

/// What makes a decorator block or abort its branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trigger {
    /// An expression over keys.
    Condition,
    /// It holds once its time is up.
    Cooldown,
    /// It holds until its time is up.
    TimeLimit,
    /// It holds while its latch is set.
    Message,
    /// It holds while a token is free, or its branch has one.
    Token,
    /// It compares the scores of its node's children.
    Scores,
}

impl Part {
    /// How a trace names it: `MoveTo [4]`, `wait(1s) [5]`, `sequence "close in" [3]`, `@when [2]`.
    pub fn title(&self) -> String {
        let mut title = match self.kind {
            PartKind::Decorator => format!("@{}", self.name),
            PartKind::Task if matches!(&*self.name, "wait" | "wait_for" | "check") => {
                format!("{}({})", self.name, self.subject)
            }
            PartKind::Call if self.label.is_none() && self.args.chars().count() <= 24 => self.text(),
            _ => self.name.clone(),
        };
        if let Some(label) = &self.label {
            title += &format!(" {label:?}");
        }
        if !self.index.is_empty() {
            title += &format!(" [{}]", self.index);
        }
        title
    }

    /// Its head as written, without the label: `MoveTo(target)`, `@when(visible, abort: both)`, `selector`.
    pub fn text(&self) -> String {
        let parentheses = matches!(self.kind, PartKind::Task | PartKind::Call);
        match self.kind {
            PartKind::Task if self.name == "do" => format!("do {{ {} }}", self.subject),
            PartKind::Composite if self.name == "match" => format!("match {}", self.args),
            PartKind::Service => format!("@service({})", self.args),
            PartKind::Decorator if self.args.is_empty() => format!("@{}", self.name),
            PartKind::Decorator => format!("@{}({})", self.name, self.args),
            _ if parentheses || !self.args.is_empty() => format!("{}({})", self.name, self.args),
            _ => self.name.clone(),
        }
    }
}

/// A key of the blackboard, a parameter of the agent's tree, or a variable of a tree or a test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub name: String,
    pub ty: Type,
    pub shared: bool,
    /// Whether the game gives it its value, so that a reset leaves it alone.
    pub external: bool,
    pub role: Role,
    /// In the shared block if it is shared, else in the state.
    pub offset: u32,
    /// For the observers that read the whole key.
    pub marks: Marks,
    /// For those that read only a field of it.
    pub watches: Vec<Watch>,
}

/// What a change sets in the state to give some observers a reason to look: words and their bits.
pub type Marks = Vec<(Place, u64)>;

/// A field of a key, or the byte that says whether an optional on the way to it is set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    /// In the key's block.
    pub bytes: Range<u32>,
    pub marks: Marks,
    /// Of a shared key: the epoch of the last change to these bytes.
    pub written: Option<Place>,
}

impl Role {
    pub fn is_parameter(self) -> bool {
        matches!(self, Role::Parameter { .. })
    }
}

impl Key {
    #[inline(always)]
    pub fn is_observed(&self) -> bool {
        !self.marks.is_empty() || !self.watches.is_empty()
    }

    pub fn space(&self) -> Space {
        if self.shared { Space::Shared } else { Space::State }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Key,
    Parameter {
        required: bool,
    },
    /// Of one call of a tree, or the element of an `@each`.
    Variable,
}

/// What the game provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExternKind {
    /// An `extern task`.
    Task,
    /// An `extern service`.
    Service,
    /// An `extern fn`.
    Function,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extern {
    pub name: String,
    pub kind: ExternKind,
    pub params: Vec<Param>,
    pub result: Option<Type>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: String,
    pub ty: Type,
    pub out: bool,
}

impl Extern {
    /// As a script declares it, without `extern` and defaults: `task MoveTo(goal: entity, radius: float)`.
    pub fn signature(&self, types: &Types) -> String {
        let param =
            |param: &Param| format!("{}{}: {}", if param.out { "out " } else { "" }, param.name, types.spell(param.ty));
        let params: Vec<String> = self.params.iter().map(param).collect();
        let result = self.result.map(|ty| format!(" -> {}", types.spell(ty))).unwrap_or_default();
        format!("{} {}({}){result}", ["task", "service", "fn"][self.kind as usize], self.name, params.join(", "))
    }
}

impl Param {
    /// How many bytes its argument takes.
    pub fn size(&self) -> u32 {
        if self.out { OUT_KEY.size() } else { self.ty.size() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Push {
    /// As it is written.
    pub list: String,
    pub capacity: u32,
    pub line: u32,
}

/// Why the game is being called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Hook {
    /// A task starts.
    Start,
    /// A task or a service ticks.
    Tick,
    /// A task is aborted.
    Abort,
    /// A task is offered a message.
    Message,
    /// A service starts.
    Enter,
    /// A service stops.
    Exit,
    /// A function is called.
    Call,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lane {
    /// Where a request that waits to be carried out lies. 0 is none.
    pub request: Place,
    /// Where the number of its deepest active node lies. Nodes count from 1, and 0 is none.
    pub position: u32,
    /// Where the number of its leaf lies.
    pub leaf: u32,
    /// Whether those numbers take two bytes.
    pub wide: bool,
    /// Where its [`status`](crate::abi::status) lies, inside the running task's frame.
    pub status: u32,
    pub nodes: Vec<LaneNode>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LaneNode {
    pub part: PartId,
    /// The lanes of a parallel.
    pub lanes: Range<u32>,
    pub is_extern: bool,
}

/// One piece of an agent's state, under a name that depends on the tree alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub part: Option<PartId>,
    pub name: String,
    pub offset: u32,
    pub kind: FieldKind,
    /// A lane and the number of a leaf, if the field exists only while that is the lane's leaf.
    pub scope: Option<(u32, u32)>,
    /// Whether it outlasts a restart that is no reset.
    pub lasting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FieldKind {
    Value(Type),
    Number(Width),
    /// This mask of one byte.
    Bit(u8),
    /// The index of a key of this type.
    Key(Type),
}

impl FieldKind {
    /// How many bytes it touches.
    pub fn size(self) -> u32 {
        match self {
            FieldKind::Value(ty) => ty.size(),
            FieldKind::Number(width) => width.size(),
            FieldKind::Bit(_) => 1,
            FieldKind::Key(_) => OUT_KEY.size(),
        }
    }
}

impl Lane {
    #[inline]
    pub fn frame(&self) -> u32 {
        self.status - task::STATUS
    }

    /// The number of its extern task's run. The first lane's is how many the agent has had.
    #[inline]
    pub fn run(&self) -> Place {
        Place::new(Space::State, self.frame() + task::RUN, Width::I32)
    }

    #[inline]
    pub fn width(&self) -> Width {
        if self.wide { Width::U16 } else { Width::U8 }
    }
}

impl Schema {
    pub fn part(&self, id: PartId) -> &Part {
        &self.parts[id.0 as usize]
    }

    /// A parameter hides a key of the same name.
    pub fn key(&self, name: &str) -> Option<u32> {
        self.keys.iter().rposition(|key| key.name == name).map(|index| index as u32)
    }

    pub fn shared_key(&self, name: &str) -> Option<u32> {
        self.keys.iter().position(|key| key.shared && key.name == name).map(|index| index as u32)
    }

    pub fn find_key(&self, name: &str) -> Result<u32, Error> {
        self.key(name).ok_or_else(|| Error::new(ErrorKind::UnknownName, format!("`{}` has no key `{name}`", self.tree)))
    }

    pub(crate) fn find_message(&self, name: &str) -> Result<u32, Error> {
        let index = self.messages.iter().position(|message| message == name).map(|index| index as u32);
        index.ok_or_else(|| Error::new(ErrorKind::UnknownName, format!("there is no message `{name}`")))
    }
}
