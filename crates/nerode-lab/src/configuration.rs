//! A plan's configurations, with their lists of values crossed.

use indexmap::IndexSet;
use nerode::Result;
use serde::Serialize;
use serde_json::Value;

use crate::plan::{Plan, Settings};

const MAX_CONFIGURATIONS: usize = 1000;

/// One choice of options.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Configuration {
    /// The values that set it apart from the plan's others.
    pub name: String,
    pub settings: Settings,
    /// The cases that it runs on; empty for all.
    #[serde(skip)]
    cases: Vec<String>,
    /// The plot that it belongs to, in a plan that identifies.
    #[serde(skip)]
    pub figure: Option<String>,
    /// Configurations share a family, and so a colour, when their first setting has one value.
    #[serde(skip)]
    pub family: usize,
}

impl Configuration {
    /// Those of `plan`, family by family. The first is the one that the others are compared with.
    pub fn all(plan: &Plan) -> Result<Vec<Self>> {
        let (mut all, only_defaults) = (Vec::new(), [Settings::new()]);
        for block in if plan.configurations.is_empty() { &only_defaults[..] } else { &plan.configurations } {
            all.extend(Self::crossed(plan, block, MAX_CONFIGURATIONS - all.len())?);
        }
        let (varying, mut families, mut names) = (varying(&all), IndexSet::new(), IndexSet::new());
        for configuration in &mut all {
            configuration.name = configuration.label(&varying);
            configuration.family = families.insert_full(configuration.settings.values().next().map(text)).0;
            if !names.insert(configuration.name.clone()) {
                return Err(
                    plan.fault(format!("two configurations are both {:?}; drop one", configuration.name))
                );
            }
        }
        all.sort_by_key(|configuration| configuration.family);
        Ok(all)
    }

    fn crossed(plan: &Plan, block: &Settings, room: usize) -> Result<Vec<Self>> {
        let mut block = block.clone();
        let cases: Vec<String> = block.shift_remove("cases").iter().flat_map(choices).map(text).collect();
        if let Some(name) = cases.iter().find(|&name| plan.cases.iter().all(|case| case.name != *name)) {
            return Err(
                plan.fault(format!("a configuration names the case {name:?}, which is not among [[cases]]"))
            );
        }
        let figure = block.shift_remove("figure").as_ref().map(text);
        let count =
            block.values().fold(1, |count: usize, values| count.saturating_mul(choices(values).len()));
        if !(1..=room).contains(&count) {
            let message =
                format!("a plan has from 1 to {MAX_CONFIGURATIONS} configurations, and no empty list");
            return Err(plan.fault(message));
        }
        let crossed = block.iter().fold(vec![Settings::new()], |partial, (name, values)| {
            let with = |settings: &Settings, value: &Value| {
                settings.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
            };
            partial
                .iter()
                .flat_map(|settings| choices(values).iter().map(|value| with(settings, value)))
                .collect()
        });
        let of = |settings| Self {
            name: String::new(),
            settings,
            cases: cases.clone(),
            figure: figure.clone(),
            family: 0,
        };
        Ok(crossed.into_iter().map(of).collect())
    }

    pub fn runs_on(&self, case: &str) -> bool {
        self.cases.is_empty() || self.cases.iter().any(|name| name == case)
    }

    /// The value of a setting as text; empty if it has none.
    pub fn value(&self, name: &str) -> String {
        self.settings.get(name).map(text).unwrap_or_default()
    }

    /// Its values of these settings. A number needs its name to be understood.
    pub fn label(&self, names: &[String]) -> String {
        let part = |name: &String| {
            self.settings
                .get(name)
                .map(|value| if value.is_string() { text(value) } else { format!("{name} {value}") })
        };
        let parts: Vec<String> = names.iter().filter_map(part).collect();
        if parts.is_empty() { "default".to_owned() } else { parts.join(", ") }
    }
}

/// The settings in which some of `configurations` differ.
pub(crate) fn varying<'a>(
    configurations: impl IntoIterator<Item = &'a Configuration> + Clone,
) -> Vec<String> {
    let all = || configurations.clone().into_iter().map(|configuration| &configuration.settings);
    let names: IndexSet<&String> = all().flat_map(Settings::keys).collect();
    let differs =
        |&name: &&String| all().zip(all().skip(1)).any(|(one, next)| one.get(name) != next.get(name));
    names.into_iter().filter(differs).cloned().collect()
}

fn choices(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
