import pytest
from google.protobuf import text_format

from levada.formats.protos import Schema

ZOO = {
    "Size": {"SMALL": 0, "LARGE": 1},
    "Cage": """
        string name = 1; packed int32 sides = 2; repeated int32 doors = 3
        map<string, Animal> animals_by_name = 4; Size size = 5; Animal.Diet menu = 6
    """,
    "Animal": "Diet diet = 1 default MEAT; oneof age int32 days = 2; oneof age float years = 3",
    "Animal.Diet": {"PLANTS": 0, "MEAT": 1},
}
zoo = Schema("zoo", ZOO, syntax="proto2")


def test_fields_have_their_declared_encoding():
    cage = zoo.Cage(name="a", sides=[1, 2], doors=[3, 4])
    assert cage.SerializeToString() == b"\x0a\x01a" + b"\x12\x02\x01\x02" + b"\x18\x03\x18\x04"


def test_maps_enums_defaults_and_oneofs():
    text = "size: LARGE menu: PLANTS animals_by_name { key: 'cat' value { days: 3 } }"
    cage = text_format.Parse(text, zoo.Cage())
    cat = cage.animals_by_name["cat"]
    assert (cage.size, cage.menu, cat.diet) == (zoo.Size.LARGE, zoo.Animal.PLANTS, zoo.Animal.MEAT)
    cat.years = 1.5
    assert (cat.WhichOneof("age"), cat.days) == ("years", 0)


def test_undeclared_fields_survive():
    data = zoo.Cage(name="a", doors=[7]).SerializeToString()
    assert Schema("zoo", {"Cage": "string name = 1"}).Cage.FromString(data).SerializeToString() == data


def test_a_bad_declaration_is_named():
    with pytest.raises(ValueError, match="'string name', in message Cage"):
        Schema("zoo", {"Cage": "string name"}).Cage()
