//! Finds the GDScript method for each extern, and checks its signature.

use std::collections::HashMap;
use std::rc::Rc;

use godot::builtin::AnyArray;
use godot::classes::{ClassDb, Script};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use ramus::{ExternInfo, ExternKind, ParamInfo, ValueType};

use crate::Place;
use crate::convert::{godot_type, type_name};

/// An extern, and what serves it. A method that is missing or does not fit has been reported, and is left out.
pub struct Binding {
    pub declared: ExternInfo,
    pub place: Place,
    pub main: Option<Method>,
    pub enter: Option<Method>,
    pub exit: Option<Method>,
}

pub type Bindings = HashMap<String, Rc<Binding>>;

pub struct Method {
    pub name: StringName,
    /// 0 for the agent, 1 for its actor.
    pub owner: usize,
    /// Whether it takes the task, or a service's `delta`, before the script's arguments.
    pub takes_lead: bool,
    /// Of the script's arguments.
    pub types: Vec<VariantType>,
}

/// A parameter or a result, as GDScript declares it.
struct Declared {
    name: String,
    ty: VariantType,
    /// The class of an object, or the elements of an array.
    detail: String,
    is_void: bool,
}

/// The methods of the agent's script and its actor's, with their owners and files.
pub struct Candidates {
    methods: HashMap<String, (usize, String, VarDictionary)>,
    /// Where a missing one should go.
    home: String,
    /// What that script extends.
    class: StringName,
}

impl Candidates {
    pub fn of(scripts: &[Option<Gd<Script>>; 2]) -> Self {
        let mut found =
            Self { methods: HashMap::new(), home: "a script on the agent's parent".into(), class: "Node".into() };
        for (owner, script) in scripts.iter().enumerate().rev() {
            let Some(script) = script else { continue };
            found.home = Some(script.get_path().to_string()).filter(|it| !it.is_empty()).unwrap_or("its script".into());
            found.class = script.get_instance_base_type();
            // A script's own come before those that it overrides.
            for method in Vec::from_iter(script.clone().get_script_method_list().iter_shared()).into_iter().rev() {
                found.methods.insert(field(&method, "name").to_string(), (owner, found.home.clone(), method));
            }
        }
        found
    }

    pub fn bind(&self, declared: &ExternInfo, place: Place, report: impl Fn(&Place, &str)) -> Binding {
        let name = GString::from(&declared.name).to_snake_case().to_string();
        let (kind, lead, result) = match declared.kind {
            ExternKind::Task => ("task", Some("task: RamusTask"), Some(&ValueType::Bool)),
            ExternKind::Service => ("service", Some("delta: float"), None),
            ExternKind::Function => ("fn", None, declared.result.as_ref()),
        };
        let find = |suffix: &str, lead: Option<&str>| {
            let name = format!("{name}{suffix}");
            let private =
                || self.methods.get_key_value(&format!("_{name}")).filter(|(name, _)| !self.is_callback(name));
            let found = self.methods.get_key_value(&name).or_else(private);
            let problem = match found {
                Some((name, (owner, file, method))) => match check(method, &declared.params, lead, result) {
                    Ok((takes_lead, types)) => {
                        return Some(Method { name: name.into(), owner: *owner, takes_lead, types });
                    }
                    Err(problem) => format!("does not fit `{name}` in {file}: {problem}"),
                },
                None if suffix.is_empty() => format!("has no method in {}", self.home),
                None => return None,
            };
            let params = declared.params.iter().map(|param| format!("{}: {}", param.name, wanted(param)));
            let params = Vec::from_iter(lead.map(String::from).into_iter().chain(params)).join(", ");
            let result = result.map_or("void", |ty| godot_type(ty).1);
            let prefix = if ClassDb::singleton().class_has_method(&self.class, &name) { "_" } else { "" };
            let remedy = format!("Write `func {prefix}{name}({params}) -> {result}`");
            report(&place, &format!("`extern {kind} {}` {problem}. {remedy}", declared.name));
            None
        };
        let optional = |suffix| (declared.kind == ExternKind::Service).then(|| find(suffix, None)).flatten();
        let (main, enter, exit) = (find("", lead), optional("_enter"), optional("_exit"));
        Binding { declared: declared.clone(), place, main, enter, exit }
    }

    /// Whether Godot itself calls a method of this name, as it does `_ready` and `_draw`.
    fn is_callback(&self, name: &str) -> bool {
        let native = ClassDb::singleton().class_get_method_list(&self.class);
        native.iter_shared().any(|method| field(&method, "name").to_string() == name)
    }
}

fn check(
    method: &VarDictionary,
    params: &[ParamInfo],
    lead: Option<&str>,
    result: Option<&ValueType>,
) -> Result<(bool, Vec<VariantType>), String> {
    let args = field(method, "args").to::<AnyArray>();
    let mut args: Vec<_> = args.iter_shared().map(|arg| Declared::new(&arg.to())).collect();
    let names_lead = |lead: &str| args.first().is_some_and(|first| lead.starts_with(&format!("{}:", first.name)));
    let is_named = lead.is_some_and(names_lead) && params.first().is_none_or(|param| param.name != args[0].name);
    let takes_lead = lead.is_some() && (is_named || args.len() == params.len() + 1);
    if let Some(lead) = lead.filter(|_| takes_lead) {
        let first = args.remove(0);
        if first.ty != VariantType::NIL && !lead.ends_with(&format!(": {}", first.spell())) {
            return Err(format!("its first parameter is of type {}, and gets `{lead}`", first.spell()));
        }
    }
    if args.len() != params.len() {
        return Err(format!("the script has {} parameters, and the method {}", params.len(), args.len()));
    }
    for (arg, param) in args.iter().zip(params) {
        let fits = if param.out { arg.detail == "RamusOut" } else { arg.takes(&param.ty) };
        if !fits && arg.ty != VariantType::NIL {
            let out = if param.out { "out " } else { "" };
            return Err(format!("`{out}{}: {}` cannot be passed as {}", param.name, param.ty, arg.spell()));
        }
    }
    let returned = Declared::new(&field(method, "return").to());
    match result {
        Some(ty) if !returned.gives(ty) => Err(format!("it returns {}, where `{ty}` is needed", returned.spell())),
        _ => Ok((takes_lead, args.iter().map(|arg| arg.ty).collect())),
    }
}

impl Declared {
    fn new(info: &VarDictionary) -> Self {
        let ty = VariantType::from_ord(field(info, "type").to());
        let detail = field(info, if ty == VariantType::OBJECT { "class_name" } else { "hint_string" }).to_string();
        let is_variant = field(info, "usage").to::<i64>() as u64 & PropertyUsageFlags::NIL_IS_VARIANT.ord() != 0;
        Self { name: field(info, "name").to_string(), ty, detail, is_void: ty == VariantType::NIL && !is_variant }
    }

    fn spell(&self) -> String {
        match self.ty {
            VariantType::NIL => "nothing".into(),
            VariantType::OBJECT => self.detail.clone(),
            VariantType::ARRAY if !self.detail.is_empty() => format!("Array[{}]", self.detail),
            ty => type_name(ty),
        }
    }

    /// Whether it fits in both directions.
    fn is(&self, ty: &ValueType) -> bool {
        match (ty, self.ty) {
            (_, VariantType::OBJECT) if godot_type(ty).0 == self.ty => {
                let (classes, class) = (ClassDb::singleton(), &*self.detail);
                class == "Object" || !classes.class_exists(class) || classes.is_parent_class(class, "Node")
            }
            (ValueType::Vec3, VariantType::VECTOR2) | (ValueType::Enum(..), VariantType::INT) => true,
            (ValueType::Name | ValueType::Enum(..), VariantType::STRING) => true,
            _ => godot_type(ty).0 == self.ty,
        }
    }

    fn takes(&self, ty: &ValueType) -> bool {
        match (ty, self.ty) {
            (ValueType::List(..), VariantType::ARRAY) => self.detail.is_empty() || self.spell() == spell(ty),
            (ValueType::Int, VariantType::FLOAT) => true,
            _ => self.is(ty),
        }
    }

    fn gives(&self, ty: &ValueType) -> bool {
        match (ty, self.ty) {
            (_, VariantType::NIL) => !self.is_void,
            (ValueType::Optional(inner), _) => self.gives(inner),
            (ValueType::Float | ValueType::Duration, VariantType::INT) => true,
            (ValueType::List(..), other) if other.ord() >= VariantType::PACKED_BYTE_ARRAY.ord() => true,
            _ => self.is(ty),
        }
    }
}

fn wanted(param: &ParamInfo) -> String {
    if param.out { "RamusOut".into() } else { spell(&param.ty) }
}

fn spell(ty: &ValueType) -> String {
    match ty {
        ValueType::List(element, _) if !matches!(godot_type(element).1, "Variant" | "Array") => {
            format!("Array[{}]", godot_type(element).1)
        }
        _ => godot_type(ty).1.into(),
    }
}

pub fn field(of: &VarDictionary, name: &str) -> Variant {
    of.get_or_nil(&name.to_variant())
}
