//! Reads `models` and the `[model.x]` tables that it may name.

use std::collections::{BTreeMap, BTreeSet};

use bakeoff_learn::{ModelSpec, Search, Setting, Value};

use super::error::{Problem, Result, Span};
use super::syntax::{Field, Table, checked_name};
use crate::{ModelDef, Python};

const MAX_MODELS: usize = 1_000;

/// The keys of a `[model.x]` table that are not parameters.
const RESERVED_KEYS: &[&str] = &["base", "python", "search", "cut_point"];

/// A model as the text gives it: a Python file is named, and not yet read.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) def: ModelDef,
    /// Where `models` lists it.
    pub(super) span: Span,
    pub(super) python_file: Option<(String, Span)>,
}

pub(super) fn read(root: &Table, warnings: &mut Vec<Problem>) -> Result<Vec<Entry>> {
    let listed = root.get("models").ok_or_else(|| {
        Problem::new("`models` is missing")
            .fix("add it above the first [table], as in `models = [\"knn\", \"rf\"]`")
    })?;
    let names = listed.list(|item| Ok((item.text()?.trim(), item.span())))?;

    let tables = root.optional("model", Field::table)?.map(|all| all.fields()).unwrap_or_default();
    let mut defined = BTreeMap::new();
    for table in &tables {
        let variants = definition(table)?;
        if names.iter().any(|&(name, _)| name == table.key) {
            defined.insert(table.key, variants);
        } else {
            let cause = format!("`{}` will not run, as `models` does not list it", table.key);
            warnings.push(Problem::at(&table.key_span, cause));
        }
        check_count(defined.values().map(Vec::len).sum(), &table.key_span)?;
    }

    let mut entries = Vec::new();
    let mut seen = BTreeSet::new();
    for (name, span) in names {
        let variants = match (defined.get(name), builtin(name)) {
            (Some(variants), _) => variants.clone(),
            (None, Some(spec)) => {
                let def = ModelDef { name: name.to_owned(), spec, python: None };
                vec![Entry { def, span: span.clone(), python_file: None }]
            }
            (None, None) => {
                let mut known = builtin_names();
                known.extend(tables.iter().map(|table| table.key));
                return Err(Problem::unknown(&span, "model", name, &known));
            }
        };
        for entry in variants {
            if !seen.insert(entry.def.name.clone()) {
                let cause = format!("the model `{}` is listed twice", entry.def.name);
                return Err(Problem::at(&span, cause).fix("remove one of them"));
            }
            entries.push(Entry { span: span.clone(), ..entry });
        }
    }
    check_count(entries.len(), &listed.span())?;
    Ok(entries)
}

fn check_count(models: usize, span: &Span) -> Result<()> {
    if models > MAX_MODELS {
        return Err(Problem::at(span, format!("this makes more than {MAX_MODELS} models"))
            .fix("shorten the lists under `each`, or drop `each` to search among the values"));
    }
    Ok(())
}

fn builtin(name: &str) -> Option<ModelSpec> {
    if name == ModelDef::BAYES { Some(outside_registry(name)) } else { ModelSpec::builtin(name) }
}

fn builtin_names<'a>() -> Vec<&'a str> {
    ModelSpec::builtin_names().into_iter().chain([ModelDef::BAYES]).collect()
}

fn outside_registry(family: &str) -> ModelSpec {
    ModelSpec { family: family.to_owned(), ..ModelSpec::default() }
}

/// The models of one `[model.x]`: one, or one for each combination of its `each` lists.
fn definition(field: &Field) -> Result<Vec<Entry>> {
    let table =
        field.table().map_err(|problem| problem.fix("begin the table with [model.NAME]"))?;
    let mut entry = starting_point(field, &table)?;
    let spec = &mut entry.def.spec;
    spec.cut_point = table.optional("cut_point", Field::variant)?;
    if let Some(field) = table.get("search") {
        spec.search = search(field.table()?, spec.search.clone())?;
    }

    let mut each = BTreeMap::new();
    let mut count = 1_usize;
    for field in table.fields().iter().filter(|field| !RESERVED_KEYS.contains(&field.key)) {
        match parameter(field)? {
            Parameter::One(setting) => drop(spec.settings.insert(field.key.to_owned(), setting)),
            Parameter::Each(values) => {
                count = count.saturating_mul(values.len());
                check_count(count, &field.span())?;
                each.insert(field.key, values);
            }
        }
    }
    if spec.family == ModelDef::BAYES && *spec != outside_registry(ModelDef::BAYES) {
        return Err(Problem::at(&table.span, "`bayes` is the optimal rule, and has no settings")
            .fix("remove this table, and list \"bayes\" in `models`"));
    }
    let variants = (0..count).map(|index| checked(variant(&entry, &each, index), &table));
    variants.collect()
}

/// What `base` or `python` names, under the table's name.
fn starting_point(field: &Field, table: &Table) -> Result<Entry> {
    let name = checked_name(field.key, &field.key_span)?;
    let own = builtin(&name);
    let (spec, python, python_file) = match (table.get("base"), table.get("python")) {
        (Some(_), Some(python)) => {
            return Err(python
                .problem("a model cannot have both `base` and `python`")
                .fix("keep `base` to vary a built-in model, or `python` to bring your own"));
        }
        (None, Some(field)) => {
            let (class, file) = python_class(&field)?;
            let python = Python { class, source: None };
            (outside_registry(ModelDef::PYTHON), Some(python), file.map(|f| (f, field.span())))
        }
        (Some(base), None) => {
            let base_name = base.text()?.trim();
            let unknown = || Problem::unknown(&base.span(), "base", base_name, &builtin_names());
            (builtin(base_name).ok_or_else(unknown)?, None, None)
        }
        (None, None) => {
            let missing = || {
                Problem::at(&field.key_span, format!("`{name}` does not say which model it is"))
                    .fix("add `base = \"rf\"`, or `python = \"package.Class\"`")
            };
            (own.clone().ok_or_else(missing)?, None, None)
        }
    };
    if own.is_some_and(|own| own.family != spec.family) {
        let cause = format!("`{name}` is already the name of another, built-in model");
        return Err(Problem::at(&field.key_span, cause).fix("choose another name"));
    }
    Ok(Entry { def: ModelDef { name, spec, python }, span: field.span(), python_file })
}

/// The class, and the file if it is in one: `package.Class` or `file.py:Class`.
fn python_class(field: &Field) -> Result<(String, Option<String>)> {
    let text = field.text()?.trim();
    let is_identifier = |word: &str| {
        word.starts_with(|c: char| !c.is_numeric())
            && word.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    match text.rsplit_once(':') {
        Some((file, class)) if file.ends_with(".py") && is_identifier(class) => {
            Ok((class.to_owned(), Some(file.to_owned())))
        }
        None if text.contains('.')
            && !text.ends_with(".py")
            && text.split('.').all(is_identifier) =>
        {
            Ok((text.to_owned(), None))
        }
        _ => Err(field
            .problem("`python` must name a class")
            .fix("write it as \"lightgbm.LGBMClassifier\" or \"my_file.py:MyModel\"")),
    }
}

fn search(table: Table, base: Search) -> Result<Search> {
    let table = table.allowing(&["method", "candidates", "folds", "objective"])?;
    let objectives = table.optional("objective", |field| field.list(Field::variant))?;
    Ok(Search {
        method: table.optional("method", Field::variant)?.unwrap_or(base.method),
        candidates: table.optional("candidates", Field::count)?.unwrap_or(base.candidates),
        folds: table.optional("folds", Field::count)?.unwrap_or(base.folds),
        objectives: objectives.unwrap_or(base.objectives),
    })
}

enum Parameter {
    One(Setting),
    Each(Vec<Value>),
}

fn parameter(field: &Field) -> Result<Parameter> {
    if field.is_list() {
        return Ok(Parameter::One(Setting::Choice(field.list(Field::value)?)));
    }
    if !field.is_table() {
        return Ok(Parameter::One(Setting::Fixed(field.value()?)));
    }
    let forms = field.table()?.allowing(&["each", "uniform", "log_uniform"])?.fields();
    let [form] = forms.as_slice() else {
        return Err(field
            .problem(format!("`{}` needs exactly one of each, uniform and log_uniform", field.key))
            .fix("write `{ each = [1, 2] }` or `{ uniform = [0, 1] }`"));
    };
    if form.key == "each" {
        return form.list(Field::value).map(Parameter::Each);
    }
    let [low, high] = form.interval()?;
    let distribution = if form.key == "uniform" { Setting::Uniform } else { Setting::LogUniform };
    Ok(Parameter::One(distribution(low, high)))
}

/// The `index`th combination of the `each` lists, named as in `forest[max_depth=3]`.
fn variant(entry: &Entry, each: &BTreeMap<&str, Vec<Value>>, mut index: usize) -> Entry {
    let mut entry = entry.clone();
    let mut labels = Vec::new();
    for (&key, values) in each.iter().rev() {
        let value = &values[index % values.len()];
        index /= values.len();
        entry.def.spec.settings.insert(key.to_owned(), Setting::Fixed(value.clone()));
        let shown = match value {
            // Python tells 5.0 from 5. For a built-in model they are one value, with one name.
            Value::Float(float) if float.fract() == 0.0 && entry.def.python.is_none() => {
                float.to_string()
            }
            other => other.to_string().trim_matches('"').to_owned(),
        };
        labels.insert(0, format!("{}={shown}", key.escape_debug()));
    }
    if !labels.is_empty() {
        entry.def.name = format!("{}[{}]", entry.def.name, labels.join(","));
    }
    entry
}

fn checked(mut entry: Entry, table: &Table) -> Result<Entry> {
    entry.def.spec = entry.def.spec.checked().map_err(|error| {
        let culprit = table.get(&error.param).map(|field| field.key_span);
        Problem::at(culprit.as_ref().unwrap_or(&table.span), error)
    })?;
    Ok(entry)
}
