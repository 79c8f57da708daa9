//! What makes an extension request. Each area lists its own, beside their types.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// An extension request.
pub trait Method {
    const NAME: &'static str;
    type Params: Serialize + DeserializeOwned + Send + 'static;
    type Result: Serialize + DeserializeOwned + Send + 'static;
}

/// Receives each method in turn, from [`crate::each_method`].
pub trait MethodVisitor {
    fn visit<P: ts_rs::TS + 'static, R: ts_rs::TS + 'static>(&mut self, name: &'static str);
}

macro_rules! methods {
    ($($(#[$doc:meta])* $marker:ident = $name:literal: $params:ty => $result:ty;)*) => {
        $(
            $(#[$doc])*
            pub enum $marker {}

            impl Method for $marker {
                const NAME: &'static str = $name;
                type Params = $params;
                type Result = $result;
            }
        )*

        pub(crate) struct Area;

        impl Area {
            pub(crate) const NAMES: &[&str] = &[$($name),*];

            pub(crate) fn visit(visitor: &mut impl MethodVisitor) {
                $(visitor.visit::<$params, $result>($name);)*
            }
        }
    };
}
pub(crate) use methods;

macro_rules! areas {
    ($($area:ident,)*) => {
        pub fn method_names() -> Vec<&'static str> {
            [$($area::Area::NAMES),*].concat()
        }

        pub fn each_method(visitor: &mut impl MethodVisitor) {
            $($area::Area::visit(visitor);)*
        }
    };
}
pub(crate) use areas;
