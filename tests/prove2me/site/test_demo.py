def test_the_demo_completes_a_mission_and_shows_each_kind_of_outcome(live):
    shown = live.run("demo").stdout
    statuses = {line[:16].strip() for line in shown.splitlines()}
    assert statuses >= {
        "In review",
        "Reviewed",
        "PUBLISHED",
        "SKETCH_ACCEPTED",
        "CE",
        "ACCEPTED",
        "Disproved",
        "Proved",
    }

    client, path = live.client(), f"/missions/{shown.rpartition('/')[2].strip()}"
    assert client.get(path).json()["main_theorem"]["status"] == "Proved"
    assert [each["completed"] for each in client.get(f"{path}/milestones").json()["milestones"]] == [True, True]
    comments = client.get(f"{path}/comments").json()["comments"]
    referred = [[each["status"] for each in comment["references"]] for comment in comments]
    assert referred == [["ACCEPTED"], ["Proved"], ["Disproved", "ACCEPTED"]]
