//! The user's job, from the driver's command line.

#[derive(Debug, PartialEq)]
pub(super) struct Job {
    pub(super) app: String,
    pub(super) class: Option<String>,
    pub(super) args: Vec<String>,
    pub(super) proxy_user: Option<String>,
}

/// The JVM joins its arguments with spaces and no quotes, so an argument that held a space comes
/// back as two.
pub(super) fn of(command: &str) -> Option<Job> {
    let words: Vec<&str> = command.split_whitespace().collect();
    let takes_files = |word: &str| {
        [
            "--jars",
            "--py-files",
            "--files",
            "--archives",
            "--driver-class-path",
            "--name",
        ]
        .contains(&word)
    };
    let is_app = |word: &str| {
        (word.ends_with(".py") || word.ends_with(".jar")) && !word.contains(['=', ','])
    };
    let is_option = |word: &str| word.starts_with('-');
    let position = (1..words.len())
        .find(|&at| is_app(words[at]) && !is_option(words[at]) && !takes_files(words[at - 1]))?;
    let after = |option: &'static str| {
        words
            .windows(2)
            .filter(move |pair| pair[0] == option)
            .map(|pair| pair[1].to_owned())
    };
    let app = words[position]
        .strip_prefix("file://")
        .or(words[position].strip_prefix("file:"))
        .unwrap_or(words[position]);
    let args = match words[0].ends_with(".ApplicationMaster") {
        true => after("--arg").collect(),
        false => words[position + 1..]
            .iter()
            .map(|word| (*word).to_owned())
            .collect(),
    };
    let proxy_user = words[..position]
        .windows(2)
        .find(|pair| pair[0] == "--proxy-user")
        .map(|pair| pair[1].to_owned());
    Some(Job {
        proxy_user,
        app: app.to_owned(),
        class: after("--class").next().filter(|_| app.ends_with(".jar")),
        args,
    })
}
