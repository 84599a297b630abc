//! Which Spark a cell runs, on which JDK.

use gcbench_model::settings::Runtime;
use gcbench_model::versions;

use super::given::Given;
use crate::assign::Layer;
use crate::problem::Problem;

const DEFAULT_SPARK: &str = "4.1";
const DEFAULT_JDK: u32 = 17;

pub(super) fn resolve(given: &Given) -> Result<Runtime, Problem> {
    if let Some(image) = given.text("runtime.image") {
        return Ok(Runtime::Image { image });
    }
    let jdk = given.get("runtime.jdk");
    if let Some(home) = given.text("runtime.spark_home") {
        return Ok(Runtime::Home {
            spark_home: given.existing("runtime.spark_home", &home)?,
            jdk: jdk.unwrap_or(DEFAULT_JDK),
        });
    }
    let spark = given
        .text("runtime.spark")
        .unwrap_or(DEFAULT_SPARK.to_owned());
    // An old Spark has no use for the usual JDK.
    let jdk = jdk.unwrap_or(versions::newest_jdk(&spark, DEFAULT_JDK));
    if let Some(clash) = versions::clash(&spark, jdk) {
        let help = if jdk < DEFAULT_JDK && versions::clash("3.5", jdk).is_none() {
            "for an older JDK, use Spark 3.5".to_owned()
        } else {
            format!("set `runtime.jdk` to {}", versions::newest_jdk(&spark, jdk))
        };
        let message = format!("{clash}, but `runtime.jdk` is {jdk}");
        return Err(given
            .clash("runtime.jdk", "runtime.spark", message)
            .help(help));
    }
    Ok(Runtime::Installed { spark, jdk })
}

/// An image replaces the JDK of a section, but one in the matrix or `--set` was meant to count.
pub(super) fn refuse_changing_an_image(given: &Given) -> Result<(), Problem> {
    if given.has("runtime.image") && given.layer("runtime.jdk") > Some(Layer::Section) {
        let message = "`runtime.jdk` cannot change the JDK of `runtime.image`";
        return Err(given.clash("runtime.jdk", "runtime.image", message));
    }
    Ok(())
}
