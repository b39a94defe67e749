//! `ramus tree --format svg`, read back as XML.

use std::collections::HashMap;
use std::path::Path;

use crate::Project;

#[derive(Debug)]
struct Card {
    left: i64,
    top: i64,
    right: i64,
    bottom: i64,
    texts: Vec<String>,
}

/// The cards of a script's picture, by the position of their parts.
fn cards(script: &str) -> HashMap<usize, Card> {
    let run = Project::new(&[("a.bt", script)]).run(&["tree", "a.bt", "--format", "svg"]);
    assert_eq!((run.status, &*run.err), (0, ""));
    let picture = roxmltree::Document::parse(&run.out).unwrap();
    let number = |node: roxmltree::Node, name| node.attribute(name).unwrap().parse::<i64>().unwrap();
    let card = |group: roxmltree::Node| {
        let place = group.attribute("transform").unwrap().trim_matches(|c: char| !c.is_ascii_digit() && c != '-');
        let [left, top] = [0, 1].map(|axis| place.split(' ').nth(axis).unwrap().parse::<i64>().unwrap());
        let frame = group.children().find(|node| node.has_tag_name("rect")).unwrap();
        let (right, bottom) = (left + number(frame, "width"), top + number(frame, "height"));
        let page = picture.root_element();
        assert!(left > 0 && top > 0 && right < number(page, "width") && bottom < number(page, "height"));
        let texts = group.children().filter(|node| node.has_tag_name("text"));
        let texts = texts.map(|node| node.text().unwrap().to_owned()).collect();
        (number(group, "data-part") as usize, Card { left, top, right, bottom, texts })
    };
    picture.descendants().filter(|node| node.has_tag_name("g") && node.has_attribute("data-part")).map(card).collect()
}

#[test]
fn the_picture_in_the_manual_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let script = std::fs::read_to_string(root.join("examples/minion.bt")).unwrap();
    let picture = Project::new(&[("minion.bt", &script)]).run(&["tree", "minion.bt", "--format", "svg"]).out;
    let path = root.join("docs/images/minion.svg");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, &picture).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == picture, "the picture is stale; run this test with BLESS=1");
}

#[test]
fn decorators_stand_above_their_node_and_services_below() {
    let cards = cards("extern service Look() tree T { sequence { @service(Look()) @invert @loop(2) wait(1s) } }");
    let stack = [1, 2, 4, 3].map(|part| &cards[&part]);
    assert_eq!(
        stack.map(|card| card.texts.join("|")),
        ["@invert|1", "@loop|2|2", "wait|1s|4", "@service|Look()|3"],
        "each has its name, its arguments and its index"
    );
    assert!(stack.is_sorted_by(|a, b| a.bottom <= b.top && (a.left, a.right) == (b.left, b.right)));
}

#[test]
fn a_large_tree_has_no_overlap_and_keeps_its_order() {
    // Uneven in depth and in width. Each node's part is numbered as it is written.
    fn grow(depth: usize, families: &mut Vec<Vec<usize>>) -> String {
        let id = families.len();
        families.push(Vec::new());
        if depth == 0 || id % 7 == 3 {
            return format!("idle() \"{}\"\n", "巡逻 x".repeat(1 + id % 11));
        }
        let children = (0..2 + id % 3).map(|_| {
            let child = families.len();
            families[id].push(child);
            grow(depth - 1, families)
        });
        format!("selector {{ {} }}\n", children.collect::<String>())
    }
    let mut families = Vec::new();
    let cards = cards(&format!("tree T {{ {} }}", grow(6, &mut families)));
    assert!(cards.len() == families.len() && cards.len() >= 200, "{}", cards.len());
    for (id, a) in &cards {
        for (_, b) in cards.iter().filter(|(other, _)| *other != id) {
            assert!(a.right < b.left || b.right < a.left || a.bottom < b.top || b.bottom < a.top, "{a:?} {b:?}");
        }
        let children: Vec<_> = families[*id].iter().map(|child| &cards[child]).collect();
        assert!(children.is_sorted_by(|b, c| b.right < c.left && b.top == c.top && a.bottom < b.top));
        if let [first, .., last] = children[..] {
            assert!((first.left + first.right + last.left + last.right - 2 * (a.left + a.right)).abs() <= 2);
        }
    }
}

#[test]
fn labels_stay_text_and_chinese_gets_room() {
    let cards = cards(
        r#"tree T { selector {
            idle() "</text><script>&amp;\u{1}"
            idle() "\u{ffff}"
            idle() "abcdefghijkl"
            idle() "发现敌人以后立刻追击目标"
            idle() "发现敌人以后立刻追击目标直到进入攻击范围"
        } }"#,
    );
    assert_eq!(cards[&1].texts[1], r#""</text><script>&amp;\u{1}""#);
    assert_eq!(cards[&2].texts[1], r#""\u{ffff}""#);
    let width = |part| cards[&part].right - cards[&part].left;
    assert!(width(4) >= width(3) + 12 * 6, "twelve characters, each twice as wide");
    assert_eq!(cards[&5].texts[1..3], ["\"发现敌人以后立刻追击目标直", "到进入攻击范围\""]);
}

#[test]
fn a_very_long_text_is_cut_short_wherever_calls_repeat_it() {
    let (label, name) = ("标 ".repeat(25_000), "N".repeat(100_000));
    let calls: String = (0..3).map(|n| format!("tree T{n} {{ sequence {{ T{0}() T{0}() }} }}\n", n + 1)).collect();
    let script = format!("{calls}extern task {name}() tree T3 {{ sequence \"{label}\" {{ {name}() }} }}");
    let project = Project::new(&[("a.bt", &script)]);
    for format in ["svg", "dot", "text"] {
        let run = project.run(&["tree", "a.bt", "--format", format]);
        assert!(run.status == 0 && run.out.len() < 100_000, "{format}: {} bytes", run.out.len());
        assert!(run.out.contains("标 标") && run.out.contains("N…"), "{format}");
    }
}
