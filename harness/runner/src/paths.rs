//! Gives a job copies of `workload.paths`, and points its arguments at them, so that it cannot
//! touch the user's own.

use std::path::{Component, Path};

/// The folder, inside the job's, for the paths that do not lie below the scenario's.
const OUTSIDE: &str = "gcbench-outside";

fn is_below(written: &str) -> bool {
    Path::new(written)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Where the copy lies in the job's folder.
pub(crate) fn name_of_copy(written: &str) -> String {
    let parts = Path::new(written)
        .components()
        .filter_map(|part| match part {
            Component::Normal(name) => name.to_str(),
            Component::ParentDir => Some("-up"),
            Component::RootDir => Some("root"),
            _ => None,
        });
    (!is_below(written))
        .then_some(OUTSIDE)
        .into_iter()
        .chain(parts)
        .collect::<Vec<_>>()
        .join("/")
}

/// The ways in which a shell command may write `path`.
fn spellings(path: &str, home: Option<&Path>) -> Vec<String> {
    let inside = home.and_then(|home| Path::new(path).strip_prefix(home).ok()?.to_str());
    let short = inside
        .into_iter()
        .flat_map(|inside| ["~", "$HOME", "${HOME}"].map(|home| format!("{home}/{inside}")));
    short.chain([path.to_owned()]).collect()
}

/// `text` with each of `paths` replaced by its copy. `job_folder` is empty, or ends in a slash.
pub(crate) fn redirect(text: &str, paths: &[String], job_folder: &str) -> String {
    replace(text, paths, &|path| {
        format!("{job_folder}{}", name_of_copy(path))
    })
}

/// `text` with each of `paths` that lies outside the scenario's folder replaced by what `stand_in`
/// gives for it.
pub(crate) fn replace(text: &str, paths: &[String], stand_in: &dyn Fn(&str) -> String) -> String {
    let divides = |c: char| c.is_whitespace() || "=,:;#'\"()<>|&".contains(c);
    let home = std::env::home_dir();
    let outside = paths
        .iter()
        .map(|path| path.trim_end_matches('/'))
        .filter(|it| !is_below(it) || it.contains(":/"));
    let spelled = |path| {
        spellings(path, home.as_deref())
            .into_iter()
            .map(move |spelling| (spelling, path))
    };
    let outside: Vec<(String, &str)> = outside.flat_map(spelled).collect();
    let (mut redirected, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        let before = &text[..text.len() - rest.len()];
        let starts_a_path =
            before.is_empty() || before.ends_with(divides) || before.ends_with("://");
        let is_here = |(spelling, _): &&(String, &str)| {
            let after = rest.strip_prefix(spelling.as_str());
            after.is_some_and(|after| {
                after
                    .chars()
                    .next()
                    .is_none_or(|c| "/*".contains(c) || divides(c))
            })
        };
        let (copy, taken) = match outside.iter().filter(|_| starts_a_path).find(is_here) {
            Some((spelling, path)) => (stand_in(path), spelling.len()),
            None => (next.to_string(), next.len_utf8()),
        };
        redirected += &copy;
        rest = &rest[taken..];
    }
    redirected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_outside_the_folder_are_redirected() {
        let paths = ["/data/in/", "../out", "lookup"].map(String::from);
        for (text, expected) in [
            (
                "--in=/data/in/*.csv",
                "--in=/job/gcbench-outside/root/data/in/*.csv",
            ),
            (
                "file:///data/in,../out",
                "file:///job/gcbench-outside/root/data/in,/job/gcbench-outside/-up/out",
            ),
            (
                "/data/input /old/data/in ../../out lookup",
                "/data/input /old/data/in ../../out lookup",
            ),
        ] {
            assert_eq!(redirect(text, &paths, "/job/"), expected);
        }
        let own = [format!("{}/out", std::env::home_dir().unwrap().display())];
        let redirected = redirect(
            "rm -r ~/out $HOME/out/a \"${HOME}/out\" ~/out* ~/other",
            &own,
            "",
        );
        assert_eq!(
            redirected.replace(&name_of_copy(&own[0]), "COPY"),
            "rm -r COPY COPY/a \"COPY\" COPY* ~/other"
        );
        assert_eq!(
            redirect("rm -r '../out'", &paths, ""),
            "rm -r 'gcbench-outside/-up/out'"
        );
    }
}
