//! Behaviour trees. No node is in two places, and depth is bounded, so every walk of one ends.

use std::collections::{HashSet, VecDeque};

use super::graph::Graph;
use super::{Link, Reference, Settings, at_most};
use crate::error::{Result, damaged};
use crate::package::{ExportId, Package, Properties};

#[derive(Default)]
pub struct Tree {
    pub name: String,
    pub board: Option<Link>,
    pub top: Option<Node>,
    pub comments: Vec<String>,
    /// The classes of the nodes that are drawn, but hang from no root.
    pub unconnected: Vec<String>,
}

/// A composite or a task.
pub struct Node {
    pub object: Object,
    pub is_composite: bool,
    /// All of them must pass.
    pub decorators: Vec<Logic>,
    pub services: Vec<Object>,
    pub children: Vec<Node>,
    /// The tree that it runs.
    pub callee: Option<Link>,
    /// How many of its decorators, services and children are empty entries, as when their class was deleted.
    pub lost: usize,
}

/// An instance of any class of node, decorator or service.
pub struct Object {
    pub class: Reference,
    pub label: Option<String>,
    pub comments: Vec<String>,
    pub settings: Settings,
}

pub enum Logic {
    Test(Object),
    Not(Box<Logic>),
    All(Vec<Logic>),
    Any(Vec<Logic>),
}

impl Object {
    /// Its class, if that is one of Unreal's own, and else nothing.
    pub fn builtin(&self) -> &str {
        if self.class.package == "/Script/AIModule" { &self.class.name } else { "" }
    }
}

impl Logic {
    pub fn objects(&self) -> Vec<&Object> {
        match self {
            Logic::Test(object) => vec![object],
            Logic::Not(inner) => inner.objects(),
            Logic::All(parts) | Logic::Any(parts) => parts.iter().flat_map(Logic::objects).collect(),
        }
    }

    /// Adds the things that must each pass for it to pass.
    fn split(self, terms: &mut Vec<Logic>) {
        match self {
            Logic::All(parts) => parts.into_iter().for_each(|part| part.split(terms)),
            other => terms.push(other),
        }
    }
}

impl Node {
    /// It and all below it, depth first.
    pub fn all(&self) -> impl Iterator<Item = &Node> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|node| stack.extend(node.children.iter().rev())))
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.decorators.iter().flat_map(Logic::objects).chain([&self.object]).chain(&self.services)
    }
}

impl Tree {
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.top.iter().flat_map(Node::all)
    }
}

pub fn read(package: &Package, id: ExportId) -> Result<Tree> {
    let mut properties = package.properties(id)?;
    let mut reader = Reader { package, graph: Graph::read(package)?, seen: HashSet::new(), count: 0 };
    let mut top = None;
    if let Some(root) = properties.export("RootNode")? {
        let node = top.insert(reader.node(root, true, 0)?);
        reader.decorate(node, properties.exports("RootDecorators")?, properties.structs("RootDecoratorOps")?)?;
    }
    let (comments, unconnected) = reader.graph.rest(package);
    Ok(Tree {
        name: package.name_of(id).into(),
        board: properties.import("BlackboardAsset")?.map(Link::from),
        top,
        comments,
        unconnected: unconnected.into_iter().map(|id| Ok(package.class(id)?.name)).collect::<Result<_>>()?,
    })
}

struct Reader<'a> {
    package: &'a Package,
    graph: Graph,
    seen: HashSet<ExportId>,
    count: usize,
}

impl Reader<'_> {
    fn node(&mut self, id: ExportId, is_composite: bool, depth: usize) -> Result<Node> {
        if !self.seen.insert(id) {
            return damaged(format!("the node {} is inside itself, or in two places", self.package.name_of(id)));
        }
        at_most(depth, 64, "levels of nodes")?;
        let mut properties = self.package.properties(id)?;
        let services = properties.exports("Services")?;
        let entries = if is_composite { properties.structs("Children")? } else { Vec::new() };
        let class = self.package.class(id)?;
        let callee = match (&*class.package, &*class.name) {
            _ if is_composite => None,
            ("/Script/AIModule", "BTTask_RunBehavior") => properties.import("BehaviorAsset")?,
            ("/Script/AIModule", "BTTask_RunBehaviorDynamic") => properties.import("DefaultBehaviorAsset")?,
            _ => None,
        };
        let mut node = Node {
            object: self.object(id, properties)?,
            is_composite,
            decorators: Vec::new(),
            services: services.iter().flatten().map(|&id| self.attachment(id)).collect::<Result<_>>()?,
            children: Vec::new(),
            callee: callee.map(Link::from),
            lost: services.iter().filter(|service| service.is_none()).count(),
        };
        for mut entry in entries {
            let mut child = match (entry.export("ChildComposite")?, entry.export("ChildTask")?) {
                (Some(composite), _) => self.node(composite, true, depth + 1)?,
                (None, Some(task)) => self.node(task, false, depth + 1)?,
                (None, None) => {
                    node.lost += 1;
                    continue;
                }
            };
            self.decorate(&mut child, entry.exports("Decorators")?, entry.structs("DecoratorOps")?)?;
            node.children.push(child);
        }
        Ok(node)
    }

    fn attachment(&mut self, id: ExportId) -> Result<Object> {
        self.object(id, self.package.properties(id)?)
    }

    fn object(&mut self, id: ExportId, mut properties: Properties) -> Result<Object> {
        self.count += 1;
        at_most(self.count, 65_535, "nodes")?;
        let mut comments = self.graph.take_comments(id);
        comments.extend(properties.text("CustomDescription"));
        let label = properties.text("NodeName");
        Ok(Object {
            class: self.package.class(id)?,
            label,
            comments,
            settings: Settings::read(self.package, properties)?,
        })
    }

    fn decorate(&mut self, node: &mut Node, ids: Vec<Option<ExportId>>, operations: Vec<Properties>) -> Result<()> {
        at_most(ids.len().max(operations.len()), 64, "decorators or logic operations on one node")?;
        node.lost += ids.iter().filter(|id| id.is_none()).count();
        let mut tests = Vec::new();
        for id in ids {
            tests.push(Some(id.map_or(Ok(Logic::All(Vec::new())), |id| self.attachment(id).map(Logic::Test))?));
        }
        let logic = match operations.is_empty() {
            true => Logic::All(tests.drain(..).flatten().collect()),
            false => self.logic(&mut operations.into(), &mut tests)?,
        };
        if tests.iter().any(Option::is_some) {
            return damaged("the logic of a node's decorators leaves one out");
        }
        logic.split(&mut node.decorators);
        Ok(())
    }

    /// Operations come before their operands. A test has the number of its decorator, and the others of their operands.
    fn logic(&self, operations: &mut VecDeque<Properties>, tests: &mut [Option<Logic>]) -> Result<Logic> {
        let mut settings = Settings::read(self.package, operations.pop_front().unwrap_or_default())?;
        let number = settings.int("Number").unwrap_or(0).cast_unsigned() as usize;
        let operation = settings.case("Operation", &["Invalid", "Test", "And", "Or", "Not"]);
        let mut operands = Vec::new();
        // An empty Composite is counted as an operand, but has no operations.
        while operation != Some("Test") && operands.len() < number && !operations.is_empty() {
            operands.push(self.logic(operations, tests)?);
        }
        match operation {
            Some("Test") if let Some(test) = tests.get_mut(number).and_then(Option::take) => Ok(test),
            Some("And" | "Or" | "Not") if operands.is_empty() => Ok(Logic::All(operands)),
            Some("And" | "Or") if operands.len() == 1 => Ok(operands.remove(0)),
            Some("And") => Ok(Logic::All(operands)),
            Some("Or") => Ok(Logic::Any(operands)),
            Some("Not") if operands.len() == 1 => Ok(Logic::Not(Box::new(operands.remove(0)))),
            _ => damaged("the logic of a node's decorators makes no sense"),
        }
    }
}
