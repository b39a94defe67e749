//! The editor's drawing of a tree, which is saved beside the nodes that run and alone has the comments.

use std::collections::HashMap;

use super::at_most;
use crate::error::Result;
use crate::package::{ExportId, Package};

#[derive(Default)]
pub struct Graph {
    /// By the node that runs. The tree takes out those that it reaches.
    drawn: HashMap<ExportId, Drawn>,
    frames: Vec<Frame>,
    /// Comments that belong to no node.
    loose: Vec<String>,
}

struct Drawn {
    /// Decorators and services have none of their own.
    position: Option<[i64; 2]>,
    comments: Vec<String>,
}

/// A comment that is drawn around nodes.
struct Frame {
    corner: [i64; 2],
    size: [i64; 2],
    text: String,
}

impl Graph {
    pub fn read(package: &Package) -> Result<Self> {
        let mut graph = Self::default();
        // A Composite decorator runs as no node, so what is written on it goes to the node that it stands on.
        let (mut composites, mut owners) = (Vec::new(), HashMap::new());
        for id in package.exports() {
            let class = package.class(id)?;
            if !class.package.starts_with("/Script/") || !class.name.contains("GraphNode") {
                continue;
            }
            let mut node = package.properties(id)?;
            // A copy of a decorator of a subtree.
            if node.flag("bInjectedNode") {
                continue;
            }
            let corner = ["NodePosX", "NodePosY"].map(|name| node.int(name).unwrap_or(0));
            let comments = Vec::from_iter(node.text("CompositeName").into_iter().chain(node.text("NodeComment")));
            if let Some(instance) = node.export("NodeInstance")? {
                let is_attached = class.name.ends_with("Decorator") || class.name.ends_with("Service");
                graph.drawn.insert(instance, Drawn { position: (!is_attached).then_some(corner), comments });
                owners.extend(node.exports("Decorators")?.into_iter().flatten().map(|drawn| (drawn, instance)));
            } else if class.name.ends_with("_Comment") {
                let size = [node.int("NodeWidth").unwrap_or(400), node.int("NodeHeight").unwrap_or(100)];
                graph.frames.extend(comments.into_iter().map(|text| Frame { corner, size, text }));
                at_most(graph.frames.len(), 4096, "comment boxes")?;
            } else {
                composites.push((id, comments));
            }
        }
        for (id, comments) in composites {
            let owner = owners.get(&id).and_then(|owner| graph.drawn.get_mut(owner));
            owner.map_or(&mut graph.loose, |owner| &mut owner.comments).extend(comments);
        }
        Ok(graph)
    }

    /// A node's comments, after those of the frames in which it is the first to be asked for.
    pub fn take_comments(&mut self, id: ExportId) -> Vec<String> {
        let Some(Drawn { position, comments }) = self.drawn.remove(&id) else { return Vec::new() };
        let holds = |frame: &mut Frame| {
            let inside = |at: [i64; 2], axis: usize| {
                (0..frame.size[axis]).contains(&at[axis].saturating_sub(frame.corner[axis]))
            };
            position.is_some_and(|at| inside(at, 0) && inside(at, 1))
        };
        self.frames.extract_if(.., holds).map(|frame| frame.text).chain(comments).collect()
    }

    /// The comments that no node took, and the composites and tasks that are drawn but were not reached.
    pub fn rest(mut self, package: &Package) -> (Vec<String>, Vec<ExportId>) {
        let mut unconnected = Vec::new();
        for id in package.exports() {
            let Some(drawn) = self.drawn.remove(&id) else { continue };
            unconnected.extend(drawn.position.map(|_| id));
            self.loose.extend(drawn.comments);
        }
        self.loose.extend(self.frames.into_iter().map(|frame| frame.text));
        (self.loose, unconnected)
    }
}
