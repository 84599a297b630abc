//! Tells secrets from other settings. Stricter than Spark's own rule, which has grown with its versions.

/// What Spark, and gcbench, write in a secret's place.
pub const REDACTED: &str = "*********(redacted)";

/// A shorter value would be found all over any text.
pub const LEAST_SECRET_BYTES: usize = 4;

/// Matched without case and separators, so `accesskey` stands for `access.key` and `ACCESS_KEY` too.
const WORDS: [&str; 12] = [
    "secret",
    "password",
    "passwd",
    "passphrase",
    "token",
    "credential",
    "accesskey",
    "accountkey",
    "apikey",
    "privatekey",
    "encryptionkey",
    "authorization",
];

/// These count only as a whole part of a name.
const SHORT_WORDS: [&str; 4] = ["pwd", "pass", "sas", "sig"];

/// These count at the end of a name, in this case. A lower-case `key` is far more often a column's.
const ENDINGS: [&str; 3] = ["Pass", "Pwd", "_KEY"];

/// Its URLs have `user/password@`.
const ORACLE: &str = "jdbc:oracle:";

/// The rule of this module as a `spark.redaction.regex`, which Spark tries on each property's name and value.
pub fn spark_redaction_regex() -> String {
    let words = WORDS.map(|word| word.replace("key", "[._-]*key")).join("|");
    let (short, endings) = (SHORT_WORDS.join("|"), ENDINGS.join("|"));
    format!(r"(?i){words}|(?<![a-z])({short})(?![a-z])|(?-i:{endings})\b|://[^/ ]*:[^/ ]*@|{ORACLE}\S*/\S*@")
}

fn names_a_secret(name: &str) -> bool {
    let letters: String = name.chars().filter(|c| !"._-".contains(*c)).flat_map(char::to_lowercase).collect();
    WORDS.iter().any(|word| letters.contains(word))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.split(['.', '_', '-']).any(|part| SHORT_WORDS.iter().any(|word| part.eq_ignore_ascii_case(word)))
}

/// Whether `text` carries a secret inside it: `-Dpassword=x`, `?token=x`, `--password x` or `scheme://user:x@host`.
pub fn holds_secret(text: &str) -> bool {
    !secrets_inside(text).is_empty()
}

/// Those secrets, as far as their ends can be told.
pub fn secrets_inside(text: &str) -> Vec<&str> {
    let is_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let assigned = text.match_indices(['=', ':']).filter_map(|(at, _)| {
        let name = text[..at].trim_end_matches(['"', '\'', ' ']).rsplit(|c| !is_name(c)).next();
        let value = text[at + 1..].trim_start_matches(['"', '\'', ' ']);
        name.filter(|name| names_a_secret(name)).and(value.split(['"', '\'', ' ', '&', ';']).next())
    });
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || "[]\"',".contains(c)).filter(|word| !word.is_empty()).collect();
    let flagged = words.windows(2).filter(|pair| is_secret_flag(pair[0])).map(|pair| pair[1]);
    let in_urls = text.split("://").skip(1).filter_map(|rest| {
        let (login, _) = rest.split(['/', ' ']).next()?.rsplit_once('@')?;
        Some(login.split_once(':')?.1)
    });
    let for_oracle = text.split(ORACLE).skip(1).filter_map(|rest| Some(rest.split_once('@')?.0.split_once('/')?.1));
    assigned.chain(flagged).chain(in_urls).chain(for_oracle).collect()
}

fn is_secret_flag(argument: &str) -> bool {
    argument.starts_with('-') && !argument.contains('=') && names_a_secret(argument)
}

/// Whether the setting `name` must not be shown with `value`.
pub fn is_secret(name: &str, value: &str) -> bool {
    names_a_secret(name) || holds_secret(value)
}

/// The arguments, with `hide` applied to each value that is a secret or follows a flag that names one.
pub fn redact_arguments(arguments: &[String], hide: impl Fn(&str) -> String) -> Vec<String> {
    let redact = |(index, argument): (usize, &String)| {
        if index > 0 && is_secret_flag(&arguments[index - 1]) {
            return hide(argument);
        }
        match argument.split_once('=') {
            Some((name, value)) if !holds_secret(name) && is_secret(name, value) => format!("{name}={}", hide(value)),
            _ if holds_secret(argument) => hide(argument),
            _ => argument.clone(),
        }
    };
    arguments.iter().enumerate().map(redact).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_secrets_by_name_and_inside_values() {
        for (name, value) in [
            ("spark.hadoop.fs.s3a.access.key", "AKIA"),
            ("spark.hadoop.fs.azure.account.key.store.dfs.core.windows.net", "x"),
            ("spark.executorEnv.DB_PWD", "x"),
            ("spark.executorEnv.MAPS_KEY", "x"),
            ("spark.ssl.keyStorePass", "x"),
            ("spark.jdbc.url", "jdbc:oracle:thin:scott/hunter2@db"),
            ("spark.jdbc.url", "jdbc:postgresql://me:hunter2@db/orders"),
            ("spark.jdbc.url", "jdbc:sqlserver://db;user=me;Password=hunter2"),
            ("spark.executor.extraJavaOptions", "-Xss4m -Djavax.net.ssl.keyStorePassword=hunter2"),
            ("sun.java.command", "Main --api-key hunter2"),
            ("workload.args", r#"["--password","hunter2"]"#),
        ] {
            assert!(is_secret(name, value), "{name}={value}");
            assert_eq!(secrets_inside(value), Vec::from_iter(value.contains("hunter2").then_some("hunter2")));
        }
    }

    #[test]
    fn leaves_other_settings() {
        for (name, value) in [
            ("spark.memory.fraction", "0.8"),
            ("spark.shuffle.sort.bypassMergeThreshold", "200"),
            ("spark.app.name", "Tokenize reviews"),
            ("spark.eventLog.dir", "abfss://logs@store.dfs.core.windows.net/spark"),
            ("spark.master", "spark://master:7077"),
        ] {
            assert!(!is_secret(name, value), "{name}={value}");
        }
    }

    #[test]
    fn redacts_only_the_secret_arguments() {
        let arguments = ["--conf", "spark.x.token=abc", "--password", "abc", "mysql://me:abc@db?a=1", "tokens.csv"];
        let redacted = redact_arguments(&arguments.map(String::from), |_| "*".to_owned());
        assert_eq!(redacted, ["--conf", "spark.x.token=*", "--password", "*", "*", "tokens.csv"]);
    }
}
