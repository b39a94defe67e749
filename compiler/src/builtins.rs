//! Every built-in node, attachment and function, with its parameters and its doc.
//! The checker, the language server and the reference page all read this table.

use ramus_runtime::value::Base;

use self::Accepts::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Composite,
    Task,
    Attachment,
    /// Stands before the word `tree`.
    TreeOption,
    Function,
    /// A function that only tests have.
    Driver,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Composite => "a composite",
            Kind::Task => "a task",
            Kind::Attachment | Kind::TreeOption => "an attachment",
            Kind::Function | Kind::Driver => "a function",
        }
    }

    pub fn is_attached(self) -> bool {
        matches!(self, Kind::Attachment | Kind::TreeOption)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    Value(Base),
    /// One of some words. The first is the default.
    Mode(&'static [&'static str]),
    /// Checked by the built-in itself. The text describes it.
    Special(&'static str, Form),
}

/// What stands as a special argument, for editors to offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Values of more than one type.
    Values,
    Message,
    ServiceCall,
    Task,
    TaskOrTree,
    Outcome,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: &'static str,
    pub accepts: Accepts,
    /// `None` if it must be given; empty if leaving it out is not the same as any value.
    pub default: Option<&'static str>,
}

pub struct Info {
    pub name: &'static str,
    pub kind: Kind,
    pub params: &'static [Param],
    /// What a function gives.
    pub result: &'static str,
    pub doc: &'static str,
}

const BOOL: Accepts = Value(Base::Bool);
const INT: Accepts = Value(Base::Int);
const FLOAT: Accepts = Value(Base::Float);
const TIME: Accepts = Value(Base::Duration);
const VEC3: Accepts = Value(Base::Vec3);
const NUMBER: Accepts = Special("number", Form::Values);
const BLEND: Accepts = Special("float or vec3", Form::Values);
const EACH: Accepts = Special("x in list", Form::Values);
const RECEIVER: Accepts = Special("entity | squad", Form::Values);
const MESSAGE: Accepts = Special("message", Form::Message);
const NODE: Accepts = Special("task, tree or label", Form::TaskOrTree);

const fn needs(name: &'static str, accepts: Accepts) -> Param {
    Param { name, accepts, default: None }
}

const fn may(name: &'static str, accepts: Accepts, default: &'static str) -> Param {
    Param { name, accepts, default: Some(default) }
}

const fn mode(name: &'static str, words: &'static [&'static str]) -> Param {
    may(name, Mode(words), words[0])
}

macro_rules! builtins {
    ($($id:ident: $kind:ident $name:literal [$($param:expr),*] $(-> $result:literal)?, $doc:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin { $($id,)* }

        impl Builtin {
            pub const ALL: &[Builtin] = &[$(Builtin::$id,)*];

            pub fn info(self) -> &'static Info {
                static TABLE: &[Info] = &[$(
                    Info { name: $name, kind: Kind::$kind, params: &[$($param),*], result: concat!($($result)?), doc: $doc },
                )*];
                &TABLE[self as usize]
            }

            fn named(name: &str) -> Option<Builtin> {
                match name {
                    $($name => Some(Builtin::$id),)*
                    _ => None,
                }
            }
        }
    };
}

builtins! {
    Sequence: Composite "sequence" [may("scoped", BOOL, "false"), may("resume", BOOL, "false")],
        "Runs its children in order until one fails. With `scoped: true`, the observers inside stop watching when it is left. With `resume: true`, it begins after the last child that succeeded.";
    Selector: Composite "selector" [may("scoped", BOOL, "false")],
        "Runs its children in order until one succeeds; an earlier child has the higher priority. With `scoped: true`, the observers inside stop watching when it is left.";
    SimpleParallel: Composite "simple_parallel" [mode("finish", &["immediate", "delayed"])],
        "Runs a main task, and repeats a background branch beside it. It gives the task's result: at once, or with `delayed` after the background has finished its run.";
    Parallel: Composite "parallel" [mode("succeed", &["all", "any"])],
        "Runs all its children at once. `all` fails as soon as one fails; `any` succeeds as soon as one succeeds.";
    Race: Composite "race" [], "Runs all its children at once. The first to end gives the result, and the others are aborted.";
    RandomSelector: Composite "random_selector" [], "Tries its children in a random order, by their `@weight`, until one succeeds.";
    RandomSequence: Composite "random_sequence" [], "Runs its children in a random order, by their `@weight`, until one fails.";
    UtilitySelector: Composite "utility_selector" [may("margin", FLOAT, ""), may("poll", TIME, "0s")],
        "Tries its children from the highest `@score` down, until one succeeds. With a `margin` it goes on watching, and a child takes over when it scores that much more than the running one. `poll` spaces out the evaluations of scores that ask the game, the clock or chance.";
    Uninterruptible: Composite "uninterruptible" [may("unless", BOOL, "false")],
        "A sequence that makes the observers outside it wait until it has a result, except while `unless` is true.";

    Wait: Task "wait" [needs("time", TIME), may("deviation", TIME, "0s")],
        "Succeeds after the time, give or take a random deviation.";
    WaitFor: Task "wait_for" [needs("message", MESSAGE)],
        "Succeeds when the message arrives. `wait_for(Hit(by: out attacker))` also writes its arguments to keys.";
    Succeed: Task "succeed" [], "Succeeds at once.";
    Fail: Task "fail" [], "Fails at once.";
    Idle: Task "idle" [], "Never finishes. It ends only by an abort.";
    Check: Task "check" [needs("condition", BOOL)], "Succeeds at once if the condition is true, and fails otherwise.";

    When: Attachment "when" [
        needs("condition", BOOL), mode("abort", &["none", "self", "lower_priority", "both"]),
        mode("notify", &["result", "value"]), may("poll", TIME, "0s")
    ], "Blocks its branch while the condition is false. `abort: self` leaves the branch when it turns false, `lower_priority` takes over from later branches when it turns true, and `both` does both. `notify: value` reacts to every change of a key that it reads. `poll` spaces out the evaluations of a condition that asks the game, the clock or chance.";
    Cooldown: Attachment "cooldown" [needs("time", TIME), mode("abort", &["none", "lower_priority"]), may("tag", Value(Base::Name), ""), mode("from", &["any", "success", "failure"])],
        "Blocks its branch for a time after it was last left, or with `from` only after the node gave that result. `abort: lower_priority` takes over when the time is up. Cooldowns with one tag share one timer.";
    On: Attachment "on" [needs("message", MESSAGE), may("if", BOOL, "true"), may("keep", TIME, "0s"), may("restart", BOOL, "false")],
        "Blocks its branch until the message arrives and `if` holds, and then takes over from later branches. `@on(Hit(by: out attacker))` writes the message's arguments to keys. `keep` is how long the message may wait for its turn. With `restart: true`, another starts the running branch again.";
    Claim: Attachment "claim" [needs("key", Special("shared int key", Form::Values)), mode("abort", &["none", "lower_priority"])],
        "Takes one of the tokens that a `shared` int counts for as long as its branch is active, and blocks it while none is free. `abort: lower_priority` takes over when one is.";
    TimeLimit: Attachment "time_limit" [needs("time", TIME)], "Aborts its branch, which then fails, once it has been active for the time.";
    Loop: Attachment "loop" [may("count", INT, ""), mode("until", &["failure", "success", "never"]), may("while", BOOL, "")],
        "Runs its node again, until it gives the result `until`, has run `count` times, or `while` is false.";
    Each: Attachment "each" [needs("each", EACH), mode("until", &["failure", "success", "never"]), may("resume", BOOL, "false")],
        "Runs its node once for each element of a list, until it gives the result `until`. With `resume: true`, it begins after the last element for which it succeeded.";
    Score: Attachment "score" [needs("score", FLOAT)], "What a child of a `utility_selector` is worth. At 0 or below, or if it needs an optional that is `none`, it is not tried.";
    Weight: Attachment "weight" [needs("weight", FLOAT)], "The share of a child of a `random_selector` or a `random_sequence`; 1 without this. At 0 or below, or if it needs an optional that is `none`, it is not tried.";
    Finally: Attachment "finally" [], "Makes the last child of a `sequence` its cleanup, which runs however the steps before it end, also after an abort.";
    ForceSuccess: Attachment "force_success" [], "The branch succeeds whatever happens, also when it is blocked or aborts itself.";
    ForceFailure: Attachment "force_failure" [], "The branch fails whatever happens.";
    Invert: Attachment "invert" [], "Swaps the node's own result. A blocked branch still fails.";
    Service: Attachment "service" [
        needs("call", Special("Service(…)", Form::ServiceCall)), may("interval", TIME, "0.5s"), may("deviation", TIME, "0s"),
        may("tick_on_search", BOOL, "false"), may("restart_timer", BOOL, "false")
    ], "Runs a service while its branch is active: as it starts, unless it ticked less than an interval ago, and then at every interval, give or take a random deviation. `tick_on_search` also ticks it before its children's conditions are tested. `restart_timer` waits a whole interval each time it starts.";
    RunOnce: TreeOption "run_once" [], "The agent stops after one pass, with that pass's result.";
    StepsPerTick: TreeOption "steps_per_tick" [needs("n", INT)],
        "Lets a lane take up to `n` steps in a tick, so that instant tasks follow each other at once.";

    Min: Function "min" [needs("a", NUMBER), needs("b", NUMBER)] -> "number", "The smaller of two ints, floats or durations.";
    Max: Function "max" [needs("a", NUMBER), needs("b", NUMBER)] -> "number", "The larger of two ints, floats or durations.";
    Abs: Function "abs" [needs("x", NUMBER)] -> "number", "An int, float or duration without its sign.";
    Clamp: Function "clamp" [needs("x", NUMBER), needs("low", NUMBER), needs("high", NUMBER)] -> "number", "`min(max(x, low), high)`.";
    Floor: Function "floor" [needs("x", FLOAT)] -> "float", "The largest whole number that is not above `x`.";
    Ceil: Function "ceil" [needs("x", FLOAT)] -> "float", "The smallest whole number that is not below `x`.";
    Round: Function "round" [needs("x", FLOAT)] -> "float", "The nearest whole number; halves go away from zero.";
    Pow: Function "pow" [needs("x", FLOAT), needs("y", FLOAT)] -> "float", "`x` to the power of `y`; NaN if `x` is below zero and `y` is not whole.";
    Exp: Function "exp" [needs("x", FLOAT)] -> "float", "e to the power of `x`.";
    Sin: Function "sin" [needs("x", FLOAT)] -> "float", "The sine of an angle in radians. Past a million radians it loses accuracy.";
    Cos: Function "cos" [needs("x", FLOAT)] -> "float", "The cosine of an angle in radians. Past a million radians it loses accuracy.";
    Atan2: Function "atan2" [needs("y", FLOAT), needs("x", FLOAT)] -> "float", "The angle of the point (`x`, `y`), from −π to π.";
    Lerp: Function "lerp" [needs("a", BLEND), needs("b", BLEND), needs("t", FLOAT)] -> "float or vec3", "`a` at `t` 0, `b` at 1, and on their line for any other `t`.";
    Remap: Function "remap" [needs("x", FLOAT), needs("from_a", FLOAT), needs("from_b", FLOAT), needs("to_a", FLOAT), needs("to_b", FLOAT)] -> "float",
        "`to_a` where `x` is `from_a`, `to_b` where it is `from_b`, and never beyond those two.";
    Sqrt: Function "sqrt" [needs("x", FLOAT)] -> "float", "The square root; NaN below zero.";
    Int: Function "int" [needs("x", FLOAT)] -> "int", "Truncates and saturates. NaN gives 0.";
    Float: Function "float" [needs("x", INT)] -> "float", "The nearest float.";
    Seconds: Function "seconds" [needs("d", TIME)] -> "float", "A duration in seconds. `1s * x` goes the other way.";
    Vec3: Function "vec3" [needs("x", FLOAT), needs("y", FLOAT), needs("z", FLOAT)] -> "vec3", "A vector.";
    Length: Function "length" [needs("v", VEC3)] -> "float", "The length of a vector.";
    Distance: Function "distance" [needs("a", VEC3), needs("b", VEC3)] -> "float", "The distance between two points.";
    Dot: Function "dot" [needs("a", VEC3), needs("b", VEC3)] -> "float", "The dot product.";
    Cross: Function "cross" [needs("a", VEC3), needs("b", VEC3)] -> "vec3", "The cross product.";
    Angle: Function "angle" [needs("a", VEC3), needs("b", VEC3)] -> "float", "The angle between two vectors in radians, from 0 to π; 0 if one is zero.";
    Normalize: Function "normalize" [needs("v", VEC3)] -> "vec3", "The vector at length 1. Zero stays zero.";
    Any: Function "any" [needs("each", EACH), needs("test", BOOL)] -> "bool", "Whether some element passes the test: `any(c in contacts, c.threat > 0.5)`.";
    All: Function "all" [needs("each", EACH), needs("test", BOOL)] -> "bool", "Whether every element passes the test. It is true of an empty list.";
    Count: Function "count" [needs("each", EACH), needs("test", BOOL)] -> "int", "How many elements pass the test.";
    Best: Function "best" [needs("each", EACH), needs("score", NUMBER), may("if", BOOL, "true")] -> "element?",
        "The first element with the highest score among those that pass `if`, or `none`. A score of NaN never wins.";
    Random: Function "random" [may("low", NUMBER, ""), may("high", NUMBER, "")] -> "number",
        "Draws from the agent's own seeded generator: a float in [0, 1), or a number between the two. For ints and durations, `high` is included.";
    Now: Function "now" [] -> "duration", "The game time since the agent was spawned.";
    Log: Function "log" [may("…", Special("any", Form::Values), "")], "Hands the game one line: the arguments, separated by spaces. In the statements of a test it also prints it.";
    Send: Function "send" [needs("message", MESSAGE), may("to", RECEIVER, "")],
        "Sends a message, which arrives in the next tick. A hook or a `do` block sends it `to:` the agent of an entity, such as `self`, or to the others of its `squad`; one for an entity that is no agent goes to the game. A test sends it as the game would.";
    Stop: Function "stop" [], "Begins to stop the agent in its next step. For hooks, `do` blocks and tests.";
    Restart: Function "restart" [may("reset", BOOL, "false")],
        "Stops the agent and starts it again. `reset: true` also gives its keys, variables, cooldowns and `resume` places their first values, but for `extern` and `shared` keys. For hooks, `do` blocks and tests.";
    Entity: Function "entity" [needs("n", INT)] -> "entity", "The entity with this number. Only tests and mocks may make one up, or use a `const` that does.";

    Tick: Driver "tick" [may("count", INT, "1"), may("dt", TIME, "100ms")], "Runs ticks, of all the test's agents.";
    Advance: Driver "advance" [needs("time", TIME), may("dt", TIME, "100ms")], "Runs ticks until at least that time has passed.";
    Finish: Driver "finish" [needs("task", Special("task or label", Form::Task)), needs("result", Special("success or failure", Form::Outcome))],
        "Finishes the task wherever it is running, as the game would.";
    Active: Driver "active" [needs("node", NODE)] -> "bool", "Whether it is running now. Here and in `started`, `aborted` and `finish`, `Fire(at: enemy)` means only the runs that started with that argument.";
    Started: Driver "started" [needs("node", NODE)] -> "int", "How often it has started.";
    Aborted: Driver "aborted" [needs("node", Special("task or label", Form::Task))] -> "int", "How often it has been aborted.";
    Sent: Driver "sent" [needs("message", MESSAGE), may("to", RECEIVER, "")] -> "int",
        "How often the agent has sent it. `Hit(damage: 3)` counts only those with that argument, and `to:` only those for that receiver.";
    Logged: Driver "logged" [may("…", Special("any", Form::Values), "")] -> "bool",
        "Whether the agent logged exactly these lines since its previous `logged`, or since the start.";
    Draws: Driver "draws" [may("…", Special("float", Form::Values), "")],
        "Fixes the next random draws of the test's own agent. Each is a constant from 0 to 1: how far along the range of `random`, a `deviation` or a row of weights the draw falls.";
    Result: Driver "result" [] -> "result", "`success` or `failure` once a `@run_once` tree has ended or the agent has stopped; else `running`.";
}

impl Builtin {
    /// The node or function of this name.
    pub fn callable(name: &str) -> Option<Builtin> {
        Self::named(name).filter(|builtin| !builtin.info().kind.is_attached())
    }

    pub fn attachment(name: &str) -> Option<Builtin> {
        Self::named(name).filter(|builtin| builtin.info().kind.is_attached())
    }

    /// Whether a test can call it for one of its agents, as in `buddy.active(Fire)`.
    pub fn is_method(self) -> bool {
        matches!(self, Self::Send | Self::Stop | Self::Restart)
            || self.info().kind == Kind::Driver && !matches!(self, Self::Tick | Self::Advance | Self::Draws)
    }

    pub fn of_kind(wanted: impl Fn(Kind) -> bool) -> impl Iterator<Item = Builtin> {
        Self::ALL.iter().copied().filter(move |builtin| wanted(builtin.info().kind))
    }
}

impl std::fmt::Display for Param {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.accepts {
            _ if self.name == "…" => return f.write_str("a, b, …"),
            Mode(words) => return write!(f, "{}: {}", self.name, words.join(" | ")),
            Value(base) => write!(f, "{}: {}", self.name, base.keyword().unwrap_or_default())?,
            Special(text, _) => write!(f, "{}: {text}", self.name)?,
        }
        match self.default {
            None => Ok(()),
            Some("") => f.write_str(" = …"),
            Some(default) => write!(f, " = {default}"),
        }
    }
}

impl Info {
    /// As it is written: with its `@`, if it has one.
    pub fn spelling(&self) -> String {
        format!("{}{}", if self.kind.is_attached() { "@" } else { "" }, self.name)
    }

    pub fn signature(&self) -> String {
        let params: Vec<String> = self.params.iter().map(Param::to_string).collect();
        match (params.is_empty() && self.kind.is_attached(), self.result) {
            (true, _) => self.spelling(),
            (_, "") => format!("{}({})", self.spelling(), params.join(", ")),
            (_, result) => format!("{}({}) -> {result}", self.name, params.join(", ")),
        }
    }
}
