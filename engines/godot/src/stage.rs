//! One script, compiled, with all the agents that run its trees.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use godot::classes::FileAccess;
use godot::prelude::*;
use ramus::{AgentId, CompileError, Entity, Error, Outcome, Population, Program, SquadId, TreeInfo, Value};

use crate::convert::{borrowed, dictionary, names};
use crate::host::Host;
use crate::member::{Member, Order};
use crate::methods::{Bindings, Candidates};
use crate::{Place, entities, report, resource, world};

/// A squad's name; or, for the agents of a tree that name none, an empty one and the tree's.
pub type SquadName = (String, String);

#[derive(Default)]
pub struct Stage {
    pub file: String,
    /// It is borrowed while its hooks run.
    pub all: RefCell<Population>,
    /// Those that have a crowd, in order.
    pub trees: RefCell<Vec<String>>,
    pub squads: RefCell<BTreeMap<SquadName, SquadId>>,
    pub members: RefCell<BTreeMap<AgentId, Rc<Member>>>,
    /// Whether a key may have, since the members last noted theirs.
    pub has_changed: Cell<bool>,
    leaving: RefCell<Vec<Rc<Member>>>,
    /// The files that were last read, with their digests.
    files: RefCell<Vec<(String, GString)>>,
    compiled: RefCell<Compiled>,
}

/// All that a reload makes anew.
#[derive(Default)]
struct Compiled {
    program: Option<Program>,
    interfaces: HashMap<String, Result<Rc<TreeInfo>, String>>,
    /// By tree, and by the scripts of an agent and its actor.
    bindings: HashMap<(String, [Option<InstanceId>; 2]), Rc<Bindings>>,
    /// A mistake that many agents share is shown once.
    reported: HashSet<String>,
}

impl Stage {
    pub fn new(file: &str) -> Self {
        let stage = Self { file: file.into(), ..Self::default() };
        let program = stage.compile();
        stage.compiled.borrow_mut().program = program;
        stage
    }

    fn compile(&self) -> Option<Program> {
        let (compiled, files) = resource::compile(&self.file);
        self.files.replace(files.into_iter().map(|file| (file.clone(), FileAccess::get_md5(&file))).collect());
        let show = |errors: CompileError| {
            errors.diagnostics().is_empty().then(|| report(&errors));
            for error in errors.diagnostics() {
                let place = Place { file: resource::godot_path(error.file()), line: error.line() };
                place.report(&resource::with_godot_paths(&error.to_string()));
            }
        };
        compiled.map_err(show).ok()
    }

    pub fn program(&self) -> Option<Program> {
        self.compiled.borrow().program.clone()
    }

    pub fn is_new_mistake(&self, message: &str) -> bool {
        self.compiled.borrow_mut().reported.insert(message.into())
    }

    /// The tree that an agent means: with no name, the only one, or `Main`.
    pub fn choose(&self, name: &str) -> Result<String, String> {
        let program = self.program().ok_or_else(|| format!("{} has errors", self.file))?;
        match (name, &program.trees()[..]) {
            ("", [only]) => Ok((*only).into()),
            ("", trees) if trees.contains(&"Main") => Ok("Main".into()),
            (name, trees) if trees.contains(&name) => Ok(name.into()),
            (_, []) => Err(format!("{} has no tree", self.file)),
            (_, trees) => Err(format!("`tree` must name a tree of {}: {}", self.file, names(trees.iter().copied()))),
        }
    }

    pub fn interface(&self, tree: &str) -> Result<Rc<TreeInfo>, String> {
        let program = self.program().ok_or_else(|| format!("{} has errors", self.file))?;
        let describe = || Ok(program.crowd(tree).map_err(|error| error.to_string())?.interface().into());
        self.compiled.borrow_mut().interfaces.entry(tree.into()).or_insert_with(describe).clone()
    }

    pub fn bindings(&self, tree: &str, owners: [InstanceId; 2]) -> Rc<Bindings> {
        let scripts = owners.map(|owner| Gd::<Object>::try_from_instance_id(owner).ok()?.get_script());
        let key = (tree.to_owned(), scripts.each_ref().map(|script| script.as_ref().map(Gd::instance_id)));
        if let Some(known) = self.compiled.borrow().bindings.get(&key) {
            return known.clone();
        }
        let (candidates, mut bindings) = (Candidates::of(&scripts), Bindings::new());
        for declared in self.interface(tree).iter().flat_map(|interface| &interface.externs) {
            let (file, line) = self.program().and_then(|program| program.locate(&declared.name)).unwrap_or_default();
            let binding =
                candidates.bind(declared, Place { file: resource::godot_path(&file), line }, |place, text| {
                    self.is_new_mistake(text).then(|| place.report(text));
                });
            bindings.insert(declared.name.clone(), binding.into());
        }
        self.compiled.borrow_mut().bindings.entry(key).or_insert(bindings.into()).clone()
    }

    pub fn member(&self, id: AgentId) -> Option<Rc<Member>> {
        self.members.borrow().get(&id).cloned()
    }

    pub fn members(&self) -> Vec<Rc<Member>> {
        self.members.borrow().values().cloned().collect()
    }

    pub fn spawn(&self, tree: &str, entity: Entity, args: &[(String, Value)]) -> Result<AgentId, Error> {
        let mut all = self.all.borrow_mut();
        if let Some(program) = self.program().filter(|_| !self.trees.borrow().iter().any(|known| known == tree)) {
            all.add(program.crowd(tree)?.with_seed(godot::global::randi() as u64))?;
            self.trees.borrow_mut().push(tree.into());
        }
        all.spawn(tree, entity, &borrowed(args))
    }

    pub fn join(&self, all: &mut Population, member: &Member, name: &str) -> Result<(), Error> {
        if !name.is_empty() {
            let key = (name.to_owned(), String::new());
            let elsewhere = |other: &Rc<Stage>| other.file != self.file && other.squads.borrow().contains_key(&key);
            if let Some(other) = world::stages().into_iter().find(elsewhere) {
                let (a, b) = (&self.file, &other.file);
                let text = format!("the squad \"{name}\" cannot span {a} and {b}; use one script that imports both");
                self.is_new_mistake(&text).then(|| report(&text));
            }
        }
        let key = (name.into(), if name.is_empty() { member.tree.clone() } else { String::new() });
        let squad = *self.squads.borrow_mut().entry(key).or_insert_with(|| all.add_squad());
        let joined = all.join(member.id, squad);
        self.end_empty_squads(all);
        joined
    }

    /// So the next scene finds no shared key of the last.
    pub fn end_empty_squads(&self, all: &mut Population) {
        self.squads.borrow_mut().retain(|_, squad| {
            let is_used = all.members(*squad).is_ok_and(|mut members| members.next().is_some());
            _ = (!is_used).then(|| all.remove_squad(*squad));
            is_used
        });
    }

    pub fn remove(&self, member: Rc<Member>) {
        member.has_left.set(true);
        self.leaving.borrow_mut().push(member);
        self.see_off();
    }

    fn see_off(&self) {
        let Ok(mut all) = self.all.try_borrow_mut() else { return };
        let next = || self.leaving.borrow_mut().pop();
        while let Some(member) = next() {
            self.has_changed.get().then(|| self.review_keys(&mut all));
            all.remove(&mut Host(self), member.id).unwrap_or_else(report);
            self.members.borrow_mut().remove(&member.id);
            self.end_empty_squads(&mut all);
            member.end_runs();
        }
    }

    /// Gives the population all that has happened since its last tick. No hook may be running.
    pub fn catch_up(&self) {
        for member in self.members() {
            member.obey(&mut self.all.borrow_mut());
            let over = member.finish_runs(&mut self.all.borrow_mut());
            over.into_iter().for_each(|run| member.end_run(run));
        }
        self.review_keys(&mut self.all.borrow_mut());
    }

    fn review_keys(&self, all: &mut Population) {
        self.members.borrow().values().for_each(|member| member.review_keys(all));
        self.has_changed.set(false);
    }

    /// While a viewer has paused the game, the population only answers that.
    pub fn tick(&self, dt: Duration, is_paused: bool) {
        self.catch_up();
        let mut all = self.all.borrow_mut();
        for member in self.members() {
            let runs = member.node().is_some_and(|node| node.can_process());
            if all.crowd(member.id).is_ok_and(|crowd| crowd.is_paused(member.id) == runs) {
                _ = if runs { all.resume(member.id) } else { all.pause(member.id) };
            }
        }
        all.tick(&mut Host(self), dt);
        self.has_changed.set(true);
        let mut signals = self.mail(&all);
        for member in self.members() {
            let result = all.crowd(member.id).and_then(|crowd| crowd.result(member.id)).ok().flatten();
            if let (None, Some(result)) = (member.result.replace(result), result) {
                signals.push((member.clone(), "finished", vec![(result == Outcome::Success).to_variant()]));
            }
            member.obey(&mut all);
        }
        drop(all);
        self.see_off();
        for member in self.members().into_iter().filter(|_| !is_paused) {
            let runs = member.runs.borrow().clone();
            for run in runs {
                if member.node().is_some_and(|node| node.can_process()) && run.task.bind().lasts() {
                    run.task.clone().emit_signal("ticked", &[dt.as_secs_f64().to_variant()]);
                }
            }
        }
        for (member, signal, args) in signals {
            member.node().map(|mut node| node.emit_signal(signal, &args));
        }
    }

    /// Hands on what is for the agents of other scripts, and gives the signals for the rest.
    fn mail(&self, all: &Population) -> Vec<(Rc<Member>, &'static str, Vec<Variant>)> {
        let mut signals = Vec::new();
        if all.mail().next().is_none() {
            return signals;
        }
        let by_entity = |members: Vec<Rc<Member>>| members.into_iter().rev().map(|member| (member.entity, member));
        let (senders, everyone): (HashMap<_, _>, HashMap<_, _>) =
            (by_entity(self.members()).collect(), by_entity(world::members()).collect());
        let params = |of: &Member, name| of.interface().messages.iter().find(|it| it.0 == name).map(|it| it.1.clone());
        for mail in all.mail() {
            if let Some(to) = everyone.get(&mail.to()).filter(|to| params(to, mail.name()).is_some()) {
                to.order(Order::Send(mail.name().into(), mail.args().map(|(name, it)| (name.into(), it)).collect()));
            } else if let (Some(from), Some(to)) = (senders.get(&mail.from()), entities::node(mail.to())) {
                let args = dictionary(&params(from, mail.name()).unwrap_or_default(), mail.args());
                let args = vec![to.to_variant(), StringName::from(mail.name()).to_variant(), args.to_variant()];
                signals.push((from.clone(), "mail_sent", args));
            }
        }
        signals
    }

    /// Takes in the files if they have changed, and says whether they were. After an error the old script runs on.
    pub fn reload(&self) -> bool {
        if self.files.borrow().iter().all(|(file, md5)| FileAccess::get_md5(file) == *md5) {
            return false;
        }
        let Some(program) = self.compile() else { return false };
        if self.members.borrow().is_empty() {
            // A tree that nobody runs may have gone.
            (_, _) = (self.all.take(), self.trees.take());
        }
        self.catch_up();
        let reloaded = self.all.borrow_mut().reload(&mut Host(self), &program);
        let Ok(carried) = reloaded.map_err(|error| report(format!("{} was not reloaded: {error}", self.file))) else {
            return false;
        };
        self.compiled.replace(Compiled { program: Some(program), ..Compiled::default() });
        let trees = self.trees.borrow().clone();
        for member in self.members() {
            member.rebind();
            if trees.iter().zip(&carried).any(|(tree, carried)| *tree == member.tree && carried.restarted()) {
                member.end_runs();
            }
        }
        trees.iter().zip(&carried).for_each(|(tree, carried)| godot_print!("Reloaded `{tree}`: {carried}"));
        self.see_off();
        self.catch_up();
        true
    }
}
