//! Options given by name, as in an experiment's plan or a call from Python.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result};

/// Two names that are less alike than this are no misspelling of each other.
const LEAST_LIKENESS: f64 = 0.7;

/// The names of the options in `T`.
pub fn option_names<T: Default + Serialize>() -> Vec<String> {
    serde_json::json!(T::default()).as_object().into_iter().flat_map(Map::keys).cloned().collect()
}

/// Refuses a name that is not among `known`, and says which one is nearest.
pub fn require_option(name: &str, known: &[String]) -> Result<()> {
    if known.iter().any(|known| known == name) {
        return Ok(());
    }
    let likeness = |known: &&String| strsim::jaro_winkler(name, known);
    let nearest = known.iter().max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    let cure = match nearest.filter(|nearest| likeness(nearest) >= LEAST_LIKENESS) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None => format!("use one of {}", known.join(", ")),
    };
    Err(Error::Options(format!("there is no option {name:?}; {cure}")))
}

/// The options that `settings` give, the later over the earlier. An error names the setting at fault.
pub fn options_by_name<'a, T: Default + Serialize + DeserializeOwned>(
    settings: impl IntoIterator<Item = (&'a String, &'a Value)>,
) -> Result<T> {
    let (known, mut merged, mut options) = (option_names::<T>(), Map::new(), T::default());
    for (name, value) in settings {
        require_option(name, &known)?;
        merged.insert(name.clone(), value.clone());
        options = T::deserialize(&merged).map_err(|error| Error::Options(format!("{name}: {error}")))?;
    }
    Ok(options)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ExtractOptions;

    fn parse(settings: Value) -> std::result::Result<ExtractOptions, String> {
        options_by_name(settings.as_object().unwrap()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_fault_names_its_option_or_the_nearest() {
        assert_eq!(parse(json!({"max_states": 3, "seed": 7})).unwrap().run.seed, 7);
        assert!(parse(json!({"max_stats": 3})).unwrap_err().ends_with("did you mean \"max_states\"?"));
        assert!(parse(json!({"zzz": 3})).unwrap_err().contains("use one of"));
        assert!(parse(json!({"delta": 0.1, "seed": -1})).unwrap_err().starts_with("seed: "));
    }
}
