//! Reads the value of a parameter or a step in a `[model.x]` table.

use bakeoff_learn::{ClassWeights, Setting, Value};

use super::error::Result;
use super::syntax::{Field, Table};

/// The keys of a parameter that is written as a table.
pub(crate) const FORMS: &[&str] = &["each", "uniform", "log_uniform", "value"];

pub(super) enum Parameter {
    One(Setting),
    /// A model for each value.
    Each(Vec<Value>),
}

/// Whether any value of the parameter is itself a list or a table, as only a Python model's can be.
pub(super) fn is_structured(field: &Field) -> bool {
    let is_nested = |field: &Field| field.is_list() || field.is_table();
    match field.table() {
        Ok(forms) => {
            forms.get("value").is_some_and(|value| is_nested(&value))
                || forms.get("each").is_some_and(|each| each.items().iter().any(is_nested))
        }
        Err(_) => field.is_list() && field.items().iter().any(is_nested),
    }
}

/// With `as_json`, each value comes as the text of its JSON.
pub(super) fn read(field: &Field, as_json: bool) -> Result<Parameter> {
    let takes_classes = field.key == ClassWeights::PARAMETER && !as_json;
    let value = |field: &Field| match field.table() {
        _ if as_json => Ok(Value::Text(field.json()?.to_string().into())),
        Ok(classes) if takes_classes => {
            let weight = |class: &Field| Ok((class.key.to_owned(), class.number()?));
            classes.fields().iter().map(weight).collect::<Result<ClassWeights>>().map(Value::from)
        }
        _ => field.value(),
    };
    if field.is_list() {
        return Ok(Parameter::One(Setting::Choice(field.list(value)?)));
    }
    let names_classes =
        |table: Table| takes_classes && FORMS.iter().all(|it| table.get(it).is_none());
    if !field.is_table() || field.table().is_ok_and(names_classes) {
        return Ok(Parameter::One(Setting::Fixed(value(field)?)));
    }
    let forms = field.table()?.allowing(FORMS)?.fields();
    let [form] = forms.as_slice() else {
        return Err(field
            .problem(format!("`{}` needs exactly one of {}", field.key, FORMS.join(", ")))
            .fix("write `{ each = [1, 2] }` or `{ uniform = [0, 1] }`"));
    };
    Ok(match form.key {
        "each" => Parameter::Each(form.list(value)?),
        "value" => Parameter::One(Setting::Fixed(value(form)?)),
        range => {
            let [low, high] = form.interval()?;
            let setting = if range == "uniform" { Setting::Uniform } else { Setting::LogUniform };
            Parameter::One(setting(low, high))
        }
    })
}
