//! Version 1 of the bindings. Its hooks are numbered in one sequence, each extern's in a fixed order.

use std::time::Duration;

use ramus_runtime::link::{Expected, head};

use super::live;
use crate::{Context, Data, Hook, Key, Message, Out, Task};

/// What a script looked like when its bindings were generated. Types are as a script spells them.
pub struct Interface {
    pub enums: &'static [(&'static str, &'static [&'static str])],
    /// The keys of every blackboard, each with its type.
    pub keys: &'static [(&'static str, &'static str)],
    pub messages: &'static [&'static str],
    /// Name, signature, and the number of its first hook.
    pub externs: &'static [(&'static str, &'static str, u32)],
}

impl Interface {
    /// `params` has each one's name, its type, and whether an argument is required.
    pub fn of_tree(
        &self,
        tree: &'static str,
        key_numbers: &'static [u32],
        params: &[(&'static str, &str, bool)],
    ) -> live::Interface {
        let keys = key_numbers.iter().map(|&number| self.keys[number as usize]);
        let declarations = (self.enums.iter().map(|(name, all)| format!("enum {name} {{ {} }}", all.join(", "))))
            .chain(keys.map(|(name, ty)| format!("key {name}: {ty}")))
            .chain(params.iter().map(|(name, ty, _)| format!("parameter {name}: {ty}")))
            .chain(self.messages.iter().map(|name| format!("message {name}")))
            .chain(self.externs.iter().map(|(_, signature, _)| signature.to_string()));
        let always_given = Some(params.iter().filter(|param| param.2).map(|param| param.0).collect());
        live::Interface { tree, expected: Expected { declarations: declarations.collect(), always_given }, key_numbers }
    }

    pub fn slot<H: ?Sized>(&self, external: u32, hook: Hook, by_number: fn(u32) -> Slot<H>) -> live::Slot<H> {
        let (_, signature, first) = self.externs[external as usize];
        let hooks: &[Hook] = match head(signature).0 {
            "task" => &[Hook::Start, Hook::Tick, Hook::Abort, Hook::Message],
            "service" => &[Hook::Enter, Hook::Tick, Hook::Exit],
            _ => &[Hook::Call],
        };
        let number = (first..).zip(hooks).find(|&(_, &known)| known == hook);
        number.map_or_else(live::Slot::absent, |(number, _)| by_number(number).0)
    }
}

pub const fn key<V, Board>(number: u32) -> Key<V, Board> {
    Key::new(number)
}

pub const fn message(number: u32) -> Message {
    Message::new(number)
}

pub struct Slot<H: ?Sized>(pub(super) live::Slot<H>);

impl<H: ?Sized> Slot<H> {
    #[inline]
    pub fn new(hook: impl Fn(&mut H, Frame) -> i32 + Copy + Send + Sync + 'static) -> Self {
        Self(live::Slot::new(move |host, frame| hook(host, Frame(frame))))
    }
}

pub struct Frame<'a>(pub(super) ramus_runtime::host::Frame<'a>);

impl<'a> Frame<'a> {
    #[inline]
    pub fn context(&self) -> &'a Context<'a> {
        self.0.context()
    }

    #[inline]
    pub fn task(&mut self) -> Task<'a> {
        self.0.task()
    }

    #[inline]
    pub fn service(&mut self) -> Duration {
        self.0.service()
    }

    pub fn message(&self) -> Option<Message> {
        self.0.message()
    }

    #[inline]
    pub fn arg<V: Data>(&mut self) -> V {
        self.0.arg()
    }

    #[inline]
    pub fn out<V: Data>(&mut self) -> Out<'a, V> {
        self.0.out()
    }

    #[inline]
    pub fn give<V: Data>(&self, value: V) -> i32 {
        self.0.give(value)
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __enum_v1 {
    ($name:ident: $($variant:ident),*) => {
        impl $crate::glue::live::Plain for $name {}

        impl $crate::Data for $name {
            const TYPE: $crate::glue::live::Type = $crate::glue::live::Base::Enum(0).plain();

            #[inline]
            fn load(__from: $crate::glue::live::Source<impl $crate::glue::live::Read>) -> Self {
                let __all = [$(Self::$variant),*];
                __all.get(<::core::primitive::i32 as $crate::Data>::load(__from) as usize).copied().unwrap_or(__all[0])
            }

            #[inline]
            fn store(&self, __to: &mut $crate::glue::live::Sink, __offset: u32) {
                $crate::Data::store(&(*self as ::core::primitive::i32), __to, __offset);
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tree_v1 {
    ($name:ident($($field:ident),*): $text:literal, $keys:expr, $params:expr) => {
        $crate::__tree!($name($($field),*), || SCRIPT.of_tree($text, $keys, $params), |__external, __hook| {
            SCRIPT.slot(__external, __hook, slot)
        });
    };
}
