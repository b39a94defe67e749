//! Unreal's trees and blackboards, as objects with properties.

use super::asset::{Object, P, object};

pub fn fields(ty: &'static str, fields: Vec<(&str, P)>) -> P {
    P::Struct(ty, fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

pub fn key(name: &str) -> P {
    fields("BlackboardKeySelector", vec![("SelectedKeyName", P::Name(name.into()))])
}

/// Since 5.5 it is wrapped, as it may come from a key.
pub fn seconds(value: f32, version: i32) -> P {
    if version < 1013 { P::Float(value) } else { fields("ValueOrBBKey_Float", vec![("DefaultValue", P::Float(value))]) }
}

pub fn objects(all: Vec<Object>) -> P {
    P::Array(all.into_iter().map(P::Object).collect())
}

/// A node under a composite. An operation is a name and a number, such as `("Test", 0)`.
pub fn child(node: Object, decorators: Vec<Object>, operations: &[(&str, u8)]) -> P {
    let operation = |&(name, number): &(&str, u8)| {
        let case =
            ["EBTDecoratorLogic::Test", "EBTDecoratorLogic::And", "EBTDecoratorLogic::Or", "EBTDecoratorLogic::Not"];
        let case = case.into_iter().find(|case| case.ends_with(name)).unwrap();
        fields("BTDecoratorLogic", vec![("Operation", P::Enum(case)), ("Number", P::Int(number.into()))])
    };
    let slot = if node.class.contains("Composite") { "ChildComposite" } else { "ChildTask" };
    let operations = P::Array(operations.iter().map(operation).collect());
    fields(
        "BTCompositeChild",
        vec![(slot, P::Object(node)), ("Decorators", objects(decorators)), ("DecoratorOps", operations)],
    )
}

pub fn plain(node: Object) -> P {
    child(node, Vec::new(), &[])
}

pub fn composite(kind: &str, children: Vec<P>) -> Object {
    object(&format!("BTComposite_{kind}")).with("Children", P::Array(children))
}

/// A Blackboard decorator, with the number of its operation.
pub fn query(name: &str, operation: u8) -> Object {
    object("BTDecorator_Blackboard").with("BlackboardKey", key(name)).with("OperationType", P::Byte(operation))
}

pub fn aborts(decorator: Object, mode: &'static str) -> Object {
    decorator.with("FlowAbortMode", P::Enum(mode))
}

pub fn tree(board: &str, top: Object) -> Object {
    object("BehaviorTree").with("RootNode", P::Object(top)).with("BlackboardAsset", P::Asset(board.into()))
}

pub fn entry(name: &str, kind: Object, more: Vec<(&str, P)>) -> P {
    fields("BlackboardEntry", [vec![("EntryName", P::Name(name.into())), ("KeyType", P::Object(kind))], more].concat())
}

pub fn typed(name: &str, kind: &str) -> P {
    entry(name, object(&format!("BlackboardKeyType_{kind}")), Vec::new())
}

pub fn board(keys: Vec<P>) -> Object {
    object("BlackboardData").with("Keys", P::Array(keys))
}

pub fn blueprint_enum(shown: &[&str]) -> Object {
    let own = |number| format!("NewEnumerator{number}");
    let pairs = shown.iter().enumerate().map(|(number, text)| (P::Name(own(number)), P::Text((*text).into())));
    let enumerators = (0..shown.len()).map(own).chain(["E_MAX".into()]).map(|name| format!("E::{name}")).collect();
    Object { enumerators, ..object("/Script/Engine.UserDefinedEnum").with("DisplayNameMap", P::Map(pairs.collect())) }
}

/// A project with most of what Unreal has: its packages' paths, with their assets.
pub fn guards(version: i32) -> Vec<(&'static str, Object)> {
    let wait = |time| object("BTTask_Wait").with("WaitTime", seconds(time, version));
    let move_to = |goal| object("BTTask_MoveTo").with("BlackboardKey", key(goal));
    let flee = child(
        move_to("Home").with("AcceptableRadius", seconds(50.0, version)).with("NodeName", P::Str("Run home".into())),
        vec![
            aborts(query("Health", 2).with("IntValue", P::Int(20)), "EBTFlowAbortMode::Both"),
            aborts(query("bArmed", 0), "EBTFlowAbortMode::Both"),
            aborts(query("Mood", 0).with("IntValue", P::Int(1)), "EBTFlowAbortMode::Both"),
        ],
        &[("Or", 2), ("Test", 0), ("And", 2), ("Not", 1), ("Test", 1), ("Test", 2)],
    );
    let shoot = object("/Game/AI/BTT_Shoot.BTT_Shoot_C").with("Victim", key("Enemy"));
    let in_sight = object("/Script/Shooter.BTDecorator_InSight").with("bInverseCondition", P::Bool(true));
    let attack = composite(
        "Sequence",
        vec![
            child(move_to("Enemy"), vec![in_sight, object("BTDecorator_ForceSuccess")], &[]),
            plain(
                composite(
                    "SimpleParallel",
                    vec![
                        plain(shoot.clone().with("Rounds", P::Int(3)).with("Spread", P::Vector([1.0, 0.5, 0.0]))),
                        child(wait(0.25), vec![object("BTDecorator_Loop").with("NumLoops", P::Int(2))], &[]),
                    ],
                )
                .with("FinishMode", P::Enum("EBTParallelMode::WaitForBackground")),
            ),
            child(
                shoot,
                vec![
                    object("BTDecorator_Cooldown"),
                    object("BTDecorator_TimeLimit").with("TimeLimit", seconds(2.0, version)),
                ],
                &[],
            ),
        ],
    );
    let attack = attack.with("NodeName", P::Str("Attack".into())).comment("Only with a weapon.\nSee the design.");
    let on_value = query("Enemy", 0).with("NotifyObserver", P::Enum("EBTBlackboardRestart::ValueChange"));
    let patrol = object("BTTask_RunBehavior").with("BehaviorAsset", P::Asset("/Game/AI/Shared/BT_Patrol".into()));
    let look = object("/Game/AI/BTS_Look.BTS_Look_C").with("Seen", key("Enemy")).with("Interval", P::Float(0.2));
    let top = composite(
        "Selector",
        vec![flee, child(attack, vec![aborts(on_value, "EBTFlowAbortMode::Both")], &[]), plain(patrol)],
    );
    let rounds = composite(
        "Sequence",
        vec![
            plain(move_to("Home")),
            plain(wait(1.5).with("RandomDeviation", seconds(0.5, version))),
            plain(object("BTTask_WaitBlackboardTime").with("BlackboardKey", key("Rest time"))),
            plain(object("BTTask_FinishWithResult").with("Result", P::Enum("EBTNodeResult::Failed"))),
        ],
    );
    let mood = object("BlackboardKeyType_Enum").with("EnumType", P::Asset("/Game/AI/E_Mood".into()));
    let alarm = vec![("bInstanceSynced", P::Bool(true)), ("EntryDescription", P::Str("Any guard raises it.".into()))];
    let own = vec![
        typed("Enemy", "Object"),
        typed("Health", "Int"),
        typed("bArmed", "Bool"),
        entry("Mood", mood, Vec::new()),
        entry("Alarm", object("BlackboardKeyType_Bool"), alarm),
    ];
    vec![
        ("AI/BT_Guard", tree("/Game/AI/BB_Guard", top.with("Services", objects(vec![look])))),
        ("AI/BB_Guard", board(own).with("Parent", P::Asset("/Game/AI/Shared/BB_Base".into()))),
        ("AI/E_Mood", blueprint_enum(&["Calm", "Very afraid", "Angry"])),
        ("AI/Shared/BT_Patrol", tree("/Game/AI/Shared/BB_Base", rounds)),
        (
            "AI/Shared/BB_Base",
            board(vec![typed("SelfActor", "Object"), typed("Home", "Vector"), typed("Rest time", "Float")]),
        ),
        ("Art/T_Brick", object("/Script/Engine.Texture2D")),
    ]
}
