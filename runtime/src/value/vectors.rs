//! A `vec3` as the vectors that games already have.

use super::Vec3;

impl From<[f32; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for [f32; 3] {
    #[inline]
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}

macro_rules! convert {
    ($($feature:literal: $other:ty,)*) => {$(
        #[cfg(feature = $feature)]
        impl From<$other> for Vec3 {
            #[inline]
            fn from(vector: $other) -> Self {
                Self { x: vector.x, y: vector.y, z: vector.z }
            }
        }

        #[cfg(feature = $feature)]
        impl From<Vec3> for $other {
            #[inline]
            fn from(vector: Vec3) -> Self {
                <[f32; 3]>::from(vector).into()
            }
        }
    )*};
}

convert! {
    "bevy": bevy_glam::Vec3,
    "glam": glam::Vec3,
    "glam": glam::Vec3A,
    "mint": mint::Vector3<f32>,
    "mint": mint::Point3<f32>,
}
