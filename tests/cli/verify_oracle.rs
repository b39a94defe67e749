//! `ramus verify` against brute force on a real crowd. Small trees are given claims, of which some are false. All that
//! brute force breaks, `verify` must find; and what it finds must fail as a test.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use ramus::*;

use crate::verify::findings;

const TASKS: u32 = 4;
/// The game's choices before one tick: the key, what becomes of the extern tasks, and a message.
const WAYS: u32 = 2 * 3 * 2;

fn pick(rng: &mut Rng, words: &[&'static str]) -> &'static str {
    words[rng.usize(..words.len())]
}

fn branch(rng: &mut Rng, tasks: std::ops::Range<u32>, parent: &str) -> String {
    let mode = pick(rng, if parent == "selector" { &["both", "lower_priority", "self"] } else { &["self", "none"] });
    let guard = match rng.u32(..9) {
        0..3 => format!("@when({}, abort: {mode})", pick(rng, &["a", "!a", "b", "a != b"])),
        3 => format!("@cooldown(0.6s{})", if parent == "selector" { ", abort: lower_priority" } else { "" }),
        4 => pick(rng, &["@time_limit(0.4s)", "@loop(2)", "@service(Flip(out b), interval: 0.3s)"]).into(),
        5 if parent == "selector" => "@on(Ping, keep: 0.2s)".into(),
        _ => String::new(),
    };
    if tasks.len() == 1 {
        let task = pick(rng, &["Job()", "Job()", "wait(0.5s, deviation: 0.1s)", "wait_for(Ping)", "Slow()"]);
        return format!("{guard} {task} \"{}\"\n", tasks.start);
    }
    let kinds = ["selector", "selector", "selector", "sequence", "parallel", "random_selector", "uninterruptible"];
    let (kind, middle) = (pick(rng, &kinds), rng.u32(tasks.start + 1..tasks.end));
    format!("{guard} {kind} {{\n{}{}}}\n", branch(rng, tasks.start..middle, kind), branch(rng, middle..tasks.end, kind))
}

/// The claims come first, so that the line of each tells its number.
fn script(seed: u64) -> String {
    let claims = (0..TASKS).map(|task| {
        let next = (task + 1) % TASKS;
        format!(
            "always !(active(\"{task}\") && a)\nalways !(active(\"{task}\") && (b || active(\"{next}\")))\n\
            whenever active(\"{task}\") expect a within 0.5s\n"
        )
    });
    format!(
        "verify \"planted\" for Main {{\n{}}}\nmessage Ping\nblackboard B {{ extern a: bool  b: bool }}\nextern task Job()\n\
        service Flip(out b: bool) {{ on tick {{ b = !b }} }}\n\
        task Slow() {{ var done = now() + 0.3s  on tick {{ if now() >= done {{ return success }} }}  on abort {{ return running }} }}\n\
        tree Main uses B {{\n{}}}\n",
        claims.collect::<String>(),
        branch(&mut Rng::with_seed(seed), 0..TASKS, "")
    )
}

struct Jobs(Vec<TaskHandle>);

impl DynamicHost for Jobs {
    fn task(&mut self, call: &Call, task: &Task) -> Status {
        self.0.push(task.handle());
        if call.hook() == Hook::Abort { Status::Failure } else { Status::Waiting }
    }
}

/// Plays one game, and notes the claims that it breaks.
fn play(crowd: &mut Crowd, ways: impl Iterator<Item = u32>, broken: &mut BTreeSet<u64>) {
    let (agent, mut jobs, mut waits) =
        (crowd.spawn(Entity(0), &[]).unwrap(), Jobs(Vec::new()), [Some(0); TASKS as usize]);
    for way in ways {
        let a = way % 2 == 1;
        crowd.set_by_name(agent, "a", &Value::Bool(a)).unwrap();
        if let Some(&outcome) = [Outcome::Success, Outcome::Failure].get((way / 2 % 3).wrapping_sub(1) as usize) {
            jobs.0.drain(..).for_each(|job| _ = crowd.finish(job, outcome));
        }
        (way >= 6).then(|| crowd.send_by_name(agent, "Ping").unwrap());
        crowd.tick(&mut jobs, Duration::from_millis(100));
        let (path, b) =
            (crowd.active_path(agent).unwrap(), crowd.get_by_name(agent, "b").unwrap() == Value::Bool(true));
        let active = |task: u32| path.iter().any(|node| node.label() == Some(&(task % TASKS).to_string()));
        for (task, wait) in (0..).zip(&mut waits) {
            *wait = if active(task) { wait.filter(|_| !a).map(|ticks| ticks + 1) } else { Some(0) };
            let claims = [active(task) && a, active(task) && (b || active(task + 1)), *wait == Some(6)];
            broken.extend((0..).zip(claims).filter(|claim| claim.1).map(|(claim, _)| 3 * u64::from(task) + claim));
        }
    }
    crowd.remove(&mut jobs, agent).unwrap();
}

#[test]
fn it_finds_all_that_brute_force_does() {
    let (mut held, mut failed) = (0, 0);
    for seed in 0..std::env::var("SEEDS").map_or(8, |count| count.parse().unwrap()) {
        let (script, mut rng, mut broken) = (script(seed), Rng::with_seed(seed), BTreeSet::new());
        let program = Compiler::new().engine(Engine::Interpreter).compile(&[("main.bt", &*script)][..], "main.bt");
        let mut crowd = program.unwrap().crowd("Main").unwrap();
        for game in 0..WAYS.pow(3) {
            play(&mut crowd, (0..3).map(|tick| game / WAYS.pow(tick) % WAYS), &mut broken);
        }
        for calm in (1..8).cycle().take(100) {
            let next = |way: &u32| Some(if rng.u32(..calm) == 0 { rng.u32(..WAYS) } else { way % 2 });
            play(&mut crowd, std::iter::successors(Some(0), next).take(50), &mut broken);
        }
        let (found, run) = findings(&script, "--states 1000000 --engine interp");
        let claims = found.iter().filter(|finding| finding["code"] == "E0401");
        let claims: BTreeSet<u64> = claims.map(|finding| finding["line"].as_u64().unwrap() - 2).collect();
        assert!(
            !run.err.contains("not all") && claims.is_superset(&broken),
            "{script}\n{broken:?} {claims:?}\n{}",
            run.err
        );
        (held, failed) = (held + 3 * TASKS as usize - claims.len(), failed + broken.len());
    }
    assert!(held > 8 && failed > 8, "the claims are too alike: {held} held and {failed} failed");
}
