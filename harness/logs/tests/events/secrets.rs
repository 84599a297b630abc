//! Secrets stay out, and the settings around them stay in.

use gcbench_logs::secret::REDACTED;
use serde_json::json;

use crate::support::*;

#[test]
fn no_secret_is_kept() {
    let application = replay(&[
        json!({"Event": "SparkListenerEnvironmentUpdate",
            "Spark Properties": {"spark.hadoop.fs.s3a.access.key": "hunter-key",
                "spark.note": "uses hunter-key",
                "spark.executor.extraJavaOptions": "-Ddb.password=hunter2 -XX:+UseZGC",
                "spark.driver.extraJavaOptions": "-Xss4m -Ddb.password='a hunter3'"},
            "System Properties": {"sun.java.command": "Main --token hunter4 input.csv"}}),
        json!({"Event": "SparkListenerApplicationStart", "Timestamp": 1,
            "App Name": "load db://me:hunter5@host/a"}),
        json!({"Event": "SparkListenerJobStart", "Job ID": 0,
            "Properties": {"spark.x.secret": "hunter6",
            "spark.hadoop.fs.s3a.access.key": "hunter-key", "spark.jobGroup.id": "token=hunter7"}}),
        json!({"Event": "SparkListenerJobEnd", "Job ID": 0,
            "Job Result": {"Result": "JobFailed",
                "Exception": {"Message": "hunter-key was refused\nhunter8"}}}),
        json!({"Event": "SparkListenerStageCompleted", "Stage Info": {"Stage ID": 0,
            "Stage Name": "map at Tokenizer.scala:12",
            "Failure Reason": "login with password: hunter9 failed",
            "RDD Info": [{"RDD ID": 0, "Name": "https://store/a?sig=hunter10"}]}}),
        json!({"Event": "SparkListenerExecutorAdded", "Executor ID": "1"}),
        json!({"Event": "SparkListenerExecutorRemoved", "Executor ID": "1",
            "Removed Reason": "ran -Dtoken=hunter11"}),
        json!({"Event": "SparkListenerJobStart", "Job ID": "hunter12"}),
    ]);
    assert!(
        !format!("{application:?}").contains("hunter"),
        "{application:#?}"
    );
    let options = &application.properties["spark.executor.extraJavaOptions"];
    assert_eq!(*options, format!("-Ddb.password={REDACTED} -XX:+UseZGC"));
    assert_eq!(
        application.command,
        Some(format!("Main --token {REDACTED} input.csv"))
    );
    assert_eq!(
        json!(application.jobs[0].changed_properties),
        json!({"spark.x.secret": REDACTED})
    );
    assert_eq!(application.stages[0].name, "map at Tokenizer.scala:12");
    assert_eq!(
        application.stages[0].failure,
        Some(format!("login with {REDACTED}"))
    );
}
