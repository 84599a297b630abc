//! The settings of `[runtime]`: which Spark runs on which JDK.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::section::{Setting, Values};
use super::value::{Field, Kind};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Runtime {
    /// `spark` is a version or its start, as in `4.1`.
    Installed {
        spark: String,
        jdk: u32,
    },
    Home {
        spark_home: PathBuf,
        jdk: u32,
    },
    Image {
        image: String,
    },
}

impl Runtime {
    pub(super) const SETTINGS: &[Setting] = &[
        Setting::new("runtime.spark", Kind::Version, "The Spark to install."),
        Setting::new("runtime.spark_home", Kind::Text, "Your own Spark."),
        Setting::new("runtime.jdk", Kind::Jdk, "The JDK to install."),
        Setting::new(
            "runtime.image",
            Kind::Text,
            "Your own image, with Spark and a JDK.",
        ),
    ];

    /// Unknown for an image.
    pub fn jdk(&self) -> Option<u32> {
        match self {
            Runtime::Installed { jdk, .. } | Runtime::Home { jdk, .. } => Some(*jdk),
            Runtime::Image { .. } => None,
        }
    }

    pub(super) fn values(&self) -> Values {
        let (name, text) = match self {
            Runtime::Installed { spark, .. } => ("runtime.spark", spark.clone()),
            Runtime::Home { spark_home, .. } => {
                ("runtime.spark_home", spark_home.display().to_string())
            }
            Runtime::Image { image } => ("runtime.image", image.clone()),
        };
        vec![
            (name, text.to_value(Kind::Text)),
            ("runtime.jdk", self.jdk().to_value(Kind::Jdk)),
        ]
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Runtime::Installed { spark, jdk } => write!(f, "Spark {spark} on JDK {jdk}"),
            Runtime::Home { spark_home, jdk } => {
                write!(f, "the Spark in {} on JDK {jdk}", spark_home.display())
            }
            Runtime::Image { image } => write!(f, "the image {image}"),
        }
    }
}
