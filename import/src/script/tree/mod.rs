//! A tree's text. Each of Unreal's nodes, decorators and services becomes one of the script's, in Unreal's order, so the
//! execution indices are the same; where that cannot be, a note says so.

mod conditions;
mod decorators;
mod tasks;

use std::mem;

use super::boards::{Boards, Variable};
use super::calls::{Calls, Composite};
use super::externs::{Argument, Externs, Kind, Source};
use super::text::{self, with_options};
use super::types::{Type, Types, literal};
use crate::model::{Link, Node, Object, Settings, Value};
use crate::project::Project;

pub struct Writer<'a> {
    pub project: &'a Project,
    pub boards: &'a Boards<'a>,
    pub calls: &'a Calls,
    /// Of all trees.
    pub names: &'a [String],
    pub types: &'a mut Types,
    pub externs: &'a mut Externs,
    pub tree: usize,
    /// The comments for the next line.
    pub comments: String,
}

impl Writer<'_> {
    pub fn declaration(mut self) -> String {
        let (tree, name) = (&self.project.trees[self.tree], &self.names[self.tree]);
        tree.comments.iter().for_each(|words| self.comment(words));
        if !tree.unconnected.is_empty() {
            self.note(format!("Nodes that hang from no root are left out: {}.", tree.unconnected.join(", ")));
        }
        let uses = Link::place(&tree.board).map_or(String::new(), |board| format!("uses {}", self.boards.name(board)));
        let heading = self.line(format!("tree {name} {uses} {{"));
        let Some(top) = &tree.top else {
            self.note(format!("{} has no nodes.", tree.name));
            return heading + &self.line("fail()\n}".into());
        };
        let parent = self.calls.parents[self.tree];
        let mut decorators = self.decorators(top, parent.unwrap_or(Composite::Selector));
        if parent.is_none() && !decorators.is_empty() {
            let note = "Unreal ignores these unless another tree runs this one, and none here does.";
            decorators = text::note(note) + &text::comment("//", &decorators);
        }
        heading + &self.branch(top, decorators, None) + "}\n"
    }

    fn comment(&mut self, words: &str) {
        self.comments += &text::comment("//", words);
    }

    fn note(&mut self, note: impl AsRef<str>) {
        self.comments += &text::note(note.as_ref());
    }

    /// Code, after the comments that wait for it.
    fn line(&mut self, code: String) -> String {
        mem::take(&mut self.comments) + &code + "\n"
    }

    /// Keeps what is written on a decorator or a service, which have no labels.
    fn introduce(&mut self, object: &Object) {
        object.label.iter().chain(&object.comments).for_each(|words| self.comment(words));
    }

    /// Tells of the settings that nothing has taken.
    fn leave_out(&mut self, object: &Object, settings: Settings) {
        for (name, value) in settings.0 {
            self.note(format!("{}: {name} = {value} is left out.", object.class.name));
        }
    }

    /// `place` is the node's parent, and its position under that.
    fn branch(&mut self, node: &Node, decorators: String, place: Option<(Composite, usize)>) -> String {
        let services: String = node.services.iter().map(|service| self.service(service)).collect();
        let label = node.object.label.as_deref().map_or(String::new(), text::string);
        let mut settings = node.object.settings.clone();
        if node.lost > 0 {
            self.note(format!(
                "{} of this node's children, decorators and services are empty in the asset.",
                node.lost
            ));
        }
        let code = match place {
            Some((parent, position)) if !node.is_composite => self.task(node, &mut settings, &label, parent, position),
            _ => format!("{} {label} {{", self.composite(node, &mut settings, place.is_none())),
        };
        self.leave_out(&node.object, settings);
        let comments: String = node.object.comments.iter().map(|words| text::comment("//", words)).collect();
        let mut out = comments + &decorators + &services + &self.line(code);
        if node.is_composite {
            let composite = Composite::of(node);
            let child = |(position, child): (usize, &Node)| {
                let decorators = self.decorators(child, composite);
                self.branch(child, decorators, Some((composite, position)))
            };
            let children: Vec<String> = node.children.iter().enumerate().map(child).collect();
            let is_long = children.iter().any(|child| child.lines().nth(12).is_some());
            out += &(children.join(if is_long && place.is_none() { "\n" } else { "" }) + "}\n");
        }
        out
    }

    fn composite(&mut self, node: &Node, settings: &mut Settings, is_top: bool) -> String {
        let is_scoped = settings.flag("bApplyDecoratorScope").unwrap_or(false);
        let name = match Composite::of(node) {
            Composite::Selector => "selector",
            Composite::Sequence => "sequence",
            // Its lanes are always scoped.
            Composite::SimpleParallel => {
                let finish = settings.case("FinishMode", &["AbortBackground", "WaitForBackground"]);
                let delayed = (finish == Some("WaitForBackground")).then(|| "finish: delayed".into());
                return with_options("simple_parallel", [delayed]);
            }
        };
        match node.object.builtin() {
            "BTComposite_Selector" | "BTComposite_Sequence" => {}
            "BTComposite_SimpleParallel" => {
                self.note("This Simple Parallel lacks its main task or its background, so it is a sequence here.");
            }
            _ => self.note(format!(
                "How the composite {} runs cannot be seen; `{name}` is a guess.",
                node.object.class.name
            )),
        }
        // In Unreal, the observers of a subtree stop watching when it is left.
        let objects = node.children.iter().flat_map(Node::all).flat_map(Node::objects);
        let is_subtree =
            is_top && self.calls.parents[self.tree].is_some() && objects.into_iter().any(decorators::takes_over);
        with_options(name, [(is_scoped || is_subtree).then(|| "scoped: true".into())])
    }

    fn service(&mut self, service: &Object) -> String {
        self.introduce(service);
        let mut settings = service.settings.clone();
        let times =
            [("interval", "Interval", 0.5), ("deviation", "RandomDeviation", 0.1)].map(|(option, name, default)| {
                let time = self.duration(&mut settings, name, default);
                let is_needed = service.builtin() != "BTService_DefaultFocus" && (option == "interval" || time != "0s");
                is_needed.then(|| format!("{option}: {time}"))
            });
        let flags = [("tick_on_search", "bCallTickOnSearchStart"), ("restart_timer", "bRestartTimerOnEachActivation")]
            .map(|(option, name)| (settings.flag(name) == Some(true)).then(|| format!("{option}: true")));
        let call = self.call(Kind::Service, service, &mut settings);
        self.leave_out(service, settings);
        self.line(with_options("@service", [Some(call)].into_iter().chain(times).chain(flags)))
    }

    /// A call of the game's own version of a class, with all the settings that a script can pass.
    fn call(&mut self, kind: Kind, object: &Object, settings: &mut Settings) -> String {
        let mut arguments = Vec::new();
        settings.0.retain(|(property, value)| {
            let (ty, text, source) = match value {
                Value::Key(name, bound) => {
                    let variable = self.variable(name);
                    let source = match object.builtin() {
                        _ if variable.is_self() => Source::Myself,
                        "BTTask_RunEQSQuery" | "BTService_RunEQS" | "BTTask_SetKeyValueStruct"
                            if property == "BlackboardKey" =>
                        {
                            Source::Out
                        }
                        // Writing keys is what most services are for.
                        "" if kind == Kind::Service && bound.is_none() => Source::Out,
                        _ => Source::Key,
                    };
                    (variable.ty, variable.name, source)
                }
                _ if let Some((ty, text)) = literal(value) => (ty, text, Source::Literal),
                _ => return true,
            };
            // Of two with one name, the later is left.
            let is_new = !arguments.iter().any(|other: &Argument| other.property.eq_ignore_ascii_case(property));
            arguments.extend(is_new.then(|| Argument { property: property.clone(), ty, text, source }));
            !is_new
        });
        let (call, left_out) = self.externs.call(kind, &object.class, &arguments);
        settings.0.extend(left_out.into_iter().map(|left| (left.property.clone(), Value::Other(left.text.clone()))));
        call
    }

    fn variable(&self, name: &str) -> Variable {
        self.boards.variable(Link::place(&self.project.trees[self.tree].board), name)
    }

    /// The key of a setting, if it has a type that `fits`.
    fn key(&self, settings: &mut Settings, name: &str, fits: impl Fn(Type) -> bool) -> Option<Variable> {
        settings.take(name, |value| match value {
            Value::Key(key, _) => Some(self.variable(key)).filter(|variable| fits(variable.ty)),
            _ => None,
        })
    }

    /// A time in seconds, which may come from a key.
    fn duration(&self, settings: &mut Settings, name: &str, default: f32) -> String {
        match self.key(settings, name, |ty| ty == Type::Float) {
            Some(key) => format!("1s * {}", key.name),
            None => text::duration(settings.float(name).unwrap_or(default)),
        }
    }
}
