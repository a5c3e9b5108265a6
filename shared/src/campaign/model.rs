//! Reads `models` and the `[model.x]` tables that it may name. A table shadows the built-in model
//! of its name, so that a new built-in breaks no campaign.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use bakeoff_learn::{LearnerSpec, Measure, Named, PipelineSpec, PythonClass, SearchSpec};
use bakeoff_learn::{Setting, StepKind, Threshold, Value};

use super::error::{Problem, Result, Span};
use super::outline::{Outline, PATHS_ARE_RELATIVE};
use super::parameter::{self, Parameter};
use super::syntax::{Field, Table};
use crate::spec::{MAX_MODELS, Place, builtin, builtin_names, checked_name, label};
use crate::{ModelChoice, NamedModel, SpecError};

/// A Python file travels with its tasks.
const MAX_PYTHON_BYTES: u64 = 256 << 10;

/// The keys of a `[model.x]` table that are not parameters. The list is closed, since any other
/// word may be a parameter of somebody's Python model.
const RESERVED_KEYS: &[&str] = &["base", "python", "search", "cut_point"];

/// Gives the source of a Python file, by its path as the text has it.
pub(super) type ReadPython<'a> = &'a dyn Fn(&str) -> Result<String>;

/// Something that `each` varies. Parameters come before steps in a variant's name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target<'a> {
    Parameter(&'a str),
    Step(StepKind),
}

pub(super) fn read(root: &Table, read_python: ReadPython, outline: &mut Outline) -> Result<()> {
    let Some(listed) = root.get("models") else { return Ok(()) };
    let names = listed.list(|item| Ok((item.text()?.trim(), item.span())))?;

    let tables = root.optional("model", Field::table)?.map(|all| all.fields()).unwrap_or_default();
    let mut defined = BTreeMap::new();
    for table in &tables {
        if names.iter().any(|&(name, _)| name == table.key) {
            let search = table.table().ok().and_then(|table| table.get("search"));
            defined.insert(table.key, (definition(table, read_python)?, search));
        } else {
            definition(table, &|_| Ok(String::new()))?;
            let cause = format!("`{}` will not run, as `models` does not list it", table.key);
            outline.warnings.push(Problem::at(&table.key_span, cause));
        }
        check_count(defined.values().map(|(models, _)| models.len()).sum(), &table.key_span)?;
    }

    for (name, span) in names {
        let (choices, search): (Vec<ModelChoice>, _) = match defined.get(name) {
            Some((models, search)) => {
                (models.iter().cloned().map(Into::into).collect(), search.as_ref())
            }
            None if builtin(name).is_some() || name.ends_with(']') => (vec![name.into()], None),
            None if python_object(name).is_some() => {
                let fix = format!(
                    "list a name, and define it with `python = {name:?}` under a line [model.NAME]"
                );
                return Err(Problem::at(&span, "a Python model needs a table of its own").fix(fix));
            }
            None => {
                let mut known = builtin_names();
                known.extend(tables.iter().map(|table| table.key));
                return Err(Problem::unknown(&span, "model", name, &known));
            }
        };
        for choice in choices {
            let at = outline.spec.models.len();
            outline.spans.insert(Place::Model(at), span.clone());
            outline.spans.insert(Place::Search(at), search.map_or(span.clone(), Field::span));
            outline.spec.models.push(choice);
        }
        check_count(outline.spec.models.len(), &listed.span())?;
    }
    Ok(())
}

fn check_count(models: usize, span: &Span) -> Result<()> {
    if models > MAX_MODELS {
        return Err(Problem::of_spec(Some(span), SpecError::TooManyModels));
    }
    Ok(())
}

/// The models of one `[model.x]`: one, or one for each combination of its `each` lists.
fn definition(field: &Field, read_python: ReadPython) -> Result<Vec<NamedModel>> {
    let table =
        field.table().map_err(|problem| problem.fix("begin the table with [model.NAME]"))?;
    let mut model = starting_point(field, &table, read_python)?;
    let pipeline = &mut model.pipeline;
    pipeline.cut_point = table.optional(Threshold::KEY, read_threshold)?;
    if let Some(field) = table.get("search") {
        read_search(field.table()?, &mut pipeline.search)?;
    }

    let mut each = BTreeMap::new();
    let mut count = 1_usize;
    for (target, field) in settings(&table, pipeline)? {
        let as_json = match (&mut pipeline.learner, target) {
            (LearnerSpec::Python(class), Target::Parameter(name)) => {
                parameter::is_structured(&field) && class.json_params.insert(name.to_owned())
            }
            _ => false,
        };
        match parameter::read(&field, as_json)? {
            Parameter::One(setting) => target.set(pipeline, setting),
            Parameter::Each(values) => {
                count = count.saturating_mul(values.len());
                check_count(count, &field.span())?;
                each.insert(target, values);
            }
        }
    }
    (0..count).map(|index| checked(variant(&model, &each, index), &table)).collect()
}

/// The parameters and the steps that a table sets.
fn settings<'a>(
    table: &Table<'a>,
    pipeline: &PipelineSpec,
) -> Result<Vec<(Target<'a>, Field<'a>)>> {
    // A Python model may have a parameter called `steps`, in any form that a parameter takes.
    let is_parameter = |field: &Field| match field.table() {
        Ok(table) => parameter::FORMS.iter().any(|form| table.get(form).is_some()),
        Err(_) => true,
    };
    let mut settings = Vec::new();
    for field in table.fields().into_iter().filter(|field| !RESERVED_KEYS.contains(&field.key)) {
        if field.key != "steps" || (pipeline.python().is_some() && is_parameter(&field)) {
            settings.push((Target::Parameter(field.key), field));
            continue;
        }
        let example = "write it as in `steps = { scale = \"robust\" }`";
        let kinds: Vec<_> = StepKind::ALL.iter().map(|kind| kind.name()).collect();
        let steps = field.table().map_err(|problem| problem.fix(example))?.allowing(&kinds)?;
        let step = |&kind: &StepKind| Some((Target::Step(kind), steps.get(kind.name())?));
        settings.extend(StepKind::ALL.iter().filter_map(step));
    }
    Ok(settings)
}

impl Target<'_> {
    fn set(self, pipeline: &mut PipelineSpec, setting: Setting) {
        match self {
            Self::Parameter(name) => pipeline.settings.insert(name.to_owned(), setting),
            Self::Step(kind) => pipeline.steps.insert(kind, setting),
        };
    }

    fn name(&self) -> &str {
        match self {
            Self::Parameter(name) => name,
            Self::Step(kind) => kind.name(),
        }
    }
}

/// What `base` or `python` names, under the table's name.
fn starting_point(field: &Field, table: &Table, read_python: ReadPython) -> Result<NamedModel> {
    // A printed campaign has tables for variants, whose names may be long.
    let name = match field.key.split_once('[') {
        Some((base, _)) if builtin(base).is_some() && field.key.is_ascii() => field.key.to_owned(),
        _ => checked_name(field.key)
            .map_err(|error| Problem::of_spec(Some(&field.key_span), error))?,
    };
    let pipeline = match (table.get("base"), table.get("python")) {
        (Some(_), Some(python)) => {
            return Err(python
                .problem("a model cannot have both `base` and `python`")
                .fix("keep `base` to vary a built-in model, or `python` to bring your own"));
        }
        (None, Some(field)) => {
            let (class, file) = python_class(&field)?;
            let source = file.as_deref().map(read_python).transpose();
            let source = source.map_err(|problem| problem.placed(&field.span()))?;
            PipelineSpec::new(LearnerSpec::Python(PythonClass::new(class, source)))
        }
        (Some(base), None) => {
            let base_name = base.text()?.trim();
            let unknown = || Problem::unknown(&base.span(), "base", base_name, &builtin_names());
            builtin(base_name).ok_or_else(unknown)?
        }
        (None, None) => builtin(&name).ok_or_else(|| {
            Problem::at(&field.key_span, format!("`{name}` does not say which model it is"))
                .fix("add `base = \"rf\"`, or `python = \"package.Class\"`")
        })?,
    };
    Ok(NamedModel { name, pipeline })
}

/// The class, and the file if it is in one.
fn python_class(field: &Field) -> Result<(String, Option<String>)> {
    python_object(field.text()?.trim()).ok_or_else(|| {
        field
            .problem("`python` must name a class")
            .fix("write it as \"lightgbm.LGBMClassifier\" or \"my_file.py:MyModel\"")
    })
}

/// The name, and the file if it is in one: `package.name` or `file.py:name`.
pub(super) fn python_object(text: &str) -> Option<(String, Option<String>)> {
    let is_identifier = |word: &str| {
        word.starts_with(|c: char| !c.is_numeric())
            && word.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    match text.rsplit_once(':') {
        Some((file, name)) if file.ends_with(".py") && is_identifier(name) => {
            Some((name.to_owned(), Some(file.to_owned())))
        }
        None if text.contains('.')
            && !text.ends_with(".py")
            && text.split('.').all(is_identifier) =>
        {
            Some((text.to_owned(), None))
        }
        _ => None,
    }
}

pub(super) fn read_python(path: &Path) -> Result<String> {
    let problem = |cause: &dyn std::fmt::Display| {
        Problem::new(format!("cannot read {}: {cause}", path.display()))
    };
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_PYTHON_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| problem(&error).fix(PATHS_ARE_RELATIVE))?;
    if bytes.len() as u64 > MAX_PYTHON_BYTES {
        return Err(problem(&format!("it is larger than {} KiB", MAX_PYTHON_BYTES >> 10))
            .fix("install it on the workers as a package, and name it as \"package.Class\""));
    }
    let source =
        String::from_utf8(bytes).map_err(|error| problem(&error).fix("save it as UTF-8"))?;
    // Python reads past both, so the editor that saved the file should not change its identity.
    Ok(source.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn read_threshold(field: &Field) -> Result<Threshold> {
    field.value()?.try_into().map_err(|error| match field.text() {
        Ok(text) if text.parse::<f64>().is_ok() => field.problem(error).fix("remove the quotes"),
        Ok(name) => Problem::unknown(&field.span(), field.key, name, &Threshold::names()),
        Err(_) => field.problem(error),
    })
}

fn read_search(table: Table, search: &mut SearchSpec) -> Result<()> {
    let table = table.allowing(&["method", "candidates", "folds", "objective"])?;
    if let Some(field) = table.get("objective") {
        search.objectives = field.list(|item| item.one_of(Measure::all(), Measure::name))?;
    }
    search.method = table.optional("method", Field::variant)?.unwrap_or(search.method);
    search.candidates = table.optional("candidates", Field::count)?.unwrap_or(search.candidates);
    search.folds = table.optional("folds", Field::count)?.unwrap_or(search.folds);
    Ok(())
}

/// The `index`th combination of the `each` lists, named as in `forest[max_depth=3]`.
fn variant(
    model: &NamedModel,
    each: &BTreeMap<Target, Vec<Value>>,
    mut index: usize,
) -> NamedModel {
    let mut model = model.clone();
    let mut labels = Vec::new();
    for (target, values) in each.iter().rev() {
        let value = &values[index % values.len()];
        index /= values.len();
        target.set(&mut model.pipeline, Setting::Fixed(value.clone()));
        labels.insert(0, label(target.name(), value, &model.pipeline.learner));
    }
    if !labels.is_empty() {
        model.name = format!("{}[{}]", model.name, labels.join(","));
    }
    model
}

/// Checked here as well as by the spec, to point at the key that is at fault.
fn checked(model: NamedModel, table: &Table) -> Result<NamedModel> {
    ModelChoice::from(model).resolve().map_err(|error| match error {
        SpecError::Parameter { error, .. } => {
            let key = error.param.split('.').next().unwrap_or_default();
            let span = table.get(key).map_or(table.span.clone(), |field| field.key_span);
            match StepKind::from_name(key) {
                Some(_) => Problem::at(&span, format!("`{key}` is a step, not a parameter"))
                    .fix(format!("write it as `steps.{key}`")),
                None => Problem::at(&span, error),
            }
        }
        other => Problem::of_spec(Some(&table.span), other),
    })
}
