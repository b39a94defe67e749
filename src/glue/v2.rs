//! Version 2 of the bindings. It grows without a version 3: what the game expects is text for the linker, a hook goes
//! by its extern and its name, and one that the bindings do not know changes nothing. Items may be added, never changed.

use ramus_runtime::link::{Expected, head};

use super::live;
pub use super::v1::{Frame, Slot, key, message};

/// What a script looked like when its bindings were generated, in the declarations of [`Expected`].
pub struct Interface {
    /// The keys of every blackboard.
    keys: &'static [&'static str],
    /// What all trees have in common. Messages and externs are each numbered in this order.
    common: &'static [&'static str],
}

impl Interface {
    pub const fn new(keys: &'static [&'static str], common: &'static [&'static str]) -> Self {
        Self { keys, common }
    }

    /// `own` has the tree's own declarations, each with whether every agent is given a value for it.
    pub fn of_tree(
        &self,
        tree: &'static str,
        key_numbers: &'static [u32],
        own: &[(&'static str, bool)],
    ) -> live::Interface {
        let keys = key_numbers.iter().map(|&number| self.keys[number as usize]);
        let declarations = keys.chain(own.iter().map(|own| own.0)).chain(self.common.iter().copied());
        let always_given = Some(own.iter().filter(|own| own.1).map(|own| head(own.0).1).collect());
        let expected = Expected { declarations: declarations.map(String::from).collect(), always_given };
        live::Interface { tree, expected, key_numbers }
    }
}

/// For a hook that is newer than the bindings.
pub fn absent<H: ?Sized>() -> Slot<H> {
    Slot(live::Slot::absent())
}

/// For the tick of a task.
#[inline]
pub fn polled<H: ?Sized>(hook: impl Fn(&mut H, Frame) -> i32 + Copy + Send + Sync + 'static) -> Slot<H> {
    Slot(live::Slot::polled(
        #[inline(always)]
        move |host, frame| hook(host, Frame(frame)),
    ))
}

/// The arguments of the message that is being offered, if that is an `M`.
pub fn offered<M: crate::TypedMessage>(frame: &Frame, offered: crate::Message) -> Option<M> {
    (offered == message(M::NUMBER)).then(|| frame.0.payload())
}

/// Only macros may name it.
#[inline]
pub fn live_slot<H: ?Sized>(slot: Slot<H>) -> live::Slot<H> {
    slot.0
}

#[doc(hidden)]
#[macro_export]
macro_rules! __struct_v2 {
    ($name:ident { $($field:ident: $ty:ty),* }) => {
        impl $crate::glue::live::Plain for $name {}

        #[allow(unused_assignments)]
        impl $crate::Data for $name {
            const TYPE: $crate::glue::live::Type = $crate::glue::live::Base::Struct($crate::glue::live::Aggregate {
                id: 0,
                size: {
                    let mut __size = 0;
                    $(__size += <$ty as $crate::Data>::TYPE.size();)*
                    __size
                },
            })
            .plain();

            #[inline]
            fn load(mut __from: $crate::glue::live::Source<impl $crate::glue::live::Read>) -> Self {
                Self {$($field: {
                    let __field = <$ty as $crate::Data>::load(__from);
                    __from = __from.at(<$ty as $crate::Data>::TYPE.size());
                    __field
                }),*}
            }

            #[inline]
            fn store(&self, __to: &mut $crate::glue::live::Sink, mut __offset: u32) {
                $(
                    $crate::Data::store(&self.$field, __to, __offset);
                    __offset += <$ty as $crate::Data>::TYPE.size();
                )*
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __message_v2 {
    ($name:ident: $text:literal, $number:literal) => {
        impl $crate::TypedMessage for $name {
            const NUMBER: ::core::primitive::u32 = $number;
            const NAME: &'static ::core::primitive::str = $text;
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tree_v2 {
    ($name:ident($($field:ident),*): $text:literal, $keys:expr, $own:expr) => {
        $crate::__tree!($name($($field),*), || SCRIPT.of_tree($text, $keys, $own), |__external, __hook| {
            $crate::glue::v2::live_slot(slot(__external, __hook))
        });
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __script_v2 {
    ($name:ident: $($tree:ident $text:literal),*) => {
        $(impl $crate::OfScript for $tree {
            type Script = $name;
            const NAME: &'static ::core::primitive::str = $text;
        })*

        $crate::__bindings!($name, |__external, __hook| { $crate::glue::v2::live_slot(slot(__external, __hook)) });
    };
}
