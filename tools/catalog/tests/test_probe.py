"""Probes a made-up provider whose behaviour each test chooses."""

from generator.objects import get
from generator.plugin import Plan
from generator.probe import probe
from generator.schema import Attribute, Block
from generator.verdict import judge

DEEP = ("outer", 0, "middle", 0, "inner", 0, "label")


class Provider:
    """`forcing(prior, planned)` gives the paths that it reports, and `adjust(prior, proposed)` what it plans."""

    name = "fake"
    crashes = 0

    def __init__(self, forcing, adjust=lambda prior, proposed: proposed):
        self.forcing, self.adjust, self.plans = forcing, adjust, 0

    def schema(self, kind):
        def nested(**blocks):
            return Block({"label": Attribute("string", "o")}, blocks, nesting="list")

        types = {"size": "number", "mode": "string", "port": "number", "strict": "bool"}
        attributes = {name: Attribute(type, "o") for name, type in types.items()} | {"name": Attribute("string", "r")}
        return Block(attributes, {"outer": nested(middle=nested(inner=nested()))})

    def validate(self, kind, config):
        return [(("mode",), 'expected mode to be one of ["a" "b" "c"], got x')]

    def plan(self, kind, prior, proposed, config):
        self.plans += 1
        planned = self.adjust(prior, proposed)
        return planned and Plan(planned, self.forcing(prior, planned) if prior else [], is_legacy=True)


def facts(provider, newer=None):
    return judge("fake", probe(provider, "fake_thing", newer)).facts


def always(*paths):
    return lambda prior, planned: list(paths)


def replacing(provider, newer=None):
    return {path for path, fact in facts(provider, newer).items() if fact.answer != "no"}


def test_only_the_arguments_that_the_provider_names_replace():
    assert replacing(Provider(always(("name",)))) == {"name"}
    assert replacing(Provider(always(DEEP))) == {"outer.middle.inner.label"}


def test_a_direction_is_found():
    provider = Provider(lambda old, new: [("size",)] if (new["size"] or 99) < (old["size"] or 0) else [])
    assert facts(provider)["size"].condition == {"yes": ["decrease"], "no": ["increase"]}


def test_an_argument_that_a_sibling_makes_replace_is_conditional():
    provider = Provider(lambda old, new: [("name",)] if new["strict"] else [])
    assert facts(provider)["name"].answer == "if"
    assert facts(provider, probe(provider, "fake_thing", None))["name"].answer == "if"


def test_a_suppressed_argument_is_tried_with_each_value_of_an_enumeration():
    def ignore_port(prior, proposed):
        return proposed | {"port": prior["port"]} if prior and proposed["mode"] != "c" else proposed

    assert facts(Provider(always(("port",)), ignore_port))["port"].answer == "yes"


def test_a_refused_change_is_not_known():
    def refuse(prior, proposed):
        return None if prior and prior["name"] != proposed["name"] else proposed

    found = facts(Provider(always(), refuse))
    assert (found["name"].answer, found["size"].answer) == ("?", "no")


def test_a_planned_value_is_a_default():
    provider = Provider(always(), lambda prior, proposed: proposed | {"port": proposed["port"] or 443})
    assert facts(provider)["port"].default == 443


def test_a_block_that_cannot_be_removed_is_found_among_innocent_arguments():
    block = DEEP[:3]
    found = facts(Provider(lambda old, new: [block] if get(old, block) and not get(new, block) else []))
    assert (found["outer.middle"].answer, found["outer.middle"].removing) == ("no", "yes")
    assert found["outer.middle.label"].answer == "no"


def test_a_newer_record_saves_plans_and_hides_no_difference():
    newer, same = Provider(always(("name",))), Provider(always(("name",)))
    record = probe(newer, "fake_thing", None)
    assert facts(same, record) == judge("fake", record).facts
    assert same.plans < newer.plans / 2
    assert replacing(Provider(always(("size",), DEEP)), record) == {"size", "outer.middle.inner.label"}
