//! Seeded random scripts that use every kind of node, attachment and value, and log what they do.

use fastrand::Rng;

const PRELUDE: &str = r#"
enum Mood { Calm, Wary, Angry }
message Ping
message Hit(force: int, by: entity?, route: list<int, 2> = [])
blackboard Board {
    extern a: bool  b: bool  c: bool  n: int  x: float = 1.5  v: vec3  mood: Mood  word: name  extern target: entity?
    xs: list<int, 3> = [2, 0]
    SHARED alarm: bool
    SHARED tokens: int = 2
}
extern task Job(id: int, word: name, out key: bool)
extern task Aim(at: entity)
extern service Sense(id: int, out x: float)
extern fn weather(at: vec3) -> float

task Work(id: int, ticks: int, ok: bool, linger: int, out key: bool, write: int) {
    var age = 0
    on start {
        log("start", id)
        if write == 1 { key = !key }
        if ticks == 0 { if ok { return success }  return failure }
    }
    on tick {
        log("tick", id, dt)
        age += 1
        if aborting { if age >= linger { return failure } } else if age >= ticks {
            if write == 2 { key = !key }
            if ok { return success }
            return failure
        }
    }
    on message Ping { log("ping", id, aborting)  if write == 0 { return success } }
    on abort {
        log("abort", id)
        age = 0
        if write == 3 { key = !key }
        if linger > 0 { return running }
    }
}

service Stir(id: int, out key: bool, out count: int) {
    var ticks = random(0, 2)
    on enter { log("enter", id) }
    on tick {
        log("serve", id, dt)
        ticks += 1
        if ticks % 2 == 0 { key = !key  count = (count + 1) % 4 }
        if ticks % 5 == 0 { send(Hit(count, by: self, route: [id]), to: self) }
    }
    on message Hit { log("felt", id, force, by, route) }
    on exit { log("exit", id) }
}

fn spin(v: vec3, x: float) -> vec3? {
    if x > 40 { return none }
    return normalize(vec3(v.y + x, v.z - 1, sqrt(v.x))) * (x % 3.7)
}
"#;

const CONDITIONS: &[&str] = &[
    "a",
    "!a",
    "b",
    "!b",
    "c",
    "!c",
    "n < 2",
    "n != 1",
    "a || b",
    "!(b && c)",
    "x > 1.0",
    "alarm",
    "!alarm",
    "target != none",
    "mood != Angry",
    "word != \"halt\"",
    "length(v) < 2",
];
const POLLED: &[&str] = &["random() < 0.6", "now() > 2s || a", "weather(v) > 0.5"];
const WORTHS: &[&str] = &["1", "0.5", "float(n)", "float(2 - n)", "x", "if a { 3 } else { 0 }"];
const TASKS: &[&str] = &[
    "succeed()",
    "fail()",
    "check(b)",
    "wait_for(Ping)",
    "wait_for(Hit(force: out n))",
    "do { send(Hit(n, by: none), to: self) }",
    "do { if xs.len == 3 { xs.remove_at(0) } else { xs.push(n) } }",
    "do { if n == 3 { restart(reset: a) } }",
    "Aim(target)",
    "wait(1s * x, deviation: 150ms)",
    "do { c = !c }",
    "do { alarm = !alarm }",
    "do { if n > 1 { mood = Angry  word = \"halt\" } else { mood = Wary  word = \"go\" } }",
    "do { x = random(-1.0, 3) / (x - 1.5)  v = spin(v, x) ?? -v  log(x, v, int(x), 1s * x, random(1, 6)) }",
];

/// One script, in two forms that must behave alike.
pub struct Script {
    pub inline: String,
    /// With some branches moved into trees of their own.
    pub extracted: String,
}

struct Writer {
    rng: Rng,
    ids: u32,
    trees: String,
    /// Whether the branch being written may claim a token.
    may_claim: bool,
}

pub fn script(seed: u64, shared: bool) -> Script {
    let mut writer = Writer { rng: Rng::with_seed(seed), ids: 0, trees: String::new(), may_claim: shared };
    let services = writer.service() + &writer.service();
    let depth = writer.rng.u32(1..=4);
    let [inline, extracted] = writer.composite(depth, "selector");
    let pace = if writer.chance(0.3) { format!("@steps_per_tick({})", writer.rng.u32(2..5)) } else { String::new() };
    let prelude = PRELUDE.replace("SHARED", if shared { "shared" } else { "" });
    let whole = |trees: &str, top| format!("{prelude}{trees}{pace} tree Main uses Board {{\n{services}{top}}}\n");
    Script { inline: whole("", inline), extracted: whole(&writer.trees, extracted) }
}

impl Writer {
    fn chance(&mut self, chance: f32) -> bool {
        self.rng.f32() < chance
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    fn maybe(&mut self, chance: f32, text: &'static str) -> &'static str {
        if self.chance(chance) { text } else { "" }
    }

    fn id(&mut self) -> u32 {
        self.ids += 1;
        self.ids
    }

    fn time(&mut self, most: u32) -> String {
        format!("{}ms", 100 * self.rng.u32(..=most))
    }

    fn service(&mut self) -> String {
        let (id, key) = (self.id(), self.pick(&["a", "b", "c"]));
        let call =
            if self.chance(0.25) { format!("Sense({id}, out x)") } else { format!("Stir({id}, out {key}, out n)") };
        let options = [", tick_on_search: true", ", restart_timer: true", ", deviation: 100ms"]
            .map(|option| self.maybe(0.2, option));
        format!("@service({call}, interval: {}{})\n", self.time(8), options.concat())
    }

    fn attachments(&mut self, parent: &str) -> String {
        let modes: &[&str] = match parent {
            "selector" => &["none", "self", "lower_priority", "both", "both"],
            "simple_parallel" => &["none"],
            _ => &["none", "self"],
        };
        let mut found = Vec::new();
        for _ in 0..self.rng.usize(..5) / 2 {
            let mode = self.pick(modes);
            found.push(match mode != "none" {
                true if self.chance(0.15) => {
                    format!("@when({}, abort: {mode}, poll: {})", self.pick(POLLED), self.time(3))
                }
                true if self.chance(0.15) => format!("@when({}, abort: {mode}, notify: value)", self.pick(CONDITIONS)),
                _ => format!("@when({}, abort: {mode})", self.pick(CONDITIONS)),
            });
        }
        if self.chance(0.15) {
            let mode = if parent == "selector" { self.maybe(0.6, ", abort: lower_priority") } else { "" };
            let options = [", tag: \"t\"", ", from: success"].map(|option| self.maybe(0.3, option));
            found.push(format!("@cooldown({}{mode}{})", self.time(8), options.concat()));
        }
        if parent == "selector" && self.chance(0.15) {
            let message = self.pick(&["Ping", "Hit, if: force > 1", "Hit(force: out n)"]);
            found.push(format!("@on({message}, keep: {}{})", self.time(5), self.maybe(0.3, ", restart: true")));
        }
        if self.chance(0.08) && std::mem::take(&mut self.may_claim) {
            found.push(format!("@claim(tokens{})", if parent == "selector" { ", abort: lower_priority" } else { "" }));
        }
        if self.chance(0.12) {
            found.push(format!("@time_limit({})", self.time(8)));
        }
        for words in [
            &[
                "@loop(2)",
                "@loop(3, until: success)",
                "@loop(n, until: never)",
                "@loop(while: a)",
                "@each(e in xs)",
                "@each(e in xs, resume: true)",
            ][..],
            &["@force_success", "@force_failure", "@invert"],
        ] {
            let word = self.pick(words);
            found.push(self.maybe(0.12, word).into());
        }
        if self.chance(0.2) {
            found.push(self.service());
        }
        self.rng.shuffle(&mut found);
        found.join(" ")
    }

    fn task(&mut self) -> String {
        let (id, key) = (self.id(), self.pick(&["a", "b", "c", "alarm"]));
        match self.rng.u32(..10) {
            0..3 => self.pick(TASKS).into(),
            3 => format!("wait({})", self.time(9)),
            4 | 5 => format!("Job({id}, word, out {key})"),
            _ => {
                let [ticks, ok, linger, write] = [
                    &["0", "0", "1", "4", "7"][..],
                    &["true", "true", "false"],
                    &["0", "0", "1", "3"],
                    &["0", "1", "2", "3"],
                ]
                .map(|words| self.pick(words));
                format!("Work({id}, {ticks}, {ok}, {linger}, out {key}, {write})")
            }
        }
    }

    fn composite(&mut self, depth: u32, kind: &str) -> [String; 2] {
        let option = match kind {
            "simple_parallel" => self.maybe(0.5, "(finish: delayed)"),
            "parallel" => self.maybe(0.4, "(succeed: any)"),
            "utility_selector" => self.maybe(0.7, "(margin: 0.25)"),
            "uninterruptible" => self.maybe(0.3, "(unless: c)"),
            "sequence" => self.pick(&["", "", "(scoped: true)", "(resume: true)"]),
            "selector" => self.maybe(0.25, "(scoped: true)"),
            _ => "",
        };
        let depths = match kind {
            "simple_parallel" => vec![0, depth - 1],
            "match mood" => vec![depth - 1; 3],
            _ => vec![depth - 1; self.rng.usize(1..=4)],
        };
        let mut children = Vec::new();
        for (position, &depth) in depths.iter().enumerate() {
            let head = match kind {
                "utility_selector" => format!("@score({})", self.pick(WORTHS)),
                "random_selector" | "random_sequence" => format!("@weight({})", self.pick(WORTHS)),
                "match mood" => ["Wary =>", "Angry =>", "else =>"][position].into(),
                "sequence" if position > 0 && position + 1 == depths.len() => self.maybe(0.5, "@finally").into(),
                _ => String::new(),
            };
            children.push(self.branch(depth, kind).map(|form| format!("{head} {form}")));
        }
        [0, 1].map(|form| {
            format!("{kind}{option} {{\n{}}}\n", children.iter().map(|child| &*child[form]).collect::<String>())
        })
    }

    fn branch(&mut self, depth: u32, parent: &str) -> [String; 2] {
        let may_claim = self.may_claim;
        let attachments = self.attachments(parent);
        let kind = match self.rng.u32(..14) {
            0..4 => "",
            4..7 => "selector",
            7..9 => "sequence",
            9..11 => self.pick(&["parallel", "simple_parallel", "race"]),
            11 => "uninterruptible",
            _ => {
                self.pick(&["utility_selector", "utility_selector", "random_selector", "random_sequence", "match mood"])
            }
        };
        let forms = if depth == 0 || kind.is_empty() {
            [(); 2].map({
                let task = self.task();
                move |()| format!("{task}\n")
            })
        } else {
            self.composite(depth, kind)
        };
        self.may_claim = may_claim;
        let [inline, mut extracted] = forms.map(|node| format!("{attachments} {node}"));
        if self.chance(0.25) {
            let id = self.id();
            // The parameters hide two keys, and stand for them.
            self.trees += &format!("tree Part{id}(out b: bool, target: entity?) uses Board {{\n{extracted}}}\n");
            extracted = format!("Part{id}(out b, target)\n");
        }
        [inline, extracted]
    }
}
