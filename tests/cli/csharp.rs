//! `ramus build --emit csharp`. `.ci/engine/dotnet` compiles and runs what it writes.

use crate::Project;

#[test]
fn the_examples_bindings_are_current() {
    let project = Project::new(&[("camp.bt", include_str!("../../engines/dotnet/example/camp.bt"))]);
    let built = project.run(&["build", "camp.bt", "--emit", "csharp"]);
    assert!(built.out == include_str!("../../engines/dotnet/example/Camp.cs"), "write Camp.cs anew{}", built.err);
}

#[test]
fn a_scripts_words_stay_text() {
    let script = "/// </summary> & \u{2028}class \u{202e}X\nstruct A { word: name = \"\\\"\u{2028}😀\" }\n";
    let project = Project::new(&[("1 <b>.bt", script)]);
    let out = project.run(&["build", "1 <b>.bt", "--emit", "csharp"]).out;
    assert!(out.contains("/// <summary>&lt;/summary&gt; &amp; class X <c>struct A</c></summary>\n"), "{out}");
    assert!(out.contains(r#"Word = "\"\u2028\ud83d\ude00""#) && !out.contains('\u{2028}'), "{out}");
    assert!(out.contains("Bindings for 1 &lt;b&gt;.bt,") && out.contains("namespace Ramus.Scripts._1B\n"), "{out}");
}

#[test]
fn a_namespace_must_be_legal_and_not_the_packages() {
    let project = Project::new(&[("a.bt", "tree Main { idle() }")]);
    let build = |emit, namespace| project.run(&["build", "a.bt", "--emit", emit, "--namespace", namespace]);
    for good in ["Game.Ai", "RamusGame", "Ramus.Scripts.B"] {
        assert!(build("csharp", good).out.contains(&format!("\nnamespace {good}\n")));
    }
    for bad in ["", "Game.", "1st", "a b", "Game.class", "Ramus", "Ramus.Glue"] {
        assert!(build("csharp", bad).err.contains("as in `Game.Ai`"), "{bad}");
    }
    assert!(build("c", "Game").err.contains("--namespace is for --emit csharp"));
}
