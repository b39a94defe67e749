//! The text of the scripts. The other modules write words and line breaks, and the formatter does the rest.

mod boards;
mod calls;
mod externs;
mod names;
mod text;
mod tree;
mod types;

use ramus_grammar::{FileId, MAX_FILE_SIZE};

use self::boards::Boards;
use self::calls::Calls;
use self::externs::Externs;
use self::names::{Names, without_kind};
use self::types::Types;
use crate::error::{Error, Result};
use crate::model::{KeyKind, Link};
use crate::project::Project;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    OneScript,
    /// A script for each tree and each blackboard, one for the enums and one for the `extern` declarations.
    Folder,
}

pub struct Script {
    /// The name of its file, by which the others import it.
    pub name: String,
    pub text: String,
}

impl Script {
    /// What was not carried over or could not be seen, each with the line of its comment.
    pub fn notes(&self) -> Vec<(usize, String)> {
        text::notes(&self.text)
    }

    fn new(stem: &str, text: &str) -> Result<Self> {
        let text = within_limit(text.into())?;
        let formatted = ramus_grammar::format(&text, &ramus_grammar::parse(FileId(0), &text));
        Ok(Self { name: format!("{stem}.bt"), text: within_limit(formatted.unwrap_or(text))? })
    }
}

fn within_limit(text: String) -> Result<String> {
    match text.len() > MAX_FILE_SIZE {
        true => Err(Error::TooLarge(format!("more than {} MiB of text", MAX_FILE_SIZE >> 20))),
        false => Ok(text),
    }
}

/// The names of the two files that are no asset's, and those that Windows keeps for devices.
const NOT_FILES: &str = "enums externs con prn aux nul com1 com2 com3 com4 com5 com6 com7 com8 com9 \
    lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9";

pub fn write(project: &Project, layout: Layout, builtins: &[&str]) -> Result<Vec<Script>> {
    let (mut types, mut externs, calls) = (Types::default(), Externs::new(builtins), Calls::new(project));
    let boards = Boards::new(project, &mut types);
    let names: Vec<String> = project.trees.iter().map(|tree| externs.names.camel(without_kind(&tree.name))).collect();
    let declare = |types: &mut Types, externs: &mut Externs| {
        let board_texts: Vec<String> =
            (0..project.boards.len()).map(|place| boards.declaration(place, types)).collect();
        let (boards, calls, names) = (&boards, &calls, &names[..]);
        let tree = |tree| {
            tree::Writer { project, boards, calls, names, types, externs, tree, comments: String::new() }.declaration()
        };
        (board_texts, (0..project.trees.len()).map(tree).collect::<Vec<_>>())
    };
    // An enum and an extern are known only from all their uses, so the first writing serves to see those.
    declare(&mut types, &mut externs);
    types.settle();
    externs.settle(&types);
    let (board_texts, tree_texts) = declare(&mut types, &mut externs);
    let (enum_text, extern_text) = (types.declarations(), externs.declarations(&types));
    if layout == Layout::OneScript {
        let parts = [vec![enum_text], board_texts, tree_texts, vec![extern_text]];
        return Ok(vec![Script::new("imported", &parts.concat().join("\n"))?]);
    }

    let mut files = Names::without(&NOT_FILES.split(' ').collect::<Vec<_>>());
    let tree_files: Vec<String> = names.iter().map(|name| files.snake(name)).collect();
    let board_files: Vec<String> = (0..project.boards.len()).map(|place| files.snake(boards.name(place))).collect();
    let script = |stem: &str, imports: Vec<Option<&str>>, text: &str| {
        let imports: String = imports.iter().flatten().map(|stem| format!("import \"{stem}.bt\"\n")).collect();
        Script::new(stem, &format!("{imports}\n{text}"))
    };
    let board_file = |link: &Option<Link>| Link::place(link).map(|place| &*board_files[place]);
    let mut scripts = Vec::new();
    for (place, tree) in project.trees.iter().enumerate() {
        let mut imports = vec![(!externs.is_empty()).then_some("externs"), board_file(&tree.board)];
        imports.extend(calls.callees[place].iter().map(|&callee| Some(&*tree_files[callee])));
        scripts.push(script(&tree_files[place], imports, &tree_texts[place])?);
    }
    for (place, board) in project.boards.iter().enumerate() {
        let has_enum = board.keys.iter().any(|key| matches!(key.kind, KeyKind::Enum(_))) && !enum_text.is_empty();
        let imports = vec![has_enum.then_some("enums"), board_file(&board.parent)];
        scripts.push(script(&board_files[place], imports, &board_texts[place])?);
    }
    if !enum_text.is_empty() {
        scripts.push(script("enums", Vec::new(), &enum_text)?);
    }
    if !externs.is_empty() {
        scripts.push(script("externs", vec![(!enum_text.is_empty()).then_some("enums")], &extern_text)?);
    }
    Ok(scripts)
}
