//! Makes a struct, its defaults and its settings from one declaration.

use super::value::{Kind, Value};

/// One named value of a cell, such as `cluster.heap`.
#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    pub kind: Kind,
    /// The Spark property that the setting stands for.
    pub spark_key: Option<&'static str>,
    /// For editors, through the schema of scenarios.
    pub about: &'static str,
}

impl Setting {
    pub(super) const fn new(name: &'static str, kind: Kind, about: &'static str) -> Setting {
        Setting {
            name,
            kind,
            spark_key: None,
            about: about.trim_ascii(),
        }
    }

    pub(super) const fn standing_for(mut self, spark_key: &'static str) -> Setting {
        self.spark_key = Some(spark_key);
        self
    }
}

/// Settings by name. `None` is one that is not set, or does not apply.
pub(super) type Values = Vec<(&'static str, Option<Value>)>;

/// Each setting is declared as
///
/// ```text
/// /// What it means.
/// field: Type = default => "section.key", Kind, "spark.property.that.it.stands.for";
/// ```
///
/// The Spark property is optional, and the default may use the fields above it. A stored run that
/// lacks the field opens with its default. Fields that are not settings come first, in brackets.
macro_rules! section {
    (
        $(#[$attribute:meta])*
        pub struct $section:ident {
            $([$(#[$plain_attribute:meta])* $plain:ident: $plain_type:ty])*
            $(
                $(#[doc = $about:literal])+
                $field:ident: $type:ty = $default:expr
                    => $name:literal, $kind:ident $(, $spark_key:literal)?;
            )+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $section {
            $($(#[$plain_attribute])* pub $plain: $plain_type,)*
            $($(#[doc = $about])+ pub $field: $type,)+
        }

        impl $section {
            pub(super) const SETTINGS: &[Setting] = &[$(
                Setting::new($name, Kind::$kind, concat!($($about),+))
                    $(.standing_for($spark_key))?,
            )+];

            /// Each setting that `given` has no value for takes its default.
            pub fn read<'v>(given: impl Fn(&str) -> Option<&'v Value>) -> Self {
                $(
                    let $field: $type = match given($name).and_then(Field::from_value) {
                        Some(value) => value,
                        None => $default,
                    };
                )+
                Self { $($plain: Default::default(),)* $($field,)+ }
            }

            pub(super) fn values(&self) -> Values {
                vec![$(($name, self.$field.to_value(Kind::$kind)),)+]
            }
        }

        impl Default for $section {
            fn default() -> Self {
                Self::read(|_| None)
            }
        }
    };
}

pub(super) use section;
