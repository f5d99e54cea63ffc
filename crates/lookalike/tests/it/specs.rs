//! The spec parser and the model file's container.

use lookalike::{ContentHash, Method, Model, Spec};
use proptest::prelude::*;

fn model_file(body: &[u8]) -> Vec<u8> {
    let head = [b"LKMODEL\n\x01\0\0\0", body].concat();
    [&head[..], &ContentHash::of(&head).0].concat()
}

#[test]
fn specs_read_as_people_type_them() {
    let spec: Spec = " Look : distance = L1 , + subject:balance=0.25".parse().unwrap();
    assert_eq!(spec.to_string(), "look:distance=l1+subject:balance=0.25");
    let method = Method::new(&spec).unwrap();
    assert_eq!(
        method.members().iter().map(|member| member.share).collect::<Vec<_>>(),
        [0.75, 0.25]
    );
    assert_eq!(method.descriptors().map(|d| d.id()).collect::<Vec<_>>(), ["look", "subject"]);
}

#[test]
fn every_name_of_a_value_gives_one_descriptor() {
    let method: Method = "btc:trainer=lbg+edbtc1:trainer=lbg".parse().unwrap();
    let ids: Vec<_> = method.descriptors().map(|descriptor| descriptor.id()).collect();
    assert_eq!(ids, ["btc:trainer=kmeans", "edbtc1"]);
}

#[test]
fn a_wrong_spec_is_told_what_is_valid() {
    for (spec, help) in [
        ("", "look, subject"),
        ("look+", "look, subject"),
        ("look:balance=0.5", "distance, p, weights"),
        ("look:distance=euclid", "l1, l2, chi2"),
        ("look:weights=0", "not all 0"),
        ("look:weights=1/1", "for look"),
        ("look:p=nan", "1 to 10"),
        ("look:p=2,p=3", "like `look`"),
        ("look+subject:balance=2", "0 to 1"),
    ] {
        let error = spec.parse::<Method>().err().expect(spec);
        assert!(error.help().unwrap().contains(help), "{spec}: {:?}", error.help());
    }
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(512))]

    #[test]
    fn a_spec_that_parses_survives_being_printed(text in "(look|subject|edbtc1|[:,=+/ ]|weights|colors|p|[0-9.]|\\PC){0,12}") {
        if let Ok(spec) = text.parse::<Spec>() {
            let again: Spec = spec.to_string().parse().unwrap();
            prop_assert_eq!(Method::new(&again).is_ok(), Method::new(&spec).is_ok());
            prop_assert_eq!(again, spec);
        }
    }

    #[test]
    fn a_model_file_round_trips_and_any_changed_byte_is_refused(
        id in "[a-z]{0,9}",
        payload in prop::collection::vec(any::<u8>(), 0..40),
        at in any::<prop::sample::Index>(),
    ) {
        let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
        let mut file = model_file(&[counted(id.as_bytes()), vec![1, 0, 0, 0], counted(&payload)].concat());
        prop_assert_eq!(&Model::from_bytes(&file).unwrap().to_bytes(), &file);
        let at = at.index(file.len());
        prop_assert!(Model::from_bytes(&file[..at]).is_err());
        file[at] ^= 1;
        prop_assert!(Model::from_bytes(&file).is_err());
        prop_assert!(Model::from_bytes(&model_file(&payload)).is_err());
    }
}
