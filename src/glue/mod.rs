//! What generated bindings call.
//!
//! Games may check bindings in, so what their text names never changes once it is released: a version's module, and
//! the inputs of its macros. What the macros expand to is compiled anew with the game, and uses [`live`].

pub mod v1;
pub mod v2;

/// The runtime as it is now. Only macros may name it.
pub mod live {
    pub use ramus_runtime::crowd::{Arguments, Interface};
    pub use ramus_runtime::engine::object::{Object, program as linked};
    pub use ramus_runtime::host::{Plain, Slot};
    pub use ramus_runtime::state::{Read, Sink, Source};
    pub use ramus_runtime::value::{Aggregate, Base, Type};
}

/// What a tree is in every version. Only macros may name it.
#[doc(hidden)]
#[macro_export]
macro_rules! __tree {
    ($name:ident($($field:ident),*), $interface:expr, |$external:ident, $hook:ident| $slot:block) => {
        #[allow(dead_code)]
        impl $name {
            /// Makes an empty crowd of this tree. A script that no longer fits these bindings is refused.
            pub fn crowd(program: &$crate::Program) -> ::core::result::Result<$crate::Crowd<Self>, $crate::Error> {
                $crate::Crowd::new(program)
            }
        }

        impl $crate::Tree for $name {
            const INTERFACE: fn() -> $crate::glue::live::Interface = $interface;

            fn arguments(&self, __arguments: &mut $crate::glue::live::Arguments) {
                $(__arguments.give(&self.$field);)*
            }
        }

        $crate::__bindings!($name, |$external, $hook| $slot);
    };
}

/// Lets a type tick with the bindings' host. Only macros may name it.
#[doc(hidden)]
#[macro_export]
macro_rules! __bindings {
    ($name:ident, |$external:ident, $hook:ident| $slot:block) => {
        impl<H: Host + ?::core::marker::Sized> $crate::Bindings<H> for $name {
            fn slot($external: u32, $hook: $crate::Hook) -> $crate::glue::live::Slot<H> $slot

            fn log(host: &mut H, cx: &$crate::Context, line: &str) {
                Host::log(host, cx, line);
            }
        }
    };
}
