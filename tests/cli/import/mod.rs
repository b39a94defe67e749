//! `ramus import`, on assets that the tests build. `BLESS=1` writes `guards.bt` anew.

mod asset;
mod nodes;
mod random;

use asset::{Object, P, VERSIONS, object};
use nodes::*;

use crate::Project;

fn content(assets: &[(&str, Object)], version: i32) -> Project {
    let project = Project::new(&[]);
    for (path, asset) in assets {
        project.write(&format!("Content/{path}.uasset"), asset.package(path.rsplit('/').next().unwrap(), version));
    }
    project
}

fn passes(project: &Project, path: &str) {
    for command in [&["check", path][..], &["fmt", "--check", path]] {
        let run = project.run(command);
        assert_eq!(run.status, 0, "{}{}", run.out, run.err);
    }
}

#[test]
fn every_version_gives_the_same_script_from_one_tree_and_all_that_it_names() {
    let golden = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cli/import/guards.bt");
    for version in VERSIONS {
        let run = content(&guards(version), version).run(&["import", "Content/AI/BT_Guard.uasset"]);
        assert_eq!(run.status, 0, "{version}: {}", run.err);
        if version == VERSIONS[0] && std::env::var_os("BLESS").is_some() {
            std::fs::write(golden, &run.out).unwrap();
        }
        assert_eq!(run.out, std::fs::read_to_string(golden).unwrap(), "{version}");
    }
}

#[test]
fn a_folder_gives_a_script_for_each_asset_with_unreals_indices() {
    let project = content(&guards(1012), 1012);
    assert_eq!(project.run(&["import", "Content", "-o", "ai"]).status, 0);
    let mut names: Vec<_> = project.path("ai").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["base_blackboard.bt", "enums.bt", "externs.bt", "guard.bt", "guard_blackboard.bt", "patrol.bt"]);
    passes(&project, "ai");
    let outline = project.run(&["tree", "ai/guard.bt", "--tree", "Guard"]).out;
    let index = |text| outline.lines().find(|line| line.contains(text)).unwrap().split(' ').next().unwrap();
    // Unreal numbers each test of a Composite decorator, and a subtree from 0 again.
    assert_eq!(
        ["Look", "Run home", "\"Attack\"", "simple_parallel", "Patrol", "fail"].map(index),
        ["1", "5", "7", "11", "18", "18/4"]
    );
}

#[test]
fn each_line_of_the_summary_is_a_comment_at_its_place() {
    let project = content(&guards(522)[..1], 522);
    let run = project.run(&["import", "Content", "-o", "all.bt"]);
    passes(&project, "all.bt");
    let script = project.read("all.bt");
    let notes: Vec<_> = run.err.lines().filter_map(|line| line.strip_prefix("all.bt:")?.split_once(": ")).collect();
    assert_eq!(notes.len(), script.matches("TODO(import)").count());
    for (line, note) in &notes {
        let comment = script.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap();
        assert!(note.starts_with(comment.trim().strip_prefix("// TODO(import): ").unwrap()), "{note}");
    }
    for words in
        ["/Game/AI/BB_Guard was not found", "the tree /Game/AI/Shared/BT_Patrol", "no asset shows them", "if it writes"]
    {
        assert!(notes.iter().any(|(_, note)| note.contains(words)), "{words}: {}", run.err);
    }
}

#[test]
fn an_assets_words_stay_text() {
    let words = "\"}\r\ntree Evil { stop() }\u{2028}\u{1b}[2J // ramus: allow(W0201)";
    let task = object("BTTask_Wait").with("NodeName", P::Str(words.into())).with(words, P::Str(words.into()));
    let project = content(&[("T", tree("/Game/B", composite("Sequence", vec![plain(task.comment(words))])))], 1018);
    let run = project.run(&["import", "Content", "-o", "t.bt"]);
    assert!(!run.err.contains('\u{1b}') && !project.read("t.bt").contains(['\u{1b}', '\u{2028}', '\r']));
    passes(&project, "t.bt");
    assert!(project.run(&["tree", "t.bt", "--tree", "Evil"]).err.contains("no tree"));
    assert!(project.run(&["tree", "t.bt", "--format", "json"]).out.contains(&serde_json::json!(words).to_string()));
}

#[test]
fn what_cannot_be_read_is_told_why() {
    let good = guards(1012)[0].1.package("BT_Guard", 1012);
    let changed = |at: usize, number: i32| [&good[..at], &number.to_le_bytes(), &good[at + 4..]].concat();
    let inside_itself = composite("Sequence", vec![fields("BTCompositeChild", vec![("ChildComposite", P::Index(2))])]);
    let cases = [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n".to_vec(), "is a Git LFS pointer"),
        (changed(61, 0x200), "is cooked"),
        (changed(16, 1019), "is too new: its format, 1019"),
        (guards(400)[0].1.package("BT_Guard", 400), "is too old"),
        (guards(1012)[5].1.package("T_Brick", 1012), "is another kind of asset (Texture2D)"),
        (good[..good.len() / 2].to_vec(), "is damaged"),
        (changed(65, i32::MAX), "is damaged: it ends too soon for a table of 2147483647"),
        (tree("/Game/B", inside_itself).package("T", 1012), "is inside itself"),
        (Vec::new(), "is not an asset"),
    ];
    for (bytes, words) in cases {
        let project = Project::new(&[]);
        project.write("a.uasset", bytes);
        let run = project.run(&["import", "a.uasset", "-o", "a.bt"]);
        assert!(run.status == 2 && run.err.contains(words) && run.err.contains("a.uasset"), "{words}: {}", run.err);
        assert!(!project.path("a.bt").exists());
    }
}

#[test]
fn a_damaged_file_in_a_folder_is_reported_and_the_rest_is_imported() {
    let project = content(&guards(1009), 1009);
    project.write("Content/AI/BT_Lost.uasset", "version https://git-lfs.github.com/spec/v1\n");
    let run = project.run(&["import", "Content", "-o", "all.bt"]);
    assert!(
        run.status == 2 && run.err.contains("BT_Lost.uasset is a Git LFS") && !run.err.contains("T_Brick"),
        "{}",
        run.err
    );
    assert!(project.read("all.bt").contains("tree Guard"));
    assert!(project.run(&["import", "Content/Art"]).err.contains("there is no Behavior Tree or Blackboard in"));
}

#[test]
fn nothing_is_overwritten_without_force() {
    let project = content(&guards(1009), 1009);
    project.write("ai/patrol.bt", "// mine");
    let run = project.run(&["import", "Content", "-o", "ai"]);
    assert!(run.status == 2 && run.err.contains("patrol.bt already exists"), "{}", run.err);
    assert!(project.read("ai/patrol.bt") == "// mine" && !project.path("ai/guard.bt").exists());
    assert_eq!(project.run(&["import", "Content", "-o", "ai", "--force"]).status, 0);
    assert!(project.read("ai/patrol.bt").contains("tree Patrol"));
    project.write("notes.txt", "mine");
    let run = project.run(&["import", "Content", "-o", "notes.txt", "--force"]);
    assert!(run.status == 2 && run.err.contains("notes.txt is a file; -o takes a folder"), "{}", run.err);
    assert_eq!(project.read("notes.txt"), "mine");
}
