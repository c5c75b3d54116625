from tellapart.photos.names import clean_name, name_key, natural_key


def test_spellings_of_one_name_share_a_key():
    spellings = [
        "Café noir",
        " cafe\u0301  NOIR",
        "café\u00a0noir\u200b",
        "\uff43afé noir",
        "caf\udcc3\udca9 noir",
    ]
    assert len(set(map(name_key, spellings))) == 1
    assert name_key("cafe noir") != name_key("café noir")


def test_a_clean_name_keeps_its_case_and_symbols():
    assert clean_name(" 5 m²  Cafe\u0301\0") == "5 m² Café"


def test_numbers_sort_by_value_and_no_two_names_tie():
    names = ["01", "1", "2", "10", "a2", "A10", "B", "b"]
    assert sorted(["b", "B", "A10", "a2", "10", "2", "1", "01"], key=natural_key) == names
