//! A scenario's choice of model, with its parameters checked against the model's table.

use super::{Extremes, MODELS, Model, Parameter, Reach, Values};
use crate::scenario::{Bounds, Entry, Overrides, Profile, Table};

const SHORTEST_TIME_STEP_S: f64 = 0.0005;

#[derive(Debug, Clone)]
pub struct Settings {
    pub model: &'static Model,
    pub time_step_s: f64,
    variant: usize,
    /// What the scenario's `model` sets for everyone.
    overrides: Overrides,
    /// For each of the scenario's profiles, in the order of the model's table.
    pub numbers: Vec<Vec<f64>>,
}

impl Settings {
    fn defaults(model: &'static Model) -> Self {
        Self { model, time_step_s: model.time_step_s, variant: 0, overrides: Vec::new(), numbers: Vec::new() }
    }

    /// Reads `model`, a name or a table. After a fault it gives defaults, so that checking goes on.
    pub fn read(entry: Option<Entry<'_>>) -> Self {
        let named = |kind: &Entry<'_>| {
            let names: Vec<_> = MODELS.iter().map(|model| model.name).collect();
            kind.choice("a model", &names).map(|index| MODELS[index])
        };
        let settings = entry.and_then(|entry| match entry.node.text() {
            Some(_) => named(&entry).map(Self::defaults),
            None => entry.table(|table| match table.get("kind").map_or(Some(MODELS[0]), |kind| named(&kind)) {
                Some(model) => Some(Self::read_parameters(model, table)),
                None => table.skip_rest(),
            }),
        });
        settings.unwrap_or_else(|| Self::defaults(MODELS[0]))
    }

    fn read_parameters(model: &'static Model, table: &mut Table<'_>) -> Self {
        let mut settings = Self::defaults(model);
        let steps = Bounds::new(SHORTEST_TIME_STEP_S, model.longest_time_step_s, "s");
        settings.time_step_s = table.get("time_step").and_then(|step| step.number(steps)).unwrap_or(model.time_step_s);
        if !model.variants.is_empty() {
            settings.variant =
                table.get("variant").and_then(|name| name.choice("a variant", model.variants)).unwrap_or(0);
        }
        settings.overrides = read_numbers(model, table);
        settings
    }

    /// What a profile sets for this model. Its tables for other models are only checked.
    pub fn read_overrides(&self, profile: &mut Table<'_>) -> Overrides {
        let read = |model: &&'static Model| {
            let numbers = profile.get(model.name)?.table(|table| Some(read_numbers(model, table)));
            numbers.filter(|_| model.name == self.model.name)
        };
        MODELS.iter().filter_map(read).flatten().collect()
    }

    /// Works out each profile's parameters: its own, else the scenario's, else the defaults.
    pub fn with_profiles(self, profiles: &[Profile]) -> Self {
        let numbers = |profile: &Profile| {
            let number = |parameter: &Parameter| {
                let given = profile.parameters.iter().chain(&self.overrides).find(|(name, _)| *name == parameter.name);
                given.map_or(parameter.defaults[profile.manner as usize], |&(_, number)| number)
            };
            self.model.parameters.iter().map(number).collect()
        };
        Self { numbers: profiles.iter().map(numbers).collect(), ..self }
    }

    /// `None` for a model that has only one form.
    pub fn variant(&self) -> Option<&'static str> {
        self.model.variants.get(self.variant).copied()
    }

    /// The farthest that anyone of any profile looks.
    pub fn reach(&self, extremes: Extremes) -> Reach {
        let reaches = self.numbers.iter().map(|numbers| {
            let values =
                Values { parameters: self.model.parameters, numbers, variant: self.variant().unwrap_or_default() };
            (self.model.reach)(&values, extremes)
        });
        reaches.fold(Reach::default(), |a, b| Reach {
            people: a.people.max(b.people),
            usual: a.usual.max(b.usual),
            walls: a.walls.max(b.walls),
        })
    }

    /// The model's shader, with the declarations that its table implies.
    pub fn wgsl(&self) -> String {
        let parameters = self.model.parameters;
        let records = parameters.len().div_ceil(4);
        let fields: String = parameters.iter().map(|parameter| format!("{}: f32, ", parameter.name)).collect();
        let loads: String = (0..records)
            .map(|record| {
                format!("let r{record} = bitcast<vec4f>(table_record(scene.parameters + profile * {records}u + {record}u)); ")
            })
            .collect();
        let values: String = (0..parameters.len()).map(|index| format!("r{}[{}], ", index / 4, index % 4)).collect();
        format!(
            "const VARIANT = {}u;\nstruct Parameters {{ {fields}}}\n\
             fn load_parameters(profile: u32) -> Parameters {{ {loads}return Parameters({values}); }}\n{}",
            self.variant, self.model.wgsl
        )
    }
}

fn read_numbers(model: &Model, table: &mut Table<'_>) -> Overrides {
    let read = |parameter: &Parameter| {
        let entry = table.get(parameter.name)?;
        let number = entry.number(parameter.bounds)?;
        if parameter.is_whole && number.fract() != 0.0 {
            return entry.refuse("is not a whole number", format!("give one from {}", parameter.bounds));
        }
        Some((parameter.name, number))
    };
    let mut numbers: Overrides = model.parameters.iter().filter_map(read).collect();
    if !model.personalities.is_empty() {
        let names = Vec::from_iter(model.personalities.iter().map(|(name, _)| name));
        let chosen = table.get("personality").and_then(|name| name.choice("a personality", &names));
        // It also undoes what another personality, chosen for everyone, has set.
        let all =
            model.personalities.iter().flat_map(|(_, values)| *values).map(|&(name, _)| (name, model.default(name)));
        numbers
            .extend(chosen.map(|index| model.personalities[index].1.iter().copied().chain(all)).into_iter().flatten());
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::MODELS;

    #[test]
    fn each_model_page_lists_every_parameter_with_its_default_and_range() {
        for model in MODELS {
            let page = std::fs::read_to_string(format!("docs/models/{}.md", model.name)).unwrap();
            for parameter in model.parameters {
                let [adults, design, children] = parameter.defaults;
                assert!(
                    parameter.defaults.iter().all(|&default| parameter.bounds.contains(default)),
                    "{}",
                    parameter.name
                );
                let others = [("design", design), ("children", children)].into_iter().filter(|&(_, own)| own != adults);
                let default = others.fold(adults.to_string(), |text, (name, own)| format!("{text}; {name} {own}"));
                let row = format!("| `{}` | {default} | {} |", parameter.name, parameter.bounds);
                assert!(page.contains(&row), "{}.md lacks {row}", model.name);
            }
        }
    }
}
