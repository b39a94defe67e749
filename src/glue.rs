//! What generated bindings call. Games may check bindings in, so a version here never changes once it is released.

pub use ramus_runtime::engine::object::{Object, program as linked};

pub mod v1 {
    pub use ramus_runtime::crowd::{Interface, TreeInterface};
    pub use ramus_runtime::host::{Plain, Slot};
    pub use ramus_runtime::value::{Base, Bits, Codec, Type};

    pub const fn key<V, Board>(number: u32) -> crate::Key<V, Board> {
        crate::Key::new(number)
    }

    pub const fn message(number: u32) -> crate::Message {
        crate::Message::new(number)
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __enum_v1 {
    ($name:ident: $($variant:ident),*) => {
        impl $crate::glue::v1::Plain for $name {}

        impl $crate::Data for $name {
            const TYPE: $crate::glue::v1::Type = $crate::glue::v1::Base::Enum(0).plain();

            #[inline]
            fn from_bits(__bits: $crate::glue::v1::Bits, _: &$crate::glue::v1::Codec) -> Self {
                let __all = [$(Self::$variant),*];
                __all.get(__bits[0] as usize).copied().unwrap_or(__all[0])
            }

            #[inline]
            fn to_bits(&self, _: &$crate::glue::v1::Codec) -> $crate::glue::v1::Bits {
                [*self as u64, 0, 0, 0]
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tree_v1 {
    ($name:ident($($field:ident),*): $text:literal, $keys:expr, $params:expr) => {
        #[allow(dead_code)]
        impl $name {
            /// Makes an empty crowd of this tree. A script that no longer fits these bindings is refused.
            pub fn crowd(program: &$crate::Program) -> ::core::result::Result<$crate::Crowd<Self>, $crate::Error> {
                $crate::Crowd::new(program)
            }
        }

        impl $crate::Tree for $name {
            const INTERFACE: $crate::glue::v1::TreeInterface =
                $crate::glue::v1::TreeInterface { name: $text, script: &SCRIPT, keys: $keys, params: $params };

            fn arguments(&self, __codec: &$crate::glue::v1::Codec, __give: &mut dyn FnMut($crate::glue::v1::Bits)) {
                $(__give($crate::Data::to_bits(&self.$field, __codec));)*
            }
        }

        impl<H: Host + ?::core::marker::Sized> $crate::Bindings<H> for $name {
            fn slot(index: u32) -> $crate::glue::v1::Slot<H> {
                slot(index)
            }

            fn log(host: &mut H, cx: &$crate::Context, line: &str) {
                Host::log(host, cx, line);
            }
        }
    };
}
