//! Spark properties, by name.

use std::collections::BTreeMap;

pub(crate) type Properties = BTreeMap<String, String>;

pub(super) fn set(properties: &mut Properties, pairs: &[(&str, &str)]) {
    for (name, value) in pairs {
        properties.insert((*name).to_owned(), (*value).to_owned());
    }
}

/// Adds `value` to the list in the property `name`.
pub(crate) fn append(properties: &mut Properties, name: &str, separator: &str, value: &str) {
    let list = properties.entry(name.to_owned()).or_default();
    if !list.is_empty() {
        list.push_str(separator);
    }
    list.push_str(value);
}
