//! What the language's own words mean. Built-in nodes and functions have their docs in the compiler's table.

pub type Words = &'static [(&'static str, &'static str)];

pub const DECLARATIONS: Words = &[
    ("tree", "A behaviour tree: one top node, over the keys of the blackboard that it `uses`."),
    ("blackboard", "The keys that an agent remembers, and that conditions observe."),
    ("extern", "The game provides it: the code of a task, service or function, or the value of a key."),
    ("task", "A leaf of a tree, with the hooks `on start`, `on tick`, `on message` and `on abort`."),
    (
        "service",
        "Work that is repeated while a branch is active, with the hooks `on enter`, `on tick`, `on message` and `on exit`.",
    ),
    ("fn", "A function. It sees its parameters and constants, never the blackboard."),
    ("const", "A value that is known when the script is compiled."),
    ("enum", "A type with a fixed list of values."),
    ("struct", "A type with named fields. Calling its name makes a value."),
    ("message", "An event, with any parameters. It reaches an agent's `@on`s, then its services, then its tasks."),
    ("import", "Makes the declarations of another script visible. The path starts at this file's folder."),
    ("test", "Drives agents in game time. `ramus test` runs it."),
    ("setup", "Statements that tests share. They call it by its name."),
    ("verify", "Claims about a tree, which `ramus verify` checks against all that the game can do."),
    ("mock", "Stands in for an `extern` in `ramus run`, `ramus test` and `ramus verify`."),
];

pub const CLAIMS: Words = &[
    (
        "vary",
        "`vary health in [0, 100]` gives the values that the game tries for a key, an extern function or a message's parameter. `vary MoveTo` sets the file's mock of an extern aside.",
    ),
    ("always", "A condition that must hold after every tick."),
    (
        "whenever",
        "`whenever a expect b within t`: once `a` turns true, `b` must hold within that time, unless `a` turns false first.",
    ),
];

pub const TYPES: Words = &[
    ("bool", "`true` or `false`."),
    ("int", "A whole number of 32 bits, which wraps."),
    ("float", "An IEEE number of 32 bits."),
    ("duration", "A time in whole nanoseconds, written as `250ms`, `0.5s` or `2min`."),
    ("vec3", "Three floats: `.x`, `.y` and `.z`."),
    ("name", "An interned string."),
    ("entity", "The game's handle for something in its world. A key needs `entity?`."),
    ("list", "`list<T, N>` holds up to N values of type `T`. N is a constant from 1 to 256."),
];

pub const NODE: Words =
    &[("node", "A child of the call, which the tree runs as `name()`. Only a tree's parameter can be one.")];

pub const LIST_FIELDS: Words = &[("len", "How many values the list holds.")];

pub const LIST_METHODS: Words = &[
    ("push", "Adds a value to the end. On a full list it changes nothing."),
    ("remove", "Takes out the first element that equals the value, if there is one."),
    ("remove_at", "Takes out the element at an index, if there is one."),
    ("clear", "Empties the list."),
];

pub const TASK_HOOKS: Words = &[
    ("start", "Runs when the task starts. It may return `success`, `failure` or `running`."),
    ("tick", "Runs in each tick while the task is running or aborting. It sees `dt` and `aborting`."),
    (
        "message",
        "Runs when this message arrives while the task is running or aborting. It sees the message's parameters.",
    ),
    (
        "abort",
        "Runs when the task is aborted. After `return running`, the tree waits until a later hook returns a result.",
    ),
];

pub const SERVICE_HOOKS: Words = &[
    ("enter", "Runs when the service starts."),
    ("tick", "Runs at each interval. It sees `dt`."),
    ("message", "Runs when this message arrives while the service is running. It sees the message's parameters."),
    ("exit", "Runs when the service stops."),
];

pub const ABORT_MODES: Words = &[
    ("none", "Aborts nothing: it is tested only when a search reaches the branch."),
    ("self", "Leaves its own branch when the condition turns false."),
    ("lower_priority", "Takes over from later branches when it begins to pass."),
    (
        "both",
        "Leaves its own branch when the condition turns false, and takes over from later ones when it turns true.",
    ),
];

pub const OTHERS: Words = &[
    ("do", "An instant task that reads and writes keys directly. It succeeds unless it returns `failure`."),
    ("self", "The agent's own entity."),
    ("squad", "The other agents of this agent's squad."),
    ("dt", "The game time since the last tick of this task or service."),
    ("aborting", "Whether the task has been aborted, and the tree is waiting for it to finish."),
    ("shared", "The key has one value for all agents of a crowd."),
    ("out", "The parameter stands for a key, which is read and written at once."),
    ("uses", "The blackboard whose keys the tree sees."),
    ("var", "A variable that keeps its value between hooks, between the runs of a tree, or for the whole of a test."),
    ("let", "In a block, a variable. In a blackboard, a derived key, which stands for its expression."),
    ("in", "`x in xs` is true if an element equals `x`. In a `for` or a query it names each element."),
    (
        "match",
        "Chooses by the variant of an enum. It must cover every case. As a node it is a state machine: when another arm fits, that aborts the running one and takes over.",
    ),
    ("agent", "`agent name = Tree(args)` adds an agent to the test's squad. `name.key` and `name.active(…)` reach it."),
    ("expect", "Fails the test unless the condition is true. In a `whenever`, it leads what must follow."),
    ("within", "How long a `whenever` may wait."),
];

pub fn meaning(tables: &[Words], word: &str) -> Option<&'static str> {
    tables.iter().copied().flatten().find(|(known, _)| *known == word).map(|(_, meaning)| *meaning)
}
