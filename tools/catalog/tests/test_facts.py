import pytest

from generator.corrections import correct
from generator.record import note_kinds, read_complete, read_records
from generator.render import render
from generator.sampling import learn
from generator.schema import Attribute
from generator.verdict import Fact, Resource, judge


def fact_of(*outcomes, values=("a", "b"), type="string", flags="o", **observed):
    pairs = [values, values[::-1]]
    changes = [
        {"old": old, "new": new, "outcome": outcome} for (old, new), outcome in zip(pairs, outcomes, strict=True)
    ]
    field = {"type": type, "flags": flags, "changes": changes, **observed}
    return judge("aws", {"kind": "aws_thing", "is_legacy": True, "fields": {"x": field}}).facts["x"]


def samples_from(type, message):
    attribute = Attribute(type, "o")
    learn(attribute, message)
    return attribute.samples


def test_no_answer_is_not_the_answer_no():
    assert fact_of("replace", "replace").answer == "yes"
    assert fact_of("update", "update").answer == "no"
    assert fact_of("error", "same").answer == "?"


def test_numbers_generalise_to_a_direction():
    fact = fact_of("update", "replace", values=(10, 20), type="number")
    assert (fact.answer, fact.condition) == ("if", {"yes": ["decrease"], "no": ["increase"]})


def test_nothing_generalises_when_a_sibling_decides():
    fact = fact_of("update", "update", values=(10, 20), type="number", crowded="replace")
    assert (fact.answer, fact.condition) == ("if", {})


def test_only_unsetting_may_replace():
    fact = fact_of("update", "update", adding="update", removing="replace")
    assert fact.condition == {"yes": ["unset"], "no": ["set", "change"]}


def test_blame_counts_only_on_a_mirror():
    assert fact_of("replace", "replace", blamed=["effective_labels"], crowded="update").answer == "yes"
    assert fact_of("replace", "replace", blamed=["name"]).answer == "if"


def test_a_computed_value_that_stays_is_no_default():
    assert fact_of("update", "update", flags="oc", default="gp2", removing="same").default is None
    assert fact_of("update", "update", flags="oc", default="gp2", removing="update").default == "gp2"


def test_validation_errors_give_samples():
    assert samples_from("string", 'expected tier to be one of ["Basic" "Premium"], got x') == ["Basic", "Premium"]
    assert samples_from("string", "expected kind to be one of [ONLY], got x") == ["ONLY", "ONLYx"]
    assert samples_from("number", "expected days to be in the range (0 - 7), got 10") == [1, 2]
    assert samples_from("string", "something else") == []


def test_an_older_release_holds_only_differences():
    block, name = Fact("{list}", "o", "no", "no"), Fact("string", "r", "yes")
    newer = {
        "aws_added": Resource("sdk", {}),
        "aws_changed": Resource("sdk", {"b": block, "b.size": Fact("number", "o", "no"), "name": name, "new": name}),
        "aws_same": Resource("sdk", {"name": name}),
    }
    older = {
        "aws_changed": Resource("sdk", {"b": block, "b.size": Fact("number", "o", "yes", default=8), "name": name}),
        "aws_same": newer["aws_same"],
    }
    assert render("aws", "5.0.0", older, newer) == (
        "aws\t5.0.0\n\naws_added\t-\n\naws_changed\tsdk\n b\t{list}\to\tno\tno\n  size\tnumber\to\tyes\t8\n new\t-\n"
    )


def test_a_block_is_computed_if_adding_it_counts_and_removing_it_does_not():
    def flags(adding):
        field = {"type": "{list}", "flags": "o", "adding": adding, "removing": "same"}
        return judge("aws", {"kind": "aws_thing", "is_legacy": True, "fields": {"b": field}}).facts["b"].flags

    assert (flags("update"), flags("same")) == ("oc", "o")


def releases_answering(*answers):
    return [{"aws_thing": Resource("sdk", {"x": Fact("string", "o", answer)})} for answer in answers]


def test_a_correction_reaches_only_the_older_releases_that_behave_alike():
    releases = releases_answering("no", "no", "?", "yes")
    correct(releases, {"aws_thing": {"x": {"yes": ["unset"]}}})
    facts = [release["aws_thing"].facts["x"] for release in releases]
    assert [(fact.answer, fact.condition) for fact in facts] == [("if", {"yes": ["unset"]})] * 3 + [("yes", {})]


@pytest.mark.parametrize("table", [{"typo": "yes"}, {"x": "maybe"}, {"x": {"removing": "yes"}}])
def test_a_mistaken_correction_is_refused(table):
    with pytest.raises(ValueError, match=r"aws_thing\."):
        correct(releases_answering("no"), {"aws_thing": table})


def test_a_line_cut_short_is_no_record(tmp_path):
    (tmp_path / "records").write_text('{"kind": "a"}\n{"kind": "b')
    assert read_records(tmp_path / "records") == [{"kind": "a"}]


def test_an_unfinished_release_is_not_written(tmp_path):
    file = tmp_path / "aws-6.0.0.jsonl"
    file.write_text('{"kind": "a"}\n')
    note_kinds(file, ["a", "b"])
    with pytest.raises(ValueError, match="lacks b "):
        read_complete(file)


def test_borrowing_keeps_own_facts_and_puts_nothing_inside_an_attribute():
    block, text, own = Fact("{list}", "o", "no", "no"), Fact("string", "o", "no"), Fact("string", "o", "yes")
    early = Resource("sdk", {"a": own})
    early.borrow(Resource("sdk", {"a": block, "a.x": text, "b": block, "b.x": text}))
    assert early.facts == {"a": own, "b": block, "b.x": text}
