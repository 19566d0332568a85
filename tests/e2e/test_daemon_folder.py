"""A daemon whose data is a folder of parts."""

from pilot import transactions


def test_a_daemon_reads_a_folder_again_when_a_part_is_added(pilot):
    bank = pilot.bank("south", {"data.file": "parts", "data.refresh": 0.1})
    (bank.folder / "parts").mkdir()
    (bank.folder / "data.csv").rename(bank.folder / "parts/1.csv")
    pilot.start_coordinator()
    bank.start()
    bank.logs("data loaded")
    (bank.folder / "data.csv").write_text(transactions("more", 500))
    (bank.folder / "data.csv").rename(bank.folder / "parts/2.csv")
    bank.logs("data loaded", times=2)
    assert len(bank.entries("data")) == 2
    assert "2500 rows are in use" in bank("participant", "check").stdout
