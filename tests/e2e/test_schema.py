"""hanse schema, as a bank's analyst runs it."""

import tomllib

ROWS = "amount,channel,fraud\n1000000000000.5,secret-shop,0\n1000000000001.5,köln,1\n"


def test_the_draft_holds_no_value_from_the_rows(hanse):
    draft = hanse("schema", "-", "--label", "fraud", input=ROWS).stdout
    assert tomllib.loads(draft)["column"] == [
        {"name": "amount", "kind": "number"},
        {"name": "channel", "kind": "category", "levels": []},
    ]
    assert "secret" not in draft


def test_format_flags_give_the_draft_of_a_clean_file(hanse, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("Title\n" + ROWS.replace(",", ":").replace(".", ","), encoding="cp1252")
    assert "--encoding" in hanse.refusal("schema", path, "--label", "fraud", "--separator", ":")
    flags = ["--encoding", "cp1252", "--separator", ":", "--decimal", "comma", "--skip-lines", "1"]
    clean = hanse("schema", "-", "--label", "fraud", input=ROWS).stdout
    assert hanse("schema", *flags, path, "--label", "fraud").stdout == clean


def test_a_long_pipe_is_judged_on_all_its_rows(hanse):
    rows = "late,fraud\n" + ",0\n" * 200_000 + "2024-01-31,1\n"
    draft = hanse("schema", "/dev/stdin", "--label", "fraud", input=rows).stdout
    assert tomllib.loads(draft)["column"] == [{"name": "late", "kind": "timestamp"}]


def test_a_reviewed_schema_is_never_overwritten(hanse, tmp_path):
    path = tmp_path / "schema.toml"
    path.write_text("reviewed")
    assert "already exists" in hanse.refusal("schema", "-", "--label", "fraud", "--out", path, input=ROWS)
    assert path.read_text() == "reviewed"


def test_a_column_of_customers_is_no_input_and_points_to_the_unit(hanse):
    rows = "customer,amount,fraud\n" + "".join(f"c{k % 500},{k}.5,{k % 2}\n" for k in range(2000))
    done = hanse("schema", "-", "--label", "fraud", input=rows)
    assert [column["name"] for column in tomllib.loads(done.stdout)["column"]] == ["amount"]
    assert "--customer" in done.stderr


def test_a_bank_refuses_a_draft_whose_levels_are_not_filled_in(pilot, hanse):
    bank = pilot.bank("north")
    (pilot.root / "schema.toml").write_text(hanse("schema", "-", "--label", "fraud", input=ROWS).stdout)
    assert "'channel' has no levels" in bank.refusal("participant", "run")
