//! The model file: format 1 stays readable, a recipe gives the same bytes again, and no file can do
//! harm.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use bakeoff::{
    CampaignSpec, CancellationToken, Control, CostTable, DataSpec, Error, Event, FittedModel,
};
use bakeoff::{Member, ModelChoice, ModelRecipe, PredictOptions, Results, Run};
use bakeoff_shared::ContentHash;
use bakeoff_shared::learn::Seed;

use crate::harness::Folder;

/// Between them, they have every stored form.
const MEMBERS: [&str; 15] = [
    "majority",
    "nb[encode=target,calibrate=isotonic]",
    "logistic[text=hash,impute=indicator]",
    "perceptron[calibrate=sigmoid]",
    "lda",
    "qda[dates=drop,text=hash]",
    "knn[text=hash]",
    "svm_rbf[text=hash,calibrate=sigmoid]",
    "svm_linear[text=hash,calibrate=sigmoid]",
    "rf[n_estimators=2,max_depth=3]",
    "tree[engine=linfa,max_depth=3,calibrate=sigmoid]",
    "gbdt[n_estimators=2]",
    "hgb[n_estimators=2,early_stopping=false]",
    "mlp[hidden_layers=1,hidden_units=3,n_estimators=1,max_iter=2]",
    "nb[text=hash,cut_point=cost]",
];

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases/model-1").join(name)
}

/// A database of the fixture's rows. With `positive`, they are of two classes.
fn database(folder: &Folder, positive: Option<&str>, test: Option<PathBuf>) -> Results {
    let mut data = DataSpec::file(fixture("rows.csv"));
    (data.options.drop, data.options.test) = (vec!["id".into()], test);
    data.options.positive = positive.map(Into::into);
    let campaign = CampaignSpec::new("rows").data(data).models(["majority"]).build().unwrap();
    Run::new(campaign, folder.path("rows.db")).wait(&mut Control::new()).unwrap()
}

fn recipe(names: &[&str]) -> ModelRecipe {
    let member = |(name, weight): (&&str, u8)| {
        let mut model = ModelChoice::from(name).resolve().unwrap();
        if name.contains("=cost") {
            model.pipeline.costs = Some(CostTable::new().wrong("gone", 4.0));
        }
        Member::new(model, weight.into())
    };
    ModelRecipe::new("rows", 7, names.iter().zip(1..).map(member).collect())
}

fn bytes_of(model: &FittedModel, folder: &Folder) -> Vec<u8> {
    model.save(folder.path("saved")).unwrap();
    fs::read(folder.path("saved")).unwrap()
}

/// Each row's class and scores.
fn answers(model: &FittedModel) -> Result<Vec<(u32, Vec<f64>)>, Error> {
    let (mut all, options) = (Vec::new(), PredictOptions::default());
    let mut control = Control::new().threads(NonZeroUsize::MIN);
    model.predict_file(fixture("rows.csv"), &options, &mut control, |rows| {
        let scores = rows.prediction.scores.values().rows().into_iter().map(|row| row.to_vec());
        all.extend(rows.prediction.labels.iter().copied().zip(scores));
        Ok::<_, Error>(())
    })?;
    Ok(all)
}

#[test]
#[ignore = "it writes the fixtures, which are frozen once their format is released"]
fn write_the_fixtures() {
    for (name, positive, members) in
        [("every", None, &MEMBERS[..]), ("cut", Some("gone"), &["svm_poly[cut_point=youden]"])]
    {
        let folder = Folder::new();
        let model = database(&folder, positive, None)
            .refit(&recipe(members), None, &mut Control::new())
            .unwrap();
        model.save(fixture(&format!("{name}.model"))).unwrap();
        let answers = serde_json::to_string(&answers(&model).unwrap()).unwrap();
        fs::write(fixture(&format!("{name}.json")), answers + "\n").unwrap();
    }
}

#[test]
fn format_1_gives_the_answers_that_it_was_saved_with_and_is_written_as_it_was() {
    for name in ["every", "cut"] {
        let path = fixture(&format!("{name}.model"));
        let model = FittedModel::load(&path).unwrap();
        let expected = fs::read(fixture(&format!("{name}.json"))).unwrap();
        assert_eq!(answers(&model).unwrap(), serde_json::from_slice::<Vec<_>>(&expected).unwrap());
        assert!(bytes_of(&model, &Folder::new()) == fs::read(path).unwrap());
    }
}

#[test]
fn a_recipe_gives_the_same_bytes_on_any_threads_from_the_database_or_from_the_file() {
    let (folder, tested) = (Folder::new(), Folder::new());
    let recipe = recipe(&["hgb", "rf[n_estimators=9]", "nb_tuned", MEMBERS[13]]);
    let on = |threads| Control::new().threads(NonZeroUsize::new(threads).unwrap());
    let results = database(&folder, None, None);
    let bytes = bytes_of(&results.refit(&recipe, None, &mut on(1)).unwrap(), &folder);
    let loaded = FittedModel::load(folder.path("saved")).unwrap();
    assert!(bytes_of(&results.refit(&recipe, None, &mut on(4)).unwrap(), &folder) == bytes);

    let rows = fs::read_to_string(fixture("rows.csv")).unwrap();
    tested.write("other.csv", rows.replace("plus", "premium"));
    let results = database(&tested, None, Some(tested.path("other.csv")));
    assert!(bytes_of(&results.refit(&recipe, None, &mut on(2)).unwrap(), &folder) == bytes);

    for (file, is_same) in [(fixture("rows.csv"), true), (tested.path("other.csv"), false)] {
        let mut warned = false;
        let control = on(3).observe(|event| warned |= matches!(event, Event::Warning(_)));
        let again = loaded.refit(file, None, &mut { control }).unwrap();
        assert_eq!((bytes_of(&again, &folder) == bytes, warned), (is_same, !is_same));
    }
}

#[test]
fn an_ensemble_is_the_weighted_mean_of_its_members() {
    let folder = Folder::new();
    let results = database(&folder, None, None);
    let of = |names| {
        answers(&results.refit(&recipe(names), None, &mut Control::new()).unwrap()).unwrap()
    };
    let (light, heavy, both) = (of(&["lda"]), of(&["rf"]), of(&["lda", "rf"]));
    for (((_, light), (_, heavy)), (label, both)) in light.iter().zip(&heavy).zip(&both) {
        assert!((0..3).all(|at| (both[at] - (light[at] + 2.0 * heavy[at]) / 3.0).abs() < 1e-15));
        assert!(both.iter().all(|&other| other <= both[*label as usize]));
    }
}

#[test]
fn a_recipe_that_cannot_be_followed_says_why() {
    let folder = Folder::new();
    let results = database(&folder, None, None);
    let refusal = |names, mut control| {
        results.refit(&recipe(names), None, &mut control).err().unwrap().to_string()
    };
    assert!(refusal(&[], Control::new()).contains("at least one member"));
    assert!(
        refusal(&["nb", "svm_rbf"], Control::new())
            .contains("`svm_rbf`: it gives no probabilities")
    );
    let cancel = CancellationToken::new();
    cancel.cancel();
    assert!(refusal(&["nb"], Control::new().cancel_on(cancel)).starts_with("cancelled"));

    fs::copy(fixture("../630b1d6/file.db"), folder.path("old.db")).unwrap();
    let (old, mut recipe) = (Results::open(folder.path("old.db")).unwrap(), recipe(&["nb"]));
    recipe.source = old.campaign().sources().next().unwrap().to_owned();
    assert!(matches!(old.refit(&recipe, None, &mut Control::new()), Err(Error::NoSchema(_))));
}

#[test]
fn what_is_no_whole_model_is_refused_by_name() {
    let (folder, whole) = (Folder::new(), fs::read(fixture("cut.model")).unwrap());
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "it is not a model"),
        (whole[..10].to_vec(), "cut short"),
        (whole[..whole.len() - 1].to_vec(), "cut short"),
        (changed(whole.len() / 2), "checksum is wrong"),
        (changed(8), "it has model format 3"),
        (joined(&sections(&whole)[..3]), "a part of it is missing"),
    ] {
        folder.write("m", bytes);
        folder.run(&format!("predict m {}", fixture("rows.csv").display())).exited(1).said(cause);
    }
    folder.run("predict /dev/zero rows.csv").exited(1).said("it is not a model");
}

fn sections(file: &[u8]) -> Vec<Vec<u8>> {
    let (mut rest, mut sections) = (&file[12..file.len() - 32], Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let section;
        (section, rest) = after.split_at(u64::from_le_bytes(*length) as usize);
        sections.push(section.to_vec());
    }
    sections
}

/// A file whose lengths and checksum are right.
fn joined(sections: &[Vec<u8>]) -> Vec<u8> {
    let mut file = b"bakeoffM\x01\0\0\0".to_vec();
    for section in sections {
        file.extend((section.len() as u64).to_le_bytes());
        file.extend(section);
    }
    file.extend(ContentHash::of(&file).0);
    file
}

/// The sections of a file for each member of the fixtures.
fn lone_members() -> Vec<Vec<Vec<u8>>> {
    let every = sections(&fs::read(fixture("every.model")).unwrap());
    let whole: ModelRecipe = serde_json::from_slice(&every[0]).unwrap();
    let lone = |(member, own): (&Member, &[Vec<u8>])| {
        let recipe = ModelRecipe::new("rows", 7, vec![member.clone()]);
        [&[serde_json::to_vec(&recipe).unwrap(), every[1].clone()], own].concat()
    };
    let cut = sections(&fs::read(fixture("cut.model")).unwrap());
    whole.members.iter().zip(every[2..].chunks(2)).map(lone).chain([cut]).collect()
}

fn mutate(sections: &mut [Vec<u8>], below: &mut impl FnMut(usize) -> usize) {
    let which = [0, 1, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3][below(12)];
    let section = &mut sections[which];
    // Counts and indices are small bytes, and would be lost among those of real numbers.
    let matters =
        |byte: u8| if which == 3 { (1..32).contains(&byte) } else { byte.is_ascii_digit() };
    let mut at = below(section.len());
    if below(4) > 0 {
        at = (at..section.len()).find(|&at| matters(section[at])).unwrap_or(at);
    }
    let extreme = [f64::NAN, f64::INFINITY, f64::MAX, -1.0, 0.0][below(5)].to_le_bytes();
    let (length, new) = match below(8) {
        _ if which < 3 => (1, ["0", "1", "2", "5", "99999999999", "null"][below(6)].into()),
        0 => (1, vec![0]),
        1 => (1, vec![section[at].wrapping_add(1)]),
        2 => (1, vec![section[at].wrapping_sub(1)]),
        3 => (1, vec![below(256) as u8]),
        4 => (1, [vec![0xff; 1 + below(9)], vec![1]].concat()),
        5 => (8, extreme.to_vec()),
        // A list that is an item shorter, or longer.
        6 => ([2, 5, 9][below(3)], vec![section[at].wrapping_sub(1)]),
        _ => (1, [&[section[at].wrapping_add(1)], &extreme[..[1, 4, 8][below(3)]]].concat()),
    };
    section.splice(at..section.len().min(at + length), new);
}

/// For a longer run: `MODEL_MUTANTS=100000 cargo test --test cli mutant`.
#[test]
fn no_mutant_with_a_right_checksum_makes_loading_or_predicting_panic() {
    let mutants = std::env::var("MODEL_MUTANTS").map_or(1500, |count| count.parse().unwrap());
    let (folder, models, mut outcomes) = (Folder::new(), lone_members(), [0; 3]);
    for mutant in 0..mutants {
        let mut seed = Seed(mutant as u64);
        let mut below = |bound: usize| {
            seed = seed.nth(0);
            seed.0 as usize % bound
        };
        let mut sections = models[mutant % models.len()].clone();
        for _ in 0..[1, 1, 1, 3][below(4)] {
            mutate(&mut sections, &mut below);
        }
        folder.write("m", joined(&sections));
        let outcome = || {
            FittedModel::load(folder.path("m"))
                .map_or(0, |model| 1 + usize::from(answers(&model).is_ok()))
        };
        outcomes
            [std::panic::catch_unwind(outcome).unwrap_or_else(|_| panic!("mutant {mutant}"))] += 1;
    }
    println!("refused, failed and answered: {outcomes:?}");
    assert!(outcomes.iter().all(|&count| count > mutants / 200), "{outcomes:?}");
}
