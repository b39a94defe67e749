//! Structs, lists, queries and maths against plain Rust, since both engines share every mistake in lowering.

use std::path::Path;
use std::time::Duration;

use ramus::{Crowd, Engine, Entity, Value};
use ramus_compiler::{Analysis, Subject};
use ramus_runtime::engine::image::{Code, Image};

use crate::game::compile;
use crate::seeds;

const ENGINES: [Engine; 2] = [Engine::Jit, Engine::Interpreter];

/// One tick runs the `do`, and the next ends the pass.
fn pass(crowd: &mut Crowd) {
    (0..2).for_each(|_| crowd.tick(&mut (), Duration::from_millis(100)));
}

fn lists(capacity: usize) -> String {
    format!(
        "struct P {{ a: int, b: bool }}
         blackboard B {{ op: int  i: int  v: int  xs: list<P, {capacity}>  sum: int  n: int  top: P?  at: P?  has: bool }}
         tree Main uses B {{ do {{
             let p = P(a: v, b: v % 2 == 0)
             if op < 3 {{ xs.push(p) }} else if op == 3 {{ xs.remove(p) }} else if op == 4 {{ xs.remove_at(i) }}
             else if op == 5 {{ xs[i].a = v }} else if op == 6 {{ xs[i] = p }} else if i == 0 {{ xs.clear() }}
             sum = 0
             for k, x in xs {{ sum += (k + 1) * x.a }}
             n = count(x in xs, x.a > v)
             top = best(x in xs, x.a, if: x.b)
             at = xs[i]
             has = p in xs
         }} }}"
    )
}

#[test]
fn a_list_behaves_as_a_bounded_vec() {
    for (seed, engine) in seeds(6).flat_map(|seed| ENGINES.map(|engine| (seed, engine))) {
        let (mut rng, capacity, mut xs) = (fastrand::Rng::with_seed(seed), 1 + seed as usize % 8, Vec::new());
        let mut crowd = compile(&lists(capacity), engine).crowd("Main").unwrap();
        let agent = crowd.spawn(Entity(0), &[]).unwrap();
        for step in 0..200 {
            let (op, i, v) = (rng.i32(0..8), rng.i32(-1..=capacity as i32), rng.i32(-2..3));
            for (key, value) in [("op", op), ("i", i), ("v", v)] {
                crowd.set_by_name(agent, key, &Value::Int(value)).unwrap();
            }
            pass(&mut crowd);
            let (p, i) = ((v, v % 2 == 0), i as usize);
            match op {
                0..3 if xs.len() < capacity => xs.push(p),
                3 => _ = xs.iter().position(|&x| x == p).map(|at| xs.remove(at)),
                4 if i < xs.len() => _ = xs.remove(i),
                5 if i < xs.len() => xs[i].0 = v,
                6 if i < xs.len() => xs[i] = p,
                7 if i == 0 => xs.clear(),
                _ => {}
            }
            let show = |p: Option<&(i32, bool)>| p.map_or("none".into(), |(a, b)| format!("P(a: {a}, b: {b})"));
            let expected = [
                format!("[{}]", xs.iter().map(Some).map(show).collect::<Vec<_>>().join(", ")),
                (1..).zip(&xs).map(|(k, x)| k * x.0).sum::<i32>().to_string(),
                xs.iter().filter(|x| x.0 > v).count().to_string(),
                show(xs.iter().filter(|x| x.1).min_by_key(|x| -x.0)),
                show(xs.get(i)),
                xs.contains(&p).to_string(),
            ];
            let found =
                ["xs", "sum", "n", "top", "at", "has"].map(|key| crowd.get_by_name(agent, key).unwrap().to_string());
            assert_eq!(found, expected, "seed {seed}, step {step}");
        }
    }
}

#[test]
fn maths_is_within_a_rounding_of_doubles() {
    let text = "blackboard B { x: float  y: float  r: list<float, 8> } tree Main uses B { do {
        r = [ceil(x), round(x), exp(x), sin(x), cos(x), atan2(y, x), pow(abs(x), y), lerp(x, y, 0.25)] } }";
    for engine in ENGINES {
        let mut crowd = compile(text, engine).crowd("Main").unwrap();
        let agent = crowd.spawn(Entity(0), &[]).unwrap();
        for seed in seeds(500) {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (x, y) = (rng.f32() * 100.0 - 50.0, rng.f32() * 10.0 - 5.0);
            [("x", x), ("y", y)]
                .iter()
                .for_each(|(key, value)| crowd.set_by_name(agent, key, &Value::Float(*value)).unwrap());
            pass(&mut crowd);
            let (x, y) = (f64::from(x), f64::from(y));
            let expected =
                [x.ceil(), x.round(), x.exp(), x.sin(), x.cos(), y.atan2(x), x.abs().powf(y), x + (y - x) / 4.0];
            let Ok(Value::List(found)) = crowd.get_by_name(agent, "r") else { panic!("`r` is a list") };
            let is_near = |(at, exact): (usize, f64)| matches!(found[at], Value::Float(got) if (f64::from(got) - exact).abs() <= exact.abs() * f64::from(f32::EPSILON));
            assert!(expected.into_iter().enumerate().all(is_near), "seed {seed}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn code_does_not_grow_with_a_capacity() {
    let size = |capacity| {
        let analysis = Analysis::without_lints(&[("main.bt", lists(capacity))][..], Path::new("main.bt")).unwrap();
        let module = analysis.plan(Subject::Game(analysis.tree("Main").unwrap())).lower(false);
        module.functions.iter().map(|function| function.insts().count()).sum::<usize>()
    };
    assert_eq!(size(256), size(16));
}

#[test]
fn the_engines_are_safe_and_agree_on_any_bytes_in_keys() {
    let analysis = Analysis::without_lints(&[("main.bt", lists(5))][..], Path::new("main.bt")).unwrap();
    let plan = analysis.plan(Subject::Game(analysis.tree("Main").unwrap()));
    for seed in seeds(16) {
        let (mut schema, mut rng) = (plan.schema(&analysis.files), fastrand::Rng::with_seed(seed));
        for key in &schema.keys {
            rng.fill(&mut schema.state[key.offset as usize..][..key.ty.size() as usize]);
        }
        let [jit, interpreter] = ENGINES.map(|engine| {
            let module = plan.lower(false);
            let build = move |_| match engine {
                Engine::Jit => ramus_compiler::native::jit(&module).map(|(code, _)| code),
                _ => Ok(Code::interpreted(&module)),
            };
            let mut crowd = Crowd::from_image(Image::new(schema.clone(), build).into()).unwrap();
            let agent = crowd.spawn(Entity(0), &[]).unwrap();
            for (key, value) in [("op", seed % 8), ("i", seed % 7)] {
                crowd.set_by_name(agent, key, &Value::Int(value as i32)).unwrap();
            }
            pass(&mut crowd);
            ["xs", "sum", "n", "top", "at", "has"].map(|key| crowd.get_by_name(agent, key).unwrap())
        });
        assert_eq!(jit, interpreter, "seed {seed}");
    }
}

#[test]
fn data_past_a_limit_is_refused_by_name() {
    let nested: String = (0..40).map(|n| format!("struct S{n} {{ a: S{} }}\n", n + 1)).collect();
    let keys: String = (0..300).map(|n| format!("k{n}: list<list<int, 60>, 256>\n")).collect();
    for (text, limit) in [
        ("blackboard B { k: list<list<int, 256>, 256> }".into(), "65,536"),
        (nested + "struct S40 { a: int }", "32 structs and lists"),
        (format!("blackboard B {{ {keys} }} tree T uses B {{ idle() }}"), "16 MiB"),
    ] {
        let error = ramus::compile_str(&text).err().unwrap().to_string();
        assert!(error.contains(limit), "{error}");
    }
}
