//! A stored campaign keeps its meaning, whatever later releases add.

use bakeoff_shared::learn::{Setting, StepKind};
use bakeoff_shared::{Campaign, Document};
use serde_json::json;

use crate::{ids, load};

/// As database format 1 has it: the text, and nothing of what its names meant.
fn from_format_1(text: &str) -> Campaign {
    let attachments = json!({ "name": null, "files": [], "python": {} });
    let document = json!({ "text": text, "attachments": attachments });
    Campaign::from_documents(vec![serde_json::from_value(document).unwrap()]).unwrap()
}

#[test]
fn a_stored_campaign_is_not_parsed_again() {
    let original = load("models = ['rf', 'm']\nsweep = [{}]\nmodel.m = { base = 'nb_tuned' }");
    let json = serde_json::to_string(original.documents()).unwrap();
    let mut documents: Vec<Document> = serde_json::from_str(&json).unwrap();
    documents[0].text = "a text that today's rules would refuse".to_owned();
    assert_eq!(ids(&Campaign::from_documents(documents).unwrap()), ids(&original));
}

#[test]
fn a_table_shadows_the_builtin_model_of_its_name() {
    for campaign in [load, from_format_1].map(|read| {
        read("models = ['knn', 'rf']\nsweep = [{}]\nmodel.knn.base = 'nb'\nmodel.rf.python = 'a.B'")
    }) {
        let family = |name| campaign.named_model(name).unwrap().pipeline.learner.family();
        assert_eq!([family("knn"), family("rf")], ["nb", "python"]);
    }
}

#[test]
fn a_python_model_keeps_its_own_parameter_called_steps() {
    let with = |steps| {
        let text =
            format!("models = ['p']\nsweep = [{{}}]\n[model.p]\npython = 'a.B'\nsteps = {steps}");
        from_format_1(&text).named_models()[0].pipeline.clone()
    };
    for written in ["100", "[1, 2]", "{ each = [1, 2] }", "{ uniform = [1, 2] }"] {
        let pipeline = with(written);
        assert!(pipeline.settings.contains_key("steps") && pipeline.steps.is_empty(), "{written}");
    }
    assert_eq!(with("{ scale = 'robust' }").steps[&StepKind::Scale], Setting::from("robust"));
}

#[test]
fn a_rule_for_new_campaigns_does_not_lock_a_stored_one() {
    let text = "models = ['s']\nsweep = [{}]
        model.s = { base = 'svm_rbf_tuned', search.objective = 'log_loss' }";
    assert!(crate::refusal(text).contains("needs probabilities"));
    assert_eq!(from_format_1(text).plan().tasks(), 1);
}
