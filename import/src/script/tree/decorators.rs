//! Decorators, with their logic operations and abort modes.

use super::Writer;
use super::conditions::Condition;
use super::tasks::RESULTS;
use crate::model::{Logic, Node, Object, Settings};
use crate::script::calls::Composite;
use crate::script::text::{self, with_options};
use crate::script::types::Type;

/// Takes the index of a decorator that has no attachment of its own.
const PLACEHOLDER: &str = "@when(true) // ramus: allow(W0203) keeps Unreal's index";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Abort {
    own: bool,
    lower: bool,
}

impl Abort {
    fn take(object: &Object, settings: &mut Settings) -> Self {
        let default = if object.builtin() == "BTDecorator_KeepInCone" { "Self" } else { "None" };
        let mode = settings.case("FlowAbortMode", &["None", "LowerPriority", "Self", "Both"]).unwrap_or(default);
        Self { own: matches!(mode, "Self" | "Both"), lower: matches!(mode, "LowerPriority" | "Both") }
    }

    fn option(self) -> Option<String> {
        match (self.own, self.lower) {
            (false, false) => None,
            (true, false) => Some("abort: self".into()),
            (false, true) => Some("abort: lower_priority".into()),
            (true, true) => Some("abort: both".into()),
        }
    }
}

pub fn takes_over(object: &Object) -> bool {
    Abort::take(object, &mut object.settings.clone()).lower
}

/// What the decorators of one node have come to so far.
struct Gathered {
    parent: Composite,
    has_loop: bool,
    has_result: bool,
    /// Of the present term: the modes of its conditions, and the attachments of its other decorators.
    aborts: Vec<Abort>,
    on_value: bool,
    attachments: Vec<String>,
}

impl Writer<'_> {
    pub(super) fn decorators(&mut self, node: &Node, parent: Composite) -> String {
        let mut gathered = Gathered {
            parent,
            has_loop: false,
            has_result: false,
            aborts: Vec::new(),
            on_value: false,
            attachments: Vec::new(),
        };
        node.decorators.iter().map(|term| self.term(term, &mut gathered)).collect()
    }

    /// One decorator, or a Composite of several.
    fn term(&mut self, term: &Logic, gathered: &mut Gathered) -> String {
        term.objects().into_iter().for_each(|object| self.introduce(object));
        let condition = self.logic(term, gathered);
        let (aborts, mut lines) = (std::mem::take(&mut gathered.aborts), std::mem::take(&mut gathered.attachments));
        let on_value = std::mem::take(&mut gathered.on_value);
        if !lines.is_empty() && !matches!(term, Logic::Test(_)) {
            self.note("This Composite holds decorators that are no conditions. They stand by themselves, and count as true in it.");
        }
        if !aborts.is_empty() {
            let wanted =
                Abort { own: aborts.iter().any(|abort| abort.own), lower: aborts.iter().any(|abort| abort.lower) };
            if aborts.iter().any(|abort| *abort != wanted) {
                self.note("The parts of this Composite have different abort modes. Here the whole has them all.");
            }
            let abort = self.allowed(wanted, gathered.parent).option();
            if on_value && abort.is_some() && condition.is_polled() {
                self.note("On Value Change is left out, since this condition asks the game.");
            }
            let notify = (on_value && abort.is_some() && !condition.is_polled()).then(|| "notify: value".into());
            let when = with_options("@when", [Some(condition.to_string()), abort, notify]);
            lines.splice(..0, [when].into_iter().chain(aborts[1..].iter().map(|_| PLACEHOLDER.into())));
        }
        if lines.is_empty() { String::new() } else { self.line(lines.join("\n")) }
    }

    fn logic(&mut self, logic: &Logic, gathered: &mut Gathered) -> Condition {
        let mut join = |operator, parts: &[Logic]| match parts {
            [] => Condition::Always(true),
            _ => Condition::Join(operator, parts.iter().map(|part| self.logic(part, gathered)).collect()),
        };
        match logic {
            Logic::All(parts) => join("&&", parts),
            Logic::Any(parts) => join("||", parts),
            Logic::Not(inner) => self.logic(inner, gathered).negated_if(true),
            Logic::Test(object) => {
                let mut settings = object.settings.clone();
                let abort = Abort::take(object, &mut settings);
                let condition = match self.attachment(object, &mut settings, abort, gathered) {
                    Some(attachment) => {
                        gathered.attachments.push(attachment);
                        Condition::Always(true)
                    }
                    None => self.test(object, &mut settings, abort, gathered),
                };
                self.leave_out(object, settings);
                condition
            }
        }
    }

    fn test(&mut self, object: &Object, settings: &mut Settings, abort: Abort, gathered: &mut Gathered) -> Condition {
        gathered.aborts.push(abort);
        gathered.on_value |= settings.case("NotifyObserver", &["ValueChange", "ResultChange"]) == Some("ValueChange");
        let only_on_writes = settings.flag("bCheckConditionOnlyBlackBoardChanges") == Some(true);
        match object.builtin() {
            _ if abort == Abort::default() => {}
            _ if only_on_writes => {
                self.note("Unreal asks this only when a key changes; here it is asked in every tick.")
            }
            "BTDecorator_CompareBBEntries" => {
                self.note("Unreal reacts to every change of either key, and this only to a new result.")
            }
            "BTDecorator_KeepInCone" => {
                self.note("Keep in Cone compares with the direction on entry, which the game must remember.")
            }
            _ => {}
        }
        self.inverted_condition(object, settings)
    }

    fn inverted_condition(&mut self, object: &Object, settings: &mut Settings) -> Condition {
        let is_inverted = settings.flag("bInverseCondition") == Some(true);
        self.condition(object, settings).negated_if(is_inverted)
    }

    /// As much of a mode as the editor allows under this parent. An asset can have more, as from a subtree.
    fn allowed(&mut self, wanted: Abort, parent: Composite) -> Abort {
        let allowed = Abort {
            own: wanted.own && parent != Composite::SimpleParallel,
            lower: wanted.lower && parent == Composite::Selector,
        };
        if let Some(mode) = wanted.option().filter(|_| allowed != wanted) {
            self.note(format!("The asset has `{mode}`, which is more than this node's parent allows."));
        }
        allowed
    }

    /// A decorator that is more than a condition.
    fn attachment(
        &mut self,
        object: &Object,
        settings: &mut Settings,
        abort: Abort,
        gathered: &mut Gathered,
    ) -> Option<String> {
        let takeover = |writer: &mut Self| writer.allowed(Abort { own: false, ..abort }, gathered.parent).option();
        Some(match object.builtin() {
            "BTDecorator_Cooldown" => {
                with_options("@cooldown", [Some(self.duration(settings, "CoolDownTime", 5.0)), takeover(self)])
            }
            "BTDecorator_TagCooldown" => {
                let abort = takeover(self);
                self.tag_cooldown(settings, abort)
            }
            "BTDecorator_SetTagCooldown" => {
                self.note("Set Tag Cooldown only sets its timer; this also blocks the branch while that runs.");
                self.tag_cooldown(settings, None)
            }
            "BTDecorator_TimeLimit" => format!("@time_limit({})", self.duration(settings, "TimeLimit", 5.0)),
            "BTDecorator_ForceSuccess" if std::mem::replace(&mut gathered.has_result, true) => PLACEHOLDER.into(),
            "BTDecorator_ForceSuccess" => "@force_success".into(),
            "BTDecorator_Loop" | "BTDecorator_ConditionalLoop" | "BTDecorator_LoopUntil" => {
                let repeat = self.repeat(object, settings);
                if !std::mem::replace(&mut gathered.has_loop, true) {
                    return Some(repeat);
                }
                self.note(format!("A node takes one loop, so a second is left out: {repeat}"));
                PLACEHOLDER.into()
            }
            _ => return None,
        })
    }

    pub(super) fn tag_cooldown(&mut self, settings: &mut Settings, abort: Option<String>) -> String {
        let mut time = self.duration(settings, "CooldownDuration", 5.0);
        if settings.flag("bActivatesCooldown") == Some(false) {
            self.note("This Tag Cooldown only tests its timer. Here leaving the branch also clears it.");
            time = "0s".into();
        }
        let tag = text::string(&settings.text("CooldownTag").unwrap_or("None".into()));
        with_options("@cooldown", [Some(time), abort, Some(format!("tag: {tag}"))])
    }

    /// Unreal's loops go on whatever their node's result.
    fn repeat(&mut self, object: &Object, settings: &mut Settings) -> String {
        match object.builtin() {
            "BTDecorator_LoopUntil" => match settings.case("RequiredResult", &RESULTS) {
                None | Some("Succeeded") => "@loop(until: success)".into(),
                Some("Failed") => "@loop(until: failure)".into(),
                Some(_) => "@loop(until: never)".into(),
            },
            "BTDecorator_ConditionalLoop" => {
                self.note("A Conditional Loop always runs once; this tests its condition before the first run too.");
                settings.ignore(&["NotifyObserver"]);
                format!("@loop(while: {}, until: never)", self.inverted_condition(object, settings))
            }
            _ if settings.flag("bInfiniteLoop") == Some(true) => {
                settings.ignore(&["NumLoops"]);
                let timeout = self.duration(settings, "InfiniteLoopTimeoutTime", 0.0);
                if timeout == "0s" {
                    return "@loop(until: never)".into();
                }
                self.note("The loop's timeout is a @time_limit, which aborts the last run, fails, and takes an index that Unreal does not have.");
                format!("@loop(until: never)\n@time_limit({timeout})")
            }
            _ => {
                settings.ignore(&["InfiniteLoopTimeoutTime"]);
                // Unreal runs the node once at least.
                let count = match self.key(settings, "NumLoops", |ty| ty == Type::Int) {
                    Some(key) => format!("max({}, 1)", key.name),
                    None => settings.int("NumLoops").unwrap_or(3).max(1).to_string(),
                };
                format!("@loop({count}, until: never)")
            }
        }
    }
}
