//! Keys that nodes use, but that no blackboard at hand has. After this, every key of every node is declared.

use std::collections::HashSet;

use super::Project;
use crate::model::{Board, Key, KeyKind, Link, Object, Reference, Settings, Value};

pub fn add_unknown_keys(project: &mut Project) {
    let mut wanted = Vec::new();
    for (place, tree) in project.trees.iter().enumerate() {
        for object in tree.nodes().flat_map(|node| node.objects()) {
            for (_, value) in &object.settings.0 {
                if let Value::Key(name, kind) = value
                    && Key::identity(name) != Key::SELF
                {
                    wanted.push((place, name.clone(), kind.clone().or_else(|| kind_for(object))));
                }
            }
        }
    }
    // A use that tells the kind goes before one that does not.
    wanted.sort_by_key(|(_, _, kind)| kind.is_none());
    let boards = project.boards.iter().enumerate();
    let mut known: HashSet<(usize, String)> =
        boards.flat_map(|(place, board)| board.keys.iter().map(move |key| (place, Key::identity(&key.name)))).collect();
    for (place, name, kind) in wanted {
        let own = board_of(project, place);
        if project.lineage(own).any(|board| known.contains(&(board, Key::identity(&name)))) {
            continue;
        }
        let home = project.lineage(own).find(|&board| project.boards[board].missing.is_some()).unwrap_or(own);
        known.insert((home, Key::identity(&name)));
        project.boards[home].keys.push(Key {
            name,
            kind: kind.unwrap_or(KeyKind::Object),
            description: None,
            category: None,
            is_synced: false,
            settings: Settings::default(),
            is_guessed: true,
        });
    }
}

fn board_of(project: &mut Project, tree: usize) -> usize {
    let tree = &mut project.trees[tree];
    Link::place(&tree.board).unwrap_or_else(|| {
        let missing = Some(format!("{} names no blackboard", tree.name));
        tree.board = Some(Link { to: Reference::default(), found: Ok(project.boards.len()) });
        project.boards.push(Board { name: tree.name.clone(), missing, ..Board::default() });
        project.boards.len() - 1
    })
}

/// What a built-in node tells of the kind of its key.
fn kind_for(object: &Object) -> Option<KeyKind> {
    let has = |name| object.settings.get(name).is_some();
    let description = object.settings.get("CachedDescription").map(Value::to_string).unwrap_or_default();
    match object.builtin() {
        "BTTask_WaitBlackboardTime" => Some(KeyKind::Float),
        "BTDecorator_Blackboard" | "BTDecorator_ConditionalLoop" => match () {
            () if description.ends_with(" Set\"") => None,
            () if has("StringValue") || description.ends_with("]\"") => Some(KeyKind::Name),
            () if has("FloatValue") || description.ends_with(".000000\"") => Some(KeyKind::Float),
            () if has("IntValue") || has("ArithmeticOperation") || description.contains(" Is ") => Some(KeyKind::Int),
            () => None,
        },
        class => KeyKind::named(class.strip_prefix("BTTask_SetKeyValue")?),
    }
}
