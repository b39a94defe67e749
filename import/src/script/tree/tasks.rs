//! Tasks: Unreal's own where a script has their like, and otherwise calls of the game.

use super::Writer;
use crate::model::{Link, Node, Settings, Value};
use crate::script::calls::Composite;
use crate::script::externs::Kind;
use crate::script::text::with_options;
use crate::script::types::Type;

pub const RESULTS: [&str; 4] = ["Succeeded", "Failed", "Aborted", "InProgress"];

impl Writer<'_> {
    pub(super) fn task(
        &mut self,
        node: &Node,
        settings: &mut Settings,
        label: &str,
        parent: Composite,
        position: usize,
    ) -> String {
        let object = &node.object;
        if settings.flag("bIgnoreRestartSelf") == Some(true) {
            self.note("Ignore Restart Self has no counterpart: a search that comes back here starts the task again.");
        }
        let call = match object.builtin() {
            "BTTask_Wait" | "BTTask_WaitBlackboardTime" => {
                let has_key = settings.get("BlackboardKey").is_some();
                let time = self.duration(settings, if has_key { "BlackboardKey" } else { "WaitTime" }, 5.0);
                settings.ignore(if has_key { &["WaitTime"] } else { &[] });
                let deviation = Some(self.duration(settings, "RandomDeviation", 0.0)).filter(|time| time != "0s");
                with_options("wait", [Some(time), deviation.map(|time| format!("deviation: {time}"))])
            }
            "BTTask_FinishWithResult" => match settings.case("Result", &RESULTS) {
                Some("Failed") => "fail()".into(),
                Some("Aborted") => self.failure("There is no Aborted result, so this fails."),
                Some("InProgress") => "idle()".into(),
                _ => "succeed()".into(),
            },
            "BTTask_RunBehavior" | "BTTask_RunBehaviorDynamic"
                if (parent, position) == (Composite::SimpleParallel, 0) =>
            {
                self.failure("Unreal runs no subtree as the main task of a Simple Parallel, but fails.")
            }
            "BTTask_RunBehavior" => self.run(&node.callee),
            "BTTask_RunBehaviorDynamic" => {
                let tag = settings.text("InjectionTag").unwrap_or_default();
                self.note(format!("The game chooses this tree by the tag \"{tag}\". This is its default; `match` on a key for the others."));
                self.run(&node.callee)
            }
            "BTTask_SetTagCooldown" => {
                self.note("Set Tag Cooldown sets its timer here only if that has run out, and its attachments take indices that Unreal does not have.");
                let is_forced = node.objects().any(|other| other.builtin() == "BTDecorator_ForceSuccess");
                let cooldown = self.tag_cooldown(settings, None);
                format!("{}{cooldown}\nsucceed()", if is_forced { "" } else { "@force_success\n" })
            }
            "BTTask_MoveTo" | "BTTask_MoveDirectlyToward" => {
                let observer = self.goal_observer(settings, parent).unwrap_or_default();
                observer + &self.call(Kind::Task, object, settings)
            }
            class
                if class.starts_with("BTTask_SetKeyValue")
                    && class != "BTTask_SetKeyValueStruct"
                    && let Some(assignment) = self.assignment(settings) =>
            {
                return format!("do {label} {{ {assignment} }}");
            }
            _ => self.call(Kind::Task, object, settings),
        };
        format!("{call} {label}")
    }

    fn failure(&mut self, note: &str) -> String {
        self.note(note);
        "fail()".into()
    }

    fn run(&mut self, callee: &Option<Link>) -> String {
        let Some(Link { to, found }) = callee else { return self.failure("No tree is chosen to run, so this fails.") };
        let why = match found {
            Ok(callee) if let Some(why) = self.calls.refused.get(&(self.tree, *callee)) => why,
            Ok(callee) => return format!("{}()", self.names[*callee]),
            Err(why) => why.as_str(),
        };
        self.note(format!("An extern task stands in for the tree {}, which {why}.", to.package));
        self.externs.call(Kind::Tree, to, &[]).0
    }

    /// What restarts a move when its goal changes.
    fn goal_observer(&mut self, settings: &mut Settings, parent: Composite) -> Option<String> {
        let goal =
            self.key(&mut settings.clone(), "BlackboardKey", Type::is_optional).filter(|goal| !goal.is_self())?;
        if !settings.flag("bObserveBlackboardValue")? {
            return None;
        }
        if parent == Composite::SimpleParallel {
            self.note("Observe Blackboard Value is left out: no observer can stand directly under a simple_parallel.");
            return None;
        }
        self.note(
            "Observe Blackboard Value restarts the move at any change, and takes an index that Unreal does not have.",
        );
        Some(format!("@when({} != none, abort: self, notify: value)\n", goal.name))
    }

    /// For Set Key. It takes the settings only if it can carry them over.
    fn assignment(&mut self, all: &mut Settings) -> Option<String> {
        let mut settings = all.clone();
        let target = self.key(&mut settings, "BlackboardKey", |_| true).filter(|target| !target.is_self())?;
        let zero = match target.ty {
            Type::Bool => Value::Bool(false),
            Type::Int | Type::Enum(_) => Value::Int(0),
            Type::Float => Value::Float(0.0),
            Type::Vector => Value::Vector([0.0; 3]),
            Type::Name | Type::Entity => Value::Text(String::new()),
        };
        let value = match self.key(&mut settings, "Value", |ty| ty == target.ty) {
            Some(source) => source.name,
            None => self.types.constant(target.ty, settings.get("Value").unwrap_or(&zero))?,
        };
        settings.ignore(&["Value", "BaseClass", "EnumType"]);
        *all = settings;
        Some(format!("{} = {value}", target.name))
    }
}
