//! What is wrong with a scenario, where, and what to do about it.

use std::ops::Range;

use crate::text::{nearest, quoted};

const MOST_LISTED: usize = 30;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Place {
    /// The file as a whole.
    Nowhere,
    File(Range<usize>),
    /// An index into the `--set` arguments.
    Set(usize),
    /// An index into the `--claim` arguments.
    Claim(usize),
}

impl Place {
    pub(crate) fn problem(&self, message: impl Into<String>) -> Problem {
        Box::new(Details {
            message: message.into(),
            place: self.clone(),
            also: None,
            cell: None,
            help: None,
        })
    }
}

/// Boxed, since nearly every function of this crate can return one.
pub(crate) type Problem = Box<Details>;

#[derive(Debug)]
pub(crate) struct Details {
    pub(crate) message: String,
    pub(crate) place: Place,
    pub(crate) also: Option<Place>,
    pub(crate) cell: Option<String>,
    pub(crate) help: Option<String>,
}

impl Details {
    /// For a value that stood in no scenario.
    pub(crate) fn sentence(&self) -> String {
        match &self.help {
            Some(help) => format!("{}; {help}", self.message),
            None => self.message.clone(),
        }
    }

    pub(crate) fn help(mut self: Box<Self>, help: impl Into<String>) -> Problem {
        self.help = Some(help.into());
        self
    }

    /// Shows a second place, with which the first is at odds.
    pub(crate) fn also(mut self: Box<Self>, place: &Place) -> Problem {
        if *place != self.place && *place != Place::Nowhere {
            self.also = Some(place.clone());
        }
        self
    }

    pub(crate) fn in_cell(mut self: Box<Self>, name: &str) -> Problem {
        self.cell = Some(name.to_owned());
        self
    }

    pub(crate) fn did_you_mean(self: Box<Self>, name: &str) -> Problem {
        self.help(format!("did you mean {}?", quoted(name)))
    }

    /// Offers the nearest of `names` to `typed` or, if none is near, lists them.
    pub(crate) fn suggest<'n>(
        self: Box<Self>,
        typed: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Problem {
        let names = Vec::from_iter(names);
        if names.is_empty() {
            return self.help("there is none to choose from");
        }
        if let Some(name) = nearest(typed, names.iter().copied()) {
            return self.did_you_mean(name);
        }
        let mut listed = Vec::new();
        for name in names.iter().take(MOST_LISTED) {
            listed.push(quoted(name));
        }
        if names.len() > MOST_LISTED {
            listed.push("...".to_owned());
        }
        self.help(format!("choose from {}", listed.join(", ")))
    }
}
