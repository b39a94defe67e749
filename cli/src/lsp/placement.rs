//! Where a built-in may stand, and what may stand under it, for text that is too unfinished to be checked.

use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::Abort;

pub enum Placement {
    /// A composite, with the abort modes that its children may have.
    Composite(&'static [Abort]),
    Task,
    Attached,
    /// A function that a constant may call.
    Anywhere,
    /// A function that needs a running agent.
    InCode,
    /// One that acts on the agent, so that no function may call it.
    InHooks,
    InTestsAndMocks,
    InTests,
}

pub fn of(builtin: Builtin) -> Placement {
    use Builtin::*;
    match builtin {
        Selector => Placement::Composite(&[Abort::None, Abort::Myself, Abort::LowerPriority, Abort::Both]),
        Sequence | Parallel | Race | RandomSelector | RandomSequence | UtilitySelector | Uninterruptible => {
            Placement::Composite(&[Abort::None, Abort::Myself])
        }
        SimpleParallel => Placement::Composite(&[Abort::None]),
        Wait | WaitFor | Succeed | Fail | Idle | Check => Placement::Task,
        On | Claim | Each | Score | Weight | Finally | When | Cooldown | TimeLimit | Loop | ForceSuccess
        | ForceFailure | Invert | Service | RunOnce | StepsPerTick => Placement::Attached,
        Min | Max | Abs | Clamp | Floor | Sqrt | Int | Float | Seconds | Vec3 | Length | Distance | Dot | Normalize
        | Ceil | Round | Pow | Exp | Sin | Cos | Atan2 | Lerp | Remap | Cross | Angle | Any | All | Count | Best => {
            Placement::Anywhere
        }
        Random | Now | Log => Placement::InCode,
        Send | Stop | Restart => Placement::InHooks,
        Entity => Placement::InTestsAndMocks,
        Tick | Advance | Finish | Active | Started | Aborted | Sent | Logged | Draws | Result => Placement::InTests,
    }
}
