//! The node that runs a tree. Until it has started, it holds the keys and the orders that it is given.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;

use godot::classes::notify::NodeNotification;
use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use ramus::{AgentId, KeyInfo, TreeInfo, Value, ValueType};

use crate::convert::{self, MessageArgs, from_variant, godot_type, names, to_variant};
use crate::member::{Member, Order};
use crate::methods::field;
use crate::resource::RamusScript;
use crate::stage::Stage;
use crate::{entities, report, world};

/// Runs a tree. Its externs are methods of this node's script or its parent's, and its keys are properties.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct RamusAgent {
    /// The script.
    #[export]
    #[var(set = set_behavior)]
    behavior: Option<Gd<RamusScript>>,
    /// Which tree to run, unless the script has only one, or one called `Main`.
    #[export]
    #[var(set = set_tree_name, get = get_tree_name)]
    tree: GString,
    /// Agents with the same squad share their `shared` keys. With none, those of the same tree do.
    #[export]
    #[var(set = set_squad)]
    squad: GString,
    /// What the keys are set to when it starts.
    #[var(usage_flags = [STORAGE])]
    initial_keys: VarDictionary,
    early_orders: Vec<Order>,
    base: Base<Node>,
}

/// The names that a key must not hide.
static TAKEN: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let classes = ClassDb::singleton();
    let lists = [classes.class_get_property_list("RamusAgent"), classes.class_get_signal_list("RamusAgent")];
    let listed = lists.iter().flat_map(|list| list.iter_shared()).map(|member| field(&member, "name").to_string());
    listed.chain(["script".into()]).collect()
});

#[godot_api]
impl INode for RamusAgent {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => self.enter(),
            NodeNotification::EXIT_TREE => self.leave(),
            _ => {}
        }
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        Some(self.read(&self.property(&property)?))
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        self.property(&property).map(|key| self.write(&key, value)).is_some()
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        self.property(&property).map(|key| first_value(&key))
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        is_editor().then(world::watch);
        let Ok(interface) = self.interface() else { return Vec::new() };
        let keys = interface.keys.iter().filter(|key| !TAKEN.contains(&key.name)).map(|key| {
            let mut info = PropertyInfo::new_var::<Variant>(&key.name);
            (info.variant_type, info.usage) = (godot_type(&key.ty).0, PropertyUsageFlags::EDITOR);
            match (&key.ty, info.variant_type) {
                (ValueType::Enum(_, variants), _) => {
                    let hint_string = GString::from(&variants.join(","));
                    info.hint_info = PropertyHintInfo { hint: PropertyHint::ENUM, hint_string };
                }
                (_, VariantType::OBJECT) if is_editor() => info.variant_type = VariantType::NODE_PATH,
                (_, VariantType::NIL) => info.usage |= PropertyUsageFlags::NIL_IS_VARIANT,
                _ => {}
            }
            info
        });
        std::iter::once(PropertyInfo::new_group("Keys", "")).chain(keys).collect()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if let Some(script) = self.behavior.as_ref().filter(|_| property.property_name == "tree") {
            let hint_string = GString::from(",").join(&script.bind().get_trees());
            property.hint_info = PropertyHintInfo { hint: PropertyHint::ENUM_SUGGESTION, hint_string };
        }
    }
}

#[godot_api]
impl RamusAgent {
    /// Its `@run_once` tree has ended, or it has stopped.
    #[signal]
    fn finished(success: bool);

    /// Its script has sent a message to a node that no agent receives it for.
    #[signal]
    fn mail_sent(to: Gd<Node>, message: StringName, args: VarDictionary);

    #[func]
    fn set_behavior(&mut self, behavior: Option<Gd<RamusScript>>) {
        if self.behavior != behavior {
            self.change(|agent| agent.behavior = behavior);
        }
    }

    #[func]
    fn get_tree_name(&self) -> GString {
        self.tree.clone()
    }

    #[func]
    fn set_tree_name(&mut self, tree: GString) {
        if self.tree != tree {
            self.change(|agent| agent.tree = tree);
        }
    }

    #[func]
    fn set_squad(&mut self, squad: GString) {
        self.member().inspect(|member| member.order(Order::Join(squad.to_string())));
        self.squad = squad;
    }

    /// Reads a key, also one whose name a property of `Node` has.
    #[func]
    fn get_key(&self, key: StringName) -> Variant {
        self.key(&key.to_string()).map(|key| self.read(&key)).map_err(report).unwrap_or_default()
    }

    /// Writes a key, also one whose name a property of `Node` has.
    #[func]
    fn set_key(&mut self, key: StringName, value: Variant) {
        self.key(&key.to_string()).map_or_else(report, |key| self.write(&key, value));
    }

    /// Sends a message, which arrives in the next tick.
    #[func]
    fn send(&mut self, message: StringName, #[opt(default = MessageArgs::default())] args: MessageArgs) {
        let message = message.to_string();
        let args = self.interface().and_then(|interface| {
            let known = || names(interface.messages.iter().map(|(name, _)| &**name));
            let found = interface.messages.iter().find(|(name, _)| *name == message);
            let found = found.ok_or_else(|| format!("there is no message `{message}`; the script has {}", known()))?;
            convert::arguments(found, &args.0, self.id())
        });
        args.map_or_else(report, |args| self.order(Order::Send(message, args)));
    }

    /// Aborts its tasks and ends its tree.
    #[func]
    fn stop(&mut self) {
        self.order(Order::Stop);
    }

    /// Aborts its tasks and begins its tree again; with `reset`, from the keys' first values.
    #[func]
    fn restart(&mut self, #[opt(default = false)] reset: bool) {
        self.order(Order::Restart(reset));
    }

    /// The label or else the name of each active node, from the top down. It is empty while trees run.
    #[func]
    fn get_active_path(&self) -> PackedStringArray {
        let path = |member: Rc<Member>| {
            let all = member.stage.all.try_borrow().ok()?;
            let path = all.crowd(member.id).ok()?.active_path(member.id).ok()?;
            Some(path.into_iter().map(|node| GString::from(node.label().unwrap_or(node.name()))).collect())
        };
        self.member().and_then(path).unwrap_or_default()
    }
}

impl RamusAgent {
    fn id(&self) -> InstanceId {
        self.base().instance_id()
    }

    fn member(&self) -> Option<Rc<Member>> {
        world::member(self.id()).filter(|member| !member.has_left.get())
    }

    fn stage(&self) -> Option<Rc<Stage>> {
        Some(world::stage(&self.behavior.as_ref()?.bind().file.to_string()))
    }

    fn interface(&self) -> Result<Rc<TreeInfo>, String> {
        if let Some(member) = self.member() {
            return Ok(member.interface());
        }
        let stage = self.stage().ok_or("the agent has no `behavior`")?;
        stage.interface(&stage.choose(&self.tree.to_string())?)
    }

    fn key(&self, name: &str) -> Result<KeyInfo, String> {
        let interface = self.interface()?;
        let known = || names(interface.keys.iter().map(|key| &*key.name));
        let found = interface.keys.iter().find(|key| key.name == name).cloned();
        found.ok_or_else(|| format!("there is no key `{name}`; the tree has {}", known()))
    }

    fn property(&self, name: &StringName) -> Option<KeyInfo> {
        let name = Some(name.to_string()).filter(|name| !TAKEN.contains(name))?;
        self.interface().ok()?.keys.iter().find(|key| key.name == name).cloned()
    }

    fn read(&self, key: &KeyInfo) -> Variant {
        // The abort hooks of an agent that is leaving can still read it.
        let running = world::member(self.id()).and_then(|member| member.get(&key.name));
        let value = running.map(|value| to_variant(&key.ty, &value)).or_else(|| {
            let given = self.initial_keys.get(&key.name.to_variant())?;
            let value = (!is_editor()).then(|| from_variant(&key.name, &key.ty, &given, self.id()).ok()).flatten();
            Some(value.map_or(given, |value| to_variant(&key.ty, &value)))
        });
        value.unwrap_or_else(|| first_value(key))
    }

    fn write(&mut self, key: &KeyInfo, value: Variant) {
        if let Some(member) = self.member() {
            let value = from_variant(&key.name, &key.ty, &value, self.id());
            return value.map_or_else(report, |value| member.order(Order::Set(key.name.clone(), value)));
        }
        // Outside the scene tree a path leads nowhere yet, so the check waits for the start.
        if let Some(Err(problem)) = self.is_playing().then(|| from_variant(&key.name, &key.ty, &value, self.id())) {
            return report(problem);
        }
        // Instances of a scene may share the dictionary, and the editor compares it with the one that it had.
        self.initial_keys = self.initial_keys.duplicate_shallow();
        if is_editor() && !key.parameter && value == first_value(key) {
            self.initial_keys.remove(&key.name.to_variant());
        } else {
            self.initial_keys.set(&key.name.to_variant(), &value);
        }
    }

    fn order(&mut self, order: Order) {
        match self.member() {
            Some(member) => member.order(order),
            None => self.early_orders.push(order),
        }
    }

    fn is_playing(&self) -> bool {
        self.base().is_inside_tree() && !is_editor()
    }

    fn enter(&self) {
        if self.is_playing() {
            world::enter(self.id());
        }
    }

    /// It keeps its own keys for when it comes back.
    fn leave(&mut self) {
        let Some(member) = self.member() else { return };
        self.initial_keys = VarDictionary::new();
        for key in member.interface().keys.iter().filter(|key| !key.shared) {
            self.write_initial(key, member.get(&key.name));
        }
        let _reentrant = self.base_mut();
        world::leave(member);
    }

    fn write_initial(&mut self, key: &KeyInfo, value: Option<Value>) {
        if let Some(value) = value.filter(|value| key.first.as_ref() != Some(value)) {
            self.initial_keys.set(&key.name.to_variant(), &to_variant(&key.ty, &value));
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Self)) {
        self.leave();
        change(self);
        self.enter();
        self.base_mut().notify_property_list_changed();
    }

    pub fn start_anew(mut agent: Gd<Self>) {
        agent.bind_mut().change(|_| {});
    }

    fn owners(&self) -> [InstanceId; 2] {
        [self.id(), self.base().get_parent().map_or(self.id(), |parent| parent.instance_id())]
    }

    /// False if its script or its arguments are wrong.
    pub fn start(mut agent: Gd<Self>) -> bool {
        let Some(stage) = agent.bind().stage() else { return true };
        let (path, started) = (agent.get_path(), agent.bind_mut().spawn(&stage));
        if let Some(problem) = started.as_ref().err().filter(|it| stage.program().is_some() && stage.is_new_mistake(it))
        {
            report(format!("{path} cannot start: {problem}"));
        }
        started.is_ok()
    }

    fn spawn(&mut self, stage: &Rc<Stage>) -> Result<(), String> {
        let (tree, owners) = (stage.choose(&self.tree.to_string())?, self.owners());
        let (mut args, mut orders) = (Vec::new(), vec![Order::Join(self.squad.to_string())]);
        for key in &stage.interface(&tree)?.keys {
            let Some(given) = self.initial_keys.get(&key.name.to_variant()) else { continue };
            match from_variant(&key.name, &key.ty, &given, self.id()) {
                Ok(value) if key.parameter => args.push((key.name.clone(), value)),
                Ok(value) => orders.push(Order::Set(key.name.clone(), value)),
                Err(problem) if key.parameter => return Err(problem),
                Err(problem) => report(format!("{}: {problem}", self.base().get_path())),
            }
        }
        let id = stage.spawn(&tree, entities::of(owners[1]), &args).map_err(|error| error.to_string())?;
        let member = Member::new(stage, &tree, id, owners)?;
        world::admit(&member);
        orders.into_iter().chain(self.early_orders.drain(..)).for_each(|order| member.order(order));
        Ok(())
    }

    /// Becomes an agent of a saved game, if it is set to the same tree.
    pub fn adopt(mut agent: Gd<Self>, stage: &Rc<Stage>, tree: &str, id: AgentId, squad: &str) -> Option<Rc<Member>> {
        let mut agent = agent.bind_mut();
        agent
            .stage()
            .filter(|own| Rc::ptr_eq(own, stage) && own.choose(&agent.tree.to_string()).as_deref() == Ok(tree))?;
        let member = Member::new(stage, tree, id, agent.owners()).ok()?;
        world::admit(&member);
        agent.squad = squad.into();
        agent.early_orders.clear();
        Some(member)
    }
}

fn is_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// In the editor, an entity is a path.
fn first_value(key: &KeyInfo) -> Variant {
    match &key.first {
        _ if godot_type(&key.ty).0 == VariantType::OBJECT && is_editor() => NodePath::default().to_variant(),
        Some(value) => to_variant(&key.ty, value),
        None if is_editor() => godot::global::type_convert(&Variant::nil(), godot_type(&key.ty).0.ord().into()),
        None => Variant::nil(),
    }
}
